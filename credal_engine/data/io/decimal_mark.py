"""Settling a file's decimal mark, at the first numbers that have a point or a comma."""

from collections.abc import Iterable, Iterator
from itertools import islice

import pyarrow.compute as pc

from credal_engine.data.cells import Strings, holds_any
from credal_engine.data.columns.numbers import decimal_evidence
from credal_engine.data.io.blocks import Block
from credal_engine.data.text import quoted

_TEXTS_EXAMINED = 4_000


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
        if holds_any(column, ".,"):
            yield from islice(marked_texts(column), each)


def marked_texts(column: Strings) -> Iterator[str]:
    seen: set[str] = set()
    for start in range(0, len(column), _TEXTS_EXAMINED):
        texts = column[start : start + _TEXTS_EXAMINED].unique()
        marked = texts.filter(pc.match_substring_regex(texts, "[.,][0-9]")).to_pylist()
        yield from (text for text in marked if text not in seen)
        seen.update(marked)
