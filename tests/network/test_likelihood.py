import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar
from scipy.special import logsumexp, xlogy

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.likelihood_cut import LikelihoodCuts, plausibility
from credal_engine.credal.sets.profile import PairProfile
from tests.builders import forecast_of, random_dag, random_table

WEIGHTS = ("equal", "learned")


class WholeNetwork:
    """Every parameter of a DAG as a logit, with no use of the engine's counts or formulas."""

    def __init__(self, dag, data, sizes):
        self.families = [[*dag.parents(node), node] for node in dag.nodes]
        self.weights = dict.fromkeys(dag.nodes, 1.0)
        self.counts = []
        for family in self.families:
            table = np.zeros([sizes[name] for name in family])
            np.add.at(table, tuple(data[name] for name in family), 1)
            self.counts.append(table)
        self.start = np.concatenate([np.log(table).ravel() for table in self.counts])

    def log_tables(self, logits):
        pieces = np.split(logits, np.cumsum([table.size for table in self.counts])[:-1])
        tables = [piece.reshape(t.shape) for piece, t in zip(pieces, self.counts, strict=True)]
        return [table - np.log(np.exp(table).sum(axis=-1, keepdims=True)) for table in tables]

    def log_likelihood(self, logits):
        return sum((c * t).sum() for c, t in zip(self.counts, self.log_tables(logits), strict=True))

    def log_joint(self, logits, row, label):
        row = {**row, "y": label}
        pairs = zip(self.families, self.log_tables(logits), strict=True)
        return sum(self.weights[f[-1]] * table[tuple(row[n] for n in f)] for f, table in pairs)

    def optimise(self, objective, constraint):
        result = minimize(
            objective,
            self.start,
            method="SLSQP",
            constraints={"type": "ineq", "fun": constraint},
            options={"ftol": 1e-11, "maxiter": 300},
        )
        return result.fun

    def critical_alpha(self, row, u, v):
        best = self.log_likelihood(self.start)
        return np.exp(
            -self.optimise(
                lambda z: best - self.log_likelihood(z),
                lambda z: self.log_joint(z, row, v) - self.log_joint(z, row, u),
            )
        )

    def admissibility(self, row, v, costs):
        """The highest relative likelihood at which v has the most cost × probability."""

        def leads(z):
            joints = np.log(costs) + [self.log_joint(z, row, c) for c in range(len(costs))]
            return joints[v] - np.delete(joints, v)

        best = self.log_likelihood(self.start)
        return np.exp(-self.optimise(lambda z: best - self.log_likelihood(z), leads))

    def lower_probability(self, row, c, classes, alpha):
        def log_posterior(z):
            joints = [self.log_joint(z, row, label) for label in range(classes)]
            return joints[c] - logsumexp(joints)

        floor = self.log_likelihood(self.start) + np.log(alpha)
        return np.exp(self.optimise(log_posterior, lambda z: self.log_likelihood(z) - floor))


def full_problem(seed, classes, weights="equal"):
    """Every cell has a row, so that the optimum lies inside the space of logits."""
    random = np.random.default_rng(seed)
    codes, labels = random_table(random, 30, [2, 2, 2], classes)
    every = np.array(list(itertools.product(range(2), range(2), range(2), range(classes))))
    codes, labels = np.r_[codes, every[:, :3]], np.r_[labels, every[:, 3]]
    dag, query = random_dag(random, 3), random.integers(2, size=3)
    data = {f"x{m}": codes[:, m] for m in range(3)} | {"y": labels}
    network = WholeNetwork(dag, data, dict.fromkeys(data, 2) | {"y": classes})
    given = {"structure": dag, "zero_counts": "none", "feature_weights": weights}
    fitted = forecast_of(codes, labels, [query], [2, 2, 2], classes, **given)
    network.weights |= fitted[0].folds[0].model.feature_weights
    return network, {f"x{m}": query[m] for m in range(3)}, *fitted


@pytest.mark.parametrize("seed", range(6))
def test_plausibility_agrees_with_constrained_optimisation_on_mixed_graphs(seed):
    network, row, forecast, _ = full_problem(seed, 3, WEIGHTS[seed % 2])
    expected = [
        min(network.critical_alpha(row, u, v) for u in range(3) if u != v) for v in range(3)
    ]
    assert forecast.plausibility[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("seed", "classes"), [(0, 2), (1, 2), (2, 3)])
def test_intervals_are_exact_for_two_classes_and_outer_for_more(seed, classes):
    network, row, forecast, settings = full_problem(seed, classes, WEIGHTS[seed > 0])
    exact = np.array([network.lower_probability(row, c, classes, 0.5) for c in range(classes)])
    lower, upper = forecast.intervals(settings)
    if classes == 2:
        assert lower[0] == pytest.approx(exact, abs=1e-5)
        assert upper[0] == pytest.approx(1 - exact[::-1], abs=1e-5)
    assert (lower[0] <= exact + 1e-5).all()


