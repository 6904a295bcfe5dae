"""No part of the window writes over a file that the open work was read from."""

import shutil

import pandas as pd
import pytest
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from credal_gui.panels.label_next import LabelNextDialog
from credal_gui.panels.loss_dialog import LossDialog
from tests.gui.driving import choose, click, wait_until
from tests.support import FIXTURES

STORED = FIXTURES / "format_1"


@pytest.fixture
def folder(tmp_path):
    for name in ("data", "graphs"):
        shutil.copytree(STORED / name, tmp_path, dirs_exist_ok=True)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for sheet in ("clinic", "costs"):
            pd.read_csv(tmp_path / f"{sheet}.csv").to_excel(book, sheet_name=sheet, index=False)
    return tmp_path


def replace(user, path):
    """Name a file in the open save dialog, and agree to replace it."""
    user.pick_file(path)
    user.answer("Yes")
    user.wait()


def assert_refused(user, path):
    """With a save dialog open."""
    before = path.read_bytes()
    user.pick_file(path)
    assert f"{path.name}: is also an input" in user.question.text()
    user.answer("OK")
    user.wait()
    assert path.read_bytes() == before


def pick_from(menu, place):
    click(menu, menu.actionGeometry(menu.actions()[place]).center())


def linked(link, target):
    link.symlink_to(target)
    return link


def test_the_workbook_survives_every_way_of_saving(user, folder):
    book, commands = folder / "book.xlsx", user.commands
    user.open(book)
    user.train()
    (folder / "twin.xlsx").hardlink_to(book)
    for action, path in (
        (commands.export, book),
        (commands.export, folder / "twin.xlsx"),
        (commands.export, linked(folder / "here", folder) / "book.xlsx"),
        (commands.export, folder / ".." / folder.name / "book.xlsx"),
        (commands.report, linked(folder / "link.html", book)),
        (commands.save_model, linked(folder / "link.credal", book)),
        (commands.save_as, linked(folder / "link.credalproj", book)),
    ):
        user.press(action)
        assert_refused(user, path)

    user.press(commands.label_next)
    dialog = user.window.findChild(LabelNextDialog)
    wait_until(dialog.export.isEnabled)
    click(dialog.export)
    assert_refused(user, book)
    click(dialog.dismiss)

    user.go_to(user.page.data)
    plot = user.page.data.histogram.currentWidget().viewport()
    at = plot.rect().center()
    QApplication.sendEvent(plot, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    pick_from(QApplication.activePopupWidget(), 0)
    assert_refused(user, linked(folder / "link.png", book))

    user.press(commands.export)
    replace(user, folder / "clinic_new.csv")
    assert user.question is None and "best_guess" in pd.read_csv(folder / "clinic_new.csv")


def test_files_read_along_the_way_are_kept_until_other_work_is_opened(user, folder):
    user.window.open(folder / "clinic.csv")
    user.wait()
    choose(user.editor("structure"), "From a file…")
    user.pick_file(folder / "drawn.csv")
    click(user.editor("loss"))
    dialog = user.window.findChild(LossDialog)
    click(dialog.load_button)
    user.pick_file(folder / "costs.csv")
    for name in ("costs.csv", "clinic.csv"):
        click(dialog.save_button)
        assert_refused(user, folder / name)
    click(dialog.ok_button)
    user.go_to(user.page.evaluation)
    choose(user.page.evaluation.plan_bar.method, "Test file…")
    user.pick_file(folder / "clinic_test.csv")
    wait_until(lambda: user.analysis.plan.test is not None)
    user.train()
    user.press(user.commands.predict, folder / "clinic_new.csv")
    for name in ("clinic", "drawn", "costs", "clinic_test", "clinic_new"):
        user.press(user.commands.export)
        assert_refused(user, folder / f"{name}.csv")
    user.go_to(user.page.network)
    menu = user.page.network.commands.export_menu
    wait_until(menu.actions()[0].isEnabled)
    menu.popup(user.window.geometry().center())
    pick_from(menu, 0)
    assert_refused(user, folder / "clinic.csv")

    model = folder / "tree.credal"
    shutil.copy(STORED / "models" / model.name, model)
    user.open(model)
    user.press(user.commands.save_model)
    assert_refused(user, model)
    user.press(user.commands.predict, folder / "clinic_test.csv")
    user.press(user.commands.export)
    replace(user, folder / "clinic_new.csv")
    assert "best_guess" in pd.read_csv(folder / "clinic_new.csv")


@pytest.mark.parametrize(
    ("name", "tables"),
    [("linked", ["clinic_small.csv"]), ("several_runs", ["clinic_small.csv", "clinic_test.csv"])],
)
def test_a_project_keeps_its_tables_and_may_replace_itself(user, folder, name, tables):
    project = folder / f"{name}.credalproj"
    shutil.copy(STORED / "projects" / project.name, project)
    user.open(project)
    for path in (*(folder / table for table in tables), linked(folder / "link.csv", project)):
        user.press(user.commands.export)
        assert_refused(user, path)
    before = project.read_bytes()
    user.press(user.commands.save_as)
    replace(user, project)
    assert (user.question, user.error) == (None, "") and project.read_bytes() != before
