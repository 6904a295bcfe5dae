"""What the goals count on rows that the model did not train on. Weights count as cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import MISSING, Floats
from credal_engine.goals.ladder import Ladder
from credal_engine.measures.costs import Prices
from credal_engine.measures.sets import measure
from credal_engine.prediction.decision import undecided_rows
from credal_engine.prediction.forecast import Forecast
from credal_engine.settings.values import Settings
from credal_engine.tables.text import counted


@dataclass(frozen=True)
class Verdict:
    """A goal's rung, and the words that follow its value in the note.

    Where it is not `reached`, `reachable` is a milder goal that would be.
    """

    rung: float
    words: str
    reached: bool = True
    reachable: float | None = None
    class_rungs: tuple[float, ...] | None = None


class HeldOut:
    """The targets that share one caution value. With several, their answers are pooled."""

    def __init__(self, forecasts: Sequence[Forecast], ladder: Ladder, settings: Settings) -> None:
        self.ladder, self.settings, self.classes = ladder, settings, forecasts[0].classes
        weights = forecasts[0].weights
        self._row_weights = np.ones(len(forecasts[0])) if weights is None else weights
        self._truths = [np.maximum(each.truth, 0) for each in forecasts]
        self._weights = [self._row_weights * (each.truth != MISSING) for each in forecasts]
        self._prices = [Prices.of(settings, each.classes) for each in forecasts]
        self._covered: dict[float, Floats] = {}
        self._row_noun = "held-out row" if weights is None else "held-out case"
        self.noun = self._row_noun if len(forecasts) == 1 else "held-out answer"
        self.rows = float(self._row_weights.sum())
        self.size = float(np.sum(self._weights))
        self.class_sizes = self._by_class(self._weights)

    @property
    def rows_text(self) -> str:
        return counted(self.rows, self._row_noun)

    @property
    def size_text(self) -> str:
        return counted(self.size, self.noun)

    def covered(self, rung: float) -> Floats:
        """By true class."""
        if rung not in self._covered:
            each = zip(self.ladder.decide(rung), self._truths, self._weights, strict=True)
            self._covered[rung] = self._by_class([w * d.covers(truth) for d, truth, w in each])
        return self._covered[rung]

    def decided(self, rung: float) -> tuple[float, float]:
        """How many independent answers the decided ones are worth, and the share that is right."""
        cases = squares = right = 0.0
        each = zip(self.ladder.decide(rung), self._truths, self._weights, strict=True)
        for decision, truth, weights in each:
            own = weights * (decision.sizes == 1)
            cases, squares = cases + own.sum(), squares + own @ own
            right += own @ decision.covers(truth)
        # The cases of one row are right or wrong together (Kish's effective size).
        return (min(cases, cases**2 / squares), min(right / cases, 1)) if cases else (0, 0)

    def undecided_share(self, rung: float) -> float:
        return float(self._row_weights @ undecided_rows(self.ladder.decide(rung))) / self.rows

    def cost(self, rung: float) -> float:
        each = zip(self.ladder.decide(rung), self._truths, self._weights, self._prices, strict=True)
        return sum(float(w @ prices.of_rows(d, truth)) for d, truth, w, prices in each) / self.rows

    def score(self, name: str, rung: float) -> float:
        each = zip(self.ladder.decide(rung), self._truths, self._weights, strict=True)
        return sum(measure(d, truth, None, w)[name] or 0.0 for d, truth, w in each)

    def _by_class(self, weights: Sequence[Floats]) -> Floats:
        truth = np.concatenate(self._truths)
        return np.bincount(truth, np.concatenate(weights), len(self.classes)).astype(np.float64)


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"
