import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from scipy.stats import chi2_contingency
from scipy.stats import random_table as shuffled_tables

import credal_engine as api
from credal_engine.models.families.network.feature_weights import (
    checked_weights,
    shuffled_chi_square,
)
from tests.builders import forecast_of, random_table
from tests.synthetic import synthetic_dataset

LEVELS, CLASSES = [2, 3, 3, 4], 3
CHAIN = api.Dag([*(("y", f"x{m}") for m in range(4)), ("x0", "x1"), ("x2", "x3")])


def table(size=80):
    return random_table(np.random.default_rng(0), size, LEVELS, CLASSES, gaps=0.1)


def counted_by_hand(codes, labels, row):
    """For each class: its rows, then each feature's hits and total under `CHAIN`. NaN at a gap."""
    hit, total = np.full((2, CLASSES, 4), np.nan)
    for m in np.flatnonzero(row >= 0):
        rows = codes[:, m] >= 0
        if m % 2:
            rows &= codes[:, m - 1] == row[m - 1] if row[m - 1] >= 0 else codes[:, m - 1] >= 0
        total[:, m] = np.bincount(labels[rows], minlength=CLASSES)
        hit[:, m] = np.bincount(labels[rows & (codes[:, m] == row[m])], minlength=CLASSES)
    return np.bincount(labels, minlength=CLASSES), hit, total


def log_factors(counts, to_n=1 / CLASSES, to_hit=None, to_total=1):
    n, hit, total = counts
    ratios = (hit + (to_hit or 1 / np.array(LEVELS))) / (total + to_total)
    return np.nan_to_num(np.log(np.c_[n + to_n, ratios]))


def learned(codes, labels, **given):
    given |= {"structure": CHAIN, "feature_weights": "learned"}
    forecast, settings = forecast_of(codes, labels, codes[:10], LEVELS, CLASSES, **given)
    named = forecast.folds[0].model.feature_weights
    return forecast, settings, np.array([named[name] for name in ("y", "x0", "x1", "x2", "x3")])


def test_weights_are_the_optimum_over_refits_without_each_row():
    codes, labels = table()
    rest = ~np.eye(len(labels), dtype=bool)
    logs = np.array(
        [log_factors(counted_by_hand(codes[r], labels[r], codes[i])) for i, r in enumerate(rest)]
    )

    def loss(w):
        fit = log_softmax(logs @ w, axis=1)[np.arange(len(labels)), labels].sum()
        return -fit + 2 * ((w - w.mean()) ** 2).sum() + 0.5 * (w.mean() - 1) ** 2

    best = minimize(loss, np.ones(5), method="SLSQP", bounds=[(0, 2)] * 5, tol=1e-12)
    assert learned(codes, labels)[2] == pytest.approx(best.x, abs=2e-3)


@pytest.mark.parametrize("estimator", ["likelihood", "dirichlet", "idm"])
def test_estimates_and_boxes_take_their_factors_to_the_weights(estimator):
    codes, labels = table()
    forecast, settings, weights = learned(codes, labels, estimator=estimator, s=2, epsilon=0.1)
    counts = [counted_by_hand(codes, labels, row) for row in codes[:10]]
    expected = [softmax(log_factors(each) @ weights) for each in counts]
    np.testing.assert_allclose(forecast.probabilities, expected)
    if estimator == "idm":
        low, high = (
            np.exp([log_factors(c, a, a, 2) @ weights for c in counts]) for a in (0.2, 1.8)
        )
        lower = low / (low + high.sum(axis=1, keepdims=True) - high)
        np.testing.assert_allclose(forecast.intervals(settings)[0], lower)


def test_tables_too_large_to_be_dense_take_the_same_weights(monkeypatch):
    dense, _, weights = learned(*table())
    monkeypatch.setattr("credal_engine.models.families.network.count_table._DENSE_ENTRIES", 1)
    sparse, _, same = learned(*table())
    np.testing.assert_allclose(same, weights)
    np.testing.assert_allclose(sparse.probabilities, dense.probabilities)
    np.testing.assert_allclose(sparse.plausibility, dense.plausibility)


