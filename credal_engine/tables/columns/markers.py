"""What means "missing" in one column, beyond or against the usual markers."""

import re
from collections.abc import Sequence

import numpy as np

from credal_engine.tables.columns.contents import Contents
from credal_engine.tables.columns.guessing import holds_numbers
from credal_engine.tables.columns.numbers import is_number, number_text
from credal_engine.tables.columns.truth import truth_of
from credal_engine.tables.text import counted, listed

_CODE = re.compile(r"-?(9{2,}(\.9+)?|8{2,}|7{2,}|9+[78])|-9")
_SHORT_CODE = re.compile("[A-Z]{2}|APAC|APJ|EMEA|LATAM|MEA|MENA|ANZ|ROW|ASIA|EUR")
_INFINITE = re.compile(r"[+−-]?(inf(inity)?|∞)", re.IGNORECASE)
_ROWS_SEARCHED = 5_000
_LEAST_CODE_IN_A_TARGET = 999


def own_markers(contents: Contents, is_target: bool) -> tuple[Sequence[str], list[str]]:
    """The markers that this column's values call for, and notes on them."""
    markers, notes = list(contents.listed_markers), []
    if contents.typed and _is_among_codes(contents):
        rows = counted(int(contents.counts[contents.texts == "NA"].sum()), "row")
        if _marks_gaps_elsewhere(contents):
            notes.append(
                f'"NA" counts as missing in {rows}, as in other columns, but may be a code.'
            )
        else:
            markers.remove("NA")
            notes.append(f'"NA" is kept as a level ({rows}), since the others are codes like it.')
    if is_target and (infinite := [*filter(_INFINITE.fullmatch, contents.label_counts)]):
        if all(is_number(label) or label in infinite for label in contents.label_counts):
            markers += infinite
            notes.append(f"{listed(infinite)} is no class, and counts as missing.")
        elif 20 * sum(contents.label_counts[label] for label in infinite) <= contents.filled:
            notes.append(f"{listed(infinite)} is kept as a class, but may be a failed calculation.")
    declared = contents.table.declared.get(contents.name)
    if contents.typed and not (declared and declared.levels) and holds_numbers(contents):
        codes = _far_codes(contents, _LEAST_CODE_IN_A_TARGET if is_target else 0)
        markers += codes
        if codes:
            rows = counted(sum(codes.values()), "row")
            notes.append(
                f"{listed(list(codes))} lies far from the other numbers, so it is taken as a code "
                f"for missing ({rows}); if it is real, change the missing markers."
            )
    return markers, notes


def _is_among_codes(contents: Contents) -> bool:
    """As NA for Namibia among countries, or for North America among regions."""
    others = contents.spread
    alike = sum(_SHORT_CODE.fullmatch(text) is not None for text in others)
    if alike < max(2, 0.8 * len(others)) or any(truth_of(text) for text in others):
        return False
    return "NA" in contents.markers and bool(contents.counts[contents.texts == "NA"].any())


def _marks_gaps_elsewhere(contents: Contents) -> bool:
    """Whether some column of numbers or words has NA too, as R writes it."""
    for _, cells in contents.table.cells.iloc[:_ROWS_SEARCHED].items():
        texts = set(map(str, cells.unique()))
        if "NA" in texts and 2 * sum(map(bool, map(_SHORT_CODE.fullmatch, texts))) <= len(texts):
            return True
    return False


def _far_codes(contents: Contents, least: int) -> dict[str, int]:
    """Numbers such as -999 or 99 that lie far outside the rest, and their rows."""
    if not any(_CODE.fullmatch(number_text(end)) for end in contents.span.ends):
        return {}
    numbers = contents.row_numbers()
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    low, high = 0, len(values)
    while low < high and values[low] < 0 and _CODE.fullmatch(number_text(values[low])):
        low += 1
    while low < high and values[high - 1] > 0 and _CODE.fullmatch(number_text(values[high - 1])):
        high -= 1
    if high - low < 2:
        return {}
    lowest, highest = values[low], values[high - 1]

    def is_far(code: float, count: int) -> bool:
        if code < 0:
            apart = lowest >= 0 or lowest - code > highest - lowest
            return apart and (count > 1 or code <= -99)
        return count > 1 and code > max(3 * highest, 2 * highest - lowest)

    ends = [*range(low), *range(high, len(values))]
    return {
        number_text(values[at]): int(counts[at])
        for at in ends
        if abs(values[at]) >= least and is_far(values[at], counts[at])
    }
