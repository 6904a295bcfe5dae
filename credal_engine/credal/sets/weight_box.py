"""All distributions proportional to weights that each lie between two bounds."""

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Bools, Floats
from credal_engine.credal.sets import programs
from credal_engine.credal.sets.base import CredalSets, class_costs


def normalised(log_weights: Floats) -> Floats:
    """Distributions along the last axis; NaN where every weight is 0."""
    with np.errstate(invalid="ignore"):
        weights: Floats = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def _log_sum_of_others(log_weights: Floats) -> Floats:
    # Sums from both ends: taking a class away from the total would cancel.
    others = np.full_like(log_weights, -np.inf)
    others[:, 1:] = np.logaddexp.accumulate(log_weights[:, :-1], axis=1)
    after = np.logaddexp.accumulate(log_weights[:, :0:-1], axis=1)[:, ::-1]
    others[:, :-1] = np.logaddexp(others[:, :-1], after)
    return others


def _share(log_own: Floats, log_others: Floats, if_both_zero: float) -> Floats:
    with np.errstate(invalid="ignore", over="ignore"):
        share: Floats = 1 / (1 + np.exp(log_others - log_own))
    return np.nan_to_num(share, nan=if_both_zero)


class WeightBoxes(CredalSets):
    """The bounds are logarithms, since products over hundreds of features underflow."""

    def __init__(self, log_low: Floats, log_high: Floats) -> None:
        self.log_low = log_low
        self.log_high = log_high

    @classmethod
    def around(cls, probabilities: Floats) -> "WeightBoxes":
        """Each set holds a single distribution."""
        with np.errstate(divide="ignore"):
            logs = np.log(probabilities)
        return cls(logs, logs)

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        return (
            _share(self.log_low, _log_sum_of_others(self.log_high), 1.0),
            _share(self.log_high, _log_sum_of_others(self.log_low), 0.0),
        )

    def _corner(self, high: Bools) -> Floats:
        return normalised(np.where(high, self.log_high, self.log_low))

    def lower_expectation(self, gamble: Floats) -> Floats:
        # The worst corner is high on the values up to some threshold and low on the rest.
        corners = [self._corner(gamble <= value) @ gamble for value in np.unique(gamble)]
        lowest: Floats = np.fmin.reduce(corners)
        return lowest

    def beats(self, advantage: Floats) -> Bools:
        matters = advantage != 0
        if not (advantage > 0).any():
            return np.zeros(len(self.log_low), dtype=bool)
        worst = np.where(advantage > 0, self.log_low, self.log_high)[:, matters]
        beats: Bools = normalised(worst) @ advantage[matters] > TOLERANCE
        return beats

    def maximal(self, loss: Floats) -> Bools:
        if (costs := class_costs(loss)) is None:
            return super().maximal(loss)
        strongest = (self.log_low + np.log(costs)).max(axis=1, keepdims=True)
        maximal: Bools = self.log_high + np.log(costs) >= strongest - TOLERANCE
        return maximal

    def e_admissible(self, loss: Floats) -> Bools:
        maximal = self.maximal(loss)
        if class_costs(loss) is not None:
            return maximal
        witnessed = np.zeros_like(maximal)
        for row in loss:
            witnessed |= programs.optimal_at(self._corner(row < loss.mean(axis=0)), loss)
        return programs.e_admissible(maximal, witnessed, loss, self._polytope)

    def _polytope(self, row: int) -> programs.Polytope:
        # p[i]·low[j] ≤ p[j]·high[i] for each pair, scaled so that no coefficient exceeds 1.
        identity = np.eye(self.log_low.shape[1])
        i, j = np.nonzero(identity == 0)
        sides = normalised(np.c_[self.log_low[row, j], self.log_high[row, i]])
        sides = np.nan_to_num(sides, nan=0.0)
        limits = np.r_[
            identity[i] * sides[:, :1] - identity[j] * sides[:, 1:],
            identity[np.isneginf(self.log_high[row])],
        ]
        return programs.Polytope(identity, limits, np.zeros(len(limits)))
