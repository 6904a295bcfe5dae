"""Pivot layouts, in which a label stands on the first of its rows only."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Ints
from credal_engine.data.cells import filled
from credal_engine.data.columns.numbers import is_number
from credal_engine.data.io.blocks import Block, Blocks
from credal_engine.data.text import MISSING_MARKERS, natural_order

_COLUMNS_EXAMINED, _LABELS_EXAMINED, _ROWS_SAMPLED = 12, 1_000, 200
# Labels mostly stand first, or after an identifier. Elsewhere it takes more to believe in them.
_MOST_CHANCE = {0: 0.05, 1: 0.003}


def filled_down(
    blocks: Iterator[Block], again: Blocks, names: Mapping[int, str], notes: list[str]
) -> Iterator[Block]:
    """`names` has the table's columns by their places. A note is added for each that is filled."""
    last: dict[int, pa.Scalar] | None = None
    for block in blocks:
        if last is None:
            last = dict.fromkeys(_label_columns(block, again, list(names)), "")
            notes += (f"{names[at]}: a blank cell is read as the label above it." for at in last)
        columns = list(block.columns)
        for at in last:
            labels = pc.if_else(filled(columns[at]), columns[at], pa.scalar(None, pa.string()))
            columns[at] = pc.fill_null_forward(labels).fill_null(last[at])
            last[at] = columns[at][-1]
        yield Block(columns, block.lines)


def _label_columns(first: Block, again: Blocks, places: list[int]) -> Iterator[int]:
    outer: Ints | None = None
    for rank, at in enumerate(places[:_COLUMNS_EXAMINED] if len(places) > 1 else ()):
        top = filled(first.columns[at][:_ROWS_SAMPLED])
        if not top[0] or top.mean() > 0.7:
            outer = None
            continue
        starts, labels, rows = _labels(again, at)
        if outer is None:
            by_chance = _chance(starts, labels, rows, leading=rank == 0)
            fits = by_chance <= _MOST_CHANCE.get(rank, 1e-4)
        else:
            # Within the groups of the column before, a label may come again.
            anew = np.isin(starts, outer)
            changes = (
                a != b or new for (a, b), new in zip(pairwise(labels), anew[1:], strict=True)
            )
            named = not any(map(is_number, labels)) or all(map(str.isdigit, labels))
            nested = int(anew.sum()) == int(np.sum(outer < rows)) and len(set(labels)) > 1
            fits = nested and all(changes) and (named or bool(anew.all()))
        outer = starts if fits else None
        if fits:
            yield at


def _labels(blocks: Blocks, place: int) -> tuple[Ints, list[str], int]:
    """The rows and the texts of a column's first values, and how many rows they span."""
    starts: list[int] = []
    labels: list[str] = []
    rows = 0
    for block in blocks():
        used = np.flatnonzero(filled(block.columns[place]))[: _LABELS_EXAMINED + 1]
        starts += (rows + used).tolist()
        labels += pc.utf8_trim_whitespace(block.columns[place].take(used)).to_pylist()
        rows += len(block)
        if len(starts) > _LABELS_EXAMINED:
            rows = starts[_LABELS_EXAMINED]
            break
    return np.array(starts[:_LABELS_EXAMINED]), labels[:_LABELS_EXAMINED], rows


def _chance(starts: Ints, labels: list[str], rows: int, leading: bool) -> float:
    """How often real gaps, falling at random, would look as much like labelled groups."""
    count, kinds = len(labels), len(set(labels))
    ordered = natural_order(set(labels)) in (labels, labels[::-1])
    numbers = any(map(is_number, labels))
    if (
        not 2 <= count <= rows / 2
        or any(a == b or a in MISSING_MARKERS for a, b in pairwise(labels))
        or (numbers and not (leading and ordered and all(map(str.isdigit, labels))))
        or (kinds < count and not leading)
    ):
        return 1.0
    shortest = int(np.diff(starts, append=rows).min())
    first_is_filled = count / rows
    runs_are_long = (1 - count * (shortest - 1) / (rows - count)) ** (count - 1)
    never_twice = (1 - 1 / kinds) ** (count - 1) if kinds < count else 1.0
    in_order = 2 / np.prod(np.arange(1.0, min(count, 20) + 1)) if leading and ordered else 1.0
    return float(first_is_filled * runs_are_long * never_twice * in_order)
