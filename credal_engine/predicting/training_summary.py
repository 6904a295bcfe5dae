"""The little that a model keeps of its training columns, to notice new data that does not fit."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

import numpy as np
import scipy

from credal_engine.core.arrays import MISSING, Array, Floats, Ints, at_most
from credal_engine.core.job import Job
from credal_engine.data.columns.column import CellKind, Column
from credal_engine.data.columns.numbers import CODES
from credal_engine.data.rows import (
    FEWEST_ROWS_KEPT,
    OTHER,
    Kind,
    Rows,
    Variable,
    word_codes,
    word_values,
)
from credal_engine.models.expansion import kept_levels, with_levels

_ROWS_SAMPLED, _LEVELS_KEPT = 5_000, 40
_STEPS = np.linspace(0, 1, 21)
_TENTH, _MIDDLE, _NINE_TENTHS = 2, 10, 18
_SIZE_STEPS = np.array([0.001, 0.25, 0.5, 0.75, 0.999])
_MOST_RANGES = 20
_LEAST_FACTOR, _DRIFT_RISK, _LEAST_DRIFT = 1.4, 0.02, 0.1
_STAND_INS, _STAND_IN_MARKS = 4, (2, 7, 13, 18)


@dataclass(frozen=True)
class ColumnSummary:
    """`marks` are a number's twentieths, from its least to its greatest, or the commonest levels.

    `counts` has the sampled rows that are gaps, then those of each mark, then the rest. `sizes`
    has the ends and quartiles of the `sized` numbers that are not 0, without their signs. `words`
    counts the sampled rows of each level among numbers. Numbers that few rows have are rounded.
    `pooled` is the share of further such rows that would have none of the levels that were kept.
    """

    kind: CellKind
    marks: tuple[float, ...]
    counts: tuple[int, ...]
    has_gaps: bool
    sizes: tuple[float, ...] = ()
    sized: int = 0
    words: tuple[int, ...] = ()
    pooled: float = 1

    @classmethod
    def of(cls, rows: Rows, column: int, sampled: Ints) -> ColumnSummary:
        variable, values = rows.variables[column], rows.values[column]
        kind, sample, has_gaps = variable.kind, values[sampled], bool(rows.missing(column).any())
        if variable.is_worded and variable.form:
            return cls(
                variable.form, (), tuple(_tally(kind, np.empty(0), sample).tolist()), has_gaps
            )
        if kind == "categorical":
            counts = np.bincount(sample[sample != MISSING])
            marks = np.sort(np.argsort(-counts, kind="stable")[:_LEVELS_KEPT]).astype(float)
            tally, pooled = tuple(_tally(kind, marks, sample).tolist()), _pooled(variable, values)
            return cls(kind, tuple(marks.tolist()), tally, has_gaps, pooled=pooled)
        marks = _quantiles(sample[~np.isnan(sample)], _STEPS)
        if len(marks):
            marks[[0, -1]] = np.nanmin(values), np.nanmax(values)
        marks, sizes = _rounded(marks, sample), _sizes(sample[:0] if variable.form else sample)
        words = np.bincount(word_codes(sample) - MISSING, minlength=len(variable.levels) + 1)[1:]
        return cls(
            variable.form or kind,
            tuple(marks.tolist()),
            tuple(_tally(kind, marks, sample).tolist()),
            has_gaps,
            tuple(_rounded(_quantiles(sizes, _SIZE_STEPS), sizes).tolist()),
            len(sizes),
            tuple(words.tolist()),
        )

    def usual_values(self, variable: Variable) -> tuple[Array, Floats]:
        """What to try in place of a doubtful cell, and how common each was."""
        if variable.is_worded:
            return np.empty(0, np.int32), np.empty(0)
        if self.kind == "categorical":
            size, marks = len(variable.levels), np.array(self.marks, dtype=np.intp)
            counts = np.full(size, (self.counts[-1] + (not len(marks))) / max(size - len(marks), 1))
            counts[marks] = self.counts[1:-1]
            codes = np.argsort(-counts, kind="stable")[:_LEVELS_KEPT]
            return codes, counts[codes] + 1e-9
        numbers, places = np.unique(self.marks[::2], return_inverse=True)
        # Each tenth of the rows is shared between the marks at its two ends.
        tenths = np.diff(np.clip(_STEPS[::2] + 0.05, 0, 1), prepend=0)[: len(places)]
        counts = np.bincount(places, tenths) * sum(self.counts[1:])
        words = word_values(np.arange(len(self.words)))
        return np.r_[numbers, words], np.r_[counts, self.words] + 1e-9

    def stand_ins(self, variable: Variable) -> dict[float, float]:
        """Give a few usual values, with shares, to hold a row's own value against."""
        if variable.kind == "numeric":
            values = Counter(self.marks[m] if self.marks else variable.gap for m in _STAND_IN_MARKS)
            return {value: count / _STAND_INS for value, count in values.items()}
        levels, counts = (each[:_STAND_INS] for each in self.usual_values(variable))
        # Partly even, so that a value which nearly all rows share can still be a reason.
        shares = 0.75 * counts / counts.sum() + 0.25 / max(len(levels), 1)
        return dict(zip(levels.tolist(), shares.tolist(), strict=True)) or {variable.gap: 1.0}

    @property
    def gap_share(self) -> float:
        return self.counts[0] / sum(self.counts)

    def far_outside(self, values: Array) -> Array:
        """Beyond an end by the whole range (by several on a long tail), or an unseen code."""
        if self.kind != "numeric" or not self.marks or self.marks[0] == self.marks[-1]:
            return np.zeros(len(values), dtype=bool)
        low, middle, high = self.marks[0], self.marks[_MIDDLE], self.marks[-1]
        step = (high - low) * (1 + 20 / sum(self.counts[1:]))
        below = step * _tail_length(middle - low, middle - self.marks[_TENTH])
        above = step * _tail_length(high - middle, self.marks[_NINE_TENTHS] - middle)
        far: Array = (values < low - below) | (values > high + above)
        if low > 0:
            # Tonnes for kilograms are near by subtraction, and far by division.
            far |= (values > 0) & (values < low / max(10, 3 * high / low))
        # A code for "missing" need not be far to be none of training's numbers.
        near = (high - low) / 4
        floor = low - near if low < 0 else max(low - near, 0)
        outside = np.flatnonzero((values < floor) | (values > high + near))
        far[outside] |= np.isin(values[outside], list(CODES))
        return far

    def other_scale(self, values: Array) -> float | None:
        """How many times training's size these numbers are, if they look like another unit."""
        if not self.sizes or len(sizes := _sizes(values)) < 5:
            return None
        least, first, middle, third, most = self.sizes
        _, new_first, new_middle, new_third, _ = _quantiles(sizes, _SIZE_STEPS).tolist()
        ratio, spread, new_spread = new_middle / middle, third - first, new_third - new_first
        # A unit scales the spread alike. A counter that has moved on keeps it, and some wild
        # values among usual ones stretch it far more than they move the middle.
        if ratio >= 2 and 1.5 * spread < new_spread <= 10 * ratio * (spread or math.inf):
            outside = int((sizes > most).sum())
        elif ratio <= 0.5 and 1.5 * new_spread < spread:
            outside = int((sizes < least).sum())
        else:
            return None
        by_chance = (len(sizes) / (len(sizes) + self.sized)) ** outside
        return ratio if 3 * outside >= len(sizes) and by_chance < 1e-4 else None

    def same_shape_scale(self, values: Array) -> float | None:
        """The factor by which these numbers are unlike training's, if nothing else sets them apart.

        Miles for kilometres mostly stay within the training range, so only the shape shows them.
        """
        if not self.sizes or self.sizes[1] == self.sizes[3] or len(sizes := _sizes(values)) < 5:
            return None
        old, new = np.array(self.sizes[1:-1]), _quantiles(sizes, _SIZE_STEPS[1:-1])
        ratio, stretch = float(np.exp(np.log(new / old).mean())), np.ptp(new) / np.ptp(old)
        # Numbers that have all moved by the same amount keep their spread.
        if max(ratio, 1 / ratio) < _LEAST_FACTOR or (stretch > math.sqrt(ratio)) != (ratio > 1):
            return None
        numbers, marks = np.sort(values[~np.isnan(values)]), np.array(self.marks)
        shares = np.cumsum(self.counts[1:-1]) / sum(self.counts[1:])
        # Converted numbers are rounded, so those near a mark may be on either side of it.
        margins = marks + np.outer([-0.03, 0.03], np.abs(marks))

        def misfit(factor: float) -> float:
            least, most = np.searchsorted(numbers, margins * factor, "right") / len(numbers)
            return float(np.maximum(least - shares, shares - most)[marks != 0].max(initial=0))

        unlike = misfit(1) > max(self.chance_distance(len(numbers), 1e-4), 3 * misfit(ratio))
        alike = misfit(ratio) <= self.chance_distance(len(numbers), 0.2)
        return ratio if unlike and alike else None

    def has_drifted(self, values: Array, columns: int) -> bool:
        """Whether these values are further from training's than chance takes any of the columns."""
        by_chance = self.chance_distance(len(values), _DRIFT_RISK / columns)
        return self.distance(values) > max(by_chance, _LEAST_DRIFT)

    def has_new_levels(self, column: Column, values: Array) -> bool:
        """Whether far more of these cells join the rare levels than chance would put there."""
        if column.kind == "numeric" or OTHER not in column.levels:
            return False
        new, rows = int(np.sum(values == column.levels.index(OTHER))), sum(self.counts)
        both = new + math.ceil(self.pooled * rows)
        by_chance = scipy.special.bdtrc(new - 1, both, len(values) / (len(values) + rows))
        return new / len(values) >= min(2 * self.pooled, self.pooled + 0.1) and bool(
            by_chance < 1e-3
        )

    def distance(self, values: Array) -> float:
        """From 0 to 1: Kolmogorov's distance for numbers, and total variation for levels."""
        if self.kind != "numeric" and self.kind != "categorical":
            # New rows have later dates and other texts by nature.
            blank = np.isnan(values) if self.kind == "date" else values == MISSING
            return abs(float(blank.mean()) - self.gap_share)
        tally = _tally(self.kind, np.array(self.marks), values)
        gaps = tally / len(values) - np.array(self.counts) / sum(self.counts)
        return float(
            np.abs(gaps.cumsum()).max() if self.kind == "numeric" else np.abs(gaps).sum() / 2
        )

    def chance_distance(self, rows: int, risk: float) -> float:
        """The distance that so many rows like training's exceed with at most this risk."""
        cells = int(np.count_nonzero(self.counts)) if self.kind == "categorical" else 1
        return math.sqrt(math.log(2**cells / risk) * (1 / rows + 1 / sum(self.counts)) / 2)

    def fits(self, variable: Variable) -> bool:
        """Say whether a summary from a saved file adds up, and can be that of this column."""
        marks, counts, levels = self.marks, self.counts, len(variable.levels)
        is_numeric = variable.kind == "numeric"
        numbers_fit = len(marks) in (0, len(_STEPS)) and bool(marks) == any(counts[1:])
        return (
            self.kind == (variable.form or variable.kind)
            and (numbers_fit if is_numeric else set(marks) <= set(range(levels)))
            and len(self.words) == levels * is_numeric
            and len(counts) == len(marks) + 2
            and 0 <= min(counts) < max(counts) <= _ROWS_SAMPLED
            and len(self.sizes) in (0, len(_SIZE_STEPS))
            and min(self.sizes, default=1) > 0 <= self.sized
            and 0 <= self.pooled <= 1
        )


