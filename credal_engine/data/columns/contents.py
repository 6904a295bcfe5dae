"""A column's values, and what they give when read as numbers."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pyarrow.compute as pc

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.data.cells import holds_any, strings_of
from credal_engine.data.columns.amounts import (
    SHORT_CLOCK,
    Amount,
    amounts_in,
    beyond,
    clock_step,
    split_amount,
    time_of,
)
from credal_engine.data.columns.factors import Factors, guess_factors
from credal_engine.data.columns.numbers import (
    CODES,
    decimal_evidence,
    is_number,
    marks_thousands,
    other_mark,
    parse_number,
    parse_numbers,
    plain_numbers,
)
from credal_engine.data.columns.values import Values
from credal_engine.data.rows import FEWEST_ROWS_KEPT
from credal_engine.data.text import MISSING_MARKERS, fold

_ROWS_SAMPLED = 4_000
_LARGE_TABLE_BYTES = 400_000_000
_LETTER = re.compile(r"[^\W\d_]")
_FIGURE = re.compile(r"[0-9]+(?:[.,' ][0-9]+)*")
_WITH_UNIT = re.compile(r"[-−]?[0-9][0-9.,]{0,30} ?((?:[^\W\d_]|[°/])[^\s0-9]{0,11})")


class Span:
    """The first numbers often spare a look at all of them."""

    def __init__(self, numbers: Floats) -> None:
        self._numbers = numbers
        self.first = _distinct(numbers[:1000])

    @cached_property
    def size(self) -> int:
        """How many different numbers there are."""
        return len(_distinct(self._numbers))

    def size_up_to(self, most: int) -> int:
        return most if len(self.first) >= most else min(self.size, most)

    @cached_property
    def ends(self) -> tuple[float, float]:
        return float(np.nanmin(self._numbers)), float(np.nanmax(self._numbers))

    @property
    def beyond_one(self) -> bool:
        """Whether some number is too large for a fraction."""
        return any(np.any(np.abs(some) > 1) for some in (self.first, self._numbers))

    @property
    def middle(self) -> float:
        return float(np.median(_distinct(self._numbers)))

    @property
    def sizes(self) -> tuple[float, ...]:
        """Roughly the smallest and largest magnitudes other than zero, if there are any."""
        some = np.abs(self._numbers[:: len(self._numbers) // _ROWS_SAMPLED + 1])
        some = np.sort(some[some > 0])
        ends = some[[len(some) // 100, -1 - len(some) // 100]] if len(some) else some
        return tuple(float(f"{end:.2g}") for end in ends)

    @cached_property
    def whole(self) -> bool:
        return not any(np.any(np.floor(some) < some) for some in (self.first, self._numbers))


def _distinct(numbers: Floats) -> Floats:
    return np.unique(numbers[~np.isnan(numbers)])


class _Reading(NamedTuple):
    """A column read as numbers. `odd_mark` is the first that had the other decimal mark.

    `signs` gives the cells of each ("currency", "€"), ("limit", "<") or ("clock", "0:00").
    """

    numbers: Floats
    strays: Bools
    odd_mark: str
    signs: Mapping[tuple[str, str], Bools]
    phrases: Mapping[str, float] = {}


class Contents(Values):
    @cached_property
    def unit(self) -> str:
        """The text that follows nearly all of many different numbers, such as "mm"."""
        if self.known is not None and self.known.kind == "numeric":
            return self.known.unit
        if not self.typed:
            return ""
        if self.percent_rows.any() and self._mostly_beyond_one():
            return "%"
        if len(self.spread) <= 10 or self.factors:
            return ""
        units = Counter(found[1] for found in map(_WITH_UNIT.fullmatch, self.spread) if found)
        return next((unit for unit, count in units.items() if count >= 0.9 * len(self.spread)), "")

    @cached_property
    def factors(self) -> Factors:
        if self.known is not None:
            return self.known.notation.factors
        worded = self.typed and any(map(_LETTER.search, self.spread))
        return guess_factors([*map(split_amount, self.spread)]) if worded else {}

    def _mostly_beyond_one(self) -> bool:
        """Among numbers such as 55 and 70, the odd "61%" means 61."""
        bare = np.array([text for text in self.spread if not text.endswith("%")], dtype=object)
        numbers = parse_numbers(bare, decimal_evidence(bare)[0] or ".")
        return 2 * int(np.sum(np.abs(numbers) > 1)) > len(self.spread)

    @cached_property
    def percent_rows(self) -> Bools:
        """The rows that end in a percent sign."""
        if (strings := strings_of(self._cells)) is not None:
            if holds_any(strings, "%"):
                return np.asarray(pc.match_substring_regex(strings, r"%[\s\pZ\pC]*$"))
        elif self.typed and "%" in "".join(self.texts.tolist()):
            return np.array([text.endswith("%") for text in self.texts]).take(self.codes)
        return np.broadcast_to(False, len(self._cells))

    @cached_property
    def decimal(self) -> str:
        """The file's decimal mark, unless this column's numbers plainly have the other."""
        own = None if self.doubtful_number and not self._has_whole_amounts() else self.evidence[0]
        return self.table.options.decimal or own or self.table.reading.decimal or "."

    @cached_property
    def doubtful_number(self) -> str:
        """One such as 1.234 beside 12,5, where nothing shows that the column marks thousands."""
        mark, ambiguous = self.evidence
        if not mark or not ambiguous or mark in ambiguous or self.marks_thousands:
            return ""
        grouped = (text.count(".") + text.count(",") > 1 for text in self.figures)
        return "" if any(grouped) else ambiguous

    @cached_property
    def evidence(self) -> tuple[str | None, str | None]:
        """The mark that this column's numbers show, and a number that could have either."""
        if self.table.options.decimal or not self.typed:
            return None, None
        mark, ambiguous = decimal_evidence(self.figures)
        if mark is None and ambiguous and self.marks_thousands:
            return "," if "." in ambiguous else ".", ambiguous
        if mark is None and ambiguous and "." in ambiguous and self._has_whole_amounts():
            return ",", ambiguous
        return mark, ambiguous

    @cached_property
    def marks_thousands(self) -> bool:
        """Whether the whole numbers under 1000 show that the mark of 1.613 is no decimal one."""
        allowed = self.typed and (self.known is None or self.known.notation.whole)
        amounts = [*map(self._amount, self.spread)] if allowed else []
        return marks_thousands([each.figure for each in amounts if not each.word])

    def _has_whole_amounts(self) -> bool:
        """Beside R$ 750, the point of R$ 1.250 marks thousands."""
        amounts = map(self._amount, self.spread)
        return any(each.currency and re.fullmatch("[0-9]{3}", each.figure) for each in amounts)

    @cached_property
    def clock_step(self) -> float:
        if self.known is not None:
            return self.known.notation.clock_step
        # The few times of another form may well be missing from a sample.
        return clock_step(self.texts[self.counts > 0]) if self.timed else 1

    @cached_property
    def timed(self) -> bool:
        """Whether the column holds many different times, or lengths of time."""
        if self.known is not None:
            return bool(self.known.notation.clocks)
        if self.unit or self.factors or len(self.spread) <= 10:
            return False
        times = [*filter(time_of, self.spread)]
        # Alone, an m may be metres.
        plain = not all(re.fullmatch("[0-9., ]+[mM]", text) for text in times)
        return plain and len(times) >= 0.8 * len(self.spread)

    @cached_property
    def figures(self) -> list[str]:
        """The `figure` of each text of the `spread`."""
        return [*map(self.figure, self.spread)]

    @cached_property
    def numbers_in_spread(self) -> int:
        return sum(map(is_number, self.figures))

    def figure(self, text: str) -> str:
        """A text without its unit, currency or limit sign."""
        return self._amount(text).figure

    def _amount(self, text: str) -> Amount:
        bare = text.removesuffix(self.unit)
        if bare.removeprefix("-").replace(".", "").isdigit():
            return Amount(bare)
        amount = split_amount(bare.rstrip())
        if amount.word and amount.word.casefold() not in self.factors:
            return Amount(text)
        return (
            amount
            if bare == text
            else amount._replace(currency=amount.currency or split_amount(text).currency)
        )

    @cached_property
    def _reading(self) -> _Reading:
        if not self.typed:
            values = self._cells.to_numpy()
            return _Reading(self._unmarked(values), np.isinf(values), "", {})
        if (strings := strings_of(self._cells)) is None:
            size = len(self._cells)
            return self._with(np.empty(size), np.ones(size, np.bool_), self.codes, self.texts)
        numbers = plain_numbers(strings, self.decimal)
        others = ~np.isfinite(numbers)
        if not others.any() and not self._marker_numbers.size:
            return _Reading(numbers, others, "", {})
        return self._with(numbers, others, *self._texts_at(others))

    def _with(self, numbers: Floats, rows: Bools, codes: Ints, texts: Array) -> _Reading:
        """The numbers of the other rows, and those that `texts[codes]` give in these."""

        def spread_out(of_texts: Bools) -> Bools:
            flags = np.zeros_like(rows)
            flags[rows] = of_texts[codes]
            return flags

        values, strays, odd_mark, signs, _ = self._read(texts)
        numbers[rows] = values[codes]
        numbers = self._unmarked(numbers)
        common = strays & (np.bincount(codes, minlength=len(texts)) >= FEWEST_ROWS_KEPT)
        phrases = self.known.notation.phrases if self.known else self._ends(texts[common], numbers)
        if phrases:
            ends = np.array([phrases.get(fold(text), np.nan) for text in texts])
            said = strays & ~np.isnan(ends)
            numbers[spread_out(said)] = ends[codes[said[codes]]]
            strays, signs = strays & ~said, {**signs, ("limit", "in words"): said}
        signs = {sign: spread_out(cells) for sign, cells in signs.items()}
        return _Reading(numbers, spread_out(strays), odd_mark, signs, phrases)

    def _ends(self, texts: Array, numbers: Floats) -> dict[str, float]:
        """The numbers for such as "90 and over", in any language: words at an end of the scale."""
        worded = [(text, _FIGURE.findall(text)) for text in texts if _LETTER.search(text)]
        if self.timed or self.factors or not worded or Span(numbers).size_up_to(11) <= 10:
            return {}
        (low, high), ends = Span(numbers).ends, {}
        for text, figures in worded:
            number = parse_number(figures[0], self.decimal) if len(figures) == 1 else math.nan
            outside = max(number - high, low - number)
            # Further out, "99 refused" is a code.
            if 0 <= outside <= (1 if number in CODES else (high - low) / 2):
                ends[fold(text)] = beyond(number, ">" if number >= high else "<")
        return ends

    def _read(self, texts: Array) -> _Reading:
        values, strays, odd_mark = np.full(len(texts), np.nan), np.zeros(len(texts), np.bool_), ""
        signs: defaultdict[tuple[str, str], Bools] = defaultdict(lambda: np.zeros_like(strays))
        other = "" if self.table.options.decimal else other_mark(self.decimal)
        for at, text in enumerate(texts.tolist()):
            if text in self.markers:
                continue
            if self.timed and (time := time_of(text)):
                values[at] = time[0] * (self.clock_step if time[1] == SHORT_CLOCK else 1)
                signs["clock", time[1]][at] = True
                continue
            figure, currency, side, word = self._amount(text)
            value = parse_number(figure, self.decimal)
            # So that 12,5 is read alike whatever its neighbours, in a chunk or the whole file.
            if math.isnan(value) and other and other in figure:
                value = parse_number(figure, other)
                odd_mark = odd_mark or ("" if math.isnan(value) else figure)
            if math.isnan(value):
                strays[at] = True
                continue
            factor = self.factors[word.casefold()] if word else 1
            # A debit may have a minus as well as its mark.
            value = factor * (abs(value) if factor < 0 else value)
            values[at] = beyond(value, side) if side else value
            if word:
                signs["word", word][at] = True
            if currency:
                signs["currency", currency][at] = True
            if side:
                signs["limit", side][at] = True
        return _Reading(values, strays, odd_mark, signs)

    def signs(self, kind: Literal["currency", "limit", "clock", "word"]) -> dict[str, Bools]:
        """The rows that have each sign of a kind."""
        signs = self._reading.signs.items()
        return {sign: rows for (of, sign), rows in signs if of == kind and rows.any()}

    def limits(self, rows: Bools) -> Floats:
        """2 × rows: the least and the greatest number that each of these cells allows."""
        limits = np.array([[-np.inf], [np.inf]]).repeat(len(rows), axis=1)
        codes, texts = self._texts_at(rows)
        amounts = [self._amount(text) for text in texts]
        figures = parse_numbers(np.array([each.figure for each in amounts]), self.decimal)
        figures *= [self.factors.get(each.word.casefold(), 1) for each in amounts]
        is_upper = np.array([each.side in "<≤" for each in amounts], dtype=np.intp)
        limits[is_upper[codes], np.flatnonzero(rows)] = figures[codes]
        return limits

    def level_codes(self, levels: Sequence[str]) -> Ints:
        """Among numbers: each row's place in these words and special values, or `MISSING`."""
        codes = np.full(len(self._cells), MISSING)
        places = {fold(level): place for place, level in enumerate(levels)}
        if self.stray_rows.any():
            strays, texts = self._texts_at(self.stray_rows)
            codes[self.stray_rows] = np.array([places.get(fold(t), MISSING) for t in texts])[strays]
        for place, level in enumerate(levels):
            if not math.isnan(number := parse_number(level, ".")):
                codes[self.row_numbers() == number] = place
        for currency, rows in self.signs("currency").items():
            if amounts_in(currency) in levels:
                codes[rows] = levels.index(amounts_in(currency))
        return codes

    def _unmarked(self, values: Array) -> Floats:
        # By value, so that -999.0 is missing wherever -999 is.
        gaps = np.isinf(values) | np.isin(values, self._marker_numbers)
        numbers = values.astype(np.float64, copy=not self.typed)
        numbers[gaps] = np.nan
        return numbers

    @cached_property
    def _marker_numbers(self) -> Floats:
        texts = np.array(list(self.markers.difference(MISSING_MARKERS)), dtype=object)
        numbers = parse_numbers(texts, self.decimal if self.typed else ".")
        return np.where(np.isnan(numbers), parse_numbers(texts, "."), numbers)

    def row_numbers(self) -> Floats:
        """NaN for markers and for anything that is not a finite number."""
        return self._reading.numbers

    @property
    def stray_rows(self) -> Bools:
        """The rows that hold neither a number nor a marker."""
        return self._reading.strays

    @property
    def odd_mark(self) -> str:
        return self._reading.odd_mark

    @property
    def phrases(self) -> dict[str, float]:
        return dict(self._reading.phrases)

    def lighten(self, numeric: bool) -> None:
        """Let go of numbers that are not wanted or, in a very large table, not wanted yet."""
        if not numeric or self._cells.nbytes * len(self.table.names) > _LARGE_TABLE_BYTES:
            for kept in ("_reading", "span"):
                self.__dict__.pop(kept, None)

    @cached_property
    def stray_counts(self) -> Counter[str]:
        return self.tally(self.stray_rows)

    @cached_property
    def gap_counts(self) -> Counter[str]:
        """The rows of each marker, in a column that is read as numbers."""
        return self.tally(np.isnan(self.row_numbers()) & ~self.stray_rows)

    @cached_property
    def span(self) -> Span:
        return Span(self.row_numbers())

    @cached_property
    def filled(self) -> int:
        """How many rows are not marked as missing."""
        if strings_of(self._cells) is None or "_distinct" in self.__dict__:
            return int(self.counts[~self.marked].sum())
        gaps = self.gap_counts.items()
        return len(self._cells) - sum(count for text, count in gaps if text in self.markers)

    def first_stray(self) -> tuple[str, str]:
        """Its text, and where it is in the file."""
        return next(iter(self.stray_counts)), self.table.place(int(np.argmax(self.stray_rows)))
