"""Splitting lines of text into cells, and guessing how."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, zip_longest

from credal_engine.core.errors import InputError
from credal_engine.data.columns.numbers import is_number
from credal_engine.data.io.blocks import Record, Request
from credal_engine.data.text import fold

# In a tie the earlier wins: commas are the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_CODE = re.compile(r"[A-Za-z-]{0,9}[0-9][0-9A-Za-z.,:/-]*\s*")
_WIDE_GAP = re.compile(r"\s{2,}|\t")
_RULE = re.compile(r"\s*[-=]{3}[-=+\s]*")


@dataclass(frozen=True)
class LineSplitter:
    """`aligned` splits one line of space-aligned text.

    Given the table's `width`, stray quotes are told from real ones. Each line of a `wrapped`
    table was saved as one cell.
    """

    separator: str
    aligned: Callable[[str], list[str]] | None = None
    width: int = 0
    wrapped: bool = False

    def records(self, name: str, lines: Iterable[str], first_line: int) -> Iterator[Record]:
        return chain.from_iterable(self.runs(name, lines, first_line))

    def runs(self, name: str, lines: Iterable[str], line: int) -> Iterator[list[Record]]:
        """Each run holds all the records of the lines that were taken for it."""
        if self.aligned:
            for number, text in enumerate(lines, line):
                yield [Record(number, [] if _RULE.fullmatch(text) else self.aligned(text))]
            return
        taken: list[str] = []

        def take() -> Iterator[str]:
            for text in lines:
                taken.append(text if text.endswith("\n") else text + "\n")
                yield taken[-1]
            taken.append("")

        reader = self._reader(take())
        while True:
            try:
                rows = [next(reader)]
                if len(taken) > 1 and not (rows := self._complete_rows(taken)):
                    # A stray quote would swallow the lines up to the next one.
                    list(self._reader([re.sub('" +', '"', text) for text in taken], strict=True))
                    rows = list(self._reader(taken))
            except StopIteration:
                return
            except csv.Error as error:
                if len(taken) == 1 or not (rows := self._complete_rows(taken)):
                    too_long = f"a cell is longer than {csv.field_size_limit():,} characters"
                    cause = "a quote is opened and not closed" if len(taken) > 1 else too_long
                    raise InputError(f"{name}, line {line}: {cause}") from error
            yield [Record(at, self.unwrapped(cells)) for at, cells in enumerate(rows, line)]
            line += len(taken)
            taken.clear()

    def _reader(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)

    def _split(self, line: str) -> list[str]:
        """One line alone, in which a quote without a partner is plain text."""
        if line.count('"') % 2 == 0:
            with suppress(csv.Error):
                return next(self._reader([line]), [])
        return [cell.lstrip(" ") for cell in line.removesuffix("\n").split(self.separator)]

    def _complete_rows(self, lines: list[str]) -> list[list[str]]:
        """Each line's cells, if they are rows of the table and not the lines of one long cell."""
        rows = [self._split(line) for line in lines if line]
        full = [row for row in rows if any(map(str.strip, row))]
        if self.width < 2 or any(len(row) != self.width for row in full):
            return []
        # Prose has commas, so a few lines of it may have the right number by chance.
        coded = any(all(map(_CODE.fullmatch, column)) for column in zip(*full, strict=True))
        return rows if len(full) > 1 and (coded or len(full) > 4 or self.separator == "\t") else []

    def unwrapped(self, cells: list[str]) -> list[str]:
        """The cells of a row that was saved as one cell. Any other row is left as it is."""
        if len(cells) != 1 or not (self.wrapped or self.width > 2):
            return cells
        inner = self._split(cells[0])
        return inner if self.wrapped or len(inner) == self.width else cells

    def sample(self, lines: Sequence[str]) -> list[Record]:
        """The records up to the first fault, if there is one."""
        records: list[Record] = []
        with suppress(InputError):
            records.extend(self.records("", lines, 1))
        return records


def choose_splitter(lines: Sequence[str], separator: str | None, request: Request) -> LineSplitter:
    """The way of splitting that gives most lines the same number of cells."""
    wanted, mend = set(map(fold, request.expected)), "quotes" in request.repairs

    @cache
    def fit(splitter: LineSplitter) -> tuple[bool, float]:
        return _fit(splitter.sample(lines), len([line for line in lines if line.strip()]), wanted)

    def splitter_at(separator: str) -> LineSplitter:
        widths = Counter(line.count(separator) + 1 for line in lines if mend and '"' not in line)
        return LineSplitter(separator, width=max(widths, key=widths.__getitem__, default=0))

    separators = _separators(lines) if separator in (None, " ") else str(separator)
    best = max(map(splitter_at, separators), key=fit)
    if mend and separator != " " and fit(best)[1] <= 0.5:
        for each in separators:
            if wrapped := wrapped_splitter(LineSplitter(each).sample(lines), each):
                return wrapped
    if separator not in (None, " "):
        return best
    named, share = fit(best)
    if separator is None and share > 0.5 and not _only_decimal_commas(lines):
        return best
    splits = (_split_words, _split_at_wide_gaps, _split_by_position(lines))
    aligned = max((LineSplitter(" ", split) for split in splits), key=fit)
    if separator == " " or (fit(aligned) > (named, share) and fit(aligned)[1] > 0.6):
        return aligned
    return best if share or named else LineSplitter(",")


def _separators(lines: Sequence[str]) -> str:
    """Tabs that all touch another separator are padding, which keeps long numbers as text."""
    text = "".join(lines)
    for other in _SEPARATORS[1:]:
        padding = rf'(^|[{other}])"?\t+|\t+"?([{other}]|$)'
        if other in text and "\t" not in re.sub(padding, "", text, flags=re.MULTILINE):
            return _SEPARATORS[1:]
    return _SEPARATORS


def wrapped_splitter(
    records: Sequence[Record], separators: str = _SEPARATORS
) -> LineSplitter | None:
    """None unless these are the lines of a table, its header too, with each in one cell."""
    rows = [record.cells for record in records if any(map(str.strip, record.cells))]
    if len(rows) < 2 or 2 * sum(len(row) == 1 for row in rows) <= len(rows):
        return None
    for splitter in (LineSplitter(separator, wrapped=True) for separator in separators):
        split = [splitter.unwrapped(row) for row in rows]
        width, count = Counter(map(len, split)).most_common(1)[0]
        first = next(at for at, row in enumerate(split) if len(row) == width)
        # Below a title it must look like a header, or these may be addresses under their name.
        headed = not first or any(map(is_number, split[-1])) > any(map(is_number, split[first]))
        regular = width > 1 and count >= max(0.8 * (len(rows) - first), 2)
        if regular and headed and not all(is_number(row[0]) and len(row) == 1 for row in rows):
            return splitter
    return None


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
