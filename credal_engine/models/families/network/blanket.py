"""The count tables of the class's Markov blanket: all of a network that a prediction needs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import kernel
from credal_engine.credal.sets.counts import DROPPED, Counts
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.families.network.weights import Additions
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.shared_settings import pseudo_count

Scope = tuple[int, ...]

_BLOCK_ROWS = 128


def scopes(graph: Dag, features: Sequence[str], target: str) -> list[Scope]:
    """The features of each table: the class's parents, then each child after its other parents."""
    position = {name: index for index, name in enumerate(features)}

    def parents(node: str) -> Scope:
        return tuple(position[parent] for parent in graph.parents(node) if parent != target)

    return [parents(target), *((*parents(c), position[c]) for c in graph.children(target))]


class Blanket:
    """`weights` has any learned exponent of each table. `children` are those that count."""

    def __init__(
        self, tables: Sequence[CountTable], levels: Sequence[int], weights: Floats | None = None
    ) -> None:
        self.tables, self.weights = tuple(tables), weights
        self.prior, *self.children = tables if weights is None else compress(tables, weights > 0)
        self._learned = None if weights is None else weights[weights > 0]
        self._exponents = np.ones(len(tables)) if self._learned is None else self._learned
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
        self._has_sparse_table = len(layout) < len(self.children)
        self._factor_tables: dict[Additions, Floats] = {}

    def named_weights(self, names: Sequence[str], target: str) -> dict[str, float]:
        """Any learned weight of each table, by the name of its node."""
        nodes = (target, *(names[table.columns[-1]] for table in self.tables[1:]))
        return {} if self.weights is None else dict(zip(nodes, self.weights.tolist(), strict=True))

    @property
    def chunk_rows(self) -> int:
        """So many rows' counts take about two megabytes for each array."""
        return 1 + (1 << 18) // (self.classes * max(len(self.children), 8))

    @property
    def weight_chunk_rows(self) -> int:
        """The same where only `log_weights` is asked for, which dense tables give uncounted."""
        rows = max(64, (1 << 19) // self.classes**2)
        return self.chunk_rows if self._has_sparse_table else rows

    def counts(self, codes: Ints, rows: Ints, prior: str = "haldane") -> Counts:
        """`codes` is features × all rows. The prior's imaginary counts are added."""
        hit, total = np.empty((2, len(rows), self.classes, len(self.children)))
        to_hit, to_total = Additions(prior).of(self.levels)
        tables = self._pool, self._layout, self._terms
        _gather(codes, rows.astype(np.int64), *tables, to_hit, to_total, hit, total)
        for child, table in enumerate(self.children if self._has_sparse_table else ()):
            if table.dense is None:
                values = _values(codes, rows, table)
                dropped = values[:, -1:] == MISSING
                hit[:, :, child] = np.where(dropped, DROPPED, table.lookup(values) + to_hit[child])
                values[:, -1] = MISSING
                found = table.lookup(values) + to_total[child]
                total[:, :, child] = np.where(dropped, DROPPED, found)
        n = np.full(hit.shape[:2], pseudo_count(prior, self.classes))
        n += self._class_counts(codes, rows)
        return Counts(n, hit, total, self.levels, self._learned)

    def _class_counts(self, codes: Ints, rows: Ints) -> Array:
        """One row stands for all, where the class has no parents."""
        chosen = rows if self.prior.columns else rows[:1]
        return self.prior.lookup(_values(codes, chosen, self.prior))

    def log_weights(self, codes: Ints, rows: Ints, additions: Additions) -> Floats:
        """As `additions.log_weights(counts)`, but by adding up logs worked out once per cell."""
        if self._has_sparse_table:
            return additions.log_weights(self.counts(codes, rows))
        factors = self._log_factors(additions)
        # Column-major, which NumPy reduces over classes several times faster.
        sums = np.empty((factors.shape[1], len(rows)))
        _add_up(codes, rows.astype(np.int64), factors, self._layout, self._terms, sums)
        out = sums[: self.classes].T
        n = self._class_counts(codes, rows)
        with np.errstate(divide="ignore"):
            out += self._exponents[0] * np.log(n + additions.of(np.array([self.classes]))[0])
        return out

    def _log_factors(self, additions: Additions) -> Floats:
        if (factors := self._factor_tables.get(additions)) is None:
            factors = np.zeros((len(self._pool), self.classes + -self.classes % 4))
            added, exponents = additions.of(self.levels), self._exponents[1:]
            _fill_log_factors(self._pool, self._layout, self.levels, *added, exponents, factors)
            # Enough for an estimate and its two bounds, while the slider makes ever new ones.
            recent = list(self._factor_tables.items())[-2:]
            self._factor_tables = dict([*recent, (additions, factors)])
        return factors


def _values(codes: Ints, rows: Ints, table: CountTable) -> Ints:
    values: Ints = codes[np.array(table.columns, dtype=int), rows[:, None]]
    return values


def count_tables(data: CodedData, graph: Dag, job: Job) -> list[CountTable]:
    tables = []
    for scope in scopes(graph, data.features, data.target):
        job.check()
        tables.append(CountTable.count(data, scope))
    return tables


def pack(tables: Sequence[CountTable]) -> dict[str, Array]:
    cells, counts = zip(*(table.cells() for table in tables), strict=True)
    return {
        "sizes": np.array([len(each) for each in counts], np.int64),
        "cells": np.concatenate([each.ravel() for each in cells]),
        "counts": np.concatenate(counts),
    }


def unpack(
    arrays: dict[str, Array], wanted: Sequence[Scope], levels: Sequence[int], classes: int
) -> list[CountTable]:
    tables = []
    cells, counts = arrays["cells"], arrays["counts"]
    for scope, size in zip(wanted, arrays["sizes"].tolist(), strict=True):
        own_cells = cells[: size * len(scope)].reshape(size, len(scope))
        own_counts = counts[:size].reshape(size, classes)
        tables.append(CountTable.from_cells(scope, levels, own_cells, own_counts))
        cells, counts = cells[own_cells.size :], counts[size:]
    return tables


@kernel
def _fill_log_factors(
    pool: Ints,
    layout: Ints,
    levels: Floats,
    to_hit: Floats,
    to_total: Floats,
    exponents: Floats,
    out: Floats,
) -> None:
    """The places of the totals stay 0: that is where a missing value looks."""
    for m in range(len(layout)):
        end = layout[m + 1, 1] if m + 1 < len(layout) else len(pool)
        for total in range(layout[m, 1], end, int(levels[m]) + 1):
            for cell in range(total + 1, total + int(levels[m]) + 1):
                for c in range(pool.shape[1]):
                    top, bottom = pool[cell, c] + to_hit[m], pool[total, c] + to_total[m]
                    out[cell, c] = exponents[m] * math.log(top / bottom) if top > 0 else -np.inf


@kernel
def _add_up(
    codes: Ints, rows: Ints, factors: Floats, layout: Ints, terms: Ints, out: Floats
) -> None:
    """Four classes at a time, so that their sums stay in registers."""
    cells = np.empty((_BLOCK_ROWS, len(layout)), np.uint64)
    for start in range(0, len(rows), _BLOCK_ROWS):
        size = min(_BLOCK_ROWS, len(rows) - start)
        for table in range(len(layout)):
            cells[:size, table] = layout[table, 1]
            for term in range(layout[table, 2], layout[table, 3] + 1):
                column, stride = codes[terms[term, 0]], terms[term, 1]
                for i in range(size):
                    cells[i, table] += np.uint64((column[np.uint64(rows[start + i])] + 1) * stride)
        for c in range(0, factors.shape[1], 4):
            for i in range(size):
                first = second = third = fourth = 0.0
                for cell in cells[i]:
                    first += factors[cell, np.uint64(c)]
                    second += factors[cell, np.uint64(c + 1)]
                    third += factors[cell, np.uint64(c + 2)]
                    fourth += factors[cell, np.uint64(c + 3)]
                out[c, start + i], out[c + 1, start + i] = first, second
                out[c + 2, start + i], out[c + 3, start + i] = third, fourth


@kernel
def _gather(
    codes: Ints,
    rows: Ints,
    pool: Ints,
    layout: Ints,
    terms: Ints,
    to_hit: Floats,
    to_total: Floats,
    hit: Floats,
    total: Floats,
) -> None:
    """Unsigned indices spare the test for negative ones."""
    for out in range(len(rows)):
        row = np.uint64(rows[out])
        for table in range(len(layout)):
            child, place, last = np.uint64(layout[table, 0]), layout[table, 1], layout[table, 3]
            for term in range(layout[table, 2], last):
                place += (codes[np.uint64(terms[term, 0]), row] + 1) * terms[term, 1]
            level = codes[np.uint64(terms[np.uint64(last), 0]), row]
            # A total lies just before its hits, and `DROPPED` swallows any count.
            totals, hits = np.uint64(place), np.uint64(place + level + 1)
            added, whole = (to_hit[child], to_total[child]) if level >= 0 else (DROPPED, DROPPED)
            for c in range(pool.shape[1]):
                hit[out, c, child] = pool[hits, c] + added
                total[out, c, child] = pool[totals, c] + whole
