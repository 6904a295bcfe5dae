"""Finding rows again in a table that has since been sorted, extended or corrected."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Ints
from credal_engine.tables.cells import strings_of
from credal_engine.tables.columns.numbers import level_text
from credal_engine.tables.table import Table
from credal_engine.tables.text import clean

Sought = tuple[int, Mapping[str, str]]
"""Where a row was, and its cells by column."""
_Key = tuple[str, ...]
_NUMBERS_EXAMINED = 1_000
_PLAIN_ALREADY = r"^\w+$|^\w*[^\WeE]-[\w-]*$"
"""Most identifiers have one spelling only, and need not be looked at one by one."""


def cell_texts(table: Table, name: str, rows: Ints) -> list[str]:
    """Some cells as typed."""
    column = table.cells[name].array
    # To take rows, Arrow first joins a column's chunks.
    cells = [column[int(rows[0])]] if len(rows) == 1 else column.take(rows).tolist()
    return ["" if cell != cell else str(cell) for cell in cells]


def find_rows(
    table: Table,
    sought: Sequence[Sought],
    ids: Collection[str],
    labels: Collection[str],
    whole: bool = True,
) -> dict[int, int]:
    """The row of each of `sought` that is found, by its place there. None is given twice.

    `ids` identify a row, and `labels` are columns that may have been filled in since. Unless the
    table is `whole`, a row is not sought under another running number: it may be still to come.
    """
    found: dict[int, int] = {}
    alike: dict[_Key, list[int]] = defaultdict(list)
    for place, (_, cells) in enumerate(sought):
        alike[tuple(cells)].append(place)
    for names, places in alike.items():
        shared = [name for name in table.names if name in sought[places[0]][1]]
        if not shared or 2 * len(shared) < min(len(names), len(table.names)):
            continue
        for columns, is_id in _ways_to_know(table, shared, ids, labels, whole):
            if not (places := [place for place in places if place not in found]):
                break
            _match(table, {place: sought[place] for place in places}, columns, is_id, found)
    return found


def lasting_ids(table: Table, ids: Collection[str]) -> list[str]:
    """Those that are no running numbers, which a sort or a new row may hand out anew."""
    return [name for name in ids if name in table.names and not _runs_on(table, name)]


def _runs_on(table: Table, name: str) -> bool:
    texts = cell_texts(table, name, np.arange(min(len(table), _NUMBERS_EXAMINED)))
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce").to_numpy(float)
    return len(texts) > 1 and bool((np.diff(numbers) == 1).all())


def _ways_to_know(
    table: Table, shared: list[str], ids: Collection[str], labels: Collection[str], whole: bool
) -> Iterator[tuple[list[str], bool]]:
    """The columns that must agree, strictest first, and whether they are an identifier."""
    yield shared, False
    if (facts := [name for name in shared if name not in labels]) and facts != shared:
        yield facts, False
    lasting = lasting_ids(table, [name for name in ids if name in shared])
    yield from (([name], True) for name in lasting)
    unnumbered = [name for name in facts if name in lasting or name not in ids]
    if whole and unnumbered and unnumbered != facts:
        yield unnumbered, False


def _match(
    table: Table, sought: dict[int, Sought], names: list[str], is_id: bool, found: dict[int, int]
) -> None:
    decimal, taken = table.reading.decimal or ".", set(found.values())
    keys = {
        place: tuple(_plain(cells[name], decimal) for name in names)
        for place, (_, cells) in sought.items()
    }
    if not is_id:
        # Of rows that are all alike, the one in the old place is meant.
        places = [place for place, (row, _) in sought.items() if row < len(table)]
        rows = np.array([sought[place][0] for place in places], dtype=np.intp)
        for place, row, key in zip(places, rows.tolist(), _keys(table, names, rows), strict=True):
            if key == keys[place] and row not in taken:
                found[place] = row
                taken.add(row)
                del keys[place]
    if not keys:
        return
    holders: dict[_Key, list[int]] = defaultdict(list)
    rows = _candidates(table, names, list(keys.values()))[::-1]
    for row, key in zip(rows.tolist(), _keys(table, names, rows), strict=True):
        if is_id or row not in taken:
            holders[key].append(row)
    for place, key in keys.items():
        own = holders[key]
        if own and (not is_id or (len(own) == 1 and key[0] and own[0] not in taken)):
            found[place] = own.pop()


def _candidates(table: Table, names: list[str], keys: list[_Key]) -> Ints:
    """The rows whose every cell is in some key. Columns of few texts narrow them down first."""
    decimal, rows = table.reading.decimal or ".", np.arange(len(table))
    columns = [table.cells[name] for name in names]
    for k in sorted(range(len(names)), key=lambda k: columns[k].dtype != "category"):
        wanted, cells = {key[k] for key in keys}, columns[k].iloc[rows]
        kept, unsure = np.zeros(len(rows), dtype=bool), np.ones(len(rows), dtype=bool)
        if (strings := strings_of(cells)) is not None:
            kept = np.array(pc.is_in(strings, pa.array(list(wanted), pa.string())))
            unsure = ~np.asarray(pc.match_substring_regex(strings, _PLAIN_ALREADY))
        codes, values = pd.factorize(cells.array[unsure], use_na_sentinel=False)
        texts = ("" if value != value else str(value) for value in values.tolist())
        kept[unsure] = np.array([_plain(text, decimal) in wanted for text in texts], bool)[codes]
        rows = rows[kept]
    return rows


def _keys(table: Table, names: list[str], rows: Ints) -> Iterator[_Key]:
    decimal = table.reading.decimal or "."
    columns = ([_plain(text, decimal) for text in cell_texts(table, n, rows)] for n in names)
    return zip(*columns, strict=True)


def _plain(text: str, decimal: str) -> str:
    """A spreadsheet saves 29.50 as 29.5."""
    return level_text(clean(text), decimal)
