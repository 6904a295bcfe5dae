import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from credal_engine.data.columns.cuts import apply_cuts, cut_points, range_names
from credal_engine.data.rows import CutRule
from tests.support import reference, shared


def mdl_by_hand(values, labels):
    def bits(part):
        return entropy(np.bincount(part), base=2)

    distinct = np.unique(values)
    if len(distinct) < 2:
        return []
    cuts = (distinct[:-1] + distinct[1:]) / 2
    spread = [sum(m.mean() * bits(labels[m]) for m in (values <= c, values > c)) for c in cuts]
    cut = cuts[np.argmin(np.round(spread, 10))]
    left = values <= cut
    weighted = [len(set(part)) * bits(part) for part in (labels, labels[left], labels[~left])]
    price = np.log2((len(values) - 1) * (3 ** len(set(labels)) - 2)) - np.dot([1, -1, -1], weighted)
    if bits(labels) - min(spread) <= price / len(values):
        return []
    return [
        *mdl_by_hand(values[left], labels[left]),
        cut,
        *mdl_by_hand(values[~left], labels[~left]),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_mdl_follows_the_rule(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(4, size=150)
    values = (labels + random.normal(0, 0.2 + seed / 4, 150)).round(1)
    padded = np.r_[values, np.nan, 0.55], np.r_[labels, 0, -1]
    assert cut_points(*padded, CutRule()).tolist() == pytest.approx(mdl_by_hand(values, labels))


def test_mdl_matches_weka():
    for case in reference("mdl_cutpoints")["sets"].values():
        frame = pd.read_csv(shared(f"reference/{case['data']}"))
        labels = pd.factorize(frame.iloc[:, -1])[0]
        for name, expected in case["weka"].items():
            cuts = cut_points(frame[name].to_numpy(float), labels, CutRule())
            assert cuts.tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (CutRule("width", 4), [10, 20, 30]),
        (CutRule("frequency", 2), [3.5]),
        (CutRule("frequency", 8), [1, 2.5, 3.5, 4.5, 5.5, 23]),
        (CutRule("typed", points=(7, 2, 7)), [2, 7]),
    ],
)
def test_other_cuts(rule, expected):
    values = np.array([0, 0, 2, 3, 4, 5, 6, 40, np.nan])
    assert cut_points(values, np.zeros(9, int), rule).tolist() == expected


def test_a_value_on_a_cut_goes_below_it():
    cuts = np.array([1.0, 2.0])
    assert apply_cuts(np.array([1, 1.5, 2, 9, np.nan]), cuts).tolist() == [0, 1, 1, 2, -1]
    assert range_names(cuts) == ("≤ 1", "1 to 2", "> 2")
