from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist
from scipy.special import log_softmax, softmax
from scipy.stats import multivariate_t

from credal_engine import Settings
from credal_engine.estimators.classifiers import AutoClassifier
from credal_engine.models.families.auto import member as member_module
from credal_engine.models.families.auto.blending import PRIOR_ROWS, Blend, mixture_weights
from credal_engine.models.families.auto.discriminant import FREEDOM, Discriminant
from credal_engine.models.families.auto.kernel_machine import GaussianKernel, LaplacianKernel
from credal_engine.models.families.auto.layers import Perceptron
from credal_engine.models.sharpening import sharpened
from tests.ensemble.tables import fitted, numbers


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_distances(random):
    first, second = (random.normal(size=(n, 5)).astype(np.float32) for n in (3, 40))
    for machine, metric in ((GaussianKernel, "sqeuclidean"), (LaplacianKernel, "cityblock")):
        np.testing.assert_allclose(
            machine.distances(first, second), cdist(first, second, metric), 1e-6
        )


def test_gradients_match_differences(random):
    matrix, labels, weights = random.normal(size=(9, 3)), np.arange(9) % 2, random.random((2, 9))
    flat = random.normal(size=2 * 4 * 5 + 2 * 6 * 2)

    def layers(flat):
        return [flat[:40].reshape(2, 4, 5), flat[40:].reshape(2, 6, 2)]

    def loss(flat):
        first, second = layers(flat)
        hidden = np.maximum(matrix @ first[:, :3] + first[:, 3:], 0)
        logs = log_softmax(hidden @ second[:, :5] + second[:, 5:], axis=2)[:, range(9), labels]
        size = (first[:, :3] ** 2).sum() + (second[:, :5] ** 2).sum()
        return -(weights * logs).sum() / 9 + Perceptron.penalty / 40 * size

    slopes = Perceptron(layers(flat)).gradients(matrix, labels, weights, 20)
    np.testing.assert_allclose(np.concatenate(slopes, None), approx_fprime(flat, loss), atol=1e-5)


def test_the_discriminant_scores_by_student_densities(random):
    labels = np.r_[np.zeros(30, int), np.ones(10, int)]
    points = random.normal(size=(40, 2)) * (1 + labels[:, None]) + labels[:, None]
    groups = [points[labels == c] for c in (0, 1)]
    scatters = [len(group) * np.cov(group.T, bias=True) for group in groups]
    pooled = (sum(scatters) + 0.2 * np.eye(2)) / 40
    expected = [
        multivariate_t(g.mean(0), (s + 4 * pooled) / (len(g) + 4), FREEDOM).pdf(points) * len(g)
        for g, s in zip(groups, scatters, strict=True)
    ]
    scores = Discriminant.of(points, labels, 2, np.arange(2)).scores(points)
    np.testing.assert_allclose(scores[:, 0] - scores[:, 1], np.log(np.divide(*expected)), atol=1e-8)


def test_weights_match_an_optimiser(random):
    likelihoods = random.random((4, 50)) ** [[1], [2], [3], [1]]

    def loss(logits):
        return -np.log(softmax(logits) @ likelihoods).sum() - PRIOR_ROWS * log_softmax(logits).sum()

    best = softmax(minimize(loss, np.zeros(4)).x)
    np.testing.assert_allclose(mixture_weights(likelihoods), best, atol=1e-4)


def test_sharpness_recovers_the_truth_but_is_never_certain(random):
    scores = random.normal(size=(5000, 3))
    labels = (2 * scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    assert sharpened(scores, labels, (0.1, 100))[0] == pytest.approx(2, rel=0.07)
    flawless, _ = sharpened(np.tile([1.0, 0], (8, 1)), np.zeros(8, int), (0.1, 100))
    assert softmax([flawless, 0])[0] == pytest.approx(0.95, abs=0.001)


def test_the_blend_follows_the_member_that_knows(random):
    truth = random.dirichlet(np.ones(3), 2000)
    labels = random.multinomial(1, truth).argmax(axis=1)
    opinions = np.stack([softmax(3 * np.log(truth), axis=1), random.dirichlet(np.ones(3), 2000)])
    blend = Blend.fit(opinions, labels, len(labels))
    assert blend.weights[0] > 0.9 and blend.powers[0] < 0.6
    assert np.abs(blend.apply(opinions) - truth).mean() < 0.05
    assert np.abs(replace(blend, powers=np.ones(2)).apply(opinions) - truth).mean() > 0.1


@pytest.mark.parametrize("checked", [3000, 60])
@pytest.mark.usefixtures("quick_auto")
def test_no_member_is_judged_on_rows_that_it_saw(random, monkeypatch, checked):
    """With random labels and many columns, any leak shows as accuracy above chance."""
    monkeypatch.setattr(member_module, "MAX_CHECKED", checked)
    rows, labels = numbers(*random.normal(size=(60, 300))), np.arange(300) % 2
    model = fitted(rows, labels, Settings(model="auto"))
    assert model.checked_rows == min(checked, 300) and model.accuracies.max() < 0.7


def test_weights_go_to_the_members_that_can_draw_the_boundary(random):
    points = random.normal(size=(300, 2))
    weights = AutoClassifier().fit(points, points.prod(axis=1) > 0).weights_
    assert sum(weights.values()) == pytest.approx(1) and weights["network"] < 0.02
