"""Excel workbooks."""

import datetime
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from credal_engine.core.errors import Cancelled, InputError
from credal_engine.core.job import Job
from credal_engine.tables.blocks import Record, Source, in_blocks, watched
from credal_engine.tables.layout import HEAD_RECORDS, find_layout
from credal_engine.tables.table import MAX_FILE_BYTES, ReadOptions
from credal_engine.tables.text import listed, match_names, quoted

MAX_SHEET_CELLS = 50_000_000
_HARMLESS_BYTES = 20_000_000
_MOST_EXPANSION = 100
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^<>]{0,200}(?<!/)>""")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


def open_workbook(path: Path, options: ReadOptions, expected: Sequence[str], job: Job) -> Source:
    _check_size(path, job.part(0.0, 0.2))
    sheet, sheets = watched(lambda: _load(path, options.sheet), job.part(0.2, 0.5))
    skipped = options.skip_rows or 0
    records = (row for row in _records(sheet, job.part(0.5, 1.0)) if row.line > skipped)
    head = list(islice(records, HEAD_RECORDS))
    layout = find_layout(path.name, head, options, expected)
    body = (row for row in chain(head, records) if row.line >= layout.first_line)
    if len(sheets) > 1 and options.sheet is None:
        layout.notes.insert(0, f"Read the sheet {quoted(sheet.name)}, of {listed(sheets)}.")
    reading = ReadOptions(header=layout.has_header, skip_rows=layout.skip_rows, sheet=sheet.name)
    blocks = in_blocks(body, len(layout.header))
    return Source(
        "xlsx", layout.header, blocks, replace(reading, decimal="."), layout.notes, sheets
    )


def _check_size(path: Path, job: Job) -> None:
    """Refuse what would fill the memory: a sheet is loaded whole, as a full rectangle."""
    try:
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(f"{path.name}: is a zip file, not an xlsx workbook")
            size = sum(part.file_size for part in archive.infolist())
            allowed = max(_HARMLESS_BYTES, _MOST_EXPANSION * path.stat().st_size)
            if size > min(allowed, MAX_FILE_BYTES):
                raise InputError(
                    f"{path.name}: expands to {size / 1e6:,.0f} MB, which is too much for a "
                    "workbook of its size; save the table as CSV"
                )
            for part in archive.infolist():
                with archive.open(part) as stream:
                    _check_extent(path.name, stream, job)
    except InputError:
        raise
    except _ZIP_FAULTS as error:
        raise InputError(f"{path.name}: is not a readable xlsx workbook: {error}") from error


def _check_extent(name: str, part: IO[bytes], job: Job) -> None:
    height = width = 0
    tail = b""
    while piece := part.read(1 << 20):
        job.report(0.0)
        if cells := _FILLED_CELL.findall(tail + piece):
            letters, numbers = map(set, zip(*cells, strict=True))
            height = max(height, *map(int, numbers))
            width = max(width, *map(_column_number, letters))
        tail = piece[-256:]
        if height * width > MAX_SHEET_CELLS:
            raise InputError(
                f"{name}: a sheet spans {height:,} rows and {width:,} columns; "
                f"the limit is {MAX_SHEET_CELLS:,} cells, so save the table as CSV"
            )


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters.upper())))


def _load(path: Path, wanted: str | None) -> tuple[CalamineSheet, tuple[str, ...]]:
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = tuple(each.name for each in sheets)
            if wanted is None:
                shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
                return _first_table(book, shown or names), names
            (found,) = match_names([wanted], names)
            if found is None:
                raise InputError(
                    f"{path.name}: no sheet is called {quoted(wanted)}; it has {listed(names, 12)}"
                )
            return book.get_sheet_by_name(found), names
    except (InputError, Cancelled):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        cause = " ".join(str(error).split())
        raise InputError(f"{path.name}: is not a readable xlsx workbook: {cause}") from error


def _first_table(book: CalamineWorkbook, names: Sequence[str]) -> CalamineSheet:
    """The first sheet that is more than a cover page, or else the tallest."""
    passed = []
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if sheet.width > 1 and sheet.height > 1:
            return sheet
        passed.append(sheet)
    return max(passed, key=lambda each: each.height)


def _records(sheet: CalamineSheet, job: Job) -> Iterator[Record]:
    """The rows that hold something. A cell merged downwards gives its value to each row."""
    if sheet.start is None or sheet.end is None:
        return
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and sheet.start[1] <= left <= sheet.end[1]:
            merged.setdefault(top, []).append((left - sheet.start[1], bottom))
    running: list[tuple[int, int, str]] = []
    for row, values in enumerate(sheet.iter_rows()):
        if row % max(50_000 // sheet.width, 1) == 0:
            job.report(row / (sheet.end[0] + 1))
        cells = [_cell_text(value) for value in values]
        if any(cells):
            running = [span for span in running if span[1] >= row]
            for column, _, text in running:
                cells[column] = cells[column] or text
            running += [(column, last, cells[column]) for column, last in merged.get(row, ())]
            yield Record(row + 1, cells)


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # A spreadsheet shows 15 digits, which hides the noise in a sum such as 0.1 + 0.2.
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
