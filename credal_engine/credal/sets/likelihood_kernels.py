"""Which classes the α-cut keeps, for a batch of rows."""

import math

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.core.kernels import inline_kernel, kernel
from credal_engine.credal.sets.base import TOLERANCE
from credal_engine.credal.sets.likelihood_pairs import STEPS, catch_up, log_tail, next_tilt
from credal_engine.credal.sets.tilting import BEND, FACTS, ROOM, SLOPE, WEIGHT, load, tilted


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
