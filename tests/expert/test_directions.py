"""Stated directions: that they hold, how they are fitted, and how they are stated and kept."""

import html
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
from scipy.special import log_softmax

from benchmarks.expert import direction_problem, figures
from credal_engine import NetworkClassifier
from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.reasons import Reasons
from credal_engine.core.job import UNWATCHED
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.rows import CutRule
from credal_engine.data.table import table_from_frame
from credal_engine.models.families.network.conditional.basis import Basis
from credal_engine.models.families.network.conditional.columns import Number
from credal_engine.models.families.network.conditional.fitting import fit
from credal_engine.models.families.network.conditional.likelihood import ConditionalLikelihood
from credal_engine.models.families.network.conditional.rising import with_directions
from credal_engine.models.families.network.conditional.sample import RowSample
from credal_engine.models.settings.values import Settings
from credal_engine.output.report.page import write_report
from credal_engine.output.reproducing import as_command
from credal_engine.output.storage.model_file import load_model, save_model
from credal_engine.predicting.training.fitting import train
from credal_engine.predicting.training.plan import Plan

SIZES = ["small", "medium", "large"]


def awkward(classes=3, rows=400):
    """The truth turns back in x and in size, and x interacts. Gaps and a word tell the class."""
    random = np.random.default_rng(0)
    x, z, w = random.normal(size=(3, rows)).round(2)
    size, flag = random.integers(3, size=rows), random.integers(2, size=rows)
    terms = np.c_[np.sin(2 * x), x * z, w, size == 1, flag, x]
    scores = terms @ random.normal(size=(6, classes)) + random.gumbel(size=(rows, classes))
    labels = scores.argmax(axis=1)
    cells = x.astype(object)
    cells[(labels == 0) & (random.random(rows) < 0.4)], cells[:12] = None, "refused"
    columns = {"x": cells, "z": z, "w": w, "size": np.array(SIZES)[size]}
    columns["flag"] = np.array(["Yes", "no"])[1 - flag]
    return pd.DataFrame(columns | {"y": [f"c{each}" for each in labels]})


def dataset_of(frame):
    dataset = prepare(table_from_frame(frame), ["y"], independent_rows=True)
    return dataset.with_level_order("size", SIZES) if "size" in frame else dataset


def steps(model, frame, column, values):
    """Give rows × steps × classes: how the probabilities change from each value to the next."""
    tried = frame.loc[frame.index[:40].repeat(len(values))].assign(**{column: list(values) * 40})
    chances = model.predict(table_from_frame(tried)).forecasts[0].probabilities
    return np.diff(chances.reshape(40, len(values), -1), axis=1)


@pytest.mark.parametrize(("classes", "structure"), [(2, "augmented"), (3, "tan"), (8, "augmented")])
def test_directions_hold_at_every_value_against_the_rows(tmp_path, classes, structure):
    frame, along = (
        awkward(classes),
        {"x": np.r_[-1e9, np.linspace(-4, 4, 60), 1e9], "size": SIZES, "flag": ["no", "Yes"]},
    )
    stated = {"raises": dict.fromkeys(along, "c0"), "lowers": {"x": "c1"}}
    save_model(
        train(dataset_of(frame), Settings(structure=structure, **stated)),
        tmp_path / "m",
    )
    model, free = load_model(tmp_path / "m"), train(dataset_of(frame), Settings())
    assert model.settings["lowers"] == (("x", "c1"),)
    assert steps(free, frame, "x", along["x"])[..., 0].min() < -0.01
    for column, values in along.items():
        assert steps(model, frame, column, values)[..., 0].min() > -1e-6
    assert steps(model, frame, "x", along["x"])[..., 1].max() < 1e-6


