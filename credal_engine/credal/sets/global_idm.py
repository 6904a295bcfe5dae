"""The naive credal classifier's set: one imprecise Dirichlet model shared by all tables.

With x of the s unseen rows given to class v and the rest to u, the lowest ratio of their
probabilities is h(x). log h is convex, and u dominates v when it stays above 0 on 0 < x < s.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Bools, Floats, Ints
from credal_engine.core.kernels import inline_kernel, kernel, vector_kernel
from credal_engine.credal.sets.base import CredalSets
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.pairwise import PairwiseSets


class OpenFeatures(NamedTuple):
    """Features missing from a row that may hide any level."""

    is_open: Bools
    """rows × features"""
    hits: Floats
    """features × levels × classes"""
    levels: Ints
    totals: Floats
    """classes × features"""


class GlobalIdmSets(PairwiseSets):
    """`gaps[c, m]` counts training rows that may hide any level; `counts.total` includes them."""

    has_outer_intervals = True

    def __init__(
        self,
        counts: Counts,
        gaps: Floats,
        features: OpenFeatures,
        s: float,
        container: Callable[[], CredalSets],
    ) -> None:
        self._arguments = (counts.n, counts.hit, counts.total, gaps, features, s)
        self._container = container

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        return self._container().intervals()

    def lowest_log_ratios(self, rows: Ints) -> Floats:
        n, hit, total, gaps, features, s = self._arguments
        out = np.zeros((len(rows), n.shape[1], n.shape[1]))
        _fill_ratios(n, hit, total, gaps, features, s, rows.astype(np.int64), out)
        return out

    def ratio_dominance(self, log_costs: Floats) -> Bools:
        return self._dominance(log_costs, first_only=False)

    def ratio_maximal(self, log_costs: Floats) -> Bools:
        return np.asarray(~self._dominance(log_costs, first_only=True).any(axis=1))

    def _dominance(self, log_costs: Floats, first_only: bool) -> Bools:
        out = np.zeros((len(self._arguments[0]), len(log_costs), len(log_costs)), dtype=bool)
        _fill_dominance(*self._arguments, log_costs, first_only, out)
        return out


@vector_kernel
def _log_h(n_u: float, n_v: float, pair: Floats, s: float, x: float) -> tuple[float, float]:
    """log h and its slope. `pair` holds u's hits and totals, then v's."""
    value = math.log((n_u + (s - x)) / (n_v + x))
    slope = -1 / (n_u + (s - x)) - 1 / (n_v + x)
    for_u = for_v = 1.0
    for m in range(pair.shape[1]):
        over_u, over_v = 1 / (pair[1, m] + (s - x)), 1 / (pair[3, m] + x)
        for_u *= pair[0, m] * over_u
        for_v *= (pair[2, m] + x) * over_v
        slope += over_u + over_v - 1 / (pair[2, m] + x)
    if min(for_u, for_v) > 1e-280:
        return value + math.log(for_u / for_v), slope
    for m in range(pair.shape[1]):
        value += math.log(pair[0, m] / (pair[1, m] + (s - x)) * (pair[3, m] + x) / (pair[2, m] + x))
    return value, slope


@kernel
def _least(n_u: float, n_v: float, pair: Floats, s: float, floor: float, ceiling: float) -> float:
    """The infimum of log h. Outside floor and ceiling, only some value on the same side."""
    low, high, x, value = 0.0, s, s, 0.0
    for _ in range(100):
        value, slope = _log_h(n_u, n_v, pair, s, x)
        if not value > floor:
            return -np.inf
        if slope > 0:
            high = x
        else:
            low = x
        # The tangent bounds a convex function from below over the rest of the bracket.
        if value - abs(slope) * (high - low) > min(ceiling, value - 1e-11):
            break
        x = 0.5 * (low + high)
    return value


@kernel
def _fill_worst_levels(
    features: OpenFeatures, gaps: Floats, row: int, u: int, v: int, x: float, pair: Floats
) -> float:
    """Give each open feature the level worst for u just past x. Returns the next x of change.

    The worst level is the highest of the lines (v's hits + x) / u's hits.
    """
    change = np.inf
    for m in range(pair.shape[1]):
        if not features.is_open[row, m]:
            continue
        ours, theirs = features.hits[m, :, u], features.hits[m, :, v]
        worst, past = 0, x + gaps[v, m]
        for level in range(1, features.levels[m]):
            lead = (theirs[level] + past) * ours[worst] - (theirs[worst] + past) * ours[level]
            if lead > 0 or (lead == 0 and ours[level] < ours[worst]):
                worst = level
        for level in range(features.levels[m]):
            if ours[level] < ours[worst]:
                crossing = theirs[worst] * ours[level] - theirs[level] * ours[worst]
                change = min(change, crossing / (ours[worst] - ours[level]) - gaps[v, m])
        pair[0, m], pair[1, m] = ours[worst], features.totals[u, m]
        pair[2, m], pair[3, m] = theirs[worst] + gaps[v, m], features.totals[v, m]
    return change


@inline_kernel
def _lowest(
    counts: tuple[Floats, Floats, Floats, Floats],
    features: OpenFeatures,
    any_open: bool | np.bool_,
    s: float,
    row: int,
    u: int,
    v: int,
    floor: float,
    ceiling: float,
    pair: Floats,
) -> float:
    """As `_least`, over every level that an open feature may hide."""
    n, hit, total, gaps = counts
    for m in range(hit.shape[2]):
        pair[0, m], pair[1, m] = hit[row, u, m], total[row, u, m]
        pair[2, m], pair[3, m] = hit[row, v, m] + gaps[v, m], total[row, v, m]
    # The levels worst on each piece of (0, s) in turn; one of them gives the infimum.
    x, lowest = 0.0, np.inf
    while lowest > floor and x < s:
        change = _fill_worst_levels(features, gaps, row, u, v, x, pair) if any_open else np.inf
        lowest = min(lowest, _least(n[row, u], n[row, v], pair, s, floor, ceiling))
        x = max(x, change) * (1 + 1e-9) + 1e-9
    return lowest


@kernel
def _fill_dominance(
    n: Floats,
    hit: Floats,
    total: Floats,
    gaps: Floats,
    features: OpenFeatures,
    s: float,
    log_costs: Floats,
    first_only: bool,
    out: Bools,
) -> None:
    classes = n.shape[1]
    pair, best = np.empty((4, hit.shape[2])), np.empty(classes)
    for row in range(len(n)):
        any_open = features.is_open[row].any()
        # A class can dominate only those of lower frequency estimate: h(s) is below their ratio.
        for c in range(classes):
            best[c] = n[row, c] * math.exp(log_costs[c])
            for m in range(hit.shape[2]):
                best[c] *= hit[row, c, m] / max(total[row, c, m], 1.0)
        leader = np.argmax(best)
        for v in range(classes):
            for turn in range(classes):
                u = (leader + turn) % classes
                if u == v or n[row, u] == 0 or (best[u] < best[v] and best[v] > 1e-280):
                    continue
                floor = log_costs[v] - log_costs[u] + TOLERANCE
                counts = n, hit, total, gaps
                lowest = _lowest(counts, features, any_open, s, row, u, v, floor, floor, pair)
                out[row, u, v] = lowest > floor
                if lowest > floor and first_only:
                    break


@kernel
def _fill_ratios(
    n: Floats,
    hit: Floats,
    total: Floats,
    gaps: Floats,
    features: OpenFeatures,
    s: float,
    rows: Ints,
    out: Floats,
) -> None:
    counts, pair = (n, hit, total, gaps), np.empty((4, hit.shape[2]))
    for place, u, v in np.ndindex(out.shape):
        if u != v:
            row = int(rows[place])
            lowest = _lowest(counts, features, True, s, row, u, v, -np.inf, np.inf, pair)
            out[place, u, v] = lowest if n[row, u] > 0 else -np.inf
