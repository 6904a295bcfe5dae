"""A credal set whose distributions each have their classes multiplied by the same weights."""

from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.credal.sets.base import CredalSets
from credal_engine.credal.sets.intervals import IntervalSets
from credal_engine.credal.sets.profile import PairProfile


def reweighted(probabilities: Floats, weights: Floats) -> Floats:
    products = probabilities * weights
    return np.asarray(products / products.sum(axis=-1, keepdims=True))


def reweighted_intervals(lower: Floats, upper: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Bound the reweighted distributions of these intervals, and so those of any set in them."""
    box = IntervalSets(lower, upper)
    room = np.maximum(box.upper - box.lower, 0)
    spare = np.maximum(1 - box.lower.sum(axis=1, keepdims=True), 0)

    def bound(is_upper: bool) -> Floats:
        # A class is at its own bound, and what is spare goes to the others that count most
        # against it. Classes of one weight are pooled, so that many classes cost little.
        own = box.upper if is_upper else box.lower
        left = spare - room * is_upper
        others = (box.lower @ weights)[:, None] - box.lower * weights
        for weight in np.unique(weights)[:: 1 if is_upper else -1]:
            alike = room * (weights == weight)
            taken = np.clip(left, 0, alike.sum(axis=1, keepdims=True) - alike)
            others, left = others + weight * taken, left - taken
        return np.asarray(own * weights / (own * weights + np.maximum(others, 0)))

    return bound(False), bound(True)


class ReweightedSets(CredalSets):
    """Comparing two classes is exact, since it is the same as scaling the columns of the loss.

    With more than two classes, the intervals, and rules that rest on expected losses, are outer.
    """

    def __init__(self, sets: CredalSets, weights: Floats) -> None:
        self._sets, self._weights = sets, weights / weights.max()

    @cached_property
    def _outer(self) -> IntervalSets:
        return IntervalSets(*reweighted_intervals(*self._sets.intervals(), self._weights))

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        return self._outer.intervals()

    def lower_expectation(self, gamble: Floats) -> Floats:
        return self._outer.lower_expectation(gamble)

    def beats(self, advantage: Floats) -> Bools:
        return self._sets.beats(advantage * self._weights)

    def dominance(self, loss: Floats) -> Bools:
        return self._sets.dominance(loss * self._weights)

    def maximal(self, loss: Floats) -> Bools:
        return self._sets.maximal(loss * self._weights)

    def e_admissible(self, loss: Floats) -> Bools:
        return self._sets.e_admissible(loss * self._weights)

    def critical_alpha(self, u: int, v: int, loss: Floats) -> float | None:
        return self._sets.critical_alpha(u, v, loss * self._weights)

    def profile(self, u: int, v: int, loss: Floats) -> PairProfile | None:
        if profile := self._sets.profile(u, v, loss):
            profile.shift = float(np.log(self._weights[u] / self._weights[v]))
        return profile