@pytest.mark.parametrize("counts", [[[9, 1, 0], [3, 4, 1]], [[1, 0], [0, 1], [20, 2], [2, 5]]])
def test_the_screen_knows_the_moments_of_shuffles(counts):
    counts = np.array(counts)
    shuffles = shuffled_tables(counts.sum(axis=1), counts.sum(axis=0), seed=0)
    expected = shuffles.mean()
    draws = ((shuffles.rvs(100_000) - expected) ** 2 / expected).sum(axis=(1, 2))
    wanted = chi2_contingency(counts, correction=False)[0], draws.mean(), draws.var()
    assert shuffled_chi_square(counts) == pytest.approx(wanted, rel=0.03)


def test_copies_share_one_weight_and_random_levels_get_none():
    random = np.random.default_rng(1)
    y = pd.Series(random.random(2000) < 0.2, name="y")
    sign, other = (y ^ (random.random(2000) < 0.25) for _ in range(2))
    columns = {"a": sign, "b": sign, "c": sign, "other": other}
    X = pd.DataFrame(columns | {"noise": random.integers(30, size=2000)}).astype(str)
    model = api.NetworkClassifier(structure="naive", feature_weights="learned").fit(X, y)
    weights = model.feature_weights_
    assert [weights[name] for name in "abc"] == pytest.approx([1 / 3] * 3, abs=0.05)
    assert (weights["other"], weights["y"]) == pytest.approx((1, 1), abs=0.1)
    assert weights["noise"] == 0
    assert (model.predict_interval(X.assign(noise="0")) == model.predict_interval(X)).all()


def test_an_uncut_number_is_kept_for_its_weight_unless_such_numbers_swamp_the_rows():
    random = np.random.default_rng(0)
    X, y = pd.DataFrame(random.normal(size=(60, 40))).add_prefix("x"), np.arange(60) % 2

    def features(frame, **given):
        return (
            len(api.NetworkClassifier(estimator="likelihood", **given).fit(frame, y).graph_.nodes)
            - 1
        )

    assert features(X.iloc[:, :3]) == 3
    assert features(X.iloc[:, :3], feature_weights="equal") == 0
    assert features(X) == features(X, feature_weights="equal") < 5


def test_only_the_augmented_structure_learns_them_by_default():
    for structure in ("augmented", "naive", "tan", "search", CHAIN):
        found = api.Settings(structure=structure)["feature_weights"]
        assert found == ("learned" if structure == "augmented" else "equal")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"estimator": "ncc"}, "ncc estimator"),
        ({"structure": "naive", "estimator": "idm", "missing": "cautious"}, "cautious missing"),
        ({"target_count": 2, "form": "generative"}, "needs one class"),
    ],
)
def test_they_are_refused_where_they_cannot_apply(given, cause):
    assert api.Settings(**given)["feature_weights"] == "equal"
    with pytest.raises(api.InputError, match=f"feature_weights learned is not avail.*{cause}"):
        api.Settings(feature_weights="learned", **given)


def test_a_saved_model_keeps_them(tmp_path):
    dataset = synthetic_dataset()
    trained = api.train(dataset, api.Settings(estimator="likelihood"))
    api.save_model(trained, tmp_path / "m.credal")
    opened = api.load_model(tmp_path / "m.credal")
    assert opened.feature_weights == trained.feature_weights != {}
    before, after = (each.predict(dataset.table).forecasts[0] for each in (trained, opened))
    np.testing.assert_array_equal(before.plausibility, after.plausibility)


@pytest.mark.parametrize("stored", [[1.0], [0, 1], [1, -1], [1, np.nan], [1, 3], [1, 1e-300]])
def test_stored_weights_are_checked(stored):
    with pytest.raises(ValueError, match="do not fit"):
        checked_weights(np.array(stored), 2)
