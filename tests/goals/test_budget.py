"""A number of rows to review is never exceeded, and is filled as far as ties allow."""

import numpy as np
import pytest

from credal_engine import InputError, NetworkClassifier, within_review_budget
from credal_engine.predicting.decision import undecided_rows
from credal_engine.predicting.goals.budget import within_budget
from tests.goals.test_goals import CUT, drawn, forecast_from
from tests.synthetic import synthetic_frame, synthetic_run


@pytest.mark.parametrize(
    ("rule", "evidence"), [("maximality", 20), ("maximality", 2e3), ("bayes-set", 20)]
)
@pytest.mark.parametrize("most", [0, 1, 29, 30, 31, 100])
def test_ties_are_decided_together_across_batches(rule, evidence, most):
    distinct, _ = drawn(100)
    batches = [[forecast_from(distinct, None, evidence)] for _ in range(3)]
    settings = within_budget(lambda: batches, CUT.replace(rule=rule), most, rungs_at_once=64)
    assert sum((each.decide(settings).sizes > 1).sum() for (each,) in batches) == most // 3 * 3


@pytest.mark.parametrize("rule", ["maximality", "bayes-set", "bayes"])
def test_rows_that_no_caution_decides_get_their_best_guess(rule):
    forecast = forecast_from(np.array([[0.5, 0.5]] * 5 + [[0.9, 0.1]]), None)
    for most, left in ((4, 0), (5, 5)):
        settings = within_budget(lambda: [[forecast]], CUT.replace(rule=rule), most)
        assert (forecast.decide(settings).sizes > 1).sum() == left


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"estimator": "idm"},
        {"coverage": 0.9, "coverage_by": "class"},
        {"loss": [[0, 5, 1], [1, 0, 2], [3, 1, 0]]},
        {"targets": ("y", "z")},
        {"targets": ("y", "z"), "abstain": "cost"},
    ],
    ids=str,
)
def test_any_settings_stay_within_it(given):
    run = synthetic_run(**given)
    settings = within_review_budget(run.predictions, run.settings, 20)
    assert 16 <= undecided_rows(run.predictions.decide(settings)).sum() <= 20
    with pytest.raises(InputError, match="whole number from 0"):
        within_review_budget(run.predictions, run.settings, -1)


@pytest.mark.parametrize("flags", [[], ["--rule", "bayes-set"]])
def test_predict_spends_one_budget_over_all_its_chunks(credal, monkeypatch, flags):
    synthetic_frame().to_csv("t.csv", index=False)
    credal("train", "t.csv", "--structure", "naive", "--coverage", 0.9, "-o", "m.credal")
    whole = credal("predict", "m.credal", "t.csv", "--review-rows", 30, *flags)
    assert 25 <= (whole.frame["set_size"] > 1).sum() <= 30 and "at most 30 rows" in whole.err
    monkeypatch.setattr("credal_engine.cli.predict._CHUNK_ROWS", 50)
    parts = credal("predict", "m.credal", "t.csv", "--review-share", 0.25, *flags)
    assert parts.frame["prediction"].equals(whole.frame["prediction"])


def test_a_classifier_takes_a_budget_for_the_rows_it_is_given():
    X = synthetic_frame()
    y = X.pop("y")
    sets = NetworkClassifier(structure="naive").fit(X, y).predict_set(X, review_rows=30)
    assert 25 <= (sets.sum(axis=1) > 1).sum() <= 30
