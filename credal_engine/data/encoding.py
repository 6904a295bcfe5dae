"""Reading a table's cells with columns that are already known, such as a model's."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.data.cells import compact
from credal_engine.data.columns.amounts import LONG_CLOCK, SHORT_CLOCK, amounts_in
from credal_engine.data.columns.column import Column, Notation
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.markers import UNTICKED, truth_of, yes_and_no
from credal_engine.data.columns.moments import moments_of
from credal_engine.data.columns.numbers import other_mark
from credal_engine.data.columns.spellings import level_key
from credal_engine.data.label_sets import possible_classes
from credal_engine.data.rows import OTHER, Doubtful, Rows, word_codes, word_values
from credal_engine.data.table import Table
from credal_engine.data.text import absent_names, found_names, listed, match_name, match_names

UNSEEN_LEVEL, NOT_A_NUMBER, LIMIT = "unseen level", "not a number", "only a limit"

RENAMED = "a rare or unseen level, of which there are far more than in training"
EITHER_MARK = "may have a decimal or a thousands mark, unlike the training data"

NOT_A_DATE, EITHER_FIRST = "not a date", "the day or the month may come first"
_LEEWAY = 3
_Flags = dict[str, Bools]


def encode_rows(
    table: Table,
    features: Sequence[Column],
    sample: Table | None = None,
    renamed: Collection[int] = (),
) -> Rows:
    """A cell that cannot be taken at its word is flagged, and doubtful with no values to try yet.

    A `sample` of the whole file settles each column's decimal mark, for a table that is a chunk.
    In the features at the places `renamed`, an unseen level does not join the rare ones.
    """
    values, variables = [], [column.variable for column in features]
    flags: dict[str, Bools] = {}
    doubtful = {}
    encoded: Array
    for position, name in enumerate(names_in(table, features)):
        column = features[position]
        contents = _contents(table, name, column)
        guide = contents if sample is None or sample is table else _contents(sample, name, column)
        if column.kind == "numeric":
            encoded, noted, doubted = _numbers(contents, column, guide)
        elif column.kind == "date":
            encoded, noted, doubted = _dates(contents, column, guide)
        elif variables[position].is_worded:
            levels, encoded = contents.own_levels
            variables[position], noted, doubted = (
                replace(variables[position], levels=levels),
                {},
                {},
            )
        else:
            encoded, noted = encode(contents, column), {}
            doubted = {UNSEEN_LEVEL: encoded == len(column.levels)}
            if position in renamed:
                doubted[RENAMED] = encoded == column.levels.index(OTHER)
        doubted = {cause: rows for cause, rows in doubted.items() if rows.any()}
        flags |= {
            f"{column.name}: {cause}": rows
            for cause, rows in (noted | doubted).items()
            if rows.any()
        }
        if doubted:
            limits = contents.limits(doubted[LIMIT]) if LIMIT in doubted else None
            for cause in doubted.keys() - {LIMIT}:
                gap = np.array(column.variable.gap, encoded.dtype)
                encoded = np.where(doubted[cause], gap, encoded)
            cells = np.asarray(np.any(list(doubted.values()), axis=0))
            doubtful[position] = Doubtful(cells, encoded[:0], np.empty(0), limits=limits)
        values.append(encoded)
    return Rows(tuple(variables), tuple(values), len(table), flags, doubtful)


def names_in(table: Table, features: Sequence[Column]) -> list[str]:
    """What the table calls each of these columns."""
    wanted = [column.name for column in features]
    if absent := absent_names(wanted, table.names):
        noun = "column" if len(absent) == 1 else "columns"
        raise InputError(f"{table.name}: lacks the {noun} {listed(absent, 12)} that the model uses")
    return found_names(wanted, table.names)


def _contents(table: Table, name: str, column: Column) -> Contents:
    contents = Contents(table, name, column.missing_markers, column)
    if column.scale == "plain" and not column.unit and contents.percent_rows.any():
        return Contents(table, name, column.missing_markers, replace(column, unit="%"))
    return contents


def _numbers(contents: Contents, column: Column, guide: Contents) -> tuple[Floats, _Flags, _Flags]:
    """A column's numbers, the rows that get a note, and the rows that are doubtful."""
    mark, remark = _fitting_mark(guide, column.notation)
    contents = _with_mark(contents, mark)
    noted: _Flags = {}
    numbers = encode(contents, column)
    doubted = _sign_flags(contents, column)
    if remark:
        rows = _differing(contents, _with_mark(contents, other_mark(mark)))
        (doubted if remark == EITHER_MARK else noted)[remark] = rows
    if column.notation.clocks == (SHORT_CLOCK,) and LONG_CLOCK in contents.signs("clock"):
        long = contents.signs("clock")[LONG_CLOCK]
        if step := _fitting_step(guide, column.notation):
            numbers = np.where(long, numbers / step, numbers)
        else:
            doubted["may be like the training data's 0:00 in hours or in minutes"] = long
    strays = contents.stray_rows & ~_read_truths(contents, column, numbers)
    doubted[NOT_A_NUMBER] = strays & (word_codes(numbers) == MISSING) if column.levels else strays
    # Where a number and the training data differ by a percent sign, its scale is a guess.
    if contents.unit != column.unit:
        noted["read without its % sign"] = contents.percent_rows & ~np.isnan(numbers)
    elif column.scale == "percent":
        doubted["no % sign, so over 100%"] = ~contents.percent_rows & (np.abs(numbers) > 1)
    return numbers, noted, doubted


