"""The multinomial α-cut against a general optimiser, and at its extremes."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import rel_entr, softmax

from credal_engine.credal.loss import zero_one
from credal_engine.credal.rules import Policy
from credal_engine.credal.sets.multinomial_cut import MultinomialCuts

SEEDS = range(12)
LOSSES = ("zero-one", "class costs", "general")


def case(seed, kind="general"):
    random = np.random.default_rng(seed)
    size = 2 + seed % 4
    estimate = random.dirichlet(np.full(size, 1.5))
    if seed % 3 == 0 and size > 2:
        estimate[0] = 0
    costs = {"zero-one": 1, "class costs": random.uniform(0.2, 1, size)}
    loss = zero_one(size) * costs.get(kind, random.uniform(0.1, 1, (size, size)))
    return estimate / estimate.sum(), random.uniform(2, 30), loss


def cut(estimate, evidence, alpha):
    return MultinomialCuts(np.array([estimate], float), np.array([evidence], float), alpha)


def divergence(estimate, p):
    return rel_entr(estimate, p).sum()


def least(objective, allowed, start):
    """Over the distributions where `allowed` is not negative."""
    found = minimize(
        objective,
        0.9 * start + 0.1 / len(start),
        method="SLSQP",
        bounds=[(1e-12, 1)] * len(start),
        constraints=[
            {"type": "eq", "fun": lambda p: p.sum() - 1},
            {"type": "ineq", "fun": allowed},
        ],
        options={"ftol": 1e-13, "maxiter": 500},
    )
    return found.fun if np.min(allowed(found.x)) > -1e-7 else math.inf


def nearest(estimate, allowed):
    return least(lambda p: divergence(estimate, p), allowed, estimate)


@pytest.mark.parametrize("seed", SEEDS)
def test_intervals_and_lower_expectations(seed):
    estimate, evidence, loss = case(seed)
    sets = cut(estimate, evidence, 0.2)

    def lowest(gamble):
        room = -math.log(0.2) / evidence
        return least(lambda p: p @ gamble, lambda p: room - divergence(estimate, p), estimate)

    lower, upper = sets.intervals()
    events = np.eye(len(estimate))
    np.testing.assert_allclose(lower[0], [lowest(each) for each in events], atol=1e-5)
    np.testing.assert_allclose(upper[0], [-lowest(-each) for each in events], atol=1e-5)
    for gamble in (loss[0] - loss[1], loss[1] - loss[0], loss[0]):
        assert sets.lower_expectation(gamble)[0] == pytest.approx(lowest(gamble), abs=1e-6)


@pytest.mark.parametrize("kind", LOSSES)
@pytest.mark.parametrize("seed", SEEDS)
def test_critical_alphas_and_plausibility(seed, kind):
    estimate, evidence, loss = case(seed, kind)
    sets, classes = cut(estimate, evidence, 0.3), range(len(loss))
    distances = [
        [nearest(estimate, lambda p, f=loss[u] - loss[v]: p @ f) * (u != v) for v in classes]
        for u in classes
    ]
    expected = np.exp(-evidence * np.array(distances))
    ours = [[sets.critical_alpha(u, v, loss) for v in classes] for u in classes]
    np.testing.assert_allclose(ours, expected, atol=1e-6)
    np.testing.assert_allclose(np.exp(sets.log_plausibility(loss)[0]), expected.min(0), atol=1e-6)
    assert (sets.dominance(loss)[0] == (expected < 0.3)).all()
    assert (sets.maximal(loss)[0] == (expected.min(axis=0) >= 0.3)).all()


@pytest.mark.parametrize("kind", LOSSES)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_class_is_e_admissible_up_to_the_alpha_of_its_nearest_distribution(seed, kind):
    estimate, evidence, loss = case(seed, kind)
    for v in range(len(loss)):
        others = np.delete(loss, v, axis=0) - loss[v]
        distance = nearest(estimate, lambda p, others=others: others @ p)

        def stays(radius, v=v):
            return cut(estimate, evidence, math.exp(-evidence * radius)).e_admissible(loss)[0, v]

        if math.isinf(distance):
            assert not stays(10)
        else:
            assert stays(distance + 1e-5)
            assert distance < 1e-5 or not stays(distance - 1e-5)


def test_a_class_that_only_a_blend_of_others_beats_is_maximal_but_never_admissible():
    loss = np.array([[0, 1, 0.5], [1, 0, 0.5], [0.6, 0.6, 0.55]])
    for evidence in (0, 1e-9, 1):
        sets = cut([0.4, 0.4, 0.2], evidence, 0.5)
        assert sets.maximal(loss).all()
        assert sets.e_admissible(loss).tolist() == [[True, True, False]]


@pytest.mark.parametrize("seed", SEEDS)
def test_profile_curve(seed):
    estimate, evidence, loss = case(seed, "class costs")
    sets = cut(estimate, evidence, 0.2)
    profile = sets.profile(1, 0, loss)
    for ratio in (0.3, 1, 4):
        tie = np.r_[-ratio, 1, np.zeros(len(loss) - 2)]
        distance = max(nearest(estimate, lambda p, f=f: p @ f) for f in (tie, -tie))
        height = profile.log_likelihood(np.log([ratio]))[0]
        assert height == pytest.approx(-evidence * distance, abs=1e-5)
    pair = min(sets.critical_alpha(1, 0, loss), sets.critical_alpha(0, 1, loss))
    assert profile.critical_alpha == pytest.approx(pair)
    log_ratios, heights = profile.sample(50)
    assert (heights <= profile.log_likelihood(log_ratios) + 1e-6).all()


@pytest.mark.parametrize("evidence", [0, 1e-300, 1e-6, 1, 1e9, 1e300, math.inf])
@pytest.mark.parametrize("alpha", [1e-9, 0.5, 1])
def test_extremes(evidence, alpha):
    estimates = np.array([[1, 0, 0], [0.7, 0.3, 0], [1 - 1e-16, 1e-16, 1e-300], [0.5, 0.3, 0.2]])
    sets = MultinomialCuts(estimates, np.full(4, evidence), alpha)
    lower, upper = sets.intervals()
    assert ((lower >= 0) & (lower <= estimates) & (estimates <= upper) & (upper <= 1)).all()
    for c, event in enumerate(np.eye(3)):
        np.testing.assert_allclose(sets.lower_expectation(event), lower[:, c], atol=1e-9)
        np.testing.assert_allclose(-sets.lower_expectation(-event), upper[:, c], atol=1e-9)
    general = np.array([[0, 0.5, 1], [0.6, 0, 0.5], [1, 0.4, 0]])
    for rule in ("maximality", "e-admissibility", "interval-dominance", "hurwicz"):
        for loss in (zero_one(3), general):
            assert Policy(rule, loss).choose(sets).any(axis=1).all()
    if evidence <= 1e-6 and alpha < 1:
        assert sets.maximal(general).all() and (upper - lower > 0.999).all()
    if evidence >= 1e9:
        assert (sets.maximal(zero_one(3)).sum(axis=1) == 1).all() and (upper - lower < 1e-3).all()
    for row in range(4):
        profile = cut(estimates[row], evidence, alpha).profile(0, 1, general)
        assert not np.isnan([*profile.cut(alpha), profile.critical_alpha]).any()


def test_a_thousand_classes_agree_with_the_pairwise_tests():
    estimates = softmax(np.random.default_rng(0).normal(0, 1.5, (3, 1000)), axis=1)
    sets, loss = MultinomialCuts(estimates, np.full(3, 300.0), 0.1), zero_one(1000)
    maximal, top = sets.maximal(loss), estimates[0].argmax()
    beaten = [sets.beats(loss[v] - loss[top])[0] for v in range(1000)]
    assert maximal[0].tolist() == [not each for each in beaten]
    admissible = sets.e_admissible(loss)
    assert 3 <= admissible.sum() < maximal.sum() and not (admissible & ~maximal).any()
