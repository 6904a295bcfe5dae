"""A column's distinct values, so that each is cleaned once however many cells hold it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.tables.cells import holds_any, strings_of
from credal_engine.tables.columns.numbers import (
    decimal_evidence,
    level_text,
    number_text,
    other_mark,
    parse_numbers,
)
from credal_engine.tables.columns.plain_numbers import plain_numbers
from credal_engine.tables.table import Table
from credal_engine.tables.text import MISSING_MARKERS, clean

_TEXTS_EXAMINED, _ROWS_SAMPLED, _FEWEST_SAMPLED = 200, 4_000, 20
_LARGE_TABLE_BYTES = 400_000_000
_WITH_UNIT = re.compile(r"[-−]?[0-9][0-9.,]{0,30} ?((?:[^\W\d_]|[°/])[^\s0-9]{0,11})")


class Span:
    """What matters of a column's numbers. The first ones often spare a look at all of them."""

    def __init__(self, numbers: Floats) -> None:
        self._numbers = numbers
        self._first = _distinct(numbers[:1000])

    @cached_property
    def size(self) -> int:
        """How many different numbers there are."""
        return len(_distinct(self._numbers))

    def size_up_to(self, most: int) -> int:
        return most if len(self._first) >= most else min(self.size, most)

    @cached_property
    def ends(self) -> tuple[float, float]:
        return float(np.nanmin(self._numbers)), float(np.nanmax(self._numbers))

    @property
    def beyond_one(self) -> bool:
        """Whether some number is too large for a fraction."""
        return any(np.any(np.abs(some) > 1) for some in (self._first, self._numbers))

    @property
    def middle(self) -> float:
        return float(np.median(_distinct(self._numbers)))

    @cached_property
    def whole(self) -> bool:
        return not any(np.any(np.floor(some) < some) for some in (self._first, self._numbers))


def _distinct(numbers: Floats) -> Floats:
    return np.unique(numbers[~np.isnan(numbers)])


def _cleaned(texts: Array) -> Array:
    joined = "".join(texts.tolist())
    spotless = joined.isascii() and joined.isprintable() and " " not in joined and "'" not in joined
    return texts if spotless else np.array([*map(clean, texts)], dtype=object)


def _factorized(cells: Any) -> tuple[Ints, Array]:
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    return codes, np.asarray(values)


class _Reading(NamedTuple):
    """A column read as numbers. `odd_mark` is the first that had the other decimal mark."""

    numbers: Floats
    strays: Bools
    odd_mark: str = ""


