"""Settling a file's decimal mark, at the first numbers that have a point or a comma."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from credal_engine.tables.columns.numbers import decimal_evidence
from credal_engine.tables.io.blocks import Block
from credal_engine.tables.io.coded import Coded
from credal_engine.tables.text import quoted

_TEXTS_EXAMINED = 4_000
_MARK_AND_DIGIT = re.compile(r"[.,][0-9]")


def guess_decimal(texts: Iterable[str], semicolons: bool = False) -> tuple[str | None, list[str]]:
    """None if no text tells. Where the mark is only assumed, a note says so."""
    mark, ambiguous = decimal_evidence(texts)
    if mark is not None or ambiguous is None:
        return mark, []
    mark = "," if semicolons and "," in ambiguous else "."
    return mark, [assumption(ambiguous, mark)] if semicolons or "," in ambiguous else []


def assumption(ambiguous: str, mark: str) -> str:
    meaning = "a decimal mark" if mark in ambiguous else "a thousands mark"
    return (
        f"Numbers such as {quoted(ambiguous)} are taken to have {meaning}; "
        "if that is wrong, set the decimal mark."
    )


def telling_texts(block: Block) -> Iterator[str]:
    """From each column, the first different cells that may show the mark."""
    each = max(_TEXTS_EXAMINED // len(block.columns), 5)
    for column in block.columns:
        if _MARK_AND_DIGIT.search("\n".join(column.texts.tolist())):
            yield from islice(filter(_MARK_AND_DIGIT.search, _spelled(column, 20 * each)), each)


def _spelled(column: Coded, most_rows: int) -> list[str]:
    """A packed column's layouts show which of its rows are worth spelling out."""
    if column.integers is not None:
        marked = np.array([_MARK_AND_DIGIT.search(text) is not None for text in column.texts])
        column = column.take(np.flatnonzero(marked[column.codes])[:most_rows]).unpacked()
    return list(column.texts)
