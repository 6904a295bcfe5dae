"""Runs of rows as every reader delivers them: each column's distinct texts, and codes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Bools, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.tables.table import Declared, Format, ReadOptions

_Result = TypeVar("_Result")
_BLOCK_CELLS = 500_000


class Record(NamedTuple):
    line: int
    cells: list[str]


class Coded(NamedTuple):
    """A column whose cells are `texts[codes]`."""

    codes: Ints
    texts: Array

    @classmethod
    def of(cls, cells: Array) -> Coded:
        codes, texts = pd.factorize(cells)
        return cls(compact(codes, len(texts)), texts)


def compact(codes: Ints, count: int) -> Ints:
    """Codes from -1 to `count` in the smallest type that holds them."""
    return codes.astype(np.min_scalar_type(-count - 1), copy=False)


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
        return [texts[codes[row]] for codes, texts in self.columns]

    def take(self, rows: Bools | slice) -> Block:
        """Some rows, without the texts that only the others use."""
        columns = []
        for codes, texts in self.columns:
            kept, used = pd.factorize(codes[rows])
            columns.append(Coded(compact(kept, len(used)), texts[used]))
        return Block(columns, self.lines[rows])

    def where_all(self, holds: Callable[[int, str], bool]) -> Bools:
        """The rows in which `holds(column, text)` is true of every cell."""
        rows = np.ones(len(self), dtype=np.bool_)
        for place in sorted(range(len(self.columns)), key=lambda at: len(self.columns[at].texts)):
            codes, texts = self.columns[place]
            rows &= np.array([holds(place, text) for text in texts], dtype=np.bool_)[codes]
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


def join(blocks: Sequence[Block], job: Job = UNWATCHED) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    columns = []
    for place in range(width := len(blocks[0].columns)):
        job.report(place / width)
        parts = [block.columns[place] for block in blocks]
        merged = Coded.of(np.concatenate([part.texts for part in parts]))
        renumberings = np.split(merged.codes, np.cumsum([len(part.texts) for part in parts[:-1]]))
        codes = [new[part.codes] for new, part in zip(renumberings, parts, strict=True)]
        columns.append(Coded(np.concatenate(codes), merged.texts))
    return Block(columns, np.concatenate([block.lines for block in blocks]))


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
