"""Finding the header and the first row of data among the first records of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np

from credal_engine.core.errors import InputError
from credal_engine.data.columns.numbers import is_number, parse_number
from credal_engine.data.io.blocks import Record, Request
from credal_engine.data.io.other_tables import YEAR, Pattern
from credal_engine.data.table import check_width, header_names
from credal_engine.data.text import MISSING_MARKERS, clean, counted, fold, quoted

HEAD_RECORDS = 200
_COLUMNS_EXAMINED = 300
_MOST_TITLE_ROWS = 50
_UNIT = re.compile(r"[(\[].*[)\]]")
_MOST_NAME_ROWS = 3
_MOST_ROWS = 3
_QUALTRICS = re.compile(r'\{\s*["\']ImportId["\']\s*:')
_SURVEY_MONKEY = {"response", "open-ended response"}
_HASHTAG = re.compile(r"#[a-z]\w*( ?\+\w+)*")
_TYPE = re.compile(
    "string|text|character|numeric|number|integer|int|float|double|date|datetime|time|boolean"
    "|logical|factor|nominal|ordinal|categorical|continuous|discrete|class|meta"
)


@dataclass(frozen=True)
class Layout:
    """`header` is "" for an unnamed column. Rows of data start at `first_line`."""

    header: list[str]
    has_header: bool
    skip_rows: int
    first_line: int
    notes: list[str]


def find_layout(request: Request, head: Sequence[Record]) -> Layout:
    """`head` holds the file's first records, after any that the user said to skip."""
    name, options, expected = request.path.name, request.options, request.expected
    records = [record for record in head if any(map(clean, record.cells))]
    if not records:
        after = f" after skipping {counted(options.skip_rows, 'row')}" if options.skip_rows else ""
        raise InputError(f"{name}: is empty{after}")
    check_width(name, max(len(record.cells) for record in records))
    grid = _Grid(records)
    named = _row_of_names(records, expected)
    cells = [record.cells for record in records]
    survey = "survey rows" in request.repairs and options.header is not False
    opens_survey = (
        survey and sum(map(bool, cells[0])) > 1 and extra_header_rows(cells[0], cells[1:])
    )
    if options.skip_rows is not None or opens_survey:
        start = 0
    else:
        start = _below_details(records) or grid.first_table_row() if named is None else named
    has_header, notes = options.header, []
    stacked = "group names" in request.repairs and has_header is not False and not opens_survey
    start, last, names = (stacked and group_names(cells, start)) or (start, start, cells[start])
    if last > start:
        has_header = True
        notes.append(f"The header has {last - start + 1} rows, which name the columns together.")
    if has_header is None:
        numbered = bool(expected) and all(re.fullmatch(r"#\d+", each) for each in expected)
        has_header = (
            bool(opens_survey) or named == start or (not numbered and grid.is_header(start))
        )

    if start:
        title = quoted(" ".join(records[0].cells))
        notes.append(f"Skipped {counted(start, 'row')} above the table, starting with {title}.")
    first = last + has_header
    if has_header and survey and (extra := extra_header_rows(names, cells[first:])):
        names = with_options(names, cells[first]) if names_options(cells[first]) else names
        text = quoted(" ".join(cells[first]))
        notes.append(f"Skipped {counted(extra, 'more header row')}, starting with {text}.")
        first += extra
    elif has_header and grid.is_units(first):
        units = quoted(" ".join(records[first].cells))
        notes.append(f"Skipped the row below the header, which seems to hold units: {units}.")
        first += 1
    if has_header:
        header = _header(names, records[first:])
    else:
        header = [""] * max(len(records[start].cells), _usual_width(records[start:]))
        if options.header is None:
            notes.append("The first row looks like data, so the columns are called #1, #2, …")
    first_line = records[first].line if first < len(records) else head[-1].line + 1
    return Layout(header, has_header, records[start].line - 1, first_line, notes)


