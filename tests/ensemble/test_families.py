"""What forests and the automatic model must do on any table."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from credal_engine import Settings, prepare, read_table, save_model, train
from credal_engine.core.errors import Cancelled
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Variable
from credal_engine.estimators.classifiers import AutoClassifier, ForestClassifier
from credal_engine.models.families.forest.packed import PackedTrees
from credal_engine.models.stored import Stored
from credal_engine.predicting.fold import Fold
from tests.builders import categorical
from tests.ensemble.tables import fitted, mixed, numbers
from tests.support import SAMPLES, drawn_at_random

pytestmark = pytest.mark.usefixtures("quick_auto")

FAMILIES = {
    "forest": Settings(model="forest", trees=10),
    "extra hull": Settings(model="forest", members="extra-trees", trees=10, aggregate="hull"),
    "credal votes": Settings(model="forest", members="credal-trees", trees=10, aggregate="votes"),
    "auto": Settings(model="auto"),
}


@pytest.fixture(params=FAMILIES)
def settings(request):
    return FAMILIES[request.param]


def probabilities(model, rows, settings):
    return model.beliefs(rows, settings.options, UNWATCHED).probabilities


def reopened(model, rows, classes, change=lambda arrays: None):
    stored = model.store()
    arrays = {name: array.copy() for name, array in stored.arrays.items()}
    change(arrays)
    stored = Stored(json.loads(json.dumps(stored.facts)), arrays)
    return type(model).restore(stored, rows.variables, categorical("y", classes))


def test_learns_and_is_the_same_again_pickled_or_reopened(settings):
    (rows, labels), (new, truth) = mixed(0, 300), mixed(1, 300)
    model = fitted(rows, labels, settings)
    expected = probabilities(model, new, settings)
    assert (expected.argmax(axis=1) == truth).mean() > 0.75
    again = fitted(rows, labels, settings)
    for twin in (again, pickle.loads(pickle.dumps(model)), reopened(model, rows, 3)):
        np.testing.assert_array_equal(probabilities(twin, new, settings), expected)
    other = fitted(rows, labels, settings.replace(model_seed=1))
    assert (probabilities(other, new, settings) != expected).any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([1], [0]),
        ([1, 2, 3], [0, 0, 0]),
        ([1, 2], [0, 1]),
        ([5, 5, 5, 5], [0, 1, 0, 1]),
        ([np.nan] * 4, [0, 1, 0, 1]),
        ([1e300, -1e300, 1e-300, 0], [0, 1, 0, 1]),
        (range(60), range(60)),
    ],
)
def test_degenerate_tables(settings, values, labels):
    rows, classes = numbers(values), max(labels) + 1
    model = reopened(fitted(rows, np.array(labels), settings), rows, classes)
    beliefs = model.beliefs(numbers([0, np.nan, 1e308]), settings.options, UNWATCHED)
    np.testing.assert_allclose(beliefs.probabilities.sum(axis=1), 1)
    fold = Fold(model, Variable("class", "categorical"), np.arange(3), beliefs=beliefs)
    assert fold.credal_sets(np.arange(3), settings).maximal(1 - np.eye(classes)).any(1).all()
    assert fold.credal_sets(np.arange(0), settings).intervals()[0].shape == (
        0,
        classes,
    )
    assert probabilities(model, numbers([]), settings).shape == (0, classes)


@pytest.mark.parametrize(("origin", "unit"), [(0, 1e-12), (1.7e12, 1)])
def test_the_unit_of_a_number_does_not_matter(settings, origin, unit):
    values = np.arange(100.0)
    rows, labels = numbers(origin + unit * values), (values >= 50).astype(int)
    guesses = probabilities(fitted(rows, labels, settings), rows, settings).argmax(axis=1)
    assert (guesses == labels).mean() > 0.9


def test_cancel(settings):
    job = Job(lambda done, phrase: job.cancel())
    with pytest.raises(Cancelled):
        fitted(*mixed(0, 300), settings.replace(trees=300), job)


@pytest.mark.parametrize("family", ["forest", "auto"])
def test_damaged_arrays_are_refused(family):
    rows, labels = mixed(0, 60)
    model = fitted(rows, labels, FAMILIES[family])
    prefix = "forest/" if family == "auto" else ""
    damages = [("roots", 0, -1), ("asks", 0, 99), ("to_low", 0, 0), ("to_high", -1, 200)]
    damages += [("classes", 0, 3), ("entries", -1, 200), ("shares", 0, np.nan), ("cuts", 0, np.nan)]
    for name, at, value in damages:

        def damage(arrays, name=name, at=at, value=value):
            arrays[prefix + name][at] = value

        with pytest.raises(ValueError, match="trees do not fit"):
            reopened(model, rows, 3, damage)
    for name in (prefix + each for each in ("cuts", "gaps_go_low", "entries")):
        with pytest.raises(ValueError, match="trees do not fit"):
            reopened(model, rows, 3, lambda arrays, n=name: arrays.update({n: arrays[n][:1]}))


def test_saved_models_predict_without_scikit_learn(tmp_path):
    data = SAMPLES / "penguins.csv"
    for name in ("forest", "auto"):
        save_model(train(prepare(read_table(data), ["species"]), FAMILIES[name]), tmp_path / name)
    script = (
        "import sys; from credal_engine import load_model, read_table\n"
        "for path in sys.argv[2:]: load_model(path).predict(read_table(sys.argv[1]))\n"
        "sys.exit('sklearn' in sys.modules)"
    )
    command = [sys.executable, "-c", script, data, tmp_path / "forest", tmp_path / "auto"]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, done.stderr


@parametrize_with_checks(
    [ForestClassifier(trees=10), AutoClassifier()], expected_failed_checks=drawn_at_random
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("at", "value"), [((0, 0), 99), ((0, 1), 0), ((0, 3), 10**8), ((-1, 2), 10**8)]
)
def test_damaged_nodes_of_an_older_file_are_refused(at, value):
    plain = fitted(*mixed(0, 60), FAMILIES["forest"]).trees
    arrays = {name: array.copy() for name, array in vars(plain.trees).items()}
    PackedTrees(**arrays).checked(plain.design.width, 3)
    arrays["nodes"][at] = value
    with pytest.raises(ValueError, match="trees do not fit"):
        PackedTrees(**arrays).checked(plain.design.width, 3)
