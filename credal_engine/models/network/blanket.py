"""The count tables of the class's Markov blanket: all of a network that a prediction needs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats, Ints
from credal_engine.core.kernels import kernel
from credal_engine.credal_sets.counts import DROPPED, Counts
from credal_engine.graphs.dag import Dag
from credal_engine.models.network.count_table import CountTable

Family = tuple[int, ...]


def families(graph: Dag, features: Sequence[str], target: str) -> list[Family]:
    """The features of each table: the class's parents, then each child after its other parents."""
    position = {name: index for index, name in enumerate(features)}

    def parents(node: str) -> Family:
        return tuple(position[parent] for parent in graph.parents(node) if parent != target)

    return [parents(target), *((*parents(c), position[c]) for c in graph.children(target))]


class Blanket:
    def __init__(self, tables: Sequence[CountTable], levels: Sequence[int]) -> None:
        self.tables = tuple(tables)
        self.prior, self.children = tables[0], tables[1:]
        self.levels = np.array([levels[table.columns[-1]] for table in self.children], dtype=float)
        self.classes = self.prior.classes
        # The dense tables lie end to end, so that one kernel reads them all.
        dense = [np.empty((0, self.classes), np.int32)]
        layout: list[tuple[int, int, int, int]] = []
        terms: list[tuple[int, int]] = []
        offset = 0
        for child, table in enumerate(self.children):
            if table.dense is not None:
                layout.append((child, offset, len(terms), len(terms) + len(table.columns) - 1))
                terms += zip(table.columns, table.strides, strict=True)
                dense.append(table.dense)
                offset += len(table.dense)
        self._pool = np.concatenate(dense)
        self._layout = np.array(layout, np.int64).reshape(-1, 4)
        self._terms = np.array(terms, np.int64).reshape(-1, 2)

    @property
    def chunk_rows(self) -> int:
        """So many rows' counts take about two megabytes for each array."""
        return 1 + (1 << 18) // (self.classes * max(len(self.children), self.classes))

    def counts(self, codes: Ints, rows: Ints) -> Counts:
        """`codes` is features × all rows."""
        hit, total = np.empty((2, len(rows), self.classes, len(self.children)))
        _gather(codes, rows.astype(np.int64), self._pool, self._layout, self._terms, hit, total)
        for child, table in enumerate(self.children):
            if table.dense is None:
                values = _values(codes, rows, table)
                dropped = values[:, -1:] == MISSING
                hit[:, :, child] = np.where(dropped, DROPPED, table.lookup(values))
                values[:, -1] = MISSING
                total[:, :, child] = np.where(dropped, DROPPED, table.lookup(values))
        n = self.prior.lookup(_values(codes, rows, self.prior)).astype(float)
        return Counts(n, hit, total, self.levels)


def _values(codes: Ints, rows: Ints, table: CountTable) -> Ints:
    values: Ints = codes[np.array(table.columns, dtype=int), rows[:, None]]
    return values


def pack(tables: Sequence[CountTable]) -> dict[str, Array]:
    cells, counts = zip(*(table.cells() for table in tables), strict=True)
    return {
        "sizes": np.array([len(each) for each in counts], np.int64),
        "cells": np.concatenate([each.ravel() for each in cells]),
        "counts": np.concatenate(counts),
    }


def unpack(
    arrays: dict[str, Array], wanted: Sequence[Family], levels: Sequence[int], classes: int
) -> list[CountTable]:
    tables = []
    cells, counts = arrays["cells"], arrays["counts"]
    for family, size in zip(wanted, arrays["sizes"].tolist(), strict=True):
        own_cells = cells[: size * len(family)].reshape(size, len(family))
        own_counts = counts[:size].reshape(size, classes)
        tables.append(CountTable.from_cells(family, levels, own_cells, own_counts))
        cells, counts = cells[own_cells.size :], counts[size:]
    return tables


@kernel
def _gather(
    codes: Ints, rows: Ints, pool: Ints, layout: Ints, terms: Ints, hit: Floats, total: Floats
) -> None:
    for out in range(len(rows)):
        row = rows[out]
        for table in range(len(layout)):
            child, place, last = layout[table, 0], layout[table, 1], layout[table, 3]
            for term in range(layout[table, 2], last):
                place += (codes[terms[term, 0], row] + 1) * terms[term, 1]
            level = codes[terms[last, 0], row]
            for c in range(pool.shape[1]):
                hit[out, c, child] = pool[place + level + 1, c] if level >= 0 else DROPPED
                total[out, c, child] = pool[place, c] if level >= 0 else DROPPED
