"""What a decision rule may ask of a batch of credal sets."""

from abc import ABC, abstractmethod

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Bools, Floats
from credal_engine.credal.sets.profile import PairProfile


def class_costs(loss: Floats) -> Floats | None:
    """What missing each class costs, if an error's cost depends only on the true class."""
    if len(loss) == 1:
        return np.ones(1)
    regret = loss - np.diag(loss)
    costs: Floats = regret.max(axis=0)
    np.fill_diagonal(regret, costs)
    uniform = (regret.min(axis=0) >= costs * (1 - 1e-12)).all()
    return costs if uniform and (costs > 0).all() else None


class CredalSets(ABC):
    """A loss is `[predicted, true]`, scaled so that its entries span at most about 1."""

    has_outer_intervals = False
    """Whether the intervals only contain the exact ones."""

    @abstractmethod
    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        """Lower and upper probabilities, rows × classes. Those not `wanted` may be left NaN."""

    @abstractmethod
    def lower_expectation(self, gamble: Floats) -> Floats:
        """For each row, the least expectation of one value for each class."""

    @abstractmethod
    def e_admissible(self, loss: Floats) -> Bools:
        """The classes that are optimal under at least one distribution."""

    def beats(self, advantage: Floats) -> Bools:
        """The rows where a class with this advantage over another dominates it."""
        return self.lower_expectation(advantage) > TOLERANCE

    def dominance(self, loss: Floats) -> Bools:
        """`[row, u, v]`: u has a lower expected loss than v under every distribution."""
        return np.stack([self._dominated_by(loss, u) for u in range(len(loss))], axis=1)

    def maximal(self, loss: Floats) -> Bools:
        dominated = self._dominated_by(loss, 0)
        for u in range(1, len(loss)):
            dominated |= self._dominated_by(loss, u)
        return ~dominated

    def _dominated_by(self, loss: Floats, u: int) -> Bools:
        return np.stack([self.beats(rival - loss[u]) for rival in loss], axis=1)

    def expected_losses(self, loss: Floats) -> tuple[Floats, Floats]:
        """The lower and upper expected loss of each class."""
        if (costs := class_costs(loss)) is not None and np.ptp(costs) == np.ptp(np.diag(loss)) == 0:
            lower, upper = self.intervals()
            return loss[0, 0] + costs[0] * (1 - upper), loss[0, 0] + costs[0] * (1 - lower)
        return (
            np.stack([self.lower_expectation(row) for row in loss], axis=1),
            np.stack([-self.lower_expectation(-row) for row in loss], axis=1),
        )

    def critical_alpha(self, u: int, v: int, loss: Floats) -> float | None:
        """Of the first row: the α above which u dominates v, where a cut gives that exactly."""
        return None

    def profile(self, u: int, v: int, loss: Floats) -> PairProfile | None:
        """Of the first row: the profile likelihood of P(u)/P(v), where the set is a cut."""
        return None

    def is_exact(self, rule: str, loss: Floats) -> bool:
        """False where the rule is answered from intervals that contain the set."""
        return True
