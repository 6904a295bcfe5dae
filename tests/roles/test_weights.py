import numpy as np
import pandas as pd
import pytest

from credal_engine import (
    InputError,
    NetworkClassifier,
    Plan,
    Settings,
    cross_validate,
    load_model,
    save_model,
    train,
    write_report,
)
from credal_engine.analysis.evaluation import curves
from credal_engine.analysis.evaluation.breakdown import break_down
from credal_engine.analysis.evaluation.calibration import calibration_of
from credal_engine.analysis.evaluation.comparison import compare
from credal_engine.data.table import table_from_frame
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.families.network.drawing import count_node
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.scores import arc_strengths
from credal_engine.predicting.measures.decisions import pooled_decisions
from tests.builders import choice_on
from tests.graphs.whole_score import Scorer
from tests.roles.synthetic_tables import copies, dataset_of, weighted

NAIVE = Settings(structure="naive")


def said(predictor, frame):
    forecasts = predictor.predict(table_from_frame(frame)).forecasts
    return np.hstack([[f.probabilities, *f.intervals(predictor.settings)] for f in forecasts])


@pytest.mark.parametrize("cuts", ["mdl", "frequency", "width"])
@pytest.mark.parametrize("seed", range(3))
def test_a_weight_of_three_equals_three_copies_for_a_naive_network(cuts, seed):
    frame, settings = weighted(seed=seed), NAIVE.replace(cuts=cuts)
    by_weight = train(dataset_of(frame, weight="w"), settings)
    by_copies = train(dataset_of(copies(frame)), settings)
    assert np.array_equal(said(by_weight, frame), said(by_copies, frame))
    plain = train(dataset_of(frame.drop(columns="w")), settings)
    assert not np.allclose(said(by_weight, frame), said(plain, frame))


@pytest.mark.parametrize(
    "given",
    [
        {"structure": "tan"},
        {"structure": "augmented"},
        {"structure": "search", "score": "bic"},
        {"structure": "search", "score": "bdeu", "missing": "category"},
        {"estimator": "ncc", "missing": "cautious"},
        {"model": "aode", "estimator": "idm"},
        {"model": "tree", "estimator": "idm"},
        {"model": "tree", "s": 2, "split": "gain-ratio", "min_leaf": 5},
        {"targets": ("y", "shade"), "target_graph": "learned", "structure": "naive"},
        {"targets": ("y", "shade"), "form": "generative", "structure": "naive"},
    ],
    ids=str,
)
def test_weights_equal_copies_in_every_model_that_counts(given, tmp_path):
    frame, given = weighted(), dict(given)
    targets = given.pop("targets", ("y",))
    settings = Settings(**given, target_count=len(targets))
    save_model(train(dataset_of(frame, targets, weight="w"), settings), tmp_path / "m.credal")
    by_weight = load_model(tmp_path / "m.credal")
    by_copies = train(dataset_of(copies(frame), targets), settings)
    assert by_weight.graph == by_copies.graph
    assert said(by_weight, frame) == pytest.approx(said(by_copies, frame), abs=1e-9)


def test_sparse_tables_count_weights_as_copies():
    random = np.random.default_rng(0)
    codes = np.vstack([random.integers(-1, 4, (3, 80)), random.integers(2, size=80)], dtype="i4")
    weights, names, levels = random.integers(1, 5, 80), tuple("abcy"), (60, 60, 60, 2)
    both = (
        CodedData(names, levels, codes, weights * 1.0),
        CodedData(names, levels, codes.repeat(weights, 1)),
    )
    for figure in (
        lambda data: CountTable.count(data, (0, 1, 2)).lookup(codes[:3].T),
        lambda data: count_node(data, "c", ("a", "b"))[1],
        lambda data: Scorer(data).local("c", ("a", "b")),
        lambda data: arc_strengths(data, "c", ("a", "b")),
    ):
        assert figure(both[0]) == pytest.approx(figure(both[1]))


def test_fractions_are_counted_and_saved(tmp_path):
    frame = pd.DataFrame({"x": list("ppqq"), "w": [0.25, 0.5, 1.5, 0.125], "y": list("abab")})
    save_model(train(dataset_of(frame, weight="w"), NAIVE.replace(estimator="mle")), tmp_path / "m")
    (forecast,) = load_model(tmp_path / "m").predict(table_from_frame(frame)).forecasts
    assert forecast.probabilities[:, 0] == pytest.approx([1 / 3, 1 / 3, 12 / 13, 12 / 13])


@pytest.mark.parametrize("scale", [1e-9, 1 / 7, 1e9])
@pytest.mark.parametrize(
    "given", [{}, {"model": "tree"}, {"estimator": "ncc", "missing": "cautious"}]
)
def test_any_scale_of_weights_gives_proper_intervals(scale, given):
    frame = weighted()
    dataset = dataset_of(frame.assign(w=frame["w"] * scale), weight="w")
    probabilities, lower, upper = said(train(dataset, Settings(**given)), frame)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert ((lower > -1e-9) & (lower <= upper + 1e-9) & (upper < 1 + 1e-9)).all()
    assert any("scale them to average 1" in note for note in dataset.notes)


