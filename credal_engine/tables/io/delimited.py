"""CSV, TSV and space-aligned text."""

import io
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
import pandas as pd

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.tables.io.blocks import Block, Record, Source, in_blocks
from credal_engine.tables.io.coded import Coded
from credal_engine.tables.io.decoding import from_start, share_read
from credal_engine.tables.io.digits import CELL_BYTES
from credal_engine.tables.io.layout import HEAD_RECORDS, find_layout
from credal_engine.tables.io.separators import Splitter, choose_splitter
from credal_engine.tables.io.tidying import LineNotes
from credal_engine.tables.table import ReadOptions

_BLOCK_CHARACTERS = 8_000_000
_HEAD_CHARACTERS = 1_000_000
_LONGEST_HEAD_LINE = 10_000_000
_FEWEST_LINES_FOR_PANDAS = 200
_FEWEST_BYTES_PACKED = 1_000_000
_JSON = re.compile(r'\s*(\[?\s*\{\s*"[^"]*"\s*:|[\[{]\s*$)')
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n\0])"?[,;\t]*\s*', re.IGNORECASE)


def open_delimited(
    name: str,
    stream: io.TextIOWrapper,
    options: ReadOptions,
    expected: Sequence[str],
    log: LineNotes,
    job: Job,
) -> Source:
    told = _SEPARATOR_LINE.fullmatch(from_start(stream).readline(100))
    skipped = max(options.skip_rows or 0, 1 if told else 0)
    lines = _head(name, _after(stream, skipped))
    if lines and _JSON.match(lines[0]):
        raise InputError(f"{name}: looks like JSON, which cannot be opened; save it as CSV or xlsx")
    splitter = choose_splitter(lines, options.separator or (told[1] if told else None), expected)
    # Read afresh, since a quoted cell may run on past `lines`.
    records = splitter.records(name, _after(stream, skipped), skipped + 1)
    head = list(islice(records, len(lines)))
    layout = find_layout(name, head, options, expected)
    reader = _Reader(name, splitter, len(layout.header), log)
    top = [row for row in head if row.line >= layout.first_line and len(row.cells) == reader.width]
    at_end = layout.first_line > head[-1].line and next(records, None) is None

    def blocks() -> Iterator[Block]:
        for block in reader.blocks(_after(stream, layout.first_line - 1), layout.first_line, top):
            job.report(share_read(stream))
            yield block

    reading = ReadOptions(
        stream.encoding, splitter.separator, None, layout.has_header, layout.skip_rows
    )
    return Source("text", layout.header, iter(()) if at_end else blocks(), reading, layout.notes)


def _after(stream: io.TextIOWrapper, lines: int) -> io.TextIOWrapper:
    deque(islice(from_start(stream), min(lines, 2**31 - 1)), maxlen=0)
    return stream


def _head(name: str, stream: io.TextIOWrapper) -> list[str]:
    lines: list[str] = []
    filled = characters = 0
    while filled < HEAD_RECORDS and (characters < _HEAD_CHARACTERS or len(lines) < 5):
        if not (line := stream.readline(_LONGEST_HEAD_LINE)):
            break
        if len(line) == _LONGEST_HEAD_LINE:
            raise InputError(f"{name}: has a line of over {_LONGEST_HEAD_LINE:,} characters")
        lines.append(line)
        filled += bool(line.strip())
        characters += len(line)
    return lines