def summarise(
    columns: Sequence[Column], rows: Rows, job: Job
) -> tuple[tuple[Column, ...], tuple[ColumnSummary, ...]]:
    """All that a model keeps of the columns of its training rows.

    The least and greatest numbers are those of all the rows, and the rest is of a sample.
    """
    for k in (k for k, column in enumerate(columns) if column.levels and column.is_saved_whole):
        rows = with_levels(rows, k, kept_levels(rows, k))
    sampled, summaries = _sampled(len(rows)), []
    for k in range(len(columns)):
        job.check()
        summaries.append(ColumnSummary.of(rows, k, sampled))
    return (
        tuple(
            each.for_model(() if v.is_worded else v.levels)
            for each, v in zip(columns, rows.variables, strict=True)
        ),
        tuple(summaries),
    )


class Summaries:
    """Each column's summary: the `known` ones of training, or else made of these rows on demand."""

    def __init__(self, rows: Rows, known: Sequence[ColumnSummary] = ()) -> None:
        self._rows, self._known = rows, dict(enumerate(known))

    def __getitem__(self, column: int) -> ColumnSummary:
        if column not in self._known:
            self._known[column] = ColumnSummary.of(self._rows, column, _sampled(len(self._rows)))
        return self._known[column]


def _pooled(variable: Variable, values: Ints) -> float:
    """By leaving each row out in turn, which also loses the levels that were only just kept."""
    if OTHER not in variable.levels:
        return 1
    counts = np.bincount(values[values != MISSING], minlength=len(variable.levels))
    lost = (counts == FEWEST_ROWS_KEPT) | (np.array(variable.levels) == OTHER)
    return float(counts[lost].sum() / len(values))


