"""The profile likelihood of the ratio between two classes: its searches, and one row's curve.

Tilting u by −s and v by s, for s between 0 and u's room, gives the most likely network for each
ratio P(u|x)/P(v|x) below the estimate. Each search ends with a Taylor step, which leaves an error
of about 1e-9 and saves an evaluation.
"""

import math

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Floats
from credal_engine.core.kernels import inline_kernel, kernel, leaf_kernel
from credal_engine.credal.sets.counts import DROPPED, Counts
from credal_engine.credal.sets.tilting import (
    BEND,
    FACTS,
    ROOM,
    SLOPE,
    THICK_SLOPE,
    THIN_EXPONENT,
    THIN_SLOPE,
    WEIGHT,
    load,
    tilted,
    workspace,
)

STEPS = 200
LEAST_BUDGET = 1e-30
"""Stands for the −log α of 0, at which no tilt is defined."""
_CONCENTRATIONS = np.array([0.5, 1, 2, 4, 8, 16, 64])


@kernel
def next_tilt(
    s: float, step: float, skew: float, room: float, pole: float, low: float, high: float
) -> float:
    """Halley's step if that is mild, else Newton's in the log odds of s between its two poles."""
    moved = s + step / (1 + 0.5 * step * skew)
    if abs(step * skew) < 0.6 and low < moved < high:
        return moved
    behind, ahead = s + pole, room - s
    growth = math.exp(max(-30.0, min(30.0, step * (1 / behind + 1 / ahead))))
    moved = s + ahead * behind * (growth - 1) / (ahead + behind * growth)
    moved = min(moved, room * (1 - 1e-14))
    return moved if low < moved < high else 0.5 * (low + high)


@inline_kernel
def _tie_guess(curves: Floats, u: int, v: int, lead: float) -> tuple[float, float]:
    """A tilt at which v about catches up, and a log likelihood that the tie cannot exceed."""
    room, slope_u = curves[u, FACTS, ROOM], curves[u, FACTS, SLOPE]
    thin, straight = curves[v, FACTS, THIN_EXPONENT], slope_u + curves[v, FACTS, THICK_SLOPE]
    s, thin_area = lead / straight, 0.0
    if thin > 0:
        # By Jensen's inequality, the thin factors rise by at most thin × log(1 + s / pole).
        s, pole = min(s, 0.8 * room), thin / curves[v, FACTS, THIN_SLOPE]
        logs = math.log(1 + s / pole)
        for _ in range(2):
            over = (straight * s + thin * logs - lead) / (straight * (s + pole) + thin)
            if over < 0.05:
                break
            shrink = over * (1 + 0.5 * over)
            s = max((s - pole * shrink) / (1 + shrink), 1e-3 * s)
            logs = math.log(1 + s / pole)
        thin_area = thin * ((s + pole) * logs - s)
    else:
        skew = (curves[u, FACTS, BEND] - curves[v, FACTS, BEND]) / straight
        s = min(s / (1 + max(0.5 * s * skew, -0.4)), 0.8 * room)
    steepening = 2 / 3 * slope_u * s / (room - s)
    return s, thin_area + s * (0.5 * s * (straight + steepening) - lead)


@leaf_kernel
def catch_up(
    curves: Floats, u: int, v: int, lead: float, floor: float
) -> tuple[float, float, float, float]:
    """The highest log likelihood at which v makes up u's lead. Both lead and room are positive.

    Then the tilt that does it, and a rise of v near that tilt with its cost. Once the likelihood
    is known to be under `floor`, the search stops there.
    """
    s, value = _tie_guess(curves, u, v, lead)
    room, pole = curves[u, FACTS, ROOM], curves[v, FACTS, ROOM]
    low, high, rise, cost = 0.0, room, 0.0, 0.0
    for _ in range(STEPS if value >= floor else 0):
        fall, slope_u, bend_u, cost_u = tilted(curves, u, -s)
        rise, slope_v, bend_v, cost = tilted(curves, v, s)
        excess, inverse, bend = lead + fall - rise, 1 / (slope_u + slope_v), bend_u - bend_v
        value, step = -cost_u - cost - s * excess, excess * inverse
        share = step / min(s + pole, room - s)
        if abs(share) < 0.03 and excess * step * share * share < 1e-9 * (1 + value * value):
            value += step * (bend * step * step / 6 - 0.5 * excess)
            s += step * (1 - 0.5 * step * bend * inverse)
            break
        low, high = (s, high) if excess > 0 else (low, s)
        # Convexity bounds the error by slope × bracket. A small step proves nothing near a pole.
        if value < floor or abs(excess) * (high - low) < 1e-11 or high - low < 3e-14 * room:
            break
        s = next_tilt(s, step, bend * inverse, room, pole, low, high)
    return min(0.0, value), s, rise, cost