def _dates(contents: Contents, column: Column, guide: Contents) -> tuple[Floats, _Flags, _Flags]:
    """As `_numbers`. Day and month come as in training, unless the file shows otherwise."""
    trained = column.notation.day_order
    orders = moments_of(guide, trained).orders
    own = moments_of(contents, orders[0] or trained)
    doubted = {NOT_A_DATE: own.strays}
    if len(orders) > 1 and not trained:
        doubted[EITHER_FIRST] = np.abs(own.seconds - moments_of(contents, orders[1]).seconds) > 0
    return own.seconds, {}, doubted


def _with_mark(contents: Contents, mark: str) -> Contents:
    if not contents.typed or contents.decimal == mark:
        return contents
    other = Contents(contents.table, contents.name, contents.listed_markers, contents.known)
    other.decimal = mark
    return other


def _differing(one: Contents, other: Contents) -> Bools:
    return np.abs(one.row_numbers() - other.row_numbers()) > 0


def _fitting_mark(contents: Contents, notation: Notation) -> tuple[str, str]:
    """Where only numbers such as 86.036 show the mark, the training numbers' size decides.

    Gives the mark, and any note for the rows that it bears on.
    """
    shown, ambiguous = contents.evidence if contents.table.format == "text" else (None, None)
    if shown or not ambiguous or not notation.sizes:
        return contents.decimal, ""
    other = _with_mark(contents, other_mark(contents.decimal))
    rows = _differing(contents, other)
    fits, other_fits = (
        2 * _fitting(each.row_numbers()[rows], notation) > rows.sum() for each in (contents, other)
    )
    if other_fits and (not fits or (notation.whole and contents.decimal in ambiguous)):
        name = {".": "point", ",": "comma"}[other.decimal]
        return other.decimal, f"read with a decimal {name}, to fit the training data"
    unlike = other_fits and notation.decimal == other.decimal and not notation.whole
    return contents.decimal, EITHER_MARK if unlike else ""


def _fitting(numbers: Floats, notation: Notation) -> int:
    """How many are about as large as the training numbers."""
    (low, high), sizes = notation.sizes or (0, 0), np.abs(numbers)
    return int(np.sum((low / _LEEWAY <= sizes) & (sizes <= high * _LEEWAY)))


def _fitting_step(contents: Contents, notation: Notation) -> float | None:
    """60 if the training data's 14:30 seems to be 14:30:00 here, or 1 if it is 0:14:30."""
    seconds = contents.row_numbers()[contents.signs("clock").get(LONG_CLOCK, slice(0))]
    by_minutes, by_seconds = _fitting(seconds / 60, notation), _fitting(seconds, notation)
    return None if by_minutes == by_seconds else 60 if by_minutes > by_seconds else 1


def _sign_flags(contents: Contents, column: Column) -> _Flags:
    notation = column.notation
    trained = " or ".join(notation.currencies)
    flags = {
        f"in {sign}, where the training data had {trained}": rows
        for sign, rows in contents.signs("currency").items()
        if trained and sign not in notation.currencies and amounts_in(sign) not in column.levels
    }
    if notation.factors and "" not in notation.factors:
        worded = np.any([*contents.signs("word").values()], axis=0)
        flags["no unit, where training had several"] = ~worded & (abs(contents.row_numbers()) > 0)
    if limited := [rows for side, rows in contents.signs("limit").items() if side != "="]:
        flags[LIMIT] = np.any(limited, axis=0) & ~np.isin(contents.row_numbers(), notation.limits)
    if notation.clocks:
        unlike = ~np.isnan(contents.row_numbers())
        for form, rows in contents.signs("clock").items():
            unlike &= ~rows | (form not in (*notation.clocks, LONG_CLOCK))
        flags[f"not written like the training data's {notation.clocks[0]}"] = unlike
    return flags


