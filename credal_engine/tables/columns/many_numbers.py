"""A column of many different numbers, read by Arrow without a Python string for each cell."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.tables.cells import Strings, holds_any, strings_of
from credal_engine.tables.columns.contents import Contents, Span
from credal_engine.tables.io.blocks import ahead
from credal_engine.tables.table import Table
from credal_engine.tables.text import MISSING_MARKERS

_PLAIN = r"^ *[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)? *$"
_MARKERS = pa.array(MISSING_MARKERS)
_FEWEST_ROWS, _SLICE = 2_000, 50_000
_LARGE_TABLE_BYTES = 400_000_000


def contents_of(
    table: Table, name: str, markers: Sequence[str], unit: str | None = None
) -> Contents:
    strings = strings_of(table.cells[name]) if len(table) >= _FEWEST_ROWS else None
    if strings is not None and pc.any(pc.match_substring_regex(strings[:1000], _PLAIN)).as_py():
        return _ManyNumbers(table, name, markers, unit)
    return Contents(table, name, markers, unit)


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
    plain = pc.match_substring_regex(strings, _PLAIN.replace(",", ""))
    return _blanked(strings, pc.invert(plain)).cast(pa.float64())


def _blanked(strings: Strings, cells: Strings) -> Strings:
    return pc.if_else(cells, pa.scalar(None, pa.string()), strings)


class _ManyNumbers(Contents):
    """The rows that are not plain numbers are read as a column of their own."""

    @cached_property
    def _parts(self) -> tuple[Floats, Ints, Contents]:
        """Each row's number; and the rows that are not plain, with their contents."""
        numbers = plain_numbers(strings_of(self._cells), self.decimal)
        rows = np.flatnonzero(~np.isfinite(numbers) | np.isin(numbers, self._marker_numbers))
        table = replace(
            self.table,
            cells=pd.DataFrame({self.name: self._cells_at(rows)}),
            lines=rows + 1 if self.table.lines is None else self.table.lines[rows],
        )
        rest = Contents(table, self.name, tuple(self.markers), self.unit)
        rest.decimal = self.decimal
        numbers[rows] = rest.row_numbers()
        return numbers, rows, rest

    def lighten(self) -> None:
        if self._cells.nbytes * len(self.table.names) > _LARGE_TABLE_BYTES:
            for kept in ("_parts", "span"):
                self.__dict__.pop(kept, None)

    def row_numbers(self) -> Floats:
        return self._parts[0]

    def stray_rows(self) -> Bools:
        numbers, rows, rest = self._parts
        strays = np.zeros(len(numbers), dtype=np.bool_)
        strays[rows] = rest.stray_rows()
        return strays

    @cached_property
    def span(self) -> Span:
        return Span(self.row_numbers())

    @cached_property
    def filled(self) -> int:
        numbers, rows, rest = self._parts
        return len(numbers) - len(rows) + rest.filled

    @cached_property
    def stray_counts(self) -> Counter[str]:
        return self._parts[2].stray_counts

    @property
    def odd_mark(self) -> str:
        return self._parts[2].odd_mark

    def gap_counts(self) -> Counter[str]:
        return self._parts[2].gap_counts()

    def first_stray(self) -> tuple[str, str]:
        return self._parts[2].first_stray()
