"""Between a place on the slider, from 0 to 1, and a caution value. Caution grows with the place."""

import math

import numpy as np

from credal_engine.models.options.setting import Slider

_MAIN_DECADES = 2
_MAIN_TRAVEL = 0.8


def value_at(slider: Slider, place: float) -> float:
    """Rounded as a person would type it."""
    places, marks = _knots(slider)
    mark = float(np.interp(_turned(slider, place), places, marks))
    return float(f"{10**mark:.2g}") if slider.scale == "log" else round(mark, 2)


def place_of(slider: Slider, value: float) -> float:
    """A typed value beyond the slider's stretch lies at its end."""
    places, marks = _knots(slider)
    mark = math.log10(value) if slider.scale == "log" else value
    return _turned(slider, float(np.interp(mark, marks, places)))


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
