"""Reading a table's cells with columns that are already known, such as a model's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Bools, Ints
from credal_engine.core.errors import InputError
from credal_engine.tables.cells import compact
from credal_engine.tables.columns.column import Column
from credal_engine.tables.columns.contents import Contents
from credal_engine.tables.rows import Rows
from credal_engine.tables.table import Table
from credal_engine.tables.text import fold, listed, match_names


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
        contents = Contents(table, name, column.missing_markers, column.unit)
        if column.scale == "plain" and not column.unit and contents.percent_rows.any():
            contents = Contents(table, name, column.missing_markers, "%")
        encoded = encode(contents, column)
        flags |= _percent_flags(contents, column, encoded)
        if column.kind == "numeric":
            odd, cause = contents.stray_rows, "not a number"
        else:
            odd, cause = encoded == len(column.levels), "unseen level"
        if odd.any():
            encoded[odd] = np.nan if column.kind == "numeric" else MISSING
            flags[f"{column.name}: {cause}"] = odd
        values.append(encoded)
    return Rows(tuple(column.variable for column in features), tuple(values), len(table), flags)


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
    return encode(Contents(table, name, target.missing_markers), target)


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
    if (unknown := np.flatnonzero(codes == unseen)).size:
        keys = [_loosely(level, column.merge_case) for level in column.levels]
        sharing = Counter(keys)
        loose = {key: code for code, key in enumerate(keys) if sharing[key] == 1}
        for value in unknown:
            codes[value] = loose.get(_loosely(contents.labels[value], column.merge_case), unseen)
    return compact(codes, unseen)


def _loosely(label: str, any_case: bool) -> str:
    # A spreadsheet drops the zeros of a code such as 007.
    if label.isdigit():
        return label.lstrip("0")
    return fold(label) if any_case else label
