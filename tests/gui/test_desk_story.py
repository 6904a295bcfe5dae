"""From a file to a hand-off, with real clicks and keys."""

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from tests.gui.driving import click
from tests.gui.user import User
from tests.review.churn import churn_frame, written
from tests.support import shared


def typing(user, text):
    """Each key goes to whatever has the focus by then."""
    dialogs = [each for each in user.window.findChildren(QDialog) if each.isVisible()]
    owner = dialogs[-1] if dialogs else user.window
    for key in text:
        QTest.keyClick(owner.focusWidget(), Qt.Key.Key_Return if key == "\n" else key)
        QApplication.processEvents()


def export_undecided(user):
    """Two clicks. The list stays open until the second."""
    button = user.commands.buttons[user.commands.export]
    menu, entry = button.menu(), user.commands.export_undecided
    QTimer.singleShot(0, lambda: click(menu, menu.actionGeometry(entry).center()))
    click(button, QPoint(button.width() - 6, button.height() // 2))


def decisions(user):
    verdicts = user.table.view.predictions.sheet.review.verdicts
    return {row: list(each.classes.values()) for row, each in verdicts.items()}


@pytest.mark.parametrize("source", ["synthetic", "telco"])
def test_from_a_file_to_a_hand_off(source, user, qtbot, tmp_path):
    path = written(churn_frame(1500), tmp_path / "churn.csv")
    if source == "telco":
        path = shared("data/wild/Telco-Customer-Churn.csv")
    actions = [
        (1, lambda: click(user.window.start.browse)),
        (1, lambda: user.pick_file(path)),
        (1, lambda: click(user.page.caution.costs)),
        (2, lambda: typing(user, "5\n")),
        (1, lambda: click(user.page.caution.goal)),
        (2, lambda: typing(user, "300\n")),
        (2, lambda: export_undecided(user)),
        (1, lambda: user.pick_file(tmp_path / "undecided")),
    ]
    for _, act in actions:
        act()
        user.wait()
    assert sum(count for count, _ in actions) <= 12 and not user.error
    assert user.analysis.shown_settings["loss"].matrix(("No", "Yes")).tolist() == [[0, 5], [1, 0]]
    workbook = pd.read_excel(tmp_path / "undecided.xlsx", engine="calamine")
    frame, undecided = pd.read_csv(path), user.analysis.outcome.undecided
    assert workbook.iloc[:, 0].tolist() == frame.iloc[undecided, 0].tolist()
    assert 200 < len(workbook) <= 300 and set(workbook["prediction"]) == {"No|Yes"}
    assert workbook["reasons"].str.match(r"For (Yes|No): \w+ is ").mean() > 0.95

    click(user.table.filters.review)
    typing(user, "2121212121")
    expected = {row: [("Yes", "No")[k % 2]] for k, row in enumerate(user.rows[:10])}
    user.press(user.commands.save, project := tmp_path.resolve() / "work.credalproj")
    assert user.window.close()
    user = User(qtbot)
    click(user.window.start.entries[project])
    user.wait()
    assert decisions(user) == expected
    assert user.cell(user.rows.index(min(expected)), "Decision") == "Yes"

    new = frame.iloc[undecided, :-1].head(40)
    new.iloc[:, 0] = [f"new-{k}" for k in range(40)]
    user.press(user.commands.predict, written(new, tmp_path / "new.csv"))
    before = user.analysis.predictions.forecasts[0].probabilities[:, 1]
    user.shortcut(Qt.Key.Key_D)
    user.filter("All")
    user.select(0)
    typing(user, "2" * 10)
    click(user.table.reviewing.train)
    user.wait()
    run = user.analysis.results.run
    assert (run.predictor.training_rows, run.measures()["rows"]) == (len(frame) + 10, len(frame))
    assert decisions(user) == {row: ["Yes"] for row in range(10)}
    assert user.analysis.predictions.forecasts[0].probabilities[:10, 1].mean() > before[:10].mean()
