"""Sets known exactly only through the ratio of each pair of classes.

Each bound is continuous in the loss, and exact where an error's cost depends only on the true
class. So a set does not jump when a loss leaves that form.
"""

from abc import abstractmethod
from functools import cached_property, lru_cache

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Bools, Floats, Ints
from credal_engine.core.kernels import kernel
from credal_engine.credal.sets.base import CredalSets, class_costs
from credal_engine.credal.sets.intervals import IntervalSets

_PAIRS_AT_ONCE = 1 << 18
_SQUARINGS = 20
_HUGE = 1e100


class PairwiseSets(CredalSets):
    """Exact for maximality when an error's cost depends only on the true class.

    Under another loss, a class is ruled out by the pivot bound or by the probability intervals.
    The other rules have only the intervals. Both are outer approximations.
    """

    @abstractmethod
    def lowest_log_ratios(self, rows: Ints) -> Floats:
        """`[row, u, v]`: the least log P(u)/P(v) in the set, and 0 where u is v."""

    @abstractmethod
    def ratio_dominance(self, log_costs: Floats) -> Bools:
        """`[row, u, v]`: cost × probability is higher for u than for v throughout the set."""

    def ratio_maximal(self, log_costs: Floats) -> Bools:
        return np.asarray(~self.ratio_dominance(log_costs).any(axis=1))

    @cached_property
    def _outer(self) -> IntervalSets:
        return IntervalSets(*self.intervals())

    @cached_property
    def _ranges(self) -> Floats:
        return ratio_ranges(self.lowest_log_ratios(np.arange(len(self._outer.lower))))

    def lower_expectation(self, gamble: Floats) -> Floats:
        return self._outer.lower_expectation(gamble)

    def expected_losses(self, loss: Floats) -> tuple[Floats, Floats]:
        return self._outer.expected_losses(loss)

    def beats(self, advantage: Floats) -> Bools:
        return self._outer.beats(advantage) | pivot_beats(self._ranges, advantage)

    def dominance(self, loss: Floats) -> Bools:
        costs = class_costs(loss)
        return super().dominance(loss) if costs is None else self.ratio_dominance(np.log(costs))

    def maximal(self, loss: Floats) -> Bools:
        if (costs := class_costs(loss)) is not None:
            return self.ratio_maximal(np.log(costs))
        kept, loss = self._outer.maximal(loss), np.ascontiguousarray(loss, np.float64)
        undecided = np.flatnonzero(kept.sum(axis=1) > 1)
        step = 1 + _PAIRS_AT_ONCE // loss.size
        for start in range(0, len(undecided), step):
            rows = undecided[start : start + step]
            own = np.ascontiguousarray(kept[rows])
            drop_beaten(ratio_ranges(self.lowest_log_ratios(rows)), loss, own)
            kept[rows] = own
        return kept

    def e_admissible(self, loss: Floats) -> Bools:
        return self._outer.e_admissible(loss) & self.maximal(loss)

    def is_exact(self, rule: str, loss: Floats) -> bool:
        pairwise = rule == "maximality" or (rule == "e-admissibility" and len(loss) <= 2)
        return pairwise and class_costs(loss) is not None


def ratio_ranges(lowest_logs: Floats) -> Floats:
    """`[row, 0, p, c]` is the least P(c)/P(p), and `[row, 1, p, c]` the greatest."""
    with np.errstate(over="ignore"):
        ranges: Floats = np.exp(np.stack([lowest_logs.swapaxes(1, 2), -lowest_logs], axis=1))
    return np.ascontiguousarray(ranges)


def pivot_beats(ranges: Floats, advantage: Floats) -> Bools:
    """The rows where, in units of some class's probability, the worst case is still a gain."""
    advantage = advantage.astype(np.float64)
    return np.array([_beats(row, advantage) for row in ranges], dtype=bool)


@kernel
def _beats(ranges: Floats, advantage: Floats) -> bool:
    for pivot in range(len(advantage)):
        gain = risk = 0.0
        for c in range(len(advantage)):
            if ranges[1, pivot, c] == np.inf and advantage[c] >= 0 and ranges[0, c, pivot] == 0:
                # The pivot's probability may be 0, and then it is no unit.
                risk = np.inf
            elif advantage[c] > 0:
                gain += advantage[c] * ranges[0, pivot, c]
            elif advantage[c] < 0:
                risk -= advantage[c] * ranges[1, pivot, c]
        if gain > risk * (1 + TOLERANCE):
            return True
    return False


@kernel
def drop_beaten(ranges: Floats, loss: Floats, kept: Bools) -> None:
    advantage = np.empty(len(loss))
    for row in range(len(kept)):
        for v in range(len(loss)):
            for u in range(len(loss)):
                if kept[row, v] and u != v:
                    for c in range(len(loss)):
                        advantage[c] = loss[v, c] - loss[u, c]
                    kept[row, v] = not _beats(ranges[row], advantage)


def optimality_limits(loss: Floats) -> Floats:
    """`[v, u]`: wherever v is optimal, P(u)/P(v) is at most this."""
    if (costs := class_costs(loss)) is not None:
        return costs[:, None] / costs
    return _general_limits(loss.astype(np.float64).tobytes(), len(loss))


@lru_cache(maxsize=4)
def _general_limits(packed: bytes, classes: int) -> Floats:
    """That v is no worse than u bounds P(u) by the other classes. Substitute until v's is left."""
    loss = np.frombuffer(packed).reshape(classes, classes)
    limits = np.empty_like(loss)
    for v in range(classes):
        regret = loss - loss[v]
        saving = -np.diag(regret)
        bounds, bounded = np.eye(classes), saving > 0
        bounds[bounded] = np.maximum(regret[bounded], 0) / saving[bounded, None]
        for _ in range(_SQUARINGS):
            bounds = np.minimum(bounds @ bounds, _HUGE)
        settled = np.delete(bounds, v, axis=1).sum(axis=1) < 1e-12
        limits[v] = np.where(settled, np.maximum(bounds[:, v], 1 / _HUGE), np.inf)
    return limits
