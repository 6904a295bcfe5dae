"""Counts of each class for each combination of a few features."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Ints, amounts
from credal_engine.core.kernels import kernel
from credal_engine.models.graphs.coded import CodedData

_DENSE_ENTRIES = 1 << 16
_REMEMBERED_MARGINS = 64


class CountTable:
    """Counts of the rows that are complete on `columns`. A look-up sums out any `MISSING` value.

    A small table is dense, with one more place on each axis (the first) for the sum over it.
    A large one stores only the combinations that occur. Counts of weighted rows are floats.
    """

    def __init__(
        self, columns: Sequence[int], levels: Sequence[int], classes: int, weighted: bool = False
    ) -> None:
        kind = np.float64 if weighted else np.int32
        self.columns = tuple(columns)
        self.classes = classes
        self._shape = tuple(levels[column] + 1 for column in columns)
        self.dense: Array | None = None
        if len(columns) < 2 or math.prod(self._shape) * classes <= _DENSE_ENTRIES:
            self.dense = np.zeros((math.prod(self._shape), classes), kind)
            self.strides = [math.prod(self._shape[axis + 1 :]) for axis in range(len(columns))]
        self._cells = np.empty((0, len(columns)), np.int32)
        self._counts: Array = np.empty((0, classes), kind)
        self._margins: dict[bytes, tuple[Array, Ints]] = {}

    @classmethod
    def count(cls, data: CodedData, columns: Sequence[int]) -> CountTable:
        table = cls(columns, data.levels, data.levels[-1], data.weights is not None)
        if table.dense is not None:
            positions, strides = np.array([columns, table.strides], np.int64).reshape(2, -1)
            _count(data.codes, amounts(data.weights), positions, strides, table.dense)
            _sum_axes(table.dense, np.array(table._shape, np.int64))
            return table
        values = data.codes[list(columns)].T
        complete = np.flatnonzero((values != MISSING).all(axis=1))
        _, first, cell = np.unique(
            row_keys(values[complete]), return_index=True, return_inverse=True
        )
        table._cells = values[complete[first]]
        table._counts = np.zeros((len(first), data.levels[-1]), table._counts.dtype)
        added = 1 if data.weights is None else data.weights[complete]
        np.add.at(table._counts, (cell, data.codes[-1, complete]), added)
        return table

    @classmethod
    def from_cells(
        cls, columns: Sequence[int], levels: Sequence[int], cells: Ints, counts: Array
    ) -> CountTable:
        table = cls(columns, levels, counts.shape[1], counts.dtype.kind == "f")
        fit = ((counts >= 0) & (counts < 1e18)).all()
        if (cells < 0).any() or (cells + 1 >= table._shape).any() or not fit:
            raise ValueError("a count lies outside its table")
        if table.dense is None:
            table._cells, table._counts = cells.astype(np.int32), counts.astype(table._counts.dtype)
        else:
            table.dense[table._places(cells)] = counts
            _sum_axes(table.dense, np.array(table._shape, np.int64))
        return table

    def cells(self) -> tuple[Ints, Array]:
        """The combinations that occur, and their counts."""
        if self.dense is None:
            return self._cells, self._counts
        places = np.flatnonzero(self.dense.any(axis=1))
        cells = places[:, None] // np.array(self.strides, int) % np.array(self._shape, int) - 1
        complete = (cells != MISSING).all(axis=1)
        return cells[complete].astype(np.int32), self.dense[places[complete]]

    def lookup(self, values: Ints) -> Array:
        """rows × classes, for rows × columns of codes."""
        if self.dense is not None:
            return self.dense[self._places(values)]
        found = np.zeros((len(values), self.classes), self._counts.dtype)
        observed = values != MISSING
        _, firsts, pattern = np.unique(row_keys(observed), return_index=True, return_inverse=True)
        for number, first in enumerate(firsts if len(self._cells) else ()):
            rows = np.flatnonzero(pattern == number)
            keys, counts = self._margin(observed[first])
            wanted = row_keys(values[rows] * observed[first])
            places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            found[rows] = counts[places] * (keys[places] == wanted)[:, None]
        return found

    def _places(self, values: Ints) -> Ints:
        return (values + 1) @ np.array(self.strides, np.int64)

    def _margin(self, observed: Array) -> tuple[Array, Ints]:
        margin = self._margins.get(observed.tobytes())
        if margin is None:
            keys, cell = np.unique(row_keys(self._cells * observed), return_inverse=True)
            margin = keys, np.zeros((len(keys), self.classes), self._counts.dtype)
            np.add.at(margin[1], cell, self._counts)
            if len(self._margins) < _REMEMBERED_MARGINS:
                self._margins[observed.tobytes()] = margin
        return margin


def row_keys(values: Array) -> Array:
    """Each row as one sortable value, however many columns it has."""
    rows = np.ascontiguousarray(values, np.int32)
    return rows.view(f"V{4 * rows.shape[1]}").ravel()


@kernel
def _count(codes: Ints, weights: Array, columns: Ints, strides: Ints, dense: Array) -> None:
    # A row with a gap lands in a place for sums, which `_sum_axes` then overwrites.
    places = np.zeros(codes.shape[1], np.int64)
    for axis in range(len(columns)):
        column = codes[columns[axis]]
        for row in range(len(places)):
            places[row] += (column[row] + 1) * strides[axis]
    labels = codes[-1]
    for row in range(len(places)):
        dense[places[row], labels[row]] += weights[row] if len(weights) else 1


@kernel
def _sum_axes(dense: Array, shape: Ints) -> None:
    flat = dense.reshape(-1)
    stride = len(flat)
    for size in shape:
        block, stride = stride, stride // size
        for start in range(0, len(flat), block):
            for place in range(start, start + stride):
                total = 0
                for level in range(1, size):
                    total += flat[place + level * stride]
                flat[place] = total
