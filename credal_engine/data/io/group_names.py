"""Headers of several rows, in which the upper names span groups of columns."""

from collections import Counter
from itertools import pairwise, zip_longest

from credal_engine.data.columns.numbers import is_number
from credal_engine.data.io.other_tables import YEAR
from credal_engine.data.io.survey_headers import names_options
from credal_engine.data.table import header_names
from credal_engine.data.text import MISSING_MARKERS

_MOST_ROWS = 3


def group_names(rows: list[list[str]], start: int) -> tuple[int, int, list[str]] | None:
    """The first row, last row and names of such a header, if row `start` is part of one."""
    for last in reversed(range(start, min(start + _MOST_ROWS, len(rows) - 1))):
        top, names, below = last, header_names(rows[last]), rows[last + 1 :]
        while top and _alike(fuller := _under(header_names(rows[top - 1]), names)) < _alike(names):
            top, names = top - 1, fuller
        if top == last or top > start or names_options(rows[last]):
            continue
        unnamed = (
            row[at : at + 1] for at, name in enumerate(names) if at and not name for row in below
        )
        values = (_is_value(at, text, below) for at, text in enumerate(rows[last]))
        numbers = (_is_value(0, name, []) for name in names)
        if not (any(map(any, unnamed)) or any(values) or any(numbers)):
            return top, last, names
    return None


def _has_span(names: list[str]) -> bool:
    return len(set(names) - {""}) > 1 and any(a and b in ("", a) for a, b in pairwise(names))


def _is_value(place: int, text: str, below: list[list[str]]) -> bool:
    number = is_number(text) and not YEAR.fullmatch(text)
    recurs = (text in row[place : place + 1] for row in below)
    return bool(text) and (number or text in MISSING_MARKERS or any(recurs))


def _alike(names: list[str]) -> int:
    """How many columns these names fail to tell apart."""
    return len(names) - len(set(names) - {""})


def _under(upper: list[str], lower: list[str]) -> list[str]:
    """Names that repeat get their group's, and a column without one takes that above it."""
    uses, names, group = Counter(lower), [], ""
    for own, name in zip_longest(upper, lower, fillvalue=""):
        group = own or (group if name else "")
        repeats = name and uses[name] > 1 and group not in ("", name)
        names.append(f"{group}: {name}" if repeats else name or own)
    return names if _has_span(upper) else lower
