from dataclasses import replace

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from credal_engine.data.io.reading import read_table
from credal_gui.panels.data.step_dialogs import StepDialog
from tests.gui.driving import choose, click, type_into, wait_until
from tests.steps.loans import BRANCHES, loans, shaped, write_files


def dialogs(user):
    return [each for each in user.window.findChildren(StepDialog) if each.isVisible()]


def add_step(user, start, path=None):
    menu = user.page.data.add_step.menu()
    (action,) = (each for each in menu.actions() if each.text().startswith(start))
    menu.popup(user.page.data.add_step.pos())
    click(menu, menu.actionGeometry(action).center())
    return with_file(user, path)


def with_file(user, path):
    (dialog,) = dialogs(user)
    if path:
        user.pick_file(path)
    wait_until(lambda: not dialog.runner.busy)
    return dialog


def confirm(user, dialog):
    click(dialog.go)
    wait_until(lambda: not dialogs(user))
    user.wait()


def test_every_step_by_clicks_and_a_new_month(user, tmp_path):
    write_files(tmp_path)
    user.open(tmp_path / "jan.csv")
    dialog = add_step(user, "Keep")
    choose(dialog.column, "age")
    choose(dialog.sign, "is at least")
    QTest.keyClicks(dialog.value.lineEdit(), "18")
    confirm(user, dialog)
    confirm(user, add_step(user, "Append", tmp_path / "feb.csv"))
    confirm(user, add_step(user, "Join", tmp_path / "branches.csv"))

    dialog = add_step(user, "Derive")
    QTest.keyClicks(dialog.name, "load")
    type_into(dialog.formula, "[debt]/")
    wait_until(dialog.problem.text)
    assert "ends too early" in dialog.problem.text() and dialog.isVisible()
    choose(dialog.insert, "income")
    confirm(user, dialog)

    dialog = add_step(user, "Rename")
    choose(dialog.column, "status")
    dialog.old.setCurrentRow(1)
    QTest.keyClick(dialog.old, Qt.Key.Key_Space)
    QTest.keyClicks(dialog.new, "late")
    confirm(user, dialog)
    assert user.analysis.dataset.table.cells.equals(shaped(tmp_path).cells)
    assert [*user.page.data.steps.entries][2] == "3. Derive load = [debt]/[income]"

    user.analysis.change(estimator="likelihood")
    user.train()
    user.press(user.commands.predict, tmp_path / "mar.csv")
    confirm(user, with_file(user, tmp_path / "branches.csv"))
    table = user.analysis.predictions.table
    assert len(table) == 90 and table.names[-2:] == ("region", "load")
    assert {user.cell(row, "load") for row in range(90)}.isdisjoint({"nan"})

    loans(30, 1500).to_csv(tmp_path / "feb.csv", index=False, header=False, mode="a")
    BRANCHES.replace("west", "north").to_csv(tmp_path / "branches.csv", index=False)
    user.press(user.commands.reload)
    assert user.analysis.dataset.table.cells.equals(shaped(tmp_path).cells)
    assert "north" in set(user.analysis.desk.files[0].cells["region"])

    user.go_to(user.page.data)
    click([*user.page.data.steps.entries.values()][2])
    user.wait()
    assert "load" not in user.analysis.dataset.table.names and user.analysis.stale


def test_another_sheet_is_joined_and_a_number_becomes_the_target(user, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        loans().to_excel(book, sheet_name="loans", index=False)
        BRANCHES.to_excel(book, sheet_name="branches", index=False)
    user.open(path)
    confirm(user, add_step(user, "Join"))
    dialog = add_step(user, "Cut")
    choose(dialog.column, "age")
    choose(dialog.method, "At these points")
    QTest.keyClicks(dialog.points, "30; 50")
    confirm(user, dialog)
    dataset = user.analysis.dataset
    assert dataset.targets == ("age",) and "region" in dataset.table.names
    assert dataset.classes("age") == ("up to 30", "30 to 50", "over 50")


def test_a_finding_merges_classes_and_one_click_undoes_it(user, tmp_path):
    frame = loans()
    frame.loc[:11, "status"] = ["dead", "fled"] * 6
    frame.to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    (line,) = user.findings().lines
    click(line.button)
    user.wait()
    assert user.analysis.dataset.class_counts("status")["dead or fled"] == 12
    assert not user.findings().lines
    (button,) = user.page.data.steps.entries.values()
    click(button)
    user.wait()
    assert "fled" in user.analysis.dataset.classes("status")
    assert not user.page.data.steps.isVisible()


def test_a_table_in_hand_outlasts_reloading(user, tmp_path):
    write_files(tmp_path)
    user.open(tmp_path / "jan.csv")
    more = read_table(tmp_path / "feb.csv")
    user.analysis.data.append(replace(more, cells=more.cells.assign(status=more.cells.branch)))
    user.wait()
    user.press(user.commands.reload)
    assert len(user.analysis.dataset) == 360 and "b1" in user.analysis.dataset.classes("status")
