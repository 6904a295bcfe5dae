"""Runs of rows as every reader delivers them: columns of Arrow strings, and each row's line."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from credal_engine.core.arrays import Bools, Ints
from credal_engine.core.job import Job
from credal_engine.tables.cells import Strings
from credal_engine.tables.table import Declared, Format, ReadOptions

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
BLOCK_CELLS = 500_000
_THREADS = 2


@dataclass(frozen=True)
class Request:
    """What is asked of a reader. `expected` holds a model's column names, as a hint.

    `as_format_1` gives the cells that a project of format 1 hashed: further header rows and
    summaries stay in, and neither leading zeros nor ARFF's numeric escapes are restored.
    """

    path: Path
    options: ReadOptions
    expected: Sequence[str] = ()
    whole: bool = True
    keep_totals: bool = False
    as_format_1: bool = False


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Block:
    columns: list[Strings]
    lines: Ints

    def __len__(self) -> int:
        return len(self.lines)

    @classmethod
    def of(cls, records: Sequence[Record]) -> Block:
        """The block of records that all have one width."""
        columns = zip(*(record.cells for record in records), strict=True)
        lines = np.array([record.line for record in records], dtype=np.int64)
        return cls([pa.chunked_array([cells], pa.string()) for cells in columns], lines)

    def row(self, row: int) -> list[str]:
        return [column[row].as_py() for column in self.columns]

    def slice(self, start: int, stop: int) -> Block:
        return Block([column[start:stop] for column in self.columns], self.lines[start:stop])

    def without(self, rows: Bools) -> Block:
        if not rows.any():
            return self
        kept = pa.array(~rows)
        return Block([column.filter(kept) for column in self.columns], self.lines[~rows])


def in_blocks(records: Iterable[Record], width: int) -> Iterator[Block]:
    batch = []
    for record in records:
        batch.append(record)
        if len(batch) * width >= BLOCK_CELLS:
            yield Block.of(batch)
            batch = []
    if batch:
        yield Block.of(batch)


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


def ahead(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """As `map`, with the work on other threads while the next items are made."""
    with ThreadPoolExecutor(_THREADS, thread_name_prefix="credal-table") as pool:
        waiting: deque[Future[_Result]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) >= _THREADS:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)


def watched(work: Callable[[], _Result], job: Job) -> _Result:
    """Run a long call that reports no progress, and stay ready to cancel."""
    pool = ThreadPoolExecutor(1, thread_name_prefix="credal-read")
    future = pool.submit(work)
    pool.shutdown(wait=False)
    while not wait([future], timeout=0.2).done:
        job.report(0.0)
    pool.shutdown()
    return future.result()
