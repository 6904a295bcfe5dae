"""Typed feature values: the only form in which a model sees data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError

Kind = Literal["numeric", "categorical"]
Form = Literal["date", "text", "tags"]
"""Dates are held as seconds since 1970. Texts and tags are levels, each table with its own."""
CutMethod = Literal["mdl", "frequency", "width", "typed"]

Calendar = Literal["", "date", "hour", "month"]
"""A feature of a date counts days from 1970, hours of the day, or days into a leap year."""

FEWEST_ROWS_KEPT = 5
"""A model keeps no word, rare level or mean that fewer training rows than this stand behind."""
OTHER = "(other)"
"""The level in which the rare ones of a column with many are pooled."""

_NAN_BITS, _NO_AMOUNT = np.int64(0x7FF8 << 48), np.float32(np.nan).view(np.uint32)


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
    was made from another column names it as its `source`. It may be a `part` of that which users
    know by itself, such as the weekday, and may also read a `partner` column. The levels of an
    `ordered` variable are grades, from lowest to highest.
    """

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    cuts: CutRule | None = None
    source: str = ""
    ordered: bool = False
    form: Form | None = None
    part: str = ""
    partner: str = ""
    title: str = ""
    """A leading feature has its column's name, so this says what it is of that column."""
    calendar: Calendar = ""

    @property
    def period(self) -> float:
        """Give the length after which its numbers come round again, or 0."""
        return {"hour": 24, "month": 366}.get(self.calendar, 0)

    @property
    def is_worded(self) -> bool:
        return self.form in ("text", "tags")

    @property
    def column(self) -> str:
        return self.source or self.name

    @property
    def gap(self) -> float:
        return np.nan if self.kind == "numeric" else MISSING

    def span_text(self, members: Sequence[int]) -> str:
        """Name several grades by their ends, as in "mild to severe". Other sets get no text."""
        if not self.ordered or len(members) < 2:
            return ""
        return f"{self.levels[min(members)]} to {self.levels[max(members)]}"


def word_values(codes: Ints, amounts: Floats | float = np.nan) -> Floats:
    """Among numbers, a level is a NaN that carries its code, as Stata's missing values do.

    Whatever reads only numbers then takes it for a gap, and every copy of a cell keeps it. The
    level of another currency also carries the cell's amount, to seven digits.
    """
    carried = np.asarray(amounts, np.float32).view(np.uint32) ^ _NO_AMOUNT
    bits = _NAN_BITS + (carried.astype(np.int64) << 16) + 1 + codes.astype(np.int64)
    return np.asarray(bits).view(np.float64)


def word_amounts(values: Floats) -> Floats:
    """What the levels among these values carry, or NaN."""
    carried = (np.ascontiguousarray(values).view(np.int64) >> 16).astype(np.uint32)
    return (np.where(np.isnan(values), carried, 0) ^ _NO_AMOUNT).view(np.float32).astype(float)


def word_codes(values: Floats) -> Ints:
    """Undoes `word_values`. A number or a gap gives `MISSING`."""
    payloads = np.ascontiguousarray(values).view(np.int64) & 0xFFFF
    return np.where(np.isnan(values), payloads - 1, MISSING)


@dataclass(frozen=True, eq=False)
class Doubtful:
    """The `cells` of a column that cannot be taken at their word, and the values to try instead.

    `shares` say how common the values were in training. `limits` is 2 × rows: the least and the
    greatest number that each cell allows. Unless it is `averaged`, a row's probabilities are those
    of a gap, and the values only widen its answer. They only widen it too for a cell that `stands`,
    which keeps its own value.
    """

    cells: Bools
    values: Array
    shares: Floats
    averaged: bool = True
    limits: Floats | None = None
    stands: Bools | None = None

    @property
    def tries(self) -> int:
        """Count the values, and one more for a cell's own."""
        return len(self.values) + (self.stands is not None)

    def take(self, rows: Ints) -> Doubtful:
        limits = None if self.limits is None else self.limits[:, rows]
        stands = None if self.stands is None else self.stands[rows]
        return replace(self, cells=self.cells[rows], limits=limits, stands=stands)


