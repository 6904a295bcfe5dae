"""The imaginary counts that each named prior adds to a cell."""

from typing import TypeVar

from credal_engine.core.arrays import Floats

_Levels = TypeVar("_Levels", float, Floats)

_FIXED_PSEUDO_COUNTS = {"haldane": 0.0, "jeffreys": 0.5, "laplace": 1.0}


def pseudo_count(prior: str, levels: _Levels) -> _Levels | float:
    return 1 / levels if prior == "perks" else _FIXED_PSEUDO_COUNTS[prior]
