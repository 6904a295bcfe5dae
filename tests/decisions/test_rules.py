"""Each rule against enumeration of the extreme points."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.credal.rules import Policy, best_sets, f_beta_worths, utility_worths
from credal_engine.credal.sets.hull import Hulls
from credal_engine.credal.sets.intervals import IntervalSets
from credal_engine.credal.sets.weight_box import WeightBoxes
from tests.builders import forecast_of, random_table

K, ROWS = 4, 30
RULES = ["maximality", "e-admissibility", "interval-dominance", "maximin", "maximax", "hurwicz"]
CORNERS = np.array(list(itertools.product([False, True], repeat=K)))


def interval_vertices(lower, upper):
    vertices = []
    for corner, free in itertools.product(CORNERS, range(K)):
        point = np.where(corner, upper, lower)
        point[free] += 1 - point.sum()
        if lower[free] - 1e-12 <= point[free] <= upper[free] + 1e-12:
            vertices.append(point)
    return np.array(vertices)


def random_sets(kind, random):
    centre = random.dirichlet(np.full(K, 3), ROWS)
    low = centre * random.uniform(0.3, 1, centre.shape) * (random.random(centre.shape) > 0.15)
    high = centre * random.uniform(1, 2, centre.shape)
    if kind == "intervals":
        return IntervalSets(low, high), list(map(interval_vertices, low, high))
    if kind == "box":
        low[:2] = 0
        weights = [np.where(CORNERS, b, a) for a, b in zip(low, high, strict=True)]
        weights = [w[w.sum(axis=1) > 0] for w in weights]
        with np.errstate(divide="ignore"):
            sets = WeightBoxes(np.log(low) - 900, np.log(high) - 900)
        return sets, [w / w.sum(axis=1, keepdims=True) for w in weights]
    points = random.dirichlet(np.full(K, 2), (ROWS, 3))
    return Hulls(points), list(points)


def random_loss(kind, random):
    if kind == "any":
        return random.uniform(0.2, 3, (K, K)) * (1 - np.eye(K)) + random.uniform(-0.2, 0.2, (K, K))
    return (1 - np.eye(K)) * (random.uniform(0.3, 3, K) if kind == "by class" else 1)


def enumerated(rule, vertices, loss):
    expected = vertices @ loss.T
    best, worst = expected.min(axis=0), expected.max(axis=0)
    if rule == "maximality":
        return ~(expected[:, :, None] < expected[:, None, :] - 1e-10).all(axis=0).any(axis=0)
    if rule == "interval-dominance":
        return best <= worst.min() + 1e-10
    if rule == "e-admissibility":
        ones = np.ones((1, len(vertices)))
        return np.array(
            [
                linprog(ones[0], (expected[:, [v]] - expected).T, np.zeros(K), ones, [1]).success
                for v in range(K)
            ]
        )
    score = {"maximin": worst, "maximax": best, "hurwicz": 0.3 * worst + 0.7 * best}[rule]
    return score <= score.min() + 1e-10


@pytest.mark.parametrize("loss_kind", ["0/1", "by class", "any"])
@pytest.mark.parametrize("kind", ["intervals", "box", "hull"])
@pytest.mark.parametrize("seed", range(2))
def test_rules_agree_with_extreme_points(seed, kind, loss_kind):
    random = np.random.default_rng(seed)
    sets, vertices = random_sets(kind, random)
    loss = random_loss(loss_kind, random)
    chosen = {rule: Policy(rule, loss, pessimism=0.3).choose(sets) for rule in RULES}
    for rule in RULES:
        assert chosen[rule].tolist() == [enumerated(rule, v, loss).tolist() for v in vertices]
        if rule != "e-admissibility":
            beaten = Policy(rule, loss, pessimism=0.3).dominance(sets).any(axis=1)
            assert (beaten != chosen[rule]).all()
    assert (chosen["e-admissibility"] <= chosen["maximality"]).all()
    assert (chosen["maximality"] <= chosen["interval-dominance"]).all()
    np.testing.assert_allclose(sets.intervals()[0], [v.min(axis=0) for v in vertices], atol=1e-9)
    np.testing.assert_allclose(sets.intervals()[1], [v.max(axis=0) for v in vertices], atol=1e-9)


def test_a_class_can_be_best_only_in_a_mixture_or_nowhere():
    points = np.array([[[a, b, c], [b, a, c]] for a, b, c in ((0.6, 0, 0.4), (0.7, 0, 0.3))])
    loss = 1 - np.eye(3)
    assert Policy("maximality", loss).choose(Hulls(points)).all()
    assert Policy("e-admissibility", loss).choose(Hulls(points))[:, 2].tolist() == [True, False]


@pytest.mark.parametrize("loss_kind", ["0/1", "by class", "any"])
@pytest.mark.parametrize("worths", [utility_worths(0.8, K), f_beta_worths(2, K)])
def test_bayes_set_is_the_best_of_all_sets(worths, loss_kind):
    random = np.random.default_rng(0)
    probabilities, loss = random.dirichlet(np.ones(K), 60), random_loss(loss_kind, random)
    saved = loss.max(axis=0) - loss
    for p, chosen in zip(probabilities, best_sets(probabilities, loss, worths), strict=True):
        scores = [worths[s.sum() - 1] * saved[s].max(axis=0) @ p for s in CORNERS[1:]]
        assert chosen.tolist() == CORNERS[1 + np.argmax(scores)].tolist()


def test_worths_are_the_published_utilities():
    assert utility_worths(0.65, 3) == pytest.approx([1, 0.65, 1.6 / 3 - 0.6 / 9])
    assert f_beta_worths(1, 3) == pytest.approx([1, 2 / 3, 1 / 2])


MODELS = [
    {},
    {"estimator": "idm"},
    {"estimator": "ncc"},
    {"estimator": "idm", "structure": "naive", "missing": "cautious"},
    {"estimator": "mle"},
    {"model": "aode", "estimator": "idm"},
    {"model": "tree"},
    {"model": "forest", "trees": 8, "aggregate": "votes"},
    {"model": "forest", "trees": 8, "aggregate": "hull", "keep": 0.75, "leaf_rows": 1},
]


@pytest.mark.parametrize("loss_kind", ["0/1", "by class", "any"])
@pytest.mark.parametrize("given", MODELS)
def test_every_rule_runs_on_every_model_and_the_explanation_agrees(given, loss_kind):
    random = np.random.default_rng(1)
    codes, labels = random_table(random, 90, [2, 3, 3], K, gaps=0.1)
    loss = random_loss(loss_kind, random)
    forecast, settings = forecast_of(codes, labels, codes[:30], [2, 3, 3], K, loss=loss, **given)
    chosen = {}
    for rule in [*RULES, "bayes", "bayes-set"]:
        ruled = settings.replace(rule=rule)
        decision = forecast.decide(ruled)
        chosen[rule] = decision.sets
        assert decision.covers(decision.best_guess).all()
        for row in range(5):
            explanation = Explanation(forecast, row, ruled)
            assert (explanation.in_set == decision.sets[row]).all()
            assert explanation.best_guess == decision.best_guess[row]
            assert forecast.classes[explanation.best_guess] in explanation.sentence()
            if rule != "e-admissibility":
                known = explanation.ranking
                beaten = [any(explanation.rules_out(u, v) for u in known) for v in known]
                assert (beaten != explanation.in_set[known]).all()
    coarse = forecast.decide(settings.replace(rule="maximality", credal_set="intervals")).sets
    assert (chosen["e-admissibility"] <= chosen["maximality"]).all()
    assert (chosen["maximality"] <= coarse).all()
    assert (chosen["maximality"] <= chosen["interval-dominance"]).all()


@pytest.mark.parametrize(
    ("given", "classes", "approximate"),
    [
        ({}, 3, False),
        ({"loss": [[0, 2, 3], [1, 0, 3], [1, 2, 0]]}, 3, False),
        ({"loss": [[0, 1, 2], [1, 0, 1], [2, 1, 0]]}, 3, True),
        ({"rule": "e-admissibility"}, 3, False),
        ({"rule": "maximin"}, 3, True),
        ({"rule": "maximin"}, 2, False),
        ({"rule": "maximin", "estimator": "idm"}, 3, False),
        ({"rule": "e-admissibility", "estimator": "ncc"}, 3, True),
        ({"credal_set": "intervals", "estimator": "idm"}, 3, True),
    ],
)
def test_approximations_are_labelled(given, classes, approximate):
    codes, labels = random_table(np.random.default_rng(0), 30, [2, 3], classes)
    forecast, settings = forecast_of(codes, labels, codes, [2, 3], classes, **given)
    assert (forecast.approximation(settings) is not None) == approximate
