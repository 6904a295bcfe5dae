import numpy as np
import pytest

from tests.builders import forecast_of, random_table


@pytest.mark.parametrize("rule", ["maximality", "interval-dominance"])
def test_equal_rows_share_their_searches_and_keep_their_own_answers(rule):
    levels = [3, 4]
    codes, labels = random_table(np.random.default_rng(0), 300, levels, 7, gaps=0.1)
    forecast, settings = forecast_of(codes, labels, codes[:60], levels, 7, rule=rule)
    rows = np.arange(60)[::-1]
    part, _ = forecast.locate(0)
    assert len(part.beliefs.distinct(rows)[0]) == len(np.unique(codes[:60], axis=0)) < 30
    bounds, sets = (
        np.array(forecast.intervals(settings, rows)),
        forecast.decide(settings, rows).sets,
    )
    for place, row in enumerate(rows[:, None]):
        np.testing.assert_array_equal(bounds[:, [place]], forecast.intervals(settings, row))
        np.testing.assert_array_equal(sets[[place]], forecast.decide(settings, row).sets)
