"""Cells with a meaning of their own: markers of a gap, special values, and yes and no."""

import re
from collections.abc import Collection, Sequence
from itertools import product, takewhile
from typing import Literal

import numpy as np

from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.guessing import holds_numbers
from credal_engine.data.columns.numbers import CODES, is_number, number_text
from credal_engine.data.rows import FEWEST_ROWS_KEPT
from credal_engine.data.text import counted, fold, listed

_SHORT_CODE = re.compile("[A-Z]{2}|APAC|APJ|EMEA|LATAM|MEA|MENA|ANZ|ROW|ASIA|EUR")
_INFINITE = re.compile(r"[+−-]?(inf(inity)?|∞)", re.IGNORECASE)
_PLACEHOLDER = re.compile("[-‐‑‒–—―−－.…_?/]+")
_ROWS_SEARCHED = 5_000
_LEAST_CODE_IN_A_TARGET = 999
_MOST_SPECIAL = 3
"""At each end of a column, as in 97, 98 and 99."""
UNTICKED = "(blank)"
_PAIRS = (
    "1/0 true/false t/f yes/no y/n on/off checked/unchecked wahr/falsch vrai/faux verdadero/falso "
    "verdadeiro/falso vero/falso waar/onwaar sant/falskt prawda/fałsz истина/ложь ja/nein ja/nee "
    f"ja/nej oui/non sí/no sì/no si/no sim/não tak/nie да/нет 是/否 x/{UNTICKED} ✓/✗ ✔/✘ ☑/☐"
)
_YES, _NO = map(set, zip(*(pair.split("/") for pair in _PAIRS.split()), strict=True))
_LEAST_UNTICKED = 0.1


def own_markers(contents: Contents, is_target: bool) -> tuple[Sequence[str], list[str]]:
    """The markers that this column's values call for, and notes on them."""
    markers, notes = list(contents.listed_markers), []
    if contents.typed and _is_among_codes(contents):
        count = int(contents.counts[contents.texts == "NA"].sum())
        rows = counted(count, "row")
        # As a level of a feature it serves either meaning, but a class must be a real one.
        if is_target and (not count or _marks_gaps_elsewhere(contents)):
            doubt = f'"NA" counts as missing in {rows}, as in other columns, but may be a code.'
            notes += [doubt] * bool(count)
        else:
            markers.remove("NA")
            kept = f'"NA" is kept as a level ({rows}), since the others are codes like it.'
            notes += [kept] * bool(count)
    if contents.typed and (placeholders := _placeholders(contents, is_target)):
        markers += placeholders
        notes.append(f"{listed(placeholders)} stands for no value, and counts as missing.")
    if is_target and (infinite := [*filter(_INFINITE.fullmatch, contents.label_counts)]):
        if all(is_number(label) or label in infinite for label in contents.label_counts):
            markers += infinite
            notes.append(f"{listed(infinite)} is no class, and counts as missing.")
        elif 20 * sum(contents.label_counts[label] for label in infinite) <= contents.filled:
            notes.append(f"{listed(infinite)} is kept as a class, but may be a failed calculation.")
    declared = contents.table.declared.get(contents.name)
    if not (declared and declared.levels) and holds_numbers(contents):
        # A feature learns from a common one, whether or not it is a code.
        codes = {
            text: rows
            for text, rows in special_values(contents).items()
            if float(text) in CODES
            and (
                abs(float(text)) >= _LEAST_CODE_IN_A_TARGET
                if is_target
                else rows < FEWEST_ROWS_KEPT
            )
        }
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
    is_coded = alike >= max(2, 0.8 * len(others)) and not all(map(truth_of, others))
    return is_coded and "NA" in contents.markers


