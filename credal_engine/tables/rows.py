"""Typed feature values: the only form in which a model sees data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Bools, Ints
from credal_engine.core.errors import InputError

Kind = Literal["numeric", "categorical"]
CutMethod = Literal["mdl", "frequency", "width", "typed"]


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
    """A feature or a target. With no `cuts` of its own, a number follows the model's settings."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    cuts: CutRule | None = None


@dataclass(frozen=True, eq=False)
class Rows:
    """One array for each variable: float64 with NaN, or level codes with `MISSING`.

    `flags` maps a note, such as "Port: unseen level", to the rows that it concerns.
    `unfamiliar` marks rows so unlike the training rows that no class may be ruled out.
    """

    variables: tuple[Variable, ...]
    values: tuple[Array, ...]
    size: int
    flags: dict[str, Bools] = field(default_factory=dict)
    unfamiliar: Bools | None = None

    def __len__(self) -> int:
        return self.size

    def take(self, rows: Ints) -> Rows:
        return Rows(
            self.variables,
            tuple(column[rows] for column in self.values),
            len(rows),
            {note: concerned[rows] for note, concerned in self.flags.items()},
            None if self.unfamiliar is None else self.unfamiliar[rows],
        )

    def with_columns(self, variables: Sequence[Variable], values: Sequence[Array]) -> Rows:
        return Rows((*self.variables, *variables), (*self.values, *values), self.size)

    def missing(self, position: int) -> Bools:
        column = self.values[position]
        numeric = self.variables[position].kind == "numeric"
        gaps: Bools = np.isnan(column) if numeric else column == MISSING
        return gaps
