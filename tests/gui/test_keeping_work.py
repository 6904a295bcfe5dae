"""Work is not lost to another window, a full disk or a shortcut, and stays with its table."""

import errno
import os
import shutil
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt

from credal_engine import Settings, load_project
from credal_gui.panels.evaluation.history_page import NAME_COLUMN
from credal_gui.state import projects
from credal_gui.tasks import stop_all_tasks
from tests.gui.driving import click, wait_until
from tests.gui.test_review import FRAME, decisions, keys
from tests.gui.test_runs import press_in_history
from tests.gui.user import CLINIC, User
from tests.review.churn import written

Key = Qt.Key


def reviewing(user, tmp_path, frame=FRAME):
    user.open(written(frame, tmp_path / "churn.csv"))
    user.train()
    user.type_caution("0.05")
    user.press(user.commands.save, project := tmp_path / "work.credalproj")
    user.shortcut(Key.Key_D)
    return project


def notes(project):
    return [each.note for review in load_project(project).reviews for each in review.everything]


def findings(user):
    return " ".join(each.text for each in user.window.workbench.findings.listed)


@pytest.fixture
def hasty(qtbot, monkeypatch):
    """Someone whose window writes drafts all the time."""
    monkeypatch.setattr("credal_gui.state.autosave.SECONDS", 0.05)
    monkeypatch.setattr("credal_gui.state.autosave._REST", 0)
    return User(qtbot)


def test_two_windows_on_one_project_ask_before_replacing_each_others_work(user, qtbot, tmp_path):
    project, other = reviewing(user, tmp_path), User(qtbot)
    other.open(project)
    other.shortcut(Key.Key_D)
    for each, text in ((other, "theirs"), (user, "mine")):
        each.shortcut(Key.Key_D)
        keys(each, "n", text, Key.Key_Return)
        each.shortcut(Key.Key_S)
    assert not other.question and "work.credalproj has changed" in user.question.text()
    user.answer("Cancel")
    assert not user.window.close()
    user.answer("Save")
    user.wait()
    user.answer("Keep both…")
    user.pick_file(copy := tmp_path / "work (2).credalproj")
    user.wait()
    assert (notes(project), notes(copy), user.window.isVisible()) == (["theirs"], ["mine"], False)

    shutil.copy(copy, project)
    other.shortcut(Key.Key_S)
    other.answer("Replace it")
    other.wait()
    other.shortcut(Key.Key_S)
    assert notes(project) == ["theirs"] and not other.question


def test_a_recovered_draft_asks_before_replacing_a_newer_project(hasty, qtbot, tmp_path):
    project, drafts = reviewing(hasty, tmp_path), hasty.window.preferences.drafts
    keys(hasty, "n", "half a thou")

    def drafted():
        return any(notes(each) == ["half a thou"] for each in drafts.glob("*/*.credalproj"))

    wait_until(drafted)
    shutil.copytree(next(drafts.glob("*/*.credalproj")).parent, drafts / "left")
    keys(hasty, "ght")
    hasty.shortcut(Key.Key_S)
    hasty.window.close()
    again = User(qtbot)
    click(again.window.recovery.button)
    again.wait()
    again.shortcut(Key.Key_S)
    assert "has changed" in again.question.text() and notes(project) == ["half a thought"]
    again.answer("Cancel")


def test_a_draft_that_lands_as_the_work_is_saved_is_not_offered_later(hasty, monkeypatch, tmp_path):
    begun, go_on, save = threading.Event(), threading.Event(), projects.save_project
    drafts = hasty.window.preferences.drafts

    def late_save(project, path, **how):
        if drafts in path.parents:
            begun.set()
            go_on.wait(300)
            path.parent.mkdir(exist_ok=True)
            return save(project, path, embed_data=True)
        return save(project, path, **how)

    monkeypatch.setattr(projects, "save_project", late_save)
    hasty.open_sample(CLINIC)
    hasty.type_caution("0.05")
    wait_until(begun.is_set)
    hasty.press(hasty.commands.save, tmp_path / "work.credalproj")
    go_on.set()
    stop_all_tasks()
    assert list(drafts.iterdir()) == []


