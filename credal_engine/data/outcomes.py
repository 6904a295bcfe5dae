"""True classes that became known later, from a table of their own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job, watched
from credal_engine.data.cells import text_column
from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.row_search import (
    KnownRow,
    Search,
    cell_texts,
    certain_rows,
    row_cells,
    with_twins,
)
from credal_engine.data.table import ReadOptions, Table
from credal_engine.data.text import (
    MISSING_MARKERS,
    clean,
    counted,
    found_names,
    listed,
    match_name,
    match_names,
    quoted,
)

MATCHED = "matched to"
_ID_ROWS, _ID_COLUMNS = 2_000, 30
_MOST_COMPARED = 12
"""Beside an identifier, so many shared columns show whether it still names the same rows."""


def filled_in(table: Table, outcomes: Table, targets: Sequence[str], job: Job) -> Table:
    """Write the classes of `outcomes` into a copy of the table, where their row is certain."""
    named, notes = _named_like(table, outcomes, targets)
    columns = dict(zip(targets, match_names(targets, named.names), strict=True))
    given = {target: _labels(named, name) for target, name in columns.items() if name}
    shared = [n for n in found_names(table.names, named.names) if n not in columns.values()]
    ids = identifying(table, found_names(shared, table.names))
    ids = tuple(shared if len(shared) == 1 else found_names(ids, shared))
    others = [name for name in shared if name not in ids][: _MOST_COMPARED if ids else None]
    keys = named.cells[[*ids, *others]]
    # A line that is merely repeated casts no doubt on its row.
    said = pd.DataFrame(dict(enumerate(given.values())), index=keys.index)
    told = np.flatnonzero((said != "").any(axis=1) & ~keys.join(said).duplicated())
    if not len(told):
        raise InputError(f"it has no class in {listed([*given])}")
    rows = _found(replace(named, cells=keys.iloc[told]), ids, table, job)
    by = listed(ids or others, 3)
    if (lost := rows < 0).all():
        raise InputError(
            f"none of its rows is certainly a row of {table.name}. They are "
            f"matched by {by}, which must name the same rows in both, and each just once"
        )
    notes.append(f"{MATCHED} {(~lost).sum():,} of the {len(table):,} rows, by {by}.")
    if lost.any():
        notes.append(
            f"left out {counted(int(lost.sum()), 'outcome')} whose row is absent, repeated or "
            f"not certain, first on {outcomes.place(int(told[lost][0]))}."
        )
    cells = table.cells.copy(deep=False)
    written = [match_name(target, table.names) or target for target in given]
    for name, labels in zip(written, given.values(), strict=True):
        cells[name], changed = _filled(table, name, rows[~lost], labels[told[~lost]])
        if changed:
            notes.append(f"replaced another {quoted(name)} in {counted(changed, 'row')}.")
        if len(classes := set(labels) - {""}) == 1 and len(told) < len(table):
            notes.append(f"every outcome is {quoted(classes.pop())}, so the figures are one-sided.")
    notes = [f"{outcomes.name}: {note}" for note in (*notes, *outcomes.notes)]
    declared = {name: each for name, each in table.declared.items() if name not in written}
    return replace(table, cells=cells, declared=declared, notes=(*table.notes, *notes))


def identifying(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    """Pick, of some columns, those that look as if they identify a row."""
    if not names or not len(table):
        return ()
    head = prepare(replace(table, cells=table.cells.iloc[:_ID_ROWS][[*names[:_ID_COLUMNS]]]), [])
    return tuple(column.name for column in head.columns if column.role == "id")


def _named_like(table: Table, outcomes: Table, targets: Sequence[str]) -> tuple[Table, list[str]]:
    """Where one of two columns is recognised, take the other for the class or the identifier."""
    classes = found_names(targets, outcomes.names)
    shared = [name for name in found_names(table.names, outcomes.names) if name not in classes]
    if classes and shared:
        return outcomes, []
    wanted = identifying(table, table.names) if classes else targets
    spare = [name for name in outcomes.names if name not in (*classes, *shared)]
    if len(spare) != 1 or len(wanted) != 1 or not (classes or shared):
        lacking = f"that identifies the rows of {table.name}" if classes else listed(targets)
        raise InputError(f"it has no column {lacking}; its columns are {listed(outcomes.names)}")
    renamed = outcomes.renamed([wanted[0] if name in spare else name for name in outcomes.names])
    return renamed, [f"took {quoted(spare[0])} for {quoted(wanted[0])}."]


def _labels(table: Table, name: str) -> Array:
    """Give the cells as typed. "None" may be a class or a gap, which only the model can tell."""
    return np.array([*map(clean, cell_texts(table, name, np.arange(len(table))))], dtype=object)


def _found(keys: Table, ids: Sequence[str], table: Table, job: Job) -> Ints:
    """Give the table's row for each row of `keys`, or -1."""
    every = range(len(keys))
    known = watched(lambda: [*map(KnownRow, every, row_cells(keys, every))], job)
    search = watched(lambda: Search(with_twins(known, keys, ids, ()), table.names, ids, ()), job)
    watched(lambda: search.add(table), job)
    return watched(lambda: certain_rows(search, every, sampled=False)[0], job)


def _filled(table: Table, name: str, rows: Ints, labels: Array) -> tuple[Any, int]:
    """Give a column with these labels in these rows, and count the others that they replace."""
    texts = _labels(table, name) if name in table.names else np.full(len(table), "", dtype=object)
    rows, labels = rows[labels != ""], labels[labels != ""]
    changed = np.count_nonzero((texts[rows] != labels) & ~np.isin(texts[rows], MISSING_MARKERS))
    texts[rows] = labels
    return text_column(*pd.factorize(texts)), int(changed)


def read_outcomes(
    path: Path, sheet: str | None, table: Table, targets: Sequence[str], job: Job
) -> Table:
    """Read a table's outcomes. Two columns of text need the names to show their header."""
    expected = (*identifying(table, table.names)[:1], *targets)
    return read_table(path, ReadOptions(sheet=sheet), job, expected=expected)
