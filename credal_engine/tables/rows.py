"""Typed feature values: the only form in which a model sees data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError

Kind = Literal["numeric", "categorical"]
CutMethod = Literal["mdl", "frequency", "width", "typed"]

FEWEST_ROWS_KEPT = 5
"""A model keeps no word, rare level or mean that fewer training rows than this stand behind."""
OTHER = "(other)"
"""The level in which the rare ones of a column with many are pooled."""

_NAN_BITS = np.int64(0x7FF8 << 48)


@dataclass(frozen=True)
class CutRule:
    """How a numeric column becomes levels, for the models that need levels."""

    method: CutMethod = "mdl"
    bins: int = 5
    points: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if not 2 <= self.bins <= 100 or not np.isfinite(self.points).all():
            raise InputError("cuts need from 2 to 100 ranges, or finite points")


@dataclass(frozen=True)
class Variable:
    """A feature or a target. With no `cuts` of its own, a number follows the model's settings.

    The `levels` of a numeric variable are the words that stand among its numbers. A feature that
    was made from another column names it as its `source`.
    """

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    cuts: CutRule | None = None
    source: str = ""

    @property
    def column(self) -> str:
        return self.source or self.name

    @property
    def gap(self) -> float:
        return np.nan if self.kind == "numeric" else MISSING


def word_values(codes: Ints) -> Floats:
    """Among numbers, a level is a NaN that carries its code, as Stata's missing values do.

    Whatever reads only numbers then takes it for a gap, and every copy of a cell keeps it.
    """
    return np.asarray(_NAN_BITS + 1 + codes.astype(np.int64)).view(np.float64)


def word_codes(values: Floats) -> Ints:
    """Undoes `word_values`. A number or a gap gives `MISSING`."""
    payloads = np.ascontiguousarray(values).view(np.int64) & 0xFFFF
    return np.where(np.isnan(values), payloads - 1, MISSING)


@dataclass(frozen=True, eq=False)
class Doubtful:
    """The `cells` of a column that cannot be taken at their word, and the values to try instead.

    `shares` say how common the values were in training. `limits` is 2 × rows: the least and the
    greatest number that each cell allows. Unless it is `averaged`, a row's probabilities are those
    of a gap, and the values only widen its answer.
    """

    cells: Bools
    values: Array
    shares: Floats
    averaged: bool = True
    limits: Floats | None = None

    def take(self, rows: Ints) -> Doubtful:
        limits = None if self.limits is None else self.limits[:, rows]
        return replace(self, cells=self.cells[rows], limits=limits)


@dataclass(frozen=True, eq=False)
class Rows:
    """One array for each variable: float64 with NaN, or level codes with `MISSING`.

    `flags` maps a note, such as "Port: unseen level", to the rows that it concerns. `doubtful`
    is by the variable's position.
    """

    variables: tuple[Variable, ...]
    values: tuple[Array, ...]
    size: int
    flags: dict[str, Bools] = field(default_factory=dict)
    doubtful: dict[int, Doubtful] = field(default_factory=dict)

    @classmethod
    def none(cls, variables: Sequence[Variable]) -> Rows:
        values = (np.empty(0, float if v.kind == "numeric" else np.int32) for v in variables)
        return cls(tuple(variables), tuple(values), 0)

    def __len__(self) -> int:
        return self.size

    def take(self, rows: Ints) -> Rows:
        return Rows(
            self.variables,
            tuple(column[rows] for column in self.values),
            len(rows),
            {note: concerned[rows] for note, concerned in self.flags.items()},
            {position: each.take(rows) for position, each in self.doubtful.items()},
        )

    def with_columns(self, variables: Sequence[Variable], values: Sequence[Array]) -> Rows:
        return Rows((*self.variables, *variables), (*self.values, *values), self.size)

    def replacing(self, position: int, variable: Variable, values: Array) -> Rows:
        variables, columns = list(self.variables), list(self.values)
        variables[position], columns[position] = variable, values
        return replace(self, variables=tuple(variables), values=tuple(columns))

    def missing(self, position: int) -> Bools:
        variable, column = self.variables[position], self.values[position]
        if variable.kind != "numeric":
            return np.asarray(column == MISSING)
        gaps: Bools = np.isnan(column)
        return gaps & (word_codes(column) == MISSING) if variable.levels else gaps
