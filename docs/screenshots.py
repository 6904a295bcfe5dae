"""Follows the tutorial to retake the pictures in docs/images.

Run it with the project's Python. The picture of the report needs `chromium` on the PATH.
"""

import gc
import os
import subprocess
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from credal_gui.panels.caution.goal_dialog import GoalDialog
from credal_gui.panels.loss_dialog import LossDialog
from credal_gui.tasks import stop_all_tasks
from tests.gui.driving import click, type_into, wait_until_still
from tests.gui.user import CLINIC, PENGUINS, User

IMAGES = Path(__file__).parent / "images"


class Waiter:
    """As much of pytest-qt's `qtbot` as a `User` needs."""

    def addWidget(self, widget, before_close_func):
        pass

    def waitExposed(self, widget):
        QTest.qWaitForWindowExposed(widget)


def take(user, name, widget=None):
    wait_until_still(user.window)
    if user.error:
        raise RuntimeError(user.error)
    (widget or user.window).grab().save(str(IMAGES / f"{name}.png"))


def take_evaluation(user, name, page):
    panel = user.page.evaluation
    user.go_to(panel)
    click(panel.tabs, panel.tabs.tabRect(panel.pages.indexOf(page)).center())
    take(user, name)


def take_report(report):
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update", "--hide-scrollbars"),
        f"--user-data-dir={report.parent / 'browser'}",
        "--window-size=1020,815",
        f"--screenshot={IMAGES.resolve() / 'report.png'}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium has no sandbox for root.
    subprocess.run(["chromium", *flags, report.as_uri()], check=True, capture_output=True)


def set_costs(user):
    click(user.page.caution.costs)
    dialog = user.window.findChild(LossDialog)
    QTest.keyClick(dialog.grid, "5")
    QTest.keyClick(dialog.grid.indexWidget(dialog.grid.currentIndex()), Qt.Key.Key_Return)
    QApplication.processEvents()
    dialog.review.setFocus()
    QTest.keyClicks(dialog.review, "0.3")
    take(user, "costs", dialog)
    click(dialog.ok_button)
    user.wait()


def set_budget(user):
    click(user.page.caution.goal)
    dialog = user.window.findChild(GoalDialog)
    QTest.keyClicks(dialog.fields["rows"], "60")
    take(user, "goal", dialog)
    type_into(dialog.fields["rows"], "60")
    user.wait()


def follow_tutorial(user, folder):
    page = user.page
    user.open_sample(CLINIC)
    page.data.column_list.setFocus()
    take(user, "data")
    user.train()
    findings = user.findings()
    take(user, "predictions")
    click(findings.count)
    take_evaluation(user, "where", page.evaluation.where)
    set_costs(user)
    set_budget(user)
    take_evaluation(user, "evaluation", page.evaluation.caution)
    user.go_to(page.network)
    page.network.canvas.select(page.network.canvas.figure.drawing.targets)
    wait_until_still(user.window)
    take(user, "network")
    user.ask_goal("review", 30)
    user.press(user.commands.predict, CLINIC.to_predict)
    click(user.table.filters.review)
    QTest.keyClicks(user.table.view, "21")
    take(user, "review")
    user.press(user.commands.export_undecided, folder / "undecided.xlsx")
    user.press(user.commands.report, folder / "report.html")
    take_report(folder / "report.html")


def main():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QApplication([])
    gc.disable()  # Qt objects must not be collected on a worker thread.
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        user = User(Waiter())
        user.open_sample(PENGUINS)
        user.train()
        take(user, "window")
        user.window.close_without_asking()
        user = User(Waiter())
        follow_tutorial(user, Path(folder))
        user.window.close_without_asking()
        stop_all_tasks()


if __name__ == "__main__":
    main()