def without_rows(measures):
    """Flat, and with cases in place of rows. In the intervals a weighted row is one observation."""
    flat = {"rows": measures.get("cases", measures.get("rows"))}
    for name, value in measures.items():
        if name == "intervals":
            continue
        if isinstance(value, dict):
            flat |= {f"{name} {inner}": each for inner, each in without_rows(value).items()}
        elif name not in ("rows", "cases"):
            flat[name] = value
    return flat


@pytest.mark.parametrize("targets", [("y",), ("y", "sign")])
def test_weights_count_in_every_measure_and_curve(targets):
    frame, test = weighted(), weighted(seed=1)
    settings = NAIVE.replace(alpha=0.1, **({"hand_over": "aode"} if len(targets) == 1 else {}))
    runs = [
        cross_validate(dataset, settings, Plan(test=table_from_frame(table)))
        for dataset, table in (
            (dataset_of(frame, targets, weight="w"), test),
            (dataset_of(copies(frame), targets), copies(test)),
        )
    ]
    assert runs[0].measures()["rows"] == (test["w"] > 0).sum()
    for figures in (
        lambda run: run.measures(),
        lambda run: compare([run]).values[0],
        lambda run: curves.caution_curves(run.repeats, run.settings).measures[20],
    ):
        assert without_rows(figures(runs[0])) == pytest.approx(without_rows(figures(runs[1])))
    first, second = (break_down(pooled_decisions(run.repeats, run.settings)[0]) for run in runs)
    for part in ("determinate", "indeterminate", "handed_over", "sizes", "answered_alone"):
        assert getattr(first, part) == getattr(second, part)
    assert np.array_equal(first.confusion.counts, second.confusion.counts)


@pytest.mark.parametrize(
    "goal", [{"coverage": 0.8}, {"coverage": 0.7, "estimator": "idm"}, {"tune": "u80"}]
)
def test_weights_count_in_the_goal_for_caution(goal):
    test, settings = weighted(seed=1).query("w > 0"), NAIVE.replace(**goal)
    predictor = train(dataset_of(weighted(), weight="w"), settings.replace(tune="none"))
    by_weight, by_copies, plain = (
        choice_on(predictor.predict(table_from_frame(t)).forecasts, settings)
        for t in (test, copies(test), test.drop(columns="w"))
    )
    assert by_weight.value == by_copies.value
    assert "held-out cases" in by_weight.note and "held-out rows" in plain.note


def test_out_of_fold_measures_are_weighted_and_zeros_are_not_scored(credal):
    frame = weighted()
    frame.to_csv("t.csv", index=False)
    measures = credal("evaluate", "t.csv", "--weight", "w", "--json", "-o", "out.csv").json
    out = pd.read_csv("out.csv")
    right = np.average(out["best_guess"] == out["y"], weights=out["w"])
    assert (measures["accuracy"], measures["cases"]) == (pytest.approx(right), frame["w"].sum())
    assert out["notes"].fillna("").str.startswith("weight 0").equals(out["w"] == 0)


def test_calibration_counts_cases_but_takes_chance_from_rows():
    frame = weighted(600)
    predictor = train(dataset_of(frame, weight="w"), NAIVE)

    def calibration(table):
        (forecast,) = predictor.predict(table_from_frame(table)).forecasts
        return calibration_of(forecast, 0, predictor.settings).groups

    light, heavy = calibration(frame), calibration(frame.assign(w=frame["w"] * 1000))
    assert sum(group.hits for group in light) == frame["w"][frame["y"] == "a"].sum()
    assert [group.chance for group in heavy] == pytest.approx([group.chance for group in light])


def test_the_report_counts_cases(tmp_path):
    frame = weighted()
    run = cross_validate(dataset_of(frame.assign(w=frame["w"] / 3), weight="w"), NAIVE, Plan(2))
    write_report(run, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "weighted by w" in page and f">{frame['w'].sum() / 3:.1f}".removesuffix(".0") in page
    assert "33333" not in page


@pytest.mark.parametrize("cell", ["-1", "", "NA", "many", "inf", "1e300"])
def test_a_cell_that_is_no_weight_is_refused_with_its_line(credal, cell):
    frame = weighted().astype({"w": str})
    frame.to_csv("good.csv", index=False)
    frame.loc[4, "w"] = cell
    frame.to_csv("t.csv", index=False)
    for arguments in (["t.csv"], ["good.csv", "--test", "t.csv"]):
        refusal = credal("evaluate", *arguments, "--weight", "w").refusal
        assert 't.csv: "w" cannot be the weight' in refusal and "on line 6" in refusal
    assert "on line 6" in credal("describe", "t.csv", "--weight", "w").err
    assert credal("train", "good.csv", "--weight", "w", "-o", "m.credal").status == 0
    assert "not a weight" in credal("predict", "m.credal", "t.csv").frame["notes"][4]
    frame.loc[4, "y"] = None
    frame.to_csv("t.csv", index=False)
    assert credal("train", "t.csv", "--weight", "w", "-o", "m.credal").status == 0


def test_a_classifier_checks_its_sample_weight():
    frame = weighted()
    X, y = frame.drop(columns=["w", "y"]), frame["y"]
    for weight, cause in ((0, "zero in every"), (-1, "is negative"), (1e11, "adds up")):
        with pytest.raises(InputError, match=f"sample_weight cannot be the weight.*{cause}"):
            NetworkClassifier().fit(X, y, sample_weight=[weight] * 120)
