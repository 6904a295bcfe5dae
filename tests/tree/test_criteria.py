import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import minimize

from credal_engine.models.families.tree.growing import pessimistic_errors
from credal_engine.models.families.tree.splits import (
    TreeRows,
    criterion_named,
    impurity,
    level_split,
)
from tests.support import reference, shared


def upper_entropy(counts, s):
    return impurity(counts, criterion_named("iig", len(counts), s, 0))


def test_largest_entropy_matches_the_reference():
    cases = reference("max_entropy")["cases"]
    ours = [upper_entropy(np.array(case["counts"], float), case["s"]) for case in cases]
    assert len(ours) > 10
    assert ours == pytest.approx([case["own_water_filling"] for case in cases], abs=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_largest_entropy_matches_an_optimiser(seed):
    random = np.random.default_rng(seed)
    counts = np.r_[1, random.integers(0, 9, random.integers(1, 6)) / 2]
    s = random.choice([0.3, 1, 2, 7])
    best = minimize(
        lambda added: -stats.entropy(counts + added, base=2),
        np.full(len(counts), s / len(counts)),
        bounds=[(1e-12, s)] * len(counts),
        constraints={"type": "eq", "fun": lambda added: added.sum() - s},
        tol=1e-13,
    )
    assert upper_entropy(counts, s) == pytest.approx(-best.fun, abs=1e-6)
    without_zeros = impurity(counts[counts > 0], criterion_named("iig", len(counts), s, 0))
    assert without_zeros == pytest.approx(-best.fun, abs=1e-6)


@pytest.mark.parametrize("prior", [0.5, 1, 3])
def test_expected_entropy_matches_integration(prior):
    posterior = stats.beta(5 + prior, prior)
    expected = posterior.expect(lambda p: stats.entropy([p, 1 - p]))
    ours = impurity(np.array([5.0]), criterion_named("dirichlet", 2, 1, prior))
    assert ours == pytest.approx(expected, abs=1e-7)


def test_root_gains_match_the_reference():
    for case in reference("credal_trees")["cases"]:
        frame = pd.read_csv(shared(f"reference/{case['data']}"), dtype=str, keep_default_na=False)
        *columns, labels = (pd.factorize(c)[0] for _, c in frame.iloc[case["train_rows"]].items())
        size, counts = len(labels), np.bincount(labels).astype(float)
        sample = TreeRows(np.arange(size), np.ones(size), labels, counts)
        criterion = criterion_named("iig", len(case["classes"]), 1, 0)
        gains = [level_split(1.0 * c, c.max() + 1, sample, criterion, 0.0)[0] for c in columns]
        # A constant column may not be asked about; the reference gives it a gain of 0.
        assert np.nan_to_num(gains, neginf=0) == pytest.approx(
            case["weka_ip"]["root_iig"], abs=1e-9
        )


def test_pessimistic_errors_are_the_binomial_limit():
    size, wrong = np.array([6, 9, 1, 16, 500]), np.array([0, 0, 0, 1, 120])
    rates = pessimistic_errors(1.0 * size, 1.0 * size - wrong) / size
    assert stats.binom.cdf(wrong, size, rates) == pytest.approx(0.25)
