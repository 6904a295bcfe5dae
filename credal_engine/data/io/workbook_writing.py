"""Writing an Excel workbook, a row at a time."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, BinaryIO

import pandas as pd

from credal_engine.core.errors import InputError
from credal_engine.data.cells import strings_of
from credal_engine.data.io.csv_lines import rendered
from credal_engine.data.io.times import DATE, TIME
from credal_engine.data.table import MAX_CLASSES

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
_ROWS_MEASURED = 50
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_THOUSANDTHS = r"(\.[0-9]{3}0*)?"
_MOMENT = re.compile(rf"{DATE}( (?!00:00:00$){TIME}{_THOUSANDTHS})?")
_CLOCK = re.compile(rf"([1-9][0-9]{{0,3}})?{TIME}{_THOUSANDTHS}")
_FORMATS = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "hh:mm:ss", "[hh]:mm:ss")
# Excel counts a day too many in February 1900.
_FIRST_DAY = "1900-03"
_Value = str | float | tuple[datetime | timedelta, int]
"""A time comes with the place of its format."""


def write_workbook(
    stream: BinaryIO,
    name: str,
    frames: Iterable[pd.DataFrame],
    settings: Mapping[str, str],
    frozen: int,
) -> None:
    import xlsxwriter

    # The rows wait in temporary files, which a failure would otherwise leave behind.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(stream, options)
        try:
            table = book.add_worksheet("Table")
            table.freeze_panes(1, frozen)
            formats = [book.add_format({"num_format": each}) for each in _FORMATS]
            _fill_sheet(table, name, frames, book.add_format({"bold": True}), formats)
            if settings:
                sheet = book.add_worksheet("Settings")
                sheet.set_column(0, 1, 36)
                for row, setting in enumerate(settings.items()):
                    _write_row(sheet, name, row, map(str, setting))
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()


def _fill_sheet(
    sheet: Any, name: str, frames: Iterable[pd.DataFrame], heading: Any, formats: list[Any]
) -> None:
    row = width = 0
    for frame in frames:
        if max(row, 1) + len(frame) > EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
            raise InputError(
                f"{name}: a sheet holds at most {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} "
                "columns; export as CSV"
            )
        if row == 0:
            width = frame.shape[1]
            for column, (title, first) in enumerate(frame.head(_ROWS_MEASURED).items()):
                texts = [] if first.dtype.kind == "f" else map(str, first.tolist())
                # The title shares its cell with the filter's button.
                longest = max([len(str(title)) + 3, 8, *map(len, texts)])
                sheet.set_column(column, column, min(longest + 2, 60))
            _write_row(sheet, name, 0, map(str, frame.columns), heading)
            row = 1
        values = [
            _code_value if _may_hold_codes(each) else _sheet_value for _, each in frame.items()
        ]
        for cells in rendered(frame, values, float, ""):
            _write_row(sheet, name, row, cells, formats=formats)
            row += 1
    if width:
        sheet.autofilter(0, 0, row - 1, width - 1)


def _may_hold_codes(cells: "pd.Series[str]") -> bool:
    """Whether 1.10 may differ from 1.1: among class names, or in a column that has both."""
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return strings_of(cells) is None
    texts = cells.cat.categories[:MAX_CLASSES]
    numbers = [float(text) for text in map(str, texts) if _PLAIN_NUMBER.fullmatch(text)]
    fractions = [number for number in numbers if number % 1]
    return len(set(fractions)) < len(fractions)


def _code_value(text: str) -> _Value:
    return text if re.fullmatch(r"[-0-9]+\.[0-9]*0", text) else _sheet_value(text)


def _sheet_value(text: str) -> _Value:
    """A plain number or an ISO date or time that a spreadsheet can hold, or else the text."""
    if _MOMENT.fullmatch(text) and text >= _FIRST_DAY:
        with suppress(ValueError):
            return datetime.fromisoformat(text), int(" " in text)
    if _CLOCK.fullmatch(text):
        hours, minutes, seconds = map(float, text.split(":"))
        return timedelta(hours=hours, minutes=minutes, seconds=seconds), 2 + (hours >= 24)
    exact = _PLAIN_NUMBER.fullmatch(text) and len(text.replace(".", "").lstrip("-0")) <= 15
    return float(text) if exact else text


def _write_row(
    sheet: Any, name: str, row: int, cells: Iterable[_Value], style: Any = None, formats: Any = ()
) -> None:
    for column, value in enumerate(cells):
        if isinstance(value, tuple):
            sheet.write_datetime(row, column, value[0], formats[value[1]])
        elif not isinstance(value, str):
            sheet.write_number(row, column, value)
        elif len(value) > EXCEL_CHARACTERS:
            raise InputError(
                f"{name}, row {row + 1}: a cell holds at most {EXCEL_CHARACTERS:,} characters; "
                "export as CSV"
            )
        elif value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and write it unescaped.
            sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:])
        elif value:
            sheet.write_string(row, column, value, style)
