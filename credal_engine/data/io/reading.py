"""Opening a file as a table, whole or in chunks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.cells import Strings, column_of, shrunk
from credal_engine.data.columns.numbers import decimal_evidence, marks_thousands
from credal_engine.data.io.arff import is_arff, open_arff
from credal_engine.data.io.blocks import Block, LineNotes, Request, Source, ahead
from credal_engine.data.io.decimal_mark import guess_decimal, telling_texts
from credal_engine.data.io.decoding import open_text
from credal_engine.data.io.delimited import open_delimited
from credal_engine.data.io.parquet import open_parquet
from credal_engine.data.io.signatures import (
    Signature,
    faults_of_reading,
    open_bytes,
    signature_of,
    size_of,
)
from credal_engine.data.io.sqlite import open_sqlite
from credal_engine.data.io.statistics import open_statistics
from credal_engine.data.io.tidying import filled_down, table_columns, tidy
from credal_engine.data.io.workbooks import open_workbook
from credal_engine.data.table import (
    GUESS,
    MAX_FILE_BYTES,
    REPAIRS,
    ReadOptions,
    Table,
    line_word,
    unique_names,
)
from credal_engine.data.text import quoted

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
    repairs = REPAIRS - {"totals"} if keep_totals else REPAIRS
    return read_requested(Request(Path(path), options, expected, repairs=repairs), job)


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
    with faults_of_reading(path), ExitStack() as stack:
        kind = _inspect(path, request.whole)
        log = LineNotes(line_word("text" if kind == "text" else "xlsx"))
        if kind in ("xlsx", "xls"):
            source = open_workbook(request, kind == "xlsx", log, job)
        elif kind == "parquet":
            source = stack.enter_context(open_parquet(request, job))
        elif kind == "sqlite":
            source = stack.enter_context(open_sqlite(request, job))
        elif kind != "text":
            source = open_statistics(request, kind, job)
        else:
            text = stack.enter_context(
                open_text(path, request.options.encoding, job, request.whole)
            )
            if is_arff(text):
                source = open_arff(request, text, job)
            else:
                source = open_delimited(request, text, log, job)
        yield _OpenFile(request, source, log)


def _inspect(path: Path, whole: bool) -> Signature:
    """The file's format, unless its start or its size already show that it cannot be read."""
    size = size_of(path)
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


class _OpenFile:
    """What holds for every chunk is settled before the first that it concerns."""

    def __init__(self, request: Request, source: Source, log: LineNotes) -> None:
        path, options = request.path, request.options
        self._request, self._source, self._log = request, source, log
        tidied = source.format in ("text", "xlsx")
        self._again = tidy(source, log, request) if tidied else source.blocks
        rest = self._again()
        first, encoding = next(rest, None), source.reading.encoding
        log.check(first.lines[-1] + 1 if first else np.inf)
        if first is None:
            # In the wrong one of these, line ends vanish.
            wide = encoding and encoding.lower().startswith(("utf-16", "utf-32"))
            doubt = f" when read as {encoding}; try another encoding" if wide else ""
            raise InputError(f"{path.name}: has a header but no rows{doubt}")
        self._kept = list(range(len(source.header)))
        if tidied:
            self._kept = table_columns(source, first, self._again, request)
        self._names, renamings = unique_names([source.header[place] for place in self._kept])
        self._notes = [*source.notes, *renamings]
        self._blocks: Iterator[Block] = chain([first], rest)
        if tidied and "filling down" in request.repairs:
            names = dict(zip(self._kept, self._names, strict=True))
            self._blocks = filled_down(self._blocks, self._again, names, self._notes)
        self._decimal = options.decimal or source.reading.decimal
        self._guessed = (
            bool(encoding) and not options.encoding and "utf" not in str(encoding).lower()
        )
        self._example = (
            _word_with_accent([pa.chunked_array([source.header])]) if self._guessed else ""
        )

    def blocks(self) -> Iterator[Block]:
        for block in self._blocks:
            self._log.check(block.lines[-1] + 1)
            if self._guessed and not self._example:
                self._example = _word_with_accent(block.columns)
            if self._decimal is None:
                self._settle_decimal(block)
            yield Block([block.columns[place] for place in self._kept], block.lines)
        self._log.check(np.inf)

    def _settle_decimal(self, block: Block) -> None:
        texts = list(telling_texts(block))
        mark, ambiguous = decimal_evidence(texts)
        if ambiguous and not mark:
            marks = (decimal_evidence(telling_texts(each))[0] for each in self._again())
            mark = next(filter(None, marks), None)
        semicolons = self._source.reading.separator == ";"
        self._decimal, notes = (mark, []) if mark else guess_decimal(texts, semicolons)
        if notes:
            # Some columns settle it for themselves.
            first = [(each, each[:4_000].unique().to_pylist()) for each in block.columns]
            unsettled = [each for each, texts in first if not marks_thousands(texts)]
            texts = list(telling_texts(Block(unsettled, block.lines))) if unsettled else []
            self._notes += guess_decimal(texts, semicolons)[1]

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
            name=self._request.path.name,
            source=self._request.path,
            cells=pd.DataFrame(columns, copy=False),
            format=self._source.format,
            options=self._request.options,
            reading=replace(self._source.reading, decimal=self._decimal or "."),
            sheets=self._source.sheets,
            notes=(*self._notes, *self._encoding_notes(), *self._log.notes()),
            declared=self._source.declared,
            lines=np.concatenate([part.lines for part in parts]),
            value_labels=self._source.value_labels,
            repairs=self._request.repairs,
        )
