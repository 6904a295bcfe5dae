"""The α-cut of any model: every p with evidence · KL(estimate ‖ p) ≤ −log α."""

import math

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.credal.sets import multinomial_kernels as kernels
from credal_engine.credal.sets.base import CredalSets, class_costs
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.credal.sets.programs import optimal_at

_LEAST_COUNT, _MOST_EVIDENCE = 1e-100, 1e15


class MultinomialCuts(CredalSets):
    """The likelihood cut of the counts evidence × estimate. It is exact for every rule and loss.

    With no evidence the set holds every distribution, whatever α is.
    """

    def __init__(self, estimates: Floats, evidence: Floats, alpha: float) -> None:
        self.estimates = np.ascontiguousarray(estimates, np.float64)
        self.evidence = np.minimum(evidence, _MOST_EVIDENCE, dtype=np.float64)
        self.alpha = alpha
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            self._radii = np.where(self.evidence > 0, abs(math.log(alpha)) / self.evidence, np.inf)

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        shape = self.estimates.shape
        if shape[1] == 1:
            return np.ones(shape), np.ones(shape)
        wanted = np.ones(shape, bool) if wanted is None else np.ascontiguousarray(wanted)
        out = np.full((2, *shape), np.nan)
        kernels.fill_intervals(self.estimates, self._radii, wanted, out)
        return out[0], out[1]

    def lower_expectation(self, gamble: Floats) -> Floats:
        least, span = float(gamble.min()), float(np.ptp(gamble)) or 1.0
        out = np.empty(len(self.estimates))
        kernels.fill_lower_expectations(self.estimates, self._radii, (gamble - least) / span, out)
        return least + span * out

    def critical_alpha(self, u: int, v: int, loss: Floats) -> float:
        return float(self._critical_alphas((loss[v] - loss[u]) / (np.ptp(loss) or 1))[0])

    def _critical_alphas(self, advantage: Floats) -> Floats:
        out = np.empty(len(self.estimates))
        kernels.fill_gamble_distances(self.estimates, advantage.astype(np.float64), out)
        return np.exp(self._log_alphas(out[:, None])[:, 0])

    def log_plausibility(self, loss: Floats) -> Floats:
        """The log of the largest α at which each class is maximal."""
        return self._log_alphas(self._distances(loss, np.full(len(self.estimates), np.inf)))

    def beats(self, advantage: Floats) -> Bools:
        return self._critical_alphas(advantage) < self.alpha

    def maximal(self, loss: Floats) -> Bools:
        return self._reach_alpha(self._distances(loss, self._radii * (1 + 1e-9)))

    def e_admissible(self, loss: Floats) -> Bools:
        maximal = self.maximal(loss)
        if (costs := class_costs(loss)) is not None:
            out = np.empty_like(self.estimates)
            orders = np.argsort(-self.estimates * costs, axis=1)
            kernels.fill_pool_distances(self.estimates, costs, orders, out)
            return maximal & self._reach_alpha(out)
        # Of two maximal classes, each is at least as good as the other somewhere, and so optimal.
        settled = optimal_at(self.estimates, loss) | (maximal.sum(axis=1, keepdims=True) <= 2)
        admissible = maximal.copy()
        for row, v in np.argwhere(maximal & ~settled):
            advantages = loss[v] - loss[maximal[row] & (np.arange(len(loss)) != v)]
            beaten = kernels.mixture_beats(self.estimates[row], self._radii[row], advantages)
            admissible[row, v] = not beaten
        return admissible

    def profile(self, u: int, v: int, loss: Floats) -> PairProfile:
        """That of a network with no features."""
        n, costs = self.evidence[:1, None] * self.estimates[:1], class_costs(loss)
        n[n < _LEAST_COUNT] = 0
        counts = Counts(n, np.empty((*n.shape, 0)), np.empty((*n.shape, 0)), np.empty(0))
        return PairProfile(counts, u, v, 1.0 if costs is None else float(costs[v] / costs[u]))

    def _distances(self, loss: Floats, enough: Floats) -> Floats:
        out = np.empty_like(self.estimates)
        if (costs := class_costs(loss)) is None:
            kernels.fill_loss_distances(self.estimates, np.ascontiguousarray(loss), enough, out)
        else:
            kernels.fill_cost_distances(self.estimates, costs, np.argsort(-costs), out)
        return out

    def _log_alphas(self, distances: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            logs: Floats = -self.evidence[:, None] * distances
        # A class that is worse whatever the truth goes even with no evidence.
        logs[np.isinf(distances)] = -np.inf
        return logs

    def _reach_alpha(self, distances: Floats) -> Bools:
        return np.exp(self._log_alphas(distances)) >= self.alpha
