import math
from itertools import permutations, product

import numpy as np
import pytest
from credal_engine.analysis.explaining.omission import Omissions

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.models.contributions import MOST_CONTRIBUTIONS
from tests.builders import forecast_of, random_dag, random_table

LEVELS = [2, 3, 3, 2]
# x0 is 0 in 6 of class 0's 8 rows, and in 2 of class 1's 12.
SMALL = [[0]] * 6 + [[1]] * 2 + [[0]] * 2 + [[1]] * 10, [0] * 8 + [1] * 12


def small_why(**given):
    forecast, settings = forecast_of(*SMALL, [[0]], [2], 2, structure="naive", **given)
    return Explanation(forecast, 0, settings).contributions(0, 1)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"zero_counts": "em"},
        {"estimator": "idm"},
        {"estimator": "dirichlet", "prior": "laplace"},
        {"missing": "category"},
        {"feature_weights": "learned"},
        {"feature_weights": "learned", "zero_counts": "em"},
        {"feature_weights": "learned", "estimator": "idm"},
    ],
)
def test_pushes_add_up_to_the_log_ratio_on_any_graph(given):
    random = np.random.default_rng(0)
    codes, labels = random_table(random, 300, LEVELS, 3, gaps=0.1)
    graph = random_dag(random, 4)
    forecast, settings = forecast_of(codes, labels, codes[:8], LEVELS, 3, structure=graph, **given)
    for place, (u, v) in product(range(8), permutations(range(3), 2)):
        row = Explanation(forecast, place, settings)
        why, expected = row.contributions(u, v), row.probabilities[u] / row.probabilities[v]
        if why is None:
            # A gap that is summed out has no exact push.
            assert (codes[place] < 0).any()
            continue
        assert sum(push.estimate for push in why.lines) == pytest.approx(math.log(expected))
        assert why.total.estimate == pytest.approx(math.log(expected))
        for low, high, estimate in ((*p.bounds, p.estimate) for p in why.lines if p.bounds):
            assert low - 1e-6 <= estimate <= high + 1e-6 or settings["estimator"] == "idm"
        if profile := row.profile(u, v):
            assert why.total.bounds == pytest.approx(profile.cut(settings["alpha"]))


def test_the_counts_are_the_tables_own_and_the_thinnest_is_named():
    why = small_why()
    base, feature = why.lines
    assert (base.support.hits, feature.label) == ((8, 12), "x0 = x0_0")
    assert (feature.support.hits, feature.support.totals) == ((6, 2), (8, 12))
    assert (
        why.remark
        == "Fewest examples to go by: 2 of the 12 training rows of class y_1 have x0 = x0_0."
    )


@pytest.mark.parametrize("alpha", [0.05, 0.5])
def test_a_likelihood_bar_is_the_range_of_the_ratio_over_the_cut(alpha):
    p, q = np.meshgrid(*[np.linspace(0.0005, 0.9995, 1000)] * 2)
    likelihood = p**6 * (1 - p) ** 2 * q**2 * (1 - q) ** 10
    ratios = np.log(p / q)[likelihood >= alpha * likelihood.max()]
    bounds = small_why(alpha=alpha, zero_counts="none").lines[1].bounds
    assert bounds == pytest.approx((ratios.min(), ratios.max()), abs=5e-3)


def test_an_idm_bar_gives_the_unseen_rows_to_either_side():
    bounds = small_why(estimator="idm", s=2, epsilon=0).lines[1].bounds
    assert np.exp(bounds) == pytest.approx([(6 / 10) / (4 / 14), (8 / 10) / (2 / 14)])
    assert small_why(estimator="mle").lines[1].bounds is None


def test_weak_pushes_are_taken_together_and_still_add_up():
    levels = [2] * (MOST_CONTRIBUTIONS + 7)
    codes, labels = random_table(np.random.default_rng(1), 80, levels, 2)
    forecast, settings = forecast_of(codes, labels, codes[:1], levels, 2, structure="naive")
    why = Explanation(forecast, 0, settings).contributions(0, 1)
    assert why.lines[-1].label == "7 weaker values"
    assert sum(push.estimate for push in why.lines) == pytest.approx(why.total.estimate)


@pytest.mark.parametrize("given", [{"model": "tree"}, {"model": "aode", "estimator": "idm"}])
def test_other_families_push_by_the_change_on_omissions(given):
    codes, labels = random_table(np.random.default_rng(2), 200, LEVELS, 3)
    cases = np.tile(codes[0], (5, 1))
    cases[range(1, 5), range(4)] = -1
    forecast, settings = forecast_of(codes, labels, cases, LEVELS, 3, **given)
    row, leads = Explanation(forecast, 0, settings), forecast.probabilities @ [1, 0, -1]
    changes = {f"x{m} = x{m}_{codes[0, m]}": leads[0] - leads[1 + m] for m in range(4)}
    why = Omissions(row).contributions(0, 2)
    assert row.contributions(0, 2) is None
    assert why.lines
    assert {p.label: p.estimate for p in why.lines} == pytest.approx(
        {label: change for label, change in changes.items() if abs(change) > 1e-9}
    )


@pytest.mark.parametrize("given", [{}, {"estimator": "idm"}, {"credal_set": "intervals"}])
def test_single_pairs_and_bounds_agree_with_the_whole_credal_set(given):
    codes, labels = random_table(np.random.default_rng(3), 90, LEVELS, 6)
    forecast, settings = forecast_of(codes, labels, codes[:6], LEVELS, 6, **given)
    part = forecast.folds[0]
    whole = part.policy(settings).dominance(part.credal_sets(np.arange(6), settings))
    bounds = np.array(forecast.intervals(settings))
    for place in range(6):
        row = Explanation(forecast, place, settings)
        assert [[row.rules_out(u, v) for v in range(6)] for u in range(6)] == whole[place].tolist()
        for classes in ([4, 1], [1, 2, 5]):
            assert row.bounds(classes) == pytest.approx(bounds[:, place, classes])
