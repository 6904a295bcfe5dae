"""The numbers of a packed column, found without spelling out its cells."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.tables.columns.contents import Contents, Span
from credal_engine.tables.io.digits import plain_numbers
from credal_engine.tables.io.packed import typed_column
from credal_engine.tables.table import Table, text_column


def contents_of(
    table: Table, name: str, markers: Sequence[str], unit: str | None = None
) -> Contents:
    column = typed_column(table.cells[name])
    packed = column is not None and column.integers is not None and column.integers.any()
    return (_PackedContents if packed else Contents)(table, name, markers, unit)


class _PackedContents(Contents):
    """Plain numbers come from their digits. The other rows are read as a column of their own."""

    def __init__(self, table: Table, name: str, markers: Sequence[str], unit: str | None) -> None:
        super().__init__(table, name, markers, unit)
        column = typed_column(table.cells[name])
        assert column is not None
        assert column.integers is not None
        self._column, self._integers = column, column.integers

    @cached_property
    def _parts(self) -> tuple[Floats, Ints, Contents]:
        """Each row's number; and the rows that are not plain, with their contents."""
        numbers = plain_numbers(
            self._column.codes, self._column.texts, self._integers, self.decimal
        )
        rows = np.flatnonzero(np.isnan(numbers) | np.isin(numbers, self._marker_numbers))
        others = self._column.take(rows).unpacked()
        table = replace(
            self.table,
            cells=pd.DataFrame({self.name: text_column(others.codes, others.texts)}),
            lines=rows + 1 if self.table.lines is None else self.table.lines[rows],
        )
        rest = Contents(table, self.name, tuple(self.markers), self.unit)
        rest.decimal = self.decimal
        numbers[rows] = rest.row_numbers()
        return numbers, rows, rest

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