@pytest.mark.parametrize("along", [[-999, -2, 0, 2, 999], np.linspace(-900, 900, 19)])
def test_a_far_value_follows_its_direction_beside_other_doubts_and_still_widens_the_set(along):
    frame = awkward(2)
    model = train(dataset_of(frame), Settings(raises={"w": "c0"}, lowers={"z": "c0"}))
    moves = steps(model, frame.assign(flag=["perhaps", "no"] * 200), "w", along)[..., 0]
    assert moves.min() > -1e-6 and moves.max() > 0.01
    rows = frame.head(40).assign(w=[999, -999, *frame["w"][2:40]])
    doubting, trusting = (
        model.with_settings(model.settings.replace(far_values=way))
        .predict(table_from_frame(rows))
        .forecasts[0]
        for way in ("undecided", "use")
    )
    np.testing.assert_allclose(doubting.probabilities, trusting.probabilities, atol=1e-6)
    wide, narrow = (np.ptp(f.intervals(model.settings), axis=0)[:2] for f in (doubting, trusting))
    assert (wide > narrow).all()


def test_a_direction_holds_for_a_number_with_cuts():
    frame = awkward(2)
    dataset = dataset_of(frame).edited("x", ColumnEdit(cuts=CutRule("frequency", 8)))
    for way, sign in (("raises", 1), ("lowers", -1)):
        model = train(dataset, Settings(**{way: {"x": "c0"}}))
        assert (sign * steps(model, frame, "x", np.linspace(-3, 3, 30))[..., 0]).min() > -1e-6


def test_raising_the_highest_grade_raises_every_upper_range_of_grades():
    frame = awkward(4)
    dataset = dataset_of(frame).with_class_order(["c2", "c0", "c3", "c1"])
    moves = steps(train(dataset, Settings(raises={"x": "c1"})), frame, "x", np.linspace(-3, 3, 30))
    assert moves.cumsum(axis=2).max() < 1e-6 and moves[..., -1].max() > 1e-3


def test_a_direction_leaves_the_column_free_to_part_the_other_classes():
    x = np.linspace(0, 3, 150)
    frame = pd.DataFrame({"x": x, "y": np.repeat(["a", "b", "c"], 50)})
    model = NetworkClassifier(raises={"x": "c"}, independent_rows=True).fit(
        frame[["x"]], frame["y"]
    )
    assert model.score(frame[["x"]], frame["y"]) > 0.95


@pytest.mark.parametrize("classes", [2, 4])
def test_the_fit_agrees_with_a_general_optimiser_under_constraints(classes):
    data = dataset_of(awkward(classes)).rows_with_labels()
    sample, pairs = RowSample.of(data, [0, 2], UNWATCHED), [(0, c) for c in range(1, classes)]
    columns = [Number.fit(k, sample, 3) for k in (0, 2)]
    basis = Basis(with_directions(columns, {0: np.array(pairs)}, sample))
    found = fit(ConditionalLikelihood(basis, sample, UNWATCHED), None, 0, UNWATCHED)
    design, rows = basis.design(data, np.arange(len(data))).dense, np.arange(len(data))

    def loss(flat):
        own = flat.reshape(classes, -1)
        logs = log_softmax(own @ design, axis=0)[data.labels, rows]
        return (own**2 / found.priors).sum() / 2 - logs.sum()

    def margins(flat):
        own = flat.reshape(classes, -1)[:, basis.by_term[1]]
        return (own[0] - own[1:]).ravel()

    start, rule = np.zeros(found.coefficients.size), {"type": "ineq", "fun": margins}
    best = scipy.optimize.minimize(loss, start, method="SLSQP", constraints=rule)
    assert margins(found.coefficients).min() >= 0 and (margins(best.x) < 1e-6).any()
    assert loss(found.coefficients) == pytest.approx(best.fun, abs=0.1)


def test_true_directions_help_on_a_hundred_rows():
    stated, problems = [(f"x{k}", "B") for k in range(4)], [*map(direction_problem, range(12))]
    free, held = (
        pd.DataFrame(figures(*p, raises=s) for p in problems).mean() for s in ((), stated)
    )
    assert held["log loss"] < free["log loss"] and held["holds"] >= 0.9


