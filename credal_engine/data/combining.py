"""The cells of two tables in one: more rows by appending, and more columns by joining."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Ints
from credal_engine.core.errors import InputError
from credal_engine.data.cells import (
    Strings,
    column_of,
    filled,
    holds_any,
    recoded,
    shrunk,
    strings_of,
)
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.guessing import holds_numbers
from credal_engine.data.columns.moments import certain_order, moment_text, moments_of
from credal_engine.data.steps import Join, table_title
from credal_engine.data.table import Table, check_width, line_word, unique_names
from credal_engine.data.text import MISSING_MARKERS, counted, listed, match_names, quoted


def appended(table: Table, more: Table, also: Sequence[str] = ()) -> Table:
    """Columns that only `more` has are left out, unless they are among those `also` wanted."""
    extra = compress(also, match_names(also, more.names))
    names, title = [*dict.fromkeys([*table.names, *extra])], table_title(more)
    theirs = dict(zip(names, match_names(names, more.names), strict=True))
    absent = [name for name in table.names if theirs[name] is None]
    if 2 * len(absent) > len(table.names):
        raise InputError(f"it lacks most of the columns, such as {listed(absent)}")
    cells: dict[str, Any] = {}
    for name, other in theirs.items():
        mark = _mark_of(table, name)
        upper, lower = _cells_of(table, name, mark), _cells_of(more, other, mark)
        if other and _has_other_day_order(table, name, more, other):
            lower = _as_plain_dates(Contents(more, other, MISSING_MARKERS))
        if upper.dtype.kind in "iuf" and lower.dtype.kind in "iuf":
            cells[name] = np.concatenate([upper, lower])
        else:
            cells[name] = column_of([_strings(upper, mark), _strings(lower, mark)])
    notes = [f"Appended {counted(len(more), 'row')} of {title}."]
    notes += [f"{title}: {note}" for note in more.notes]
    if absent:
        notes.append(f"{title} lacks {listed(absent)}, so its appended rows are blank there.")
    if unused := [name for name in more.names if name not in theirs.values()]:
        notes.append(f"Left out {listed(unused)}, which only {title} has.")
    return replace(
        table,
        cells=pd.DataFrame(cells, copy=False),
        lines=np.concatenate([table.row_lines, more.row_lines]),
        appended=(*table.appended, (len(table), line_word(more.format), title)),
        notes=(*table.notes, *notes),
    )


def _has_other_day_order(table: Table, name: str, more: Table, other: str) -> bool:
    own = name in table.names and certain_order(Contents(table, name, MISSING_MARKERS))
    return bool(own) and certain_order(Contents(more, other, MISSING_MARKERS)) not in ("", own)


def _as_plain_dates(contents: Contents) -> pd.Series[Any]:
    """Write dates year first, which is read alike beside either order of day and month."""
    seconds = np.full(len(contents.texts), np.nan)
    seconds[contents.codes] = moments_of(contents).seconds
    pairs = zip(contents.texts, seconds, strict=True)
    texts = [text if np.isnan(each) else moment_text(each) for text, each in pairs]
    return pd.Series(recoded(contents.codes, texts))


class Lookup:
    """A table to join, made ready once for any number of others, such as the chunks of a file."""

    def __init__(self, join: Join, table: Table) -> None:
        self._other = other = join.table
        self._title, self.unmatched = table_title(other), 0
        self._own, theirs = _key_names(join.on, table, other)
        pairs = zip(self._own, theirs, strict=True)
        self.on = ";".join(own if own == key else f"{own}={key}" for own, key in pairs)
        self.columns = [name for name in other.names if name not in theirs]
        if not self.columns:
            raise InputError("it has no column besides the key")
        self._keys = _keys(other, theirs)
        if pc.count_distinct(self._keys).as_py() < len(other) - self._keys.null_count:
            keys = self._keys.to_pandas()
            row = int(np.argmax(keys.duplicated() & keys.notna()))
            raise InputError(
                f"the key {quoted(keys[row])} repeats in {self._title}, on {other.place(row)}; "
                "each key may have only one row there"
            )

    def joined_to(self, table: Table, carried: Collection[str] = ()) -> Table:
        """A column that appended rows have `carried` along keeps their cells."""
        found = pc.index_in(_keys(table, self._own), self._keys, skip_nulls=True)
        rows, cells = found.fill_null(-1).to_numpy(), dict(table.cells.items())
        self.unmatched += found.null_count
        own = [name for name in table.names if name not in carried]
        names = unique_names([*own, *self.columns])[0][len(own) :]
        check_width(table.name, len(own) + len(names))
        declared, mark = dict(table.declared), _mark_of(table, None)
        for name, theirs in zip(names, self.columns, strict=True):
            new = taken(_cells_of(self._other, theirs, mark), rows)
            if name in cells:
                given, looked_up = (_strings(each, mark) for each in (cells.pop(name), new))
                given, looked_up = given.cast(pa.string()), looked_up.cast(pa.string())
                new = pd.Series(column_of(shrunk([pc.if_else(filled(given), given, looked_up)])))
            cells[name] = new
            if theirs in self._other.declared:
                declared[name] = replace(self._other.declared[theirs], is_weight=False)
        notes = [f"{self._title}: {note}" for note in self._other.notes]
        if self.unmatched:
            count = counted(self.unmatched, "row")
            notes.append(f"{self._title} has no match for {count}, so nothing is joined there.")
        frame = pd.DataFrame(cells, copy=False)
        return replace(table, cells=frame, declared=declared, notes=(*table.notes, *notes))


def rows_lost(earlier: Table, now: Table) -> int:
    """Count the `earlier` rows that are changed or gone, in the columns that both tables have."""
    if not (names := shared_names(earlier, now)):
        return len(earlier)

    def rows(table: Table) -> Strings:
        columns = (_strings(table.cells[table.resolve(name)], ".") for name in names)
        texts = [each.cast(pa.large_string()) for each in columns]
        return pc.binary_join_element_wise(*texts, pa.scalar("\x1f", pa.large_string()))

    return int(np.count_nonzero(~np.asarray(pc.is_in(rows(earlier), rows(now)))))


def shared_names(table: Table, other: Table) -> list[str]:
    return [*compress(table.names, match_names(table.names, other.names))]


def _key_names(on: str, table: Table, other: Table) -> tuple[list[str], list[str]]:
    if not on and len(shared := shared_names(table, other)) != 1:
        choice = f"both tables have {listed(shared)}" if shared else "write it as OURS=THEIRS"
        raise InputError(f"name the column to join on (--on); {choice}")
    own, theirs = [], []
    for key in [on or shared[0]] if not on or on in table.names else on.split(";"):
        left, _, right = (key, "", "") if key in table.names else key.partition("=")
        own.append(table.resolve(left.strip()))
        theirs.append(other.resolve(right.strip() or left.strip()))
    return own, theirs


def _keys(table: Table, names: Sequence[str]) -> pa.Array:
    """Each row's key as text, without padding or a needless ".0". A blank one is null."""
    parts = []
    for name in names:
        keys = pc.utf8_trim_whitespace(_strings(table.cells[name], ".").cast(pa.string()))
        if holds_any(keys, ".,"):
            keys = pc.replace_substring_regex(keys, r"^(-?[0-9]+)[.,]00?$", r"\1")
        parts.append(pc.if_else(pc.equal(keys, ""), None, keys))
    return pc.binary_join_element_wise(*parts, "\x1f").combine_chunks()


