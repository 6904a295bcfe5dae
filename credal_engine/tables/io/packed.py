"""A packed column inside a DataFrame, where it behaves as a read-only column of str."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype

from credal_engine.core.arrays import Array
from credal_engine.tables.io.coded import Coded
from credal_engine.tables.table import text_column


class PackedDtype(ExtensionDtype):
    name = "packed text"
    type = str

    @classmethod
    def construct_array_type(cls) -> Any:
        return PackedCells


class PackedCells(ExtensionArray):
    def __init__(self, column: Coded) -> None:
        self.column = column

    @classmethod
    def _from_sequence(cls, scalars: Any, *, dtype: Any = None, copy: bool = False) -> PackedCells:
        return cls(Coded.of(np.asarray(scalars, dtype=object)))

    @classmethod
    def _from_factorized(cls, values: Array, original: PackedCells) -> PackedCells:
        return cls(Coded(np.arange(len(values)), values))

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[PackedCells]) -> PackedCells:
        return cls(Coded.joined([each.column for each in to_concat]))

    @property
    def dtype(self) -> PackedDtype:
        return PackedDtype()

    @property
    def nbytes(self) -> int:
        integers = self.column.integers
        return self.column.codes.nbytes + (0 if integers is None else integers.nbytes)

    def __len__(self) -> int:
        return len(self.column.codes)

    def __getitem__(self, rows: Any) -> Any:
        if pd.api.types.is_integer(rows):
            return self.column.cell(int(rows))
        return PackedCells(self.column.take(rows))

    def __iter__(self) -> Iterator[str]:
        return iter(self.column.cells())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.column.cells(), dtype=dtype)

    def __eq__(self, other: object) -> Any:
        return self.column.cells() == np.asarray(other, dtype=object)

    def isna(self) -> Array:
        return np.zeros(len(self), dtype=np.bool_)

    def take(self, indexer: Any, *, allow_fill: bool = False, fill_value: Any = None) -> Any:
        rows = np.asarray(indexer, dtype=np.intp)
        if allow_fill and (rows < 0).any():
            raise ValueError("a packed column cannot gain rows; convert it with astype(str)")
        return self[rows]

    def copy(self) -> PackedCells:
        return PackedCells(self.column)

    def view(self, dtype: Any = None) -> PackedCells:
        return self.copy()


def cells_of(column: Coded) -> ExtensionArray:
    """The column as `Table.cells` holds it."""
    if column.integers is None:
        return text_column(column.codes, column.texts)
    return PackedCells(column)


def typed_column(cells: pd.Series[Any]) -> Coded | None:
    """Undo `cells_of`. None for any other kind of column."""
    array = cells.array
    if isinstance(array, pd.Categorical):
        return Coded(array.codes, np.asarray(array.categories, dtype=object))
    return array.column if isinstance(array, PackedCells) else None