@pytest.mark.parametrize("classes", [2, 3])
def test_only_a_direction_that_the_rows_go_against_is_a_finding(credal, classes):
    frame = direction_problem(0, classes, rows=600)[0]
    frame.loc[frame["y"] == "B", "x7"] -= 1
    frame.to_csv("a.csv", index=False)
    stated = "--raises", "X7", "b", "--raises", "x0", "ABC"[classes - 1]
    done = credal("evaluate", "a.csv", "--folds", 2, "--json", *stated)
    found = [f for f in done.json["findings"] if f["kind"] == "contradicted-direction"]
    assert [each["columns"] for each in found] == [["x7"]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--raises x c0 --model tree", "only the network that is fitted together"),
        ("--lowers x c0 --estimator idm", "only the network that is fitted together"),
        ("--raises x c0 --target flag", "with one target"),
        ("--raises x c9", '"c9" is none of the classes'),
        ("--raises x c0 --ignore x", '"x" is not a feature'),
        ("--raises day c0", '"day" has no more and less'),
        ("--raises size c0", "--level-order"),
        ("--level-order size small,large", 'leaves out "medium"'),
        ("--level-order z 1,2", "has no levels"),
    ],
)
def test_refusals(credal, flags, message):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(400) * 37 % 90, "D")
    awkward().assign(day=days).to_csv("a.csv", index=False)
    done = credal("train", "a.csv", "--target", "y", "-o", "m.credal", *flags.split())
    assert done.status == 2 and message in done.err


def test_a_copied_command_and_the_report_have_what_was_stated(credal, tmp_path):
    awkward(rows=100).to_csv("a.csv", index=False)
    dataset = prepare(read_table("a.csv"), ["y"]).with_level_order("size", SIZES)
    settings = Settings(raises={"size": "c0"}, lowers={"x": "c1"})
    words = shlex.split(as_command(dataset, settings, Plan(2), shell="posix"))
    assert credal("report", *words[words.index("evaluate") + 1 : -1], "r.html").status == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert 'more "size" never makes "c0" less likely' in page
    assert 'more "x" never makes "c1" more likely' in page
    assert 'from lowest to highest: "small", "medium", "large"' in page


def test_the_scikit_learn_class_takes_an_order_of_levels():
    frame = awkward(2)
    model = NetworkClassifier(lowers=[("size", "c1")], level_order={"size": SIZES})
    model.fit(frame[["size", "w"]], frame["y"])
    chances = model.predict_proba(pd.DataFrame({"size": SIZES, "w": 0.0}))[:, 1]
    assert np.diff(chances).max() < 1e-6


def test_the_report_tells_a_direction_and_draws_the_class_that_it_names(tmp_path):
    run = cross_validate(dataset_of(awkward(2, 120)), Settings(raises={"w": "c0"}), Plan(folds=2))
    write_report(run, tmp_path / "r.html")
    text = html.unescape((tmp_path / "r.html").read_text("utf-8"))
    assert 'It was told that more "w" never makes "c0" less likely.' in text
    assert 'How w multiplies the odds of "c0"' in text


def test_reasons_weigh_the_same_two_grades_as_why():
    frame = awkward(4)
    dataset = dataset_of(frame).with_class_order(["c2", "c0", "c3", "c1"])
    model = train(dataset, Settings(raises={"x": "c1"}, prevalence={"c1": (0.02, 0.6)}))
    table, rows = table_from_frame(frame.head(60)), np.arange(60)
    (forecast,), settings = model.predict(table).forecasts, model.settings
    texts = Reasons().texts(table, forecast, rows, forecast.decide(settings), settings, UNWATCHED)
    named = [set(re.findall(r"For (c\d)", text)) for text in texts]
    pairs = [Explanation(forecast, row, settings).top_pair for row in rows]
    assert sum(len(each) == 2 for each in named) > 20
    for own, pair in zip(named, pairs, strict=True):
        assert own <= {forecast.classes[each] for each in pair}