@kernel
def log_tail(curves: Floats, u: int, v: int, log_ratio: float) -> float:
    """The highest log relative likelihood at which P(u|x)/P(v|x) is at most the given ratio."""
    lead = curves[u, FACTS, WEIGHT] - curves[v, FACTS, WEIGHT] - log_ratio
    if curves[u, FACTS, ROOM] <= 0 or not lead > TOLERANCE:
        return 0.0
    return catch_up(curves, u, v, lead, -np.inf)[0] if lead < np.inf else -np.inf


@inline_kernel
def spending_guess(curves: Floats, u: int, v: int, budget: float) -> float:
    """A tilt, of u down and v up, that costs about so much."""
    slope_u = curves[u, FACTS, SLOPE]
    inverse = 1 / (slope_u + curves[v, FACTS, SLOPE])
    s = math.sqrt(2 * budget * inverse)
    skew = s * (curves[u, FACTS, BEND] - curves[v, FACTS, BEND]) * inverse / 3
    s = s / (1 + skew) if skew > 0 else s * (1 - skew)
    if skew < -0.3:
        s = min(s, math.sqrt(2 * budget / slope_u))
    return min(s, 0.95 * float(curves[u, FACTS, ROOM]))


@leaf_kernel
def lowest_log_ratio(curves: Floats, u: int, v: int, budget: float) -> float:
    """The least log P(u|x)/P(v|x) among networks whose cost is within the budget, −log α."""
    room, pole = curves[u, FACTS, ROOM], curves[v, FACTS, ROOM]
    if room <= 0:
        return -np.inf
    low, high, s, best = 0.0, room, spending_guess(curves, u, v, budget), -np.inf
    for _ in range(STEPS):
        fall, slope_u, bend_u, cost_u = tilted(curves, u, -s)
        rise, slope_v, bend_v, cost_v = tilted(curves, v, s)
        over_s, inverse = 1 / s, 1 / (slope_u + slope_v)
        spare = (budget - cost_u - cost_v) * over_s
        value, step, skew = fall - rise - spare, spare * inverse, (bend_u - bend_v) * inverse
        if abs(step) < 0.005 * min(s, room - s):
            best = value + spare * step * over_s * (0.5 - step * (0.5 * over_s + skew / 6))
            break
        best = max(best, value)
        low, high = (s, high) if spare > 0 else (low, s)
        if high - low < 3e-14 * high:
            break
        s = next_tilt(s, step, skew + over_s, room, pole, low, high)
    return best + float(curves[u, FACTS, WEIGHT] - curves[v, FACTS, WEIGHT])


class PairProfile:
    """How well the data support each value of P(u|x)/P(v|x). Log ratios are natural logs.

    u dominates v when the whole α-cut lies above the ratio `threshold`.
    """

    shift = 0.0
    """What a stated prevalence adds to every log ratio."""

    def __init__(self, counts: Counts, u: int, v: int, threshold: float = 1.0) -> None:
        self._counts = pair = counts.of_classes([u, v])
        self._curves = workspace(pair)
        load(self._curves, pair.n, pair.hit, pair.total, 0)
        self.threshold = threshold

    def _tail(self, u: int, log_ratio: float) -> float:
        return log_tail(self._curves, u, 1 - u, float(log_ratio))

    def log_likelihood(self, log_ratios: Floats) -> Floats:
        """The log of the curve: 0 at its peak."""
        return np.array(
            [min(self._tail(0, r), self._tail(1, -r)) for r in np.subtract(log_ratios, self.shift)]
        )

    def cut(self, alpha: float) -> tuple[float, float]:
        """The log ratios between which the curve is at least α. Either may be infinite."""
        budget = max(-math.log(alpha), LEAST_BUDGET)
        low, high = (lowest_log_ratio(self._curves, u, 1 - u, budget) for u in (0, 1))
        return self.shift + low, self.shift - high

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
        return log_ratios + self.shift, np.log(coins) @ heads + np.log1p(-coins) @ tails - best
