"""Where to draw a profile curve, and how to name its ratios. Positions are base-10 logs."""

import math
from itertools import count

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.credal.sets.profile import PairProfile

LN10 = math.log(10)
_SHOWN_DOWN_TO = 0.02
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def ratio_text(position: float) -> str:
    """Worked out from the log, since the ratio itself may not fit in a float."""
    if math.isinf(position):
        return "∞" if position > 0 else "0"
    if -3.001 < position < 4.001:
        return np.format_float_positional(10**position, 3, fractional=False, trim="-")
    power = math.floor(position + 0.01)
    factor = f"{10 ** (position - power):.1f}"
    return f"{'' if factor == '1.0' else factor + '×'}10{str(power).translate(_RAISED)}"


def ratio_ticks(low: float, high: float, most: int) -> list[float]:
    """Round ratios: the finest series of which at most `most` lie in the range."""
    most = max(most, 3)
    if high - low < most:
        decades = range(math.floor(low), math.ceil(high) + 1)
        for factors in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)):
            ticks = [decade + math.log10(factor) for decade in decades for factor in factors]
            if len(inside := [tick for tick in ticks if low <= tick <= high]) <= most:
                return inside
    steps = (factor * 10**power for power in count() for factor in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step < most)
    return [float(n * step) for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def span(profile: PairProfile, alpha: float) -> tuple[float, float]:
    """A range that holds the threshold, the peak and the cut at α, and hints at endless tails."""
    outer = np.array(profile.cut(min(alpha, _SHOWN_DOWN_TO))) / LN10
    # A curve may only approach its peak, at an infinite ratio.
    inner = np.array([profile.cut(level) for level in (0.9, 1.0)]).ravel() / LN10
    marks = np.r_[outer, inner, math.log10(profile.threshold)]
    marks = marks[np.isfinite(marks)]
    width = float(np.ptp(marks))
    low, high = np.where(np.isinf(outer), max(0.4 * width, 2), max(0.08 * width, 0.15))
    return float(marks.min() - low), float(marks.max() + high)


def curve(profile: PairProfile, low: float, high: float) -> tuple[Floats, Floats]:
    """Positions and log likelihoods. The ends of many cuts catch a peak of any narrowness."""
    levels = np.cos(np.linspace(0, 1.5, 24)) ** 8
    ends = np.array([profile.cut(level) for level in levels]).ravel() / LN10
    ends = ends[(ends > low) & (ends < high)]
    positions = np.unique(np.r_[np.linspace(low, high, 120), ends, math.log10(profile.threshold)])
    return positions, profile.log_likelihood(positions * LN10)
