"""Probability intervals of the α-cut, from the lowest ratio of each pair of classes."""

import math

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.kernels import kernel, leaf_kernel
from credal_engine.credal.sets.likelihood_pairs import lowest_log_ratio, spending_guess
from credal_engine.credal.sets.tilting import FACTS, ROOM, WEIGHT, load, tilted

_OWN_SHARE = 0.6
"""Of the budget, what a class is tilted by on its own. Any share gives a valid bound."""
_LOW, _HIGH, _LOW_MARGIN, _HIGH_MARGIN, _LOW_INVERSE, _HIGH_INVERSE = range(6)
_LARGEST_LOG = 600.0


@kernel
def fill_lowest_log_ratios(
    curves: Floats, n: Floats, hit: Floats, total: Floats, budget: float, out: Floats
) -> None:
    for row in range(len(n)):
        load(curves, n, hit, total, row)
        for u in range(n.shape[1]):
            for v in range(n.shape[1]):
                out[row, u, v] = 0.0 if u == v else lowest_log_ratio(curves, u, v, budget)


@kernel
def _fill_ranges(curves: Floats, budget: float, top: float, ranges: Floats) -> None:
    """Such that P(v)/P(u) ≤ high[v] / low[u] × max(high margin[v], low margin[u]) in the cut.

    Low and high are a class's weight averaged over a tilt of its own, and a margin is
    exp(budget / tilt). This is the pair's dual at the lesser tilt, loosened by monotony.
    What would overflow is rounded outwards.
    """
    fixed = ranges.shape[1]
    for c in range(fixed):
        weight = curves[c, FACTS, WEIGHT] - top
        low, high, low_margin, high_margin = 0.0, np.inf, 1.0, 1.0
        s = spending_guess(curves, c, fixed, _OWN_SHARE * budget)
        if curves[c, FACTS, ROOM] > 0 and budget < _LARGEST_LOG * s:
            fall, _, _, cost = tilted(curves, c, -s)
            low, low_margin = math.exp(weight + fall + cost / s), math.exp(budget / s)
        s = spending_guess(curves, fixed, c, _OWN_SHARE * budget)
        if budget < _LARGEST_LOG * s:
            rise, _, _, cost = tilted(curves, c, s)
            high, high_margin = math.exp(weight + rise - cost / s) + 1e-300, math.exp(budget / s)
        ranges[_LOW, c], ranges[_HIGH, c] = low, high
        ranges[_LOW_MARGIN, c], ranges[_HIGH_MARGIN, c] = low_margin, high_margin
        ranges[_LOW_INVERSE, c], ranges[_HIGH_INVERSE, c] = 1 / low_margin, 1 / high_margin


@leaf_kernel
def _others(ranges: Floats, c: int) -> tuple[float, float]:
    """The most and the least that all classes weigh, each with its margin against c."""
    most = least = 0.0
    margin, inverse = ranges[_LOW_MARGIN, c], ranges[_HIGH_INVERSE, c]
    for v in range(ranges.shape[1]):
        theirs, their_inverse = ranges[_HIGH_MARGIN, v], ranges[_LOW_INVERSE, v]
        most += ranges[_HIGH, v] * (theirs if theirs > margin else margin)
        least += ranges[_LOW, v] * (their_inverse if their_inverse < inverse else inverse)
    return most, least


@kernel
def _add_bounded_pairs(ranges: Floats, order: Ints, exact: int, sums: Floats, row: int) -> None:
    """A class is left out of a sum by a range of 0: taking it away afterwards would cancel."""
    for place in range(exact, len(order)):
        c = order[place]
        low, high = ranges[_LOW, c], ranges[_HIGH, c]
        ranges[_LOW, c] = ranges[_HIGH, c] = 0.0
        most, least = _others(ranges, c)
        sums[0, row, c], sums[1, row, c] = 1 + most / low, 1 + least / high
        ranges[_LOW, c], ranges[_HIGH, c] = low, high
    for place in range(exact):
        c = order[place]
        sums[0, row, c], sums[1, row, c] = ranges[_LOW, c], ranges[_HIGH, c]
        ranges[_LOW, c] = ranges[_HIGH, c] = 0.0
    for place in range(exact):
        c = order[place]
        most, least = _others(ranges, c)
        sums[0, row, c], sums[1, row, c] = 1 + most / sums[0, row, c], 1 + least / sums[1, row, c]


@kernel
def fill_inverse_bounds(
    curves: Floats, n: Floats, hit: Floats, total: Floats, budget: float, exact: int, sums: Floats
) -> None:
    """`sums` is 2 × rows × classes of ones, and becomes 1 / lower and 1 / upper.

    Pairs among the `exact` most probable classes are solved.
    """
    classes = n.shape[1]
    order, ranges = np.empty(classes, np.int64), np.empty((_HIGH_INVERSE + 1, classes))
    for row in range(len(n)):
        load(curves, n, hit, total, row)
        for c in range(classes):
            order[c] = c
        if exact < classes:
            for place in range(exact):
                for later in range(place + 1, classes):
                    if curves[order[later], FACTS, WEIGHT] > curves[order[place], FACTS, WEIGHT]:
                        order[place], order[later] = order[later], order[place]
            _fill_ranges(curves, budget, curves[order[0], FACTS, WEIGHT], ranges)
            _add_bounded_pairs(ranges, order, exact, sums, row)
        for first in range(exact):
            for second in range(exact):
                if first != second:
                    u, v = order[first], order[second]
                    ratio = math.exp(lowest_log_ratio(curves, u, v, budget))
                    sums[0, row, u] += 1 / ratio
                    sums[1, row, v] += ratio
