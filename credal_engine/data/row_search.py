"""Looking for known rows in a table that may come in chunks, and judging which finds are sure.

An identifier that ends in a number may be a counter, which a sort or a new row hands out anew. So
is a row's place. Either is believed only as far as the other known rows bear it out.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.data.cells import strings_of
from credal_engine.data.columns.numbers import level_text
from credal_engine.data.table import Table
from credal_engine.data.text import clean, found_names, match_names

WHOLE, VALUES, PLACE = "all cells", "values", "place"
"""Ways to look for a row, beside each identifier. Its values are neither identifier nor target."""
RANK, PLACES = "rank", "sum of places"
_FEW_ROWS = 50
"""So many cells are read one by one sooner than Arrow gets started."""
_PLAIN_ALREADY = r"^[^\W0]\w*$|^\w*[^\WeE]-[\w-]*$"
"""Most identifiers have one spelling only, and need not be looked at one by one."""
_NUMBER = re.compile(r"([0-9]{1,15})\D{0,2}$")
_WIDEST_STEP = 100
"""Numbers that lie further apart than this, on average, are no counter's."""
_MOST_STRANGERS, _MOST_MOVED = 0.1, 0.8
"""Numbers have been handed out anew if the first share of them are on quite different rows, or if
the second share of the rows that changed have their old values on another."""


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


def cell_texts(table: Table, name: str, rows: Ints, word: Callable[[Any], str] = str) -> list[str]:
    """Some cells as typed. `word` writes those that are held as numbers."""
    column = table.cells[name].array
    # To take rows, Arrow first joins a column's chunks.
    cells = [column[int(rows[0])]] if len(rows) == 1 else column.take(rows).tolist()
    return ["" if cell != cell else word(cell) for cell in cells]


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


class KeyTally:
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
        ids, targets = ({*found_names([*each], earlier)} for each in (ids, targets))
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
            plain = (plain_text(each.cells[name]) for each in known)
            self.codes[:, k] = [texts.setdefault(text, len(texts)) for text in plain]
        self.tallies = {way: KeyTally(*self.codes.shape) for way in (*self.ways, PLACE)}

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

    def _compare(self, tally: KeyTally, known: Ints, chunk: Table, rows: Ints) -> None:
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
    codes = [texts[text] if text in texts else texts.get(plain_text(text), -1) for text in typed]
    return np.array(codes, dtype=np.intp)


def plain_text(text: str) -> str:
    """A spreadsheet saves 29.50 as 29.5 or 29,5, and 007 as 7."""
    plain = level_text(clean(text), ",")
    return plain.lstrip("0") or "0" if plain.isdigit() else plain


def certain_rows(search: Search, said: Sequence[Hashable], sampled: bool) -> tuple[Ints, bool]:
    """Give each known row's row, or -1, and say whether the numbers that rows go by have changed.

    The known rows start with those of which something is `said`. If the rest are `sampled` from
    all over their table, they can show that its order is unchanged.
    """
    found = np.full(len(search.known), -1)
    ids, place = [_Identifier(search, way) for way in search.ids], _Identifier(search, PLACE)
    sound = [each for each in ids if not each.broken]
    steady, trusted = sound == ids, np.array([not each.doubted for each in search.known])
    values, twins = search.tallies[VALUES], search.earlier(VALUES)
    as_many = (values.count == twins) & bool(search.ways[VALUES])
    # Another table has some of these values by chance: about as many as this one had twice.
    same_rows = as_many.sum() > min(len(twins) / 2, 2 + 10 * (twins > 1).sum())

    def take(way: str, sure: Bools, agreeing: Iterable[_Identifier] = ()) -> None:
        tally, columns = search.tallies[way], [search.ids[each.way] for each in agreeing]
        sure = sure & (found < 0) & ~tally.differs[:, columns].any(axis=1)
        found[sure] = tally.row[sure]

    for each in sound:
        take(each.way, each.sure(trusted), sound)
    if steady and (ids or same_rows):
        take(WHOLE, trusted & _only_one(search, WHOLE))
    take(VALUES, as_many & (values.places == search.earlier(PLACES, -1)), ids)
    if same_rows:
        no_matter_which = (twins == 1) | (twins == _said_alike(search, said))
        take(VALUES, as_many & no_matter_which, (each for each in ids if not each.renumbered))
        rows = values.row[as_many][np.argsort(search.places[as_many])]
        take(VALUES, as_many & (sampled and (np.diff(rows) > 0).all()), sound)
    if steady and not place.broken:
        # Rows that are all alike cannot show where one was added or removed.
        telling = search.codes[:, search.ways[VALUES]].any() & (twins > 1)
        take(PLACE, trusted & place.unchanged & (as_many | telling), ids)
    found = found[: len(said)]
    rows, claims = np.unique(found, return_counts=True)
    found[np.isin(found, rows[claims > 1])] = -1
    return found, not steady if ids else place.broken


