"""Every network whose likelihood is at least α times the largest."""

import math

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Bools, Floats, Ints
from credal_engine.core.kernels import inline_kernel, kernel, leaf_kernel
from credal_engine.credal.sets.base import class_costs
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.pairwise import PairwiseSets, optimality_limits
from credal_engine.credal.sets.profile import (
    LEAST_BUDGET,
    STEPS,
    PairProfile,
    catch_up,
    log_tail,
    lowest_log_ratio,
    next_tilt,
    spending_guess,
)
from credal_engine.credal.sets.tilting import (
    BEND,
    FACTS,
    ROOM,
    SLOPE,
    WEIGHT,
    load,
    tilted,
    workspace,
)

NEGLIGIBLE = 1e-9
"""Plausibilities below this are reported as 0, which spares most searches."""
_EXACT_CLASSES = 5
"""For intervals, pairs among a row's so many most probable classes are solved, and not bounded."""
_OWN_SHARE = 0.6
"""Of the budget, what a class is tilted by on its own. Any share gives a valid bound."""
_LOW, _HIGH, _LOW_MARGIN, _HIGH_MARGIN, _LOW_INVERSE, _HIGH_INVERSE = range(6)
_LARGEST_LOG = 600.0


def _operands(counts: Counts) -> tuple[Floats, Floats, Floats, Floats]:
    return workspace(counts), counts.n, counts.hit, counts.total


def log_plausibility(
    counts: Counts, log_costs: Floats, floor: float = -math.inf, ceiling: float = 0.0
) -> Floats:
    """Of the largest α at which each class is undominated. Exact between floor and ceiling."""
    out = np.empty_like(counts.n)
    fill_log_plausibility(*_operands(counts), log_costs, floor, ceiling, out)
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
        fill_log_critical_alphas(*_operands(self.counts), log_costs, out)
        return np.exp(out)

    def ratio_dominance(self, log_costs: Floats) -> Bools:
        return self.critical_alphas(log_costs) < self.alpha

    def ratio_maximal(self, log_costs: Floats) -> Bools:
        floor, ceiling = -self._budget - 1e-6, -self._budget + 1e-6
        return np.exp(log_plausibility(self.counts, log_costs, floor, ceiling)) >= self.alpha

    def lowest_log_ratios(self, rows: Ints) -> Floats:
        counts = self.counts.of_rows(rows)
        out = np.empty((*counts.n.shape, counts.n.shape[1]))
        fill_lowest_log_ratios(*_operands(counts), self._budget, out)
        return out

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        sums = np.ones((2, *self.counts.n.shape))
        exact = min(sums.shape[2], _EXACT_CLASSES)
        fill_inverse_bounds(*_operands(self.counts), self._budget, exact, sums)
        return 1 / sums[0], 1 / sums[1]

    def admissibility(self, loss: Floats, wanted: Bools) -> Floats:
        """The largest α at which each wanted class is E-admissible.

        Exact where an error's cost depends only on the true class, and never too low elsewhere.
        """
        out, log_limits = np.full(wanted.shape, -np.inf), np.log(optimality_limits(loss))
        wanted = np.ascontiguousarray(wanted)
        fill_log_admissibility(*_operands(self.counts), log_limits, wanted, out)
        return np.asarray(np.exp(out))

    def e_admissible(self, loss: Floats) -> Bools:
        kept = super().e_admissible(loss) if class_costs(loss) is None else self.maximal(loss)
        alone: Bools = kept & (kept.sum(axis=1, keepdims=True) == 1)
        return alone | (self.admissibility(loss, kept & ~alone) >= self.alpha)

    def is_exact(self, rule: str, loss: Floats) -> bool:
        # With two classes the interval is the whole set.
        asked = "maximality" if rule == "e-admissibility" else rule
        return len(loss) <= 2 or super().is_exact(asked, loss)


@inline_kernel
def _most_cost(curves: Floats, u: int, drop: float) -> float:
    """At least what it costs to lower u's log weight by `drop`."""
    slope, bend = curves[u, FACTS, SLOPE], curves[u, FACTS, BEND]
    s = min(curves[u, FACTS, ROOM], 2 * drop / (slope + math.sqrt(slope * slope + 2 * bend * drop)))
    return float(s * (drop - s * (0.5 * slope + s * bend / 6)))


