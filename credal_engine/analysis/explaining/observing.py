"""Which missing value to find out: the chance that observing each leaves a single class."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from credal_engine.analysis.explaining.cases import gaps_of, varied
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows
from credal_engine.models.model import Outcomes
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.forecast import Forecast

COMPARABLE_ROWS = 50
_MOST_SEARCHED = 20_000


@dataclass(frozen=True)
class Observation:
    """`source` is what weighs the feature's values. With "none" there is no `chance`."""

    feature: int
    chance: float | None
    source: Literal["network", "comparable rows", "none"]


def rank_observations(
    forecast: Forecast, row: int, case: Rows, settings: Settings, job: Job = UNWATCHED
) -> list[Observation]:
    """The case's missing features, likeliest to settle it first, by the model of `row`."""
    missing = gaps_of(case)
    model = forecast.locate(row)[0].model
    peers = _Peers(forecast.rows, case)
    features = model.expansion.features(case)
    expected = model.gap_outcomes(features, settings.options, job.silent())
    # A model's own levels of a column that was expanded are not the column's.
    for expander in model.expansion.expanders:
        expected.pop(expander.column, None)
    found = []
    for done, feature in enumerate(missing):
        job.report(done / len(missing))
        modelled = expected.get(feature)
        if (outcomes := modelled or peers.outcomes(feature)) is None:
            found.append(Observation(feature, None, "none"))
            continue
        values, weights = outcomes
        cases = varied(case, {feature: values}, len(values))
        sizes = forecast.about(row, cases, settings, job.silent()).decide(settings).sizes
        chance = min(float(weights[sizes == 1].sum()), 1.0)
        found.append(Observation(feature, chance, "network" if modelled else "comparable rows"))
    return sorted(found, key=lambda each: 1 if each.chance is None else -round(each.chance, 12))


class _Peers:
    """The table's rows, by Gower's distance from the case over the case's known values."""

    def __init__(self, rows: Rows, case: Rows) -> None:
        if len(rows) > _MOST_SEARCHED:
            rows = rows.take(np.linspace(0, len(rows) - 1, _MOST_SEARCHED).astype(int))
        self._rows = rows
        self._distances = np.zeros(len(rows))
        for position, (column, own) in enumerate(zip(rows.values, case.values, strict=True)):
            gaps = rows.missing(position) | np.isnan(column)
            if case.missing(position)[0] or np.isnan(own[0]) or gaps.all():
                continue
            if rows.variables[position].kind == "numeric":
                apart = np.minimum(np.abs(column - own[0]) / (np.ptp(column[~gaps]) or 1.0), 1)
            else:
                apart = column != own[0]
            self._distances += np.where(gaps, 1.0, apart)

    def outcomes(self, feature: int) -> Outcomes | None:
        """The values of the nearest rows that have one, and of any row that is as near."""
        having = ~(self._rows.missing(feature) | np.isnan(self._rows.values[feature]))
        if not having.any():
            return None
        distances = self._distances[having]
        reach = np.sort(distances)[:COMPARABLE_ROWS][-1]
        found = self._rows.values[feature][having][distances <= reach]
        if self._rows.variables[feature].kind == "numeric" and len(set(found)) > COMPARABLE_ROWS:
            shares = (np.arange(COMPARABLE_ROWS) + 0.5) / COMPARABLE_ROWS
            found = np.quantile(found, shares, method="inverted_cdf")
        values, counts = np.unique(found, return_counts=True)
        return values, counts / counts.sum()
