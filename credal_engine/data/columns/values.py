"""A column's distinct values, so that each is cleaned once however many cells hold it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.data.cells import text_column
from credal_engine.data.columns.column import Column
from credal_engine.data.columns.numbers import (
    alike_numbers,
    is_number,
    level_text,
    number_text,
    parse_number,
)
from credal_engine.data.table import Table
from credal_engine.data.text import MISSING_MARKERS, clean

_TEXTS_EXAMINED, _ROWS_SAMPLED, _FEWEST_SAMPLED = 200, 4_000, 20
_MOST_CODES = 60
# How spreadsheets are told to keep a number as text: '120.50 or ="007".
_KEPT_AS_TEXT = re.compile(
    r"""['’`]((?:\(?[^\w\s']{0,2}|[A-Z]{1,3}\$) ?[0-9][0-9.,:/%$€£ ()-]*)|="([^"]*)\""""
)
_NUMBERED = re.compile(r"[0-9]+[.,](0|[1-9][0-9]*)|[0-9]+")


def _cleaned(texts: Array) -> Array:
    joined = "".join(texts.tolist())
    if joined.isascii() and joined.isprintable() and not re.search("[ '`=]", joined):
        return texts
    return np.array([unwrapped(clean(text)) for text in texts], dtype=object)


def unwrapped(text: str) -> str:
    found = _KEPT_AS_TEXT.fullmatch(text)
    return (found[1] or found[2]).strip() if found else text


def _factorized(cells: Any) -> tuple[Ints, Array]:
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    return codes, np.asarray(values)


class Values:
    """`texts`, `counts`, `marked` and `labels` are of distinct values; `codes` gives each row's.

    With a `known` column, such as a model's, nothing is guessed that it settles.
    """

    def __init__(
        self, table: Table, name: str, markers: Sequence[str], known: Column | None = None
    ) -> None:
        self.table, self.name, self.known = table, name, known
        self.listed_markers = tuple(markers)
        self.markers = {"", *map(clean, markers)}
        self._cells = cells_for(table, name, known)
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
        values = self._distinct[1]
        infinite = np.isinf(values) & bool(self.markers & {"inf", "-inf"})
        marked: Bools = np.isnan(values) | infinite | np.isin(values, self._marker_numbers)
        return marked

    @cached_property
    def spread(self) -> list[str]:
        """Some of the values that are not missing, from all over the column."""
        texts = self._sampled_texts()
        if len(texts) < _FEWEST_SAMPLED:
            present = self._distinct[1][~self.marked & (self.counts > 0)]
            return list(self._spelled(present[:: len(present) // _TEXTS_EXAMINED + 1]))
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
    def _marker_numbers(self) -> Floats:
        """The markers that are numbers, with a decimal point."""
        texts = self.markers.difference(MISSING_MARKERS)
        return np.array([parse_number(text, ".") for text in texts])

    @cached_property
    def numbered_items(self) -> list[str]:
        """Common codes that differ only in zeros, such as 4.1 and 4.10, or 012 and 12."""
        if declared := self.table.declared.get(self.name):
            return alike_numbers(declared.levels)
        few = self.typed and self.known is None and len(self.spread) <= _MOST_CODES
        if not few or not all(map(_NUMBERED.fullmatch, self.spread)):
            return []
        groups = self.same_numbers()
        common = (group for group in groups if 5 * min(group.values()) >= max(*group.values(), 6))
        return [text for group in common for text in group]

    def same_numbers(self) -> list[Counter[str]]:
        """The rows of each spelling, for each number that has several."""
        groups: dict[str, Counter[str]] = {}
        for text, count in zip(self.texts, self.counts.tolist(), strict=True):
            if count and (parts := re.fullmatch(r"([0-9]+[.,][0-9]*[1-9])0*|0*([0-9]+)", text)):
                groups.setdefault(parts[1] or parts[2], Counter())[text] += count
        return [group for group in groups.values() if len(group) > 1]

    @cached_property
    def labels(self) -> list[str]:
        """Each value as a level, or "" if it is missing."""
        decimal = self.table.reading.decimal or "."
        return [
            "" if marked else text if self.numbered_items else level_text(text, decimal)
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
    def own_levels(self) -> tuple[tuple[str, ...], Ints]:
        """For a column of texts: the different ones as they stand, and each row's code."""
        filled, codes = (
            ~self.marked & (self.counts > 0),
            np.full(len(self.texts), MISSING, np.int32),
        )
        codes[filled], texts = pd.factorize(self.texts[filled])
        return tuple(texts.tolist()), codes[self.codes]

    def tally(self, rows: Bools) -> Counter[str]:
        """How many of some rows hold each text."""
        totals: Counter[str] = Counter()
        if rows.any():
            codes, texts = self._texts_at(rows)
            for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
                totals[text] += count
        return totals


def cells_for(table: Table, name: str, known: Column | None) -> pd.Series[Any]:
    """Two files with the same labels are read differently if one has many codes without any."""
    cells, labels = table.cells[name], table.value_labels.get(name)
    if not labels or known is None or known.unit or any(map(is_number, labels.values())):
        return cells
    if set(known.levels).isdisjoint(labels.values()):
        labels = {label: code for code, label in labels.items()}
    return pd.Series(text_column(*pd.factorize(cells.astype(object).replace(labels).to_numpy())))
