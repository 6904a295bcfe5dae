"""Whether the probabilities of one class hold: predicted against observed, in groups of rows."""

from dataclasses import dataclass

import numpy as np
import scipy

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.text import counted, quoted
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.forecast import Forecast

_STEPS = 10
_FEWEST_ROWS = 15
_MOST_INTERVALS = 300
_TOLERATED_GAP = 0.05
_FALSE_ALARMS = 0.05
_TELLING_ROWS = 300


@dataclass(frozen=True)
class Group:
    """Rows with much the same probability, of which `hits` are of the class.

    With weights both count cases, which tell as much as `worth` rows of equal weight would.
    """

    rows: float
    hits: float
    predicted: float
    lower: float
    upper: float
    worth: float | None = None

    @property
    def trials(self) -> int:
        return round(self.worth or self.rows)

    @property
    def observed(self) -> float:
        return self.hits / self.rows

    @property
    def gap(self) -> float:
        return abs(self.observed - self.predicted)

    @property
    def chance(self) -> float:
        """Of a count as extreme, on either side, were the prediction right."""
        p = min(self.predicted, 1.0)
        trials, hits = self.trials, round(self.observed * self.trials)
        below, above = scipy.special.bdtr(hits, trials, p), scipy.special.bdtrc(hits - 1, trials, p)
        return float(2 * min(below, above))


@dataclass(frozen=True)
class Calibration:
    label: str
    groups: tuple[Group, ...]
    has_intervals: bool

    @property
    def misses(self) -> list[Group]:
        """The groups that are off by more than matters, and by more than chance explains."""
        level = _FALSE_ALARMS / len(self.groups)
        return [each for each in self.groups if each.gap > _TOLERATED_GAP and each.chance < level]

    @property
    def verdict(self) -> str:
        name, rows = quoted(self.label), sum(each.trials for each in self.groups)
        if self.misses:
            worst = max(self.misses, key=lambda each: each.gap * each.rows)
            allowed = self.has_intervals and worst.lower <= worst.observed <= worst.upper
            return (
                f"The probabilities of {name} are off: of {counted(worst.rows, 'row')} given about "
                f"{worst.predicted:.0%}, {worst.observed:.0%} really are {name}"
                f"{', though their intervals allow for that' if allowed else ''}."
            )
        if rows < _TELLING_ROWS:
            return (
                f"Nothing shows that the probabilities of {name} are off, "
                f"but {counted(rows, 'row')} can show only large errors."
            )
        return (
            f"The probabilities of {name} hold: no group is off by more than "
            f"{100 * _TOLERATED_GAP:.0f} points, except as chance allows."
        )

    @property
    def note(self) -> str:
        if self.has_intervals and any(each.rows > _MOST_INTERVALS for each in self.groups):
            return f"Intervals are approximate: means over at most {_MOST_INTERVALS} rows a group."
        return ""


def calibration_of(
    forecast: Forecast, position: int, settings: Settings, job: Job = UNWATCHED
) -> Calibration:
    """For the class at this position, over the scored rows, of which there must be some."""
    probabilities, groups = forecast.probabilities[:, position], []
    parts = _grouped(probabilities, np.flatnonzero(forecast.scored))
    weights = forecast.row_weights
    for number, rows in enumerate(parts):
        some = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_INTERVALS)).astype(int)]
        wanted = np.tile(np.arange(len(forecast.classes)) == position, (len(some), 1))
        bounds = forecast.intervals(settings, some, wanted, job.step(number, len(parts)))
        predicted = float(np.average(probabilities[rows], weights=weights[rows]))
        # The sample gives the reach to each side, and all the rows give the centre.
        away = np.array(bounds)[:, :, position] - probabilities[some]
        low, high = (predicted + np.average(away, 1, weights[some])).clip(0, 1).tolist()
        own = weights[rows]
        cases, hits = float(own.sum()), float(own @ (forecast.truth[rows] == position))
        groups.append(Group(cases, hits, predicted, low, high, cases**2 / float(own @ own)))
    return Calibration(forecast.classes[position], tuple(groups), settings.is_credal)


def _grouped(probabilities: Floats, rows: Ints) -> list[Ints]:
    """By tenths of probability. A tenth with few rows joins the next."""
    rows = rows[np.argsort(probabilities[rows], kind="stable")]
    borders = [0]
    for border in np.searchsorted(probabilities[rows], np.arange(1, _STEPS) / _STEPS).tolist():
        if borders[-1] + _FEWEST_ROWS <= border <= len(rows) - _FEWEST_ROWS:
            borders.append(border)
    return np.split(rows, borders[1:])
