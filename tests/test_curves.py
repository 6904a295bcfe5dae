from collections import Counter

import numpy as np
import pandas as pd
import pytest

from credal_engine import InputError, Plan, Settings, cross_validate, prepare
from credal_engine.analysis.evaluation import curves as curves_module
from credal_engine.analysis.evaluation.breakdown import Tally, break_down, size_groups
from credal_engine.analysis.evaluation.curves import (
    balanced_order,
    caution_curves,
    learning_curve,
    series,
)
from credal_engine.data.table import table_from_frame
from credal_engine.predicting.measures.decisions import pooled_decisions, pooled_measures
from credal_engine.predicting.measures.names import UNSEEN_CLASS
from tests.builders import judged
from tests.synthetic import synthetic_dataset, synthetic_run


def test_likelihood_curves_follow_the_plausibilities():
    run = synthetic_run(Plan(folds=3, repeats=2))
    curves = caution_curves(run.repeats, run.settings)
    plausibility = np.vstack([each.forecasts[0].plausibility for each in run.repeats])
    truth = np.tile(run.dataset.labels("y"), 2)
    for step, alpha in enumerate(curves.values):
        sets = plausibility >= alpha
        worth = sets[np.arange(len(truth)), truth] / sets.sum(axis=1)
        assert curves.series("determinacy")[step] == pytest.approx(np.mean(sets.sum(axis=1) == 1))
        assert curves.series("u65")[step] == pytest.approx(np.mean(1.6 * worth - 0.6 * worth**2))
    assert np.all(np.diff(curves.series("coverage")) >= 0) and curves.note == ""


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ({"estimator": "idm"}, "s"),
        ({"model": "tree"}, "alpha"),
        ({"model": "forest", "trees": 5, "aggregate": "mean"}, "utility"),
        ({"tune": "u65"}, "alpha"),
    ],
)
def test_a_point_of_the_curve_is_a_run_at_that_caution(given, name):
    run = synthetic_run(**given)
    curves = caution_curves(run.repeats, run.settings)
    there = run.with_settings(run.settings.replace(tune="none", **{name: curves.values[25]}))
    assert curves.caution.name == name and curves.measures[25] == pooled_measures(
        there.repeats, there.settings
    )
    assert curves.series("determinacy")[0] > curves.series("determinacy")[-1]


def test_a_precise_model_has_no_curves():
    run = synthetic_run(estimator="dirichlet")
    assert caution_curves(run.repeats, run.settings) is None


def test_several_targets_abstain_more_as_it_gets_cheaper():
    run = synthetic_run(targets=("y", "z"), abstain_cost=0.2)
    curves = caution_curves(run.repeats, run.settings)
    rates = curves.series("abstention_rate")
    assert rates[0] == 0 and rates[-1] > 0.9 and np.all(np.diff(rates) >= 0)
    own = [1 - curves.series("determinacy", target) for target in ("y", "z")]
    assert np.mean(own, axis=0) == pytest.approx(rates)


def test_slow_rules_use_a_labelled_sample_of_tested_rows(monkeypatch):
    run = synthetic_run(Plan(holdout=0.5), estimator="idm")
    whole = caution_curves(run.repeats, run.settings)
    for most, rows in ((60, 60), (40, 40)):
        monkeypatch.setattr(curves_module, "_MOST_ROWS", most)
        monkeypatch.setattr(curves_module, "_MOST_SLOW_ROWS", most)
        curves = caution_curves(run.repeats, run.settings)
        assert curves.measures[0]["rows"] == rows
        if rows == 60:
            assert (curves.measures, curves.note) == (whole.measures, "")
    assert curves.note == "Approximate: from a random sample of 40 of the 60 tested rows."


