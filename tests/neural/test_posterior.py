"""The density, the sampler and its diagnostics, each against something independent."""

import numpy as np
import pytest
from scipy import signal, special, stats

pytest.importorskip("numpyro")

from credal_engine.core.job import Job
from credal_engine.models.families.neural import sampler
from credal_engine.models.families.neural.sampler import (
    PRIORS,
    Posterior,
    log_prior,
    mixing,
    potential,
)
from credal_engine.models.settings.catalog import CATALOG

LAWS = {
    "gaussian": stats.norm(),
    "laplace": stats.laplace(scale=0.5**0.5),
    "student-t": stats.t(4, scale=0.5**0.5),
}
UNITS = CATALOG["hidden_units"].default


@pytest.mark.parametrize("prior", [choice.value for choice in CATALOG["weight_prior"].choices])
def test_each_prior_has_its_density_and_variance_one(prior):
    weights = np.linspace(-9, 9, 37, dtype=np.float32)
    ours = log_prior(np.array(list(PRIORS).index(prior)), weights)
    assert np.asarray(ours) == pytest.approx(LAWS[prior].logpdf(weights), abs=1e-4)
    assert LAWS[prior].var() == pytest.approx(1)


@pytest.mark.parametrize(("rows", "width", "classes"), [(2, 1, 2), (192, 6, 3), (193, 7, 5)])
def test_the_padded_density_is_that_of_the_networks_that_predict(rows, width, classes):
    random = np.random.default_rng(rows)
    inputs, labels = random.normal(size=(rows, width)), random.integers(classes, size=rows)
    posterior = Posterior(inputs, labels, classes, 5, "laplace")
    position = random.standard_normal(posterior.shape.weight_count, np.float32)
    predicted = posterior.networks(position[None]).distributions(inputs)[np.arange(rows), 0, labels]
    expected = -np.log(predicted).sum() - LAWS["laplace"].logpdf(position).sum()
    ours = potential(posterior.shape, posterior.evidence, position)
    assert float(ours) == pytest.approx(expected, rel=1e-5)


def weighted_prior_draws(prior, points, labels, count=60_000):
    """The documented model on one input. The first of the points are those with labels."""
    random = np.random.default_rng(0)

    def draw(*shape):
        return LAWS[prior].rvs((count, *shape), random_state=random)

    outgoing = draw(UNITS, 2)
    signals = np.tanh(2 * points[:, None] * draw(1, UNITS) + draw(1, UNITS))
    chances = special.softmax(4 / UNITS**0.5 * signals @ outgoing + draw(1, 2), axis=2)
    likelihoods = chances[:, np.arange(len(labels)), labels].prod(axis=1)
    return chances[..., 1], outgoing, likelihoods / likelihoods.sum()


@pytest.mark.parametrize("prior", LAWS)
def test_the_sampler_agrees_with_importance_sampling(prior):
    points, labels = np.array([-1.5, -1, -0.2, 0.1, 0.8, 1.4, -4, 4]), np.array([0, 0, 1, 0, 1, 1])
    posterior = Posterior(points[:6, None], labels, 2, UNITS, prior)
    networks, divergences = sampler.sample(posterior, 2, 600, 0, Job())
    drawn = networks.distributions(points[:, None])[..., 1]
    chances, outgoing, weights = weighted_prior_draws(prior, points, labels)
    mean = weights @ chances
    assert np.abs(mean - chances.mean(axis=0)).max() > 0.3  # The rows matter.
    assert drawn.mean(axis=1) == pytest.approx(mean, abs=0.03)
    assert drawn.std(axis=1) == pytest.approx((weights @ (chances - mean) ** 2) ** 0.5, abs=0.03)
    # The share of small weights tells the priors apart: about 0.24, 0.35 and 0.31.
    small = (np.abs(networks.output[:, 1:]) * UNITS**0.5 / 4 < 0.3).mean()
    assert small == pytest.approx(weights @ (np.abs(outgoing) < 0.3).mean(axis=(1, 2)), abs=0.015)
    assert divergences == 0


def test_divergences_count_after_the_warm_up_only(monkeypatch):
    posterior = Posterior(np.array([[-1.0], [1.0]]), np.array([0, 1]), 2, UNITS, "gaussian")
    start, step = sampler._compiled(posterior.shape)

    def overstep(state, evidence):
        tuning = state.adapt_state._replace(step_size=np.float32(100))
        return step(state._replace(adapt_state=tuning), evidence)

    monkeypatch.setattr(sampler, "_compiled", lambda shape: (start, overstep))
    assert sampler.sample(posterior, 2, 10, 0, Job())[1] == 2 * 10 * sampler.THINNING


@pytest.mark.parametrize("memory", [0.0, 0.5, 0.9])
def test_effective_size_of_an_autoregression(memory):
    noise = np.random.default_rng(0).normal(size=(4, 2000, 10))
    r_hats, sizes = mixing(np.exp(signal.lfilter([1], [1, -memory], noise, axis=1)))
    assert sizes.mean() == pytest.approx(8000 * (1 - memory) / (1 + memory), rel=0.12)
    assert r_hats.mean() < 1.02


def test_r_hat_sees_a_chain_apart_a_drift_and_a_standstill():
    traces = np.random.default_rng(0).normal(size=(4, 100, 4))
    traces[0, :, 0] += 2
    traces[..., 1] += np.linspace(0, 3, 100)
    traces[..., 2] = np.arange(4)[:, None]
    traces[..., 3] = 0.5
    r_hats, sizes = mixing(traces)
    assert ((r_hats > 1.15) & np.isfinite(r_hats)).all()
    assert ((sizes >= 1) & (sizes < 50)).all()
