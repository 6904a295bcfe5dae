"""Runs of rows as every reader delivers them: columns of Arrow strings, and each row's line."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Bools, Ints
from credal_engine.core.errors import InputError
from credal_engine.data.cells import Strings
from credal_engine.data.table import REPAIRS, Declared, Format, ReadOptions, Repair

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
BLOCK_CELLS = 500_000
_THREADS, _SHORT_BLOCK, _LINES_NAMED = 2, 24, 3


@dataclass(frozen=True)
class Request:
    """What is asked of a reader. `expected` holds a model's column names, as a hint."""

    path: Path
    options: ReadOptions
    expected: Sequence[str] = ()
    whole: bool = True
    repairs: frozenset[Repair] = REPAIRS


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

    def rows(self) -> list[list[str]]:
        return [list(row) for row in zip(*(each.to_pylist() for each in self.columns), strict=True)]

    def holds(self, place: int, text: str) -> bool:
        return bool(pc.index(self.columns[place], text).as_py() >= 0)

    def slice(self, start: int, stop: int) -> Block:
        return Block([column[start:stop] for column in self.columns], self.lines[start:stop])

    def without(self, rows: Bools) -> Block:
        if not rows.any():
            return self
        kept = pa.array(~rows)
        return Block([column.filter(kept) for column in self.columns], self.lines[~rows])


Blocks = Callable[[], Iterator[Block]]
"""Each call reads a table's rows from the start."""


def joined(upper: Block, lower: Block) -> Block:
    pairs = zip(upper.columns, lower.columns, strict=True)
    columns = [pa.chunked_array([*top.chunks, *rest.chunks], pa.string()) for top, rest in pairs]
    return Block(columns, np.concatenate([upper.lines, lower.lines]))


def with_following(blocks: Iterator[Block]) -> Iterator[tuple[Block, Block | None]]:
    """Very short blocks are joined, so that neighbouring rows can be seen together."""
    held = next(blocks, None)
    while held is not None:
        following = next(blocks, None)
        if following is not None and min(len(held), len(following)) <= _SHORT_BLOCK:
            held = joined(held, following)
            continue
        yield held, following
        held = following


class LineNotes:
    """Gathers the lines that share a fate, so that each fate makes one note.

    From line `end` on the file holds another table, whose lines and faults do not count.
    """

    def __init__(self, word: str) -> None:
        self._word = word
        self._lines: dict[str, array[int]] = {}
        self.fault: tuple[int, InputError] | None = None
        self.end: float = np.inf

    def add(self, fate: str, lines: Iterable[int]) -> None:
        for line in lines:
            noted = self._lines.setdefault(fate, array("q"))
            # A file may be read more than once.
            if not noted or line > noted[-1]:
                noted.append(line)

    def check(self, line: float) -> None:
        """Raise any fault in the table above this line."""
        if self.fault and self.fault[0] < min(line, self.end):
            raise self.fault[1]

    def notes(self) -> Iterator[str]:
        for fate, lines in sorted(self._lines.items(), key=lambda each: each[1][0]):
            if count := bisect_left(lines, self.end):
                more = f" and {count - _LINES_NAMED:,} more" if count > _LINES_NAMED else ""
                places = ", ".join(map(str, lines[: min(count, _LINES_NAMED)])) + more
                yield f"{fate}: {self._word}{'s' if count > 1 else ''} {places}."
        if np.isfinite(self.end):
            yield f"Left out another table, from {self._word} {self.end} on."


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
    """An open file. `header` is "" for an unnamed column."""

    format: Format
    header: list[str]
    blocks: Blocks
    reading: ReadOptions
    notes: list[str]
    sheets: tuple[str, ...] = ()
    declared: Mapping[str, Declared] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


def ahead(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """As `map`, with the work on other threads while the next items are made."""
    with ThreadPoolExecutor(_THREADS, thread_name_prefix="credal-table") as pool:
        waiting: deque[Future[_Result]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) >= _THREADS:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
