"""The ties among a table's rows: subjects, copies and spells in time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, islice

import numpy as np
import pandas as pd
import scipy

from credal_engine.core.arrays import MISSING, Array, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import Column, ColumnEdit
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.dates import sortable_values
from credal_engine.data.row_roles import Groups
from credal_engine.data.table import Table
from credal_engine.data.text import counted, listed, name_words, quoted
from credal_engine.data.ties.copies import FEWEST_DISTINCT, has_copies, row_keys
from credal_engine.data.ties.pairs import PairedRows, agreement, neighbours
from credal_engine.data.ties.subjects import find_subjects, named_as_subject

_MOST_COLUMNS, _MOST_DATES = 80, 4
FILE_ORDER = ""
_TIME_NAME = re.compile(
    r"\b(t|ts|date|day|week|month|year|period|step|epoch|datum|tag|woche|jour|semaine|temps|fecha"
    r"|d[ií]a|semana|tiempo|data|giorno|dag|tijd|дата|день|время)\b|time|zeit|日|時間|时间"
)
_MOST_UNREAD = 0.3


@dataclass(frozen=True)
class Ties:
    """Rows belong together if they share the first of the `identifiers`, or all the `traits`.

    The traits of `copies` are all the features. `time` is a column's name, or `FILE_ORDER`.
    """

    identifiers: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    copies: bool = False
    time: str | None = None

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
class TieSearch:
    """The columns are as guessed, so that no edit of the user's changes the folds."""

    table: Table
    column: Callable[[str], Column]
    values: Callable[[str], Array]

    def ties(self, names: Sequence[str], labels: Ints) -> Ties:
        """TieSearch these columns for ties that bear on the `labels`, which are targets × rows."""
        columns = [self.column(name) for name in names]
        usable = [each for each in columns if each.role == "feature"]
        # A copy may have been given another date.
        features = tuple(c.name for c in [c for c in usable if c.kind != "date"] or usable)
        rows = np.flatnonzero((labels != MISSING).any(axis=0))
        if not features or len(rows) < FEWEST_DISTINCT:
            return Ties()
        cells = [*map(self.values, features)]
        if copies := has_copies(cells, labels, rows):
            rows = rows[~pd.Series(row_keys(cells)[rows]).duplicated().to_numpy()]
        columns = sorted(filter(_may_tell, columns), key=_unlikeliness)[:_MOST_COLUMNS]
        dates = [*islice((each for each in columns if holds_times(self.table, each)), _MOST_DATES)]
        unique = [each for each in columns if len(each.levels) > 0.98 * len(self.table)]
        plain = [c for c in usable if not c.variable.form]
        columns = [
            c for c in columns if c.kind != "date" and (c in plain or c not in (*dates, *unique))
        ]
        sample = PairedRows(rows, columns, self.values, labels)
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
    return column.role == "feature" or column.variable.kind == "numeric" or len(column.levels) >= 5


def _unlikeliness(column: Column) -> tuple[bool, bool, bool]:
    """Of a wide table, only the columns that are likeliest to name a subject or a time are read."""
    few_levels = len(column.levels) < FEWEST_DISTINCT
    return (
        not named_as_subject(column),
        column.role == "feature" and column.kind != "date",
        few_levels,
    )


def _joined(subjects: Ints, alike: Ints) -> Ints:
    """Link the rows that share either code, unless that leaves too few groups to test by."""
    size = len(subjects)
    links = scipy.sparse.coo_array((np.ones(size), (subjects, size + alike)), (2 * size, 2 * size))
    parts = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    groups = pd.factorize(parts[subjects])[0]
    return groups if np.bincount(groups).max() <= size / 2 else subjects


def times_in(table: Table, column: Column, rows: Ints | None = None) -> Floats:
    """Give the time of each row, or of some. A word among the dates counts as a gap."""
    if rows is not None:
        cells = table.cells[column.name].iloc[rows]
        table = replace(table, cells=cells.astype(cells.to_numpy().dtype).to_frame(), lines=None)
    with suppress(InputError):
        return sortable_values(Contents(table, column.name, column.missing_markers), _MOST_UNREAD)
    return np.full(len(table), np.nan)


def holds_times(table: Table, column: Column) -> bool:
    if column.variable.form:
        return column.kind == "date"
    if column.kind == "numeric":
        return _TIME_NAME.search(name_words(column.name)) is not None
    texts = column.levels
    if len(texts) < FEWEST_DISTINCT or not re.search(r"\d\D|\D\d", texts[len(texts) // 2]):
        return False
    some = np.random.default_rng(0).integers(len(table), size=50)
    return not np.isnan(times_in(table, column, some)).all()


def find_time(table: Table, dates: list[Column], sample: PairedRows, groups: Ints) -> str | None:
    """Name the order in which near rows of different `groups` share their class, if any does.

    It is one of the `dates`, or else a numbering of the rows, or else the file's own order.
    """
    times = {column.name: times_in(table, column, sample.rows) for column in dates}
    for column, values, ranks in zip(sample.columns, sample.values, sample.ranks, strict=True):
        if column.kind == "numeric" and 2 * ranks.max() > len(ranks) and not (values % 1 > 0).any():
            times.setdefault(column.name, values)
    times[FILE_ORDER] = sample.rows.astype(float)
    found = (
        _has_spells(sample, each, groups, k < len(dates)) for k, each in enumerate(times.values())
    )
    return next(compress(times, found), None)


def _has_spells(sample: PairedRows, times: Floats, groups: Ints, is_date: bool) -> bool:
    dated = np.flatnonzero(~np.isnan(times))
    if len(np.unique(times[dated])) < FEWEST_DISTINCT:
        return False
    pairs = dated[neighbours(times[dated])]
    # A class that comes only once or twice, or outlasts a twelfth of the table, is a trend.
    line, size, classes = pairs[0], pairs.shape[1], sample.labels.max(axis=1) + 1
    recurs = np.count_nonzero(np.diff(sample.labels[:, line]), axis=1) >= 2.5 * classes
    starts = np.arange(size - size // 8)
    ends = starts + np.random.default_rng(0).integers(size // 20, size // 8, len(starts))
    far = agreement(sample.labels, line[np.array([starts, ends])])
    pairs = pairs[:, groups[pairs[0]] != groups[pairs[1]]]
    gaps = times[pairs[1]] - times[pairs[0]]
    # Only the closest of a sample's neighbours are neighbours in the whole table.
    closest = np.argsort(gaps, kind="stable")[: round(max(sample.share, 0.02) * len(gaps))]
    pairs, near = pairs[:, closest], agreement(sample.labels, pairs[:, closest])
    clear = recurs & (near > 2 * far) & (near**2 * len(closest) > 16)
    if (shared := np.max(clear * (near - far.clip(0)))) < 0.25:
        return False
    if is_date and (shared >= 0.7 or np.median(gaps[closest]) > 0):
        return True
    # A day's batch or a file's sorting may share a class too, but then no measurement wanders.
    steps = sample.ranks[:, pairs[1]] - sample.ranks[:, pairs[0]]
    wanders = np.minimum((steps > 0).mean(axis=1), (steps < 0).mean(axis=1)) > 0.2
    return sample.likeness(pairs, wanders & sample.features & sample.numeric) > 0.5
