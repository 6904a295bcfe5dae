import numpy as np
import pytest

from credal_engine.analysis.evaluation.calibration import calibration_of
from tests.builders import forecast_of, random_table


def checked(copies):
    """A naive network is right for one column, and overconfident on copies of it."""
    random = np.random.default_rng(0)
    labels = random.integers(2, size=3000)
    codes = np.tile((labels + random.integers(-2, 3, 3000)).clip(0, 2)[:, None], copies)
    forecast, settings = forecast_of(codes, labels, codes, [3] * copies, 2, structure="naive")
    forecast.truth, forecast.scored = labels, np.ones(3000, bool)
    return calibration_of(forecast, 1, settings), labels


def test_the_verdict_tells_honest_probabilities_from_overconfident_ones():
    honest, labels = checked(1)
    assert " hold: " in honest.verdict
    assert sum(group.hits for group in honest.groups) == labels.sum()
    assert all(group.lower < group.predicted < group.upper for group in honest.groups)
    assert " are off: " in checked(6)[0].verdict


def test_groups_hold_the_means_of_their_scored_rows():
    codes, labels = random_table(np.random.default_rng(1), 200, [3, 4, 2], 3)
    forecast, settings = forecast_of(codes, labels, codes, [3, 4, 2], 3)
    forecast.truth, forecast.scored = labels, np.arange(200) < 150
    groups = calibration_of(forecast, 2, settings).groups
    assert min(group.rows for group in groups) >= 15
    found = sum(g.rows * np.array([1, g.predicted, g.lower, g.upper]) for g in groups)
    whole = (forecast.probabilities, *forecast.intervals(settings))
    assert found == pytest.approx([150, *(each[:150, 2].sum() for each in whole)])
