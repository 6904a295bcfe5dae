"""CSV, TSV and space-aligned text."""

import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.cells import Strings, holds_any
from credal_engine.data.io.blocks import (
    Block,
    LineNotes,
    Record,
    Request,
    Source,
    ahead,
    in_blocks,
)
from credal_engine.data.io.decoding import from_start, open_text, share_read
from credal_engine.data.io.layout import HEAD_RECORDS, find_layout
from credal_engine.data.io.separators import LineSplitter, choose_splitter
from credal_engine.data.io.signatures import refuse_markup
from credal_engine.data.table import ReadOptions

_BLOCK_CHARACTERS = 2_000_000
_HEAD_CHARACTERS = 1_000_000
_LONGEST_HEAD_LINE = 10_000_000
_JSON = re.compile(r'\s*(\[?\s*\{\s*"[^"]*"\s*:|[\[{]\s*$)')
_SPACE_BY_QUOTE = re.compile(r'^( +"|" )', re.MULTILINE)
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n\0])"?[,;\t]*\s*', re.IGNORECASE)


def open_delimited(request: Request, stream: io.TextIOWrapper, log: LineNotes, job: Job) -> Source:
    name, options = request.path.name, request.options
    if "markup" in request.repairs:
        refuse_markup(name, from_start(stream).read(1_000))
    told = _SEPARATOR_LINE.fullmatch(from_start(stream).readline(100))
    skipped = max(options.skip_rows or 0, 1 if told else 0)
    lines = _head(name, _after(stream, skipped))
    if lines and _JSON.match(lines[0]):
        raise InputError(f"{name}: looks like JSON, which cannot be opened; save it as CSV or xlsx")
    splitter = choose_splitter(lines, options.separator or (told[1] if told else None), request)
    # Read afresh, since a quoted cell may run on past `lines`.
    records = splitter.records(name, _after(stream, skipped), skipped + 1)
    head = list(islice(records, len(lines)))
    layout = find_layout(request, head)
    reader = Reader(name, splitter, len(layout.header), log)
    at_end = layout.first_line > head[-1].line and next(records, None) is None
    jobs = chain([job], repeat(job.silent()))

    def blocks() -> Iterator[Block]:
        own, first = next(jobs), layout.first_line
        with open_text(request.path, stream.encoding, own, request.whole) as text:
            for block in () if at_end else reader.blocks(_after(text, first - 1), first):
                own.report(share_read(text))
                yield block

    reading = ReadOptions(
        stream.encoding, splitter.separator, None, layout.has_header, layout.skip_rows
    )
    return Source("text", layout.header, blocks, reading, layout.notes)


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
class Reader:
    """Regular runs of lines go through Arrow; the rest are checked record by record."""

    name: str
    splitter: LineSplitter
    width: int
    log: LineNotes

    def blocks(self, stream: io.TextIOWrapper, line: int) -> Iterator[Block]:
        # Each column of a block has a cost of its own, so a wide table needs larger blocks.
        size = _BLOCK_CHARACTERS * min(1 + self.width // 50, 16)
        texts = iter(lambda: stream.read(size) + stream.readline(), "")
        parsed = ahead(lambda text: (text, self._regular_columns(text)), texts)
        for text, columns in parsed:
            if columns is not None:
                yield Block(columns, np.arange(line, line + len(columns[0])))
                line += len(columns[0])
                continue
            lines = _Lines(text, (later for later, _ in parsed))
            records = lines.until_spent(self.splitter.runs(self.name, lines, line))
            yield from in_blocks(self.fitted(records), self.width)
            line += lines.taken

    def _regular_columns(self, text: str) -> list[Strings] | None:
        """None unless each line is one row of the right width."""
        content, separator = (
            (text if text.endswith("\n") else text + "\n").encode(),
            self.splitter.separator,
        )
        if self.splitter.aligned or not separator.isascii() or text.startswith("\ufeff"):
            return None
        rows = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
        names = [str(place) for place in range(self.width)]
        try:
            columns = pyarrow.csv.read_csv(
                pa.py_buffer(content),
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    use_threads=False,
                    block_size=max(len(content) // 4, 1 << 18),
                ),
                pyarrow.csv.ParseOptions(delimiter=separator),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.string())
                ),
            ).columns
        except pa.ArrowInvalid:
            return None
        # A quote that is never closed leaves the end of its line in a cell.
        if len(columns[0]) != rows or holds_any(columns[-1], "\n"):
            return None
        spaced = columns if " " in text else ()
        padded = [holds_any(each, " ") and _starts_with_space(each) for each in spaced]
        # Padding is dropped, but Arrow cannot tell it from a space inside quotes.
        if any(padded) and '"' in text and _SPACE_BY_QUOTE.search(text.replace(separator, "\n")):
            return None
        for place in np.flatnonzero(padded):
            columns[place] = pc.ascii_ltrim(columns[place], " ")
        return list(columns)

    def fitted(self, records: Iterable[Record]) -> Iterator[Record]:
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
                fault = InputError(
                    f"{self.name}, line {line}: has {len(cells):,} cells where the table has "
                    f"{self.width:,}; check the separator, and quote any value that holds one"
                )
                # The line may yet prove to be part of another table.
                self.log.fault = self.log.fault or (line, fault)
                yield Record(line, (cells + [""] * self.width)[: self.width])


def _starts_with_space(column: Strings) -> bool:
    return bool(pc.any(pc.starts_with(column, " ")).as_py())


class _Lines:
    """The lines of a block, and of any later ones that its last record runs on into."""

    def __init__(self, text: str, later: Iterable[str]) -> None:
        self._texts = chain([text], later)
        self._left: deque[str] = deque()
        self.taken = 0

    def __iter__(self) -> Iterator[str]:
        for text in self._texts:
            self._left.extend(io.StringIO(text))
            while self._left:
                self.taken += 1
                yield self._left.popleft()

    def until_spent(self, runs: Iterable[list[Record]]) -> Iterator[Record]:
        for run in runs:
            yield from run
            if not self._left:
                return
