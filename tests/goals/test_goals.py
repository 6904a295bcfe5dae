"""Each goal's choice, against a search of every threshold."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from credal_engine import (
    InputError,
    NetworkClassifier,
    Plan,
    Settings,
    cross_validate,
    load_model,
    prepare,
    run_findings,
    save_model,
    train,
)
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.data.rows import Rows
from credal_engine.data.table import table_from_frame
from credal_engine.models.evidence import CutBeliefs
from credal_engine.models.model import Model
from credal_engine.predicting.fold import Fold
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.goals.choosing import lower_bound
from tests.builders import categorical, choice_on, with_truth
from tests.synthetic import synthetic_dataset, synthetic_frame, synthetic_run

CUT = Settings(model="forest", aggregate="cut")


class Given(Model):
    def __init__(self, probabilities, evidence):
        self.probabilities, self.evidence = probabilities, evidence
        self.known = np.arange(probabilities.shape[1])

    def beliefs(self, rows, options, job):
        beliefs = CutBeliefs(self.probabilities)
        beliefs.evidence = np.full(len(rows), self.evidence)
        return beliefs


def forecast_from(probabilities, truth, evidence=20.0, choice=None):
    size, target = len(probabilities), categorical("y", probabilities.shape[1])
    fold = Fold(Given(probabilities, evidence), target, np.arange(size), choice)
    forecast = Forecast.by(fold, target, Rows((), (), size), CUT)
    return forecast if truth is None else with_truth(forecast, truth)


def drawn(size, seed=0, prior=(2, 1, 0.3)):
    """Probabilities, and classes drawn from them."""
    random = np.random.default_rng(seed)
    probabilities = random.dirichlet(np.array(prior) / 3, size)
    return probabilities, (random.random((size, 1)) > probabilities.cumsum(axis=1)).sum(axis=1)


def chosen(probabilities, truth, evidence=20.0, **goal):
    """The choice, and the same rows' decision under it."""
    settings = CUT.replace(**goal)
    choice = choice_on([forecast_from(probabilities, truth, evidence)], settings)
    return choice, forecast_from(probabilities, truth, evidence, choice).decide(settings)


@pytest.mark.parametrize("rule", ["maximality", "e-admissibility", "bayes-set"])
def test_each_class_is_covered_as_its_own_rows_call_for(rule):
    probabilities, truth = drawn(400, prior=(2, 1.5, 1))
    choice, decision = chosen(probabilities, truth, coverage=0.9, coverage_by="class", rule=rule)
    sizes = np.bincount(truth)
    covered = np.bincount(truth, decision.covers(truth))
    needed = np.ceil(0.9 * (sizes + 1) - 1e-9)
    assert choice.reached and (needed <= covered).all() and (covered <= needed + 1).all()
    assert decision.sizes.min() == 1


def test_a_rare_class_is_covered_on_new_rows_only_when_asked_for():
    new, new_truth = drawn(3000, seed=99)
    rare = {"all": [], "class": []}
    for seed in range(20):
        for by, shares in rare.items():
            goal = {"coverage": 0.9, "coverage_by": by}
            choice, _ = chosen(*drawn(500, seed), **goal)
            sets = forecast_from(new, new_truth, choice=choice).decide(CUT.replace(**goal)).sets
            shares.append(sets[new_truth == 2, 2].mean())
    assert np.mean(rare["all"]) < 0.8 and 0.885 < np.mean(rare["class"]) < 0.94


def test_a_class_too_small_is_named_and_does_not_fill_every_set():
    probabilities, truth = drawn(300)
    truth[np.flatnonzero(truth == 2)[3:]] = 0
    choice, decision = chosen(probabilities, truth, coverage=0.9, coverage_by="class")
    assert not choice.reached and '"y_2", with fewer than 9' in choice.note
    assert decision.sets[truth == 2, 2].all() and not decision.sets[:, 2].all()