class _Identifier:
    """A `broken` counter no longer names the same rows. If `renumbered`, they have new numbers."""

    def __init__(self, search: Search, way: str) -> None:
        self.way, columns = way, search.ways[VALUES]
        self._named = _only_one(search, way)
        self._numbers, self._may_count = search.places.astype(float), True
        if way != PLACE:
            distinct = list(search.texts[column := search.ids[way]])
            texts = [distinct[code] for code in search.codes[:, column]]
            self._named &= np.array([*map(bool, texts)])
            self._numbers, self._may_count = _counter(texts, search)
        changes = search.tallies[way].differs[:, columns].sum(axis=1)
        self.unchanged, changed = self._named & (changes == 0), self._named & (changes > 0)
        codes, twins = search.codes[:, columns], search.earlier(VALUES)
        between_any_two = (codes != np.roll(codes, len(codes) // 2, axis=0)).sum(axis=1).mean()
        strange = changed & ((changes > max(between_any_two / 2, 1)) | (changes == len(columns)))
        # A corrected row's old values are gone. Those of a renumbered row are on another.
        moved = changed & (search.tallies[VALUES].count == twins)
        self.broken = self._may_count and (
            strange.sum() > _MOST_STRANGERS * self._named.sum()
            or moved.sum() >= max(2, _MOST_MOVED * changed.sum())
        )
        self.renumbered = self.broken and (moved & strange & (twins == 1)).sum() >= 2
        self._likely = self._named & ~strange & ~moved

    def sure(self, trusted: Bools) -> Bools:
        """Mark the known rows that are the one row with their identifier."""
        if not self._may_count:
            return self._named
        # Had a row been deleted and its number handed on, the higher numbers would have moved.
        below = self._numbers < np.nanmax(self._numbers[self._likely], initial=-1)
        return np.asarray(trusted & self._likely & (below | self.unchanged))


def _only_one(search: Search, way: str) -> Bools:
    return np.asarray((search.tallies[way].count == 1) & (search.earlier(way) == 1))


def _counter(texts: Sequence[str], search: Search) -> tuple[Floats, bool]:
    """Give the numbers of identifiers such as 17 or T-017, and say whether they may count rows."""
    numbers = np.array([float(m[1]) if (m := _NUMBER.search(t)) else np.nan for t in texts])
    given, rows = numbers[~np.isnan(numbers)], max(search.length, search.places.max())
    return numbers, 2 * len(given) > sum(map(bool, texts)) and np.ptp(given) <= _WIDEST_STEP * rows


def _said_alike(search: Search, said: Sequence[Hashable]) -> Ints:
    """Count, for each known row, those with the same values of which the same is said."""
    values = map(tuple, search.codes[:, search.ways[VALUES]].tolist())
    counts = Counter(pairs := list(zip(values, said, strict=False)))
    return np.array([counts[pair] for pair in pairs] + [0] * (len(search.known) - len(said)))
