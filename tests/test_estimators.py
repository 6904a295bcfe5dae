import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import credal_engine
from credal_engine import AodeClassifier, InputError, NetworkClassifier, u65_scorer, u80_scorer
from tests.support import SAMPLES


@parametrize_with_checks([NetworkClassifier(), AodeClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_frames_with_text_and_gaps():
    frame = pd.read_csv(SAMPLES / "penguins.csv")
    labels = frame.pop("species").mask(np.arange(len(frame)) < 3)
    model = NetworkClassifier().fit(frame, labels)
    assert model.classes_.tolist() == ["Adelie", "Chinstrap", "Gentoo"]
    assert "island" in model.graph_.children("species")
    assert (model.predict(frame.iloc[:, ::-1]) == labels).mean() > 0.95
    model.set_params(alpha=0.01)
    assert (model.predict_set(frame) == (model.predict_plausibility(frame) >= 0.01)).all()
    with pytest.raises(InputError, match="fitted again"):
        model.set_params(structure="naive").predict(frame)


def test_every_public_name_exists():
    assert all(callable(getattr(credal_engine, name)) for name in credal_engine.__all__)


def test_describe_loads_no_qt_compiler_or_scikit_learn():
    script = (
        "import sys; from credal_engine.cli.main import main; main(['describe', sys.argv[1]]);"
        "sys.exit(' '.join({'PySide6', 'numba', 'sklearn'} & set(sys.modules)) or None)"
    )
    done = subprocess.run([sys.executable, "-c", script, SAMPLES / "wine.csv"], capture_output=True)
    assert done.returncode == 0, done.stderr


def test_pipelines_and_searches_score_sets():
    X, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), NetworkClassifier())
    grid = {"networkclassifier__alpha": [1e-9, 0.5]}
    search = GridSearchCV(pipeline, grid, scoring=u65_scorer, cv=3).fit(X, y)
    assert search.best_params_ == {"networkclassifier__alpha": 0.5}
    sets = NetworkClassifier().fit(X, y).predict_set(X)
    d = sets[np.arange(150), y] / sets.sum(axis=1)
    assert u65_scorer(search, X, y) == pytest.approx(np.mean(1.6 * d - 0.6 * d**2))
    assert u80_scorer(search, X, y) == pytest.approx(np.mean(2.2 * d - 1.2 * d**2))


def test_a_classifier_chooses_its_own_caution():
    X, y = load_iris(return_X_y=True)
    model = NetworkClassifier(coverage=0.99).fit(X, y)
    assert 0 < model.caution_ < 0.5
    assert (model.predict_set(X) == (model.predict_plausibility(X) >= model.caution_)).all()


def test_a_tree_chooses_its_own_caution():
    X, y = load_iris(return_X_y=True)
    model = credal_engine.TreeClassifier(estimator="idm", coverage=0.98).fit(X, y)
    by_hand = credal_engine.TreeClassifier(split_s=1, s=model.caution_).fit(X, y)
    assert model.caution_ > 1
    assert (model.predict_set(X) == by_hand.predict_set(X)).all()


def test_a_forest_chooses_its_own_caution():
    X, y = load_iris(return_X_y=True)
    model = credal_engine.ForestClassifier(trees=20, coverage=0.98).fit(X, y)
    by_hand = credal_engine.ForestClassifier(trees=20, alpha=model.caution_).fit(X, y)
    assert model.caution_ != 0.5
    assert (model.predict_set(X) == by_hand.predict_set(X)).all()


def test_unseen_levels_give_a_warning():
    X = pd.DataFrame({"wet": [True, False] * 5})
    model = NetworkClassifier().fit(X, ["a", "b"] * 5)
    with pytest.warns(UserWarning, match="10 rows: wet: unseen level"):
        model.predict(X.assign(wet="damp"))
    assert model.predict(X.astype(int)).tolist() == ["a", "b"] * 5


def test_a_frames_numbers_are_not_spelled_out(monkeypatch):
    spelled = []
    monkeypatch.setattr(
        "credal_engine.data.columns.values.number_text", lambda x: spelled.append(x) or str(x)
    )
    random = np.random.default_rng(0)
    NetworkClassifier().fit(random.normal(size=(5000, 2)), random.integers(2, size=5000))
    assert len(spelled) < 1000


def test_a_counted_network_takes_the_naive_credal_estimator_without_a_new_fit(credal):
    X, y = load_iris(return_X_y=True)
    model = NetworkClassifier(structure="naive", estimator="idm").fit(X, y)
    fresh = NetworkClassifier(estimator="ncc").fit(X, y)
    assert (model.set_params(estimator="ncc").predict_set(X) == fresh.predict_set(X)).all()
    wine = SAMPLES / "wine.csv"
    credal("train", wine, "--structure=naive", "--estimator=idm", "-o", "idm.credal")
    credal("train", wine, "--estimator=ncc", "-o", "ncc.credal")
    changed = credal("predict", "idm.credal", wine, "--estimator=ncc").frame
    assert changed.equals(credal("predict", "ncc.credal", wine).frame)
