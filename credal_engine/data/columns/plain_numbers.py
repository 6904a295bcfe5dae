"""Plain numbers, read by Arrow without a Python string for each cell."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Floats
from credal_engine.data.cells import Strings, holds_any
from credal_engine.data.io.blocks import ahead
from credal_engine.data.text import MISSING_MARKERS

_PLAIN = r"^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?$"
_MARKERS = pa.array(MISSING_MARKERS)
_SLICE = 50_000


def plain_numbers(strings: Strings, decimal: str) -> Floats:
    """What `float` gives for each cell, or NaN where it is not a plain number."""
    numbers = np.empty(len(strings))

    def fill(start: int) -> None:
        numbers[start : start + _SLICE] = _cast(strings[start : start + _SLICE], decimal)

    list(ahead(fill, range(0, len(strings), _SLICE)))
    return numbers


def _cast(strings: Strings, decimal: str) -> Strings:
    """One odd cell fails a cast, so they are blanked, the cheapest to find first."""
    if decimal == ",":
        if holds_any(strings, "."):
            strings = _blanked(strings, pc.match_substring(strings, "."))
        strings = pc.replace_substring(strings, ",", ".")
    with suppress(pa.ArrowInvalid):
        return strings.cast(pa.float64())
    strings = pc.ascii_trim(_blanked(strings, pc.is_in(strings, _MARKERS)), " ")
    with suppress(pa.ArrowInvalid):
        return strings.cast(pa.float64())
    plain = pc.match_substring_regex(strings, _PLAIN)
    return _blanked(strings, pc.invert(plain)).cast(pa.float64())


def _blanked(strings: Strings, cells: Strings) -> Strings:
    return pc.if_else(cells, pa.scalar(None, pa.string()), strings)
