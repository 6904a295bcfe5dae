"""Some rows' sets at every level of caution. Each goal is a search along these rungs."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from credal_engine.core.arrays import MISSING, Floats
from credal_engine.core.job import Job
from credal_engine.goals.scale import beyond_slider, caution_grid
from credal_engine.prediction.decision import Decision
from credal_engine.prediction.forecast import Forecast
from credal_engine.settings.values import Settings


class Ladder(ABC):
    """A rung is a number that rises with caution. There are finer ones between the `rungs`."""

    rungs: list[float]
    slider_end: float
    """The rung of the slider's most cautious value."""
    halvings: int

    @staticmethod
    def of(forecasts: Sequence[Forecast], settings: Settings, job: Job) -> Ladder:
        """The settings have a caution value, and no goal."""
        logs = [each.log_plausibility_under(settings, job) for each in forecasts]
        if any(each is None for each in logs):
            return TriedLadder(forecasts, settings, job)
        return ExactLadder(forecasts, [each for each in logs if each is not None], settings)

    @abstractmethod
    def decide(self, rung: float) -> list[Decision]:
        """One for each target."""

    @abstractmethod
    def between(self, one: float, other: float) -> float | None:
        """A rung about half way, if there is any."""

    @abstractmethod
    def value(self, rung: float) -> float:
        """Of the caution setting."""

    def log_alpha(self, rung: float) -> float | None:
        """Where the sets come from plausibilities. It may lie below the least α."""
        return None

    def boundary(
        self, holds: Callable[[float], bool], rungs: Sequence[float]
    ) -> tuple[float | None, float | None]:
        """Along these rungs and the finer ones: the last before `holds` is true, and the next."""
        before = None
        for first in rungs:
            if holds(first):
                break
            before = first
        else:
            return before, None
        for _ in range(self.halvings):
            if before is None or (middle := self.between(before, first)) is None:
                break
            before, first = (before, middle) if holds(middle) else (middle, first)
        return before, first

    def least(self, height: Callable[[float], float]) -> float:
        """The lowest of the rungs, and of the finer ones around it. A tie goes to less caution."""
        heights = {rung: height(rung) for rung in self.rungs}
        for _ in range(self.halvings):
            tried = sorted(heights)
            place = tried.index(min(tried, key=heights.__getitem__))
            sides = (tried[max(place - 1, 0)], tried[min(place + 1, len(tried) - 1)])
            finer = {self.between(tried[place], side) for side in sides} - {None, *tried}
            if not finer:
                break
            heights.update({rung: height(rung) for rung in finer if rung is not None})
        return min(sorted(heights), key=heights.__getitem__)


class ExactLadder(Ladder):
    """For an α-cut. A rung is −log α at which a true class, or a second class, enters a set."""

    halvings = 64
    _RUNGS = 41

    def __init__(
        self, forecasts: Sequence[Forecast], logs: Sequence[Floats], settings: Settings
    ) -> None:
        assert settings.caution and settings.caution.slider
        self._least_alpha = settings.caution.limits[0]
        self.slider_end = -math.log(settings.caution.slider.low)
        self._entries = [np.maximum(-each, 0) for each in logs]
        self._leaders = [each.argmin(axis=1) for each in self._entries]
        telling = [np.zeros(1)]
        for forecast, entries in zip(forecasts, self._entries, strict=True):
            known = np.flatnonzero(forecast.truth != MISSING)
            telling.append(entries[known, forecast.truth[known]])
            if entries.shape[1] > 1:
                telling.append(np.partition(entries, 1, axis=1)[:, 1])
        every = np.unique(np.concatenate(telling))
        self._every = every[np.isfinite(every)]
        places = np.linspace(0, len(self._every) - 1, self._RUNGS).round().astype(int)
        self.rungs = self._every[np.unique(places)].tolist()

    def decide(self, rung: float) -> list[Decision]:
        pairs = zip(self._entries, self._leaders, strict=True)
        return [Decision(entries <= rung, leaders) for entries, leaders in pairs]

    def between(self, one: float, other: float) -> float | None:
        low, high = np.searchsorted(self._every, sorted((one, other)))
        return float(self._every[(low + high) // 2]) if high - low > 1 else None

    def value(self, rung: float) -> float:
        return max(math.exp(self.log_alpha(rung)), self._least_alpha)

    def log_alpha(self, rung: float) -> float:
        # Rounding must not shut out the new rows that tie with this rung.
        return -(rung * (1 + 1e-8) + 1e-12) if rung else 0.0


class TriedLadder(Ladder):
    """For any model and rule: the rows are decided at each value that is tried."""

    halvings = 8

    def __init__(self, forecasts: Sequence[Forecast], settings: Settings, job: Job) -> None:
        caution = settings.caution
        assert caution and caution.slider
        self._forecasts, self._settings, self._job = forecasts, settings, job
        self._name, self._sign = caution.name, 1 if caution.slider.cautious_end == "high" else -1
        grid = caution_grid(caution)
        self.slider_end = float(self._sign * grid[-1])
        self.rungs = (self._sign * np.r_[grid, beyond_slider(caution)[1]]).tolist()

    def decide(self, rung: float) -> list[Decision]:
        settings = self._settings.replace(**{self._name: self.value(rung)})
        return [each.decide(settings, job=self._job) for each in self._forecasts]

    def between(self, one: float, other: float) -> float:
        if max(one, other) <= self.slider_end or one == other:
            return (one + other) / 2
        return self._sign * math.sqrt(abs(one)) * math.sqrt(abs(other))

    def value(self, rung: float) -> float:
        return abs(rung)
