"""Rows that sum up others: totals, averages and subtotals. Each is checked on the whole file."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from credal_engine.core.arrays import Bools, Floats
from credal_engine.data.cells import distinct, holds_any, offsets_and_bytes
from credal_engine.data.columns.numbers import (
    decimal_evidence,
    is_number,
    parse_numbers,
    plain_numbers,
)
from credal_engine.data.io.blocks import Block, Blocks, LineNotes, with_following
from credal_engine.data.io.decimal_mark import marked_texts
from credal_engine.data.table import Repair
from credal_engine.data.text import fold


class _Totals(NamedTuple):
    size: float
    sum: float
    low: float
    high: float


_LAST_ROWS, _FEWEST_SUMMED, _LABEL_COLUMNS, _COLUMNS_CHECKED, _ROWS_SAMPLED = 12, 4, 3, 30, 500
_SUM = (
    "tota(l|ls|le|li|les|al|ux|lt)|sum|summe|summa|suma|soma|somme|somma|gesamt(summe|ergebnis)?"
    "|insgesamt|zwischensumme|subtota(l|le|al)|razem|celkem|összesen|yhteensä|toplam|итого|всего"
    "|合計|合计|总计|小計|小计|합계"
)
# The least and the most that each can be.
_STATISTICS: dict[str, Callable[[_Totals], tuple[float, ...]]] = {
    _SUM: lambda of: (of.sum,),
    "average|avg|mean|mittel(wert)?|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde?|średnia"
    "|průměr|medel(värde)?|gennemsnit|keskiarvo|ortalama|среднее|平均|평균|ø": lambda of: (
        of.sum / of.size,
    ),
    "m[eé]dian[ae]?|mediaan": lambda of: (of.low, of.high),
    "m[ií]n(imum|imo)?": lambda of: (of.low,),
    "m[aá]x(imum|imo)?|massimo": lambda of: (of.high,),
    "count|n|anzahl|nombre|recuento": lambda of: (of.size,),
    r"sd|st(d|andard)?\.? ?(dev(iation)?)?|standardabweichung|écart.type": lambda of: (
        0,
        of.high - of.low,
    ),
}
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal):?")
_KEPT_TOTAL = "Kept a row that is named like totals, since its numbers are like the others"
_DECIMALS = re.compile(r"[.,]([0-9]+)\D*$")


def names_totals(text: str) -> bool:
    return _TOTAL.fullmatch(fold(text)) is not None


def without_summaries(blocks: Blocks, repairs: frozenset[Repair], log: LineNotes) -> Blocks:
    subtotals = cache(lambda: _subtotal_lines(blocks()))

    def without_subtotals(block: Block) -> Block:
        if "sums" not in repairs or not _named_as_sums(block).any():
            return block
        return block.without(np.isin(block.lines, subtotals()))

    def tidied() -> Iterator[Block]:
        for block, following in with_following(blocks()):
            kept, fate = without_subtotals(block), "Left out as summing up other rows"
            if following is None:
                end = _End(block, kept, lambda: map(without_subtotals, blocks()), repairs)
                first = end.first_summary() if "summaries" in repairs else None
                if len(kept) >= len(block) - 1 and first in (None, -1) and end.is_named_total():
                    if first is None and end.is_like_the_rest():
                        log.add(_KEPT_TOTAL, block.lines[-1:])
                    else:
                        first, fate = -1, "Left out a row of totals"
                if first is not None:
                    kept = kept.without(kept.lines >= block.lines[first])
            if len(kept) < len(block):
                log.add(fate, np.setdiff1d(block.lines, kept.lines))
            if len(kept):
                yield kept

    return tidied


def _named_as_sums(block: Block) -> Bools:
    named = np.zeros(len(block), dtype=np.bool_)
    for column in block.columns[:_LABEL_COLUMNS]:
        # Each name has one of these letters, or is not ASCII. Most columns of numbers end here.
        highest = max(
            (offsets_and_bytes(c)[1].max(initial=0) for c in column.chunks if len(c)), default=0
        )
        if highest > 127 or (highest >= ord("M") and holds_any(column, "mMtT")):
            pattern = rf"(^|\PL)({_SUM})($|\PL)"
            coded = column.dictionary_encode().combine_chunks()
            found = pc.match_substring_regex(coded.dictionary, pattern, ignore_case=True)
            named |= np.asarray(found.take(coded.indices))
    return named


def _subtotal_lines(blocks: Iterator[Block]) -> list[int]:
    """Those that are named as sums, and add up the rows since the last such line."""
    found: list[int] = []
    places: list[int] = []
    numbers, sums, start, rows, named = _Numbers(), np.zeros(1), 0, 0, 0
    for block in blocks:
        if not rows:
            first = enumerate(column[:_ROWS_SAMPLED].to_pylist() for column in block.columns)
            places = [at for at, cells in first if any(map(is_number, cells))][:_COLUMNS_CHECKED]
            if not places:
                return []
        values = np.column_stack([numbers.of(block, place) for place in places])
        added, candidates = 0, np.flatnonzero(_named_as_sums(block)).tolist()
        for row in candidates:
            sums, added = sums + np.nansum(values[added:row], axis=0), row
            shown = np.flatnonzero(~np.isnan(values[row])).tolist()
            texts = ((at, block.columns[places[at]][row].as_py()) for at in shown)
            adds_up = (_shows(text, values[row, at], (sums[at],)) for at, text in texts)
            labelled = shown and places[shown[0]] > 0
            if labelled and rows + row - start > 1 and all(adds_up):
                found.append(block.lines[row])
                sums, added, start = np.zeros(1), row + 1, rows + row + 1
        sums = sums + np.nansum(values[added:], axis=0)
        rows, named = rows + len(block), named + len(candidates)
    # Where most rows have such a name, it is a level.
    return found if 3 * named <= rows else []


def _shows(text: str, number: float, ends: tuple[float, ...]) -> bool:
    """Whether a number is between these, as far as its text has digits."""
    shown = len(decimals[1]) if (decimals := _DECIMALS.search(text)) else 0
    slack = 0.51 * 10.0 ** -(shown + 2 * ("%" in text)) + 1e-9 * abs(number)
    return ends[0] - slack <= number <= ends[-1] + slack


class _Numbers:
    """Reads each column with the first decimal mark that it shows."""

    def __init__(self) -> None:
        self._marks: dict[int, str | None] = {}

    def of(self, block: Block, place: int) -> Floats:
        column = block.columns[place]
        mark = self._marks.get(place) or decimal_evidence(islice(marked_texts(column), 50))[0]
        self._marks[place] = mark
        numbers = plain_numbers(column, mark or ".")
        if (others := ~np.isfinite(numbers)).any():
            codes, texts = distinct(column.filter(others))
            numbers[others] = parse_numbers(texts, mark or ".").take(codes)
        return numbers


class _End:
    """A table's last rows, counted back from -1. Those above are read only if one is in doubt.

    `kept` is the last block without its subtotals, and `blocks` gives all of them so.
    """

    def __init__(
        self, block: Block, kept: Block, blocks: Blocks, repairs: frozenset[Repair]
    ) -> None:
        self._kept, self._blocks, self._checked = kept, blocks, "sums" in repairs
        self._lines, self._numbers = block.lines, _Numbers()
        self._rows = {row: block.row(row) for row in range(-min(_LAST_ROWS, len(block)), 0)}
        self._figures: dict[int, dict[int, str]] = {row: {} for row in self._rows}
        self._words: dict[int, dict[int, str]] = {row: {} for row in self._rows}
        for row, cells in self._rows.items():
            for at, cell in enumerate(cells):
                if is_number(cell):
                    self._figures[row][at] = cell
                elif any(map(str.isalpha, cell)):
                    self._words[row][at] = cell
        self._places = sorted(set().union(*self._figures.values()))[:_COLUMNS_CHECKED]
        self._last = block.slice(len(block) - len(self._rows), len(block))

    def first_summary(self) -> int | None:
        rows = [row for row in self._rows if len(self._lines) + row >= _FEWEST_SUMMED]
        for start in rows:
            later = range(start, 0)
            if (
                all(self._is_subtotal(row) or len(self._words[row]) < 2 for row in later)
                and self._sums_up(start, start)
                and all(map(self._stands_apart, later))
                # Below a sure one, a name is enough, and so is a remark without numbers.
                and all(
                    self._name(row) or not self._figures[row] or self._sums_up(row, start)
                    for row in later
                )
            ):
                while start - 1 in rows and self._name(start - 1) and self._stands_apart(start - 1):
                    start -= 1
                return start
        return None

    def is_named_total(self) -> bool:
        """A word such as "Total", found nowhere above, and otherwise only numbers."""
        cells = [cell.strip() for cell in self._rows[-1]]
        words = [at for at, cell in enumerate(cells) if cell and at not in self._figures[-1]]
        if len(words) != 1 or not names_totals(cells[words[0]]):
            return False
        return (words[0] == 0 or not all(cells)) and self._stands_apart(-1)

    def is_like_the_rest(self) -> bool:
        """Whether the last row is full, and each of its numbers is in the range of those above."""
        pairs = self._compared(-1, -1)
        within = (above.low <= number <= above.high for _, number, above in pairs)
        return all(map(str.strip, self._rows[-1])) and all(within)

    def _is_subtotal(self, row: int) -> bool:
        return self._lines[row] not in self._kept.lines[-_LAST_ROWS:]

    def _name(self, row: int) -> str | None:
        label = fold(" ".join(self._words[row].values()))
        pattern = r"(\w+ )?({})(\W.{{0,20}})?"
        return next((n for n in _STATISTICS if re.fullmatch(pattern.format(n), label)), None)

    def _stands_apart(self, row: int) -> bool:
        """At most one word, which is in no row above."""
        words = self._words[row].items()
        above = (other for earlier, other in self._words.items() if earlier < row)
        return self._is_subtotal(row) or (
            len(words) < 2
            and self._body[0].isdisjoint(words)
            and all(words.isdisjoint(other.items()) for other in above)
        )

    def _sums_up(self, row: int, start: int) -> bool:
        """Whether each number of a row is a statistic of the rows above `start`."""
        name = self._name(row)
        if self._is_subtotal(row) or not self._figures[row]:
            return self._is_subtotal(row)
        if not self._checked:
            return bool(name) and (name == _SUM or not all(map(str.strip, self._rows[row])))
        # In any language, or with no name at all, a sum shows by the size of its numbers.
        if not name and not any(self._towers(row, *each) for each in self._recent.items()):
            return False
        pairs, statistic = self._compared(row, start), _STATISTICS[name or _SUM]
        large = (
            above.size >= 2 * _FEWEST_SUMMED and number > 3 * max(above.high, -above.low) > 0
            for _, number, above in pairs
        )
        right = (above.size and _shows(text, x, statistic(above)) for text, x, above in pairs)
        return bool(pairs and (name or any(large))) and all(right)

    def _towers(self, row: int, place: int, recent: Floats) -> bool:
        return bool(self._values[place][row] > 3 * np.nanmax(np.abs(recent), initial=0))

    @cached_property
    def _recent(self) -> dict[int, Floats]:
        """Some numbers from just above the last rows."""
        stop = int(np.searchsorted(self._kept.lines, self._last.lines[0]))
        recent = self._kept.slice(max(stop - _ROWS_SAMPLED, 0), stop)
        return {place: self._numbers.of(recent, place) for place in self._places}

    @cached_property
    def _values(self) -> dict[int, Floats]:
        return {place: self._numbers.of(self._last, place) for place in self._places}

    @cached_property
    def _body(self) -> tuple[set[tuple[int, str]], dict[int, list[_Totals]]]:
        """Of the rows above the last: which of the words they have, and each block's totals."""
        words = {word for row in self._words.values() if len(row) == 1 for word in row.items()}
        seen: set[tuple[int, str]] = set()
        totals: dict[int, list[_Totals]] = {place: [] for place in self._places}
        for block in self._blocks():
            body = block.without(block.lines >= self._last.lines[0])
            seen |= {(at, word) for at, word in words if body.holds(at, word)}
            for place, parts in totals.items():
                parts.append(_totals(self._numbers.of(body, place)))
        return seen, totals

    def _compared(self, row: int, start: int) -> list[tuple[str, float, _Totals]]:
        """Each of a row's texts and numbers, with the totals of its column above `start`."""
        above = [each for each in self._rows if each < start and not self._is_subtotal(each)]
        pairs = []
        for place, parts in self._body[1].items():
            if text := self._figures[row].get(place):
                values = self._values[place]
                size, total, low, high = np.array([*parts, _totals(values[above])]).T
                totals = _Totals(size.sum(), total.sum(), low.min(), high.max())
                pairs.append((text, values[row], totals))
        return pairs


def _totals(numbers: Floats) -> _Totals:
    known = numbers[~np.isnan(numbers)]
    return _Totals(len(known), known.sum(), known.min(initial=np.inf), known.max(initial=-np.inf))
