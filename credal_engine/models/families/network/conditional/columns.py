"""The functions of one column: a number's lines and waves, or contrasts between levels."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.data.columns.cuts import apply_cuts
from credal_engine.data.rows import FEWEST_ROWS_KEPT
from credal_engine.models.families.network.conditional.sample import RowSample

Singles: TypeAlias = NDArray[np.float32]

DETAILED_WIDTH = 45
"""A number with fine detail has so many functions."""
COMMON_LEVELS = 32
_MOST_GROUPS, _MOST_KNOTS = 1000, 128
FARTHEST = 1e300
_CLIP = 5
_STRAIGHTNESS = 0.3
_MARGIN = 0.05
"""The waves reach beyond the ends, where they would otherwise all be flat."""
_NUMBER_LEADING, _LEVELS_LEADING = 3, 7


class FunctionKind(IntEnum):
    """The functions of one kind in one term form a block, which has one prior variance."""

    BASE = 0
    LINE = 1
    WAVE = 2
    DETAIL = 3
    LEVEL = 4
    GAP = 5
    ARC = 6
    REMAINDER = 7


@dataclass(frozen=True, eq=False)
class Feature(ABC):
    """A column's functions have mean 0 in training, and are 0 at a gap.

    With a `gap_share` above 0, one more function comes last, and marks the gaps.
    """

    feature: int
    gap_share: float
    means: Singles

    @property
    def width(self) -> int:
        return len(self.means) + (self.gap_share > 0)

    @property
    def kinds(self) -> list[FunctionKind]:
        return [
            *map(self._kind, range(len(self.means))),
            *[FunctionKind.GAP] * (self.gap_share > 0),
        ]

    @property
    @abstractmethod
    def leading(self) -> int:
        """Arcs multiply so many of the first functions."""

    @abstractmethod
    def grid(self, count: int) -> Array:
        """Give up to `count` values that span the column."""

    @abstractmethod
    def gaps(self, values: Array) -> Bools: ...

    @abstractmethod
    def _kind(self, function: int) -> FunctionKind: ...

    @abstractmethod
    def _uncentred(self, values: Array) -> Singles: ...

    def functions(self, values: Array) -> Singles:
        """Evaluate the functions on some rows, as functions × rows."""
        gaps, found = self.gaps(values), self._uncentred(values)
        found -= self.means[:, None]
        if gaps.any():
            found[:, gaps] = 0
        if self.gap_share > 0:
            return np.vstack([found, np.sqrt(2) * (gaps - self.gap_share)], dtype=np.float32)
        return found

    def centred(self, sample: RowSample, width: int) -> Feature:
        """Give the column `width` functions besides any for gaps, centred on the sample."""
        values, shares = sample.values(self.feature), sample.shares
        seen, resized = ~self.gaps(values), replace(self, means=np.zeros(width, np.float32))
        means = resized._uncentred(values[seen]) @ (shares[seen] / shares[seen].sum())
        gap_share = float(shares[~seen].sum()) if seen.any() else 0.0
        return replace(self, gap_share=gap_share, means=means.astype(np.float32))


@dataclass(frozen=True, eq=False)
class Number(Feature):
    """A number's place runs from 0 to 1 through the `knots`, and is mostly its rank.

    Its functions are that place, its clipped z-score, and ever shorter waves along the place.
    With a `period`, they are all waves that wrap round.
    """

    centre: float
    scale: float
    knots: Floats
    places: Floats
    plain: int
    """The functions after so many are fine detail."""
    most: int
    """More functions than this could not be told apart on the training values."""
    period: float

    @classmethod
    def fit(cls, feature: int, sample: RowSample, width: int) -> Feature:
        values = sample.values(feature)
        seen = np.sort(values[~np.isnan(values)]).clip(-FARTHEST, FARTHEST)
        period = sample.rows.variables[feature].period
        # Any one wave may be level at two places of a cycle, but not both of a pair.
        most = int(np.count_nonzero(np.diff(seen))) * (2 if period else 1)
        centre, scale = _centre_and_scale(seen) if most else (0.0, 1.0)
        knots, places = _knots(seen, centre, scale)
        plain, means = min(width, most), np.zeros(0, np.float32)
        number = cls(feature, 0, means, centre, scale, knots, places, plain, most, period)
        return number.centred(sample, plain)

    @property
    def leading(self) -> int:
        return min(len(self.means), _NUMBER_LEADING)

    def grid(self, count: int) -> Array:
        if self.period:
            return np.linspace(0, self.period, count)
        return np.interp(np.linspace(0, 1, count), self.places, self.knots)

    def gaps(self, values: Array) -> Bools:
        return np.isnan(values)

    def _kind(self, function: int) -> FunctionKind:
        return (
            FunctionKind.LINE
            if function < 2
            else FunctionKind.WAVE
            if function < self.plain
            else FunctionKind.DETAIL
        )

    def _uncentred(self, values: Array) -> Singles:
        if self.period:
            turns, is_sine = np.divmod(np.arange(2, len(self.means) + 2)[:, None], 2)
            angles = 2 * np.pi * (turns * values / self.period - is_sine / 4)
            return np.asarray(np.cos(angles) * 2**0.5 / turns, np.float32)
        reach = _CLIP * self.scale
        standard = (
            values.clip(self.centre - reach, self.centre + reach) - self.centre
        ) / self.scale
        place = np.interp(values, self.knots, self.places).astype(np.float32)
        turns = np.arange(2, len(self.means), dtype=np.float32)[:, None]
        waves = np.cos(np.pi * turns * (_MARGIN + (1 - 2 * _MARGIN) * place)) * (8**0.5 / turns)
        return np.vstack([place * 12**0.5, standard, waves], dtype=np.float32)[: len(self.means)]


def _centre_and_scale(seen: Floats) -> tuple[float, float]:
    """Find the mean and deviation of sorted numbers that vary, unmoved by a few wild ones."""
    trim = len(seen) // 100 + 1 if len(seen) >= 2 * FEWEST_ROWS_KEPT else 0
    low, high = seen[trim], seen[-1 - trim]
    usual = seen.clip(low, high) if low < high else seen
    unit = np.abs(usual).max()
    centre, scale = (usual / unit).mean() * unit, max((usual / unit).std() * unit, 1 / FARTHEST)
    if not trim:  # Exact moments of so few rows would give their values away.
        scale = 2 ** np.ceil(np.log2(scale))
        centre = np.round(centre / scale) * scale
    return float(centre), float(scale)


def _knots(seen: Floats, centre: float, scale: float) -> tuple[Floats, Floats]:
    """Find the knots of sorted numbers, and their places. Ties take up little room."""
    groups = min(len(seen) // FEWEST_ROWS_KEPT, _MOST_GROUPS)
    edges = np.linspace(0, len(seen), groups + 1).astype(np.intp)
    starts, sizes, tame = (
        edges[:-1],
        np.diff(edges),
        seen.clip(centre - 20 * scale, centre + 20 * scale),
    )
    # Each mean is taken from its group's least value, so ties stay exact.
    rises = np.add.reduceat(tame[: edges[-1]] - tame[starts].repeat(sizes), starts) / sizes
    knots, ties = np.unique(tame[starts] + rises, return_counts=True)
    if len(knots) < 2:
        return centre + scale * np.array([-2.0, 2.0]), np.array([0.0, 1.0])
    room = np.sqrt(ties)
    ranks, straight = room.cumsum() - room / 2, np.arcsinh((knots - centre) / scale / 2)
    ranks, straight = ((each - each[0]) / (np.ptp(each) or 1) for each in (ranks, straight))
    places = ranks + _STRAIGHTNESS * (straight - ranks)
    kept = np.unique(np.floor(places * _MOST_KNOTS), return_index=True)[1]
    return knots[kept], places[kept]


@dataclass(frozen=True, eq=False)
class Levels(Feature):
    """The `common` levels, commonest first, and all the others as one, are contrasted.

    Each `rare` level adds a coefficient of its own, which is looked up. A number with `cuts`
    has its ranges as levels.
    """

    count: int
    common: Ints
    rare: Ints
    cuts: Floats | None

    @classmethod
    def fit(
        cls,
        feature: int,
        sample: RowSample,
        width: int,
        cuts: Floats | None,
        most_rare: int,
    ) -> Feature:
        values = sample.values(feature)
        count = len(sample.rows.variables[feature].levels) if cuts is None else len(cuts) + 1
        codes = values if cuts is None else apply_cuts(values, cuts)
        rows, cases = (np.bincount(codes + 1, w, count + 1)[1:] for w in (None, sample.weights))
        # A level of one case teaches next to nothing, and its coefficient would tell its label.
        repeated = np.flatnonzero((rows > 1) | (cases > 1))
        ranked = repeated[np.argsort(-cases[repeated], kind="stable")]
        if np.count_nonzero(rows) < 2:
            ranked = ranked[:0]
        common, rare = ranked[:width], ranked[width : width + most_rare]
        levels = cls(feature, 0, np.zeros(0, np.float32), count, common, rare, cuts)
        return levels.centred(sample, min(len(common), max(count - 1, 0)))

    @property
    def leading(self) -> int:
        return min(len(self.means), _LEVELS_LEADING)

    @cached_property
    def _ranks(self) -> Ints:
        """The common levels come first, then the rare ones. The last entry is for a gap."""
        ranks = np.full(self.count + 1, len(self.common) + len(self.rare))
        ranks[np.r_[self.common, self.rare]] = np.arange(ranks[-1])
        return ranks

    @cached_property
    def _contrasts(self) -> Singles:
        """Each group is set against all later ones, so that the groups' priors are alike."""
        width = len(self.means)
        later = np.arange(width, 0, -1)[:, None]
        contrasts = later * np.eye(width, width + 1) - np.triu(np.ones((width, width + 1)), 1)
        return np.asarray(contrasts * np.sqrt(2 / (later * (later + 1))), np.float32)

    def rare_places(self, values: Array) -> tuple[Ints, Ints]:
        """Find the rows that have a rare level, and its place among the rare ones."""
        places = self._ranks[self._codes(values)] - len(self.common)
        rows = np.flatnonzero((places >= 0) & (places < len(self.rare)))
        return rows, places[rows]

    def grid(self, count: int) -> Array:
        if self.cuts is not None:  # A value on a cut belongs to the range below it.
            return np.append(self.cuts, np.inf)
        return np.sort(np.argsort(self._ranks[:-1], kind="stable")[:count])

    def gaps(self, values: Array) -> Bools:
        return np.asarray(values == MISSING) if self.cuts is None else np.isnan(values)

    def _codes(self, values: Array) -> Ints:
        return values if self.cuts is None else apply_cuts(values, self.cuts)

    def _kind(self, function: int) -> FunctionKind:
        return FunctionKind.LEVEL

    def _uncentred(self, values: Array) -> Singles:
        return self._contrasts.take(self._ranks[self._codes(values)], axis=1, mode="clip")