def test_what_is_being_typed_is_saved(user, tmp_path):
    project = reviewing(user, tmp_path)
    keys(user, "n", "rang twice ")
    user.shortcut(Key.Key_S)
    assert notes(project) == ["rang twice"]
    keys(user, "today", Key.Key_Return)
    assert user.cell(0, "Decision") == "rang twice today"

    press_in_history(user, 0, NAME_COLUMN)
    keys(user, "First")
    user.shortcut(Key.Key_S)
    assert load_project(project).runs[0].name == "First"

    user.go_to(user.page.data)
    user.page.data.editor.markers.setFocus()
    user.page.data.editor.markers.selectAll()
    keys(user, "unknown")
    user.shortcut(Key.Key_S)
    edits = load_project(project).dataset.edits.values()
    assert [each.missing_markers for each in edits] == [("unknown",)]

    user.page.caution.type_caution()
    keys(user, "0.3")
    assert not user.window.close() and user.analysis.settings["alpha"] == 0.3
    user.answer("Cancel")


@pytest.mark.parametrize("failing", ["fsync", "mkdir"])
def test_drafts_are_tried_again_after_a_full_disk(failing, hasty, qtbot, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    reviewing(hasty, tmp_path)
    drafts = hasty.window.preferences.drafts
    shutil.rmtree(drafts, ignore_errors=True)
    with monkeypatch.context() as disk:
        disk.setattr(os, failing, full)
        keys(hasty, "1")
        wait_until(lambda: "No space left" in findings(hasty))
    wait_until(lambda: "No space left" not in findings(hasty))
    assert [notes(each) for each in drafts.glob("*/*.credalproj")] == [[""]]


@pytest.mark.parametrize("answer", ["Discard", "Save"])
def test_another_table_starts_from_the_defaults(answer, user, tmp_path):
    reviewing(user, tmp_path)
    user.type_in_dialog(user.page.caution.costs, "5")
    if answer == "Save":
        user.pick("structure", "Naive")
        user.ask_goal("cost", "0.3")
    else:
        user.analysis.change(model="tree", undecided="guess")
        user.ask_goal("rows", "0")
    user.plan(folds=3)
    user.press(user.commands.open, written(FRAME[::-1], tmp_path / "next.csv"))
    user.answer(answer)
    wait_until(lambda: user.analysis.dataset.table.name == "next.csv")
    user.train()
    assert user.analysis.settings.given == Settings().given and not user.page.caution.budget.note
    assert user.analysis.plan.folds != 3 and user.analysis.outcome.undecided.any()


def test_costs_and_a_graph_come_back_with_their_target(user, tmp_path):
    reviewing(user, tmp_path)
    user.type_in_dialog(user.page.caution.costs, "5")
    user.analysis.change(structure=user.analysis.predictor.graph)
    before = user.analysis.settings
    user.pick_target("region")
    assert user.analysis.settings["loss"] is None
    user.pick_target("churn")
    assert user.analysis.settings.given == before.given


@pytest.mark.parametrize("source", ["churn", "clinic"])
def test_doubt_is_painted_under_the_costs_in_force(source, user, tmp_path):
    def painted():
        user.wait()
        left, width = view.columnViewportPosition(place), view.columnWidth(place)
        return view.viewport().grab().toImage().copy(left, 0, width, 300)

    user.window.resize(1900, 768)
    user.open(CLINIC.path if source == "clinic" else written(FRAME, tmp_path / "churn.csv"))
    user.train()
    view, place = user.table.view, user.column("Doubt")
    before = painted()
    if source == "clinic":
        user.analysis.change(loss=(1 - np.eye(5)) * [9, 1, 1, 1, 1])
    else:
        user.type_in_dialog(user.page.caution.costs, "3")
    after = painted()
    view._strips = None
    assert before != after == painted()


def test_a_reload_follows_a_renumbered_table_whose_header_changed_case(user, tmp_path):
    reviewing(user, tmp_path, FRAME.assign(id=range(1, 301)))
    keys(user, "1212")
    before = decisions(user)
    gone = FRAME["customer_id"] == next(iter(before))
    later = FRAME[~gone].assign(id=range(1, 300)).sort_values("charges")
    written(later.rename(columns={"id": "ID", "churn": "Churn"}), tmp_path / "churn.csv")
    user.press(user.commands.reload)
    user.train()
    assert decisions(user) == dict(list(before.items())[1:])
    review = user.table.view.predictions.sheet.review
    user.filter("All")
    assert sorted(user.cell(row, "Decision") for row in review.verdicts) == ["No", "Yes", "Yes"]
    user.press(user.commands.save)
    user.press(user.commands.export, tmp_path / "out.csv")
    assert "In churn.csv, no row is certain for 1 decision" in findings(user)