def _sampled(size: int) -> Ints:
    return at_most(np.arange(size), _ROWS_SAMPLED)


def _rounded(marks: Floats, numbers: Floats) -> Floats:
    """To two digits, and outwards at the ends, unless many rows have the very number."""
    if not len(marks):
        return marks
    low, middle, high = marks[[len(marks) // 4, len(marks) // 2, -1 - len(marks) // 4]]
    # The digits are those of the distance from the middle, or 2019 and 2024 would both be 2000.
    reach = np.maximum(np.abs(marks / 2 - middle / 2), high / 2 - low / 2)
    sizes = np.where(reach > 0, np.minimum(np.abs(marks), reach), np.abs(marks))
    rounded = []
    for place, (mark, size) in enumerate(zip(marks.tolist(), sizes.tolist(), strict=True)):
        if size and np.count_nonzero(numbers == mark) < FEWEST_ROWS_KEPT:
            way = {0: ROUND_FLOOR, len(marks) - 1: ROUND_CEILING}.get(place, ROUND_HALF_EVEN)
            step = Decimal(10) ** (math.floor(math.log10(size)) - 1)
            mark = float((Decimal(repr(mark)) / step).to_integral_value(way) * step)
        rounded.append(mark)
    return np.sort(np.nan_to_num(rounded))


def _tally(kind: Kind, marks: Floats, values: Array) -> Ints:
    cells = 1 + np.searchsorted(marks, values)
    if kind == "numeric":
        cells[np.isnan(values)] = 0
    else:
        cells[np.append(marks, np.nan)[cells - 1] != values] = len(marks) + 1
        cells[values == MISSING] = 0
    return np.bincount(cells, minlength=len(marks) + 2)


def _quantiles(numbers: Floats, steps: Floats) -> Floats:
    places = np.rint(steps * (len(numbers) - 1)).astype(int)
    return np.sort(numbers)[places] if len(numbers) else numbers


def _sizes(numbers: Floats) -> Floats:
    sizes: Floats = np.abs(numbers)
    return sizes[sizes > 0]


def _tail_length(to_end: float, to_tenth: float) -> float:
    """About 1 for a bell curve, and more the longer the tail."""
    if to_tenth == 0:
        return _MOST_RANGES if to_end else 1
    return min(max(to_end / to_tenth - 1, 1), _MOST_RANGES)