@pytest.mark.parametrize("seed", range(3))
def test_e_admissibility_agrees_with_constrained_optimisation(seed):
    network, row, forecast, settings = full_problem(seed, 4, WEIGHTS[seed > 0])
    costs = np.array([1, 1.3, 0.8, 1]) if seed == 2 else np.ones(4)
    loss = (1 - np.eye(4)) * costs
    expected = np.array([network.admissibility(row, v, costs) for v in range(4)])
    cuts = forecast.folds[0].credal_sets(np.arange(1), settings)
    assert cuts.admissibility(loss, np.ones((1, 4), bool))[0] == pytest.approx(expected, abs=1e-5)
    for alpha in np.r_[expected * 0.999, expected * 1.001].clip(1e-6, 1):
        ruled = settings.replace(rule="e-admissibility", alpha=alpha, loss=loss)
        assert (forecast.decide(ruled).sets[0] == (expected >= alpha - 1e-7)).all()


def random_counts(random, rows, classes, features, scale, weighted=False):
    n = random.integers(0, scale + 1, (rows, classes))
    total = random.integers(0, scale + 1, (rows, classes, features))
    hit = random.binomial(total, random.uniform(0.3, 1, (rows, 1, features)))
    learned = random.uniform(0.01, 2, features + 1) if weighted else None
    return Counts(n * 1.0, hit * 1.0, total * 1.0, np.full(features, 2.0), learned)


def smoothed(raw, amount):
    return replace(raw, n=raw.n + amount, hit=raw.hit + amount, total=raw.total + 2 * amount)


def dual(counts, row, u, v):
    w0, ws = counts.exponents[0], counts.exponents[1:]

    def f(c, t):
        n, hit = (np.maximum(a[row, c] + w * t, 0) for a, w in ((counts.n, w0), (counts.hit, ws)))
        total = np.maximum(counts.total[row, c] + ws * t, 0)
        return xlogy(n, n) + (xlogy(hit, hit) - xlogy(total, total)).sum()

    room = min(counts.n[row, u] / w0, (counts.hit[row, u] / ws).min())
    return lambda t: f(u, t) - f(u, 0) + f(v, -t) - f(v, 0), -room


def least(function, low, high):
    inside = minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-11}).fun
    return min(inside, function(low), function(high))


@pytest.mark.parametrize(("features", "scale"), [(1, 3), (4, 6), (8, 40), (500, 2000)])
@pytest.mark.parametrize("weighted", [False, True])
def test_kernels_agree_with_a_general_search_on_the_dual(features, scale, weighted):
    counts = random_counts(np.random.default_rng(features), 25, 3, features, scale, weighted)
    critical = LikelihoodCuts(counts, 0.5).critical_alphas(np.zeros(3))
    for row, u, v in itertools.product(range(25), range(3), range(3)):
        g, a = dual(counts, row, u, v)
        if u != v:
            assert critical[row, u, v] == pytest.approx(np.exp(least(g, a, 0)), abs=1e-6)
        if u != v and a < 0 and row < 15:
            one = counts.of_rows([row])
            lowest = -least(lambda t, g=g: (np.log(0.3) - g(t)) / t, a, a * 1e-7)
            assert PairProfile(one, u, v).cut(0.3)[0] == pytest.approx(lowest, abs=1e-5)


@pytest.mark.parametrize("scale", [5, 50, 5000, 10**7])
@pytest.mark.parametrize("smooth", [0, 0.01])
def test_shortcuts_never_change_a_plausibility(scale, smooth):
    random = np.random.default_rng(scale)
    counts = smoothed(random_counts(random, 400, 6, 5, scale, weighted=scale != 50), smooth)
    log_costs = random.normal(0, 0.3, 6)
    expected = LikelihoodCuts(counts, 0.5).critical_alphas(log_costs).min(axis=1)
    np.testing.assert_allclose(plausibility(counts, log_costs), expected, atol=2e-9)
    for alpha in (1e-6, 0.2, 1):
        kept = LikelihoodCuts(counts, alpha).ratio_maximal(log_costs)
        assert (kept == (plausibility(counts, log_costs) >= alpha)).all()


