"""Letting training choose the caution value."""

import pytest
from PySide6.QtCore import QPoint

from credal_engine import Settings, train
from credal_gui.panels.caution.scale import place_of
from tests.gui.driving import click, type_into

QUICK = "credal_gui.state.analysis.QUICK_TRAINING_SECONDS"


def verdict(user):
    line = user.page.caution.choice
    return "".join(label.text() for label in (line.verdict, line.warning) if label.isVisible())


def test_a_goal_trains_by_itself_and_a_drag_takes_over(trained, monkeypatch):
    monkeypatch.setattr(QUICK, 1e9)
    user, analysis, bar = trained, trained.analysis, trained.page.caution
    user.pick("tune", "Cover the true class")
    type_into(user.editor("coverage"), "0,8")
    user.wait()
    expected = train(analysis.dataset, Settings(coverage=0.8)).settings
    assert analysis.shown_settings["alpha"] == expected["alpha"] != 0.5
    assert bar.slider.value() == round(1000 * place_of(expected.caution.slider, expected["alpha"]))
    assert verdict(user) == "Approximate guarantee" and "80% coverage" in bar.choice.note.text()
    assert bar.choice.note.text() not in user.notes
    assert not user.page.stale.isVisible()

    user.pick("calibrate_on", "A held-out quarter")
    assert verdict(user) == "Exact guarantee"
    type_into(user.editor("coverage"), "0.999")
    user.wait()
    assert verdict(user) == "Out of reach"
    user.pick("tune", "Best u65")
    assert verdict(user) == "Chosen from the data"

    models, place = analysis.results.predictor.joint, bar.slider.mapTo(user.window, QPoint())
    user.drag_slider(0.7)
    assert user.editor("tune").currentText() == "By hand" and verdict(user) == ""
    assert analysis.results.predictor.joint is models and not user.page.stale.isVisible()
    assert bar.slider.mapTo(user.window, QPoint()) == place


def test_a_slow_model_waits_to_be_trained_and_keeps_its_choice_while_stale(trained, monkeypatch):
    monkeypatch.setattr(QUICK, 0)
    user = trained
    user.pick("tune", "Best u80")
    assert user.page.stale.isVisible() and verdict(user) == ""
    click(user.page.stale.button)
    user.wait()
    chosen = user.analysis.results.choice.value
    user.pick("structure", "Naive")
    assert user.page.stale.isVisible() and verdict(user) == "Chosen from the data"
    assert float(user.page.caution.field.text()) == pytest.approx(chosen, rel=0.01)
