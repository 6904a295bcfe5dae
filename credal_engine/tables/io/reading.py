"""Opening a file as a table, whole or in chunks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.tables.cells import Strings, column_of, shrunk
from credal_engine.tables.io.arff import is_arff, open_arff
from credal_engine.tables.io.blocks import Block, Request, Source, ahead
from credal_engine.tables.io.compression import open_bytes
from credal_engine.tables.io.decimal_mark import guess_decimal, telling_texts
from credal_engine.tables.io.decoding import open_text
from credal_engine.tables.io.delimited import open_delimited
from credal_engine.tables.io.parquet import open_parquet
from credal_engine.tables.io.signatures import Signature, signature_of
from credal_engine.tables.io.statistics import open_statistics
from credal_engine.tables.io.tidying import LineNotes, tidy
from credal_engine.tables.io.workbooks import open_workbook
from credal_engine.tables.table import (
    GUESS,
    MAX_FILE_BYTES,
    ReadOptions,
    Table,
    line_word,
    unique_names,
)
from credal_engine.tables.text import quoted

_SIGNATURE_BYTES = 128
_WORD_WITH_ACCENT = r"(?P<word>[\pL\pN]{0,20}[^\x00-\x7f][^\s]{0,20}(?: \pL{1,20}){0,2})"


def read_table(
    path: str | Path,
    options: ReadOptions = GUESS,
    job: Job = UNWATCHED,
    *,
    expected: Sequence[str] = (),
    keep_totals: bool = False,
) -> Table:
    """`expected` holds a model's column names, as a hint for finding the header."""
    return read_requested(Request(Path(path), options, expected, keep_totals=keep_totals), job)


def read_requested(request: Request, job: Job) -> Table:
    job = job.part(0.0, 1.0, f"Reading {request.path.name}")
    with _open(request, job.part(0.0, 0.95)) as file:
        table = file.table(file.blocks(), job.part(0.95, 1.0))
    pa.default_memory_pool().release_unused()
    return table


def read_chunks(
    path: str | Path,
    options: ReadOptions = GUESS,
    job: Job = UNWATCHED,
    *,
    expected: Sequence[str] = (),
    chunk_rows: int = 100_000,
) -> Iterator[Table]:
    """The rows of `read_table` in flat memory. Each chunk carries all the notes so far."""
    with _open(Request(Path(path), options, expected, whole=False), job) as file:
        waiting: list[Block] = []
        for block in file.blocks():
            # Some rows always wait, so that the last chunk has the last notes.
            while len(block) > (room := chunk_rows - sum(map(len, waiting))):
                yield file.table([*waiting, block.slice(0, room)])
                waiting, block = [], block.slice(room, len(block))
            waiting.append(block)
        yield file.table(waiting)


@contextmanager
def _open(request: Request, job: Job) -> Iterator[_OpenFile]:
    path = request.path
    job.report(0.0)
    try:
        kind = _inspect(path, request.whole)
        log = LineNotes(line_word("text" if kind == "text" else "xlsx"))
        with ExitStack() as stack:
            if kind in ("xlsx", "xls"):
                source = open_workbook(request, kind == "xlsx", job)
            elif kind == "parquet":
                source = stack.enter_context(open_parquet(path, request.whole, job))
            elif kind != "text":
                source = open_statistics(request, kind, job)
            else:
                text = open_text(path, request.options.encoding, job, request.whole)
                stream = stack.enter_context(text)
                source = (open_arff if is_arff(stream) else open_delimited)(
                    request, stream, log, job
                )
            yield _OpenFile(request, source, log)
    except FileNotFoundError as error:
        raise InputError(f"{path}: there is no such file") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from error


def _inspect(path: Path, whole: bool) -> Signature:
    """The file's format, unless its start or its size already show that it cannot be read."""
    size = path.stat().st_size
    if not path.is_file():
        raise InputError(
            f"{path}: is a {'folder' if path.is_dir() else 'pipe or device'}, not a file"
        )
    if size == 0:
        raise InputError(f"{path.name}: is empty")
    if whole and size > MAX_FILE_BYTES:
        raise InputError(
            f"{path.name}: is {size / 1024**3:.1f} GB; the limit for a file opened whole is 2 GB"
        )
    with open_bytes(path, whole) as content, path.open("rb") as stored:
        start = content.read(_SIGNATURE_BYTES)
        kind = signature_of(path.name, start)
        if kind != "text" and start != stored.read(_SIGNATURE_BYTES):
            raise InputError(f"{path.name}: holds a compressed {kind} file; unpack it first")
    return kind


