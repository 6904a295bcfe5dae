"""Labels such as A|B: how they are read, and what a model learns from them."""

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
from scipy.special import softmax

from benchmarks.expert import figures, set_problem
from credal_engine import ColumnEdit, NetworkClassifier, Plan, Settings, prepare, u65_scorer
from credal_engine.core.job import UNWATCHED
from credal_engine.data.label_sets import classes_among
from credal_engine.data.review import Review
from credal_engine.data.table import table_from_frame
from credal_engine.models.families.network.conditional.basis import Basis
from credal_engine.models.families.network.conditional.columns import Number
from credal_engine.models.families.network.conditional.fitting import fit
from credal_engine.models.families.network.conditional.likelihood import ConditionalLikelihood
from credal_engine.models.families.network.conditional.sample import RowSample
from credal_engine.predicting.training.label_drawing import with_labels_drawn
from credal_engine.predicting.training.own_decisions import rows_to_learn, with_decisions


def dataset_of(frame, **edits):
    return prepare(table_from_frame(frame), ["y"], edits, independent_rows=True)


def small(rows=200):
    return set_problem(0, "random")[0][:rows]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("a b a|b", "a b"),
        ("a b c A|c b|a|c", "a b c"),
        ("a b x|y", "a b x|y"),
        ("a b a|z a|b", "a b a|z"),
        ("a b a|b a|c b|c", "a b c"),
        ("a b a|other b|other", "a b a|other b|other"),
        ('a x|y a|"x|y"', "a x|y"),
        ("a b | a| a||b", "a b | a| a||b"),
    ],
)
def test_which_labels_are_classes(labels, classes):
    assert classes_among(labels.split()) == classes.split()


def fitted_on_two_columns(frame):
    """Give the fit, its functions × rows, and the classes × rows that the labels allow."""
    data = with_labels_drawn(dataset_of(frame).rows_with_labels(), Settings(), UNWATCHED)
    sample = RowSample.of(data, [0, 1], UNWATCHED)
    basis = Basis(tuple(Number.fit(k, sample, 2) for k in (0, 1)))
    found = fit(ConditionalLikelihood(basis, sample, UNWATCHED), None, 0, UNWATCHED)
    allowed = np.array([[c in label for label in frame["y"]] for c in "ABCD"])
    return found, basis.design(data, np.arange(len(data))), allowed


def test_the_fit_is_the_top_of_the_sets_likelihood():
    found, design, allowed = fitted_on_two_columns(small())

    def loss(flat):
        own = flat.reshape(4, -1)
        chances = (softmax(own @ design.dense, axis=0) * allowed).sum(axis=0)
        return (own**2 / found.priors).sum() / 2 - np.log(chances).sum()

    best = scipy.optimize.minimize(loss, np.zeros(found.coefficients.size))
    assert loss(found.coefficients.ravel()) == pytest.approx(best.fun, abs=0.1)


@pytest.mark.parametrize("settings", [{}, {"estimator": "likelihood"}, {"model": "tree"}])
def test_many_sets_beat_a_few_plain_labels(settings):
    frame, *test = set_problem(0, "random")
    few, all_of_them = (figures(own, *test, **settings) for own in (frame[:40], frame))
    assert all_of_them["accuracy"] > few["accuracy"] + 0.05


def test_sets_that_never_part_two_classes_leave_them_in_doubt():
    frame, *test = set_problem(1, "fixed")
    found, design, _ = fitted_on_two_columns(frame)
    chances = softmax(found.coefficients @ design.dense, axis=0)
    if_plain = np.diag(np.tile(1 / found.priors, 4))
    for p, x in zip(chances.T, design.dense.T, strict=True):
        if_plain += np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x))
    a_less_b = np.kron([[1], [-1], [0], [0]], design.dense)
    least = (a_less_b * np.linalg.solve(if_plain, a_less_b)).sum(axis=0)
    assert np.median(found.covariance.variances(design)[:2].sum(axis=0) / least) > 3
    assert figures(frame, *test)["holds"] >= 0.9


@pytest.mark.parametrize("more", [[], ["--coverage", 0.8], ["--model", "aode", "--weight", "n"]])
def test_such_rows_train_and_are_not_scored(credal, more):
    small().assign(n=np.resize([1, 3], 200)).to_csv("a.csv", index=False)
    done = credal("evaluate", "a.csv", "--target", "y", "--folds", 2, "-o", "p.csv", *more)
    assert "(160 rows) as one of those classes" in done.err
    export = pd.read_csv("p.csv").fillna("")
    assert [name[-1] for name in export if name.startswith("probability:")] == list("ABCD")
    assert export["notes"].str.contains("one of several classes").tolist() == [0] * 40 + [1] * 160


def test_a_new_file_with_sets_has_no_new_class(credal):
    small().to_csv("a.csv", index=False)
    credal("train", "a.csv", "--target", "y", "-o", "m.credal")
    done = credal("predict", "m.credal", "a.csv")
    assert done.status == 0 and "never" not in done.err and "A|B" not in done.err


def test_sets_of_a_tested_group_stay_out_of_its_training():
    frame = small().assign(site=np.arange(200) % 10)
    data = dataset_of(frame, site=ColumnEdit(role="group")).rows_with_labels()
    for split in Plan(5).divide(data, 0):
        assert split.test.max() < 40
        assert set(split.train) == set(np.flatnonzero(~frame["site"].isin(split.test % 10)))


def test_the_cases_of_a_heavy_row_are_shared_out():
    frame = pd.DataFrame(
        {"x": [*"uuvvuv"], "y": [*"ABCA", "A|B", "A|C"], "n": [300, 100, 9, 9, 80, 1]}
    )
    data = dataset_of(frame, n=ColumnEdit(role="weight")).rows_with_labels()
    drawn = with_labels_drawn(data, Settings(model="tree"), UNWATCHED)
    cases = np.bincount(drawn.labels, drawn.weights * drawn.has_set * (drawn.values[0] == 0))
    assert cases == pytest.approx([60, 20, 0], abs=5) and drawn.cases == pytest.approx(data.cases)


def test_a_decision_may_be_a_set_and_replaces_the_row_s_own():
    frame = small(60)
    frame.loc[59, "y"] = None
    dataset = dataset_of(frame)
    review = Review(dataset.table).decided(59, {"y": "d | a"}).decided(50, {"y": "B"})
    data = rows_to_learn(with_decisions(dataset, [review]))
    assert np.flatnonzero(~data.trains).tolist() == [50, 59]
    assert data.labels[60] == 1 and data.possible["y"][61].tolist() == [1, 0, 0, 1]


def test_the_scikit_learn_classes_take_sets():
    X, y = small().drop(columns="y"), small()["y"]
    model, plain = NetworkClassifier().fit(X, y), NetworkClassifier().fit(X[:40], y[:40])
    assert model.classes_.tolist() == list("ABCD")
    assert np.median(model.predict_evidence(X)) > np.median(plain.predict_evidence(X))
    assert model.score(X, y) == pytest.approx(model.score(X[:40], y[:40]))
    assert u65_scorer(model, X, y) == pytest.approx(u65_scorer(model, X[:40], y[:40]))