@pytest.mark.parametrize("classes", [2, 4, 11])
def test_breakdown_against_counting(classes):
    random = np.random.default_rng(classes)
    guess, truth = random.integers(classes, size=400), random.integers(classes + 1, size=400)
    sets = random.random((400, classes)) < 0.15
    sets[np.arange(400), guess] = True
    scored = random.random(400) < 0.9
    part = break_down(judged(sets, guess, truth, scored=scored))
    rows = [(truth[r], tuple(np.flatnonzero(sets[r])), guess[r]) for r in np.flatnonzero(scored)]

    def tally(keep, right=lambda true, members, best: best == true):
        kept = [row for row in rows if keep(*row)]
        return Tally(len(kept), sum(right(*row) for row in kept))

    listed = part.confusion.sets
    cells = Counter((true, listed.index(m if m in listed else None)) for true, m, _ in rows)
    assert {at: n for at, n in np.ndenumerate(part.confusion.counts) if n} == cells
    often = Counter(members for _, members, _ in rows if len(members) > 1)
    shown = [often[members] for members in listed[classes:] if members]
    assert shown == sorted(often.values(), reverse=True)[:12]
    assert part.classes[-1] == UNSEEN_CLASS and part.handed_over is None
    assert part.determinate == tally(lambda t, m, b: len(m) == 1)
    assert part.indeterminate == tally(lambda t, m, b: len(m) > 1)
    assert part.sizes[2] == tally(lambda t, m, b: len(m) == 2, lambda t, m, b: t in m)
    assert part.answered_alone[1] == tally(lambda t, m, b: m == (1,))
    assert (
        part.by_class[1]["coverage"] == tally(lambda t, m, b: t == 1, lambda t, m, b: 1 in m).share
    )
    last = list(size_groups([part], 2).items())[-1]
    assert last[0] == ("2 classes" if classes == 2 else "2 or more")
    assert last[1].rows == part.indeterminate.rows


def test_hand_over_is_told_apart_from_the_own_guess():
    run = synthetic_run(hand_over="aode", model="tree", s=20)
    part = break_down(pooled_decisions(run.repeats, run.settings)[0])
    alone = synthetic_run(model="tree", s=20).measures()
    assert part.indeterminate.share == pytest.approx(alone["accuracy_when_indeterminate"])
    gain = (part.handed_over.right - part.indeterminate.right) / 120
    assert gain == pytest.approx(run.measures()["hand_over_gain"]) and gain != 0


def test_any_first_part_of_the_order_is_balanced():
    groups = np.repeat([0, 1, 2], [60, 30, 10])
    order = balanced_order(np.arange(100), groups, np.random.default_rng(0))
    assert sorted(order) == list(range(100))
    for size in range(1, 100):
        assert np.bincount(groups[order[:size]], minlength=3) == pytest.approx(
            size * np.array([0.6, 0.3, 0.1]), abs=1.5
        )


@pytest.mark.parametrize("targets", [("y",), ("y", "z")])
def test_more_rows_decide_more(targets):
    run = synthetic_run(targets=targets)
    curve = learning_curve(run)
    measures = curve.measures(run.settings)
    assert curve.sizes == (10, 20, 40, 80) and measures[-1] == pooled_measures(
        run.repeats, run.settings
    )
    determinacy = series(measures, "determinacy", "y" if len(targets) > 1 else None)
    assert determinacy[0] + 0.1 < determinacy[-1]


def test_a_learning_curve_never_trains_on_its_test_rows():
    # Each row has a level of its own, so only a leak could favour the true class.
    frame = pd.DataFrame({"x": [f"r{n}" for n in range(60)], "y": ["a", "b"] * 30})
    dataset = synthetic_dataset(frame=frame, features=["x"])
    run = cross_validate(dataset, Settings(structure="naive", estimator="dirichlet"), Plan(folds=3))
    for predictions in learning_curve(run).predictions:
        forecast = predictions.forecasts[0]
        assert forecast.probabilities[np.arange(60), forecast.truth] == pytest.approx(0.5, abs=0.1)


def test_a_learning_curve_on_a_test_file_and_on_too_few_rows():
    run = synthetic_run(Plan(test=synthetic_dataset(seed=1).table))
    assert learning_curve(run).sizes == (8, 15, 30, 60, 120)
    tiny = prepare(table_from_frame(pd.DataFrame({"x": list("aabbab"), "y": list("ppqqqp")})))
    with pytest.raises(InputError, match="needs 12 training rows, not 5"):
        learning_curve(cross_validate(tiny, Settings()))