def _word_with_accent(columns: Iterable[Strings]) -> str:
    for column in columns:
        accented = column.filter(pc.invert(pc.string_is_ascii(column)))[:1]
        for found in pc.extract_regex(accented, _WORD_WITH_ACCENT).to_pylist():
            return str(found["word"])
    return ""


def _first_filled(column: Strings) -> int:
    """The first row that is not blank, or -1."""
    return int(pc.index(pc.not_equal(pc.utf8_trim_whitespace(column), ""), True).as_py())


def _void_columns(source: Source, first: Block, expected: Sequence[str]) -> list[int]:
    """The columns with neither name nor values, as spare separators make."""
    wanted = set(expected)
    void = [
        place
        for place, name in enumerate(source.header)
        if not (name or f"#{place + 1}" in wanted or _first_filled(first.columns[place]) >= 0)
    ]
    if source.reading.header:
        return void
    # Without names, a column is known by its place: only the last ones can go.
    last = len(source.header) - len(void)
    return [place for rank, place in enumerate(void) if place == last + rank]


class _OpenFile:
    """What holds for every chunk is settled from the first block that can tell."""

    def __init__(self, request: Request, source: Source, log: LineNotes) -> None:
        path, options, expected = request.path, request.options, request.expected
        self._path, self._options, self._source, self._log = path, options, source, log
        tidied = source.format in ("text", "xlsx")
        self._rest = tidy(source.blocks, source.header, log, request) if tidied else source.blocks
        first, encoding = next(self._rest, None), source.reading.encoding
        if first is None:
            # In the wrong one of these, line ends vanish.
            wide = encoding and encoding.lower().startswith(("utf-16", "utf-32"))
            doubt = f" when read as {encoding}; try another encoding" if wide else ""
            raise InputError(f"{path.name}: has a header but no rows{doubt}")
        self._first = first
        self._void = _void_columns(source, first, expected)
        self._kept = sorted(set(range(len(source.header))) - set(self._void))
        self._names, renamings = unique_names([source.header[place] for place in self._kept])
        self._notes = [*source.notes, *renamings]
        self._decimal = options.decimal or source.reading.decimal
        self._guessed = (
            bool(encoding) and not options.encoding and "utf" not in str(encoding).lower()
        )
        self._example = (
            _word_with_accent([pa.chunked_array([source.header])]) if self._guessed else ""
        )

    def blocks(self) -> Iterator[Block]:
        block: Block | None = self._first
        while block is not None:
            self._check_void(block)
            if self._guessed and not self._example:
                self._example = _word_with_accent(block.columns)
            if self._decimal is None:
                semicolons = self._source.reading.separator == ";"
                self._decimal, notes = guess_decimal(telling_texts(block), semicolons)
                self._notes += notes
            yield Block([block.columns[place] for place in self._kept], block.lines)
            block = next(self._rest, None)

    def _check_void(self, block: Block) -> None:
        for place in self._void:
            if (row := _first_filled(block.columns[place])) >= 0:
                line = block.lines[row]
                raise InputError(
                    f"{self._path.name}, {line_word(self._source.format)} {line}: "
                    f"column {place + 1} has a value but no name; give it one in the header"
                )

    def _encoding_notes(self) -> Iterator[str]:
        if self._guessed:
            example = f", which gives {quoted(self._example)}" if self._example else ""
            encoding = self._source.reading.encoding
            yield f"Read as {encoding} text{example}; if accents look wrong, set the encoding."

    def table(self, blocks: Iterable[Block], job: Job = UNWATCHED) -> Table:
        parts = [*ahead(lambda each: Block(shrunk(each.columns), each.lines), filter(len, blocks))]
        columns: dict[str, Any] = {}
        for name in self._names:
            job.report(len(columns) / len(self._names))
            # Each column's parts are let go once joined, so that no table is held twice.
            columns[name] = column_of([part.columns.pop(0) for part in parts])
        return Table(
            name=self._path.name,
            source=self._path,
            cells=pd.DataFrame(columns, copy=False),
            format=self._source.format,
            options=self._options,
            reading=replace(self._source.reading, decimal=self._decimal or "."),
            sheets=self._source.sheets,
            notes=(*self._notes, *self._encoding_notes(), *self._log.notes()),
            declared=self._source.declared,
            lines=np.concatenate([part.lines for part in parts]),
        )