@kernel
def fill_log_plausibility(
    curves: Floats,
    n: Floats,
    hit: Floats,
    total: Floats,
    log_costs: Floats,
    floor: float,
    ceiling: float,
    out: Floats,
) -> None:
    """Each class's least log critical α. It is −∞ under `floor`, and loose above `ceiling`.

    Once v is known to reach some level at some cost, a rival needs no search of its own if it
    surely comes down to that level for less than the rest of the least likelihood so far.
    """
    classes = n.shape[1]
    standings = np.empty(classes)
    for row in range(len(n)):
        load(curves, n, hit, total, row)
        leader = 0
        for c in range(classes):
            has_room = curves[c, FACTS, ROOM] > 0
            standings[c] = curves[c, FACTS, WEIGHT] + log_costs[c] if has_room else -np.inf
            leader = c if standings[c] > standings[leader] else leader
        for v in range(classes):
            own = curves[v, FACTS, WEIGHT] + log_costs[v]
            least, level, paid = 0.0, own, 0.0
            for turn in range(classes):
                u = leader if turn == 0 else 0 if turn == leader else turn
                drop = standings[u] - level
                if not drop > TOLERANCE:
                    continue
                allowance = -min(least, ceiling) - paid
                if allowance > 0 and _most_cost(curves, u, drop) <= allowance:
                    continue
                value, _, rise, cost = catch_up(curves, u, v, standings[u] - own, floor)
                if value < floor:
                    least = -np.inf
                    break
                if value < least:
                    # The cost is convex in the rise, so a share of one pays for that of the other.
                    share = -value / cost if cost > -value else 1.0
                    least, level, paid = value, own + share * rise, share * cost
            out[row, v] = least


@kernel
def fill_log_critical_alphas(
    curves: Floats, n: Floats, hit: Floats, total: Floats, log_costs: Floats, out: Floats
) -> None:
    for row in range(len(n)):
        load(curves, n, hit, total, row)
        for u in range(n.shape[1]):
            for v in range(n.shape[1]):
                out[row, u, v] = log_tail(curves, u, v, log_costs[v] - log_costs[u])


@kernel
def _log_likelihood_of_leading(curves: Floats, v: int, leads: Floats) -> float:
    """The highest at which v makes up all these leads at once.

    v is tilted up by s, and each rival down to v's level. At best their tilts add up to s.
    """
    fixed, room, pole = len(leads), 0.0, curves[v, FACTS, ROOM]
    for u in range(len(leads)):
        room += curves[u, FACTS, ROOM] if leads[u] > 0 else 0.0
    if room == 0:
        return 0.0
    first = int(np.argmax(leads))
    s = min(catch_up(curves, first, v, leads[first], -np.inf)[1], 0.9 * room)
    low, high, best = 0.0, room, -np.inf
    for _ in range(STEPS):
        rise, slope, _, cost = tilted(curves, v, s)
        value, excess, yielding = -cost, -s, 0.0
        for u in range(len(leads)):
            if leads[u] > rise:
                own, down, _, _ = catch_up(curves, u, fixed, leads[u] - rise, -np.inf)
                value, excess = value + own, excess + down
                if down < curves[u, FACTS, ROOM] * (1 - 1e-9):
                    yielding += 1 / tilted(curves, u, -down)[1]
        best = max(best, value)
        low, high = (s, high) if excess > 0 else (low, s)
        if abs(excess) * slope < 1e-7 or high - low < 1e-13 * room:
            break
        s = next_tilt(s, excess / (1 + slope * yielding), 0.0, room, pole, low, high)
    return best


@kernel
def fill_log_admissibility(
    curves: Floats,
    n: Floats,
    hit: Floats,
    total: Floats,
    log_limits: Floats,
    wanted: Bools,
    out: Floats,
) -> None:
    """For each wanted v, the log of the largest α that allows every P(u)/P(v) ≤ `limits[v, u]`."""
    leads = np.empty(n.shape[1])
    for row in range(len(n)):
        load(curves, n, hit, total, row)
        for v in range(len(leads)):
            if not wanted[row, v]:
                continue
            for u in range(len(leads)):
                lead = curves[u, FACTS, WEIGHT] - curves[v, FACTS, WEIGHT] - log_limits[v, u]
                leads[u] = lead if lead > TOLERANCE and curves[u, FACTS, ROOM] > 0 else -np.inf
            out[row, v] = _log_likelihood_of_leading(curves, v, leads)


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
