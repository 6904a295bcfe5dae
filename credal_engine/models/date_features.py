"""The features of a column of dates."""

from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
import scipy

from credal_engine.core.arrays import MISSING, Array, Floats
from credal_engine.core.job import Job
from credal_engine.data.columns.dates import DAY
from credal_engine.data.columns.moments import WEEKDAYS
from credal_engine.data.rows import FEWEST_ROWS_KEPT, Rows, Variable
from credal_engine.models.expander import Expander

_YEAR_DAYS = 365.2425
_ENOUGH_ROWS, _CHANCE = 2_000, 0.05
"""With fewer rows, a feature must go with the class by itself, or it would only add doubt."""
_MOST_COMPARED = 5
"""Differences are taken among so many columns of dates."""


@dataclass(frozen=True, eq=False)
class DateParts(Expander):
    """A date's place in time between two `ends`, its `cycles`, and the days since other dates.

    `partners` are the columns of those. With no ends it has no place, as if it orders the rows.
    """

    ends: tuple[float, ...]
    cycles: tuple[str, ...]
    partners: tuple[int, ...]

    @classmethod
    def fit(cls, data: Rows, column: int, missing: str, job: Job) -> Self | None:
        if data.variables[column].form != "date":
            return None
        values = data.values[column]
        seen = np.sort(values[~np.isnan(values)])
        if len(seen) < 2 * FEWEST_ROWS_KEPT:
            return cls(column, (), (), ())
        ends = float(seen[:FEWEST_ROWS_KEPT].mean()), float(seen[-FEWEST_ROWS_KEPT:].mean())
        days, distinct = values // DAY, np.unique(seen // DAY)
        # Until a cycle has come round again, it only repeats the place in time.
        cycles = {
            "weekday": len(distinct) > 7
            and np.diff(distinct).min() < 28
            and _bears(_round(days / 7, 3), data),
            "hour": np.ptp(seen % DAY) > 0 and _bears(_round(values / DAY, 2), data),
            "month": ends[1] - ends[0] > 1.5 * _YEAR_DAYS * DAY
            and _bears(_round(days / _YEAR_DAYS, 2), data),
        }
        dates = [k for k, each in enumerate(data.variables) if each.form == "date"][:_MOST_COMPARED]
        partners = (
            k for k in dates if k > column and _bears(_along(values - data.values[k]), data)
        )
        orders = data.order is not None and np.array_equal(
            values.argsort(kind="stable"), data.order.argsort(kind="stable")
        )
        placed = not orders and _bears(_along(values), data)
        return cls(column, ends * placed, tuple(compress(cycles, cycles.values())), tuple(partners))

    def apply(self, rows: Rows) -> Rows:
        days, features = rows.values[self.column] / DAY, list[tuple[Variable, Array]]()
        if self.ends:
            years = 1970 + days.clip(*np.divide(self.ends, DAY)) / _YEAR_DAYS
            features.append((Variable("year", "numeric"), years))
        for other in (rows.variables[k].name for k in self.partners):
            apart = Variable(f"days after {other}", "numeric", part="days", partner=other)
            others = rows.values[[each.name for each in rows.variables].index(other)]
            features.append((apart, (rows.values[self.column] - others) / DAY))
        if "weekday" in self.cycles:
            codes = np.nan_to_num((days // 1 + 3) % 7, nan=MISSING).astype(np.int32)
            features.append((Variable("weekday", "categorical", WEEKDAYS, part="weekday"), codes))
        # The distances from two points of a cycle fix a place on it, and wrap round.
        for part, length, places, points in (
            ("hour", 24, days * 24, {"hours from midnight": 0, "hours from 6:00": 6}),
            (
                "month",
                12,
                days * 12 / _YEAR_DAYS,
                {"months from January": 0, "months from April": 3},
            ),
        ):
            for name, point in points.items() if part in self.cycles else ():
                away = np.abs((places - point + length / 2) % length - length / 2).round(4)
                features.append((Variable(name, "numeric", part=part), away))
        return self._with_features(rows, features)


def _round(turns: Floats, count: int) -> Floats:
    angles = np.outer(2 * np.pi * turns, np.arange(1, count + 1))
    return np.hstack([np.cos(angles), np.sin(angles)])


def _along(values: Floats) -> Floats:
    ranks = pd.Series(values).rank(pct=True).to_numpy()
    return np.cos(np.outer(np.pi * ranks, np.arange(1, 5)))


def _bears(waves: Floats, data: Rows) -> bool:
    """Test by Pillai's trace whether the classes' shares follow some waves, as rows × waves."""
    if not 0 < (known := ~np.isnan(waves[:, 0])).sum() < _ENOUGH_ROWS:
        return bool(known.any())
    cases, classes = data.row_weights[known], np.unique(data.strata[known], return_inverse=True)[1]
    first, second = (
        scipy.linalg.orth((each - np.average(each, 0, cases)) * np.sqrt(cases)[:, None], 1e-6)
        for each in (waves[known], np.eye(classes.max() + 1)[classes])
    )
    shared = first.T @ second
    return bool(scipy.special.chdtrc(shared.size, cases.sum() * np.sum(shared**2)) < _CHANCE)
