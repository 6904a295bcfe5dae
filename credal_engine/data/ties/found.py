"""The ties among a table's rows: subjects, copies and spells in time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import scipy

from credal_engine.core.arrays import MISSING, Array, Floats, Ints
from credal_engine.data.columns.column import Column, ColumnEdit
from credal_engine.data.row_roles import Groups
from credal_engine.data.table import Table
from credal_engine.data.text import counted, listed, quoted
from credal_engine.data.ties.copies import FEWEST_DISTINCT, has_copies, row_keys
from credal_engine.data.ties.pairs import Sample
from credal_engine.data.ties.spells import FILE_ORDER, find_time, holds_times, times_in
from credal_engine.data.ties.subjects import find_subjects, named_as_subject

_MOST_COLUMNS, _MOST_DATES = 80, 4


@dataclass(frozen=True)
class Ties:
    """Rows belong together if they share the first of the `identifiers`, or all the `traits`.

    The traits of `copies` are all the features. `time` is a column's name, or `FILE_ORDER`.
    """

    identifiers: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    copies: bool = False
    time: str | None = None

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Ties:
        identifiers, traits = (tuple(map(str, saved[key])) for key in ("identifiers", "traits"))
        return cls(identifiers, traits, bool(saved["copies"]), saved["time"])

    def under(self, edits: Mapping[str, ColumnEdit]) -> Ties:
        """Give the ties that the user's own roles leave. To ignore a column changes none."""
        roles = {name: edit.role for name, edit in edits.items()}
        time = None if "order" in roles.values() else self.time
        if "group" in roles.values():
            return Ties(time=time)
        identifiers = tuple(name for name in self.identifiers if roles.get(name) != "feature")
        return replace(self, identifiers=identifiers, time=time)

    def notes(self, groups: Ints | None) -> Iterator[str]:
        for name in self.identifiers[:1]:
            yield f"{name}: taken to name a subject, whose rows stay in one fold."
        if self.copies and groups is not None:
            rows = counted(int(np.count_nonzero(np.bincount(groups)[groups] > 1)), "row")
            rows = "Some rows" if self.identifiers else rows
            yield f"{rows} are copies of each other, and each stays in one fold with its copies."
        elif self.traits:
            yield f"Rows alike in {listed(self.traits)} seem to be one case, and stay in one fold."
        if self.time is not None:
            near = f"near in {quoted(self.time)}" if self.time else "near each other in the file"
            yield f"Rows {near} share their class, so they are tested in time order."
        if self != Ties():
            yield "To shuffle all rows instead, tick Independent rows, or give --independent-rows."


@dataclass(frozen=True, eq=False)
class Search:
    """The columns are as guessed, so that no edit of the user's changes the folds."""

    table: Table
    column: Callable[[str], Column]
    values: Callable[[str], Array]

    def ties(self, names: Sequence[str], labels: Ints) -> Ties:
        """Search these columns for ties that bear on the `labels`, which are targets × rows."""
        columns = [self.column(name) for name in names]
        features = tuple(each.name for each in columns if each.role == "feature")
        rows = np.flatnonzero((labels != MISSING).any(axis=0))
        if not features or len(rows) < FEWEST_DISTINCT:
            return Ties()
        cells = [*map(self.values, features)]
        if copies := has_copies(cells, labels, rows):
            rows = rows[~pd.Series(row_keys(cells)[rows]).duplicated().to_numpy()]
        columns = sorted(filter(_may_tell, columns), key=_unlikeliness)[:_MOST_COLUMNS]
        dates = [*islice((each for each in columns if holds_times(self.table, each)), _MOST_DATES)]
        unique = [each for each in columns if len(each.levels) > 0.98 * len(self.table)]
        columns = [c for c in columns if c.role == "feature" or c not in (*dates, *unique)]
        sample = Sample(rows, columns, self.values, labels)
        identifiers, traits = find_subjects(sample, dates)
        ties = Ties(identifiers, traits or features * copies, copies and not traits)
        groups = self._groups(ties)
        groups = sample.rows if groups is None else groups[sample.rows]
        time = find_time(self.table, dates, sample, groups)
        return replace(ties, time=time)

    def groups_and_order(self, ties: Ties) -> tuple[Ints | None, Floats | None]:
        groups = self._groups(ties)
        if ties.time == FILE_ORDER:
            # A copy belongs to the time of its original.
            return groups, (np.arange(len(self.table)) if groups is None else groups).astype(float)
        return groups, times_in(self.table, self.column(ties.time)) if ties.time else None

    def _groups(self, ties: Ties) -> Ints | None:
        """Give each row's group, numbered in the order in which they first appear."""
        alike = pd.factorize(row_keys([*map(self.values, ties.traits)]))[0] if ties.traits else None
        if not (named := Groups.of(self.table, next(map(self.column, ties.identifiers), None))):
            return alike
        subjects = pd.factorize(named.values)[0]
        return subjects if alike is None else _joined(subjects, alike)


def _may_tell(column: Column) -> bool:
    return column.role == "feature" or column.kind == "numeric" or len(column.levels) >= 5


def _unlikeliness(column: Column) -> tuple[bool, bool, bool]:
    """Of a wide table, only the columns that are likeliest to name a subject or a time are read."""
    few_levels = len(column.levels) < FEWEST_DISTINCT
    return not named_as_subject(column), column.role == "feature", few_levels


def _joined(subjects: Ints, alike: Ints) -> Ints:
    """Link the rows that share either code, unless that leaves too few groups to test by."""
    size = len(subjects)
    links = scipy.sparse.coo_array((np.ones(size), (subjects, size + alike)), (2 * size, 2 * size))
    parts = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    groups = pd.factorize(parts[subjects])[0]
    return groups if np.bincount(groups).max() <= size / 2 else subjects
