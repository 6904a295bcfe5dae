"""The numerical parts, each against something independent."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import expit, log_softmax, softmax
from sklearn.gaussian_process.kernels import Matern

from credal_engine.core.job import UNWATCHED
from credal_engine.models.families.network.conditional.basis import Basis
from credal_engine.models.families.network.conditional.choosing import Chooser, Limits
from credal_engine.models.families.network.conditional.columns import FunctionKind
from credal_engine.models.families.network.conditional.fitting import fit, maximise, sharpened
from credal_engine.models.families.network.conditional.likelihood import ConditionalLikelihood
from credal_engine.models.families.network.conditional.model import ConditionalBeliefs
from credal_engine.models.families.network.conditional.remainder import Remainder
from credal_engine.models.families.network.conditional.residuals import Residuals
from credal_engine.models.families.network.conditional.sample import RowSample
from credal_engine.models.families.network.conditional.sums import Sums
from credal_engine.models.families.network.conditional.training import Training
from tests.conditional.tables import drawn, mixed, table


def sample_of(data):
    return RowSample.of(data, range(len(data.variables)), UNWATCHED)


def columns_alone(data, rounds=1):
    sample = sample_of(data)
    chooser = Chooser(data, range(len(data.variables)), Limits.of(sample.classes))
    columns = chooser.columns(range(len(data.variables)), sample, UNWATCHED)
    likelihood = ConditionalLikelihood(Basis(columns), sample, UNWATCHED)
    return fit(likelihood, None, rounds, UNWATCHED), likelihood


def plain_matrix(basis, data):
    """Rows × functions, dense and in double precision."""
    design = basis.design(data, np.arange(len(data)))
    rare = [] if design.rare is None else [design.rare.toarray()]
    return np.vstack([design.dense, *rare]).T.astype(float)


def penalised_loss(flat, matrix, data, priors):
    coefficients = flat.reshape(-1, matrix.shape[1])
    logs = log_softmax(matrix @ coefficients.T, axis=1)
    weights = np.ones(len(data)) if data.weights is None else data.weights
    truth = np.eye(len(coefficients))[data.labels]
    loss = (coefficients**2 / priors).sum() / 2 - weights @ (truth * logs).sum(axis=1)
    slope = (np.exp(logs) - truth).T * weights @ matrix + coefficients / priors
    return loss, slope.ravel()


def optimum(matrix, data, priors):
    start = np.zeros(len(data.target.levels) * len(priors))
    options = {"ftol": 1e-14, "gtol": 1e-7, "maxiter": 5000}
    task = (matrix, data, priors)
    return minimize(penalised_loss, start, task, "L-BFGS-B", jac=True, options=options)


def two_class_hessian(matrix, difference, variances):
    """Of the coefficients of the log odds, whose prior variances are twice each class's."""
    p = expit(matrix @ difference)
    return matrix.T * (p * (1 - p)) @ matrix + np.diag(1 / (2 * variances))


@pytest.mark.parametrize("classes", [2, 4])
def test_the_fit_agrees_with_a_general_optimiser(classes):
    data = mixed(300, classes)
    data = replace(data, weights=np.random.default_rng(0).uniform(0.5, 2, len(data)))
    basis = Training(data, range(5), None, True, {}).run(UNWATCHED).full.basis
    assert set(basis.kinds) >= set(FunctionKind) - {FunctionKind.DETAIL}
    assert len(basis.blocks) > basis.width
    likelihood, matrix = (
        ConditionalLikelihood(basis, sample_of(data), UNWATCHED),
        plain_matrix(basis, data),
    )
    ours = fit(likelihood, None, 2, UNWATCHED)
    theirs = optimum(matrix, data, ours.priors)
    assert penalised_loss(ours.coefficients, matrix, data, ours.priors)[0] < theirs.fun + 0.1
    closer = maximise(likelihood, ours.coefficients, ours.priors, ours.covariance, 1e-6, UNWATCHED)
    np.testing.assert_allclose(closer.ravel(), theirs.x, atol=0.01)


def test_two_classes_have_the_variance_of_the_exact_curvature():
    data = mixed(300, 2)
    data = replace(data, variables=data.variables[:4])
    found, _ = columns_alone(data)
    matrix = plain_matrix(found.basis, data)
    hessian = two_class_hessian(matrix, 2 * found.coefficients[0], found.priors)
    exact = np.einsum("rf,fg,rg->r", matrix, np.linalg.inv(hessian), matrix)
    _, variance = Sums(found, found, False, 300).scores(data, np.arange(300))
    np.testing.assert_allclose(variance, exact, rtol=0.01)


def test_more_classes_have_about_the_variance_of_the_exact_curvature():
    data = mixed(600, 4)
    found, _ = columns_alone(data)
    matrix = plain_matrix(found.basis, data)
    p = softmax(matrix @ found.coefficients.T, axis=1)
    weights = p[:, :, None] * (np.eye(4) - p[:, None])
    hessian = np.block([[matrix.T * weights[:, c, d] @ matrix for d in range(4)] for c in range(4)])
    covariance = np.linalg.inv(hessian + np.diag(np.tile(1 / found.priors, 4)))
    order = np.argsort(-p, axis=1)
    signs = np.eye(4)[order[:, 0]] - np.eye(4)[order[:, 1]]
    contrasts = (signs[:, :, None] * matrix[:, None]).reshape(600, -1)
    exact = (contrasts @ covariance * contrasts).sum(axis=1)
    _, variance = Sums(found, found, False, 600).scores(data, np.arange(600))
    low, middle, high = np.quantile(np.sqrt(variance / exact), [0.02, 0.5, 0.98])
    assert 0.8 < low < high < 1.25
    assert middle == pytest.approx(1, abs=0.07)


