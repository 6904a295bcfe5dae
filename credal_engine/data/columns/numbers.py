"""Numbers as people type them. Arrow reads the plain ones, with no Python string for each."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Array, Floats
from credal_engine.data.cells import Strings, holds_any
from credal_engine.data.io.blocks import ahead
from credal_engine.data.text import MISSING_MARKERS

_OTHER_MARK = {".": ",", ",": "."}
_DRESSED = re.compile(
    r"(?P<open>\()?(?P<sign>[+-]?) ?[$€£¥]? ?(?P<inner>-?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]{0,40}[0-9.,])?)(?P<power>[eE][+-]?[0-9]+)?"
    r" ?(?P<unit>[%$€£¥]?)(?(open)\)|(?P<after>-?))"
)
_GROUPED = {
    mark: re.compile(
        rf"(?:[1-9][0-9]{{0,2}}(?:[{other}' ][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}|[0-9]*)(?:[{mark}][0-9]*)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_PLAIN = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-][0-9]{1,2})?")
_SURE_POINT = re.compile(r"-?[0-9]{1,30}\.([0-9]{1,2}|[0-9]{4,30})")
_SIGNS = str.maketrans("−–’", "--'")
_ARROW_READS = r"^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?$"
_MARKERS = pa.array(MISSING_MARKERS)
_SLICE = 50_000

_ENDS = ("9", "8", "7", "9.9", "9.99", "9.999")
_SPELLED = [
    text
    for n in range(1, 10)
    for text in ("8" * n + "8", "7" * n + "7", *("9" * n + end for end in _ENDS))
]
CODES = frozenset({-1.0, -9.0, *(sign * float(text) for text in _SPELLED for sign in (1, -1))})
"""The numbers that people use to say "missing", such as 99 and -999."""


def parse_number(text: str, decimal: str) -> float:
    """NaN unless `text` is a finite number, such as 1,234.5, (3), −3, $4 or 12%."""
    if "_" not in text and _OTHER_MARK[decimal] not in text:
        try:
            value = float(text.replace(decimal, "."))
        except ValueError:
            pass
        else:
            return value if math.isfinite(value) else math.nan
    return _parse_dressed(text, decimal)


def _parse_dressed(text: str, decimal: str) -> float:
    parts = _DRESSED.fullmatch(unicodedata.normalize("NFKC", text).translate(_SIGNS).strip())
    if not parts or not _GROUPED[decimal].fullmatch(parts["digits"]) or parts["digits"] == decimal:
        return math.nan
    digits = re.sub(f"[^0-9{decimal}]", "", parts["digits"]).replace(decimal, ".")
    if digits.count(".") > 1:
        return math.nan
    value = float(digits + (parts["power"] or "")) / (100 if parts["unit"] == "%" else 1)
    negative = parts["open"] or parts["sign"] == "-" or parts["inner"] or parts["after"]
    return (-value if negative else value) if math.isfinite(value) else math.nan


def parse_numbers(texts: Array, decimal: str) -> Floats:
    """`parse_number` for an array of str."""
    return np.array([parse_number(text, decimal) for text in texts], dtype=np.float64)


def other_mark(decimal: str) -> str:
    return _OTHER_MARK[decimal]


def is_number(text: str) -> bool:
    """Whether `text` is a number with either decimal mark."""
    return any(not math.isnan(parse_number(text, mark)) for mark in _OTHER_MARK)


def decimal_evidence(texts: Iterable[str]) -> tuple[str | None, str | None]:
    """The decimal mark that most texts need, and a text such as 1,234 that could have either."""
    votes = dict.fromkeys(_OTHER_MARK, 0)
    ambiguous = None
    for text in texts:
        if _SURE_POINT.fullmatch(text):
            votes["."] += 1
        elif "." in text or "," in text:
            marks = [mark for mark in votes if not math.isnan(parse_number(text, mark))]
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif marks:
                ambiguous = ambiguous or text.strip()
    return (max(votes, key=votes.__getitem__) if any(votes.values()) else None), ambiguous


def marks_thousands(texts: Collection[str]) -> bool:
    """As in 379, 850 and 1.613: each mark has three digits after it, and no hundred has one."""
    whole = {int(text) for text in texts if text.isdecimal() and len(text) < 10}
    # A code such as 999 may stand among any numbers.
    hundreds = sum(number >= 100 and number not in CODES for number in whole)
    return hundreds >= 2 and max(whole) < 1000 and decimal_evidence(texts)[0] is None


def number_text(value: float) -> str:
    """The shortest text of a number: 1, not 1.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def alike_numbers(levels: Iterable[str]) -> list[str]:
    """Those of some levels that are one number, such as 1.1 and 1.10."""
    numbers = {level: level_text(level, ".") for level in levels}
    uses = Counter(numbers.values())
    return [level for level, number in numbers.items() if uses[number] > 1]


def level_text(text: str, decimal: str) -> str:
    """One spelling for 1, 1.0 and 1,0 as a level. Codes such as 007 stay as they are."""
    if text.isdigit() or (decimal == "," and text.count(".") and text.count(",")):
        return text
    pointed = text.replace(decimal, ".").replace("−", "-")
    if not _PLAIN.fullmatch(pointed):
        return text
    digits = format(Decimal(pointed), "f")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def plain_numbers(strings: Strings, decimal: str) -> Floats:
    """What `float` gives for each cell, or NaN where it is not a plain number."""
    numbers = np.empty(len(strings))

    def fill(start: int) -> None:
        numbers[start : start + _SLICE] = _cast(strings[start : start + _SLICE], decimal)

    list(ahead(fill, range(0, len(strings), _SLICE)))
    return numbers


def _cast(strings: Strings, decimal: str) -> Strings:
    """One odd cell fails a cast, so they are blanked, the cheapest to find first."""
    if decimal == ",":
        if holds_any(strings, "."):
            strings = _blanked(strings, pc.match_substring(strings, "."))
        strings = pc.replace_substring(strings, ",", ".")
    with suppress(pa.ArrowInvalid):
        return strings.cast(pa.float64())
    strings = pc.ascii_trim(_blanked(strings, pc.is_in(strings, _MARKERS)), " ")
    with suppress(pa.ArrowInvalid):
        return strings.cast(pa.float64())
    plain = pc.match_substring_regex(strings, _ARROW_READS)
    return _blanked(strings, pc.invert(plain)).cast(pa.float64())


def _blanked(strings: Strings, cells: Strings) -> Strings:
    return pc.if_else(cells, pa.scalar(None, pa.string()), strings)