def _placeholders(contents: Contents, is_target: bool) -> list[str]:
    """Points, and in a target dashes too, unless there are other signs such as a plus.

    A feature keeps its dash, which may mean none or zero as well as unknown.
    """
    texts = contents.stray_counts if holds_numbers(contents) else contents.label_counts
    signs = [text for text in texts if not any(map(str.isalnum, text))]
    declared = contents.table.declared.get(contents.name)
    if not signs or (declared and declared.levels) or not all(map(_PLACEHOLDER.fullmatch, signs)):
        return []
    # Beside a single other value, it is the opposite of that.
    if len({fold(text) for text in contents.spread if text not in signs}) < 2:
        return []
    return [sign for sign in signs if is_target or not sign.strip(".…")]


def _marks_gaps_elsewhere(contents: Contents) -> bool:
    """Whether some column of numbers or words has NA too, as R writes it."""
    for _, cells in contents.table.cells.iloc[:_ROWS_SEARCHED].items():
        texts = set(map(str, cells.unique()))
        if "NA" in texts and 2 * sum(map(bool, map(_SHORT_CODE.fullmatch, texts))) <= len(texts):
            return True
    return False


def special_values(contents: Contents) -> dict[str, int]:
    """The rows of each number that stands far apart from the rest, and repeats or is a code."""
    numbers = contents.row_numbers()

    def is_notable(value: float, rows: int) -> bool:
        is_plain_code = value in CODES and (
            value <= -99 or value >= 999 or (rows > 1 and value != -1)
        )
        return rows >= FEWEST_ROWS_KEPT or is_plain_code

    if contents.span.size_up_to(3) < 3 or not any(
        is_notable(end, int((numbers == end).sum())) for end in contents.span.ends
    ):
        return {}
    # Sorting is slow, and the first numbers mostly show that neither end stands apart.
    inner, (low, high) = contents.span.first[_MOST_SPECIAL:-_MOST_SPECIAL], contents.span.ends
    near = len(inner) and max(inner[0] - low, high - inner[-1]) <= 2 * (inner[-1] - inner[0])
    if near and not (low < 0 and low in CODES):
        return {}
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)

    def notable_run(places: range) -> int:
        run = takewhile(lambda at: is_notable(values[at], counts[at]), places[:_MOST_SPECIAL])
        return len(list(run))

    every = range(len(values))
    cuts = product(range(notable_run(every) + 1), range(notable_run(every[::-1]) + 1))
    for below, above in sorted(cuts, key=sum, reverse=True):
        rest = values[below : len(values) - above]
        apart = np.r_[values[:below], values[len(values) - above :]]
        if len(rest) < (2 if CODES.issuperset(apart) else 3):
            continue
        reach = 2 * (rest[-1] - rest[0])
        # Among many counts or amounts, a negative code is no quantity, however near it is.
        is_sign = (
            len(rest) > 10 and rest[0] >= 0 and all(v < 0 and v in CODES for v in values[:below])
        )
        low_apart = not below or is_sign or rest[0] - values[below - 1] > reach
        if low_apart and (not above or values[-above] - rest[-1] > reach):
            places = (*every[:below], *every[len(values) - above :])
            return {number_text(values[at]): int(counts[at]) for at in places}
    return {}


def truth_of(label: str) -> Literal["yes", "no"] | None:
    word = fold(label)
    return "yes" if word in _YES else "no" if word in _NO else None


def yes_and_no(levels: Collection[str]) -> dict[str, str]:
    """The level for each truth, if there are just these two."""
    found = {
        truth: level
        for level in levels
        if (truth := truth_of(level) or ("yes" if UNTICKED in levels else None))
    }
    return dict(found.items()) if len(found) == len(levels) == 2 else {}


def is_tick_box(name: str, labels: Collection[str], ticked: int, blank: int) -> bool:
    """One value or nothing. A constant with a few gaps is not one."""
    if not blank or not 0 < len(labels) < 4 or len(set(map(fold, labels))) > 1:
        return False
    label = fold(next(iter(labels)))
    if truth_of(label) == "yes" or (len(label) > 2 and label in fold(name)):
        return True
    worded = any(map(str.isalpha, label)) and truth_of(label) is None
    return worded and ticked > 1 and blank >= max(2, _LEAST_UNTICKED * (ticked + blank))
