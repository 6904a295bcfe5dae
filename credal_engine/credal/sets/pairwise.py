"""Sets known exactly only through the ratio of each pair of classes."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.credal.sets.base import CredalSets, class_costs
from credal_engine.credal.sets.intervals import IntervalSets
from credal_engine.credal.sets.pivots import drop_beaten, pivot_beats, ratio_ranges

_PAIRS_AT_ONCE = 1 << 18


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
