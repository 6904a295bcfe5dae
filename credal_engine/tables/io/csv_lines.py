"""The rows of a frame as delimited lines, built as grids of bytes rather than cell by cell.

Zeros in a grid are padding, wherever they stand.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.tables.io.digits import byte_grid, digit_grid, spell
from credal_engine.tables.io.packed import PackedCells

_MOST_GRID_BYTES = 8_000_000
# UTF-8 never uses this byte, so it can stand in for a zero within a text.
_ZERO_IN_TEXT = b"\xff"
_RESTORE_ZEROS = bytes.maketrans(_ZERO_IN_TEXT, b"\0")
_MOST_PLACES = 99
_SCALES = np.array([float(10 ** (8 + places)) for places in range(_MOST_PLACES + 1)])
# For each number of places to the first digit, which goes at 5; the other eight go from 7.
_LAYOUTS = byte_grid(
    [(b"0." + b"0" * (places - 1)).ljust(5, b"\0") + b"0\x0000000000" for places in range(5)]
    + [b"\0" * 5 + b"0.00000000e-%02d" % places for places in range(5, _MOST_PLACES + 1)]
)


class _Fields(NamedTuple):
    codes: Ints
    texts: list[bytes]
    integers: Array | None = None


def lines(frame: pd.DataFrame, separator: str, field: Callable[[str], str]) -> Iterator[bytes]:
    """`field` quotes a text. Floats keep nine significant digits."""
    columns = [_column(cells, field) for _, cells in frame.items()]
    width = sum(max(map(len, each.texts)) for each in columns if isinstance(each, _Fields))
    if width * len(frame) > _MOST_GRID_BYTES and len(frame) > 1:
        # One long text widens its whole column.
        yield from lines(frame.iloc[: len(frame) // 2], separator, field)
        yield from lines(frame.iloc[len(frame) // 2 :], separator, field)
    elif not frame.empty:
        between = np.full((len(frame), 1), ord(separator), dtype=np.uint8)
        grid = np.hstack([part for column in columns for part in (_grid(column), between)])
        grid[:, -1] = ord("\n")
        yield grid.tobytes().translate(_RESTORE_ZEROS, b"\0")


def _column(cells: pd.Series[Any], field: Callable[[str], str]) -> _Fields | Floats:
    if cells.dtype.kind == "f":
        return cells.to_numpy(np.float64, na_value=np.nan)
    array, integers = cells.array, None
    values: Any
    if isinstance(array, PackedCells):
        # Whether a cell needs quotes or a guard shows in its layout.
        codes, values, integers = array.column.codes, array.column.texts, array.column.integers
    else:
        codes, values = pd.factorize(cells)
    texts = map(str if cells.dtype.kind in "iu" else field, map(str, values.tolist()))
    encoded = [text.encode(errors="replace").replace(b"\0", _ZERO_IN_TEXT) for text in texts]
    return _Fields(codes, [*encoded, b""], integers)


def _grid(column: _Fields | Floats) -> Array:
    if not isinstance(column, _Fields):
        return _number_grid(column)
    if column.integers is None:
        return byte_grid(column.texts).take(column.codes, axis=0)
    return spell(column.codes, byte_grid(column.texts), column.integers)


def _number_grid(values: Floats) -> Array:
    """As the format ".9g" gives. Most are probabilities, and only the others go through it."""
    usual = (values > 10.0**-_MOST_PLACES) & (values < 1)
    shares = np.where(usual, values, 0.5)
    places = np.minimum(np.ceil(-np.log10(shares)), _MOST_PLACES).astype(np.intp)
    scaled = shares * _SCALES.take(places)
    rounded = np.rint(scaled)
    # Near a tie or a power of ten, the product's own rounding could tip the digits.
    usual &= (np.abs(scaled - rounded) < 0.4999) & (rounded > 1e8) & (rounded < 1e9)
    first, others = np.divmod(rounded.astype(np.uint32), 10**8)
    usual &= (others > 0) | (places <= 4)
    grid: Array = _LAYOUTS.take(places, axis=0)
    grid[:, 5] += first.astype(np.uint8)
    grid[:, 7:15] += digit_grid(others, 2)
    rows = np.flatnonzero(grid[:, 14] == ord("0"))
    for place in range(14, 6, -1):
        rows = rows[grid[rows, place] == ord("0")]
        grid[rows, place] = 0
    # By their bits, so that 0 and -0 stay apart.
    codes, bits = pd.factorize(values[~usual].view(np.int64))
    texts = [f"{x:.9g}" if math.isfinite(x) else "" for x in bits.view(np.float64).tolist()]
    padded = np.array(texts, dtype=f"S{grid.shape[1]}")
    grid.view(padded.dtype)[~usual, 0] = padded[codes]
    return grid
