"""How far one class's weight can move, and what that costs in likelihood.

Tilting a class by t adds exponent × t to each of its counts. Its log weight then *rises*, and the
log likelihood falls by a *cost* whose derivative is t × the weight's *slope*. No tilt goes below
minus its *room*, where a count reaches 0. In docs/methods.md, G(t) is t × log weight − cost.

Kernels share a `workspace`, which holds one row at a time: `curves[class, line, place]`.
"""

import math

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.kernels import inline_kernel, leaf_kernel
from credal_engine.credal.sets.counts import Counts

_HITS, _TOTALS, _EXPONENTS, _SCALES, _SERIES, FACTS = range(6)
WEIGHT, SLOPE, BEND, ROOM, THICK_SLOPE, THIN_SLOPE, THIN_EXPONENT, _HAS_SERIES = range(8)
"""The facts of a class before any tilt. Its bend is minus the derivative of its slope.

Thin factors are those whose count is under 1. They rise as a logarithm, the rest almost straight.
"""

_ZERO, _ENDLESS = 1e-40, 1e30
"""Stand-ins that keep every step finite."""
_TERMS = 12
_NEAR = 0.25
"""Up to this share of the room, a series of so many terms is right to about 1e-9."""
_OVER = 1 / np.arange(1, _TERMS + 2)
_LANES = 4


def workspace(counts: Counts) -> Floats:
    """Counts are kept divided by their exponents, and `n` as a last factor with no end of total.

    One more class comes last, which no tilt moves.
    """
    exponents = np.roll(counts.exponents, -1)
    size = len(exponents)
    curves = np.zeros((counts.n.shape[1] + 1, FACTS + 1, max(_TERMS, size + -size % _LANES)))
    curves[:, _HITS] = curves[:, _TOTALS] = curves[-1, FACTS, ROOM] = _ENDLESS
    curves[:, _EXPONENTS, :size], curves[:, _SCALES, :size] = exponents, 1 / exponents
    return curves


@inline_kernel
def _finite(count: float) -> float:
    count = count if count > _ZERO else _ZERO
    return count if count < _ENDLESS else _ENDLESS


@inline_kernel
def _bits(number: float) -> np.int64:
    return np.float64(number).view(np.int64)


@inline_kernel
def _reduced(moved: float, base: float, change: float) -> tuple[float, float, float]:
    """k, a and b, such that moved / base = 2^k · (b + a) / (b − a), and |a / b| < 0.21."""
    doublings = (_bits(moved) - _bits(base) + (1 << 51)) >> 52
    near = np.int64(_bits(base) + (doublings << 52)).view(np.float64)
    return float(np.int32(doublings)), (moved - near if doublings else change), moved + near


@inline_kernel
def _log(doublings: float, z: float) -> float:
    """Of 2^doublings · (1 + z) / (1 − z). Unlike the library's logarithm, it can use SIMD."""
    q = z * z
    tail = 2 / 9 + q * (2 / 11 + q * (2 / 13 + q * (2 / 15)))
    return doublings * math.log(2) + z * (2 + q * (2 / 3 + q * (2 / 5 + q * (2 / 7 + q * tail))))


@leaf_kernel
def load(curves: Floats, n: Floats, hit: Floats, total: Floats, row: int) -> None:
    children = hit.shape[2]
    for c in range(n.shape[1]):
        for m in range(children):
            curves[c, _HITS, m] = _finite(hit[row, c, m] * curves[c, _SCALES, m])
            curves[c, _TOTALS, m] = _finite(total[row, c, m] * curves[c, _SCALES, m])
        curves[c, _HITS, children] = _finite(n[row, c] * curves[c, _SCALES, children])
    for c in range(n.shape[1]):
        weight = bend = thick_slope = thin_slope = thin_exponent = 0.0
        least = _bits(_ENDLESS)
        for m in range(curves.shape[2]):
            top, bottom, power = (
                curves[c, _HITS, m],
                curves[c, _TOTALS, m],
                curves[c, _EXPONENTS, m],
            )
            doublings, over, under = _reduced(top, bottom, top - bottom)
            weight += power * _log(doublings, over / under)
            inverse = 1 / (top * bottom)
            slope = power * (bottom - top) * inverse
            bend += slope * (top + bottom) * inverse
            is_thin = (top * power < 0.99) & (slope > 0)
            thick_slope += 0.0 if is_thin else slope
            thin_slope += slope if is_thin else 0.0
            thin_exponent += power if is_thin else 0.0
            # Positive floats are in the order of their bits, and only integers' minima use SIMD.
            least = min(least, _bits(top))
        room = np.int64(least).view(np.float64)
        curves[c, FACTS, WEIGHT], curves[c, FACTS, BEND] = weight, bend
        curves[c, FACTS, SLOPE] = thick_slope + thin_slope
        curves[c, FACTS, ROOM] = room if room > _ZERO else 0.0
        curves[c, FACTS, THICK_SLOPE], curves[c, FACTS, THIN_SLOPE] = thick_slope, thin_slope
        curves[c, FACTS, THIN_EXPONENT], curves[c, FACTS, _HAS_SERIES] = thin_exponent, 0.0


