"""The profile-likelihood curve of one row for a pair of classes, and its Monte Carlo check."""

import math

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.credal.sets.counts import DROPPED, Counts
from credal_engine.credal.sets.likelihood_pairs import LEAST_BUDGET, log_tail, lowest_log_ratio
from credal_engine.credal.sets.tilting import load, workspace

_CONCENTRATIONS = np.array([0.5, 1, 2, 4, 8, 16, 64])


class PairProfile:
    """How well the data support each value of P(u|x)/P(v|x). Log ratios are natural logs.

    u dominates v when the whole α-cut lies above the ratio `threshold`.
    """

    def __init__(self, counts: Counts, u: int, v: int, threshold: float = 1.0) -> None:
        self._counts = pair = counts.of_classes([u, v])
        self._curves = workspace(pair)
        load(self._curves, pair.n, pair.hit, pair.total, 0)
        self.threshold = threshold

    def _tail(self, u: int, log_ratio: float) -> float:
        return log_tail(self._curves, u, 1 - u, float(log_ratio))

    def log_likelihood(self, log_ratios: Floats) -> Floats:
        """The log of the curve: 0 at its peak."""
        return np.array([min(self._tail(0, r), self._tail(1, -r)) for r in log_ratios])

    def cut(self, alpha: float) -> tuple[float, float]:
        """The log ratios between which the curve is at least α. Either may be infinite."""
        budget = max(-math.log(alpha), LEAST_BUDGET)
        low, high = (lowest_log_ratio(self._curves, u, 1 - u, budget) for u in (0, 1))
        return low, -high

    @property
    def critical_alpha(self) -> float:
        """The curve's height at the threshold: above it, one class dominates the other."""
        return math.exp(self.log_likelihood(np.log([self.threshold]))[0])

    def sample(self, size: int = 2000, seed: int = 0) -> tuple[Floats, Floats]:
        """Log ratios and log relative likelihoods of random networks. None lies above the curve.

        Parameters that do not enter the ratio stay at their maximum. Half of the draws centre
        on the counts, and half on counts tilted to either class, to reach the curve's flanks.
        """
        random = np.random.default_rng(seed)
        counts = self._counts.of_children(np.flatnonzero(self._counts.hit[0, 0] < DROPPED).tolist())
        n, hit, total, exponents = counts.n[0], counts.hit[0], counts.total[0], counts.exponents
        room = (np.c_[n, hit] / exponents).min(axis=1)
        low, high = self.cut(0.01)
        slopes = np.c_[1 / np.maximum(n, 0.1), 1 / (hit + 0.1) - 1 / (total + 0.1)]
        reach = min(high - low, 50.0) / 2 / (slopes @ exponents**2).sum()
        tilt = random.uniform(-min(room[0], reach), min(room[1], reach), (size, 1))
        tilt[::2] = 0
        # Each parameter is a coin: the split between the classes, then each class's factors.
        heads = np.r_[n[0], hit[0], hit[1]]
        tails = np.r_[n[1], (total - hit).ravel()]
        powers = np.r_[exponents, -exponents[1:]]
        is_split = np.arange(len(heads)) == 0
        concentration = random.choice(_CONCENTRATIONS, (size, 1)) * np.sqrt(len(heads))
        coins = random.beta(
            concentration * (heads + powers * tilt) + 0.05,
            concentration * (tails - is_split * powers * tilt) + 0.05,
        ).clip(1e-300, 1 - 1e-16)
        log_ratios = np.log(coins) @ powers - powers[0] * np.log1p(-coins[:, 0])
        sides = np.r_[heads, tails]
        best = -sides @ np.log1p(np.r_[tails, heads] / np.where(sides > 0, sides, np.inf))
        return log_ratios, np.log(coins) @ heads + np.log1p(-coins) @ tails - best
