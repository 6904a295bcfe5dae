"""A goal is met from the predictions that a test has made anyway."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from credal_engine import Plan, Settings, cross_validate, train
from credal_engine.analysis.evaluation import provisional
from credal_engine.analysis.findings.training import run_findings
from credal_engine.core.job import UNWATCHED
from tests.builders import training_seen, with_truth
from tests.roles.synthetic_tables import dataset_of, drifting, subjects, weighted
from tests.synthetic import synthetic_dataset, synthetic_frame, synthetic_run

GOALS = [
    {"coverage": 0.8},
    {"coverage": 0.8, "coverage_by": "class"},
    {"decided_accuracy": 0.7},
    {"review_share": 0.2},
    {"tune": "cost", "review_cost": 0.3},
    {"tune": "u80"},
    {"coverage": 0.8, "estimator": "idm"},
]


def choices(run):
    return [fold.chosen for fold in run.predictions.forecasts[0].folds if fold.fair]


@pytest.mark.parametrize("goal", GOALS, ids=str)
def test_a_goal_needs_no_further_fit_and_changing_it_no_training(goal, monkeypatch):
    seen = training_seen(monkeypatch)
    direct = synthetic_run(**goal)
    assert len(seen) == 3 + 1
    alike = {"estimator": "likelihood"} if "estimator" in goal else {}
    for earlier in (synthetic_run(**alike), synthetic_run(coverage=0.6, **alike)):
        seen.clear()
        changed = earlier.with_settings(Settings(structure="naive", **goal))
        assert seen == []
        assert (changed.measures(), choices(changed)) == (direct.measures(), choices(direct))
        assert changed.predictor.choices == direct.predictor.choices != ()


def with_other_labels(run, rows):
    """The run's goal, met again as if these rows had other classes. No belief changes."""
    (forecast,) = run.predictions.forecasts
    other, truth = forecast.with_choices([f.chosen for f in forecast.folds]), forecast.truth.copy()
    truth[rows] = (truth[rows] + 1) % len(forecast.classes)
    repeats = (replace(run.predictions, forecasts=(with_truth(other, truth),)),)
    return replace(run, repeats=repeats).with_goal_met(UNWATCHED)


@pytest.mark.parametrize("goal", [each for each in GOALS if "review_share" not in each], ids=str)
def test_a_folds_caution_is_not_judged_by_its_own_labels(goal):
    run = synthetic_run(**goal)
    own = run.predictions.forecasts[0].folds[0].source
    (first, *others), (again, *moved) = choices(run), choices(with_other_labels(run, own))
    assert first == again and others != moved


def test_a_periods_caution_depends_on_neither_its_own_labels_nor_later_ones():
    frame, settings = drifting(40), Settings(model="tree", coverage=0.8)
    run = cross_validate(dataset_of(frame, order="day"), settings, Plan(folds=4))
    later = np.concatenate([fold.source for fold in run.predictions.forecasts[0].folds[2:4]])
    frame.loc[later, "y"] = frame["y"].map({"up": "down", "down": "up"})
    other = cross_validate(dataset_of(frame, order="day"), settings, Plan(folds=4))
    assert choices(run)[:3] == choices(other)[:3] and choices(run)[3] != choices(other)[3]


def test_the_first_period_has_the_caution_that_its_training_rows_choose():
    frame, settings = drifting(40), Settings(structure="naive", coverage=0.9)
    run = cross_validate(dataset_of(frame, order="day"), settings, Plan(folds=3))
    first = run.predictions.forecasts[0].folds[0]
    earlier = dataset_of(frame[frame["day"] < frame["day"][first.source].min()], order="day")
    assert (first.chosen,) == train(earlier, settings, plan=Plan(folds=3)).choices
    tiny = cross_validate(dataset_of(frame.groupby("day").head(1).head(8), order="day"), settings)
    assert not choices(tiny)[0].reached


@pytest.mark.parametrize("by", ["all", "class"])
def test_coverage_that_falls_short_in_the_test_is_a_finding(by):
    random = np.random.default_rng(0)
    day, x = np.arange(400), random.normal(size=400)
    settings = Settings(model="aode", coverage=0.9, coverage_by=by)
    for turns in (False, True):
        y = (x + random.normal(0, 0.1, 400) > 0) ^ (turns & (day >= 300))
        frame = pd.DataFrame({"day": day, "x": x, "y": np.where(y, "yes", "no")})
        run = cross_validate(dataset_of(frame, order="day"), settings, Plan(folds=3))
        assert any("the answers held" in each.text for each in run_findings(run)) == turns


def partly_labelled():
    frame = synthetic_frame()
    return synthetic_dataset(frame=frame.assign(y=frame["y"].mask(frame.index % 7 == 0)))


@pytest.mark.parametrize(
    "make",
    [
        synthetic_dataset,
        partly_labelled,
        lambda: synthetic_dataset(("y", "z")),
        lambda: dataset_of(subjects(30), group="subject"),
        lambda: dataset_of(drifting(30), order="day"),
        lambda: dataset_of(weighted(), weight="w"),
    ],
    ids=["plain", "partly labelled", "two targets", "groups", "order", "weights"],
)
@pytest.mark.parametrize("goal", [GOALS[1], GOALS[-1]], ids=str)
def test_training_alone_chooses_the_same_value_as_the_default_test(make, goal):
    dataset, settings = make(), Settings(structure="naive", **goal)
    tested = cross_validate(dataset, settings).predictor
    assert train(dataset, settings).choices == tested.choices != ()


def test_noise_in_the_tests_leaves_the_full_models_caution_alone():
    dataset, settings = synthetic_dataset(), Settings(structure="naive", coverage=0.8)
    noisy = cross_validate(dataset, settings, Plan(folds=2, label_noise=0.4))
    assert noisy.predictor.choices == train(dataset, settings).choices


@pytest.mark.parametrize("goal", [{}, GOALS[0]], ids=str)
def test_provisional_figures_say_if_the_goal_is_still_to_come(goal, monkeypatch):
    monkeypatch.setattr(provisional, "_PATIENCE_SECONDS", 0)
    shown = []
    cross_validate(synthetic_dataset(), Settings(**goal), Plan(folds=2), watch=shown.append)
    assert ["before the goal" in each.label for each in shown] == [bool(goal)] * 2
