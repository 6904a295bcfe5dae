"""The caution values that are tried, from the least cautious to the most."""

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.options.setting import Setting

_GRID_STEPS = 41
_STEPS_BEYOND = 6


def caution_grid(caution: Setting, steps: int = _GRID_STEPS) -> Floats:
    """Values across the slider."""
    slider = caution.slider
    assert slider is not None
    share = np.linspace(0, 1, steps)
    if slider.scale == "linear":
        values = slider.low + share * (slider.high - slider.low)
    else:
        # A scale of many decades changes mostly in its top few, so those get most of the steps.
        bent = 1 - (1 - share) ** 2 if slider.high / slider.low > 1e5 else share
        values = slider.low * (slider.high / slider.low) ** bent
    values = np.array([float(f"{value:.4g}") for value in values])
    return values if slider.cautious_end == "high" else values[::-1]


def beyond_slider(caution: Setting) -> tuple[Floats, Floats]:
    """Values out to the setting's limits: those before the grid, and those after it."""
    slider = caution.slider
    assert slider is not None

    def outwards(end: float, limit: float) -> Floats:
        if limit in (end, 0):
            return np.empty(0)
        return np.geomspace(end, limit, _STEPS_BEYOND + 1)[1:]

    low, high = map(outwards, (slider.low, slider.high), caution.limits)
    return (low[::-1], high) if slider.cautious_end == "high" else (high[::-1], low)
