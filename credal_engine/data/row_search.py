"""Looking for some rows in a table, which may come a chunk at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Ints
from credal_engine.data.cells import strings_of
from credal_engine.data.columns.numbers import level_text
from credal_engine.data.table import Table
from credal_engine.data.text import clean, match_names

WHOLE, VALUES, PLACE = "all cells", "values", "place"
"""Ways to look for a row, beside each identifier. Its values are neither identifier nor target."""
RANK, PLACES = "rank", "sum of places"
_FEW_ROWS = 50
"""So many cells are read one by one sooner than Arrow gets started."""
_PLAIN_ALREADY = r"^[^\W0]\w*$|^\w*[^\WeE]-[\w-]*$"
"""Most identifiers have one spelling only, and need not be looked at one by one."""


@dataclass(frozen=True)
class KnownRow:
    """A row is known by its place and its cells in one reading of a table.

    `twins` counts that reading's rows that each way of looking finds. It also has the row's `RANK`
    among those with its values, and their `PLACES`. A row is `doubted` once it has been missed in
    a table whose rows had other numbers.
    """

    row: int
    cells: Mapping[str, str]
    twins: Mapping[str, int] = field(default_factory=dict, kw_only=True, compare=False)
    doubted: bool = field(default=False, kw_only=True, compare=False)


_Known = TypeVar("_Known", bound=KnownRow)


def cell_texts(table: Table, name: str, rows: Ints) -> list[str]:
    """Some cells as typed."""
    column = table.cells[name].array
    # To take rows, Arrow first joins a column's chunks.
    cells = [column[int(rows[0])]] if len(rows) == 1 else column.take(rows).tolist()
    return ["" if cell != cell else str(cell) for cell in cells]


def row_cells(table: Table, rows: Iterable[int]) -> list[dict[str, str]]:
    names, places = table.names, np.array(list(rows), dtype=np.intp)
    columns = [cell_texts(table, name, places) for name in names]
    return [dict(zip(names, texts, strict=True)) for texts in zip(*columns, strict=True)]


def with_twins(
    known: Sequence[_Known], table: Table, ids: Collection[str], targets: Collection[str]
) -> list[_Known]:
    """Count the twins of rows in their own table, which may be gone when they are looked for."""
    if not known:
        return []
    search, counts = Search(known, table.names, ids, targets), {}
    for way, own, keys, rows in search.matches(table):
        counts[way] = np.bincount(keys, minlength=len(own))[own]
        if way == VALUES:
            before = np.searchsorted(keys * len(table) + rows, own * len(table) + search.places)
            counts[RANK] = before - np.searchsorted(keys, own)
            counts[PLACES] = np.bincount(keys, rows, len(own))[own]
    return [
        replace(each, twins={way: int(count[k]) for way, count in counts.items()})
        for k, each in enumerate(known)
    ]


class Tally:
    """One way of looking finds `count` rows for each known row.

    `row` is one of them, or -1, and `differs` marks the columns in which that one has changed.
    """

    def __init__(self, known: int, columns: int) -> None:
        self.count, self.places = np.zeros(known, np.intp), np.zeros(known)
        self.row, self.differs = np.full(known, -1), np.ones((known, columns), dtype=bool)


class Search:
    """The `known` rows, all of one reading, are looked for in a table with the columns `names`.

    Its memory does not grow with that table. Columns are numbered among those that both have.
    """

    def __init__(
        self,
        known: Sequence[KnownRow],
        names: Sequence[str],
        ids: Collection[str],
        targets: Collection[str],
    ) -> None:
        self.known, self.length, earlier = known, 0, list(known[0].cells)
        self.places = np.array([each.row for each in known], dtype=np.intp)
        ids, targets = ({*filter(None, match_names([*each], earlier))} for each in (ids, targets))
        later = dict(zip(earlier, match_names(earlier, names), strict=True))
        # An identifier that has gone is taken to be renamed, or new rows would pass for old ones.
        gone = [name for name in earlier if name in ids and not later[name]]
        taken = set(later.values())
        later |= zip(gone, (name for name in names if name not in taken), strict=False)
        shared = {name: now for name, now in later.items() if now}
        if not ids & shared.keys() and 2 * len(shared) < min(len(earlier), len(names)):
            shared = {}
        self._names = list(shared.values())
        self.ids = {f"id {name}": k for k, name in enumerate(shared) if name in ids}
        values = [k for k, name in enumerate(shared) if name not in ids and name not in targets]
        self.ways = {WHOLE: list(range(len(shared))), VALUES: values}
        self.ways |= {way: [k] for way, k in self.ids.items()}
        self.codes = np.empty((len(known), len(shared)), dtype=np.intp)
        self.texts: list[dict[str, int]] = [{} for _ in shared]
        """For each column, the code of each text that a known row has."""
        for k, (name, texts) in enumerate(zip(shared, self.texts, strict=True)):
            plain = (_plain(each.cells[name]) for each in known)
            self.codes[:, k] = [texts.setdefault(text, len(texts)) for text in plain]
        self.tallies = {way: Tally(*self.codes.shape) for way in (*self.ways, PLACE)}

    def earlier(self, way: str, default: int = 1) -> Ints:
        return np.array([each.twins.get(way, default) for each in self.known])

    def add(self, chunk: Table) -> None:
        """Take in the table's next rows."""
        for way, own, keys, rows in self.matches(chunk):
            tally, counts = self.tallies[way], np.bincount(keys, minlength=len(own))[own]
            rank = (self.earlier(RANK, 0) if way == VALUES else 0) - tally.count
            here = np.flatnonzero((rank >= 0) & (rank < counts))
            self._compare(tally, here, chunk, rows[np.searchsorted(keys, own[here]) + rank[here]])
            tally.count += counts
            tally.places += np.bincount(keys, rows + self.length, len(own))[own]
        here = np.flatnonzero(
            (self.places >= self.length) & (self.places < self.length + len(chunk))
        )
        self._compare(self.tallies[PLACE], here, chunk, self.places[here] - self.length)
        self.tallies[PLACE].count[here] = 1
        self.length += len(chunk)

    def matches(self, table: Table) -> Iterator[tuple[str, Ints, Ints, Ints]]:
        """Give each way with the known rows' keys, and the sorted keys and rows of its matches."""
        alike = np.zeros(len(self.known), np.intp)
        every = alike, np.zeros(len(table), np.intp), np.arange(len(table))
        values = self._narrowed(table, self.ways[VALUES], *every)
        yield VALUES, *values
        yield WHOLE, *self._narrowed(table, {*self.ways[WHOLE]} - {*self.ways[VALUES]}, *values)
        yield from ((way, *self._narrowed(table, [k], *every)) for way, k in self.ids.items())

    def _narrowed(
        self, table: Table, columns: Iterable[int], own: Ints, keys: Ints, rows: Ints
    ) -> tuple[Ints, Ints, Ints]:
        size = len(self.known)
        # Columns of few texts are quick, and leave few rows for the others.
        for k in sorted(columns, key=lambda k: len(self.texts[k])):
            own, pairs = pd.factorize(own * size + self.codes[:, k])
            codes = self._codes_in(table, k, rows)
            wanted = pd.Index(np.where(codes < 0, -1, keys * size + codes))
            keys = pd.Index(pairs).get_indexer(wanted)
            keys, rows = keys[keys >= 0], rows[keys >= 0]
        order = np.argsort(keys, kind="stable")
        return own, keys[order], rows[order]

    def _compare(self, tally: Tally, known: Ints, chunk: Table, rows: Ints) -> None:
        tally.row[known] = self.length + rows
        for k in self.ways[WHOLE] if len(known) else ():
            tally.differs[known, k] = self._codes_in(chunk, k, rows) != self.codes[known, k]

    def _codes_in(self, table: Table, k: int, rows: Ints) -> Ints:
        """Give each cell's code, or -1 where no known row has its text."""
        name, texts = self._names[k], self.texts[k]
        if len(rows) <= _FEW_ROWS:
            return _coded(cell_texts(table, name, rows), texts)
        cells = table.cells[name].iloc[rows]
        codes, unsure = np.full(len(rows), -1), np.ones(len(rows), dtype=bool)
        if (strings := strings_of(cells)) is not None:
            codes[:] = pc.index_in(strings, pa.array(list(texts), pa.string())).fill_null(-1)
            unsure = ~np.asarray(pc.match_substring_regex(strings, _PLAIN_ALREADY))
        places, values = pd.factorize(cells.array[unsure], use_na_sentinel=False)
        codes[unsure] = _coded(("" if v != v else str(v) for v in values.tolist()), texts)[places]
        return codes


def _coded(typed: Iterable[str], texts: Mapping[str, int]) -> Ints:
    codes = [texts[text] if text in texts else texts.get(_plain(text), -1) for text in typed]
    return np.array(codes, dtype=np.intp)


def _plain(text: str) -> str:
    """A spreadsheet saves 29.50 as 29.5 or 29,5, and 007 as 7."""
    plain = level_text(clean(text), ",")
    return plain.lstrip("0") or "0" if plain.isdigit() else plain
