"""Keeping an analysis: projects, unsaved work, and the copied command and script."""

import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from credal_engine.predicting.training.plan import Plan
from tests.gui.driving import click, drag, wait_until
from tests.gui.user import CLINIC, PENGUINS, User
from tests.support import ROOT


def exported(user, path):
    user.press(user.commands.export, path)
    return path.read_bytes()


@pytest.fixture
def linked(user, tmp_path):
    """A saved project that is linked to its data, and no longer open."""
    data = shutil.copy(CLINIC.path, tmp_path / "clinic.csv")
    user.open(data)
    user.train()
    user.press(user.commands.embed)
    user.press(user.commands.save, tmp_path / "work")
    assert user.window.status.note.text() == "Saved work.credalproj, linked to clinic.csv"
    before = exported(user, tmp_path / "before.csv")
    user.open(PENGUINS.path)
    return data, tmp_path / "work.credalproj", before


def test_a_reopened_project_is_as_it_was_left(user, qtbot, tmp_path):
    data = shutil.copy(CLINIC.path, tmp_path / "clinic.csv")
    user.open(data)
    assert not user.window.isWindowModified()
    user.train()
    user.type_caution("0.3")
    user.pick("structure", "Naive")
    user.pick("estimator", "Imprecise Dirichlet")
    user.plan(folds=3, seed=7)
    user.train()
    user.type_caution("2.5")
    network, path = user.page.network, tmp_path.resolve() / "work.credalproj"
    user.go_to(network)
    wait_until(lambda: network.canvas.editable and not network.activity.busy)
    assert user.window.isWindowModified()
    user.press(user.commands.save, path)
    assert not user.window.isWindowModified() and user.window.windowTitle().startswith(path.name)

    canvas = network.canvas
    box = canvas.figure.boxes["soil"]
    middle = canvas.transform().map(box.center())
    click(canvas, middle.toPoint())
    drag(canvas, middle, middle + QPointF(0, 40))
    assert user.window.isWindowModified() and network.document.state.positions
    user.shortcut(Qt.Key.Key_S)
    before, positions = exported(user, tmp_path / "before.csv"), network.canvas.figure.positions
    assert user.window.close()
    data.unlink()

    again = User(qtbot)
    click(again.window.start.entries[path])
    again.wait()
    assert exported(again, tmp_path / "after.csv") == before
    assert again.analysis.plan == Plan(folds=3, seed=7) and not again.page.stale.isVisible()
    first, second = again.analysis.history.runs
    assert (first.settings["alpha"], second.settings["s"]) == (0.3, 2.5)
    again.go_to(again.page.network)
    wait_until(lambda: not again.page.network.activity.busy)
    assert again.page.network.canvas.figure.positions == positions
    assert not again.window.isWindowModified()


def test_moved_data_is_asked_for(user, linked, tmp_path):
    data, project, before = linked
    (tmp_path / "elsewhere").mkdir()
    moved = data.rename(tmp_path / "elsewhere" / "renamed.csv")
    user.open(project)
    assert "clinic.csv" in user.question.text()
    user.answer("Find the file…")
    user.pick_file(moved)
    user.wait()
    assert exported(user, tmp_path / "after.csv") == before
    assert user.window.isWindowModified()


def test_changed_data_is_noticed_and_the_model_is_kept(user, linked):
    data, project, _ = linked
    data.write_bytes(b"".join(data.read_bytes().splitlines(keepends=True)[:-5]))
    user.open(project)
    (worst,) = user.page.findings.lines
    assert worst.isVisible() and "has changed since" in worst.label.text()
    assert user.page.stale.isVisible() and user.commands.predict.isEnabled()
    user.train()
    assert len(user.rows) == 195


def test_a_damaged_project_loses_nothing(trained, tmp_path):
    results, path = trained.analysis.results, tmp_path / "bad.credalproj"
    path.write_text("not a project")
    trained.open(path)
    assert path.name in trained.error
    assert trained.analysis.results is results and trained.window.isWindowModified()


def test_unsaved_work_is_asked_about(trained, tmp_path):
    user, results = trained, trained.analysis.results
    user.press(user.commands.open, PENGUINS.path)
    user.answer("Cancel")
    assert not user.window.close()
    user.answer("Save")
    user.pick_file(tmp_path / "work.txt")
    user.wait()
    assert ".credalproj" in user.error
    assert user.window.isVisible() and user.analysis.results is results

    user.window.close()
    user.answer("Save")
    user.pick_file(tmp_path / "work")
    user.wait()
    assert (tmp_path / "work.credalproj").exists() and not user.window.isVisible()


@pytest.mark.parametrize("copy", ["copy_command", "copy_python"])
def test_what_is_copied_writes_the_same_file(trained, tmp_path, copy):
    user = trained
    user.pick("structure", "Naive")
    user.plan(folds=4, seed=3)
    user.train()
    user.drag_slider(0.45)
    if copy == "copy_python":
        user.press(user.commands.predict, CLINIC.to_predict)
    user.pick("missing", "Always a value")  # The stale results are the ones reproduced.
    user.press(getattr(user.commands, copy))
    text, is_command = QApplication.clipboard().text(), copy == "copy_command"
    subprocess.run(
        text if is_command else [sys.executable, "-c", text],
        shell=is_command,
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        check=True,
        timeout=300,
    )
    assert (tmp_path / "predictions.csv").read_bytes() == exported(user, tmp_path / "window.csv")
