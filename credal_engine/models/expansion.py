"""From columns to the features that a model reads."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from credal_engine.core.arrays import MISSING, Bools, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.columns.amounts import amounts_in
from credal_engine.data.rows import (
    FEWEST_ROWS_KEPT,
    OTHER,
    Rows,
    Variable,
    word_amounts,
    word_codes,
    word_values,
)
from credal_engine.models.date_features import DateParts
from credal_engine.models.expander import Expander
from credal_engine.models.stored import Stored, folders, nested
from credal_engine.models.text_features import Answers, TextScores

_MOST_LEVELS_KEPT_WHOLE = 20


@dataclass(frozen=True, eq=False)
class Entries(Expander):
    """One more feature, for what a cell holds: a value, one of some `words`, or perhaps a gap."""

    words: tuple[str, ...]
    gaps_tell: bool

    @classmethod
    def fit(cls, data: Rows, column: int, missing: str, job: Job) -> Self | None:
        variable, gaps = data.variables[column], data.missing(column)
        gaps_tell = bool(gaps.any()) and (
            missing == "category" or (missing == "telling" and _tell_the_class(gaps, data))
        )
        words = common_levels(data, column) if variable.kind == "numeric" else ()
        return cls(column, words, gaps_tell) if words or gaps_tell else None

    def apply(self, rows: Rows) -> Rows:
        variable, values = rows.variables[self.column], rows.values[self.column]
        levels = ("a value", *self.words, *["blank"] * self.gaps_tell)
        gap = len(levels) - 1 if self.gaps_tell else MISSING
        if variable.kind == "numeric":
            codes = _recoded(word_codes(values), variable.levels, levels[1:], gap - 1, gap - 1) + 1
            codes[~np.isnan(values)] = 0
        else:
            codes = np.where(values == MISSING, gap, 0).astype(np.int32)
        entry = Variable(f"{variable.name} (entry)", "categorical", levels, source=variable.name)
        return rows.with_columns([entry], [codes])


@dataclass(frozen=True, eq=False)
class Currencies(Expander):
    """One more number for each of the `words` that stand for an amount in another currency."""

    words: tuple[str, ...]

    @classmethod
    def fit(cls, data: Rows, column: int, missing: str, job: Job) -> Self | None:
        words = common_levels(data, column) if data.variables[column].kind == "numeric" else ()
        priced = [word for word in words if word.startswith(amounts_in(""))]
        return cls(column, tuple(priced)) if priced else None

    def apply(self, rows: Rows) -> Rows:
        variable, values = rows.variables[self.column], rows.values[self.column]
        name, amounts = variable.name, word_amounts(values)
        codes = _recoded(word_codes(values), variable.levels, self.words, MISSING)
        return rows.with_columns(
            [Variable(f"{name} ({word})", "numeric", source=name) for word in self.words],
            [np.where(codes == code, amounts, np.nan) for code in range(len(self.words))],
        )


@dataclass(frozen=True, eq=False)
class Pooling(Expander):
    """Of many levels only the common ones stay apart, since a rare one may name a person."""

    levels: tuple[str, ...]

    @classmethod
    def fit(cls, data: Rows, column: int, missing: str, job: Job) -> Self | None:
        has_many = _has_many_levels(data.variables[column])
        return cls(column, kept_levels(data, column)) if has_many else None

    def apply(self, rows: Rows) -> Rows:
        return with_levels(rows, self.column, self.levels)


EXPANDERS: dict[str, type[Expander]] = {
    "entries": Entries,
    "currencies": Currencies,
    "pooling": Pooling,
    "dates": DateParts,
    "answers": Answers,
    "words": TextScores,
}
"""In the order in which they work, under the names that a saved file knows them by."""


@dataclass(frozen=True, eq=False)
class Expansion:
    """An expansion makes a model's features of the columns, and is fitted on its training rows."""

    expanders: tuple[Expander, ...] = ()

    @classmethod
    def fit(cls, data: Rows, missing: str, job: Job = UNWATCHED) -> Expansion:
        data, found = data.labelled(), []
        texts = [k for k, each in enumerate(data.variables) if each.form == "text"]
        for kind in EXPANDERS.values():
            for column in range(len(data.variables)):
                job.check()
                own = job.step(texts.index(column), len(texts)) if column in texts else job
                found.append(kind.fit(data, column, missing, own))
        return cls(tuple(filter(None, found)))

    def features(self, rows: Rows) -> Rows:
        for expander in self.expanders:
            rows = expander.apply(rows)
        return _bare(rows)

    def training_features(self, data: Rows, job: Job = UNWATCHED) -> Rows:
        """Give the features of the very rows that it was fitted on, to train a model."""
        for expander in self.expanders:
            data = expander.apply_in_training(data, job.silent())
        return _bare(data)

    def read(self, rows: Rows, job: Job) -> tuple[Rows, Rows, Floats]:
        """Give the features, the rows with all their doubts, and the variance of reading them."""
        features, variance = replace(rows, flags={}), np.zeros(len(rows))
        for expander in self.expanders:
            features, own = expander.read(features, job.silent())
            variance += own
        doubted = replace(rows, flags=features.flags, doubtful=features.doubtful)
        return _bare(features), doubted, variance

    def variables(self, columns: Sequence[Variable]) -> tuple[Variable, ...]:
        return self.features(Rows.none(columns)).variables

    def store(self) -> Stored:
        names = {kind: name for name, kind in EXPANDERS.items()}
        parts = [(names[type(each)], each.store()) for each in self.expanders]
        arrays = (nested(k, part.arrays) for k, (_, part) in enumerate(parts))
        facts = {"expanders": [[name, part.facts] for name, part in parts]}
        return Stored(facts, {path: array for each in arrays for path, array in each.items()})

    @classmethod
    def restore(cls, stored: Stored) -> Expansion:
        arrays = folders(stored.arrays)
        return cls(
            tuple(
                EXPANDERS[name].restore(Stored(facts, arrays.get(str(k), {})))
                for k, (name, facts) in enumerate(stored.facts["expanders"])
            )
        )


