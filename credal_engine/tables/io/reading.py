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
from credal_engine.tables.io.blocks import Block, Source, ahead
from credal_engine.tables.io.decimal_mark import guess_decimal, telling_texts
from credal_engine.tables.io.decoding import open_text
from credal_engine.tables.io.delimited import open_delimited
from credal_engine.tables.io.parquet import open_parquet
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

_ZIP, _OLD_OFFICE, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"


def read_table(
    path: str | Path,
    options: ReadOptions = GUESS,
    job: Job = UNWATCHED,
    *,
    expected: Sequence[str] = (),
    keep_totals: bool = False,
) -> Table:
    """`expected` holds a model's column names, as a hint for finding the header."""
    job = job.part(0.0, 1.0, f"Reading {Path(path).name}")
    with _open(Path(path), options, expected, job.part(0.0, 0.95), True, keep_totals) as file:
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
    with _open(Path(path), options, expected, job, whole=False) as file:
        waiting: list[Block] = []
        for block in file.blocks():
            # Some rows always wait, so that the last chunk has the last notes.
            while len(block) > (room := chunk_rows - sum(map(len, waiting))):
                yield file.table([*waiting, block.slice(0, room)])
                waiting, block = [], block.slice(room, len(block))
            waiting.append(block)
        yield file.table(waiting)


@contextmanager
def _open(
    path: Path,
    options: ReadOptions,
    expected: Sequence[str],
    job: Job,
    whole: bool,
    keep_totals: bool = False,
) -> Iterator[_OpenFile]:
    job.report(0.0)
    try:
        signature = _inspect(path, whole)
        log = LineNotes(line_word("xlsx" if signature == _ZIP else "text"))
        with ExitStack() as stack:
            if signature == _ZIP:
                source = open_workbook(path, options, expected, job)
            elif signature == _PARQUET:
                source = stack.enter_context(open_parquet(path, whole, job))
            elif is_arff(
                text := stack.enter_context(open_text(path, options.encoding, job, whole))
            ):
                source = open_arff(path.name, text, log, job)
            else:
                source = open_delimited(path.name, text, options, expected, log, job)
            yield _OpenFile(path, options, expected, source, log, keep_totals)
    except FileNotFoundError as error:
        raise InputError(f"{path}: there is no such file") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from error


def _inspect(path: Path, whole: bool) -> bytes:
    """The file's first bytes, unless they or its size already show that it cannot be read."""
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
    with path.open("rb") as stream:
        signature = stream.read(4)
    if signature == _OLD_OFFICE:
        raise InputError(
            f"{path.name}: is an old xls workbook or has a password; save it as plain xlsx or CSV"
        )
    return signature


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

    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        expected: Sequence[str],
        source: Source,
        log: LineNotes,
        keep_totals: bool,
    ) -> None:
        self._path, self._options, self._source, self._log = path, options, source, log
        tidied = source.format in ("text", "xlsx")
        self._rest = (
            tidy(source.blocks, source.header, log, keep_totals) if tidied else source.blocks
        )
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
        if encoding and not options.encoding and not encoding.lower().startswith("utf"):
            self._notes.append(f"Read as {encoding} text; if accents look wrong, set the encoding.")

    def blocks(self) -> Iterator[Block]:
        block: Block | None = self._first
        while block is not None:
            self._check_void(block)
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
            notes=(*self._notes, *self._log.notes()),
            declared=self._source.declared,
            lines=np.concatenate([part.lines for part in parts]),
        )