def _read_truths(contents: Contents, column: Column, numbers: Array) -> Bools:
    """Fill in TRUE and FALSE where the training numbers were 1 and 0. Gives those rows."""
    rows = np.zeros(len(numbers), dtype=np.bool_)
    if column.notation.sizes == (1, 1) and contents.stray_rows.any():
        truths = np.array([truth_of(text) or "" for text in contents.texts])[contents.codes]
        rows = contents.stray_rows & (truths != "")
        numbers[rows] = truths[rows] == "yes"
    return rows


def encode_labels(table: Table, target: Column, sample: Table | None = None) -> Ints | None:
    """None without such a column. A class that the model never saw has the code `len(levels)`.

    A tick box with no tick, here or in the `sample` of the whole file, is yet to be filled in.
    """
    if (name := match_name(target.name, table.names)) is None:
        return None
    own, whole = (
        Contents(each, name, target.missing_markers, target) for each in (table, sample or table)
    )
    unfilled = UNTICKED in target.levels and not (own.filled or whole.filled)
    return np.full(len(table), MISSING, np.int16) if unfilled else encode(own, target)


def encode_sets(table: Table, targets: Sequence[Column]) -> dict[str, Bools]:
    """Give rows × classes for each of these targets that has labels such as A|B in the table."""
    found = {}
    for target, name in zip(
        targets, match_names([t.name for t in targets], table.names), strict=True
    ):
        if name is None:
            continue
        contents = Contents(table, name, target.missing_markers, target)
        possible = possible_classes(list(contents.labels), target.levels)
        possible[_level_codes(contents, target) != MISSING] = False
        if possible.any():
            found[target.name] = possible[contents.codes]
    return found


def unseen_classes(table: Table, target: Column) -> dict[str, int]:
    """The labels of a table that are none of the target's classes, and their rows."""
    if (name := match_name(target.name, table.names)) is None:
        return {}
    contents = Contents(table, name, target.missing_markers, target)
    return contents.tally(encode(contents, target) == len(target.levels))


def encode(contents: Contents, column: Column) -> Array:
    """Each row's number or level code."""
    if column.kind == "date":
        return moments_of(contents, column.notation.day_order).seconds
    if column.variable.is_worded:
        return contents.own_levels[1]
    if column.kind == "numeric":
        return _with_levels(contents, column)
    return _level_codes(contents, column).take(contents.codes)


def _with_levels(contents: Contents, column: Column) -> Floats:
    """The numbers on the column's own scale. An amount in another currency goes with its level."""
    numbers, own = contents.row_numbers(), column.notation.currencies
    others = [rows for sign, rows in contents.signs("currency").items() if own and sign not in own]
    if not column.levels and not others:
        return numbers
    codes, foreign = contents.level_codes(column.levels), np.any(others, axis=0)
    words = word_values(codes, np.where(foreign & (codes != MISSING), numbers, np.nan))
    return np.where((codes != MISSING) | foreign, words, numbers)


def _level_codes(contents: Contents, column: Column) -> Ints:
    """The code of each distinct value, with `len(levels)` for one that is unseen."""
    unseen = len(column.levels)
    known = {level: code for code, level in enumerate(column.levels)}
    known |= {stray: known[level] for stray, level in column.spellings.items()} | {"": MISSING}
    codes = np.array([known.get(label, unseen) for label in contents.labels], dtype=np.int64)
    # A level such as 4.10 is matched as typed, before it is read as a number.
    typed = {**known, "": known.get(UNTICKED, MISSING)}
    filled = np.flatnonzero(~contents.marked | (contents.texts == ""))
    codes[filled] = [typed.get(contents.texts[value], codes[value]) for value in filled]
    if (unknown := np.flatnonzero(codes == unseen)).size:
        keys = [_loosely(level, column.merge_case) for level in column.levels]
        sharing = Counter(keys)
        loose = {key: code for code, key in enumerate(keys) if sharing[key] == 1}
        truths = yes_and_no(column.levels)
        other = known.get(OTHER, unseen) if column.role == "feature" else unseen
        for value in unknown:
            label = contents.labels[value]
            same = truths.get(truth_of(label) or "") if truths else None
            codes[value] = loose.get(
                _loosely(label, column.merge_case), known[same] if same else other
            )
    if column.role == "target" and (unknown := np.flatnonzero(codes == unseen)).size:
        sets = possible_classes([contents.labels[value] for value in unknown], column.levels)
        codes[unknown[sets.any(axis=1)]] = MISSING
    return compact(codes, unseen)


def _loosely(label: str, any_case: bool) -> str:
    # A spreadsheet drops the zeros of a code such as 007.
    if label.isdigit():
        return label.lstrip("0")
    return level_key(label) if any_case else label
