"""A table as it was typed, and how it was read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Ints
from credal_engine.core.errors import InputError
from credal_engine.data.cells import text_column
from credal_engine.data.rows import Kind
from credal_engine.data.text import clean, listed, match_name, quoted

Format = Literal["text", "xlsx", "arff", "parquet", "sqlite", "statistics", "frame"]
Repair = Literal[
    "markup",  # A web page is refused.
    "escapes",  # ARFF's escapes by number are read.
    "leading zeros",  # A workbook's formats such as 00000 are applied.
    "survey rows",  # Further header rows are skipped.
    "totals",  # A last row called Total is left out,
    "summaries",  # and so are last rows with other such names,
    "sums",  # but only if their numbers agree, and then subtotals too.
    "group names",  # A row above the header names its columns too.
    "other tables",  # Tables below or beside the data are left out.
    "quotes",  # A stray quote is text, and a whole line in quotes is split.
    "filling down",  # A label on a group's first row is given to its other rows.
    "formulas",  # A formula that was never calculated is a gap.
    "types",  # Declared dates, durations, labels, indexes and weights are honoured.
]
"""Each way in which the reader changes a file's cells, other than by `ReadOptions`.

A link names those that it was read with, so one that is added or changed needs a new name.
"""
REPAIRS: frozenset[Repair] = frozenset(get_args(Repair))

MAX_FILE_BYTES = 2 * 1024**3
MAX_COLUMNS = 10_000
MAX_CLASSES = 1_000


@dataclass(frozen=True)
class ReadOptions:
    """None means guess. The separator " " means space-aligned; `skip_rows` counts file lines."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n\0'):
            raise InputError(f"The separator must be one character, not {self.separator!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be a point or a comma, not {self.decimal!r}")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise InputError(f"The number of rows to skip cannot be {self.skip_rows}")


GUESS = ReadOptions()


@dataclass(frozen=True)
class Declared:
    """What an ARFF header or a DataFrame's dtype says of a column."""

    kind: Kind
    levels: tuple[str, ...] = ()
    is_weight: bool = False


@dataclass(frozen=True)
class TableStep:
    """A step makes one table of another. The module `steps` has its kinds."""


@dataclass(frozen=True, eq=False)
class Table:
    """`cells` holds str as typed, as categories or strings; a DataFrame's numbers stay numbers.

    `options` is what was asked and `reading` what was used. `lines` is each row's line in its file.
    `value_labels` has, for the columns of a statistics file, the label of each code.
    `appended` has the first row of each appended file, its word for a line, and its name.

    A table that `steps` made keeps the one from `before` them. `replace` drops both, since they
    would not give the copy's cells.
    """

    name: str
    source: Path | None
    cells: pd.DataFrame
    format: Format
    options: ReadOptions = GUESS
    reading: ReadOptions = GUESS
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    declared: Mapping[str, Declared] = field(default_factory=dict)
    lines: Ints | None = None
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    repairs: frozenset[Repair] = REPAIRS
    appended: tuple[tuple[int, str, str], ...] = ()
    before: Table | None = field(default=None, init=False, repr=False)
    steps: tuple[TableStep, ...] = field(default=(), init=False)
    by_model: bool = field(default=False, init=False, repr=False)
    """Whether the steps are those that a model took for itself."""

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.cells.columns.tolist())

    @property
    def as_read(self) -> Table:
        """The table without any step."""
        return self if self.before is None else self.before.as_read

    @property
    def as_given(self) -> Table:
        """The table without the steps that a model took for itself."""
        return self.before if self.by_model and self.before is not None else self

    @property
    def row_lines(self) -> Ints:
        return np.arange(len(self)) + 1 if self.lines is None else self.lines

    def made_from(self, before: Table, steps: Sequence[TableStep], by_model: bool = False) -> Table:
        made = replace(self)
        vars(made).update(before=before, steps=tuple(steps), by_model=by_model)
        return made

    def resolve(self, name: str) -> str:
        """The column that a user means by `name`, in any letter case or Unicode form."""
        if name in self.cells.columns:
            return name
        found = match_name(name, self.names)
        if found is None:
            others = [sheet for sheet in self.sheets if sheet != self.reading.sheet]
            elsewhere = f"; it may be on another sheet: {listed(others, 12)}" if others else ""
            raise InputError(
                f"{self.name}: no column is called {quoted(name)}; "
                f"the columns are {listed(self.names, 12)}{elsewhere}"
            )
        return found

    def renamed(self, names: Sequence[str] | None) -> Table:
        if names is None or tuple(names) == self.names:
            return self
        return replace(self, cells=self.cells.set_axis(list(names), axis=1))

    def place(self, row: int) -> str:
        """Where a user finds a row, such as "line 12"."""
        number = row + 1 if self.lines is None else self.lines[row]
        for start, word, file in reversed(self.appended):
            if row >= start:
                return f"{word} {number} of {file}"
        return f"{line_word(self.format)} {number}"


