"""Deciding rows, handing them on, and keeping that work."""

import shutil
import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from credal_gui.panels.export_dialog import ExportDialog
from credal_gui.panels.label_next import LabelNextDialog
from credal_gui.state import files
from tests.gui.driving import choose, click, wait_until
from tests.gui.user import User
from tests.review.churn import churn_frame, written

FRAME, NEW = churn_frame(300), churn_frame(80, 1, 900).drop(columns="churn")
Key = Qt.Key


@pytest.fixture
def analyst(user, tmp_path):
    user.open(written(FRAME, tmp_path / "churn.csv"))
    user.train()
    user.type_caution("0.05")
    return user


def keys(user, *pressed):
    """To whatever has the focus."""
    for each in pressed:
        (QTest.keyClicks if isinstance(each, str) else QTest.keyClick)(
            user.window.focusWidget(), each
        )


def decisions(user):
    review = user.table.view.predictions.sheet.review
    return {each.cells["customer_id"]: dict(each.classes) for each in review.verdicts.values()}


def test_keys_decide_skip_note_and_undo(analyst, tmp_path):
    user, bar = analyst, analyst.table.reviewing
    keys(user, "1")
    assert not decisions(user)
    user.shortcut(Key.Key_D)
    rows = user.rows
    assert rows == np.flatnonzero(user.analysis.outcome.undecided).tolist()
    keys(user, "2", " ", "n", "called 2 times", Key.Key_Return, "1", "7", "2", Key.Key_Backspace)
    assert [user.cell(k, "Decision") for k in range(4)] == ["Yes", "", "No · called 2 times", ""]
    assert user.table.view.row == rows[3]
    assert bar.left.text() == f"{len(rows) - 2} of {len(rows)} left"
    keys(user, "1" * (len(rows) - 3))
    assert user.table.view.row == rows[1] and bar.left.text().startswith("1 of")

    user.press(user.commands.export, tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    assert out["final"][rows[:3]].tolist() == ["Yes", "", "No"]
    assert out["decision_note"][rows[2]] == "called 2 times"
    assert (out["final"] == out["prediction"]).sum() == len(out) - len(rows)
    assert pd.read_csv(tmp_path / "churn.csv").equals(FRAME)


def test_a_reload_keeps_the_target_the_edits_and_the_decisions(analyst, tmp_path):
    user = analyst
    user.pick_target("support")
    user.train()
    user.shortcut(Key.Key_D)
    keys(user, "1212")
    before, dataset = decisions(user), user.analysis.dataset
    user.press(user.commands.reload)
    assert user.analysis.dataset is dataset
    gone = FRAME["customer_id"] == next(iter(before))
    written(pd.concat([churn_frame(20, 2, 500), FRAME[~gone][::-1]]), tmp_path / "churn.csv")
    user.press(user.commands.reload)
    user.train()
    assert user.analysis.dataset.targets == ("support",) and len(user.analysis.dataset) == 319
    assert decisions(user) == dict(list(before.items())[1:])
    assert any("1 decision" in each.text for each in user.window.workbench.findings.listed)


def test_rows_to_label_feed_the_queue_with_several_targets(user, tmp_path):
    frame = FRAME.copy()
    frame.loc[:19, ["support", "churn"]] = None
    user.window.open(written(frame, tmp_path / "churn.csv"), ["support", "churn"])
    user.wait()
    user.train()
    user.press(user.commands.label_next)
    dialog = user.window.findChild(LabelNextDialog)
    wait_until(dialog.review.isEnabled)
    ranked = dialog.queue.rows.tolist()
    click(dialog.review)
    user.wait()
    assert user.rows == ranked
    keys(user, "122")
    first, second = frame["customer_id"][ranked[:2]]
    assert decisions(user) == {first: {"support": "No", "churn": "Yes"}, second: {"support": "Yes"}}
    assert user.table.reviewing.left.text() == "19 of 20 left"
    click(user.table.reviewing.train)
    user.wait()
    assert user.analysis.results.predictor.training_rows == 282
    assert user.analysis.outcome.measures["rows"] == 280 and user.rows == ranked


def test_a_selection_is_exported_as_it_is_shown(analyst, tmp_path):
    user = analyst
    user.filter("Wrong")
    user.sort_by("tenure")
    user.commands.export_some.trigger()
    dialog = user.window.findChild(ExportDialog)
    click(dialog.none)
    assert not dialog.go.isEnabled()
    dialog.columns.item(0).setCheckState(Qt.CheckState.Checked)
    QTest.keyClick(dialog.reasons, Key.Key_Space)
    click(dialog.go)
    user.pick_file(tmp_path / "some.csv")
    user.wait()
    out = pd.read_csv(tmp_path / "some.csv")
    assert list(out) == ["customer_id", "reasons"]
    assert out["customer_id"].tolist() == FRAME["customer_id"][user.rows].tolist()


def test_a_saved_model_with_its_files_and_decisions_makes_a_project(analyst, tmp_path):
    user = analyst
    user.press(user.commands.save_model, tmp_path / "m.credal")
    user.open(tmp_path / "m.credal")
    user.press(user.commands.predict, written(NEW[:9], tmp_path / "few.csv"))
    user.press(user.commands.predict, written(NEW, tmp_path / "new.csv"))
    assert not user.window.isWindowModified()
    user.shortcut(Key.Key_D)
    keys(user, "21")
    before = decisions(user)
    assert len(before) == 2 and user.window.isWindowModified()
    user.press(user.commands.save, tmp_path / "work")
    user.open(tmp_path / "work.credalproj")
    assert decisions(user) == before and user.analysis.dataset is None
    written(NEW[::-1], tmp_path / "new.csv")
    user.press(user.commands.reload)
    assert decisions(user) == before and user.cell(0, "customer_id") == NEW["customer_id"][79]
    choose(user.table.filters.source, "Close this file…")
    user.answer("OK")
    user.wait()
    assert len(user.rows) == 9 and not decisions(user)


def test_unsaved_work_is_recovered_after_a_crash(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr("credal_gui.state.autosave.SECONDS", 0.05)
    user = User(qtbot)
    user.open(written(FRAME, tmp_path / "churn.csv"))
    user.train()
    user.press(user.commands.save, project := tmp_path / "work.credalproj")
    user.shortcut(Key.Key_D)
    keys(user, "212")
    before, drafts = decisions(user), user.window.preferences.drafts
    wait_until(lambda: any(drafts.glob("*/work.credalproj")))
    assert not User(qtbot).window.recovery.isVisible()
    # A crash leaves the folder, and no live process with its lock.
    shutil.copytree(next(drafts.glob("*/work.credalproj")).parent, drafts / "left")
    user.window.close_without_asking()
    assert [each.name for each in drafts.iterdir()] == ["left"]

    again = User(qtbot)
    click(again.window.recovery.button)
    again.wait()
    assert decisions(again) == before and again.window.isWindowModified()
    assert again.window.workbench.projects.path == project.resolve()
    again.shortcut(Key.Key_S)
    assert not again.window.recovery.isVisible() and not any(drafts.iterdir())


def test_closing_waits_for_an_export(analyst, tmp_path, monkeypatch):
    user, go_on, write = analyst, threading.Event(), files.write_extract
    monkeypatch.setattr(files, "write_extract", lambda *given: go_on.wait(60) and write(*given))
    user.press(user.commands.save, tmp_path / "work")
    click(user.commands.buttons[user.commands.export])
    user.pick_file(tmp_path / "out.csv")
    assert not user.window.close()
    user.answer("Keep the window open")
    assert not user.window.close() and user.question
    go_on.set()
    wait_until(lambda: not user.window.isVisible())
    assert len(pd.read_csv(tmp_path / "out.csv")) == len(FRAME)
