import numpy as np
import pytest
from scipy import stats

from credal_engine import InputError, Plan, Settings, cross_validate
from credal_engine.analysis.evaluation.comparison import compare, on_plan, run_names, same_plan
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.predicting.training.plan import plan_name
from tests.synthetic import synthetic_dataset, synthetic_frame, synthetic_run


def row_scores(run, repeat=0):
    """Each row's u65, whether it is determinate, and whether it is covered."""
    forecast = run.repeats[repeat].forecasts[0]
    sets = forecast.decide(run.settings).sets
    covered = sets[np.arange(len(sets)), forecast.truth]
    worth = covered / sets.sum(axis=1)
    return 1.6 * worth - 0.6 * worth**2, sets.sum(axis=1) == 1, covered


def pair(plan):
    return [synthetic_run(plan, alpha=alpha) for alpha in (0.5, 0.05)]


@pytest.mark.parametrize(
    ("plan", "ratio"), [(Plan(folds=4, repeats=2), 1 / 3), (Plan(holdout=0.2, repeats=5), 1 / 4)]
)
def test_the_corrected_resampled_interval(plan, ratio):
    runs = pair(plan)
    gaps = [
        (row_scores(runs[1], repeat)[0] - row_scores(runs[0], repeat)[0])[split.test].mean()
        for repeat in range(plan.repeats)
        for split in plan.divide(runs[0].dataset.rows_with_labels(), repeat)
    ]
    scale = np.sqrt((1 / len(gaps) + ratio) * np.var(gaps, ddof=1))
    found = compare(runs).differences[0]["u65"]
    expected = stats.t.interval(0.95, len(gaps) - 1, np.mean(gaps), scale)
    assert (found.low, found.high) == pytest.approx(expected) and scale > 0


@pytest.mark.parametrize("kind", ["hold-out", "file", "file, repeated"])
def test_one_split_gives_the_paired_interval_over_rows(kind):
    table = synthetic_dataset(seed=1).table
    plan = Plan(holdout=0.5) if kind == "hold-out" else Plan(test=table, repeats=1 + ("," in kind))
    runs = pair(plan)
    scored = runs[0].predictions.forecasts[0].scored
    base, other = (row_scores(run)[0][scored] for run in runs)
    found = compare(runs).differences[0]["u65"]
    expected = stats.ttest_rel(other, base).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_the_interval_of_a_ratio_agrees_with_the_bootstrap():
    runs = pair(Plan(test=synthetic_dataset().table))
    draws = np.random.default_rng(0).integers(120, size=(4000, 120))
    base, other = (
        (single & covered)[draws].sum(axis=1) / single[draws].sum(axis=1)
        for _, single, covered in map(row_scores, runs)
    )
    found = compare(runs).differences[0]["single_accuracy"]
    assert found.high - found.estimate == pytest.approx(1.98 * np.std(other - base), rel=0.08)


@pytest.mark.parametrize("targets", [("y",), ("y", "z")])
def test_the_compared_figures_are_the_runs_own(targets):
    frame = synthetic_frame()
    frame.loc[:9, "y"] = None
    dataset = synthetic_dataset(targets, frame=frame)
    run = cross_validate(dataset, Settings(alpha=0.1), Plan(folds=3, repeats=2))
    comparison, own = compare([run, run]), run.measures()
    assert comparison.values[1] == pytest.approx({name: own[name] for name in comparison.values[1]})
    assert {each.verdict for each in comparison.differences[0].values()} == {"the same"}


def test_runs_tested_differently_are_refused_or_run_again():
    first, second = synthetic_run(), synthetic_run(Plan(folds=3, seed=1))
    with pytest.raises(InputError, match="different plans"):
        compare([first, second])
    kept, again = on_plan([first, second], first.plan)
    assert kept is first and again.measures() == first.measures() != second.measures()
    with pytest.raises(InputError, match='"y" against "z"'):
        compare([first, synthetic_run(targets=("z",))])
    with pytest.raises(InputError, match="different tables"):
        compare([first, cross_validate(synthetic_dataset(seed=1), Settings(), first.plan)])
    blanked = first.dataset.edited("y", ColumnEdit(missing_markers=("plain",)))
    with pytest.raises(InputError, match="different labels"):
        compare([first, cross_validate(blanked, Settings(), first.plan)])
    assert same_plan(Plan(folds=3, holdout=0.2), Plan(folds=5, holdout=0.2))
    assert not same_plan(Plan(folds=2), Plan(test=first.dataset.table))


def test_runs_are_named_by_what_differs():
    first = synthetic_run()
    fewer = first.dataset.edited("x0", ColumnEdit(role="ignored"))
    runs = [first, cross_validate(fewer, first.settings.replace(alpha=0.1), first.plan)]
    assert run_names(runs) == ["Network, α 0.5", "Network, α 0.1, x0 left out"]
    plan = Plan(repeats=3, label_noise=0.1)
    assert plan_name(plan) == "10 folds × 3, seed 0, 10% label noise"


@pytest.fixture
def table(tmp_path):
    synthetic_frame().to_csv(tmp_path / "made.csv", index=False)
    return "made.csv", "--folds", 3, "--structure", "naive"


def test_the_command_agrees_with_evaluate(credal, table):
    runs = ("--run=", "--run=--alpha 0.001")
    base, other = credal("compare", *table, *runs, "--json").json["runs"]
    alone = credal("evaluate", *table, "--alpha", 0.001, "--json").json
    assert other["measures"]["u65"] == pytest.approx(alone["u65"])
    difference = other["differences"]["determinacy"]
    gap = alone["determinacy"] - base["measures"]["determinacy"]
    assert difference["estimate"] == pytest.approx(gap) and gap < 0
    text = credal("compare", *table, *runs).out
    assert "Run 2: Network, α 0.001" in text and f"{100 * gap:+.1f} points" in text


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        (["--run="], "at least twice"),
        (["--run=", "--run=--folds 5"], '--run "--folds 5": unrecognized'),
        (["--run=", "--run=--loss 'a"], "No closing quotation"),
        (["--run=", r"--run=--structure a\b#c"], r"--structure a\b#c: is neither"),
    ],
)
def test_the_command_names_a_bad_run(credal, table, runs, cause):
    assert cause in credal("compare", *table, *runs).refusal