def _bare(rows: Rows) -> Rows:
    variables = (replace(v, levels=()) if v.kind == "numeric" else v for v in rows.variables)
    return replace(rows, variables=tuple(variables), flags={}, doubtful={})


def common_levels(rows: Rows, column: int) -> tuple[str, ...]:
    levels = rows.variables[column].levels
    counts = _level_counts(rows, column) if levels else ()
    return tuple(level for level, n in zip(levels, counts, strict=True) if n >= FEWEST_ROWS_KEPT)


def kept_levels(rows: Rows, column: int) -> tuple[str, ...]:
    """The levels of a column that a model trained on these rows may know by name."""
    variable = rows.variables[column]
    if variable.kind == "numeric":
        return common_levels(rows, column)
    if not _has_many_levels(variable):
        return variable.levels
    counts, common = _level_counts(rows, column), common_levels(rows, column)
    has_rare = bool(((counts > 0) & (counts < FEWEST_ROWS_KEPT)).any())
    return (*common, OTHER) if has_rare and OTHER not in common else common


def with_levels(rows: Rows, column: int, levels: tuple[str, ...]) -> Rows:
    """The column coded by these levels. Any other level joins `OTHER`, or else is a gap."""
    variable, values = rows.variables[column], rows.values[column]
    if variable.levels == levels:
        return rows
    if variable.kind == "numeric":
        codes = _recoded(word_codes(values), variable.levels, levels, MISSING)
        values = np.where(np.isnan(values), word_values(codes), values)
    else:
        other = levels.index(OTHER) if OTHER in levels else MISSING
        values = _recoded(values, variable.levels, levels, other)
    return rows.replacing(column, replace(variable, levels=levels), values)


def _has_many_levels(variable: Variable) -> bool:
    """Levels that the user has put in order are the user's own words, and stay apart."""
    is_open = variable.kind == "categorical" and not (variable.ordered or variable.form)
    return is_open and len(variable.levels) > _MOST_LEVELS_KEPT_WHOLE


def _level_counts(rows: Rows, column: int) -> Ints:
    variable, values = rows.variables[column], rows.values[column]
    codes = word_codes(values) if variable.kind == "numeric" else values.astype(np.intp)
    return np.bincount(codes - MISSING, minlength=len(variable.levels) + 1)[1:]


def _recoded(
    codes: Ints, levels: Sequence[str], wanted: Sequence[str], other: int, gap: int = MISSING
) -> Ints:
    places = {level: place for place, level in enumerate(wanted)}
    # A gap's code, -1, picks the last.
    return np.array([*(places.get(level, other) for level in levels), gap], np.int32)[codes]


def _tell_the_class(gaps: Bools, data: Rows) -> bool:
    """Whether having a gap goes with the class, far beyond chance by the χ² test."""
    weights = data.row_weights
    cases, blank = np.bincount(data.strata, weights), np.bincount(data.strata, weights * gaps)
    cases, blank, share = cases[cases > 0], blank[cases > 0], blank.sum() / cases.sum()
    if not 0 < share < 1 or np.count_nonzero(gaps) < FEWEST_ROWS_KEPT:
        return False
    chi_square = float(((blank - share * cases) ** 2 / cases).sum() / (share * (1 - share)))
    freedom = len(cases) - 1
    return chi_square > freedom + 5 * math.sqrt(2 * freedom) + 10
