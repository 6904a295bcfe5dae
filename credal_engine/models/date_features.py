"""The features of a column of dates."""

from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import scipy

from credal_engine.core.arrays import MISSING, Array, Floats
from credal_engine.core.job import Job
from credal_engine.data.columns.dates import DAY
from credal_engine.data.columns.moments import WEEKDAYS
from credal_engine.data.rows import FEWEST_ROWS_KEPT, Rows, Variable
from credal_engine.models.expander import Expander

_YEAR_DAYS = 365.2425
_ENOUGH_ROWS, _CHANCE = 2_000, 0.05
"""With fewer rows, a cycle must go with the class by itself, or it would only add doubt."""
_CYCLES = {"weekday": (7, 3), "hour": (1, 2), "month": (_YEAR_DAYS, 2)}
"""The days in each, and how many waves are tried on it."""
_MOST_COMPARED = 5
"""Differences are taken among so many columns of dates."""


@dataclass(frozen=True, eq=False)
class DateParts(Expander):
    """A date's place in time between two `ends`, its `cycles`, and the days since other dates.

    `partners` are the columns of those. A date that orders the rows has no ends, and no place.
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
        days = np.unique(seen // DAY)
        # Until a cycle has come round again, it only repeats the place in time.
        has = {
            "weekday": len(days) > 7 and np.diff(days).min() < 28,
            "hour": np.ptp(seen % DAY) > 0,
            "month": ends[1] - ends[0] > 1.5 * _YEAR_DAYS * DAY,
        }
        if len(seen) < _ENOUGH_ROWS:
            has = {part: has[part] and _bears(values, data, part) for part in has}
        dates = [k for k, each in enumerate(data.variables) if each.form == "date"][:_MOST_COMPARED]
        partners = tuple(k for k in dates if k > column)
        orders = data.order is not None and np.array_equal(
            values.argsort(kind="stable"), data.order.argsort(kind="stable")
        )
        return cls(column, () if orders else ends, tuple(compress(has, has.values())), partners)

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


def _bears(seconds: Floats, data: Rows, part: str) -> bool:
    """Test whether the classes' shares follow a few waves round a cycle, by Pillai's trace."""
    (days, count), known = _CYCLES[part], ~np.isnan(seconds)
    times = seconds[known] / DAY if part == "hour" else seconds[known] // DAY
    angles = np.outer(2 * np.pi * times / days, np.arange(1, count + 1))
    cases, classes = data.row_weights[known], np.unique(data.strata[known], return_inverse=True)[1]
    waves, marks = (
        scipy.linalg.orth((each - np.average(each, 0, cases)) * np.sqrt(cases)[:, None], 1e-6)
        for each in (np.c_[np.cos(angles), np.sin(angles)], np.eye(classes.max() + 1)[classes])
    )
    shared = waves.T @ marks
    return bool(scipy.special.chdtrc(shared.size, cases.sum() * np.sum(shared**2)) < _CHANCE)
