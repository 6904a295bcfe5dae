"""The rows that a model learns from, with all that is known of each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from credal_engine.core.arrays import MISSING, Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.tables.columns.column import ROW_ROLES, Role
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.encoding import encode_labels, encode_rows
from credal_engine.tables.row_roles import Groups, Order, Weights
from credal_engine.tables.rows import Rows, Variable
from credal_engine.tables.table import Table
from credal_engine.tables.ties.copies import originals


@dataclass(frozen=True, eq=False)
class TrainingData:
    """`all_labels` has each target's class positions, with `MISSING` where a row has none.

    Rows with equal `groups` belong together, `weights` says how many cases each stands for, and
    `order` rises with time (NaN where unknown). A row of weight 0 counts as having no label.
    The `decided` rows got their label from a person, and are never held out.
    """

    rows: Rows
    targets: tuple[Variable, ...]
    all_labels: tuple[Ints, ...]
    groups: Ints | None = None
    weights: Floats | None = None
    order: Floats | None = None
    decided: Bools | None = None

    def __post_init__(self) -> None:
        # So that weights of 1 give just what none give, even where a model draws at random.
        if self.weights is not None and (self.weights == 1).all():
            object.__setattr__(self, "weights", None)

    @classmethod
    def of(cls, dataset: Dataset) -> TrainingData:
        targets = tuple(dataset.column(name).variable for name in dataset.targets)
        labels = tuple(map(dataset.labels, dataset.targets))
        return cls(dataset.rows(), targets, labels, dataset.groups, dataset.weights, dataset.order)

    @classmethod
    def to_learn(cls, dataset: Dataset) -> TrainingData:
        """The table's rows, followed by any that a person has decided."""
        own = cls.of(dataset)
        if not dataset.decided:
            return own
        parts = [own, *(cls._of_decided(dataset, part.table) for part in dataset.decided)]

        def joined(arrays: Iterable[Any]) -> Any:
            first, *others = arrays
            return None if first is None else np.concatenate([first, *others])

        values = tuple(map(joined, zip(*(part.rows.values for part in parts), strict=True)))
        size = sum(map(len, parts))
        weights = (np.ones(len(part)) if part.weights is None else part.weights for part in parts)
        return cls(
            Rows(own.rows.variables, values, size),
            own.targets,
            tuple(map(joined, zip(*(part.all_labels for part in parts), strict=True))),
            joined(part.groups for part in parts),
            joined(weights),
            joined(part.order for part in parts),
            np.arange(size) >= len(own),
        )

    @classmethod
    def _of_decided(cls, dataset: Dataset, table: Table) -> TrainingData:
        """Unless the table says otherwise, a row counts once, and has no time or known group."""
        size, column = len(table), dataset.column_for
        labels = (encode_labels(table, dataset.column(name)) for name in dataset.targets)
        weights, times = Weights.of(table, column("weight")), Order.of(table, column("order"))
        rows, groups = encode_rows(table, dataset.features), None
        if dataset.groups is not None:
            fellows = _fellows(dataset, table, rows)
            groups = np.where(fellows < 0, len(dataset) + np.arange(size), dataset.groups[fellows])
        return cls(
            rows,
            (),
            tuple(each for each in labels if each is not None),
            groups,
            np.where(weights.unfit, 1.0, weights.values) if weights else None,
            times.values if times else np.full(size, np.nan),
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def roles(self) -> tuple[Role, ...]:
        """Which of group, order and weight the rows have."""
        given = zip(ROW_ROLES, (self.groups, self.order, self.weights), strict=True)
        return tuple(role for role, values in given if values is not None)

    @property
    def cases(self) -> float:
        """How many the rows stand for."""
        return len(self) if self.weights is None else float(self.weights.sum())

    @property
    def target(self) -> Variable:
        """Of data with one target, as is `labels`."""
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
    def strata(self) -> Ints:
        """What splits are balanced on: the class, or several targets' combination of classes."""
        if len(self.targets) == 1:
            labels = self.labels
            return labels if self.weights is None else np.where(self.has_label, labels, MISSING)
        combinations = np.unique(np.array(self.all_labels).T, axis=0, return_inverse=True)[1]
        return np.where(self.has_label, combinations.ravel(), MISSING)

    def commonest_classes(self) -> tuple[int, ...]:
        """One for each target. A tie goes to the first label."""
        found = []
        for target, labels in zip(self.targets, self.all_labels, strict=True):
            counts = np.bincount(labels - MISSING, self.weights, len(target.levels) + 1)[1:]
            tied = np.flatnonzero(counts == counts.max()).tolist()
            found.append(min(tied, key=target.levels.__getitem__))
        return tuple(found)

    def labelled_except(self, rows: Ints) -> Ints:
        kept = self.has_label.copy()
        kept[rows] = False
        return np.flatnonzero(kept)

    def take(self, rows: Ints) -> TrainingData:
        return TrainingData(
            self.rows.take(rows),
            self.targets,
            tuple(each[rows] for each in self.all_labels),
            None if self.groups is None else self.groups[rows],
            None if self.weights is None else self.weights[rows],
            None if self.order is None else self.order[rows],
            None if self.decided is None else self.decided[rows],
        )

    def counted(self) -> TrainingData:
        """Without the rows of weight 0."""
        if self.weights is None or self.weights.all():
            return self
        return self.take(np.flatnonzero(self.weights))

    def labelled(self) -> TrainingData:
        return self if self.has_label.all() else self.take(np.flatnonzero(self.has_label))

    def for_target(self, position: int, parents: tuple[int, ...] = ()) -> TrainingData:
        """One of the targets, with some of the others as further features."""
        rows = self.rows.with_columns(
            [self.targets[p] for p in parents], [self.all_labels[p] for p in parents]
        )
        own = slice(position, position + 1)
        return replace(self, rows=rows, targets=self.targets[own], all_labels=self.all_labels[own])

    def over_seen_classes(self) -> tuple[TrainingData, Ints]:
        """The labelled rows over the classes that have any, and those classes' positions."""
        data = self.labelled()
        if not len(data):
            raise InputError(f"column {self.target.name!r} has no labelled row to train on")
        present = np.bincount(data.labels, minlength=len(self.target.levels)) > 0
        known = np.flatnonzero(present)
        renumbered = (np.cumsum(present, dtype=np.int32) - 1)[data.labels]
        return replace(
            data, targets=(narrowed(self.target, known),), all_labels=(renumbered,)
        ), known


def _fellows(dataset: Dataset, table: Table, rows: Rows) -> Ints:
    """For each of another table's rows, give a row of the dataset in its group, or -1."""
    fellows, column = np.full(len(table), -1), dataset.column_for("group")
    if traits := set(dataset.ties.traits).intersection(each.name for each in rows.variables):
        fellows = originals(rows, dataset.rows(), traits)
    if (own := Groups.of(table, column)) and (known := Groups.of(dataset.table, column)):
        first = dict(zip(known.names, np.unique(known.values, True)[1], strict=False))
        for row in np.flatnonzero(own.among(known)):
            fellows[row] = first[own.names[own.values[row]]]
    return fellows


def narrowed(target: Variable, known: Ints) -> Variable:
    return replace(target, levels=tuple(target.levels[position] for position in known))
