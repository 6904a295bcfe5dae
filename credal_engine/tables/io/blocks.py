"""Runs of rows as every reader delivers them: each column's distinct texts, and codes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from credal_engine.core.arrays import Bools, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.tables.io.coded import Coded
from credal_engine.tables.table import Declared, Format, ReadOptions

_Result = TypeVar("_Result")
_BLOCK_CELLS = 500_000


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Block:
    columns: list[Coded]
    lines: Ints

    def __len__(self) -> int:
        return len(self.lines)

    @classmethod
    def of(cls, records: Sequence[Record], width: int) -> Block:
        """The block of records that each have `width` cells."""
        grid = np.array([record.cells for record in records], dtype=object)
        lines = np.array([record.line for record in records], dtype=np.int64)
        return cls([Coded.of(cells) for cells in grid.reshape(len(records), width).T], lines)

    def row(self, row: int) -> list[str]:
        return [column.cell(row) for column in self.columns]

    def take(self, rows: Bools | Ints | slice) -> Block:
        return Block([column.take(rows) for column in self.columns], self.lines[rows])

    def where_all(self, holds: Callable[[int, str], bool]) -> Bools:
        """The rows in which `holds(column, text)` is true of every cell, or of its layout."""
        rows = np.ones(len(self), dtype=np.bool_)
        for place in sorted(range(len(self.columns)), key=lambda at: len(self.columns[at].texts)):
            column = self.columns[place]
            rows &= np.array([holds(place, text) for text in column.texts])[column.codes]
            if not rows.any():
                break
        return rows


def in_blocks(records: Iterable[Record], width: int) -> Iterator[Block]:
    batch = []
    for record in records:
        batch.append(record)
        if len(batch) * width >= _BLOCK_CELLS:
            yield Block.of(batch, width)
            batch = []
    if batch:
        yield Block.of(batch, width)


def join(blocks: Iterable[Block], job: Job = UNWATCHED) -> Block:
    """Each column's parts are let go once joined, so that no table is held twice."""
    lines: list[Ints] = []
    parts: defaultdict[int, list[Coded]] = defaultdict(list)
    for block in blocks:
        lines.append(block.lines)
        for place, column in enumerate(block.columns):
            parts[place].append(column)
    columns = []
    for place in range(width := len(parts)):
        job.report(place / width)
        columns.append(Coded.joined(parts.pop(place)))
    return Block(columns, np.concatenate(lines))


@dataclass(frozen=True)
class Source:
    """An open file. `header` is "" for an unnamed column; `notes` grows as `blocks` is read."""

    format: Format
    header: list[str]
    blocks: Iterator[Block]
    reading: ReadOptions
    notes: list[str]
    sheets: tuple[str, ...] = ()
    declared: Mapping[str, Declared] = field(default_factory=dict)


def watched(work: Callable[[], _Result], job: Job) -> _Result:
    """Run a long call that reports no progress, and stay ready to cancel."""
    pool = ThreadPoolExecutor(1, thread_name_prefix="credal-read")
    future = pool.submit(work)
    pool.shutdown(wait=False)
    while not wait([future], timeout=0.2).done:
        job.report(0.0)
    return future.result()
