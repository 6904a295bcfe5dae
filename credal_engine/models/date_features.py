"""The features of a column of dates."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import scipy

from credal_engine.core.arrays import MISSING, Array, Floats
from credal_engine.core.job import Job
from credal_engine.data.columns.dates import DAY
from credal_engine.data.columns.moments import MONTH_STARTS, WEEKDAYS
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
        days, distinct = values // DAY, np.unique(seen // DAY)
        # Until a cycle has come round again, it only repeats the place in time.
        waves = {
            "weekday": (len(distinct) > 7 and np.diff(distinct).min() < 28, days / 7, 3),
            "hour": (np.ptp(seen % DAY) > 0, values / DAY, 2),
            "month": (ends[1] - ends[0] > 1.5 * _YEAR_DAYS * DAY, days / _YEAR_DAYS, 2),
        }
        cycles = [k for k, (has, at, n) in waves.items() if has and _bears(_round(at, n), data)]
        dates = [k for k, each in enumerate(data.variables) if each.form == "date"][:_MOST_COMPARED]
        others = [k for k in dates if k != column and column in dates]
        linked = [k for k in others if _bears(_along(values - data.values[k]), data)]
        partners = tuple(k for k in linked if k > column)
        if data.order is not None and np.array_equal(
            values.argsort(kind="stable"), data.order.argsort(kind="stable")
        ):
            # A difference must not lead, or a graph could not leave its other column out.
            return cls(column, (), tuple(cycles) or ("weekday",) * bool(linked), partners)
        is_used = bool(cycles or linked or _bears(_along(values), data))
        return cls(column, ends * is_used, tuple(cycles), partners)

    def read(self, rows: Rows, job: Job) -> tuple[Rows, float]:
        """Training's dates say nothing of how far a new row's two lie apart, so none is tried."""
        compared = rows.doubtful.keys() & {self.column, *self.partners} if self.partners else ()
        untried = {k: replace(rows.doubtful[k], values=np.empty(0)) for k in compared}
        return self.apply(replace(rows, doubtful=rows.doubtful | untried)), 0.0

    def apply(self, rows: Rows) -> Rows:
        days, features = rows.values[self.column] / DAY, list[tuple[Variable, Array]]()
        if self.ends:
            place = days.clip(*np.divide(self.ends, DAY))
            features.append((Variable("date", "numeric", calendar="date"), place))
        if "weekday" in self.cycles:
            codes = np.nan_to_num((days // 1 + 3) % 7, nan=MISSING).astype(np.int32)
            features.append((Variable("weekday", "categorical", WEEKDAYS, part="weekday"), codes))
        if "hour" in self.cycles:
            hours = rows.values[self.column] % DAY / 3600
            features.append((Variable("hour", "numeric", part="hour", calendar="hour"), hours))
        if "month" in self.cycles:
            month = Variable("month", "numeric", part="month", calendar="month")
            features.append((month, _into_year(days)))
        for k, other in ((k, rows.variables[k].name) for k in self.partners):
            apart = Variable(f"days after {other}", "numeric", part="days", partner=other)
            features.append((apart, (rows.values[self.column] - rows.values[k]) / DAY))
        return self._with_features(rows, features)


def _into_year(days: Floats) -> Floats:
    months = (np.nan_to_num(days) // 1).astype("datetime64[D]").astype("datetime64[M]")
    into_month = days // 1 - months.astype("datetime64[D]").astype(float)
    return np.asarray(MONTH_STARTS[months.astype(int) % 12] + into_month)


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
