import itertools

import numpy as np
import pytest

from tests.builders import forecast_of, random_table


def dominance_on_a_grid(codes, labels, row, classes, estimator, s, costs):
    """For complete data. Entries of `row` below 0 are left out."""
    used = row >= 0
    n = np.bincount(labels, minlength=classes)
    hit = np.array([(codes[labels == c] == row).sum(axis=0)[used] for c in range(classes)])
    x = s * np.r_[1e-9, np.linspace(0.002, 1, 500)]
    margins = np.zeros((classes, classes))
    for u, v in itertools.permutations(range(classes), 2):
        if estimator == "ncc":
            h = (n[u] + s - x) / (n[v] + x)
            for ours, theirs in zip(hit[u], hit[v], strict=True):
                h = h * ours / (n[u] + s - x) * (n[v] + x) / (theirs + x)
        else:
            low = (n[u] + 0.01 * s) * np.prod((hit[u] + 0.01 * s) / (n[u] + s))
            h = low / ((n[v] + 0.99 * s) * np.prod((hit[v] + 0.99 * s) / (n[v] + s)))
        margins[u, v] = np.min(h) * costs[u] / costs[v]
    return margins


def completions(array, levels):
    gaps = np.argwhere(array < 0)
    for values in itertools.product(*(range(levels[gap[-1]]) for gap in gaps)):
        filled = array.copy()
        filled[tuple(gaps.T)] = values
        yield filled


@pytest.mark.parametrize("estimator", ["ncc", "idm"])
@pytest.mark.parametrize("seed", range(8))
def test_cautious_agrees_with_every_completion(seed, estimator):
    random = np.random.default_rng(seed)
    levels, s = [2, 3, 3], [0.3, 1, 3][seed % 3]
    codes, labels = random_table(random, 60, levels, 3)
    codes[random.choice(60, 2), random.choice(3, 2)] = -1
    tests = np.where(random.random((10, 3)) < 0.3, -1, codes[:10])
    costs = random.uniform(0.2, 5, 3)
    given = {"structure": "naive", "missing": "cautious", "loss": (1 - np.eye(3)) * costs}
    forecast, settings = forecast_of(
        codes, labels, tests, levels, 3, estimator=estimator, s=s, **given
    )
    for row, kept in zip(tests, forecast.decide(settings).sets, strict=True):
        worst = np.min(
            [
                dominance_on_a_grid(table, labels, case, 3, estimator, s, costs)
                for table in completions(codes, levels)
                for case in completions(row, levels)
            ],
            axis=0,
        )
        assert kept.tolist() == (worst.max(axis=0) <= 1 + 1e-7).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_dominance_flips_exactly_at_the_infimum_when_the_worst_level_changes(seed):
    random = np.random.default_rng(seed)
    levels, s = [4, 4, 4, 2], 8
    codes, labels = random_table(random, 60, levels, 2)
    every = np.array([[k, k, k, k % 2] for k in range(4)] * 2)
    codes, labels = np.r_[codes, every], np.r_[labels, [0] * 4, [1] * 4]
    row = np.array([-1, -1, -1, 0])
    infimum = min(
        dominance_on_a_grid(codes, labels, case, 2, "ncc", s, [1, 1])[0, 1]
        for case in completions(row, levels)
    )
    forecast, settings = forecast_of(
        codes, labels, [row], levels, 2, estimator="ncc", missing="cautious", s=s
    )
    for nudge, stays in ((0.999, True), (1.001, False)):
        costly = settings.replace(loss=[[0, infimum], [nudge, 0]])
        assert forecast.decide(costly).sets[0, 1] == stays


def test_caution_is_chosen_per_feature_and_per_side():
    levels = [2, 3, 3]
    codes, labels = random_table(np.random.default_rng(0), 200, levels, 3, gaps=0.15)

    def sets(**given):
        forecast, settings = forecast_of(codes, labels, codes, levels, 3, estimator="ncc", **given)
        return forecast.decide(settings).sets

    ignored = sets()
    assert (sets(missing="cautious", cautious_training=[], cautious_new=[]) == ignored).all()
    one = sets(missing="cautious", cautious_training=[], cautious_new=["x1"])
    changed = (one != ignored).any(axis=1)
    assert changed.any() and (codes[changed, 1] < 0).all()
    assert sets(missing="cautious", cautious_new=[]).sum() > ignored.sum()
