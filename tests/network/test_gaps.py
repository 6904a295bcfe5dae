import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from credal_engine import Dag, NetworkClassifier, Settings
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.why import REMAINDER, Why
from credal_engine.core.job import UNWATCHED
from credal_engine.models.families.network import count_table
from credal_engine.models.families.network.beliefs import UNSEEN_LEVEL
from credal_engine.models.families.network.gaps import sums
from credal_engine.models.families.network.model import NetworkModel
from tests.builders import categorical, fitted, forecast_of, random_dag, random_table, rows_of

LEVELS = [2, 3, 4, 2, 3]
CHAIN = Dag([("y", "x0"), ("x0", "x1")])


def enumerated(dag, codes, labels, classes, added):
    """Each row's posterior, from the probability of every state of the whole network."""
    levels, names = [*LEVELS, classes], [f"x{m}" for m in range(len(LEVELS))] + ["y"]
    states, data = np.array(list(np.ndindex(*levels))), np.c_[codes, labels]
    weights = np.ones(len(states))
    for own, name in enumerate(names):
        family = [*map(names.index, dag.parents(name)), own]
        same = states[:, None, family] == data[(data[:, family] >= 0).all(axis=1)][:, family]
        hit, total = same.all(axis=2).sum(axis=1), same[..., :-1].all(axis=2).sum(axis=1)
        weights *= (hit + added(levels[own])) / (total + added(levels[own]) * levels[own])
    fits = ((states[:, :-1] == codes[:, None]) | (codes[:, None] < 0)).all(axis=2)
    joint = (fits * weights).reshape(len(codes), -1, classes).sum(axis=1)
    return joint / joint.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(8))
def test_any_graph_with_gaps_equals_enumeration_within_its_intervals(seed, monkeypatch):
    monkeypatch.setattr(count_table, "_DENSE_ENTRIES", seed % 2 << 16)
    random, classes = np.random.default_rng(seed), 2 + seed // 4
    codes, labels = random_table(random, 90, LEVELS, classes, gaps=0.3)
    dag = random_dag(random, len(LEVELS))
    for given, added in (
        ({"estimator": "dirichlet", "prior": "laplace"}, lambda levels: 1),
        ({"estimator": "idm"}, lambda levels: 1 / levels),
        ({"estimator": "likelihood"}, lambda levels: 1 / levels),
    ):
        forecast, settings = forecast_of(
            codes, labels, codes, LEVELS, classes, structure=dag, **given
        )
        expected = enumerated(dag, codes, labels, classes, added)
        np.testing.assert_allclose(forecast.probabilities, expected, rtol=1e-7)
        lower, upper = forecast.intervals(settings)
        assert (lower <= expected + 1e-9).all() and (expected <= upper + 1e-9).all()


@pytest.mark.parametrize("given", [{"estimator": "mle"}, {"zero_counts": "none"}])
def test_raw_counts_equal_enumeration(given):
    random = np.random.default_rng(0)
    codes, labels = random.integers(LEVELS, size=(400, 5)), random.integers(2, size=400)
    codes[random.random(codes.shape) < 0.25] = -1
    dag = Dag([*CHAIN.arcs, ("x3", "y"), ("x3", "x2"), ("x4", "x1")])
    forecast, _ = forecast_of(codes, labels, codes, LEVELS, 2, structure=dag, **given)
    expected = enumerated(dag, codes, labels, 2, lambda levels: 0)
    np.testing.assert_allclose(forecast.probabilities, expected, rtol=1e-7)


@pytest.mark.parametrize("weights", ["equal", "learned"])
@pytest.mark.parametrize("estimator", ["likelihood", "idm"])
def test_joining_rare_clusters_changes_no_interval(estimator, weights, monkeypatch):
    random = np.random.default_rng(1)
    codes, labels = random_table(random, 60, LEVELS, 3, gaps=0.4)
    given = {"structure": random_dag(random, 5), "estimator": estimator, "feature_weights": weights}
    bounds = []
    for rare_rows in (0, 3, 100):
        monkeypatch.setattr(sums, "_RARE_ROWS", rare_rows)
        forecast, settings = forecast_of(codes, labels, codes, LEVELS, 3, **given)
        bounds.append(forecast.intervals(settings))
    np.testing.assert_allclose(bounds[1:], [bounds[0]] * 2, atol=1e-6)
    assert forecast.probabilities.clip(*bounds[0]) == pytest.approx(forecast.probabilities)


def chain(size=400):
    random = np.random.default_rng(0)
    y, a, b = np.cumsum(random.random((3, size)) < [[0.3], [0.15], [0.2]], axis=0) % 2
    return np.c_[a, b], y


def test_the_width_is_close_to_that_of_the_exact_cut():
    codes, labels = chain()
    forecast, settings = forecast_of(codes, labels, [[-1, 1]], [2, 2], 2, structure=CHAIN)
    a, b = codes.T
    coins = [labels, a[labels == 0], a[labels == 1], b[a == 0], b[a == 1]]
    heads, tails = np.array([(coin.sum(), (1 - coin).sum()) for coin in coins]).T + 0.5

    def likelihood(logits):
        return heads @ np.log(expit(logits)) + tails @ np.log(expit(-logits))

    def posterior(logits):
        p = expit(logits)
        joint = [1 - p[0], p[0]] * ((1 - p[1:3]) * p[3] + p[1:3] * p[4])
        return joint[1] / joint.sum()

    best = np.log(heads / tails)
    cut = {"type": "ineq", "fun": lambda x: likelihood(x) - likelihood(best) - np.log(0.147)}
    exact = [
        posterior(minimize(lambda x, s=s: s * posterior(x), best, constraints=cut, tol=1e-10).x)
        for s in (1, -1)
    ]
    found = [bound[0, 1] for bound in forecast.intervals(settings.replace(alpha=0.147))]
    assert found == pytest.approx(exact, abs=0.03 * np.ptp(exact))


