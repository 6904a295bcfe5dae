"""Single cases: their values as text, and copies with a value changed."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, Array
from credal_engine.core.errors import InputError
from credal_engine.data.columns.amounts import amounts_in, split_amount
from credal_engine.data.columns.moments import moment_text, typed_moment
from credal_engine.data.columns.numbers import parse_number
from credal_engine.data.rows import Rows, Variable, word_amounts, word_codes, word_values
from credal_engine.data.text import MISSING_MARKERS, clean, match_name, quoted


def value_text(variable: Variable, value: float) -> str:
    """Empty for a missing value."""
    if variable.kind == "numeric" and not math.isnan(value):
        return moment_text(value) if variable.form else f"{value:.10g}"
    code = word_codes(np.array([value]))[0] if variable.kind == "numeric" else int(value)
    if code != MISSING and not math.isnan(amount := word_amounts(np.array([value], float))[0]):
        return f"{amount:.7g} {variable.levels[code].removeprefix(amounts_in(''))}"
    return "" if code == MISSING else variable.levels[code]


def typed_value(variable: Variable, text: str) -> float:
    """A number or a level's code. A text that is empty or a marker, such as "?", is a gap."""
    text = clean(text)
    if (level := match_name(text, variable.levels)) is not None:
        code = variable.levels.index(level)
        return float(word_values(np.array([code]))[0]) if variable.kind == "numeric" else code
    if text in MISSING_MARKERS:
        return variable.gap
    if variable.form == "date":
        return typed_moment(text)
    if variable.kind == "categorical":
        raise InputError(f"{variable.name}: the model knows no level {quoted(text)}")
    figure, currency, *_ = split_amount(text)
    if amounts_in(currency) in variable.levels:
        code = variable.levels.index(amounts_in(currency))
        return float(word_values(np.array([code]), typed_value(variable, figure))[0])
    pointed, comma = (parse_number(text, mark) for mark in ".,")
    if math.isnan(pointed) and math.isnan(comma):
        raise InputError(f"{variable.name}: {quoted(text)} is not a number")
    if "," in text and not (math.isnan(pointed) or math.isnan(comma)):
        raise InputError(
            f"{variable.name}: {quoted(text)} could be {pointed:.10g} or {comma:.10g}; "
            "type one of these"
        )
    return comma if math.isnan(pointed) else pointed


def with_text(case: Rows, position: int, text: str) -> Rows:
    """Let a column of texts know one more, so that it can be typed in."""
    variable, text = case.variables[position], clean(text)
    if not variable.is_worded or text in MISSING_MARKERS or text in variable.levels:
        return case
    wider = replace(variable, levels=(*variable.levels, text))
    return case.replacing(position, wider, case.values[position])


def varied(case: Rows, changes: Mapping[int, Array | float], copies: int = 1) -> Rows:
    """Copies of a one-row case. `changes` maps a feature's position to its new values."""
    values = tuple(
        np.full(copies, changes.get(position, column[0]), column.dtype)
        for position, column in enumerate(case.values)
    )
    same = case.take(np.zeros(copies, np.intp))
    doubtful = {k: same.doubtful[k] for k in same.doubtful.keys() - changes}
    return Rows(case.variables, values, copies, {}, doubtful, foreign=same.foreign)


def gaps_of(case: Rows) -> list[int]:
    return [position for position in range(len(case.variables)) if case.missing(position)[0]]


def alike(first: Rows, second: Rows) -> bool:
    """Say whether the first case is the second, though it may know more texts."""
    return len(first.variables) == len(second.variables) and all(
        replace(own, levels=own.levels[: len(other.levels) if own.is_worded else None]) == other
        and np.array_equal(first.values[k], second.values[k], equal_nan=True)
        for k, (own, other) in enumerate(zip(first.variables, second.variables, strict=True))
    )
