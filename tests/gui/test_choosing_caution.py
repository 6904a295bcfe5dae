"""Letting a goal choose the caution value."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from credal_engine import Settings, train
from credal_engine.analysis.evaluation import validation
from credal_engine.analysis.evaluation.comparison import compare
from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.models.options.scale import place_of
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.predicting.training import fitting
from credal_gui.panels.caution.goal_dialog import GoalDialog
from credal_gui.panels.evaluation.caution_page import CautionPage
from credal_gui.panels.loss_dialog import LossDialog
from tests.gui.driving import choose, click, type_into, wait_until
from tests.gui.user import CLINIC

QUICK = "credal_gui.state.analysis.QUICK_TRAINING_SECONDS"


def verdict(user):
    line = user.page.caution.choice
    return "".join(label.text() for label in (line.verdict, line.warning) if label.isVisible())


def test_a_goal_sets_the_caution_and_a_drag_takes_over(trained):
    user, analysis, bar = trained, trained.analysis, trained.page.caution
    user.ask_goal("coverage", "80")
    expected = train(analysis.dataset, Settings(coverage=0.8)).settings
    assert analysis.shown_settings["alpha"] == expected["alpha"] != 0.5
    assert bar.slider.value() == round(1000 * place_of(expected.caution.slider, expected["alpha"]))
    assert verdict(user) == "Approximate guarantee" and "80% coverage" in bar.choice.note.text()
    assert bar.choice.note.text() not in user.notes
    assert not user.page.stale.isVisible()

    user.pick("calibrate_on", "A held-out quarter")
    assert verdict(user) == "Exact guarantee"
    user.ask_goal("coverage", "99,9 %")
    assert verdict(user) == "Out of reach"
    user.pick("rule", "Best set (Bayes)")
    assert analysis.shown_settings["coverage"] == 0.999 and verdict(user) == "Out of reach"
    user.ask_goal("u65")
    assert verdict(user) == "Chosen from the data"

    models, place = analysis.results.predictor.models, bar.slider.mapTo(user.window, QPoint())
    user.drag_slider(0.7)
    assert not analysis.settings.is_tuned and verdict(user) == ""
    assert analysis.results.predictor.models is models and not user.page.stale.isVisible()
    assert bar.slider.mapTo(user.window, QPoint()) == place


@pytest.fixture
def threads(monkeypatch):
    """Lists the thread on which each fit, and each choice of a caution value, took place."""
    seen = {"fit": [], "choose": []}

    def watch(module, name, step):
        function = getattr(module, name)

        def watched(*given):
            seen[step].append(threading.current_thread())
            return function(*given)

        monkeypatch.setattr(module, name, watched)

    watch(fitting, "_fitted", "fit")
    watch(validation, "choose_caution", "choose")
    return seen


@pytest.mark.parametrize("with_file", [False, True])
def test_goals_costs_and_rules_need_no_training(trained, threads, with_file):
    user, analysis = trained, trained.analysis
    if with_file:
        user.press(user.commands.predict, CLINIC.to_predict)
    table, values = analysis.predictions.table, set()

    def set_costs():
        click(user.page.caution.costs)
        dialog = user.window.findChild(LossDialog)
        QTest.keyClick(dialog.grid, "9")
        click(dialog.ok_button)
        user.wait()

    steps = (
        lambda: user.ask_goal("coverage", "80"),
        lambda: user.ask_goal("coverage", "90"),
        set_costs,
        lambda: user.ask_goal("cost", "0.3"),
        lambda: user.pick("rule", "Interval dominance"),
        lambda: user.ask_goal("review", "30"),
    )
    for number, step in enumerate(steps, 1):
        step()
        assert not threads["fit"] and len(threads["choose"]) == number
        assert not user.error and not user.page.stale.isVisible() and verdict(user)
        assert analysis.predictions.table is table and len(analysis.history.runs) == 1
        values.add(float(user.page.caution.field.text()))
    assert threading.main_thread() not in threads["choose"] and len(values) > 3

    run = cross_validate(analysis.dataset, analysis.settings)
    expected = run.predictor.predict(table) if with_file else run.predictions
    sets = expected.decide(run.settings)[0].sets
    assert np.array_equal(analysis.outcome.decisions[0].sets, sets)
    assert user.count("Undecided") == (sets.sum(axis=1) > 1).sum()


def test_the_window_goes_on_while_a_goal_is_being_met(trained, monkeypatch):
    user, analysis, go_on = trained, trained.analysis, threading.Event()
    choose_caution = validation.choose_caution
    monkeypatch.setattr(
        validation, "choose_caution", lambda *a: go_on.wait(300) and choose_caution(*a)
    )
    user.press(user.commands.predict, CLINIC.to_predict)
    click(user.page.caution.goal)
    type_into(user.window.findChild(GoalDialog).fields["coverage"], "80")
    wait_until(user.window.status.progress.cancel.isVisible)
    stale = user.page.stale.isVisible()
    choose(user.table.filters.source, "Close this file…")
    go_on.set()
    user.wait()
    assert not stale and verdict(user) == "Approximate guarantee"
    assert analysis.results.predicted is None and len(user.rows) == 200


def test_a_slow_model_keeps_its_choice_while_stale(trained, monkeypatch):
    monkeypatch.setattr(QUICK, 0)
    user = trained
    user.ask_goal("u80")
    chosen = user.analysis.results.predictor.choices[0].value
    user.pick("structure", "Naive")
    assert user.page.stale.isVisible() and verdict(user) == "Chosen from the data"
    assert float(user.page.caution.field.text()) == pytest.approx(chosen, rel=0.01)


def test_a_row_budget_takes_three_actions_and_holds_until_the_slider_moves(trained):
    user, analysis, bar = trained, trained.analysis, trained.page.caution
    models = analysis.results.predictor.models
    user.type_in_dialog(bar.goal, "20")
    assert 15 <= analysis.outcome.undecided.sum() <= 20 and verdict(user) == "Review budget"
    alpha = analysis.settings["alpha"]
    analysis.change(loss=(1 - np.eye(5)) * [9, 1, 1, 1, 1])
    user.wait()
    assert 15 <= analysis.outcome.undecided.sum() <= 20 and analysis.settings["alpha"] != alpha
    assert analysis.results.predictor.models is models and not user.page.stale.isVisible()
    assert bar.fontMetrics().horizontalAdvance(bar.field.text()) < bar.field.width() - 16
    user.drag_slider(0.9)
    assert analysis.outcome.undecided.sum() > 20 and verdict(user) == ""


def test_a_number_that_makes_no_sense_holds_the_dialog_open(trained):
    trained.ask_goal("accuracy", "0.95")
    dialog = trained.window.findChild(GoalDialog)
    assert dialog.isVisible() and dialog.message.text() == "Type a percentage from 1 to 99.99."
    assert not trained.analysis.settings.is_tuned


def test_nothing_chosen_for_one_family_reaches_another(trained):
    user, analysis = trained, trained.analysis
    analysis.change(rule="bayes-set", tune="u65", utility=0.943)
    user.pick("model", CATALOG["model"].choice("tree").label)
    assert (analysis.settings["rule"], analysis.settings["utility"]) == ("maximality", 0.65)
    assert analysis.settings.is_tuned
    analysis.change(rule="maximality", estimator="idm", s=7)
    user.pick("model", "Forest")
    assert analysis.settings.caution.name == "alpha"
    user.pick("rule", "E-admissibility")
    user.pick("aggregate", "Mean")
    assert analysis.settings["rule"] == "bayes-set" and analysis.settings.is_tuned
    user.pick("model", "Network")
    assert (analysis.settings["estimator"], analysis.settings["s"]) == ("conditional", 1)


def test_the_shortcut_selects_the_value_every_time(trained):
    for text in ("0.3", "0.2"):
        trained.shortcut(Qt.Key.Key_L)
        QTest.keyClicks(trained.window.focusWidget(), text)
        QTest.keyClick(trained.window.focusWidget(), Qt.Key.Key_Return)
        assert trained.analysis.settings["alpha"] == float(text)


def test_two_costs_take_three_actions_and_headline_doubt_and_comparison_follow(user, tmp_path):
    random = np.random.default_rng(0)
    codes = random.integers(4, size=(400, 2))
    leaves = random.random(400) < 0.02 + 0.06 * codes.sum(axis=1)
    frame = pd.DataFrame(np.array(list("abcd"))[codes], columns=["p", "q"])
    frame.assign(churn=np.where(leaves, "yes", "no")).to_csv(tmp_path / "t.csv", index=False)
    user.open(tmp_path / "t.csv")
    user.train()
    user.sort_by("Doubt")
    analysis, bar = user.analysis, user.page.caution
    user.type_in_dialog(bar.costs, "9")
    assert analysis.settings["loss"].matrix(["no", "yes"]).tolist() == [[0, 9], [1, 0]]
    user.type_caution("0.05")
    said = (
        np.array(analysis.predictions.forecasts[0].classes)[
            analysis.outcome.decisions[0].best_guess
        ]
        == "yes"
    )
    cost = np.mean(9 * (leaves & ~said) + (said & ~leaves))
    assert bar.summary.main["cost"].isVisible() and bar.summary.main["cost"].text() == f"{cost:.3f}"
    undecided = analysis.outcome.undecided
    assert undecided.any() and undecided[user.rows[: undecided.sum()]].all()
    assert float(user.cell(0, "Doubt")) >= 0.05

    costly = analysis.results.run
    plain = costly.with_settings(costly.settings.replace(loss=None))
    comparison = compare([costly, plain])
    assert comparison.values[0]["cost"] == pytest.approx(cost)
    assert comparison.differences[0]["accuracy"].estimate > 0
    assert comparison.differences[0]["cost"].verdict == "higher"


def test_costs_add_a_curve(trained):
    page = trained.page.evaluation.findChild(CautionPage)
    trained.analysis.change(review_cost=0.4, estimator="likelihood")
    trained.train()
    trained.go_to(trained.page.evaluation)
    wait_until(lambda: page.cost.isVisible() and bool(page.cost.lines))
    # At the cautious end every row is reviewed.
    assert page.cost.lines[0].heights[-1] == pytest.approx(0.4, abs=0.01)