def test_a_learned_weight_scales_what_the_class_says_of_a_gap():
    codes, labels = chain()
    given = {"structure": CHAIN, "feature_weights": "learned"}
    forecast, _ = forecast_of(codes, labels, [[-1, 1]], [2, 2], 2, **given)
    weights = forecast.folds[0].model.feature_weights
    a, b = (pd.crosstab(*pair).to_numpy() for pair in ((labels, codes[:, 0]), codes.T))
    hidden = (a + 0.5) ** weights["x0"] * (a.sum(axis=0) + 0.5) ** (1 - weights["x0"])
    seen = hidden @ ((b[:, 1] + 0.5) / (b.sum(axis=1) + 1)) / hidden.sum(axis=1)
    joint = (a.sum(axis=1) + 0.5) ** weights["y"] * seen
    assert weights["x0"] != 1 and forecast.probabilities[0] == pytest.approx(joint / joint.sum())


@pytest.mark.parametrize("s", [0.01, 100])
def test_the_idm_holds_the_estimate_at_any_s(s):
    codes, labels = chain(12)
    given = {"structure": CHAIN, "estimator": "idm", "s": s}
    forecast, settings = forecast_of(codes, labels, [[-1, 0], [-1, 1]], [2, 2], 2, **given)
    lower, upper = forecast.intervals(settings)
    assert forecast.probabilities.clip(lower, upper) == pytest.approx(forecast.probabilities)


def test_only_summed_rows_are_labelled_and_their_why_has_a_remainder():
    rows = [[-1, 1], [1, -1], [-1, -1], [0, 1]]
    forecast, settings = forecast_of(*chain(), rows, [2, 2], 2, structure=CHAIN)
    assert forecast.notes() == [sums.SUMMED, "", "", ""]
    assert forecast.approximations(settings) == (sums.ROUGH_WIDTHS,)
    whys = [Explanation(forecast, row, settings) for row in range(4)]
    lines = [Why.of(each, (0, 1)).contributions(each).lines for each in whys]
    assert [own[-1].label.startswith(REMAINDER) for own in lines] == [True, False, False, False]
    profile = whys[0].profile(0, 1)
    ratios, heights = profile.sample(200)
    assert -1 < (heights - profile.log_likelihood(ratios)).max() < 1e-4


def test_a_sum_that_is_too_large_is_flagged_but_a_long_chain_is_not():
    codes, labels = random_table(np.random.default_rng(0), 50, [5] * 40, 2)
    names, row = [f"x{m}" for m in range(40)], [[-1] * 39 + [0]]
    for arcs, note in (
        ([(name, "y") for name in names], sums.TOO_MANY),
        (itertools.pairwise(["y", *names]), sums.SUMMED),
    ):
        forecast, _ = forecast_of(codes, labels, row, [5] * 40, 2, structure=Dag(arcs))
        assert forecast.notes() == [note]


def test_a_stored_model_sums_gaps_if_it_has_the_tables():
    (codes, labels), target = chain(), categorical("y", 2)
    settings, rows = Settings(structure=CHAIN, estimator="likelihood"), rows_of([[-1, 1]], [2, 2])
    model = fitted(rows_of(codes, [2, 2]), labels, target, settings).model
    stored = model.store()
    old = replace(stored, facts=stored.facts | {"sums_gaps": False})
    first, again, reduced = (
        each.beliefs(rows, settings.options, UNWATCHED)
        for each in (
            model,
            *(NetworkModel.restore(s, rows.variables, target) for s in (stored, old)),
        )
    )
    assert first.probabilities[0, 1] == again.probabilities[0, 1] > 0.45
    assert reduced.probabilities[0, 1] == pytest.approx(labels.mean(), abs=0.002)
    assert reduced.flags[sums.NO_TABLES].all()


def test_em_flags_a_level_that_no_class_has_shown():
    codes, labels = chain()
    given = {"structure": "naive", "zero_counts": "em"}
    forecast, _ = forecast_of(codes, labels, [[2, 0], [1, 0]], [3, 2], 2, **given)
    assert forecast.notes() == [UNSEEN_LEVEL, ""]


def test_the_scikit_learn_class_names_its_approximations():
    codes, labels = chain()
    frame, y = pd.DataFrame(codes, columns=["x0", "x1"]).map("ab".__getitem__), pd.Series(labels)
    model = NetworkClassifier(estimator="likelihood", structure=CHAIN, missing="ignore").fit(
        frame, y.rename("y")
    )
    assert model.approximations_ == (sums.ROUGH_WIDTHS,)
    assert model.predict_notes(frame[:2].assign(x0=[None, "a"])) == [sums.SUMMED, ""]
    assert (
        NetworkClassifier(
            estimator="likelihood",
        )
        .fit(frame, y)
        .approximations_
        == ()
    )
    (label,) = (
        NetworkClassifier(
            estimator="likelihood",
        )
        .fit(frame, y + codes[:, 0])
        .approximations_
    )
    assert label.startswith("Outer intervals")
