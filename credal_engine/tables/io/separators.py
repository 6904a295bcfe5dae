"""Splitting lines of text into cells, and guessing how."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest

from credal_engine.core.errors import InputError
from credal_engine.tables.columns.numbers import is_number
from credal_engine.tables.io.blocks import Record
from credal_engine.tables.text import fold

# In a tie the earlier wins: commas are the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_WIDE_GAP = re.compile(r"\s{2,}|\t")
_RULE = re.compile(r"\s*[-=]{3}[-=+\s]*")


@dataclass(frozen=True)
class Splitter:
    """`aligned` splits one line of space-aligned text."""

    separator: str
    aligned: Callable[[str], list[str]] | None = None

    def records(self, name: str, lines: Iterable[str], first_line: int) -> Iterator[Record]:
        """Takes from `lines` no more than the records that are asked for need."""
        if self.aligned is None:
            return _delimited(name, lines, first_line, self.separator)
        return (
            Record(number, [] if _RULE.fullmatch(line) else self.aligned(line))
            for number, line in enumerate(lines, first_line)
        )

    def sample(self, lines: Sequence[str]) -> list[Record]:
        """The records up to the first fault, if there is one."""
        records: list[Record] = []
        with suppress(InputError):
            records.extend(self.records("", lines, 1))
        return records


def _delimited(name: str, lines: Iterable[str], line: int, separator: str) -> Iterator[Record]:
    taken: list[str] = []

    def take() -> Iterator[str]:
        for text in lines:
            taken.append(text if text.endswith("\n") else text + "\n")
            yield taken[-1]
        taken.append("")

    try:
        for cells in csv.reader(take(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:
                # A stray quote would swallow the lines up to the next one.
                tight = [re.sub('" +', '"', text) for text in taken]
                list(csv.reader(tight, delimiter=separator, skipinitialspace=True, strict=True))
            yield Record(line, cells)
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        too_long = f"a cell is longer than {csv.field_size_limit():,} characters"
        cause = "a quote is opened and not closed" if len(taken) > 1 else too_long
        raise InputError(f"{name}, line {line}: {cause}") from error


def choose_splitter(
    lines: Sequence[str], separator: str | None, expected: Sequence[str]
) -> Splitter:
    """The way of splitting that gives most lines the same number of cells."""
    if separator not in (None, " "):
        return Splitter(separator)
    wanted = set(map(fold, expected))

    @cache
    def fit(splitter: Splitter) -> tuple[bool, float]:
        return _fit(splitter.sample(lines), len([line for line in lines if line.strip()]), wanted)

    best = max(map(Splitter, _SEPARATORS), key=fit)
    named, share = fit(best)
    if separator is None and share > 0.5 and not _only_decimal_commas(lines):
        return best
    splits = (_split_words, _split_at_wide_gaps, _split_by_position(lines))
    aligned = max((Splitter(" ", split) for split in splits), key=fit)
    if separator == " " or (fit(aligned) > (named, share) and fit(aligned)[1] > 0.6):
        return aligned
    return best if share or named else Splitter(",")


def _fit(records: Sequence[Record], line_count: int, wanted: set[str]) -> tuple[bool, float]:
    """Whether a row names an expected column, and the share of lines with the usual width."""
    rows = [record.cells for record in records if any(map(str.strip, record.cells))]
    if not rows:
        return False, 0.0
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda each: (widths[each], each))
    named = any(wanted & set(map(fold, row)) for row in rows[:50] if wanted and len(row) == width)
    return named, (widths[width] / min(len(rows), line_count) if width > 1 else 0.0)


def _only_decimal_commas(lines: Sequence[str]) -> bool:
    words = (word for line in lines for word in line.split())
    tabbed = any("\t" in line for line in lines)
    return not tabbed and all(is_number(word) for word in words if re.search("[,;|]", word))


def _split_words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [bare or inside.replace('""', '"') for inside, bare in _WORD.findall(line)]


def _split_at_wide_gaps(line: str) -> list[str]:
    return _WIDE_GAP.split(line.strip())


def _split_by_position(lines: Sequence[str]) -> Callable[[str], list[str]]:
    """Cut where every line has a space, so that cells may be empty or hold spaces."""
    rows = [line.rstrip() for line in lines if line.strip() and not _RULE.fullmatch(line)]
    ink = "".join(" " if set(at) == {" "} else "x" for at in zip_longest(*rows, fillvalue=" "))
    # A run with nothing above it in the first line is the second word of a value.
    runs = [run for run in re.finditer("x+", ink) if rows[0][run.start() : run.end()].strip()]
    cuts = [run.start() - 1 for run in runs[1:]]

    def split(line: str) -> list[str]:
        if any(line[cut : cut + 1].strip() for cut in cuts):
            return _split_at_wide_gaps(line)
        return [line[start:end].strip() for start, end in zip_longest([0, *cuts], cuts)]

    return split
