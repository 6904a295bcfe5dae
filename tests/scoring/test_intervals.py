import numpy as np
import pytest
import scipy.stats
from sklearn.metrics import precision_score, recall_score

from credal_engine import ColumnEdit, Plan, Settings, cross_validate, prepare, write_report
from credal_engine.data.rows import Rows
from credal_engine.data.table import table_from_frame
from credal_engine.predicting.measures.intervals import interval
from tests.review.churn import churn_frame

COUNTING = Settings(estimator="likelihood")


def bare(size, **roles):
    return Rows((), (), size, **roles)


@pytest.mark.parametrize(("right", "size"), [(0, 12), (7, 12), (12, 12), (790, 1000)])
def test_independent_rows_get_wilsons_interval_however_often_they_are_tested(right, size):
    wilson = scipy.stats.binomtest(right, size).proportion_ci(method="wilson")
    for repeats in (1, 3):
        hits = np.tile(np.arange(size) < right, repeats)
        assert interval(hits, np.ones(len(hits)), bare(size)) == pytest.approx(wilson, abs=1e-9)


def test_intervals_hold_the_truth_with_alike_groups_and_uneven_weights():
    random, groups, held = np.random.default_rng(0), np.repeat(np.arange(40), 10), []
    for _ in range(600):
        hits = random.random(400) < random.beta(1.6, 0.4, 40)[groups]
        weights = random.lognormal(size=400)
        both = (bare(400, groups=groups, weights=weights), bare(400))
        held.append(
            [low <= 0.8 <= high for low, high in (interval(hits, np.ones(400), r) for r in both)]
        )
    allowing, ignoring = np.mean(held, axis=0)
    assert 0.92 < allowing < 0.98 and ignoring < 0.8


def test_intervals_stand_around_the_figures_of_a_stated_prevalence():
    settings = COUNTING.replace(prevalence={"Yes": 0.02})
    run = cross_validate(prepare(table_from_frame(churn_frame(600))), settings, Plan(folds=3))
    measures = run.measures()
    low, high = measures["intervals"]["accuracy"]
    assert 0.9 < low < measures["accuracy"] < high
    assert measures["expected_accuracy"] == pytest.approx(measures["accuracy"], abs=0.02)


def test_each_class_has_scikit_learns_figures_and_the_report_shows_them(tmp_path):
    frame = churn_frame(300).assign(cases=np.random.default_rng(0).integers(1, 4, 300))
    dataset = prepare(table_from_frame(frame), ["contract"], {"cases": ColumnEdit(role="weight")})
    run = cross_validate(dataset, COUNTING, Plan(folds=3))
    measures, (decision,) = run.measures(), run.predictions.decide(run.settings)
    for position, own in enumerate(measures["classes"].values()):
        true, said = decision.truth == position, decision.best_guess == position
        wanted = {
            "sensitivity": recall_score(true, said, sample_weight=frame["cases"]),
            "specificity": recall_score(~true, ~said, sample_weight=frame["cases"]),
            "precision": precision_score(
                true, said, sample_weight=frame["cases"], zero_division=np.nan
            ),
        }
        for name, value in wanted.items():
            if np.isnan(value):
                assert own[name] is None and name not in own["intervals"]
            else:
                assert own[name] == pytest.approx(value)
                assert own["intervals"][name][0] <= value + 1e-9 <= own["intervals"][name][1] + 2e-9
    write_report(run, tmp_path / "report.html")
    page, (low, high) = (
        (tmp_path / "report.html").read_text("utf-8"),
        measures["intervals"]["coverage"],
    )
    assert f"95% interval: {low:.1%} to {high:.1%}" in page
    assert f"{measures['classes']['Monthly']['specificity']:.1%} (" in page
