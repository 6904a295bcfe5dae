"""Conditions on columns, and the rows that meet them."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import MISSING, Array, Bools
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import Column, ColumnEdit
from credal_engine.data.columns.moments import moment_text, typed_span
from credal_engine.data.columns.numbers import decimal_evidence, parse_number
from credal_engine.data.dataset import Dataset, prepare
from credal_engine.data.rows import Variable, word_codes
from credal_engine.data.table import Table
from credal_engine.data.text import match_names, quoted

BLANK = ""
"""Among a condition's values: a missing cell."""
_MOST_NAMED = 3
_SIGN = r"\s*(?:[<>!=]=|<>|[<>=≤≥≠])|\s+is\b(?: not\b)?|\s+contains\b"
_ENDS = {"at least": ">=", "≥": ">=", "above": ">", "at most": "<=", "≤": "<=", "below": "<"}
_DAY_TYPED = r"\d+[-/.]\d+[-/.]\d+"
_DATE_ENDS = {"from": ">=", "after": ">", "up to": "<=", "before": "<"}


@dataclass(frozen=True)
class Condition:
    """A column holds one of `values`, or a number from `low` to `high`.

    An end belongs to the range unless it is open, and None is no end. The ends of a `dated`
    range are seconds since 1970. A text may instead contain a `word`, in any letter case.
    """

    column: str
    values: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    open_low: bool = False
    open_high: bool = False
    dated: bool = False
    word: str = ""

    @property
    def has_range(self) -> bool:
        return self.low is not None or self.high is not None

    def __str__(self) -> str:
        """Such as "Contract is One year" or "tenure is at most 12"."""
        if self.word:
            return f"{self.column} contains {quoted(self.word)}"
        words = [value or "blank" for value in self.values]
        if len(words) > _MOST_NAMED + 1:
            words[_MOST_NAMED:] = [f"{len(words) - _MOST_NAMED:,} others"]
        if self.has_range:
            words.insert(0, self._range_text())
        return f"{self.column} is {' or '.join(words) or 'nothing'}"

    def _range_text(self) -> str:
        low, high = ("" if end is None else self.end_text(end) for end in (self.low, self.high))
        if low and high and not (self.open_low or self.open_high):
            return low + (f" to {high}" if high != low else "")
        words = (
            (("from", "after"), ("up to", "before"))
            if self.dated
            else (("at least", "above"), ("at most", "below"))
        )
        ends = (words[0][self.open_low], low), (words[1][self.open_high], high)
        return " and ".join(f"{word} {end}" for word, end in ends if end)

    def end_text(self, end: float) -> str:
        """A day's last second stands for the whole day."""
        return moment_text(end).removesuffix(" 23:59:59") if self.dated else f"{end:.10g}"

    def rows(self, data: Dataset | Table) -> Bools:
        """Which rows meet it."""
        return Selector(data).rows([self])

    def among(self, column: Column | Variable, values: Array) -> Bools:
        """Which of a column's numbers or level codes meet it."""
        is_date = "date" in (column.kind, getattr(column, "form", None))
        if self.has_range and self.dated != is_date:
            fault = "holds dates, so write them like 2024-12-31" if is_date else "holds no dates"
            raise InputError(f"{quoted(column.name)} {fault}")
        if is_date:
            spans = (typed_span(value) for value in self.values if value)
            days = [(first <= values) & (values <= last) for first, last in spans]
            ranged = replace(self, values=(BLANK,) * (BLANK in self.values))
            return np.asarray(np.any([ranged._among_numbers(values, ()), *days], axis=0))
        if column.kind == "numeric" and not self.word:
            return self._among_numbers(values, column.levels)
        if self.has_range:
            raise InputError(f"{quoted(column.name)} does not hold numbers, so it has no range")
        if self.word:
            if column.kind == "numeric":
                raise InputError(f"{quoted(column.name)} holds numbers, and no words")
            texts = pa.array([*column.levels, ""], pa.large_string())
            return np.asarray(pc.match_substring(texts, self.word, ignore_case=True)).take(values)
        named = set(match_names([value for value in self.values if value], column.levels))
        # A gap's code, -1, picks the last.
        met = np.array([*map(named.__contains__, column.levels), BLANK in self.values])
        return met.take(values)

    def _among_numbers(self, numbers: Array, levels: Sequence[str]) -> Bools:
        codes = word_codes(numbers) if levels else np.full(len(numbers), MISSING)
        if levels:
            # A level such as 99 is still a number to a range.
            spelled = np.array([*(parse_number(level, ".") for level in levels), np.nan])
            numbers = np.where(codes == MISSING, numbers, spelled[codes])
        met = np.full(len(numbers), self.has_range)
        if self.low is not None:
            met &= numbers > self.low if self.open_low else numbers >= self.low
        if self.high is not None:
            met &= numbers < self.high if self.open_high else numbers <= self.high
        for value, level in zip(self.values, match_names(self.values, levels), strict=True):
            if level is not None:
                met |= codes == levels.index(level)
            elif value == BLANK:
                met |= np.isnan(numbers) & (codes == MISSING)
            else:
                try:
                    met |= numbers == float(value)
                except ValueError:
                    raise InputError(f"{self.column}: {quoted(value)} is not a number") from None
        return met


