"""Where a caution value lies on the slider and on charts: from 0 to 1, the most cautious."""

import math

import numpy as np

from credal_engine.models.options.setting import Slider

_MAIN_DECADES = 2
_MAIN_TRAVEL = 0.8
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def value_at(slider: Slider, place: float) -> float:
    """Give the value at a place, rounded as a person would type it."""
    places, marks = _knots(slider)
    mark = float(np.interp(_turned(slider, place), places, marks))
    return float(f"{10**mark:.2g}") if slider.scale == "log" else round(mark, 2)


def place_of(slider: Slider, value: float) -> float:
    """A typed value beyond the slider's stretch lies at its end."""
    places, marks = _knots(slider)
    mark = math.log10(value) if slider.scale == "log" else value
    return _turned(slider, float(np.interp(mark, marks, places)))


def ticks_of(slider: Slider) -> list[tuple[float, str]]:
    """List the places and labels of round values, from the least cautious."""
    if slider.scale == "linear":
        values = np.linspace(slider.low, slider.high, 6)
        return sorted((place_of(slider, value), f"{value:.3g}") for value in values)
    low, high = math.floor(math.log10(slider.low)), math.ceil(math.log10(slider.high))
    rounded = (
        factor * 10.0**power
        for power in range(low, high + 1)
        for factor in ((1, 2, 5) if power >= high - 2 or high - low <= 4 else (1,))
    )
    inside = (value for value in rounded if slider.low * 0.999 <= value <= slider.high * 1.001)
    return sorted((place_of(slider, value), ratio_text(math.log10(value))) for value in inside)


def cut_level(alpha: float, is_short: bool = False) -> str:
    """Say how often the range of an α-cut holds the truth: the χ² level of −2 ln α."""
    level = math.erf(math.sqrt(abs(math.log(alpha))))
    if level > 0.999:
        return f"{'>' if is_short else 'over'} 99.9%"
    return f"{'≈' if is_short else 'about'} {level:.{1 if level > 0.99 else 0}%}"


def level_note(*alphas: float) -> str:
    """State the level of ranges. Under a goal, each tested model may have its own α."""
    if not alphas:
        return ""
    ends = dict.fromkeys((max(alphas), min(alphas)))
    levels = " to ".join(dict.fromkeys(map(cut_level, ends)))
    values = " to ".join(dict.fromkeys(f"{alpha:.3g}" for alpha in ends))
    return f"Ranges have a confidence level of {levels} (α = {values})."


def caution_text(slider: Slider, value: float) -> str:
    """Write a caution value with its symbol. Only α has a level."""
    level = f" ({cut_level(value)} ranges)" if slider.symbol == "α" else ""
    return f"{slider.symbol} = {value:.3g}{level}"


def round_ticks(
    span: tuple[float, float], most: float, form: str, finest: float = 0.0
) -> list[tuple[float, str]]:
    rough = max((span[1] - span[0]) / max(most, 2), finest)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.999)
    numbers = range(math.ceil(span[0] / step - 1e-9), math.floor(span[1] / step + 1e-9) + 1)
    return [(n * step, form.format(n * step)) for n in numbers]


def ratio_text(position: float) -> str:
    """Write a ratio from its base-10 log, since the ratio itself may not fit in a float."""
    if math.isinf(position):
        return "∞" if position > 0 else "0"
    if -3.001 < position < 4.001:
        return np.format_float_positional(10**position, 3, fractional=False, trim="-")
    power = math.floor(position + 0.01)
    factor = f"{10 ** (position - power):.1f}"
    return f"{'' if factor == '1.0' else factor + '×'}10{str(power).translate(_RAISED)}"


def _turned(slider: Slider, place: float) -> float:
    return place if slider.cautious_end == "high" else 1 - place


def _knots(slider: Slider) -> tuple[list[float], list[float]]:
    if slider.scale == "linear":
        return [0, 1], [slider.low, slider.high]
    low, high = math.log10(slider.low), math.log10(slider.high)
    if high - low <= 2 * _MAIN_DECADES:
        return [0, 1], [low, high]
    # The far tail of a long scale is seldom wanted, so it gets little travel.
    return [0, 1 - _MAIN_TRAVEL, 1], [low, high - _MAIN_DECADES, high]
