"""Rows that sum up others: totals, averages and subtotals."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow.compute as pc

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.tables.cells import distinct
from credal_engine.tables.columns.numbers import decimal_evidence, is_number, parse_numbers
from credal_engine.tables.io.blocks import Block
from credal_engine.tables.text import fold

LAST_ROWS = 12
_FEWEST_SUMMED, _LABEL_COLUMNS, _COLUMNS_CHECKED, _MOST_SUBTOTALS = 4, 3, 30, 500
_SUM = (
    "tota(l|ls|le|li|les|al|ux|lt)|sum|summe|summa|suma|soma|somme|somma|gesamt(summe|ergebnis)?"
    "|insgesamt|zwischensumme|subtota(l|le|al)|razem|celkem|összesen|yhteensä|toplam|итого|всего"
    "|合計|合计|总计|小計|小计|합계"
)
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    _SUM: np.sum,
    "average|avg|mean|mittel(wert)?|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde?|średnia"
    "|průměr|medel(värde)?|gennemsnit|keskiarvo|ortalama|среднее|平均|평균|ø": np.mean,
    "m[eé]dian[ae]?|mediaan": np.median,
    "m[ií]n(imum|imo)?": np.min,
    "m[aá]x(imum|imo)?|massimo": np.max,
    "count|n|anzahl|nombre|recuento": len,
    r"sd|st(d|andard)?\.? ?(dev(iation)?)?|standardabweichung|écart.type": lambda values: float(
        np.std(values, ddof=min(1, len(values) - 1))
    ),
}
_DECIMALS = re.compile(r"[.,]([0-9]+)\D*$")


def summary_rows(block: Block, whole: bool) -> Bools:
    """Those in a table's last block. Only if that is the `whole` table can sums be checked."""
    rows = _Rows(block)
    found = np.zeros(len(block), dtype=np.bool_)
    if whole:
        start = 0
        for row in rows.named_as_sums()[:_MOST_SUBTOTALS]:
            found[row] = (
                row - start > 1
                and 0 not in rows.figures(row)
                and rows.gives(row, np.sum, np.arange(start, row))
            )
            start = row + 1 if found[row] else start
    first = len(block)
    while first > max(len(block) - LAST_ROWS, _FEWEST_SUMMED) and (
        found[first - 1] or rows.stands_apart(first - 1)
    ):
        first -= 1
    for start in range(first, len(block)):
        above = np.flatnonzero(~found[:start]) if whole else None
        sure = [found[row] or rows.sums_up(row, above) for row in range(start, len(block))]
        # Below a sure one, a name is enough, and so is a remark without numbers.
        later = (row for row in range(start, len(block)) if not sure[row - start])
        if sure[0] and all(rows.statistic(row) or not rows.figures(row) for row in later):
            found[start:] = True
            while start > first and rows.statistic(start - 1):
                found[start := start - 1] = True
            break
    return found


class _Rows:
    def __init__(self, block: Block) -> None:
        self._block = block
        self.figures, self._words = cache(self._figures_of), cache(self._words_of)
        self._column = cache(self._numbers_of)

    def _figures_of(self, row: int) -> dict[int, str]:
        return {at: cell for at, cell in enumerate(self._block.row(row)) if is_number(cell)}

    def _words_of(self, row: int) -> dict[int, str]:
        cells = enumerate(self._block.row(row))
        return {
            at: cell for at, cell in cells if any(map(str.isalpha, cell)) and not is_number(cell)
        }

    def named_as_sums(self) -> list[int]:
        named = np.zeros(len(self._block), dtype=np.bool_)
        for column in self._block.columns[:_LABEL_COLUMNS]:
            pattern = rf"(^|\PL)({_SUM})($|\PL)"
            named |= np.asarray(pc.match_substring_regex(column, pattern, ignore_case=True))
        # Where most rows have such a name, it is a level.
        return np.flatnonzero(named).tolist() if 3 * named.sum() <= len(named) else []

    def stands_apart(self, row: int) -> bool:
        """At most one word, which is in no row above."""
        words = self._words(row)
        columns = self._block.columns
        return len(words) < 2 and all(
            pc.index(columns[at], words[at]).as_py() == row for at in words
        )

    def statistic(self, row: int) -> Callable[[Floats], float] | None:
        label = fold(" ".join(self._words(row).values()))
        named = (
            statistic
            for names, statistic in _STATISTICS.items()
            if re.fullmatch(rf"(\w+ )?({names})(\W.{{0,20}})?", label)
        )
        return next(named, None)

    def sums_up(self, row: int, above: Ints | None) -> bool:
        statistic, figures = self.statistic(row), self.figures(row)
        if above is not None:
            # In any language, or with no name at all, a sum shows in its numbers.
            return self.gives(row, statistic or np.sum, above, beyond=statistic is None)
        sparse = not all(map(str.strip, self._block.row(row)))
        beyond = (
            self._column(at)[row] > np.nanmax(self._column(at)[:row], initial=0) for at in figures
        )
        return (
            bool(figures)
            and statistic is not None
            and (sparse or (statistic is np.sum and all(beyond)))
        )

    def gives(
        self, row: int, statistic: Callable[[Floats], float], above: Ints, beyond: bool = False
    ) -> bool:
        """Whether each number of a row is that statistic of its column, as far as it is shown."""
        figures = list(self.figures(row).items())[:_COLUMNS_CHECKED]
        telling = not beyond
        for place, text in figures:
            numbers = self._column(place)
            values = numbers[above][~np.isnan(numbers[above])]
            shown = len(decimals[1]) if (decimals := _DECIMALS.search(text)) else 0
            slack = 0.51 * 10.0 ** -(shown + 2 * ("%" in text)) + 1e-9 * abs(numbers[row])
            if not (len(values) and abs(statistic(values) - numbers[row]) <= slack):
                return False
            telling |= (
                len(values) >= 2 * _FEWEST_SUMMED and numbers[row] > 3 * abs(values).max() > 0
            )
        return bool(figures) and telling

    def _numbers_of(self, place: int) -> Floats:
        codes, texts = distinct(self._block.columns[place])
        return parse_numbers(texts, decimal_evidence(texts[:200])[0] or ".").take(codes)
