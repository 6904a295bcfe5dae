"""Writing tables as CSV, TSV, xlsx and JSON Lines, a chunk at a time."""

import codecs
import json
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from credal_engine.core.atomic import atomic_write
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.tables.io.csv_lines import lines
from credal_engine.tables.text import FORMULA_STARTS

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767

_SLICE_CELLS, _CSV_CELLS = 200_000, 500_000
_HARMLESS = re.compile(r"[+-]|[+-][.,]?[0-9][0-9.,]*([eE][+-]?[0-9]+)?%?")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ ')


def as_text(value: object) -> str:
    """The value as text that a spreadsheet will not run. A negative number stays as it is."""
    text = str(value)
    bare = text.strip()
    return f"'{text}" if bare.startswith(FORMULA_STARTS) and not _HARMLESS.fullmatch(bare) else text


def check_suffix(path: str | Path) -> str:
    """The format that a file name asks for."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: the name must end in .csv, .tsv, .xlsx or .jsonl")
    return suffix


def write_table(
    path: str | Path,
    chunks: Iterable[pd.DataFrame],
    *,
    settings: Mapping[str, str] | None = None,
    job: Job = UNWATCHED,
) -> None:
    """The suffix sets the format. Only a workbook has room for `settings`."""
    suffix = check_suffix(path)
    with atomic_write(path) as stream:
        if suffix == ".xlsx":
            _write_workbook(stream, Path(path).name, _slices(chunks, job, 20_000), settings or {})
        elif suffix == ".jsonl":
            _write_json_lines(stream, _slices(chunks, job))
        else:
            pieces = _delimited(_slices(chunks, job, _CSV_CELLS), "\t" if suffix == ".tsv" else ",")
            first = next(pieces, b"")
            # Without the mark, Excel shows accents wrongly.
            stream.write(first if first.isascii() else codecs.BOM_UTF8 + first)
            stream.writelines(pieces)
        job.check()


def write_csv(stream: BinaryIO, chunks: Iterable[pd.DataFrame]) -> None:
    stream.writelines(_delimited(_slices(chunks, UNWATCHED, _CSV_CELLS), ","))


def _slices(
    chunks: Iterable[pd.DataFrame], job: Job, cells: int = _SLICE_CELLS
) -> Iterator[pd.DataFrame]:
    for chunk in chunks:
        step = max(cells // max(chunk.shape[1], 1), 100)
        for start in range(0, max(len(chunk), 1), step):
            job.check()
            yield chunk.iloc[start : start + step]


def _rendered(
    frame: pd.DataFrame, of_text: Callable[[str], Any], of_number: Callable[[str], Any], gap: Any
) -> Iterator[tuple[Any, ...]]:
    """The rows of a frame, with each distinct value of a column rendered once."""
    columns = []
    for _, cells in frame.items():
        codes, values = pd.factorize(cells)
        if cells.dtype.kind == "f":
            shown = [of_number(f"{x:.9g}") if math.isfinite(x) else gap for x in values.tolist()]
        else:
            render = of_number if cells.dtype.kind in "iu" else of_text
            shown = [render(str(value)) for value in values.tolist()]
        columns.append(np.array([*shown, gap], dtype=object)[codes].tolist())
    return zip(*columns, strict=True)


def _delimited(frames: Iterable[pd.DataFrame], separator: str) -> Iterator[bytes]:
    for count, frame in enumerate(frames):
        names = [] if count else [separator.join(_field(str(name)) for name in frame.columns), ""]
        header = "\n".join(names).encode(errors="replace")
        yield b"".join([header, *lines(frame, separator, _field)])


def _field(text: str) -> str:
    text = as_text(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _write_json_lines(stream: BinaryIO, frames: Iterable[pd.DataFrame]) -> None:
    as_json = json.JSONEncoder(ensure_ascii=False).encode
    for frame in frames:
        keys = [as_json(str(name)).replace("%", "%%") for name in frame.columns]
        template = "{" + ", ".join(f"{key}: %s" for key in keys) + "}\n"
        rows = [template % row for row in _rendered(frame, as_json, str, "null")]
        stream.write("".join(rows).encode(errors="replace"))


def _write_workbook(
    stream: BinaryIO, name: str, frames: Iterable[pd.DataFrame], settings: Mapping[str, str]
) -> None:
    import xlsxwriter

    # The rows wait in temporary files, which a failure would otherwise leave behind.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(stream, options)
        try:
            _fill_sheet(book.add_worksheet("Table"), name, frames, book.add_format({"bold": True}))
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


def _fill_sheet(sheet: Any, name: str, frames: Iterable[pd.DataFrame], heading: Any) -> None:
    row = 0
    sheet.freeze_panes(1, 0)
    for frame in frames:
        if max(row, 1) + len(frame) > EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
            raise InputError(
                f"{name}: a sheet holds at most {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} "
                "columns; export as CSV"
            )
        if row == 0:
            for column, title in enumerate(map(str, frame.columns)):
                sheet.set_column(column, column, min(max(len(title) + 2, 10), 40))
            _write_row(sheet, name, 0, map(str, frame.columns), heading)
            row = 1
        for cells in _rendered(frame, _sheet_value, float, ""):
            _write_row(sheet, name, row, cells)
            row += 1


def _sheet_value(text: str) -> str | float:
    """A plain number that a spreadsheet can hold exactly, or else the text."""
    exact = _PLAIN_NUMBER.fullmatch(text) and len(text.replace(".", "").lstrip("-0")) <= 15
    return float(text) if exact else text


def _write_row(
    sheet: Any, name: str, row: int, cells: Iterable[str | float], style: Any = None
) -> None:
    for column, value in enumerate(cells):
        if not isinstance(value, str):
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
