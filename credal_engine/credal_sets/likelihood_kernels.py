"""The profile likelihood of the ratio between two classes, through its convex dual.

Moving a mass s from class u's counts to class v's gives the function G(s), on 0 ≤ s ≤ room,
where room is u's smallest count. G is convex, G(0) = 0, and −G′(s) is the log ratio
P(u|x)/P(v|x) under the moved counts. (In docs/methods.md, G(s) is g(−s).)

Kernels take one row's counts: `n[c]`, `hit[c, m]` and `total[c, m]`.
"""

import math

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.core.kernels import inline_kernel, kernel, vector_kernel

NEGLIGIBLE = 1e-9
"""Plausibilities below this are reported as 0."""

_TIE = 1e-9
_STEPS = 200
_NEAR = 1 / 3
"""Up to this share of a count, the series for its logarithm is exact to the last bit."""


@vector_kernel
def _log_weight(n: Floats, hit: Floats, total: Floats, c: int, shift: float) -> tuple[float, float]:
    """The log weight of class c with `shift` added to its counts, and its derivative."""
    product = 1.0
    slope = 1.0 / (n[c] + shift)
    for m in range(hit.shape[1]):
        rest = total[c, m] - hit[c, m]
        # A factor whose two counts are equal is 1 at every shift, even when both reach 0.
        top = hit[c, m] + shift if rest > 0 else 1.0
        bottom = total[c, m] + shift if rest > 0 else 1.0
        product *= top / bottom
        slope += rest / (top * bottom)
    if product > 1e-280:
        return math.log(product) + math.log(n[c] + shift), slope
    log_weight = math.log(n[c] + shift)
    for m in range(hit.shape[1]):
        if total[c, m] > hit[c, m]:
            log_weight += math.log((hit[c, m] + shift) / (total[c, m] + shift))
    return log_weight, slope


@kernel
def _room(n: Floats, hit: Floats, c: int) -> float:
    room: float = n[c]
    for m in range(hit.shape[1]):
        room = min(room, hit[c, m])
    return room


@inline_kernel
def _near_growth(count: float, shift: float) -> float:
    """count × log(1 + shift / count) for a near shift, else 0. As a series, it uses SIMD."""
    z = shift / (2 * count + shift)
    q = z * z
    tail = 1 / 13 + q * (1 / 15 + q * (1 / 17 + q * (1 / 19 + q / 21)))
    series = 1 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * (1 / 9 + q * (1 / 11 + q * tail)))))
    return 2 * count * z * series if abs(shift) < _NEAR * count else 0.0


@inline_kernel
def _far_growth(count: float, shift: float) -> float:
    """The same for the other shifts."""
    return count * math.log((count + shift) / count) if abs(shift) >= _NEAR * count > 0 else 0.0


@vector_kernel
def _log_growth(n: Floats, hit: Floats, total: Floats, c: int, shift: float) -> float:
    """Class c's share of the log relative likelihood, with `shift` added to its counts."""
    value, far = _near_growth(n[c], shift) + _far_growth(n[c], shift), 0
    for m in range(hit.shape[1]):
        change = _near_growth(hit[c, m], shift) - _near_growth(total[c, m], shift)
        value += change if total[c, m] > hit[c, m] else 0.0
        far += abs(shift) >= _NEAR * hit[c, m]
    for m in range(hit.shape[1] if far else 0):
        if total[c, m] > hit[c, m]:
            value += _far_growth(hit[c, m], shift) - _far_growth(total[c, m], shift)
    return value


@kernel
def _log_likelihood(n: Floats, hit: Floats, total: Floats, u: int, v: int, s: float) -> float:
    """The log relative likelihood of the moved counts' estimates: G(s) − s·G′(s)."""
    return _log_growth(n, hit, total, u, -s) + _log_growth(n, hit, total, v, s)


@kernel
def _log_ratio(
    n: Floats, hit: Floats, total: Floats, u: int, v: int, s: float
) -> tuple[float, float]:
    """−G′(s) and G″(s)."""
    weight_u, slope_u = _log_weight(n, hit, total, u, -s)
    weight_v, slope_v = _log_weight(n, hit, total, v, s)
    return weight_u - weight_v, slope_u + slope_v


@kernel
def _next(s: float, step: float, room: float, pole: float, low: float, high: float) -> float:
    """Newton's step in the log odds of s between its two poles, kept inside the bracket."""
    behind, ahead = s + pole, room - s
    growth = math.expm1(max(-30.0, min(30.0, step * (1 / behind + 1 / ahead))))
    moved = s + ahead * behind * growth / (ahead + behind * (1 + growth))
    moved = min(moved, room * (1 - 1e-14))
    return moved if low < moved < high else 0.5 * (low + high)


