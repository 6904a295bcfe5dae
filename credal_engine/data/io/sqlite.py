"""SQLite files, whose tables are read as a workbook's sheets are. The file is never written."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from types import NoneType

import numpy as np
import pyarrow as pa

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.columns.numbers import number_text
from credal_engine.data.io.blocks import BLOCK_CELLS, Block, Request, Source
from credal_engine.data.io.signatures import check_expansion
from credal_engine.data.table import ReadOptions, check_width, header_names
from credal_engine.data.text import double_quoted, listed, match_name, match_names, quoted

# A view or a virtual table would run whatever query the file's author wrote.
_TABLES = (
    "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 "
    "AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"
)


@contextmanager
def open_sqlite(request: Request, job: Job) -> Iterator[Source]:
    path = request.path
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda content: content.decode(errors="replace")
            database.execute("PRAGMA trusted_schema = OFF")
            yield _source(request, database, job)
    except sqlite3.Error as error:
        raise InputError(f"{path.name}: is not a readable SQLite file: {error}") from error


def _source(request: Request, database: sqlite3.Connection, job: Job) -> Source:
    path, wanted = request.path, request.options.sheet
    sheets = tuple(name for (name,) in database.execute(_TABLES))
    if not sheets:
        raise InputError(f"{path.name}: has no table")

    def columns(sheet: str) -> list[str]:
        return [row[1] for row in database.execute(f"PRAGMA table_info({double_quoted(sheet)})")]

    @cache
    def size(sheet: str) -> int:
        return int(database.execute(f"SELECT count(*) FROM {double_quoted(sheet)}").fetchone()[0])

    def fit(sheet: str) -> tuple[int, int]:
        known = match_names(request.expected, columns(sheet))
        return sum(map(bool, known)), size(sheet) * len(columns(sheet))

    sheet = max(sheets, key=fit) if wanted is None else match_name(wanted, sheets)
    if sheet is None:
        raise InputError(
            f"{path.name}: no table is called {quoted(str(wanted))}; it has {listed(sheets, 12)}"
        )
    names = columns(sheet)
    check_width(path.name, len(names))
    query = f"SELECT {', '.join(map(double_quoted, names))} FROM {double_quoted(sheet)}"

    def blocks() -> Iterator[Block]:
        cursor, done, expanded = database.execute(query), 0, 0
        while rows := cursor.fetchmany(BLOCK_CELLS // len(names)):
            texts = [pa.chunked_array([_texts(cells)]) for cells in zip(*rows, strict=True)]
            expanded += sum(each.nbytes for each in texts)
            check_expansion(path.name, path.stat().st_size, expanded, request.whole)
            yield Block(texts, np.arange(done, done + len(rows)) + 1)
            done += len(rows)
            job.report(done / max(size(sheet), done))

    notes = [f"Read the table {quoted(sheet)}, of {listed(sheets)}."]
    notes = notes if wanted is None and len(sheets) > 1 else []
    reading = ReadOptions(decimal=".", header=True, sheet=sheet)
    return Source("sqlite", header_names(names), blocks, reading, notes, sheets)


def _texts(cells: Sequence[object]) -> pa.Array:
    """Any cell may have any type, whatever its column's."""
    if len(kinds := set(map(type, cells)) - {NoneType}) <= 1 and bytes not in kinds:
        return pa.array(cells).cast(pa.string()).fill_null("")
    return pa.array(map(_text, cells), pa.string())


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    return cell.hex() if isinstance(cell, bytes) else "" if cell is None else str(cell)