@pytest.mark.parametrize("evidence", [1e3, 1e6])
@pytest.mark.parametrize("by", ["all", "class"])
def test_a_model_that_is_sure_and_wrong_still_reaches_its_goal(evidence, by):
    probabilities, truth = drawn(399)
    choice, decision = chosen(probabilities, truth, evidence, coverage=0.95, coverage_by=by)
    assert choice.reached and choice.value < 1e-9
    assert (choice.log_alphas is not None) == (evidence == 1e6)
    assert 380 <= decision.covers(truth).sum() <= (380 if by == "all" else 385)


@pytest.mark.parametrize(("right", "rows"), [(45, 45), (170, 180), (1, 7), (0, 5), (940, 1000)])
def test_the_bound_is_clopper_and_pearsons(right, rows):
    expected = binomtest(right, rows, alternative="greater").proportion_ci(0.9, "exact").low
    assert lower_bound(rows, right / rows) == pytest.approx(expected, abs=1e-9)


def test_decided_rows_are_truly_right_often_enough_nine_times_in_ten():
    new, _ = drawn(5000, seed=999)
    true_accuracy = []
    for seed in range(50):
        choice, decision = chosen(*(sample := drawn(800, seed)), decided_accuracy=0.9)
        if choice.reached:
            single = decision.sizes == 1
            assert lower_bound(single.sum(), decision.covers(sample[1])[single].mean()) >= 0.9
            later = forecast_from(new, None, choice=choice).decide(CUT.replace(tune="accuracy"))
            true_accuracy.append(new.max(axis=1)[later.sizes == 1].mean())
    assert len(true_accuracy) >= 45 and np.mean(np.less(true_accuracy, 0.9)) <= 0.16
    assert np.mean(true_accuracy) < 0.93


def test_an_accuracy_out_of_reach_is_reported_with_one_in_reach():
    probabilities, truth = drawn(600)
    truth[::5] = (truth[::5] + 1) % 3
    choice, _ = chosen(probabilities, truth, decided_accuracy=0.95)
    assert not choice.reached and "out of reach" in choice.note and 0.6 < choice.reachable < 0.85
    few, _ = chosen(probabilities[:30], truth[:30], decided_accuracy=0.95)
    assert not few.reached and "takes 45 held-out rows" in few.note


@pytest.mark.parametrize("rule", ["maximality", "bayes-set"])
def test_the_review_share_is_filled_but_not_passed(rule):
    _, decision = chosen(*drawn(400), review_share=0.05, rule=rule)
    assert (decision.sizes > 1).sum() == 20


def test_least_cost_is_the_least_of_every_threshold():
    probabilities, truth = drawn(500)
    loss = np.array([[0, 3, 3], [1, 0, 3], [1, 1, 0.0]])
    choice, decision = chosen(probabilities, truth, tune="cost", review_cost=0.4, loss=loss)
    support = forecast_from(probabilities, truth).plausibility_under(CUT.replace(loss=loss))

    def cost(sets):
        return np.where(sets.sum(axis=1) > 1, 0.4, loss[sets.argmax(axis=1), truth]).mean()

    every = [cost(support >= alpha) for alpha in np.unique(support)]
    assert cost(decision.sets) == pytest.approx(min(every), rel=0.01)
    assert f"{cost(decision.sets):.3f} each" in choice.note and min(every) < 0.9 * every[-1]


def test_goals_that_make_no_sense_are_refused():
    with pytest.raises(InputError, match="price of a review"):
        Settings(tune="cost")
    with pytest.raises(InputError, match="different goals"):
        Settings(coverage=0.9, review_share=0.1)
    with pytest.raises(InputError, match="its own set"):
        Settings(target_count=2, abstain="cost", coverage_by="class")


