import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu

from credal_engine import Settings
from credal_engine.core.job import Job
from credal_engine.data.rows import Variable
from credal_engine.predicting.fold import Fold
from credal_gui.panels.families.neural import NeuralView
from credal_gui.plots import canvas
from tests.builders import rows_of
from tests.gui.driving import click
from tests.neural.handmade import GOOD, POOR, handmade_model

SETTINGS = Settings(model="bnn")
ROWS = rows_of([[0], [1], [2]], [3])


def part_of(diagnostics=GOOD, known=(1, 2), shown=3):
    """A fold's model, which never saw the first class."""
    model = handmade_model(ROWS, len(known), diagnostics)
    beliefs = model.beliefs(ROWS.take(np.arange(shown)), SETTINGS.options, Job())
    source = np.array([4, 9, 11])[:shown]
    classes = ("unseen", "<b>x</b>", "=1+1")
    model.known = np.array(known)
    return Fold(
        model,
        Variable("class", "categorical", classes),
        source,
        origin="fold 2 of 5",
        beliefs=beliefs,
    )


@pytest.fixture
def view(qtbot):
    view = NeuralView()
    qtbot.addWidget(view)
    view.resize(1080, 600)
    view.show()
    return view


def test_figures_and_verdicts_follow_the_model(view):
    view.show_model(part_of(POOR), None, SETTINGS)
    assert [card.figure.text() for card in view.cards] == ["1.310", "12", "7"]
    assert all(card.verdict.text().startswith("Poor") for card in view.cards)
    assert tuple(view.verdict.text().splitlines()) == POOR.warnings
    view.show_model(part_of(GOOD), None, SETTINGS)
    assert all(card.verdict.text().startswith("Good") for card in view.cards)
    assert view.verdict.text().startswith("No sign of trouble")
    assert view.heading.text() == "40 networks with 3 hidden units, drawn in 4 chains (fold 2 of 5)"


def test_the_plot_follows_the_selected_row(view):
    part = part_of()
    view.show_model(part, 1, SETTINGS)
    trace, best = view.plot.trace, part.beliefs.probabilities[1].argmax()
    assert trace.title == f"Row 10: each network's probability of {part.classes[best + 1]}"
    expected = part.model.distributions(ROWS)[1, :, best].reshape(4, 10)
    assert trace.values == pytest.approx(expected)
    view.grab()
    hint = view.plot.describe(QPointF(3.5, 0))
    assert hint.startswith("Chain 4") and f"{expected[3].mean():.3f} on average" in hint
    view.show_model(part, None, SETTINGS)
    assert view.plot.trace.title.startswith("Row 5:")


def test_one_class_and_no_rows_are_drawn(view):
    view.show_model(part_of(known=(2,)), 0, SETTINGS)
    view.grab()
    assert "1.000 on average" in view.plot.describe(QPointF(0.5, 1))
    view.show_model(part_of(shown=0), None, SETTINGS)
    view.grab()
    assert view.plot.trace is None


def test_the_plot_saves_from_its_menu(view, monkeypatch, tmp_path):
    monkeypatch.setattr(canvas, "ask_to_save", lambda *given: given[-1](tmp_path / "chains.svg"))
    view.show_model(part_of(), 0, SETTINGS)
    at = view.plot.rect().center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, view.plot.mapToGlobal(at))
    QApplication.sendEvent(view.plot.viewport(), event)
    menu = view.plot.findChild(QMenu)
    click(menu, menu.actionGeometry(menu.actions()[1]).center())
    assert "Chain 4" in (tmp_path / "chains.svg").read_text(encoding="utf-8")