class Contents:
    """`texts`, `counts`, `marked` and `labels` are of distinct values; `codes` gives each row's."""

    def __init__(
        self, table: Table, name: str, markers: Sequence[str], unit: str | None = None
    ) -> None:
        self._given_unit = unit
        self.table, self.name = table, name
        self.markers = {"", *map(clean, markers)}
        self._cells = table.cells[name]
        self.typed = self._cells.dtype.kind not in "iuf"

    @cached_property
    def _distinct(self) -> tuple[Ints, Array]:
        if isinstance(cells := self._cells.array, pd.Categorical):
            return cells.codes, np.asarray(cells.categories, dtype=object)
        return _factorized(cells)

    @property
    def codes(self) -> Ints:
        return self._distinct[0]

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self._distinct[1]))

    @cached_property
    def texts(self) -> Array:
        return self._spelled(self._distinct[1])

    def _spelled(self, values: Array) -> Array:
        if self.typed:
            return _cleaned(values)
        if values.dtype.kind != "f":
            return np.array([str(value) for value in values.tolist()], dtype=object)
        texts = ["" if np.isnan(value) else number_text(float(str(value))) for value in values]
        return np.array(texts, dtype=object)

    @cached_property
    def marked(self) -> Bools:
        """Which values are missing markers."""
        if self.typed:
            return np.fromiter(map(self.markers.__contains__, self.texts.tolist()), np.bool_)
        return np.isnan(self._distinct[1]) | np.isin(self._distinct[1], self._marker_numbers)

    @cached_property
    def spread(self) -> list[str]:
        """Some of the values that are not missing, from all over the column."""
        texts = self._sampled_texts()
        if len(texts) < _FEWEST_SAMPLED:
            texts = self.texts[~self.marked & (self.counts > 0)].tolist()
        return texts[:: len(texts) // _TEXTS_EXAMINED + 1]

    def _sampled_texts(self) -> list[str]:
        """From evenly spaced rows, so that the column need not be searched for its values."""
        if not self.typed:
            return []
        rows = np.zeros(len(self._cells), dtype=np.bool_)
        rows[:: len(rows) // _ROWS_SAMPLED + 1] = True
        return [text for text in self._texts_at(rows)[1].tolist() if text not in self.markers]

    def _texts_at(self, rows: Bools) -> tuple[Ints, Array]:
        """As `codes` and `texts`, for some rows alone."""
        codes, values = _factorized(self._cells.array[rows])
        return codes, self._spelled(values)

    @cached_property
    def unit(self) -> str:
        """The text that follows nearly all of many different numbers, such as "mm"."""
        if self._given_unit is not None or not self.typed:
            return self._given_unit or ""
        if self.percent_rows.any() and self._mostly_beyond_one():
            return "%"
        if len(self.spread) <= 10:
            return ""
        units = Counter(found[1] for found in map(_WITH_UNIT.fullmatch, self.spread) if found)
        return next((unit for unit, count in units.items() if count >= 0.9 * len(self.spread)), "")

    def _mostly_beyond_one(self) -> bool:
        """Among numbers such as 55 and 70, the odd "61%" means 61."""
        bare = np.array([text for text in self.spread if not text.endswith("%")], dtype=object)
        numbers = parse_numbers(bare, decimal_evidence(bare)[0] or ".")
        return 2 * int(np.sum(np.abs(numbers) > 1)) > len(self.spread)

    @cached_property
    def percent_rows(self) -> Bools:
        """The rows that end in a percent sign."""
        if (strings := strings_of(self._cells)) is not None:
            if holds_any(strings, "%"):
                return np.asarray(pc.match_substring_regex(strings, r"%[\s\pZ\pC]*$"))
        elif self.typed and "%" in "".join(self.texts.tolist()):
            return np.array([text.endswith("%") for text in self.texts]).take(self.codes)
        return np.broadcast_to(False, len(self._cells))

    @cached_property
    def decimal(self) -> str:
        """The file's decimal mark, unless this column's numbers plainly have the other."""
        own = None if self.doubtful_number else self._evidence[0]
        return self.table.options.decimal or own or self.table.reading.decimal or "."

    @cached_property
    def doubtful_number(self) -> str:
        """One such as 1.234 beside 12,5, where nothing shows that the column marks thousands."""
        mark, ambiguous = self._evidence
        if not mark or not ambiguous or mark in ambiguous:
            return ""
        grouped = (text.count(".") + text.count(",") > 1 for text in self.spread)
        return "" if any(grouped) else ambiguous

    @cached_property
    def _evidence(self) -> tuple[str | None, str | None]:
        if self.table.options.decimal or not self.typed:
            return None, None
        return decimal_evidence(text.removesuffix(self.unit) for text in self.spread)

    @cached_property
    def _reading(self) -> _Reading:
        if not self.typed:
            values = self._cells.to_numpy()
            return _Reading(self._unmarked(values), np.isinf(values))
        if (strings := strings_of(self._cells)) is None:
            values, strays, odd_mark = self._read(self.texts)
            return _Reading(values.take(self.codes), strays.take(self.codes), odd_mark)
        numbers = plain_numbers(strings, self.decimal)
        others = ~np.isfinite(numbers)
        codes, texts = self._texts_at(others)
        values, strays, odd_mark = self._read(texts)
        numbers[others], others[others] = values[codes], strays[codes]
        return _Reading(self._unmarked(numbers), others, odd_mark)

    def _read(self, texts: Array) -> _Reading:
        filled = np.array([text not in self.markers for text in texts], dtype=np.bool_)
        values = np.full(len(texts), np.nan)
        values[filled], odd_mark = self._parse(texts[filled])
        strays = filled & np.isnan(values)
        return _Reading(self._unmarked(values), strays, odd_mark)

    def _parse(self, texts: Array) -> tuple[Floats, str]:
        if self.unit:
            texts = np.array([text.removesuffix(self.unit) for text in texts], dtype=object)
        values, other = parse_numbers(texts, self.decimal), other_mark(self.decimal)
        if self.table.options.decimal:
            return values, ""
        # So that 12,5 is read alike whatever its neighbours, in a chunk or the whole file.
        again = [at for at in np.flatnonzero(np.isnan(values)) if other in texts[at]]
        values[again] = parse_numbers(texts[again], other)
        return values, next((texts[at] for at in again if not np.isnan(values[at])), "")

    def _unmarked(self, values: Array) -> Floats:
        # By value, so that -999.0 is missing wherever -999 is.
        gaps = np.isinf(values) | np.isin(values, self._marker_numbers)
        numbers = values.astype(np.float64, copy=not self.typed)
        numbers[gaps] = np.nan
        return numbers

    @cached_property
    def _marker_numbers(self) -> Floats:
        texts = np.array(list(self.markers.difference(MISSING_MARKERS)), dtype=object)
        return parse_numbers(texts, self.decimal if self.typed else ".")

    def row_numbers(self) -> Floats:
        """NaN for markers and for anything that is not a finite number."""
        return self._reading.numbers

    @property
    def stray_rows(self) -> Bools:
        """The rows that hold neither a number nor a marker."""
        return self._reading.strays

    @property
    def odd_mark(self) -> str:
        return self._reading.odd_mark

    def lighten(self, numeric: bool) -> None:
        """Let go of numbers that are not wanted or, in a very large table, not wanted yet."""
        if not numeric or self._cells.nbytes * len(self.table.names) > _LARGE_TABLE_BYTES:
            for kept in ("_reading", "span"):
                self.__dict__.pop(kept, None)

    @cached_property
    def stray_counts(self) -> Counter[str]:
        return self.tally(self.stray_rows)

    @cached_property
    def gap_counts(self) -> Counter[str]:
        """The rows of each marker, in a column that is read as numbers."""
        return self.tally(np.isnan(self.row_numbers()) & ~self.stray_rows)

    @cached_property
    def span(self) -> Span:
        return Span(self.row_numbers())

    @cached_property
    def labels(self) -> list[str]:
        """Each value as a level, or "" if it is missing."""
        decimal = self.table.reading.decimal or "."
        return [
            "" if marked else level_text(text, decimal)
            for text, marked in zip(self.texts, self.marked.tolist(), strict=True)
        ]

    @cached_property
    def label_counts(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for label, count in zip(self.labels, self.counts.tolist(), strict=True):
            if label and count:
                totals[label] = totals.get(label, 0) + count
        return totals

    @cached_property
    def filled(self) -> int:
        """How many rows are not marked as missing."""
        if strings_of(self._cells) is None or "_distinct" in self.__dict__:
            return int(self.counts[~self.marked].sum())
        gaps = self.gap_counts.items()
        return len(self._cells) - sum(count for text, count in gaps if text in self.markers)

    def tally(self, rows: Bools) -> Counter[str]:
        """How many of some rows hold each text."""
        totals: Counter[str] = Counter()
        if rows.any():
            codes, texts = self._texts_at(rows)
            for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
                totals[text] += count
        return totals

    def first_stray(self) -> tuple[str, str]:
        """Its text, and where it is in the file."""
        return next(iter(self.stray_counts)), self.table.place(int(np.argmax(self.stray_rows)))
