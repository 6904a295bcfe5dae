"""Sets known exactly only through the ratio of each pair of classes."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.credal_sets.base import CredalSets, class_costs
from credal_engine.credal_sets.intervals import IntervalSets


class PairwiseSets(CredalSets):
    """Exact for maximality when an error's cost depends only on the true class.

    Everything else is answered from the probability intervals, an outer approximation.
    """

    @abstractmethod
    def ratio_dominance(self, log_costs: Floats) -> Bools:
        """`[row, u, v]`: cost × probability is higher for u than for v throughout the set."""

    def ratio_maximal(self, log_costs: Floats) -> Bools:
        return np.asarray(~self.ratio_dominance(log_costs).any(axis=1))

    @cached_property
    def _outer(self) -> IntervalSets:
        return IntervalSets(*self.intervals())

    def lower_expectation(self, gamble: Floats) -> Floats:
        return self._outer.lower_expectation(gamble)

    def dominance(self, loss: Floats) -> Bools:
        costs = class_costs(loss)
        return self._outer.dominance(loss) if costs is None else self.ratio_dominance(np.log(costs))

    def maximal(self, loss: Floats) -> Bools:
        costs = class_costs(loss)
        return self._outer.maximal(loss) if costs is None else self.ratio_maximal(np.log(costs))

    def e_admissible(self, loss: Floats) -> Bools:
        return self._outer.e_admissible(loss) & self.maximal(loss)

    def is_exact(self, rule: str, loss: Floats) -> bool:
        pairwise = rule == "maximality" or (rule == "e-admissibility" and len(loss) <= 2)
        return pairwise and class_costs(loss) is not None