@dataclass(frozen=True)
class _Reader:
    """Regular runs of lines go through pandas; the rest are checked record by record."""

    name: str
    splitter: Splitter
    width: int
    log: LineNotes
    packing: set[int] = field(default_factory=set)

    def blocks(self, stream: io.TextIOWrapper, line: int, top: list[Record]) -> Iterator[Block]:
        """In a large file, the `top` rows and then each block show which columns to pack."""
        large = os.fstat(stream.fileno()).st_size >= _FEWEST_BYTES_PACKED
        if large and top:
            self._packed(Block.of(top, self.width))
        for block in self._blocks(stream, line):
            yield self._packed(block) if large else block

    def _packed(self, block: Block) -> Block:
        self.packing.clear()
        self.packing.update(at for at, each in enumerate(block.columns) if each.worth_packing())
        columns = [
            column.packed() if place in self.packing else column
            for place, column in enumerate(block.columns)
        ]
        return Block(columns, block.lines)

    def _blocks(self, stream: io.TextIOWrapper, line: int) -> Iterator[Block]:
        while text := stream.read(_BLOCK_CHARACTERS) + stream.readline():
            text += "" if text.endswith("\n") else "\n"
            if (block := self._regular_block(text, line)) is not None:
                line += len(block)
                yield block
                continue
            lines = _Lines(text, stream)
            records = lines.until_spent(self.splitter.records(self.name, lines, line))
            yield from in_blocks(self._fitted(records), self.width)
            line += lines.taken

    def _regular_block(self, text: str, line: int) -> Block | None:
        """None unless each line is one row of the right width."""
        content, separator = text.encode(), self.splitter.separator
        rows = _count("\n", content)
        unfit = self.splitter.aligned or not separator.isascii() or "\0" in text
        if unfit or rows < _FEWEST_LINES_FOR_PANDAS or text.startswith("\ufeff"):
            return None
        if (columns := self._columns(content, rows)) is None:
            return None
        # pandas pads a short line without a word, so count the separators.
        inside = sum(_occurrences(separator, column) for column in columns) if '"' in text else 0
        if _count(separator, content) - inside != rows * (self.width - 1):
            return None
        return Block(columns, np.arange(line, line + rows))

    def _columns(self, content: bytes, rows: int) -> list[Coded] | None:
        # "category" would turn 007 into 7.
        types = [f"S{CELL_BYTES}" if at in self.packing else "O" for at in range(self.width)]
        try:
            frame = pd.read_csv(
                io.BytesIO(content),
                sep=self.splitter.separator,
                header=None,
                dtype=dict(enumerate(types)),
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
            )
        except ValueError:
            return None
        if frame.shape != (rows, self.width):
            return None
        columns = [
            Coded.of_bytes(np.asarray(cells, kind)) if kind != "O" else Coded.of(cells.to_numpy())
            for kind, (_, cells) in zip(types, frame.items(), strict=True)
        ]
        if too_long := {place for place, column in enumerate(columns) if column is None}:
            self.packing.difference_update(too_long)
            return self._columns(content, rows)
        return [column for column in columns if column]

    def _fitted(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            line, cells = record
            if len(cells) == self.width:
                yield record
            elif not any(map(str.strip, cells)):
                continue
            elif len(cells) == 1 and (self.width > 2 or cells[0].startswith(("#", "```"))):
                self.log.add("Left out text that is not a row of the table", [line])
            elif len(cells) < self.width and not self.splitter.aligned:
                self.log.add("Too few cells, so the last columns count as missing", [line])
                yield Record(line, cells + [""] * (self.width - len(cells)))
            elif len(cells) > self.width and not any(map(str.strip, cells[self.width :])):
                yield Record(line, cells[: self.width])
            else:
                raise InputError(
                    f"{self.name}, line {line}: has {len(cells):,} cells where the table has "
                    f"{self.width:,}; check the separator, and quote any value that holds one"
                )


def _count(character: str, content: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord(character)))


def _occurrences(character: str, column: Coded) -> int:
    if character not in "".join(column.texts):
        return 0
    return int(np.array([text.count(character) for text in column.texts])[column.codes].sum())


class _Lines:
    """The lines of a block, then any more of the file that its last record needs."""

    def __init__(self, text: str, rest: Iterable[str]) -> None:
        self._own = text.count("\n")
        self._lines = chain(io.StringIO(text), rest)
        self.taken = 0

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            self.taken += 1
            yield line

    def until_spent(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            yield record
            if self.taken >= self._own:
                return
