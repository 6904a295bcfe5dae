"""Excel workbooks."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from credal_engine.core.errors import Cancelled, InputError
from credal_engine.core.job import Job, watched
from credal_engine.data.columns.numbers import decimal_evidence
from credal_engine.data.io.blocks import LineNotes, Record, Request, Source, in_blocks
from credal_engine.data.io.decimal_mark import assumption, guess_decimal
from credal_engine.data.io.delimited import Reader
from credal_engine.data.io.layout import HEAD_RECORDS, find_layout
from credal_engine.data.io.separators import wrapped_splitter
from credal_engine.data.io.times import clock_text
from credal_engine.data.io.workbook_parts import (
    CellFacts,
    as_shown,
    cell_facts,
    check_workbook,
    repacked,
)
from credal_engine.data.table import ReadOptions, Repair
from credal_engine.data.text import fold, listed, match_name, quoted

_TALLEST_COVER = 200
_UNCALCULATED = (
    "Formulas were never calculated, and count as missing until you open the workbook in a "
    "spreadsheet program and save it"
)


def open_workbook(request: Request, zipped: bool, log: LineNotes, job: Job) -> Source:
    """An xlsx workbook, which is `zipped`, or an old xls one."""
    path, options = request.path, request.options
    if zipped:
        check_workbook(path, job.part(0.0, 0.2))
    sheet, sheets, facts = watched(lambda: _load(request, zipped), job.part(0.2, 0.5))
    skipped = options.skip_rows or 0
    decimal, notes = (options.decimal, []) if options.decimal else _decimal(sheet)
    records = _records(sheet, decimal or ".", facts, request.repairs, job.part(0.5, 1.0))
    records = (row for row in records if row.line > skipped)
    head = list(islice(records, HEAD_RECORDS))
    rows: Iterable[Record] = chain(head, records)
    splitter = wrapped_splitter(head) if sheet.width == 1 and "quotes" in request.repairs else None
    if splitter:
        head = [Record(line, splitter.unwrapped(cells)) for line, cells in head]
        rows = (Record(line, splitter.unwrapped(cells)) for line, cells in rows)
        decimal, notes = options.decimal, []
    layout = find_layout(request, head)
    body: Iterable[Record] = (row for row in rows if row.line >= layout.first_line)
    if splitter:
        body = Reader(path.name, splitter, len(layout.header), log).fitted(body)
    if "formulas" in request.repairs:
        log.add(_UNCALCULATED, sorted(row + 1 for row in facts.uncalculated))
    notes = [*layout.notes, *notes]
    if len(sheets) > 1 and options.sheet is None:
        notes.insert(0, f"Read the sheet {quoted(sheet.name)}, of {listed(sheets)}.")
    separator = splitter.separator if splitter else None
    reading = ReadOptions(None, separator, decimal, layout.has_header, layout.skip_rows, sheet.name)
    blocks = list(in_blocks(body, len(layout.header)))
    return Source("xlsx", layout.header, blocks.__iter__, reading, notes, sheets)


def _book(path: Path, zipped: bool) -> CalamineWorkbook:
    try:
        with path.open("rb") as stream:
            return CalamineWorkbook.from_filelike(stream)
    except CalamineError:
        if not zipped:
            raise
        # Some programs write zips that spreadsheets open, but that calamine finds inconsistent.
        return CalamineWorkbook.from_filelike(repacked(path))


def _load(request: Request, zipped: bool) -> tuple[CalamineSheet, tuple[str, ...], CellFacts]:
    path, wanted = request.path, request.options.sheet
    try:
        with _book(path, zipped) as book:
            load = partial(book.get_sheet_by_name, load_merged_cells=True)
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = tuple(each.name for each in sheets)
            if wanted is None:
                shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
                sheet = _data_sheet(map(load, shown or names), request.expected)
            elif found := match_name(wanted, names):
                sheet = load(found)
            else:
                raise InputError(
                    f"{path.name}: no sheet is called {quoted(wanted)}; it has {listed(names, 12)}"
                )
        return sheet, names, cell_facts(path, sheet.name) if zipped else CellFacts({}, {})
    except (InputError, Cancelled):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        cause = " ".join(str(error).split())
        kind = "xlsx workbook" if zipped else "xls workbook, or has a password"
        raise InputError(f"{path.name}: is not a readable {kind}: {cause}") from error


def _data_sheet(sheets: Iterable[CalamineSheet], expected: Sequence[str]) -> CalamineSheet:
    """The first with the expected names, or else the first that is not a cover or a key."""
    # A name from two header rows is not in any one cell.
    wanted, passed = {fold(name.rpartition(": ")[2]) for name in expected}, []
    for sheet in sheets:
        cells = (str(cell) for _, row in islice(_filled_rows(sheet), 50) for cell in row)
        top = (fold(cell.rpartition(": ")[2]) for cell in cells)
        if wanted and 2 * len(wanted.intersection(top)) > len(wanted):
            return sheet
        passed.append(sheet)
        if not wanted and sheet.width > 1 and sheet.height > _TALLEST_COVER:
            break
    tables = [each for each in passed if each.width > 1 and each.height > 1]

    def describes(sheet: CalamineSheet, data: CalamineSheet) -> bool:
        """A cover has a few lines, and a key about one for each column."""
        narrow = sheet.width < max(data.width, 4)
        return narrow and sheet.height <= min(data.width + 20, data.height / 2)

    data = (each for each in tables if not any(describes(each, other) for other in tables))
    return next(data, None) or max(passed, key=lambda each: each.height)


def _decimal(sheet: CalamineSheet) -> tuple[str | None, list[str]]:
    """The mark of any numbers that are stored as text, and a note if it is in doubt."""
    values = [value for _, row in islice(_filled_rows(sheet), HEAD_RECORDS) for value in row]
    texts = [value for value in dict.fromkeys(values) if isinstance(value, str)]
    mark, notes = guess_decimal(texts)
    if mark == "," and any(isinstance(value, float) and value % 1 for value in values):
        # True fractions keep their point, so that they stay numbers in an export.
        ambiguous = decimal_evidence(texts)[1]
        return ".", [assumption(ambiguous, ".")] if ambiguous else []
    return mark or ".", notes


def _filled_rows(sheet: CalamineSheet) -> Iterator[tuple[int, Sequence[object]]]:
    rows = enumerate(sheet.iter_rows() if sheet.start else ())
    return ((row, values) for row, values in rows if values.count("") < len(values))


def _records(
    sheet: CalamineSheet, decimal: str, facts: CellFacts, repairs: frozenset[Repair], job: Job
) -> Iterator[Record]:
    """The rows that hold something. A cell merged downwards gives its value to each row."""
    if sheet.start is None or sheet.end is None:
        return
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and sheet.start[1] <= left <= sheet.end[1]:
            merged.setdefault(top, []).append((left - sheet.start[1], bottom))
    running: list[tuple[int, int, str]] = []
    formats = facts.formats if "leading zeros" in repairs else {}
    uncalculated = facts.uncalculated if "formulas" in repairs else {}
    for count, (row, values) in enumerate(_filled_rows(sheet)):
        if count % max(50_000 // sheet.width, 1) == 0:
            job.report(row / (sheet.end[0] + 1))
        cells = [_cell_text(value, decimal, "types" in repairs) for value in values]
        for column, code in formats.pop(row, {}).items():
            if 0 <= (at := column - sheet.start[1]) < len(cells) and not isinstance(
                values[at], str
            ):
                cells[at] = as_shown(cells[at], code)
        for column in uncalculated.get(row, ()):
            if 0 <= (at := column - sheet.start[1]) < len(cells):
                cells[at] = ""
        running = [span for span in running if span[1] >= row]
        for column, _, text in running:
            cells[column] = cells[column] or text
        running += [(column, last, cells[column]) for column, last in merged.get(row, ())]
        yield Record(row + 1, cells)


def _cell_text(value: object, decimal: str, typed: bool) -> str:
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e18:
            return str(int(value))
        # A spreadsheet shows 15 digits, which hides the noise in a sum such as 0.1 + 0.2.
        return f"{value:.15g}".replace(".", decimal)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if typed and isinstance(value, datetime.timedelta):
        return clock_text(value)
    return str(value)