def line_word(file_format: Format) -> str:
    return "line" if file_format in ("text", "arff") else "row"


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{name}: has {width:,} columns; the limit is {MAX_COLUMNS:,}")


def unique_names(typed: Sequence[str]) -> tuple[list[str], list[str]]:
    """Column names, with "#3" for an unnamed third and "a (2)" for a second "a"; and notes."""
    wanted = [name or f"#{place}" for place, name in enumerate(typed, 1)]
    taken = set(wanted)
    copies: Counter[str] = Counter()
    names, notes = [], []
    for name in wanted:
        copies[name] += 1
        unique = name
        if copies[name] > 1:
            while (unique := f"{name} ({copies[name]})") in taken:
                copies[name] += 1
            taken.add(unique)
            notes.append(f"{name}: another column has this name, and is called {quoted(unique)}.")
        names.append(unique)
    return names, notes


def header_names(typed: Sequence[str]) -> list[str]:
    """Header cells without padding, and on one line."""
    return [" ".join(clean(name).split()) for name in typed]


def table_from_frame(frame: pd.DataFrame) -> Table:
    """Numeric dtypes are numeric, a Categorical declares its levels, and NaN or None is missing."""
    check_width("the data", frame.shape[1])
    names, notes = unique_names([str(name) for name in frame.columns])
    cells: dict[str, Any] = {}
    declared = {}
    for name, (_, series) in zip(names, frame.items(), strict=True):
        if series.dtype.kind in "iuf":
            plain = isinstance(series.dtype, np.dtype) or not series.hasnans
            cells[name] = series.to_numpy() if plain else series.to_numpy(float, na_value=np.nan)
            declared[name] = Declared("numeric")
            continue
        cells[name] = _as_texts(series)
        if isinstance(series.dtype, pd.CategoricalDtype):
            declared[name] = Declared("categorical", tuple(map(str, series.dtype.categories)))
    table = pd.DataFrame(cells, index=pd.RangeIndex(len(frame)), copy=False)
    reading = ReadOptions(decimal=".", header=True)
    return Table("the data", None, table, "frame", GUESS, reading, (), tuple(notes), declared)


def _as_texts(series: pd.Series[Any]) -> pd.Categorical[str]:
    codes: Array
    values: Any
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, values = series.cat.codes.to_numpy(), series.cat.categories
    else:
        try:
            codes, values = pd.factorize(np.asarray(series.array, dtype=object))
        except TypeError as error:
            raise InputError(f"{series.name}: each cell must be text or a number") from error
    gaps = [""] if len(codes) and codes.min() < 0 else []
    # Distinct values, such as 1 and "1", may share a text. A gap's code, -1, picks the last.
    merged, texts = pd.factorize(np.array([*map(str, values), *gaps], dtype=object))
    return text_column(codes if len(texts) == len(merged) and not gaps else merged[codes], texts)