def parse_conditions(text: str, table: Table) -> list[tuple[Condition, bool]]:
    """Read such as "age >= 18 and town is Bath or York", or what a `Condition` prints.

    Each condition comes with whether it must be met, or else must not.
    """
    names = "|".join(map(re.escape, sorted(table.names, key=len, reverse=True)))
    starts = rf"(?:^|\s+and\s+)(?:({names})|\[([^]]+)])({_SIGN})"
    before, *parts = re.split(starts, text.strip(), flags=re.IGNORECASE)
    if before or not parts:
        if found := re.match(rf"(.+?)(?:{_SIGN})", text):
            table.resolve(found[1].strip())
        raise InputError("write a condition like 'age >= 18' or 'town is Bath or York'")
    conditions = []
    for bare, bracketed, sign, rest in zip(*[iter(parts)] * 4, strict=True):
        condition, sign = Condition(table.resolve(bare or bracketed)), sign.strip().lower()
        if sign == "contains":
            conditions.append((replace(condition, word=rest.strip().strip("\"'")), True))
            continue
        is_equality = sign in ("=", "==", "is", "!=", "<>", "≠", "is not")
        cells, rest = table.cells[condition.column].array, rest.strip()
        levels = cells.categories if isinstance(cells, pd.Categorical) else ()
        # Words such as "1 to 5" or "yes or no" are a value if some cell has them.
        pieces = [rest] if rest in levels else re.split(r"\s+or\s+|\s*\|\s*", rest)
        for each in pieces if is_equality else [sign + rest]:
            condition = _widened(condition, each, each in levels)
        conditions.append((condition, sign not in ("!=", "<>", "≠", "is not")))
    return conditions


def _widened(condition: Condition, text: str, is_level: bool) -> Condition:
    """Add a range or a value."""
    ends = re.sub(r"^(?!up )(\S+) to (\S+)$", r">=\1 and <=\2", text)
    for words, sign in (_ENDS | (_DATE_ENDS if re.search(_DAY_TYPED, text) else {})).items():
        ends = ends.replace(words, sign)
    found = [
        re.fullmatch(r"([<>])(=?)\s*(\S+(?: \d+:[\d:]+)?)", each) for each in ends.split(" and ")
    ]
    if is_level or not all(found):
        bare = BLANK if text == "blank" else re.sub(r"""^(["'])(.*)\1$""", r"\2", text)
        value = text if is_level else bare
        return replace(condition, values=(*condition.values, value))
    if condition.has_range:
        raise InputError("a condition may have only one range")
    for side, closed, figure in (each.groups() for each in found if each):
        end = parse_number(figure, decimal_evidence([figure])[0] or ".")
        if math.isnan(end) and re.match(_DAY_TYPED, figure):
            end = typed_span(figure)[(side == "<") == bool(closed)]
            condition = replace(condition, dated=True)
        elif math.isnan(end):
            raise InputError(f"{quoted(figure)} is not a number")
        if side == ">":
            condition = replace(condition, low=end, open_low=not closed)
        else:
            condition = replace(condition, high=end, open_high=not closed)
    return condition


class Selector:
    """Reads each column once. A bare table's columns are read like those `known` by that name."""

    def __init__(self, data: Dataset | Table, known: Sequence[Column] = ()) -> None:
        self.table = data.table if isinstance(data, Dataset) else data
        self._whole = data if isinstance(data, Dataset) else None
        names = match_names([column.name for column in known], self.table.names)
        self._known = dict(zip(names, known, strict=True))
        self._single: dict[str, Dataset] = {}

    def read(self, name: str) -> tuple[Column, Array]:
        """A column, and its numbers or level codes."""
        name = self.table.resolve(name)
        dataset = self._alone(name) if self._whole is None else self._whole
        return dataset.column(name), dataset.values(name)

    def rows(self, conditions: Iterable[Condition]) -> Bools:
        """Which rows meet them all."""
        met = np.ones(len(self.table), dtype=bool)
        for condition in conditions:
            met &= condition.among(*self.read(condition.column))
        return met

    def _alone(self, name: str) -> Dataset:
        if name not in self._single:
            edit = ColumnEdit(role="feature")
            if like := self._known.get(name):
                edit = ColumnEdit(like.kind, "feature", like.missing_markers, like.merge_case)
            table = replace(self.table, cells=self.table.cells[[name]])
            self._single[name] = prepare(table, [], {name: edit})
        return self._single[name]
