"""A column's distinct values, so that each is cleaned once however many cells hold it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.tables.cells import distinct, holds_any, strings_of
from credal_engine.tables.columns.numbers import (
    decimal_evidence,
    level_text,
    number_text,
    other_mark,
    parse_numbers,
)
from credal_engine.tables.table import Table
from credal_engine.tables.text import MISSING_MARKERS, clean

_TEXTS_EXAMINED, _ROWS_SAMPLED, _FEWEST_SAMPLED = 200, 4_000, 20
_SLICE = 50_000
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


class Contents:
    """The arrays here have one entry for each distinct value; `codes` gives each row's."""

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
        if self.typed:
            return distinct(strings_of(self._cells))
        return pd.factorize(self._cells.to_numpy(), use_na_sentinel=False)

    @property
    def codes(self) -> Ints:
        return self._distinct[0]

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self._distinct[1]))

    @cached_property
    def texts(self) -> Array:
        values = self._distinct[1]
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
        rows = np.arange(0, len(self._cells), len(self._cells) // _ROWS_SAMPLED + 1)
        sample = dict.fromkeys(self._cells_at(rows).to_numpy(object).tolist())
        texts = _cleaned(np.array(list(sample), dtype=object)).tolist()
        return [text for text in texts if text not in self.markers]

    def _cells_at(self, rows: Ints) -> pd.Series[Any]:
        # Arrow would take rows by first copying the column into one piece, but filters in place.
        chosen = np.zeros(len(self._cells), dtype=np.bool_)
        chosen[rows] = True
        return pd.Series(self._cells.array[chosen])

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
        return np.zeros(len(self._cells), dtype=np.bool_)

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
    def numbers(self) -> Floats:
        """NaN for markers and for anything that is not a finite number."""
        return self._finite_numbers(self._parsed)

    @property
    def _parsed(self) -> Array:
        return self._parsing[0]

    @property
    def odd_mark(self) -> str:
        """The first number that was read with the other decimal mark, if there is one."""
        return self._parsing[1]

    @cached_property
    def _parsing(self) -> tuple[Array, str]:
        if not self.typed:
            return self._distinct[1], ""
        numbers, odd = np.full(len(self.marked), np.nan), ""
        filled, other = np.flatnonzero(~self.marked), other_mark(self.decimal)
        # In slices, so that one stray word slows only its own.
        for start in range(0, len(filled), _SLICE):
            some = filled[start : start + _SLICE]
            texts = self.texts[some]
            if self.unit:
                texts = np.array([text.removesuffix(self.unit) for text in texts], dtype=object)
            values = parse_numbers(texts, self.decimal)
            if not self.table.options.decimal:
                # So that 12,5 is read alike whatever its neighbours, in a chunk or the whole file.
                again = [at for at in np.flatnonzero(np.isnan(values)) if other in texts[at]]
                values[again] = parse_numbers(texts[again], other)
                odd = odd or next((texts[at] for at in again if not np.isnan(values[at])), "")
            numbers[some] = values
        return numbers, odd

    def _finite_numbers(self, values: Array) -> Floats:
        # By value, so that -999.0 is missing wherever -999 is.
        wanted = np.isfinite(values) & ~np.isin(values, self._marker_numbers)
        return np.where(wanted, values.astype(np.float64, copy=False), np.nan)

    @cached_property
    def _marker_numbers(self) -> Floats:
        texts = np.array(list(self.markers.difference(MISSING_MARKERS)), dtype=object)
        return parse_numbers(texts, self.decimal if self.typed else ".")

    def lighten(self) -> None:
        """In a very large table, let go of the numbers until something asks for them again."""

    def row_numbers(self) -> Floats:
        """Each row's number. A DataFrame's numbers need no search for the distinct ones."""
        if self.typed:
            return self.numbers.take(self.codes)
        return self._finite_numbers(self._cells.to_numpy())

    def stray_rows(self) -> Bools:
        return self.strays.take(self.codes) if self.typed else np.isinf(self._cells.to_numpy())

    @cached_property
    def strays(self) -> Bools:
        """Which values are neither numbers nor markers."""
        strays: Bools = ~np.isfinite(self._parsed) & ~self.marked & (self.counts > 0)
        return strays

    @cached_property
    def stray_counts(self) -> Counter[str]:
        return self.tally(self.strays)

    def gap_counts(self) -> Counter[str]:
        """The rows of each marker, in a column that is read as numbers."""
        return self.tally(np.isnan(self.numbers) & ~self.strays)

    @cached_property
    def span(self) -> Span:
        return Span(self.numbers[self.counts > 0])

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
        return int(self.counts[~self.marked].sum())

    def tally(self, which: Bools) -> Counter[str]:
        """The number of rows that hold each of some values."""
        totals: Counter[str] = Counter()
        for value in np.flatnonzero(which & (self.counts > 0)):
            text = self.texts[value] if self.typed else number_text(self._distinct[1][value])
            totals["" if not self.typed and text == "nan" else text] += int(self.counts[value])
        return totals

    def first_stray(self) -> tuple[str, str]:
        """Its text, and where it is in the file."""
        row = int(np.argmax(self.stray_rows()))
        return self.texts[self.codes[row]], self.table.place(row)
