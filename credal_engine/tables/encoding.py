"""Reading a table's cells with columns that are already known, such as a model's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Bools, Ints
from credal_engine.core.errors import InputError
from credal_engine.tables.cells import compact
from credal_engine.tables.columns.column import Column, Notation
from credal_engine.tables.columns.contents import Contents
from credal_engine.tables.columns.numbers import other_mark
from credal_engine.tables.columns.truth import UNTICKED, truth_of, yes_and_no
from credal_engine.tables.rows import Rows
from credal_engine.tables.table import Table
from credal_engine.tables.text import fold, listed, match_names

_LEEWAY = 3


def encode_rows(table: Table, features: Sequence[Column]) -> Rows:
    """An unseen level, or a word among numbers, is missing and flagged."""
    names = match_names([column.name for column in features], table.names)
    absent = [column.name for column, name in zip(features, names, strict=True) if name is None]
    if absent:
        noun = "column" if len(absent) == 1 else "columns"
        raise InputError(f"{table.name}: lacks the {noun} {listed(absent, 12)} that the model uses")
    values = []
    flags: dict[str, Bools] = {}
    for column, name in zip(features, filter(None, names), strict=True):
        contents = Contents(table, name, column.missing_markers, column)
        if column.scale == "plain" and not column.unit and contents.percent_rows.any():
            contents = Contents(table, name, column.missing_markers, replace(column, unit="%"))
        doubts: dict[str, Bools] = {}
        if column.kind == "numeric" and column.notation:
            contents, doubts = _with_fitting_mark(contents, column.notation)
            doubts |= _sign_flags(contents, column.notation)
        encoded = encode(contents, column)
        flags |= {f"{column.name}: {cause}": rows for cause, rows in doubts.items() if rows.any()}
        flags |= _percent_flags(contents, column, encoded)
        if column.kind == "numeric":
            odd, cause = (
                contents.stray_rows & ~_read_truths(contents, column, encoded),
                "not a number",
            )
        else:
            odd, cause = encoded == len(column.levels), "unseen level"
        if odd.any():
            encoded[odd] = np.nan if column.kind == "numeric" else MISSING
            flags[f"{column.name}: {cause}"] = odd
        values.append(encoded)
    return Rows(tuple(column.variable for column in features), tuple(values), len(table), flags)


def _with_fitting_mark(contents: Contents, notation: Notation) -> tuple[Contents, dict[str, Bools]]:
    """Where only numbers such as 86.036 show the mark, the training numbers' size decides."""
    shown, ambiguous = contents.evidence if contents.table.format == "text" else (None, None)
    if shown or not ambiguous or not notation.sizes:
        return contents, {}
    other = Contents(contents.table, contents.name, contents.listed_markers, contents.known)
    other.decimal = other_mark(contents.decimal)
    rows = np.abs(contents.row_numbers() - other.row_numbers()) > 0
    low, high = notation.sizes[0] / _LEEWAY, notation.sizes[1] * _LEEWAY
    sizes = [np.abs(each.row_numbers()[rows]) for each in (contents, other)]
    fits, other_fits = (2 * np.sum((low <= each) & (each <= high)) > len(each) for each in sizes)
    marks = {".": "point", ",": "comma"}
    if other_fits and not fits:
        return other, {
            f"read with a decimal {marks[other.decimal]}, to fit the training data": rows
        }
    if other_fits and notation.decimal == other.decimal:
        return contents, {
            f"read with a decimal {marks[contents.decimal]}, unlike the training data": rows
        }
    return contents, {}


def _sign_flags(contents: Contents, notation: Notation) -> dict[str, Bools]:
    trained = " or ".join(notation.currencies) or "no currency"
    flags = {
        f"in {sign}, where the training data had {trained}": rows
        for sign, rows in contents.signs("currency").items()
        if sign not in notation.currencies
    }
    if notation.clocks:
        unlike = ~np.isnan(contents.row_numbers())
        for form, rows in contents.signs("clock").items():
            unlike &= ~rows | (form not in notation.clocks)
        flags[f"not written like the training data's {notation.clocks[0]}"] = unlike
    return flags


def _read_truths(contents: Contents, column: Column, numbers: Array) -> Bools:
    """Fill in TRUE and FALSE where the training numbers were 1 and 0. Gives those rows."""
    rows = np.zeros(len(numbers), dtype=np.bool_)
    if column.notation and column.notation.sizes == (1, 1) and contents.stray_rows.any():
        truths = np.array([truth_of(text) or "" for text in contents.texts])[contents.codes]
        rows = contents.stray_rows & (truths != "")
        numbers[rows] = truths[rows] == "yes"
    return rows


def _percent_flags(contents: Contents, column: Column, numbers: Array) -> dict[str, Bools]:
    """Where a number and the training data differ by a percent sign, its scale is a guess."""
    if contents.unit != column.unit:
        rows, cause = contents.percent_rows & ~np.isnan(numbers), "read without its % sign"
    elif column.scale == "percent":
        rows, cause = ~contents.percent_rows & (np.abs(numbers) > 1), "no % sign, so over 100%"
    else:
        return {}
    return {f"{column.name}: {cause}": rows} if rows.any() else {}


def encode_labels(table: Table, target: Column) -> Ints | None:
    """None without such a column. A class that the model never saw has the code `len(levels)`."""
    (name,) = match_names([target.name], table.names)
    if name is None:
        return None
    return encode(Contents(table, name, target.missing_markers, target), target)


def unseen_classes(table: Table, target: Column) -> dict[str, int]:
    """The labels of a table that are none of the target's classes, and their rows."""
    (name,) = match_names([target.name], table.names)
    if name is None:
        return {}
    contents = Contents(table, name, target.missing_markers, target)
    return contents.tally(encode(contents, target) == len(target.levels))


def encode(contents: Contents, column: Column) -> Array:
    """Each row's number or level code."""
    if column.kind == "numeric":
        return contents.row_numbers()
    return _level_codes(contents, column).take(contents.codes)


def _level_codes(contents: Contents, column: Column) -> Ints:
    """The code of each distinct value, with `len(levels)` for one that is unseen."""
    unseen = len(column.levels)
    known = {level: code for code, level in enumerate(column.levels)}
    known |= {stray: known[level] for stray, level in column.spellings.items()} | {"": MISSING}
    codes = np.array([known.get(label, unseen) for label in contents.labels], dtype=np.int64)
    if column.notation:
        # A level such as 4.10 is matched as typed, before it is read as a number.
        typed = {**known, "": known.get(UNTICKED, MISSING)}
        filled = np.flatnonzero(~contents.marked | (contents.texts == ""))
        codes[filled] = [typed.get(contents.texts[value], codes[value]) for value in filled]
    if (unknown := np.flatnonzero(codes == unseen)).size:
        keys = [_loosely(level, column.merge_case) for level in column.levels]
        sharing = Counter(keys)
        loose = {key: code for code, key in enumerate(keys) if sharing[key] == 1}
        truths = yes_and_no(column.levels) if column.notation else {}
        for value in unknown:
            label = contents.labels[value]
            same = truths.get(truth_of(label) or "") if truths else None
            codes[value] = loose.get(
                _loosely(label, column.merge_case), known[same] if same else unseen
            )
    return compact(codes, unseen)


def _loosely(label: str, any_case: bool) -> str:
    # A spreadsheet drops the zeros of a code such as 007.
    if label.isdigit():
        return label.lstrip("0")
    return fold(label) if any_case else label