@kernel
def _descend(
    n: Floats, hit: Floats, total: Floats, u: int, v: int, log_ratio: float, guess: float
) -> float:
    """The minimum of G(s) + s·log_ratio, given that it falls at s = 0."""
    room, pole = _room(n, hit, u), _room(n, hit, v)
    low, high = 0.0, room
    s = guess if 0 < guess < 0.9 * room else 0.5 * room
    excess = 0.0
    for step in range(_STEPS):
        ratio, curvature = _log_ratio(n, hit, total, u, v, s)
        excess = ratio - log_ratio
        if excess > 0:
            low = s
        else:
            high = s
        # Convexity bounds the error by slope × bracket. A small step proves nothing near a pole.
        settled = abs(excess) < 1e-8 or abs(excess) * (high - low) < 1e-11
        if settled or high - low < 3e-14 * room or step == _STEPS - 1:
            break
        s = _next(s, excess / curvature, room, pole, low, high)
    return min(0.0, _log_likelihood(n, hit, total, u, v, s) - s * excess)


@kernel
def log_tail(n: Floats, hit: Floats, total: Floats, u: int, v: int, log_ratio: float) -> float:
    """The highest log relative likelihood at which P(u|x)/P(v|x) is at most the given ratio."""
    if _room(n, hit, u) <= 0:
        return 0.0
    ratio, curvature = _log_ratio(n, hit, total, u, v, 0.0)
    if ratio - log_ratio <= _TIE:
        return 0.0
    return _descend(n, hit, total, u, v, log_ratio, (ratio - log_ratio) / curvature)


@kernel
def lowest_log_ratio(
    n: Floats, hit: Floats, total: Floats, u: int, v: int, log_alpha: float
) -> float:
    """The least log P(u|x)/P(v|x) in the α-cut: the maximum of (log α − G(s)) / s."""
    room, pole = _room(n, hit, u), _room(n, hit, v)
    if room <= 0:
        return -np.inf
    ratio, curvature = _log_ratio(n, hit, total, u, v, 0.0)
    if log_alpha == 0:
        return ratio
    low, high = 0.0, room
    s = math.sqrt(-2 * log_alpha / curvature)
    s = s if 0 < s < 0.9 * room else 0.5 * room
    lowest = -np.inf
    for _ in range(_STEPS):
        ratio, curvature = _log_ratio(n, hit, total, u, v, s)
        slack = _log_likelihood(n, hit, total, u, v, s) - log_alpha
        lowest = max(lowest, ratio - slack / s)
        if slack > 0:
            low = s
        else:
            high = s
        if abs(slack) < -1e-6 * log_alpha or high - low < 3e-14 * room:
            break
        s = _next(s, slack / (s * curvature), room, pole, low, high)
    return lowest


@kernel
def fill_plausibility(
    n: Floats, hit: Floats, total: Floats, log_costs: Floats, out: Floats
) -> None:
    """For a batch: each class's least critical α over its rivals."""
    classes = n.shape[1]
    weight, slope, room = np.empty(classes), np.empty(classes), np.empty(classes)
    floor = math.log(NEGLIGIBLE)
    for row in range(len(n)):
        row_n, row_hit, row_total = n[row], hit[row], total[row]
        for c in range(classes):
            weight[c], slope[c] = _log_weight(row_n, row_hit, row_total, c, 0.0)
            weight[c] += log_costs[c]
            room[c] = _room(row_n, row_hit, c)
        leader = np.argmax(weight)
        for v in range(classes):
            least = 0.0
            for turn in range(classes):
                u = (leader + turn) % classes
                lead = weight[u] - weight[v]
                if room[u] <= 0 or not lead > _TIE:
                    continue
                guess = lead / (slope[u] + slope[v])
                if room[v] > 0:
                    # Bounds on G″ settle most pairs: first from below, then from above.
                    reach = min(room[u], lead / slope[u])
                    reach = lead / (slope[u] + slope[v] / (1 + reach / room[v]))
                    if -0.5 * lead * reach >= least:
                        continue
                    s = min(guess, 0.5 * room[u])
                    if s * (0.5 * s * (slope[u] / (1 - s / room[u]) + slope[v]) - lead) < floor:
                        least = -np.inf
                        break
                threshold = log_costs[v] - log_costs[u]
                least = min(least, _descend(row_n, row_hit, row_total, u, v, threshold, guess))
                if least < floor:
                    break
            out[row, v] = math.exp(least) if least >= floor else 0.0


@kernel
def fill_critical_alphas(
    n: Floats, hit: Floats, total: Floats, log_costs: Floats, out: Floats
) -> None:
    for row, u, v in np.ndindex(out.shape):
        threshold = float(log_costs[v] - log_costs[u])
        tail = 0.0 if u == v else log_tail(n[row], hit[row], total[row], u, v, threshold)
        out[row, u, v] = math.exp(tail)


@kernel
def fill_intervals(
    n: Floats, hit: Floats, total: Floats, log_alpha: float, wanted: Bools, out: Floats
) -> None:
    """`out` is 2 × rows × classes: the lower bounds, then the upper ones."""
    out[:] = 1.0
    classes = n.shape[1]
    for row in range(len(n)):
        row_n, row_hit, row_total = n[row], hit[row], total[row]
        for u in range(classes):
            for v in range(classes):
                if u != v and (wanted[row, u] or wanted[row, v]):
                    lowest = lowest_log_ratio(row_n, row_hit, row_total, u, v, log_alpha)
                    out[0, row, u] += math.exp(-lowest)
                    out[1, row, v] += math.exp(lowest)
        for c in range(classes):
            for side in range(2):
                out[side, row, c] = 1 / out[side, row, c] if wanted[row, c] else np.nan
