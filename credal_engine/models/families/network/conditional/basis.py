"""All of a model's functions side by side: the base, the columns, the arcs and the remainder."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from credal_engine.core.arrays import Array, Ints
from credal_engine.data.rows import Rows
from credal_engine.models.families.network.conditional.columns import (
    Feature,
    FunctionKind,
    Levels,
    Singles,
)
from credal_engine.models.families.network.conditional.remainder import Remainder


@dataclass(frozen=True, eq=False)
class Product:
    """An arc's functions are products of two columns' leading ones, less their `means`."""

    first: int
    second: int
    means: Singles


@dataclass(frozen=True, eq=False)
class Functions:
    """Functions × rows: the `dense` ones, then a sparse matrix of any `rare` levels."""

    dense: Singles
    rare: Any = None

    @cached_property
    def _by_row(self) -> Any:
        return self.rare.T

    def scores(self, coefficients: Array) -> Array:
        """Turn classes × functions into classes × rows, in the coefficients' precision."""
        width = len(self.dense)
        scores = mirrored_product(coefficients[:, :width], self.dense)
        return (
            scores if self.rare is None else scores + (self._by_row @ coefficients[:, width:].T).T
        )

    def sums(self, residuals: Singles) -> Singles:
        """Turn classes × rows into classes × functions."""
        sums = mirrored_product(residuals, self.dense.T)
        return sums if self.rare is None else np.hstack([sums, (self.rare @ residuals.T).T])

    def take(self, functions: Ints) -> Functions:
        rare = functions[functions >= len(self.dense)] - len(self.dense)
        dense = self.dense[functions[: len(functions) - len(rare)]]
        return Functions(dense, self.rare[rare] if len(rare) else None)


def mirrored_product(by_class: Array, matrix: Singles) -> Array:
    """Multiply rows that sum to 0 by a matrix. Of two, the second only mirrors the first."""
    if len(by_class) != 2:
        return np.asarray(by_class @ matrix)
    first = by_class[0] @ matrix
    return np.array([first, -first])


@dataclass(frozen=True, eq=False)
class Basis:
    """Its terms are numbered in order: the base is 0, and the first column 1."""

    columns: tuple[Feature, ...]
    arcs: tuple[Product, ...] = ()
    remainder: Remainder | None = None

    @cached_property
    def _dense_kinds(self) -> list[list[FunctionKind]]:
        return [
            [FunctionKind.BASE],
            *(column.kinds for column in self.columns),
            *([FunctionKind.ARC] * arc.means.size for arc in self.arcs),
            *([[FunctionKind.REMAINDER] * self.remainder.width] if self.remainder else []),
        ]

    @cached_property
    def _rare(self) -> dict[int, Levels]:
        numbered = enumerate(self.columns, 1)
        return {t: each for t, each in numbered if isinstance(each, Levels) and len(each.rare)}

    @cached_property
    def starts(self) -> list[int]:
        """Each term's dense functions start here. The last entry is the number of them all."""
        return [0, *np.cumsum([len(kinds) for kinds in self._dense_kinds]).tolist()]

    @property
    def width(self) -> int:
        return self.starts[-1]

    @cached_property
    def blocks(self) -> Ints:
        """Each function has its block's number, which stays the same as the basis grows."""
        rare = ((term, [FunctionKind.LEVEL] * len(each.rare)) for term, each in self._rare.items())
        terms = (*enumerate(self._dense_kinds), *rare)
        return np.concatenate([term * len(FunctionKind) + np.array(kinds) for term, kinds in terms])

    @cached_property
    def by_term(self) -> list[Ints]:
        """Each term has these functions."""
        terms = self.blocks // len(FunctionKind)
        return [np.flatnonzero(terms == term) for term in range(len(self._dense_kinds))]

    @property
    def kinds(self) -> Ints:
        return self.blocks % len(FunctionKind)

    def leading(self, column: int) -> slice:
        start = self.starts[1 + column]
        return slice(start, start + self.columns[column].leading)

    def holds(self, smaller: Basis) -> Ints:
        """Find the functions that this basis has in common with one that it grew from."""
        return np.flatnonzero(np.isin(self.blocks, smaller.blocks))

    def design(
        self, rows: Rows, positions: Ints, precision: type[np.floating[Any]] = np.float64
    ) -> Functions:
        """Only a fit takes single precision, in which a row's rounding depends on its place."""
        values = [rows.values[column.feature][positions] for column in self.columns]
        dense = np.empty((self.width, len(positions)), precision)
        base, *terms = np.split(dense, self.starts[1:-1])
        base[:] = 1
        for column, own, out in zip(self.columns, values, terms, strict=False):
            out[:] = column.functions(own)
        for arc, out in zip(self.arcs, terms[len(self.columns) :], strict=False):
            grid = out.reshape(*arc.means.shape, len(positions))
            np.multiply(dense[self.leading(arc.first), None], dense[self.leading(arc.second)], grid)
            first, second = (self.columns[end].gaps(values[end]) for end in (arc.first, arc.second))
            grid -= arc.means[..., None] * ~(first | second)
        if self.remainder:
            terms[-1][:] = self.remainder.functions(dense)
        rare = []
        for term, levels in self._rare.items():
            marked, places = levels.rare_places(values[term - 1])
            marks = np.full(len(marked), np.sqrt(2), np.float32)
            shape = len(levels.rare), len(positions)
            rare.append(scipy.sparse.coo_array((marks, (places, marked)), shape))
        return Functions(dense, scipy.sparse.vstack(rare).tocsr() if rare else None)