def test_logarithms_reach_below_the_least_plausibility():
    codes, labels = random_table(np.random.default_rng(0), 30_000, [3, 3, 4], 3)
    forecast, settings = forecast_of(codes, labels, codes[:12], [3, 3, 4], 3, structure="naive")
    counts, logs = forecast.folds[0].beliefs.counts(np.arange(12)), forecast.log_plausibility
    for row, v in itertools.product(range(12), range(3)):
        tails = [least(*dual(counts, row, u, v), 0) for u in range(3) if u != v]
        assert logs[row, v] == pytest.approx(min(tails), rel=1e-5, abs=1e-6)
    assert logs.min() < -800 and forecast.plausibility.min() == 0
    np.testing.assert_allclose(np.exp(logs), forecast.plausibility, atol=1e-9)
    np.testing.assert_array_equal(forecast.log_plausibility_under(settings), logs)


@pytest.mark.parametrize(("scale", "smooth"), [(4, 0), (30, 0.01), (30, 0.5), (5000, 0.5)])
@pytest.mark.parametrize("classes", [5, 6, 40])
def test_intervals_of_many_classes_contain_those_of_every_pair(classes, scale, smooth):
    random = np.random.default_rng(classes)
    counts = smoothed(random_counts(random, 20, classes, 6, scale, weighted=True), smooth)
    for alpha in (1e-9, 0.1, 0.5, 1):
        cuts = LikelihoodCuts(counts, alpha)
        ratios, (lower, upper) = cuts.lowest_log_ratios(np.arange(20)), cuts.intervals()
        low, high = np.exp(-logsumexp(-ratios, axis=2)), np.exp(-logsumexp(ratios, axis=1))
        assert (lower <= low + 1e-8).all() and (upper >= high - 1e-8).all()
        assert (lower >= 0).all() and (upper <= 1).all()
        slack = 1 + 1e-9 if classes == 5 else 1.12 if scale == 5000 else 1.5
        assert (upper - lower).sum() <= slack * (high - low).sum() + 1e-6


def test_a_billion_rows_do_not_cancel():
    """With huge counts the critical α tends to the normal limit."""
    n = np.array([[1e9 + 60_000, 1e9]])
    counts = Counts(n, n[..., None] / 2, n[..., None], np.array([2.0]))
    limit = np.exp(-(np.log(n[0, 0] / n[0, 1]) ** 2) / (2 * (2 / n).sum()))
    assert plausibility(counts, np.zeros(2))[0, 1] == pytest.approx(limit, rel=1e-7)


def random_forecast(seed, **given):
    random = np.random.default_rng(seed)
    levels = [2, 3, 4, 2]
    codes, labels = random_table(random, 70, levels, 4, gaps=0.1)
    given = {"structure": random_dag(random, 4), "feature_weights": WEIGHTS[seed % 2]} | given
    return forecast_of(codes[:45], labels[:45], codes[45:], levels, 4, **given)


@pytest.mark.parametrize("zero_counts", ["smooth", "em", "none"])
@pytest.mark.parametrize("seed", range(5))
def test_sets_shrink_to_the_precise_answer_as_alpha_grows(seed, zero_counts):
    forecast, settings = random_forecast(seed, zero_counts=zero_counts)
    wider, low, high = True, 0, 1
    for alpha in (1e-6, 0.01, 0.3, 0.9, 1):
        at = settings.replace(alpha=alpha)
        sets, (lower, upper) = forecast.decide(at).sets, forecast.intervals(at)
        assert sets.any(axis=1).all()
        assert (sets <= wider).all()
        assert (lower >= low - 1e-9).all() and (upper <= high + 1e-9).all()
        assert (lower <= forecast.probabilities + 1e-7).all()
        assert (upper >= forecast.probabilities - 1e-7).all()
        single = sets.sum(axis=1) == 1
        assert (sets.argmax(axis=1) == forecast.probabilities.argmax(axis=1))[single].all()
        wider, low, high = sets, lower, upper


def test_at_alpha_one_the_smoothed_cut_is_the_perks_network():
    forecast, settings = random_forecast(1, alpha=1)
    perks, precise = random_forecast(1, estimator="dirichlet")
    assert (forecast.decide(settings).sets == perks.decide(precise).sets).all()
    for bound in forecast.intervals(settings):
        np.testing.assert_allclose(bound, perks.probabilities, atol=1e-9)


@pytest.mark.parametrize("zero_counts", ["smooth", "em", "none"])
def test_monte_carlo_samples_lie_under_the_curve_and_come_close(zero_counts):
    forecast, settings = random_forecast(3, zero_counts=zero_counts, structure="naive")
    for row in range(8):
        profile = Explanation(forecast, row, settings).profile(0, 1)
        log_ratios, heights = profile.sample(400, seed=row)
        gaps = profile.log_likelihood(log_ratios) - heights
        assert -1e-7 < gaps.min() < 0.1


def test_em_warns_of_empty_cells():
    forecast, _ = random_forecast(0, zero_counts="em", structure="tan")
    assert any("empty cell" in note for note, rows in forecast.flag_counts().items() if rows)
