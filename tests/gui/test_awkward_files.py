"""Awkward input works or gets a plain message, and loses nothing."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel

from tests.gui.driving import choose, click
from tests.gui.user import CLINIC

PAIRS = "a,x\nb,y\n" * 6


def write(folder, text, name="table.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def wide_table():
    cells = np.random.default_rng(0).choice(["p", "q"], (30, 501))
    return "\n".join(map(",".join, [[f"c{n}" for n in range(501)], *cells]))


@pytest.mark.parametrize(
    ("text", "rows", "note"),
    [
        ("f,y\n" + PAIRS + "a,z\n", 13, "A class with one row"),
        ("f,y\n" + "a,x\nb,y\n" * 2, 4, "only 4 labelled rows"),
        ("e,f,y\n" + ",a,x\n,b,y\n" * 6, 12, ""),
        ("f,f,y\n" + "a,p,x\nb,q,y\n" * 6, 12, ""),
        ("f,y\n" + PAIRS + "a,\n", 13, ""),
        (wide_table(), 30, ""),
    ],
    ids=["lone row", "few rows", "empty column", "same names", "target gaps", "500 features"],
)
def test_trains(user, tmp_path, text, rows, note):
    user.open(write(tmp_path, text))
    user.train()
    assert (user.error, len(user.rows)) == ("", rows)
    assert note in user.notes
    user.select(rows - 1)
    assert user.cell(rows - 1, "Prediction")


@pytest.mark.parametrize(
    ("text", "target", "cause"),
    [
        ("f,y\n" + "a,x\nb,x\n" * 6, "y", "cannot be the target"),
        ("f,y\n" + "a,x\na,y\n" * 6, "y", "no usable feature"),
    ],
    ids=["one class", "no feature"],
)
def test_train_says_why_not(user, tmp_path, text, target, cause):
    user.open(write(tmp_path, text))
    user.pick_target(target)
    user.train()
    assert cause in user.error
    assert user.commands.train.isEnabled() and not user.commands.export.isEnabled()


def test_a_file_that_fails_loses_nothing_and_can_be_tried_again(trained, tmp_path):
    user, results, banner = trained, trained.analysis.results, trained.window.workbench.read_failure
    user.open(write(tmp_path, "size,colour\n"))
    assert banner.isVisible() and "has a header but no rows" in banner.label.text()
    assert user.analysis.results is results
    choose(banner.options.boxes["header"], "no")
    click(banner.retry)
    user.wait()
    assert not banner.isVisible() and len(user.analysis.dataset) == 1


def test_a_damaged_model_is_refused_on_the_start_page(user, tmp_path):
    user.open(write(tmp_path, "not a model", "damaged.credal"))
    assert "damaged.credal" in user.error and user.window.start.isVisible()


def test_new_rows_with_an_unseen_level_or_an_absent_column(user, tmp_path):
    user.open(write(tmp_path, "f,y\n" + PAIRS))
    user.train()
    user.press(user.commands.predict, write(tmp_path, "f,y\na,x\nnew,other\n", "new.csv"))
    assert [user.cell(row, "Notes") for row in (0, 1)] == [
        "",
        "y: a class not in training; f: unseen level",
    ]
    assert [user.cell(row, "Truth") for row in (0, 1)] == ["✓ x", "✗ other"]
    user.press(user.commands.predict, write(tmp_path, "g,y\na,x\nb,y\n", "other.csv"))
    assert 'lacks the column "f"' in user.window.workbench.read_failure.label.text()
    assert user.analysis.predictions.table.name == "new.csv"


def test_an_unwritable_export_path(trained, tmp_path):
    trained.window.workbench.files.export(tmp_path / "gone" / "out.csv")
    trained.wait()
    assert "out.csv: cannot be written" in trained.error
    trained.press(trained.commands.export, tmp_path / "out.csv")
    assert trained.error == "" and (tmp_path / "out.csv").exists()


def test_a_drawn_graph_and_a_loss_do_not_outlive_their_target(trained):
    analysis = trained.analysis
    classes = len(analysis.predictions.forecasts[0].classes)
    analysis.change(structure=[("diagnosis", "soil")], loss=2 - 2 * np.eye(classes), alpha=0.3)
    trained.pick_target("stem")
    assert analysis.settings.given == {"alpha": 0.3}
    assert trained.window.status.note.text() == ""
    assert trained.page.stale.isVisible()
    trained.train()
    assert trained.error == "" and analysis.predictions.forecasts[0].target.name == "stem"
    trained.open(CLINIC.to_predict)
    assert analysis.results is None and trained.table.view.predictions is None


def test_markup_and_formulas_stay_text(user, tmp_path):
    user.open(write(tmp_path, "<i>f</i>,<b>y</b>\n" + "=1+1,<b>x</b>\n-2,=2+2\n" * 6))
    user.train()
    user.select(0)
    model = user.table.view.model()
    tip = model.index(0, user.column("Prediction")).data(Qt.ItemDataRole.ToolTipRole)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == "<b>x</b>"
    labels = [label for label in user.window.findChildren(QLabel) if "<b>" in label.text()]
    assert labels and {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    user.table.view.setFocus()
    user.shortcut(Qt.Key.Key_A)
    user.shortcut(Qt.Key.Key_C)
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert len(lines) == 13
    assert [(line[1], line[-1]) for line in lines[1:3]] == [("<b>x</b>", "'=1+1"), ("'=2+2", "-2")]