def _below_details(records: Sequence[Record]) -> int:
    """The header of a table that a gap parts from a much shorter one above it, or else 0."""
    for gap in reversed(range(1, min(len(records) // 3 + 1, _MOST_TITLE_ROWS))):
        line, cells = records[gap - 1]
        if records[gap].line > line + 1 + "".join(cells).count("\n"):
            start = gap + _Grid(records[gap:]).first_table_row()
            names, *body = (record.cells for record in records[start:])
            repeated = any(record.cells == names for record in records[:gap])
            units = all(_UNIT.fullmatch(name) for name in names if name)
            if body and not repeated and not units and Pattern(body).names_in(names) > 1:
                return start
    return 0


def _usual_width(records: Sequence[Record]) -> int:
    return Counter(len(record.cells) for record in records).most_common(1)[0][0]


def _header(typed: list[str], body: Sequence[Record]) -> list[str]:
    header = header_names(typed)
    # R writes row names with no heading over them. A faulty line is reported where it is.
    named = [row.cells for row in body if len(row.cells) == len(header) + 1]
    unique = len({row[0] for row in named}) == len(named) > max(len(body) / 2, 1)
    if unique and any(row[-1].strip() for row in named):
        return ["", *header]
    return header


def _row_of_names(records: Sequence[Record], expected: Sequence[str]) -> int | None:
    """The first row that holds at least half of the expected names."""
    if not expected:
        return None
    wanted = set(map(fold, expected))
    hits = [len(wanted & set(map(fold, row.cells))) for row in records[:_MOST_TITLE_ROWS]]
    return hits.index(max(hits)) if 2 * max(hits) >= len(wanted) else None


class _Grid:
    """The first rows, with missing markers blanked, and the columns that hold numbers."""

    def __init__(self, records: Sequence[Record]) -> None:
        width = min(max(len(record.cells) for record in records), _COLUMNS_EXAMINED)
        typed = [([*map(clean, row.cells[:width])] + [""] * width)[:width] for row in records]
        self.filled = [sum(map(bool, row)) for row in typed]
        self.rows = [["" if cell in MISSING_MARKERS else cell for cell in row] for row in typed]
        self.used = max(sorted(self.filled)[len(self.filled) * 3 // 4], 1)
        self.numeric = set()
        for place, column in enumerate(zip(*self.rows[len(self.rows) // 2 :], strict=True)):
            cells = [cell for cell in column if cell][-30:]
            if cells and sum(map(is_number, cells)) > 0.6 * len(cells):
                self.numeric.add(place)

    def _numbers_and_words(self, row: int) -> tuple[int, int]:
        cells = [self.rows[row][place] for place in self.numeric if self.rows[row][place]]
        numbers = sum(map(is_number, cells))
        return numbers, len(cells) - numbers

    def _is_wordy(self, row: int) -> bool:
        numbers, words = self._numbers_and_words(row)
        return words > 0 and numbers == 0

    def first_table_row(self) -> int:
        """The first row that is not a title, a detail of the export or a row of group names."""
        last = len(self.rows) - 1
        for row in range(min(last + 1, _MOST_TITLE_ROWS)):
            fuller_below = row < last and self.filled[row + 1] > self.filled[row]
            if fuller_below and self._is_wordy(row + 1) and self.filled[row + 1] >= self.used:
                continue
            unnamed_index = not self.rows[row][0] and self.filled[row] == self.used - 1
            if self.filled[row] > 0.6 * self.used or unnamed_index:
                if row == 0 or self.is_header(row) or max(self.filled[:row]) == 1:
                    return row
                break
        return 0

    def is_header(self, row: int) -> bool:
        cells = self.rows[row]
        below = [other for other in self.rows[row + 1 :] if other != cells]
        if not below:
            return not any(map(is_number, cells))
        numbers, words = self._numbers_and_words(row)
        recurring = novel = 0
        for place, cell in enumerate(cells):
            if cell and place not in self.numeric:
                column = [other[place] for other in below]
                recurring += cell in column
                novel += cell not in column and 2 * len(set(column)) <= len(column)
        if not recurring and self._numbers_are_names(cells, below, bool(words or novel)):
            return True
        if not numbers and (words or novel) and len(set(cells)) == len(cells):
            return True
        against = numbers + recurring
        return not against or 2 * words + novel > against

    def _numbers_are_names(self, cells: list[str], below: list[list[str]], hinted: bool) -> bool:
        """As years or wavelengths are. `hinted` says that the row's words are like names."""
        places = [at for at in sorted(self.numeric) if is_number(cells[at])]
        if len(places) < 2:
            return False
        values = np.array([[_number(row[at]) for at in places] for row in (cells, *below)])
        own, others, steps = values[0], values[1:], np.diff(values).round(6)
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        far = len(others) > 9 and np.all((own > 2 * high - low) | (own < 2 * low - high))
        runs = np.abs(np.sign(steps).sum(axis=1)) == len(own) - 1
        even = runs & (steps == steps[:, :1]).all(axis=1)
        counts = even[0] and steps[0, 0] == 1 and (own[0] == 0 or len(own) > 4)
        odd = len(own) > 2 and any(each[0] and each[1:].mean() <= 0.25 for each in (runs, even))
        return bool((hinted and (far or odd)) or (odd and (far or counts)))

    def is_units(self, row: int) -> bool:
        """Words over all the numeric columns, and little else, in the row below the header."""
        if row >= len(self.rows) - 1 or not self._is_wordy(row):
            return False
        others = [
            (place, cell)
            for place, cell in enumerate(self.rows[row])
            if cell and place not in self.numeric and not _UNIT.fullmatch(cell)
        ]
        recurs = any(cell == later[at] for at, cell in others for later in self.rows[row + 1 :])
        bracketed = all(_UNIT.fullmatch(cell) for cell in self.rows[row] if cell)
        return bracketed or (self._numbers_and_words(row)[1] > 1 and not recurs)


def _number(text: str) -> float:
    return parse_number(text.replace(",", "."), ".")


def group_names(rows: list[list[str]], start: int) -> tuple[int, int, list[str]] | None:
    """The first row, last row and names of such a header, if row `start` is part of one."""
    for last in reversed(range(start, min(start + _MOST_NAME_ROWS, len(rows) - 1))):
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


def extra_header_rows(header: Sequence[str], below: Sequence[Sequence[str]]) -> int:
    """How many of the rows below the header describe the columns too."""
    count = 0
    for place, row in enumerate(below[:_MOST_ROWS]):
        if any(_QUALTRICS.match(cell.strip()) for cell in row):
            count = place + 1
    while count < min(_MOST_ROWS, len(below) - 2) and _describes(
        header, below[count], below[count + 1 :]
    ):
        count += 1
    return count


def names_options(row: Sequence[str]) -> bool:
    """SurveyMonkey's second row, which names each option of the question above it."""
    return not _SURVEY_MONKEY.isdisjoint(map(fold, row))


def with_options(header: Sequence[str], options: Sequence[str]) -> list[str]:
    names, question = [], ""
    for name, option in zip(header, [*options, *[""] * len(header)], strict=False):
        question = name or question
        plain = not option.strip() or fold(option) in _SURVEY_MONKEY
        names.append(name if plain else f"{question}: {option}")
    return names


def _describes(header: Sequence[str], row: Sequence[str], later: Sequence[Sequence[str]]) -> bool:
    cells = {place: fold(cell) for place, cell in enumerate(row[: len(header)]) if cell.strip()}
    if not cells:
        return False
    texts = list(cells.values())
    echoes = sum(text == fold(header[place]) for place, text in cells.items())
    questions = sum(
        (len(text) > 8 and text.endswith(("?", "？")))
        or text.replace(" ", "") == fold(header[place]).replace(" ", "")
        for place, text in cells.items()
    )
    wordy = not any(map(is_number, texts))
    tagged = all(_HASHTAG.fullmatch(text) or _TYPE.fullmatch(text) for text in texts)
    asks = wordy and echoes < len(cells) and questions >= max(2, len(cells) / 4)
    if not (names_options(row) or tagged or asks):
        return False
    # An answer comes again further down.
    kept = [at for at in cells if not names_options(row) or cells[at] in _SURVEY_MONKEY]
    return not any(other[at : at + 1] == [row[at]] for at in kept for other in later)
