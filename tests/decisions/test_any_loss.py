"""Sets that are known by their ratios, under losses that do not depend on the true class alone."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

from credal_engine.credal.sets.pairwise import optimality_limits, pivot_beats, ratio_ranges
from tests.builders import forecast_of, random_table

K, LEVELS = 6, [2, 3, 3, 4]
MODELS = [
    {},
    {"structure": "tan", "zero_counts": "em"},
    {"estimator": "idm"},
    {"estimator": "ncc"},
    {"estimator": "ncc", "missing": "cautious", "cautious_training": []},
    {"estimator": "idm", "structure": "naive", "missing": "cautious", "cautious_training": []},
    {"model": "tree"},
]


def problem(**given):
    codes, labels = random_table(np.random.default_rng(0), 240, LEVELS, K, gaps=0.05)
    return forecast_of(codes[:200], labels[:200], codes[200:], LEVELS, K, **given)


@pytest.mark.parametrize("given", MODELS)
def test_a_tiny_change_of_costs_changes_no_set(given):
    forecast, settings = problem(**given)
    random = np.random.default_rng(1)
    by_class = (1 - np.eye(K)) * random.uniform(0.5, 2, K)
    one_cost = np.zeros((K, K))
    one_cost[1, 4] = 1e-6
    nudges = (one_cost, random.uniform(-1e-6, 1e-6, (K, K)))
    for rule in ("maximality", "e-admissibility", "interval-dominance"):
        for nudge in nudges:
            before, after = (
                forecast.decide(settings.replace(rule=rule, loss=loss)).sets
                for loss in (by_class, by_class + nudge)
            )
            assert (before == after).all(), rule
            assert before.sum() > len(before)


@pytest.mark.parametrize("given", [MODELS[0], *MODELS[3:6]])
def test_the_lowest_ratios_are_where_dominance_flips(given):
    forecast, settings = problem(**given)
    sets = forecast.folds[0].credal_sets(np.arange(15), settings)
    ratios = sets.lowest_log_ratios(np.arange(15))
    finite = np.argwhere(np.isfinite(ratios) & ~np.eye(K, dtype=bool))
    assert len(finite) > 100
    for row, u, v in finite[::7]:
        for nudge in (-1e-6, 1e-6):
            log_costs = np.eye(K)[v] * (ratios[row, u, v] + nudge)
            assert sets.ratio_dominance(log_costs)[row, u, v] == (nudge < 0)


def test_the_pivot_bound_holds_over_all_distributions_with_those_ratios():
    forecast, settings = problem()
    ratios = forecast.folds[0].credal_sets(np.arange(40), settings).lowest_log_ratios(np.arange(8))
    random, identity, said, true = np.random.default_rng(2), np.eye(K), [], []
    for lowest, gamble in itertools.product(ratios, random.normal(0.3, 1, (8, K))):
        limits = [np.exp(lowest[u, v]) * identity[v] - identity[u] for u, v in np.ndindex(K, K)]
        true.append(linprog(gamble, limits, np.zeros(K * K), np.ones((1, K)), [1]).fun > 0)
        said.append(pivot_beats(ratio_ranges(lowest[None]), gamble)[0])
    assert (np.array(said) <= true).all()
    assert sum(said) > 0.8 * sum(true) > 10


@pytest.mark.parametrize("spread", [0, 0.05, 0.6])
def test_no_distribution_under_which_a_class_is_optimal_passes_its_limits(spread):
    random, identity = np.random.default_rng(3), np.eye(4)
    loss = (1 - identity) * random.uniform(1 - spread, 1 + spread, (4, 4)) * [1, 2, 1, 3]
    limits = optimality_limits(loss)
    for v, u in itertools.permutations(range(4), 2):
        most = linprog(-identity[u], loss[v] - loss, np.zeros(4), identity[[v]], [1])
        exact = -most.fun if most.success else np.inf
        assert limits[v, u] >= exact - 1e-9
        assert spread > 0.5 or limits[v, u] <= exact * (1 + 8 * spread) + 1e-9