@leaf_kernel
def _expand(curves: Floats, c: int) -> None:
    """The slope's power series. Each sum has a variable of its own, to stay in a register."""
    room = curves[c, FACTS, ROOM]
    p1 = p2 = p3 = p4 = p5 = p6 = p7 = p8 = p9 = p10 = p11 = p12 = 0.0
    for m in range(curves.shape[2]):
        x, y = room / curves[c, _HITS, m], room / curves[c, _TOTALS, m]
        # Powers that underflow are slow.
        x, y, power = x if x > 1e-20 else 0.0, y if y > 1e-20 else 0.0, curves[c, _EXPONENTS, m]
        x4, y4 = x**4, y**4
        a1, b1, a2, b2 = power * x, power * y, power * x**2, power * y**2
        a3, b3, a4, b4 = a2 * x, b2 * y, power * x4, power * y4
        p1, p2, p3, p4 = p1 + (a1 - b1), p2 + (a2 - b2), p3 + (a3 - b3), p4 + (a4 - b4)
        a1, a2, a3, a4 = a1 * x4, a2 * x4, a3 * x4, a4 * x4
        b1, b2, b3, b4 = b1 * y4, b2 * y4, b3 * y4, b4 * y4
        p5, p6, p7, p8 = p5 + (a1 - b1), p6 + (a2 - b2), p7 + (a3 - b3), p8 + (a4 - b4)
        p9, p10 = p9 + (a1 * x4 - b1 * y4), p10 + (a2 * x4 - b2 * y4)
        p11, p12 = p11 + (a3 * x4 - b3 * y4), p12 + (a4 * x4 - b4 * y4)
    sums = (p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12)
    for k in range(_TERMS):
        curves[c, _SERIES, k] = sums[k]
    curves[c, FACTS, _HAS_SERIES] = 1.0


@leaf_kernel
def tilted(curves: Floats, c: int, t: float) -> tuple[float, float, float, float]:
    """The rise, slope, bend and cost of class c at the tilt t."""
    rise = slope = bend = cost = 0.0
    room = curves[c, FACTS, ROOM]
    if abs(t) < _NEAR * room:
        if not curves[c, FACTS, _HAS_SERIES]:
            _expand(curves, c)
        scale = 1 / room
        z = -t * scale
        for done in range(_TERMS):
            k = _TERMS - done
            term = curves[c, _SERIES, k - 1]
            bend, slope = bend * z + slope, slope * z + term
            rise, cost = rise * z + term * _OVER[k - 1], cost * z + term * _OVER[k]
        return -z * rise, slope * scale, bend * scale * scale, -t * z * cost
    for m in range(curves.shape[2]):
        hit, total, power = curves[c, _HITS, m], curves[c, _TOTALS, m], curves[c, _EXPONENTS, m]
        top, bottom = hit + t, total + t
        top_doublings, top_over, top_under = _reduced(top, hit, t)
        bottom_doublings, bottom_over, bottom_under = _reduced(bottom, total, t)
        shared = 1 / (top_under * bottom_under)
        top_log = _log(top_doublings, top_over * bottom_under * shared)
        bottom_log = _log(bottom_doublings, bottom_over * top_under * shared)
        rise += power * (top_log - bottom_log)
        cost += power * (total * bottom_log - hit * top_log)
        inverse = 1 / (top * bottom)
        own = power * (total - hit) * inverse
        slope += own
        bend += own * (top + bottom) * inverse
    return rise, slope, bend, cost
