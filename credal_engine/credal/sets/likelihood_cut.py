"""Every network whose likelihood is at least α times the largest."""

import math

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.credal.sets import likelihood_intervals
from credal_engine.credal.sets import likelihood_kernels as kernels
from credal_engine.credal.sets.base import class_costs
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.likelihood_pairs import LEAST_BUDGET
from credal_engine.credal.sets.pairwise import PairwiseSets
from credal_engine.credal.sets.pivots import optimality_limits
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.credal.sets.tilting import workspace

NEGLIGIBLE = 1e-9
"""Plausibilities below this are reported as 0, which spares most searches."""
_EXACT_CLASSES = 5
"""For intervals, pairs among a row's so many most probable classes are solved, and not bounded."""


def _operands(counts: Counts) -> tuple[Floats, Floats, Floats, Floats]:
    return workspace(counts), counts.n, counts.hit, counts.total


def log_plausibility(
    counts: Counts, log_costs: Floats, floor: float = -math.inf, ceiling: float = 0.0
) -> Floats:
    """Of the largest α at which each class is undominated. Exact between floor and ceiling."""
    out = np.empty_like(counts.n)
    kernels.fill_log_plausibility(*_operands(counts), log_costs, floor, ceiling, out)
    return out


def plausibility(counts: Counts, log_costs: Floats) -> Floats:
    return np.exp(log_plausibility(counts, log_costs, math.log(NEGLIGIBLE)))


class LikelihoodCuts(PairwiseSets):
    def __init__(self, counts: Counts, alpha: float) -> None:
        self.counts = counts
        self.alpha = alpha
        self.has_outer_intervals = counts.n.shape[1] > 2
        self._budget = max(-math.log(alpha), LEAST_BUDGET)

    def critical_alpha(self, u: int, v: int, loss: Floats) -> float | None:
        if (costs := class_costs(loss)) is None:
            return None
        pair = LikelihoodCuts(self.counts.of_classes([u, v]), self.alpha)
        return float(pair.critical_alphas(np.log(costs[[u, v]] / costs.max()))[0, 0, 1])

    def profile(self, u: int, v: int, loss: Floats) -> PairProfile:
        costs = class_costs(loss)
        return PairProfile(self.counts, u, v, 1.0 if costs is None else float(costs[v] / costs[u]))

    def critical_alphas(self, log_costs: Floats) -> Floats:
        """`[row, u, v]`: u dominates v exactly when α is above this."""
        out = np.empty((*self.counts.n.shape, len(log_costs)))
        kernels.fill_log_critical_alphas(*_operands(self.counts), log_costs, out)
        return np.exp(out)

    def ratio_dominance(self, log_costs: Floats) -> Bools:
        return self.critical_alphas(log_costs) < self.alpha

    def ratio_maximal(self, log_costs: Floats) -> Bools:
        floor, ceiling = -self._budget - 1e-6, -self._budget + 1e-6
        return np.exp(log_plausibility(self.counts, log_costs, floor, ceiling)) >= self.alpha

    def lowest_log_ratios(self, rows: Ints) -> Floats:
        counts = self.counts.of_rows(rows)
        out = np.empty((*counts.n.shape, counts.n.shape[1]))
        likelihood_intervals.fill_lowest_log_ratios(*_operands(counts), self._budget, out)
        return out

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        sums = np.ones((2, *self.counts.n.shape))
        exact = min(sums.shape[2], _EXACT_CLASSES)
        likelihood_intervals.fill_inverse_bounds(*_operands(self.counts), self._budget, exact, sums)
        return 1 / sums[0], 1 / sums[1]

    def admissibility(self, loss: Floats, wanted: Bools) -> Floats:
        """The largest α at which each wanted class is E-admissible.

        Exact where an error's cost depends only on the true class, and never too low elsewhere.
        """
        out, log_limits = np.full(wanted.shape, -np.inf), np.log(optimality_limits(loss))
        wanted = np.ascontiguousarray(wanted)
        kernels.fill_log_admissibility(*_operands(self.counts), log_limits, wanted, out)
        return np.asarray(np.exp(out))

    def e_admissible(self, loss: Floats) -> Bools:
        kept = super().e_admissible(loss) if class_costs(loss) is None else self.maximal(loss)
        alone: Bools = kept & (kept.sum(axis=1, keepdims=True) == 1)
        return alone | (self.admissibility(loss, kept & ~alone) >= self.alpha)

    def is_exact(self, rule: str, loss: Floats) -> bool:
        # With two classes the interval is the whole set.
        asked = "maximality" if rule == "e-admissibility" else rule
        return len(loss) <= 2 or super().is_exact(asked, loss)
