"""All distributions that respect a probability interval for each class."""

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Bools, Floats
from credal_engine.credal.sets import programs
from credal_engine.credal.sets.base import CredalSets, class_costs

_ROUNDING = 1e-13


def lower_expectations(gambles: Floats, lower: Floats, upper: Floats) -> Floats:
    """Along the last axis, with the others broadcast: each gamble has intervals of its own."""
    gambles, lower, upper = np.broadcast_arrays(gambles, lower, upper)
    order = np.argsort(gambles, axis=-1)
    values, room = (np.take_along_axis(each, order, -1) for each in (gambles, upper - lower))
    spare = 1 - lower.sum(axis=-1, keepdims=True)
    added = np.clip(spare - (room.cumsum(axis=-1) - room), 0, room)
    return np.asarray((lower * gambles + added * values).sum(axis=-1))


class IntervalSets(CredalSets):
    def __init__(self, lower: Floats, upper: Floats) -> None:
        # Tighten each bound to one that some distribution reaches.
        least = 1 - (upper.sum(axis=1, keepdims=True) - upper)
        most = 1 - (lower.sum(axis=1, keepdims=True) - lower)
        self.lower: Floats = np.where(least > lower + _ROUNDING, least, lower)
        self.upper: Floats = np.where(most < upper - _ROUNDING, most, upper)

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        return self.lower, self.upper

    def lower_expectation(self, gamble: Floats) -> Floats:
        return self._worst_distributions(gamble) @ gamble

    def _worst_distributions(self, gamble: Floats) -> Floats:
        order = np.argsort(gamble, kind="stable")
        room = (self.upper - self.lower)[:, order]
        spare = 1 - self.lower.sum(axis=1, keepdims=True)
        distributions: Floats = self.lower.copy()
        distributions[:, order] += np.clip(spare - (np.cumsum(room, axis=1) - room), 0, room)
        return distributions

    def maximal(self, loss: Floats) -> Bools:
        if (costs := class_costs(loss)) is None:
            return super().maximal(loss)
        # One class's lower bound and another's upper bound are always reached together.
        strongest = (self.lower * costs).max(axis=1, keepdims=True)
        maximal: Bools = self.upper * costs >= strongest - TOLERANCE
        return maximal

    def e_admissible(self, loss: Floats) -> Bools:
        maximal = self.maximal(loss)
        if (costs := class_costs(loss)) is not None:
            # With v at its upper bound, the others must hold the rest without overtaking it.
            held = [
                np.minimum(self.upper, self.upper[:, [v]] * cost / costs).sum(axis=1)
                for v, cost in enumerate(costs)
            ]
            return maximal & (np.stack(held, axis=1) >= 1 - TOLERANCE)
        witnessed = np.zeros_like(maximal)
        for row in loss:
            witnessed |= programs.optimal_at(self._worst_distributions(row - loss.mean(0)), loss)
        return programs.e_admissible(maximal, witnessed, loss, self._polytope)

    def _polytope(self, row: int) -> programs.Polytope:
        identity = np.eye(self.lower.shape[1])
        bounds = np.r_[self.upper[row], -self.lower[row]]
        return programs.Polytope(identity, np.r_[identity, -identity], bounds)


class OuterIntervalSets(IntervalSets):
    """Intervals that only contain the credal set."""

    has_outer_intervals = True

    def is_exact(self, rule: str, loss: Floats) -> bool:
        return False
