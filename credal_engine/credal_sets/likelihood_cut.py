"""Every network whose likelihood is at least α times the largest."""

import math

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.credal_sets import likelihood_kernels as kernels
from credal_engine.credal_sets.base import class_costs
from credal_engine.credal_sets.counts import Counts
from credal_engine.credal_sets.pairwise import PairwiseSets
from credal_engine.credal_sets.profile import PairProfile


def plausibility(counts: Counts, log_costs: Floats) -> Floats:
    """The largest α at which each class is undominated."""
    out = np.empty_like(counts.n)
    kernels.fill_plausibility(counts.n, counts.hit, counts.total, log_costs, out)
    return out


class LikelihoodCuts(PairwiseSets):
    def __init__(self, counts: Counts, alpha: float) -> None:
        self.counts = counts
        self.alpha = alpha
        self.has_outer_intervals = counts.n.shape[1] > 2

    def critical_alpha(self, u: int, v: int, loss: Floats) -> float | None:
        if (costs := class_costs(loss)) is None:
            return None
        counts, threshold = self.counts, math.log(costs[v] / costs[u])
        tail = kernels.log_tail(counts.n[0], counts.hit[0], counts.total[0], u, v, threshold)
        return math.exp(tail)

    def profile(self, u: int, v: int, loss: Floats) -> PairProfile:
        costs = class_costs(loss)
        return PairProfile(self.counts, u, v, 1.0 if costs is None else float(costs[v] / costs[u]))

    def critical_alphas(self, log_costs: Floats) -> Floats:
        """`[row, u, v]`: u dominates v exactly when α is above this."""
        counts = self.counts
        out = np.empty((*counts.n.shape, len(log_costs)))
        kernels.fill_critical_alphas(counts.n, counts.hit, counts.total, log_costs, out)
        return out

    def ratio_dominance(self, log_costs: Floats) -> Bools:
        return self.critical_alphas(log_costs) < self.alpha

    def ratio_maximal(self, log_costs: Floats) -> Bools:
        return plausibility(self.counts, log_costs) >= self.alpha

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        counts = self.counts
        wanted = np.ones(counts.n.shape, bool) if wanted is None else np.ascontiguousarray(wanted)
        out = np.empty((2, *counts.n.shape))
        kernels.fill_intervals(
            counts.n, counts.hit, counts.total, math.log(self.alpha), wanted, out
        )
        return out[0], out[1]

    def is_exact(self, rule: str, loss: Floats) -> bool:
        # With two classes the interval is the whole set.
        return len(loss) <= 2 or super().is_exact(rule, loss)
