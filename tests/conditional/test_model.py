"""What the conditional network learns, and how it answers."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from credal_engine.core.job import UNWATCHED
from credal_engine.data.rows import CutRule
from credal_engine.models.graphs.dag import Dag
from tests.conditional.tables import (
    answers,
    arcs,
    asked,
    drawn,
    intervals,
    mixed,
    rows_with,
    table,
    term_errors,
    term_scores,
    trained,
)

NAIVE = Dag(("y", name) for name in ("a", "b", "c", "kind", "shop"))


@pytest.fixture(scope="module")
def data():
    return mixed()


@pytest.fixture(scope="module")
def model(data):
    return trained(data)


@pytest.fixture(scope="module")
def crossed():
    """A table in which a and b act only together, c in a curve and d not at all; and its truth."""
    random = np.random.default_rng(0)
    a, b, c, d = random.uniform(-2, 2, size=(4, 2000))
    log_odds = a * b + np.sin(2 * c)
    return table({"a": a, "b": b, "c": c, "d": d}, drawn(random, log_odds)), expit(log_odds)


def held_share(model, data, truth):
    lower, upper = (ends[:, 1] for ends in intervals(model, data))
    return np.mean((lower - 0.005 <= truth) & (truth <= upper + 0.005)), np.mean(upper - lower)


def test_it_finds_the_true_arc_and_its_intervals_hold_the_truth(crossed):
    model = trained(crossed[0])
    assert model.graph == Dag([("a", "b"), *(("y", name) for name in "abcd")])
    holds, width = held_share(model, *crossed)
    assert holds > 0.93
    assert width < 0.3


@pytest.mark.parametrize("seed", range(3))
def test_chance_earns_no_arc_among_many_pairs(seed):
    random = np.random.default_rng(seed)
    columns = {f"x{m}": random.normal(size=1500) for m in range(40)}
    assert not arcs(trained(table(columns, drawn(random, 2 * columns["x0"]))))


def test_on_a_wrong_graph_the_estimate_obeys_it_and_the_intervals_still_hold(crossed):
    naive = Dag(("y", name) for name in "abcd")
    model = trained(crossed[0], graph=naive)
    assert model.graph == naive
    assert [term.kind for term in model.terms] == ["base", *["feature"] * 4]
    assert np.abs(asked(model, crossed[0]).probabilities[:, 1] - crossed[1]).mean() > 0.12
    assert held_share(model, *crossed)[0] > 0.9


def test_effects_follow_the_truth_within_their_errors(crossed):
    model = trained(crossed[0])
    curve, grid = model.effect("c"), model.effect("b", "a")
    misses = 2 * curve.scores[:, 1] - np.sin(2 * curve.axes[0])
    assert np.mean(np.abs(misses) < 2 * (2 * curve.errors[:, 1])) > 0.8
    assert np.median(2 * curve.errors) < 0.2
    assert np.abs(2 * grid.scores[..., 1] - np.outer(*grid.axes)).mean() < 0.2
    np.testing.assert_allclose(model.effect("a", "b").scores, grid.scores.swapaxes(0, 1))
    strengths = {term.features: term.strength for term in model.terms}
    a, b, c, _ = crossed[0].values
    shapes = np.c_[a * b, np.sin(2 * c)]
    told = LogisticRegression(C=1e6).fit(shapes, crossed[0].labels).coef_[0] * shapes.std(axis=0)
    np.testing.assert_allclose([strengths["a", "b"], strengths["c",]], told, rtol=0.1)
    assert strengths["d",] < 0.15


def test_the_remainder_learns_what_no_pair_shows_even_from_few_distinct_rows():
    bits = np.random.default_rng(0).integers(2, size=(3, 400))
    data = table(dict(zip("abc", bits, strict=True)), bits.sum(axis=0) % 2)
    lower, _ = intervals(trained(data), data)
    assert lower[np.arange(400), data.labels].min() > 0.8


def test_fine_detail_finds_a_narrow_band():
    random = np.random.default_rng(0)
    x = random.random(3000)
    data = table({"x": x}, drawn(random, 5 * (np.abs(x - 0.6) < 0.03) - 2))
    near = asked(trained(data), rows_with({"x": [0.53, 0.6, 0.67]})).probabilities[:, 1]
    np.testing.assert_allclose(near, expit([-2, 3, -2]), atol=0.1)


def test_the_intervals_of_a_plain_table_shrink_to_those_of_counting():
    random = np.random.default_rng(0)
    a, b = random.integers(2, size=(2, 20_000))
    data = table({"a": a, "b": b}, drawn(random, a - b + 2 * a * b))
    evidence = asked(trained(data), data).evidence
    assert 3000 < evidence.min() < evidence.max() < 7000


def test_a_graph_gives_the_terms_of_the_blanket_only():
    random = np.random.default_rng(0)
    columns = {name: random.normal(size=200) for name in ("p", "q", "child", "spouse", "far")}
    data = table(columns | {"same": np.ones(200)}, drawn(random, 3 * columns["far"]))
    links = [("p", "y"), ("q", "y"), ("y", "child"), ("spouse", "child"), ("child", "far")]
    model = trained(data, graph=Dag([*links, ("y", "same"), ("y", "absent")]))
    assert arcs(model) == {("p", "q"), ("child", "spouse")}
    assert (model.graph, model.unused) == (Dag(links), ("far", "same"))
    other = rows_with(columns | {"far": -columns["far"], "same": np.zeros(200)})
    np.testing.assert_array_equal(answers(model, other), answers(model, data))


def test_a_learned_graph_given_back_has_the_same_terms(data, model):
    assert arcs(trained(data, graph=model.graph)) == arcs(model) == {("a", "b")}


@pytest.mark.parametrize("graph", [None, NAIVE])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_terms_add_up_to_the_log_odds(graph, classes):
    data = mixed(600, classes)
    model = trained(data, graph=graph)
    probabilities, scores = asked(model, data).probabilities, term_scores(model, data)
    np.testing.assert_allclose(softmax(scores.sum(axis=1), axis=1), probabilities, atol=1e-12)
    first, second, rows = data.labels, (data.labels + 1) % classes, np.arange(600)
    log_odds = model.log_odds_terms(data, np.c_[first, second], None, UNWATCHED).log_odds
    expected = scores[rows, :, first] - scores[rows, :, second]
    np.testing.assert_allclose(log_odds, expected[:, : len(model.terms) - (graph is None)])
    inner = [term.kind in ("feature", "arc") for term in model.terms]
    np.testing.assert_allclose(scores[:, inner].mean(axis=0), 0, atol=0.02)


def test_a_case_has_the_terms_and_errors_that_the_effects_show(data, model):
    curve, bars, shops = map(model.effect, ("a", "kind", "shop"))
    shop = data.variables[4].levels.index(shops.axes[0][50])
    values = {"a": [curve.axes[0][30]], "b": [np.nan], "c": [0.0], "kind": [2], "shop": [shop]}
    case = rows_with(values, like=data)
    scores, errors = term_scores(model, case)[0], term_errors(model, case, (0, 2))
    shown = {
        1: (curve.scores[30], curve.errors[30]),
        2: model.effect("b").gap,
        4: (bars.scores[2], bars.errors[2]),
        5: (shops.scores[50], shops.errors[50]),
    }
    for term, (own_scores, own_errors) in shown.items():
        np.testing.assert_allclose(scores[term], own_scores, atol=1e-6)
        assert errors[term] == pytest.approx(np.hypot(*own_errors[[0, 2]]) * 1.5**0.5, rel=1e-4)
    assert (bars.axes, curve.gap) == ((data.variables[3].levels,), None)
    assert (model.terms[6].features, errors[6], *scores[6]) == (("a", "b"), 0, 0, 0, 0)
    assert model.terms[7].kind == "remainder"


@pytest.mark.parametrize("gap", [np.nan, -1])
def test_a_gap_tells_of_the_class_unless_that_is_switched_off(gap):
    random = np.random.default_rng(0)
    labels, values = random.integers(2, size=300), random.integers(4, size=300)
    data = table({"x": np.where(drawn(random, 6 * labels - 4), gap, values)}, labels)
    case, unmarked = rows_with({"x": [gap]}, like=data), trained(data, marks_gaps=False)
    assert asked(trained(data), case).probabilities[0, 1] > 0.9
    assert not term_scores(unmarked, case)[0, 1].any()


@pytest.mark.parametrize("rule", [CutRule("typed", points=(-1.0, 0.5)), CutRule("frequency", 3)])
def test_a_number_with_cuts_acts_as_its_ranges(data, rule):
    a, b, c, *others = data.variables
    data = replace(data, variables=(a, b, replace(c, cuts=rule), *others))
    model, x = trained(data), np.linspace(-3, 3, 61)
    fixed = {"a": x * 0, "b": x * 0, "c": x, "kind": [0] * 61, "shop": [0] * 61}
    steps = np.diff(answers(model, rows_with(fixed, like=data)), axis=0).round(6).any(axis=1)
    assert steps.sum() == 2
    if rule.points:
        np.testing.assert_allclose(x[:-1][steps], rule.points)
        assert model.effect("c").axes == (("≤ -1", "-1 to 0.5", "> 0.5"),)


def test_thousands_of_levels_are_learned_and_shrunk():
    random = np.random.default_rng(0)
    shop, noise = random.integers(2000, size=(2, 20_000))
    truth = random.normal(0, 1.5, 2000)[shop]
    data = table({"noise": noise, "shop": shop}, drawn(random, truth))
    model = trained(data)
    learned = 2 * term_scores(model, data)[:, :, 1]
    assert np.corrcoef(learned[:, 2], truth)[0, 1] > 0.8
    assert learned[:, 1].std() < learned[:, 2].std() / 5
    assert sum(each.nbytes for each in model.store().arrays.values()) < 1e6


def test_a_level_that_training_lacks_has_less_evidence_than_any_other():
    random = np.random.default_rng(0)
    level = random.choice([0, 2, 3], 600)
    data = table({"level": level}, drawn(random, level - 2.0))
    evidence = asked(trained(data), rows_with({"level": np.arange(4)})).evidence
    assert evidence[1] < np.delete(evidence, 1).min() / 10


def test_the_variance_grows_away_from_the_rows(crossed):
    rows = rows_with({name: [0.0, 2.0, 50.0] for name in "abcd"})
    middle, edge, far = asked(trained(crossed[0]), rows).variance
    assert middle < edge < far


def test_weights_train_as_copies(data):
    counts = np.random.default_rng(0).integers(0, 7, len(data))
    weighted = trained(replace(data, weights=counts.astype(float)))
    copied = trained(data.take(np.arange(len(data)).repeat(counts)))
    np.testing.assert_array_equal(answers(weighted, data), answers(copied, data))


def test_the_order_of_rows_and_columns_does_not_matter(data, model):
    rows = replace(data, variables=data.variables[::-1], values=data.values[::-1])
    shuffled = rows.take(np.random.default_rng(0).permutation(len(data)))
    np.testing.assert_array_equal(answers(trained(shuffled), rows), answers(model, data))


def test_a_row_gets_the_same_answer_in_any_company(data, model):
    everyone = answers(model, data)
    for rows in ([7], [], np.random.default_rng(0).integers(len(data), size=1500)):
        own = np.array(rows, int)
        np.testing.assert_allclose(answers(model, data.take(own)), everyone[own], rtol=1e-10)
