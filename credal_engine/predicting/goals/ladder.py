"""Some rows' sets at every level of caution. Each goal is a search along these rungs."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.data.text import counted
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision, undecided_rows
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.measures.decisions import mean_cost, measure

_GRID_STEPS, _STEPS_BEYOND = 41, 6
_NO_SETS = Decision(np.empty((0, 0), bool), np.empty(0, np.int16))


@dataclass(frozen=True)
class Pick:
    """A goal's rung, and the words that follow its value in the note.

    Where it is not `reached`, `reachable` is a milder goal that would be.
    """

    rung: float
    words: str
    reached: bool = True
    reachable: float | None = None
    class_rungs: tuple[float, ...] | None = None


class Ladder(ABC):
    """The held-out rows of the targets that share one caution value, at every level of it.

    A rung is a number that rises with caution, and there are finer ones between the `rungs`.
    Only the given `rows` bear on anything, each by its weight. Targets' answers are pooled.
    """

    rungs: list[float]
    slider_end: float
    """The rung of the slider's most cautious value."""
    halvings: int

    def __init__(self, forecasts: Sequence[Forecast], settings: Settings, rows: Ints) -> None:
        self.settings, self.classes, self._rows = settings, forecasts[0].classes, rows
        weights, self._row_weights = forecasts[0].rows.weights, forecasts[0].row_weights[rows]
        self._truths = [each.beside_truth(_NO_SETS, rows) for each in forecasts]
        self._covered: dict[float, Floats] = {}
        self.row_noun = "held-out row" if weights is None else "held-out case"
        self.noun = self.row_noun if len(forecasts) == 1 else "held-out answer"
        self.rows = float(self._row_weights.sum())
        self.class_sizes = self._by_class(self._truths, lambda each: each.cases)
        self.size = float(self.class_sizes.sum())
        own = forecasts[0].rows.row_weights[rows]
        self.class_rows = self._by_class(self._truths, lambda each: each.scored * own)
        """The `class_sizes` before any prevalence, which changes nothing within a class."""

    @property
    def rows_text(self) -> str:
        return counted(self.rows, self.row_noun)

    @property
    def size_text(self) -> str:
        return counted(self.size, self.noun)

    def covered(self, rung: float) -> Floats:
        """Count, for each true class, the cases whose set holds it."""
        if rung not in self._covered:
            self._covered[rung] = self._by_class(self.decide(rung), lambda d: d.cases * d.covered)
        return self._covered[rung]

    def decided(self, rung: float) -> tuple[float, float]:
        """Give how many independent answers the decided ones are worth, and the share right."""
        cases = squares = right = 0.0
        for decision in self.decide(rung):
            own = decision.cases * (decision.sizes == 1)
            cases, squares = cases + own.sum(), squares + own @ own
            right += own @ decision.covered
        # The cases of one row are right or wrong together (Kish's effective size).
        return (min(cases, cases**2 / squares), min(right / cases, 1)) if cases else (0, 0)

    def undecided_share(self, rung: float) -> float:
        return float(self._row_weights @ undecided_rows(self.decide(rung))) / self.rows

    def cost(self, rung: float) -> float:
        return mean_cost(self.decide(rung), self.settings) or 0.0

    def score(self, name: str, rung: float) -> float:
        return sum(measure(each)[name] or 0.0 for each in self.decide(rung))

    def _by_class(
        self, decisions: Sequence[Decision], amounts: Callable[[Decision], Floats]
    ) -> Floats:
        truth = np.concatenate([np.maximum(each.truth, 0) for each in decisions])
        weights = np.concatenate([amounts(each) for each in decisions])
        return np.bincount(truth, weights, len(self.classes)).astype(np.float64)

    @abstractmethod
    def decide(self, rung: float) -> list[Decision]:
        """Decide each target's rows at a rung."""

    @abstractmethod
    def between(self, one: float, other: float) -> float | None:
        """A rung about half way, if there is any."""

    @abstractmethod
    def value(self, rung: float) -> float:
        """Give the value of the caution setting at a rung."""

    def log_alpha(self, rung: float) -> float | None:
        """Give log α, if the sets come from plausibilities. It may lie below the least α."""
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

    def __init__(
        self, forecasts: Sequence[Forecast], settings: Settings, rows: Ints, logs: Sequence[Floats]
    ) -> None:
        super().__init__(forecasts, settings, rows)
        assert settings.caution and settings.caution.slider
        self._least_alpha = settings.caution.limits[0]
        self.slider_end = -math.log(settings.caution.slider.low)
        self._entries = [np.asfortranarray(np.maximum(-each[rows], 0)) for each in logs]
        pairs = zip(self._truths, self._entries, strict=True)
        self._blanks = [replace(each, best_guess=entries.argmin(axis=1)) for each, entries in pairs]
        telling = [np.zeros(1)]
        for blank, entries in zip(self._blanks, self._entries, strict=True):
            known = np.flatnonzero(blank.scored)
            telling.append(entries[known, blank.truth[known]])
            if entries.shape[1] > 1:
                telling.append(np.partition(entries, 1, axis=1)[:, 1])
        every = np.unique(np.concatenate(telling))
        self._every = every[np.isfinite(every)]
        places = np.linspace(0, len(self._every) - 1, _GRID_STEPS).round().astype(int)
        self.rungs = self._every[np.unique(places)].tolist()

    def decide(self, rung: float) -> list[Decision]:
        pairs = zip(self._blanks, self._entries, strict=True)
        return [replace(blank, sets=entries <= rung) for blank, entries in pairs]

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

    def __init__(
        self,
        forecasts: Sequence[Forecast],
        settings: Settings,
        rows: Ints,
        decide_at: Callable[[float], Sequence[Decision]],
    ) -> None:
        super().__init__(forecasts, settings, rows)
        caution, self._decide_at = settings.caution, decide_at
        assert caution and caution.slider
        self._sign = 1 if caution.slider.cautious_end == "high" else -1
        grid = caution_grid(caution)
        self.slider_end = float(self._sign * grid[-1])
        self.rungs = (self._sign * np.r_[grid, beyond_slider(caution)[1]]).tolist()

    def decide(self, rung: float) -> list[Decision]:
        return [each.take(self._rows) for each in self._decide_at(self.value(rung))]

    def between(self, one: float, other: float) -> float:
        if max(one, other) <= self.slider_end or one == other:
            return (one + other) / 2
        return self._sign * math.sqrt(abs(one)) * math.sqrt(abs(other))

    def value(self, rung: float) -> float:
        return abs(rung)


def caution_grid(caution: Setting) -> Floats:
    """Values across the slider."""
    slider = caution.slider
    assert slider is not None
    share = np.linspace(0, 1, _GRID_STEPS)
    if slider.scale == "linear":
        values = slider.low + share * (slider.high - slider.low)
    else:
        # A scale of many decades changes mostly in its top few, so those get most of the steps.
        bent = 1 - (1 - share) ** 2 if slider.high / slider.low > 1e5 else share
        values = slider.low * (slider.high / slider.low) ** bent
    values = np.array([float(f"{value:.4g}") for value in values])
    return values if slider.cautious_end == "high" else values[::-1]


def beyond_slider(caution: Setting) -> tuple[Floats, Floats]:
    """Values out to the setting's limits: those before the grid, and those after it."""
    slider = caution.slider
    assert slider is not None

    def outwards(end: float, limit: float) -> Floats:
        if limit in (end, 0):
            return np.empty(0)
        return np.geomspace(end, limit, _STEPS_BEYOND + 1)[1:]

    low, high = map(outwards, (slider.low, slider.high), caution.limits)
    return (low[::-1], high) if slider.cautious_end == "high" else (high[::-1], low)


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"