@pytest.mark.parametrize(
    "given",
    [
        {"coverage": 0.8, "coverage_by": "class", "hand_over": "aode"},
        {"coverage": 0.8, "target_graph": [("y", "z")], "hand_over": "aode"},
        {"review_share": 0.2},
        {"review_share": 0.2, "abstain": "cost", "hand_over": "aode"},
        {"decided_accuracy": 0.6, "form": "generative", "estimator": "idm", "hand_over": "aode"},
    ],
    ids=str,
)
def test_several_targets_keep_their_goals_and_second_models_in_a_file(given, tmp_path):
    dataset = synthetic_dataset(("y", "z"))
    settings = Settings(structure="naive", target_count=2, calibrate_on="holdout", **given)
    predictor = train(dataset, settings)
    save_model(predictor, tmp_path / "m.credal")
    again = load_model(tmp_path / "m.credal")
    assert again.choices == predictor.choices
    assert len(again.choices) == (1 if "review_share" in given else 2)
    first, second = (p.predict(dataset.table).decide(p.settings) for p in (predictor, again))
    for one, other in zip(first, second, strict=True):
        assert (one.sets == other.sets).all() and (one.best_guess == other.best_guess).all()
        assert (one.own_guess is not None) == ("hand_over" in given)
        assert one.covers(one.best_guess).all()


@pytest.mark.parametrize("abstain", ["sets", "cost"])
def test_a_share_counts_rows_with_any_target_open_and_each_fold_has_its_own(abstain):
    run = synthetic_run(targets=("y", "z"), review_share=0.25, abstain=abstain)
    decisions, name = run.predictions.decide(run.settings), run.settings.caution.name
    assert 0.15 < np.any([each.sizes > 1 for each in decisions], axis=0).mean() < 0.35
    for fold, _ in run.predictions.folds:
        own = run.settings.replace(tune="none", **{name: fold.chosen.value})
        alone = run.predictions.decide(own, fold.source)[0]
        assert (alone.sets == decisions[0].sets[fold.source]).all()


def test_the_inspector_agrees_with_sets_that_are_chosen_by_class():
    run = synthetic_run(coverage=0.9, coverage_by="class")
    forecast = run.predictions.forecasts[0]
    for row, members in enumerate(forecast.decide(run.settings).sets[:20]):
        explanation = Explanation(forecast, row, run.settings)
        assert (explanation.in_set == members).all()
        assert ("stays" in explanation.sentence()) == (members.sum() > 1)


def test_a_goal_is_chosen_on_other_groups():
    """Within a group the label is constant, and the group's own column gives it away."""
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 8)
    X, y = pd.DataFrame({"who": groups.astype(str)}), random.integers(2, size=40)[groups]
    model = NetworkClassifier(structure="naive", decided_accuracy=0.9)
    assert model.fit(X, y).goal_reached_ and not model.fit(X, y, groups=groups).goal_reached_


def test_the_flags(credal):
    synthetic_frame().to_csv("t.csv", index=False)
    flags = ("--structure", "naive", "--folds", 2, "--tune", "cost", "--review-cost", 0.3)
    measures = credal("evaluate", "t.csv", *flags, "--json", "-o", "out.csv").json
    out = pd.read_csv("out.csv")
    wrong = out["best_guess"].str.lstrip("'") != out["y"].str.lstrip("'")
    assert measures["cost"] == pytest.approx(np.where(out["set_size"] > 1, 0.3, wrong).mean())
    dataset = prepare(table_from_frame(synthetic_frame()), ["y"])
    settings = Settings(structure="naive", tune="cost", review_cost=0.3)
    assert cross_validate(dataset, settings, Plan(2)).measures()["cost"] == measures["cost"]


def test_a_goal_out_of_reach_is_a_finding_whose_remedy_keeps_the_goal():
    run = synthetic_run(coverage=0.999)
    (finding,) = [each for each in run_findings(run) if each.kind == "goal-out-of-reach"]
    assert finding.remedy.flags == ("--coverage", "0.99")
    dataset, settings = finding.remedy.apply(run.dataset, run.settings)
    assert train(dataset, settings).choices[0].reached
