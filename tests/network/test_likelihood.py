import itertools

import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar
from scipy.special import logsumexp, xlogy

from credal_engine.credal_sets.counts import Counts
from credal_engine.credal_sets.likelihood_cut import LikelihoodCuts, plausibility
from credal_engine.credal_sets.profile import PairProfile
from credal_engine.explaining.explanation import Explanation
from tests.builders import forecast_of, random_dag, random_table


class WholeNetwork:
    """Every parameter of a DAG as a logit, with no use of the engine's counts or formulas."""

    def __init__(self, dag, data, sizes):
        self.families = [[*dag.parents(node), node] for node in dag.nodes]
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
        return sum(table[tuple(row[name] for name in family)] for family, table in pairs)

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

    def lower_probability(self, row, c, classes, alpha):
        def log_posterior(z):
            joints = [self.log_joint(z, row, label) for label in range(classes)]
            return joints[c] - logsumexp(joints)

        floor = self.log_likelihood(self.start) + np.log(alpha)
        return np.exp(self.optimise(log_posterior, lambda z: self.log_likelihood(z) - floor))


def full_problem(seed, classes):
    """Every cell has a row, so that the optimum lies inside the space of logits."""
    random = np.random.default_rng(seed)
    codes, labels = random_table(random, 30, [2, 2, 2], classes)
    every = np.array(list(itertools.product(range(2), range(2), range(2), range(classes))))
    codes, labels = np.r_[codes, every[:, :3]], np.r_[labels, every[:, 3]]
    dag, query = random_dag(random, 3), random.integers(2, size=3)
    data = {f"x{m}": codes[:, m] for m in range(3)} | {"y": labels}
    network = WholeNetwork(dag, data, dict.fromkeys(data, 2) | {"y": classes})
    fitted = forecast_of(
        codes, labels, [query], [2, 2, 2], classes, structure=dag, zero_counts="none"
    )
    return network, {f"x{m}": query[m] for m in range(3)}, *fitted


@pytest.mark.parametrize("seed", range(6))
def test_plausibility_agrees_with_constrained_optimisation_on_mixed_graphs(seed):
    network, row, forecast, _ = full_problem(seed, 3)
    expected = [
        min(network.critical_alpha(row, u, v) for u in range(3) if u != v) for v in range(3)
    ]
    assert forecast.plausibility[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("seed", "classes"), [(0, 2), (1, 2), (2, 3)])
def test_intervals_are_exact_for_two_classes_and_outer_for_more(seed, classes):
    network, row, forecast, settings = full_problem(seed, classes)
    exact = np.array([network.lower_probability(row, c, classes, 0.5) for c in range(classes)])
    lower, upper = forecast.intervals(settings)
    if classes == 2:
        assert lower[0] == pytest.approx(exact, abs=1e-5)
        assert upper[0] == pytest.approx(1 - exact[::-1], abs=1e-5)
    assert (lower[0] <= exact + 1e-5).all()


def random_counts(random, rows, classes, features, scale):
    n = random.integers(0, scale + 1, (rows, classes))
    total = random.integers(0, scale + 1, (rows, classes, features))
    hit = random.binomial(total, random.uniform(0.3, 1, (rows, 1, features)))
    return Counts(n * 1.0, hit * 1.0, total * 1.0, np.full(features, 2.0))


def dual(counts, row, u, v):
    def f(c, t):
        n, hit, total = (a[row, c] + t for a in (counts.n, counts.hit, counts.total))
        return xlogy(n, n) + (xlogy(hit, hit) - xlogy(total, total)).sum()

    room = min(counts.n[row, u], counts.hit[row, u].min())
    return lambda t: f(u, t) - f(u, 0) + f(v, -t) - f(v, 0), -room


def least(function, low, high):
    inside = minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-11}).fun
    return min(inside, function(low), function(high))


@pytest.mark.parametrize(("features", "scale"), [(1, 3), (4, 6), (8, 40), (500, 2000)])
def test_kernels_agree_with_a_general_search_on_the_dual(features, scale):
    counts = random_counts(np.random.default_rng(features), 40, 3, features, scale)
    critical = LikelihoodCuts(counts, 0.5).critical_alphas(np.zeros(3))
    for row, u, v in itertools.product(range(40), range(3), range(3)):
        g, a = dual(counts, row, u, v)
        if u != v:
            assert critical[row, u, v] == pytest.approx(np.exp(least(g, a, 0)), abs=1e-6)
        if u != v and a < 0 and row < 15:
            one = Counts(counts.n[[row]], counts.hit[[row]], counts.total[[row]], counts.levels)
            lowest = -least(lambda t, g=g: (np.log(0.3) - g(t)) / t, a, a * 1e-7)
            assert PairProfile(one, u, v).cut(0.3)[0] == pytest.approx(lowest, abs=1e-5)


@pytest.mark.parametrize("scale", [5, 50, 5000, 10**7])
@pytest.mark.parametrize("smooth", [0, 0.01])
def test_shortcuts_never_change_a_plausibility(scale, smooth):
    random = np.random.default_rng(scale)
    raw = random_counts(random, 400, 6, 5, scale)
    counts = Counts(raw.n + smooth, raw.hit + smooth, raw.total + 2 * smooth, raw.levels)
    log_costs = random.normal(0, 0.3, 6)
    expected = LikelihoodCuts(counts, 0.5).critical_alphas(log_costs).min(axis=1)
    np.testing.assert_allclose(plausibility(counts, log_costs), expected, atol=2e-9)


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
    given = {"structure": random_dag(random, 4)} | given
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