def _mark_of(table: Table, name: str | None) -> str:
    """The decimal mark that a column is read with, or else its table."""
    if name in table.names and (contents := Contents(table, name, MISSING_MARKERS)).typed:
        return contents.decimal
    return table.options.decimal or table.reading.decimal or "."


def _cells_of(table: Table, name: str | None, mark: str) -> pd.Series[Any]:
    """A column with this decimal mark in its numbers, or blanks if there is no such column."""
    if name is None or name not in table.names:
        return pd.Series(np.full(len(table), np.nan))
    contents, cells = Contents(table, name, MISSING_MARKERS), table.cells[name]
    if not contents.typed or contents.decimal == mark or not holds_numbers(contents):
        return cells
    typed = swapped = _strings(cells, mark).cast(pa.string())
    for old, new in ((",", "\0"), (".", ","), ("\0", ".")):
        swapped = pc.replace_substring(swapped, old, new)
    return pd.Series(column_of(shrunk([pc.if_else(contents.stray_rows, typed, swapped)])))


def _strings(cells: pd.Series[Any], mark: str) -> Strings:
    """A column as `column_of` takes it. Numbers are written with this decimal mark."""
    if isinstance(column := cells.array, pd.Categorical):
        texts = pa.array(column.categories.to_numpy(), pa.string())
        coded = pa.DictionaryArray.from_arrays(column.codes.astype(np.int32), texts)
        return pa.chunked_array([coded])
    if (strings := strings_of(cells)) is not None:
        return strings
    texts = pa.array(cells.to_numpy(), from_pandas=True).cast(pa.string()).fill_null("")
    return shrunk([pa.chunked_array([pc.replace_substring(texts, ".", mark)])])[0]


def taken(cells: pd.Series[Any], rows: Ints) -> pd.Series[Any]:
    """The cells of these rows, with a blank for -1."""
    if cells.dtype.kind in "iuf":
        return pd.Series(pd.api.extensions.take(cells.to_numpy(), rows, allow_fill=True))
    if isinstance(column := cells.array, pd.Categorical):
        codes = np.where(rows < 0, len(column.categories), column.codes[rows])
        return pd.Series(recoded(codes, [*column.categories, ""]))
    some = _strings(cells, ".").take(pa.array(rows, mask=rows < 0)).fill_null("")
    return pd.Series(column_of(shrunk([some])))
