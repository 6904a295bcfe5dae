"""Leaving out what lies among the rows but is not data, and saying so."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Bools
from credal_engine.tables.cells import distinct
from credal_engine.tables.columns.numbers import decimal_evidence, is_number, parse_numbers
from credal_engine.tables.io.blocks import Block, Request
from credal_engine.tables.io.summaries import LAST_ROWS, summary_rows
from credal_engine.tables.text import fold

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal):?")
_PLAIN_NUMBER = r"^-?[0-9]+([.,][0-9]+)?$"
_KEPT_TOTAL = "Kept a row that is named like totals, since its numbers are like the others"
_LINES_NAMED = 3
_ROWS_COMPARED, _ROWS_SAMPLED = 1_000, 50


class LineNotes:
    """Gathers the lines that share a fate, so that each fate makes one note."""

    def __init__(self, word: str) -> None:
        self._word = word
        self._counts: Counter[str] = Counter()
        self._first: dict[str, list[int]] = {}

    def add(self, fate: str, lines: Iterable[int]) -> None:
        for line in lines:
            self._counts[fate] += 1
            if self._counts[fate] <= _LINES_NAMED:
                self._first.setdefault(fate, []).append(int(line))

    def notes(self) -> list[str]:
        notes = []
        for fate, lines in self._first.items():
            more = self._counts[fate] - len(lines)
            places = ", ".join(map(str, lines)) + (f" and {more:,} more" if more else "")
            notes.append(f"{fate}: {self._word}{'s' if len(lines) > 1 else ''} {places}.")
        return notes


def tidy(
    blocks: Iterable[Block], header: list[str], log: LineNotes, request: Request
) -> Iterator[Block]:
    """Without empty rows, repeats of the header, their titles, and rows that sum up others."""
    names = [fold(name) for name in header]
    marked = ((block, _repeats(block, names)) for block in _ending_whole(_filled(blocks, log)))
    for count, (current, following) in enumerate(pairwise(chain(marked, [None]))):
        assert current is not None
        block, repeats = current
        above_repeat = np.append(repeats[1:], following is not None and following[1][0])
        titles = np.zeros_like(repeats)
        for row in np.flatnonzero(above_repeat & ~repeats).tolist():
            titles[row] = len(names) > 1 and sum(map(bool, map(str.strip, block.row(row)))) == 1
        unwanted = repeats | titles
        log.add("Left out a repeat of the header, or its title", block.lines[unwanted])
        block = block.without(unwanted)
        if following is None and len(block) and not request.keep_totals:
            block = _without_summaries(block, count == 0, request, log)
        if len(block):
            yield block


def _without_summaries(block: Block, whole: bool, request: Request, log: LineNotes) -> Block:
    unwanted = np.zeros(len(block), dtype=np.bool_)
    if not request.as_format_1 and len(block.columns) > 1:
        unwanted = summary_rows(block, whole)
    if not unwanted[:-1].any() and _ends_in_totals(block):
        unwanted[-1] |= not _ends_like_the_rest(block)
        log.add("Left out a row of totals" if unwanted[-1] else _KEPT_TOTAL, block.lines[-1:])
    else:
        log.add("Left out as summing up other rows", block.lines[unwanted])
    return block.without(unwanted)


def _ending_whole(blocks: Iterable[Block]) -> Iterator[Block]:
    """A very short block joins the one before, so that the last rows are seen together."""
    held: Block | None = None
    for block in blocks:
        if held is not None and len(block) <= 2 * LAST_ROWS and len(held) > 2 * LAST_ROWS:
            pairs = zip(held.columns, block.columns, strict=True)
            columns = [pa.chunked_array([*upper.chunks, *lower.chunks]) for upper, lower in pairs]
            yield Block(columns, np.concatenate([held.lines, block.lines]))
            held = None
            continue
        if held is not None:
            yield held
        held = block
    if held is not None:
        yield held


def _filled(blocks: Iterable[Block], log: LineNotes) -> Iterator[Block]:
    for block in blocks:
        empty = _where_all(block, [""] * len(block.columns), str.strip)
        log.add("Left out as empty", block.lines[empty])
        if not empty.all():
            yield block.without(empty)


def _repeats(block: Block, names: list[str]) -> Bools:
    # Among one column's values, or under names that are numbers, a match may be a real row.
    if len(names) < 2 or all(not name or is_number(name) for name in names):
        return np.zeros(len(block), dtype=np.bool_)
    repeats = _where_all(block, names, fold)
    # So may a match in which every name is also one of its column's levels.
    elsewhere = (
        pc.any(pc.is_in(column.filter(~repeats), column.filter(repeats))).as_py()
        for column in block.columns
    )
    return np.zeros_like(repeats) if repeats.any() and all(elsewhere) else repeats


def _where_all(block: Block, wanted: Sequence[str], spell: Callable[[str], str]) -> Bools:
    """The rows whose cells, as `spell` gives them, are the wanted ones."""
    variety = [len(column[:_ROWS_SAMPLED].unique()) for column in block.columns]
    rows = np.ones(len(block), dtype=np.bool_)
    # The least varied column is the quickest to ask, and mostly rules out every row.
    for place in np.argsort(variety, kind="stable").tolist():
        column = block.columns[place]
        if variety[place] > _ROWS_SAMPLED // 2 and not is_number(wanted[place]):
            rows &= ~np.asarray(pc.match_substring_regex(column, _PLAIN_NUMBER))
        codes, texts = distinct(column.filter(rows))
        rows[rows] = np.array([spell(text) == wanted[place] for text in texts], np.bool_)[codes]
        if not rows.any():
            break
    return rows


def names_totals(text: str) -> bool:
    return _TOTAL.fullmatch(fold(text)) is not None


def _ends_in_totals(block: Block) -> bool:
    """A word such as "Total", found nowhere above, and otherwise only numbers."""
    cells = block.row(-1)
    words = [place for place, cell in enumerate(cells) if cell.strip() and not is_number(cell)]
    if len(words) != 1 or not names_totals(cells[words[0]]):
        return False
    alone = pc.index(block.columns[words[0]], cells[words[0]]).as_py() == len(block) - 1
    leads = not any(cell.strip() for cell in cells[: words[0]])
    sparse = not all(cell.strip() for cell in cells)
    return len(cells) > 1 and (leads or sparse) and bool(alone)


def _ends_like_the_rest(block: Block) -> bool:
    """Whether the last row is full, and each of its numbers is within the range of those above."""
    for cell, column in zip(block.row(-1), block.columns, strict=True):
        if not cell.strip():
            return False
        if is_number(cell):
            cells = column[-_ROWS_COMPARED:].to_numpy()
            numbers = parse_numbers(cells, decimal_evidence(cells)[0] or ".")
            above, last = numbers[:-1], numbers[-1]
            if not (np.any(above <= last) and np.any(above >= last)):
                return False
    return True