@dataclass(frozen=True, eq=False)
class Rows:
    """One array for each variable: float64 with NaN, or level codes with `MISSING`.

    `flags` maps a note, such as "Port: unseen level", to the rows that it concerns. `doubtful`
    is by the variable's position.

    The rest is known only of some rows. `all_labels` has each target's class positions, with
    `MISSING` where a row has none. Rows with equal `groups` belong together, `weights` says how
    many cases each stands for, and `order` rises with time (NaN where unknown). A row of weight 0
    counts as having no label. The `decided` rows got theirs from a person, and are never held out.
    Where some labels are sets, `possible` has their rows × classes under the target's name. Those
    rows have no label until one is drawn for training.
    """

    variables: tuple[Variable, ...]
    values: tuple[Array, ...]
    size: int
    flags: dict[str, Bools] = field(default_factory=dict)
    doubtful: dict[int, Doubtful] = field(default_factory=dict)
    targets: tuple[Variable, ...] = ()
    all_labels: tuple[Ints, ...] = ()
    groups: Ints | None = None
    weights: Floats | None = None
    order: Floats | None = None
    decided: Bools | None = None
    possible: dict[str, Bools] = field(default_factory=dict)
    corrections: dict[str, Bools] = field(default_factory=dict)
    """As `possible`, these classes are fitted in place of some labels. They are never scored."""
    foreign: Bools | None = None
    """These rows are of a kind that training left out, so no class can be ruled out for them."""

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
            self.targets,
            tuple(each[rows] for each in self.all_labels),
            None if self.groups is None else self.groups[rows],
            None if self.weights is None else self.weights[rows],
            None if self.order is None else self.order[rows],
            None if self.decided is None else self.decided[rows],
            {name: each[rows] for name, each in self.possible.items()},
            {name: each[rows] for name, each in self.corrections.items()},
            None if self.foreign is None else self.foreign[rows],
        )

    def with_columns(self, variables: Sequence[Variable], values: Sequence[Array]) -> Rows:
        return replace(
            self, variables=(*self.variables, *variables), values=(*self.values, *values)
        )

    def replacing(self, position: int, variable: Variable, values: Array) -> Rows:
        variables, columns = list(self.variables), list(self.values)
        variables[position], columns[position] = variable, values
        return replace(self, variables=tuple(variables), values=tuple(columns))

    def comparable(self, position: int) -> Array:
        """Give a column's values in a form that can be held against another table's."""
        variable, values = self.variables[position], self.values[position]
        if not variable.is_worded:
            return values
        return np.asarray(pd.util.hash_array(np.array([*variable.levels, ""], object))[values])

    def missing(self, position: int) -> Bools:
        variable, column = self.variables[position], self.values[position]
        if variable.kind != "numeric":
            return np.asarray(column == MISSING)
        gaps: Bools = np.isnan(column)
        return gaps & (word_codes(column) == MISSING) if variable.levels else gaps

    @property
    def roles(self) -> tuple[str, ...]:
        """Which of group, order and weight the rows have."""
        given = {"group": self.groups, "order": self.order, "weight": self.weights}
        return tuple(role for role, values in given.items() if values is not None)

    @property
    def cases(self) -> float:
        """How many the rows stand for."""
        return len(self) if self.weights is None else float(self.weights.sum())

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def target(self) -> Variable:
        """The only target. `labels` also needs there to be just one."""
        (target,) = self.targets
        return target

    @property
    def labels(self) -> Ints:
        (labels,) = self.all_labels
        return labels

    @cached_property
    def has_label(self) -> Bools:
        known = np.asarray(np.any([each != MISSING for each in self.all_labels], axis=0))
        return known if self.weights is None else known & (self.weights > 0)

    @cached_property
    def has_set(self) -> Bools:
        sets = [each.any(axis=1) for each in self.possible.values()]
        return np.asarray(np.any(sets, axis=0) & (self.row_weights > 0))

    @property
    def trains(self) -> Bools:
        return self.has_label | self.has_set

    @property
    def only_trains(self) -> Bools:
        """Mark the rows that are never held out: decided ones, and those labelled with a set."""
        unscored = self.has_set & ~self.has_label
        return unscored if self.decided is None else unscored | self.decided

    @cached_property
    def strata(self) -> Ints:
        """What splits are balanced on: the class, or several targets' combination of classes."""
        if len(self.targets) == 1:
            labels = self.labels
            return labels if self.weights is None else np.where(self.has_label, labels, MISSING)
        combinations = np.unique(np.array(self.all_labels).T, axis=0, return_inverse=True)[1]
        return np.where(self.has_label, combinations.ravel(), MISSING)

    @property
    def class_shares(self) -> Floats:
        counts = np.bincount(self.labels - MISSING, self.weights, len(self.target.levels) + 1)[1:]
        return np.asarray(counts / (counts.sum() or 1))

    @property
    def commonest(self) -> int:
        """The class with the most cases. A tie goes to the first label."""
        counts = self.class_shares
        tied: list[int] = np.flatnonzero(counts == counts.max()).tolist()
        return min(tied, key=self.target.levels.__getitem__)

    def labelled_except(self, rows: Ints) -> Ints:
        kept = self.has_label.copy()
        kept[rows] = False
        return np.flatnonzero(kept)

    def counted(self) -> Rows:
        """Without the rows of weight 0. Weights of 1 become none, so that they train alike."""
        if self.weights is None or (self.weights == 1).all():
            return replace(self, weights=None)
        return self if self.weights.all() else self.take(np.flatnonzero(self.weights))

    @property
    def is_corrected(self) -> Bools:
        """Mark the rows in which a person has corrected the only target's label."""
        named = self.corrections.get(self.target.name)
        return np.zeros(len(self), dtype=bool) if named is None else np.any(named, axis=1)

    def corrected(self) -> Rows:
        """Put the corrections in the labels' places, for fitting."""
        labels, possible = list(self.all_labels), dict(self.possible)
        for k, target in enumerate(self.targets):
            if (named := self.corrections.get(target.name)) is not None:
                sizes = named.sum(axis=1)
                labels[k] = np.select([sizes > 1, sizes > 0], [MISSING, named.argmax(1)], labels[k])
                if (sets := named & (sizes > 1)[:, None]).any():
                    possible[target.name] = sets | possible.get(target.name, False)
        return replace(self, all_labels=tuple(labels), possible=possible, corrections={})

    def labelled(self) -> Rows:
        return self if self.has_label.all() else self.take(np.flatnonzero(self.has_label))

    def for_training(self) -> Rows:
        return self if self.trains.all() else self.take(np.flatnonzero(self.trains))

    def for_target(self, position: int, parents: tuple[int, ...] = ()) -> Rows:
        """One of the targets, with some of the others as further features."""
        rows = self.with_columns(
            [self.targets[p] for p in parents], [self.all_labels[p] for p in parents]
        )
        own = slice(position, position + 1)
        return replace(rows, targets=self.targets[own], all_labels=self.all_labels[own])

    def over_seen_classes(self) -> tuple[Rows, Ints]:
        """The labelled rows over the classes that have any, and those classes' positions."""
        data = self.labelled()
        if not len(data):
            raise InputError(f"column {self.target.name!r} has no labelled row to train on")
        present = np.bincount(data.labels, minlength=len(self.target.levels)) > 0
        known = np.flatnonzero(present)
        renumbered = (np.cumsum(present, dtype=np.int32) - 1)[data.labels]
        target = narrowed(self.target, known)
        sets = {name: each[:, known] for name, each in data.possible.items() if name == target.name}
        return replace(data, targets=(target,), all_labels=(renumbered,), possible=sets), known


def narrowed(target: Variable, known: Ints) -> Variable:
    return replace(target, levels=tuple(target.levels[position] for position in known))
