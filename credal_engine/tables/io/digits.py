"""A typed number as a layout and an integer: -12.50e-3 is the layout -00.00e-3 and 1250.

That takes nine bytes a cell, and gives back both the text and the number exactly. A cell whose
integer is 0 is its own layout, so any other text fits in too.
"""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Floats, Ints

CELL_BYTES = 32
_MOST_DIGITS = 19
_MOST_POWER = 250
_UNKNOWN = (np.nan,) * 3
_SLICE = 8_192
_ZERO = np.uint8(ord("0"))
_PLAIN = re.compile(r" *([+-]?)(?=[.,]?[0-9])[0-9]*(?:([.,])([0-9]*))?(?:[eE]([+-]?[0-9]{1,4}))? *")
_FOUR_DIGITS = (np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10).astype(np.uint8)


def is_plain(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None


def split(cells: Array) -> tuple[Ints, Array, Array] | None:
    """Codes, layouts and integers of `CELL_BYTES`-wide UTF-8 cells. None if one may be cut off."""
    grid = np.ascontiguousarray(cells).view(np.uint8).reshape(len(cells), CELL_BYTES)
    if grid[:, -1].any():
        return None
    width = next((used for used in range(CELL_BYTES, 8, -8) if grid[:, used - 8].any()), 8)
    by_place = np.ascontiguousarray(grid[:, :width].T)
    values = by_place - _ZERO
    taken = (values < 10) & _before_exponent(by_place)
    values *= taken
    integers = _integers(values, taken)
    values *= integers != 0
    codes, layouts = _distinct_rows(np.ascontiguousarray((by_place - values).T))
    return codes, layouts, integers


def _before_exponent(by_place: Array) -> Array:
    before: Array = (by_place | 32) != ord("e")
    for place in range(1, len(before)):
        before[place] &= before[place - 1]
    return before


def _integers(values: Array, taken: Array) -> Array:
    """The digits that are taken, as one integer for each cell; 0 where they are too many."""
    scales = taken * np.uint8(9) + np.uint8(1)
    # Neighbours join in pairs first, since narrow types are several times faster.
    for wider in (np.uint8, np.uint16, np.uint32):
        values, scales = values.astype(wider, copy=False), scales.astype(wider, copy=False)
        values, scales = values[::2] * scales[1::2] + values[1::2], scales[::2] * scales[1::2]
    exact, rough = values[0].astype(np.uint64), values[0].astype(np.float64)
    for value, scale in zip(values[1:], scales[1:], strict=True):
        exact, rough = exact * scale + value, rough * scale + value
    integers: Array = exact * (rough < 10.0**_MOST_DIGITS)
    return integers


def _distinct_rows(grid: Array) -> tuple[Ints, Array]:
    first, *others = grid.view(np.uint64).T
    codes, distinct = pd.factorize(first)
    for word in others:
        more, kinds = pd.factorize(word)
        codes, distinct = pd.factorize(codes * len(kinds) + more)
    examples = np.empty(len(distinct), dtype=np.intp)
    examples[codes] = np.arange(len(codes))
    texts = grid[examples].view(f"S{grid.shape[1]}").ravel().tolist()
    return codes, np.array([text.decode() for text in texts], dtype=object)


def byte_grid(texts: Sequence[bytes]) -> Array:
    """One row of bytes for each text, padded with zeros."""
    padded = np.array(texts, dtype=np.bytes_)
    return padded.view(np.uint8).reshape(len(texts), padded.itemsize)


def digit_grid(integers: Array, groups: int) -> Array:
    """The last `4 * groups` digits of each integer."""
    words = np.empty((len(integers), groups), dtype=np.uint32)
    for group in reversed(range(groups)):
        above = integers // 10_000
        last = (integers - above * 10_000).astype(np.intp)
        words[:, group], integers = _FOUR_DIGITS.view(np.uint32).take(last), above
    return words.view(np.uint8)


def spell(codes: Ints, layouts: Array, integers: Array) -> Array:
    """Undo `split`, on the `byte_grid` of the layouts."""
    taken = (layouts - _ZERO < 10) & _before_exponent(layouts.T).T
    from_right = np.cumsum(taken[:, ::-1], axis=1)[:, ::-1]
    # The first of twenty digits is always 0, and serves the places that take none.
    source = np.where(taken, np.maximum(20 - from_right, 0), 0).take(codes, axis=0)
    source += 20 * np.arange(len(codes))[:, None]
    cells: Array = layouts.take(codes, axis=0) + digit_grid(integers, 5).take(source)
    return cells


def spell_one(layout: str, integer: int) -> str:
    """As `spell`, without the cost of arrays."""
    if not integer:
        return layout
    gaps = layout.encode().lower().partition(b"e")[0].count(b"0")
    return layout.replace("%", "%%").replace("0", "%s", gaps) % tuple(str(integer).zfill(gaps))


def plain_numbers(codes: Ints, layouts: Array, integers: Array, decimal: str) -> Floats:
    """What `float` gives for each cell, or NaN where only its text can tell."""
    factors = np.array([_factor(layout, decimal) for layout in layouts]).T.copy()
    numbers = np.empty(len(codes))
    for start in range(0, len(codes), _SLICE):
        some = slice(start, start + _SLICE)
        high, low, divisor = factors.take(codes[some], axis=1)
        # One division of exact floats is rightly rounded, and serves most files.
        numbers[some] = integers[some] / divisor
        if integers[some].max() > 2**53 or (np.isnan(divisor) > np.isnan(high)).any():
            numbers[some] = _rounded_product(integers[some], high, low)
    return numbers


def _factor(layout: str, decimal: str) -> tuple[float, ...]:
    parts = _PLAIN.fullmatch(layout)
    unsplit = layout.lower().partition("e")[0].strip(" +-.,0")
    if not parts or parts[2] not in (None, decimal) or unsplit:
        return _UNKNOWN
    power = int(parts[4] or 0) - len(parts[3] or "")
    return _power_of_ten(power, parts[1] == "-") if abs(power) <= _MOST_POWER else _UNKNOWN


@cache
def _power_of_ten(power: int, negative: bool) -> tuple[float, ...]:
    """The nearest float, what that misses, and the inverse if a float holds it exactly."""
    exact = Fraction(10) ** power * (-1 if negative else 1)
    inverse = float(1 / exact) if -22 <= power <= 0 else np.nan
    return float(exact), float(exact - Fraction(float(exact))), inverse


def _rounded_product(integers: Array, factor: Floats, factor_rest: Floats) -> Floats:
    """Dekker's product, good to about 100 bits. NaN if that leaves the rounding in doubt."""
    whole = integers.astype(np.float64)
    whole_rest = (integers - whole.astype(np.uint64)).view(np.int64)
    product = whole * factor
    (a, b), (c, d) = _halves(whole), _halves(factor)
    rest = (a * c - product + a * d + b * c + b * d) + (whole * factor_rest + whole_rest * factor)
    doubt = product * 2.0**-90
    rounded = product + (rest + doubt)
    return np.where(rounded == product + (rest - doubt), np.copysign(rounded, factor), np.nan)


def _halves(values: Floats) -> tuple[Floats, Floats]:
    """Two parts of 26 bits, whose products are exact."""
    scaled = values * (2.0**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high