@pytest.mark.parametrize(("size", "slack"), [(60, 0.06), (400, 0.015)])
@pytest.mark.parametrize("alpha", [0.5, 0.147])
def test_the_cut_ends_near_those_of_the_exact_profile_likelihood(size, slack, alpha):
    random = np.random.default_rng(size)
    x, kind = random.normal(size=size), random.integers(3, size=size)
    data = table({"x": x, "kind": kind}, drawn(random, x + kind - 1))
    found, _ = columns_alone(data)
    matrix, signs = plain_matrix(found.basis, data), 1 - 2 * data.labels

    def loss(difference):
        fit = np.logaddexp(0, -signs * (matrix @ difference)).sum()
        return fit + (difference**2 / (2 * found.priors)).sum() / 2

    best = minimize(loss, np.zeros(matrix.shape[1]))

    def beyond_cut(log_odds, row):
        fixed = {"type": "eq", "fun": lambda difference: row @ difference - log_odds}
        return minimize(loss, best.x, constraints=fixed).fun - best.fun + np.log(alpha)

    scores, variance = Sums(found, found, False, size).scores(data, np.arange(6))
    beliefs = ConditionalBeliefs(softmax(scores.T, axis=1), variance, size)
    lower, upper = beliefs.credal_sets(np.arange(6), alpha).intervals()
    for row, *ours in zip(matrix, lower[:, 0], upper[:, 0], strict=False):
        top = row @ best.x
        ends = [brentq(beyond_cut, top, top + reach, (row,), 1e-3) for reach in (-8, 8)]
        np.testing.assert_allclose(ours, expit(ends), atol=slack)


def log_evidence(matrix, data, priors):
    """Laplace's approximation of the marginal likelihood, for two classes."""
    best = optimum(matrix, data, priors)
    hessian = two_class_hessian(matrix, 2 * best.x[: len(priors)], priors)
    return -best.fun - np.linalg.slogdet(hessian * 2 * priors)[1] / 2


@pytest.mark.parametrize("spread", [0.4, 1.2])
def test_a_prior_variance_nears_the_top_of_the_marginal_likelihood(spread):
    random = np.random.default_rng(0)
    level = random.integers(30, size=2000)
    data = table({"level": level}, drawn(random, random.normal(0, spread, 30)[level]))
    found, _ = columns_alone(data, rounds=3)
    matrix = plain_matrix(found.basis, data)

    def badness(log):
        return -log_evidence(matrix, data, np.r_[found.priors[0], np.full(29, np.exp(log))])

    best = minimize_scalar(badness, bounds=(-6, 2), options={"xatol": 0.02})
    assert badness(np.log(found.priors[1])) < best.fun + 2


def test_a_gain_foretells_the_rise_of_the_marginal_likelihood():
    random = np.random.default_rng(0)
    x, hidden = random.normal(size=(2, 1500))
    data = table({"x": x}, drawn(random, x + 0.4 * hidden))
    found, likelihood = columns_alone(data)
    matrix, extra = plain_matrix(found.basis, data), hidden + x
    without = log_evidence(matrix, data, found.priors)
    rises = [
        log_evidence(np.c_[matrix, extra], data, np.r_[found.priors, prior]) - without
        for prior in (0.01, 0.1, 1)
    ]
    block = extra[None, likelihood.sample.positions].astype(np.float32)
    gain = Residuals(found, likelihood, UNWATCHED).gain(block, 0.1, is_smooth=True)
    assert gain > 10
    assert gain == pytest.approx(np.log(np.mean(np.exp(rises))), rel=0.1)


def test_the_sharpness_is_about_that_of_really_leaving_each_row_out():
    random = np.random.default_rng(1)
    level = random.integers(12, size=90)
    data = table({"level": level, "x": random.normal(size=90)}, level % 2)
    found, likelihood = columns_alone(data)
    matrix, margins = plain_matrix(found.basis, data), []
    for row in range(90):
        rest = replace(data, weights=np.arange(90) != row)
        scores = optimum(matrix, rest, found.priors).x.reshape(2, -1) @ matrix[row]
        margins.append(2 * scores[data.labels[row]])
    exact = minimize_scalar(
        lambda log: np.logaddexp(0, -np.exp(log) * np.array(margins)).sum() + 2 * log**2
    )
    sharp = sharpened(found, likelihood, UNWATCHED).coefficients
    assert exact.x > 0.15
    np.testing.assert_allclose(sharp, found.coefficients * np.exp(exact.x), rtol=0.06)


def test_the_remainder_reproduces_a_matern_kernel_at_its_centres():
    centres, points = np.random.default_rng(0).normal(size=(2, 4, 200)).astype(np.float32)
    remainder = Remainder(np.arange(4), np.ones(4, np.float32), centres)
    products = remainder.functions(centres).T @ remainder.functions(points)
    np.testing.assert_allclose(products, Matern(nu=2.5)(centres.T, points.T), atol=0.005)


def test_a_sample_keeps_small_classes_and_heavy_rows_and_makes_up_for_the_rest():
    random = np.random.default_rng(0)
    labels, weights = np.repeat([0, 1, 2], [9000, 900, 100]), np.ones(10_000)
    weights[:3] = 1000
    thin = sample_of(table({"x": random.normal(size=10_000)}, labels, weights)).thinned(1100)
    assert len(thin) <= 1100
    assert {0, 1, 2, *range(9900, 10_000)} <= set(thin.positions)
    cases = np.bincount(thin.labels, thin.weights) / np.exp(thin.offsets)
    np.testing.assert_allclose(cases, np.bincount(labels, weights), rtol=0.005)
