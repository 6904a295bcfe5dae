from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from credal_engine import AutoClassifier, ForestClassifier, InputError, NeuralClassifier
from credal_engine.core.job import UNWATCHED
from credal_engine.models.families.auto import family_members, layers
from credal_engine.models.families.auto.discriminant import Discriminant
from credal_engine.models.families.auto.member import Task
from credal_engine.models.families.auto.model import MEMBERS, TRAINED
from tests.roles.synthetic_tables import dataset_of, drifting, subjects


@pytest.fixture(autouse=True)
def small_members(monkeypatch):
    monkeypatch.setattr(family_members, "tree_count", lambda rows: 18)
    monkeypatch.setattr(layers, "_STEP_LIMITS", (100, 100))


@pytest.mark.parametrize(
    ("frame", "roles"),
    [(subjects(60), {"group": "subject"}), (drifting(50), {"order": "day"})],
    ids=["groups", "order"],
)
def test_no_member_of_the_automatic_model_is_flattered_by_a_leak(frame, roles):
    data = dataset_of(frame, **roles).rows_with_labels()
    task = Task.of(data, 0)
    for name in TRAINED:
        _, unseen = MEMBERS[name].kind.fit(task, UNWATCHED)
        assert (unseen.argmax(axis=1) == data.labels[task.checked]).mean() < 0.7, name
    leaky = Task.of(replace(data, groups=None, order=None), 0)
    _, unseen = MEMBERS["extra"].kind.fit(leaky, UNWATCHED)
    assert (unseen.argmax(axis=1) == data.labels[leaky.checked]).mean() > 0.9


@pytest.mark.parametrize(
    "model",
    [
        ForestClassifier(trees=20),
        ForestClassifier(trees=5, members="extra-trees", leaf_rows=5),
        ForestClassifier(trees=20, members="credal-trees"),
        AutoClassifier(),
    ],
    ids=repr,
)
def test_only_the_weights_tell_the_classes_apart(model):
    X = pd.DataFrame({"x": list("ppqq") * 25})
    model.fit(X, list("abab") * 25, sample_weight=[9, 1, 1, 3] * 25)
    assert model.predict_proba(X[1:3])[:, 0] == pytest.approx([0.9, 0.25], abs=0.06)


def test_weights_of_one_change_nothing():
    frame, model = subjects(10), ForestClassifier(trees=3)
    X, y = frame[list("abc")], frame["y"]
    plain = model.fit(X, y).predict_proba(X + 0.3)
    assert np.array_equal(model.fit(X, y, np.ones(50)).predict_proba(X + 0.3), plain)


def test_the_discriminant_weighs_rows_as_copies():
    random = np.random.default_rng(0)
    points, labels, weights = random.normal(size=(24, 2)), np.arange(24) % 2, np.arange(1, 25) % 4
    rows = np.arange(24).repeat(weights)
    by_weight = Discriminant.of(points, labels, 2, np.arange(2), weights * 1.0)
    by_copies = Discriminant.of(points[rows], labels[rows], 2, np.arange(2))
    assert by_weight.scores(points) == pytest.approx(by_copies.scores(points))


def test_the_neural_posterior_weighs_rows_as_copies():
    pytest.importorskip("numpyro")
    from credal_engine.models.families.neural.sampler import Posterior, potential

    random = np.random.default_rng(0)
    points, labels, weights = random.normal(size=(9, 2)), np.arange(9) % 3, np.arange(9) % 4 + 1
    rows = np.arange(9).repeat(weights)
    both = (
        Posterior(points, labels, 3, 4, "gaussian", weights * 1.0),
        Posterior(points[rows], labels[rows], 3, 4, "gaussian"),
    )
    position = random.normal(size=both[0].shape.weight_count)
    first, second = (float(potential(each.shape, each.evidence, position)) for each in both)
    assert first == pytest.approx(second, rel=1e-5)
    with pytest.raises(InputError, match="at most 10,000 cases"):
        NeuralClassifier().fit(points, labels, sample_weight=weights * 1000)
