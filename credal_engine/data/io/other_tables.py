"""Telling where another table starts: after an empty line, with rows that do not fit."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pyarrow.compute as pc

from credal_engine.data.columns.numbers import is_number
from credal_engine.data.io.blocks import Block, Blocks, LineNotes, joined, with_following
from credal_engine.data.text import MISSING_MARKERS, clean, fold

YEAR = re.compile(r"(19|20)[0-9]{2}")
_FEWEST_ROWS, _ROWS_KNOWN, _ROWS_TRIED, _COLUMNS_EXAMINED, _BREAKS_TRIED = 4, 200, 8, 60, 50


def _form(cell: str) -> str:
    if cell in MISSING_MARKERS:
        return ""
    return "word" if any(map(str.isalpha, cell)) and not is_number(cell) else "number"


class Pattern:
    """What the columns of some rows hold."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        self._columns = list(zip(*map(self._cells, rows), strict=True))
        self._forms = [set(map(_form, set(column))) for column in self._columns]

    @staticmethod
    def _cells(row: Sequence[str]) -> list[str]:
        return [*map(clean, row[:_COLUMNS_EXAMINED]), *[""] * (_COLUMNS_EXAMINED - len(row))]

    def names_in(self, row: Sequence[str]) -> int:
        """How many cells stand out as names, over numbers or few levels. 0 if any is a value."""
        cells = {at: cell for at, cell in enumerate(self._cells(row)) if cell}
        years = [at for at, cell in cells.items() if YEAR.fullmatch(cell)]
        if len(years) < 2 or any(
            YEAR.fullmatch(each) for at in years for each in self._columns[at]
        ):
            years = []
        if len(set(cells.values())) < len(cells) or any(
            (_form(cell) != "word" and at not in years) or cell in self._columns[at]
            for at, cell in cells.items()
        ):
            return 0
        values = ([cell for cell in self._columns[at] if cell] for at in cells)
        return sum(
            2 * len(set(each)) <= len(each) or 2 * [*map(_form, each)].count("number") > len(each)
            for each in values
        )

    def misfit(self, row: Sequence[str]) -> float:
        """The share of cells in a form that their column never has, unless all those are gaps."""
        pairs = zip(map(_form, self._cells(row)), self._forms, strict=True)
        used = [(form, forms) for form, forms in pairs if forms != {""}]
        odd = [form for form, forms in used if form not in forms]
        return len(odd) / len(used) if any(odd) else 0.0


def until_other_table(
    blocks: Blocks, names: list[str], in_lines: bool, log: LineNotes
) -> Iterator[Block]:
    """`names` is the folded header. With `in_lines`, a cell's line ends count in `Block.lines`."""
    top: Block | None = None
    above = cache(lambda rows: Pattern(top.slice(0, rows).rows() if top else []))
    for block, following in with_following(blocks()):
        top = top or block.slice(0, _ROWS_KNOWN)
        seen = joined(block, following.slice(0, _ROWS_TRIED)) if following else block
        steps = np.diff(seen.lines)
        for column in seen.columns if in_lines and (steps > 1).any() else ():
            steps = steps - np.asarray(pc.count_substring(column, "\n"))[:-1]
        breaks = np.flatnonzero(steps > 1) + 1
        # A table of very many parts can be followed by another only near its end.
        for start in breaks[breaks <= len(block)][-_BREAKS_TRIED:].tolist():
            rows: list[list[str]] = []
            for row, cells in enumerate(seen.slice(start, start + _ROWS_TRIED).rows(), start):
                if rows and steps[row - 1] > 1:
                    break
                if sum(map(bool, map(str.strip, cells))) > 1:
                    rows.append(cells)
            known = int(np.searchsorted(top.lines, seen.lines[start]))
            if len(rows) > 1 and known >= _FEWEST_ROWS and _are_other(rows, names, above(known)):
                log.end = int(seen.lines[start])
                yield block.slice(0, start)
                return
        yield block


def _are_other(rows: list[list[str]], names: list[str], pattern: Pattern) -> bool:
    head, *body = rows
    same = [fold(cell) == name for cell, name in zip(head, names, strict=True) if name]
    if 2 * sum(same) > len(same):
        return False
    misfits = [*map(pattern.misfit, rows)]
    recurs = any(cell and cell == row[at] for row in body for at, cell in enumerate(head))
    named = 0 if recurs else pattern.names_in(head)
    return named > 1 or (named > 0 and all(misfits[1:])) or min(misfits) > 0.5
