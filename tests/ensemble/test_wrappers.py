import numpy as np
import pytest
from sklearn import ensemble
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from credal_engine import InputError
from credal_engine.estimators.wrappers import CredalEnsemble, CredalMembers

X, CODES = load_iris(return_X_y=True, as_frame=True)
Y = np.array(["z", "b", "m"])[CODES]
VOTERS = [[[0.6, 0.4, 0], [0.9, 0.1, 0], [0.2, 0.7, 0.1], [0.5, 0.5, 0]]]


@pytest.mark.parametrize(
    ("settings", "lower", "upper"),
    [
        ({"aggregate": "mean"}, [0.55, 0.425, 0.025], None),
        ({"estimator": "mle"}, np.array([2.5, 1.5, 0]) / 4, None),
        ({"estimator": "dirichlet", "prior": "laplace"}, np.array([3.5, 2.5, 1]) / 7, None),
        ({"estimator": "dirichlet"}, np.array([8.5, 5.5, 1]) / 15, None),
        ({"s": 2}, np.array([2.5, 1.5, 0]) / 6, np.array([4.5, 3.5, 2]) / 6),
        ({"aggregate": "hull", "keep": 0.5}, [0.5, 0.4, 0], [0.6, 0.5, 0.025]),
    ],
)
def test_each_aggregation_by_hand(settings, lower, upper):
    (bounds,) = CredalMembers(VOTERS, **{"aggregate": "votes", **settings}).predict_interval()
    np.testing.assert_allclose(bounds.T, [lower, lower if upper is None else upper], atol=1e-12)


def test_votes_need_a_lead_of_more_than_s():
    sets = [CredalMembers(VOTERS, aggregate="votes", s=s).predict_set().sum() for s in (0.9, 1, 3)]
    assert sets == [1, 2, 3]


def test_named_classes_and_a_loss():
    loss = [[0, 9, 1], [1, 0, 1], [9, 9, 0]]
    assert CredalMembers(VOTERS, ["a", "b", "c"]).predict().tolist() == ["a"]
    assert CredalMembers(VOTERS, ["a", "b", "c"], loss=loss).predict().tolist() == ["b"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestClassifier(5, min_samples_leaf=5, random_state=0),
        ensemble.BaggingClassifier(n_estimators=5, max_features=2, random_state=0),
        # So few rows that some members miss a class.
        ensemble.BaggingClassifier(KNeighborsClassifier(1), max_samples=4, random_state=0),
        ensemble.VotingClassifier(
            [("a", GaussianNB()), ("b", KNeighborsClassifier())], voting="soft"
        ),
        make_pipeline(
            StandardScaler(), ensemble.ExtraTreesClassifier(5, max_depth=3, random_state=0)
        ),
    ],
)
def test_the_mean_is_the_ensemble_s_own(model):
    model.fit(X, Y)
    credal = CredalEnsemble(model, keep=1)
    np.testing.assert_allclose(credal.predict_proba(X), model.predict_proba(X), atol=1e-12)
    assert credal.predict_set(X)[np.arange(150), model.predict_proba(X).argmax(axis=1)].all()
    lower, upper = credal.predict_interval(X).T
    assert (lower <= upper).all() and (lower < upper).any()


def test_adaboost_and_lists_keep_their_own_labels():
    boosted = ensemble.AdaBoostClassifier(n_estimators=8, random_state=0).fit(X, Y)
    each = [member.predict_proba(X.to_numpy()) for member in boosted]
    mean = np.average(each, axis=0, weights=boosted.estimator_weights_)
    np.testing.assert_allclose(CredalEnsemble(boosted, keep=0.5).predict_proba(X), mean)
    halves = [GaussianNB().fit(X[:100], Y[:100]), GaussianNB().fit(X[50:], Y[50:])]
    credal = CredalEnsemble(halves, keep=1)
    assert credal.classes_.tolist() == ["b", "m", "z"] and credal.predict(X[60:61]) == ["b"]
    assert credal.predict_set(X[:1]).tolist() == [[True, False, True]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ensemble.GradientBoostingClassifier(n_estimators=1).fit(X, Y), "no members that"),
        (lambda: OneVsRestClassifier(GaussianNB()).fit(X, Y), "no members that"),
        (lambda: ensemble.BaggingClassifier(RidgeClassifier(), 2).fit(X, Y), "gives no class"),
        (lambda: ensemble.RandomForestClassifier(2).fit(X, np.c_[Y, Y]), "several targets"),
        (ensemble.RandomForestClassifier, "no fitted members"),
        (lambda: [LogisticRegression()], "not fitted"),
    ],
)
def test_ensembles_without_member_probabilities_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        CredalEnsemble(make(), aggregate="hull")


@pytest.mark.parametrize(
    ("array", "named", "message"),
    [
        ([[0.5, 0.5]], {}, "rows × members × classes"),
        ([[[0.5, 0.5], [1]]], {}, "one array"),
        ([[[0.5, 0.5], [50, 50]]], {}, "row 0, member 1"),
        ([[[np.nan, 1]]], {}, "sum to 1"),
        ([[[-1, 2]]], {}, "sum to 1"),
        (VOTERS, {"classes": ["a"]}, "3 classes"),
        (VOTERS, {"trees": 5}, "for training"),
    ],
)
def test_bad_arrays_are_refused(array, named, message):
    with pytest.raises(InputError, match=message):
        CredalMembers(array, **named)
