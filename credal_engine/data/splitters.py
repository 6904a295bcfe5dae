"""Ways to divide the labelled rows between training and testing. A splitter only gives indices.

Every splitter honours the data's groups and time order, so that no caller can forget them.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.data.rows import Rows


@dataclass(frozen=True, eq=False)
class Split:
    train: Ints
    test: Ints


class Splitter(ABC):
    @abstractmethod
    def tests(self, strata: Ints, random: np.random.Generator) -> list[Ints]:
        """The rows, or the groups, that each split holds out. Stratum `MISSING` is never tested."""

    @abstractmethod
    def starts(self, rows: int) -> Floats:
        """Under a time order: the share of the rows that comes before each tested period."""

    def splits(self, data: Rows, random: np.random.Generator) -> list[Split]:
        """Empty where the groups or the order leave no way to divide the rows."""
        if data.only_trains.any():
            usual = np.flatnonzero(~data.only_trains)
            own = self.splits(data.take(usual), random) if data.has_label[usual].any() else []
            return [_with_untested(usual[each.train], usual[each.test], data) for each in own]
        if data.order is not None:
            splits = _periods(data, data.order, self.starts(len(data)))
            if data.groups is None:
                return splits
            parted = (_parted(split, data.groups, random) for split in splits)
            return [split for split in parted if len(split.test)]
        if data.groups is None:
            tests = self.tests(data.strata, random)
        else:
            tests = self._whole_groups(data, data.groups, random)
        return [Split(data.labelled_except(test), np.sort(test)) for test in tests]

    def inner_splits(self, data: Rows, random: np.random.Generator) -> list[Split]:
        """For use inside training. Rows all of one time or group are divided as plain rows."""
        return (
            self.splits(data, random)
            or self.splits(replace(data, order=None), random)
            or self.splits(replace(data, groups=None), random)
            or self.splits(replace(data, order=None, groups=None), random)
            or self.splits(replace(data, order=None, groups=None, decided=None), random)
        )

    def _whole_groups(self, data: Rows, groups: Ints, random: np.random.Generator) -> list[Ints]:
        rows = np.flatnonzero(data.has_label)
        names, owners = np.unique(groups[rows], return_inverse=True)
        if len(names) < 2:
            return []
        # A group is dealt with its rarest class, which spreads that class over the folds.
        sizes = np.bincount(data.strata[rows])
        rarity = np.argsort(np.argsort(sizes, kind="stable"))
        strata = np.full(len(names), len(sizes))
        np.minimum.at(strata, owners, rarity[data.strata[rows]])
        return [rows[np.isin(owners, test)] for test in self.tests(strata, random)]


@dataclass(frozen=True)
class StratifiedFolds(Splitter):
    count: int

    def tests(self, strata: Ints, random: np.random.Generator) -> list[Ints]:
        rows = _shuffled_by_class(strata, random)
        count = min(self.count, len(rows))
        return [rows[fold::count] for fold in range(count)]

    def starts(self, rows: int) -> Floats:
        count = min(self.count, rows)
        return np.arange(1, count + 1) / (count + 1)


@dataclass(frozen=True)
class StratifiedHoldout(Splitter):
    share: float

    def tests(self, strata: Ints, random: np.random.Generator) -> list[Ints]:
        rows = _shuffled_by_class(strata, random)
        size = int(np.clip(round(self.share * len(rows)), 1, len(rows) - 1))
        return [rows[((np.arange(size) + 0.5) * len(rows) / size).astype(int)]]

    def starts(self, rows: int) -> Floats:
        return np.array([1 - self.share])


class RandomHoldout(StratifiedHoldout):
    """Not stratified, so that the rows held out are exchangeable with new ones."""

    def tests(self, strata: Ints, random: np.random.Generator) -> list[Ints]:
        rows = random.permutation(np.flatnonzero(strata != MISSING))
        return [rows[: math.ceil(self.share * len(rows))]]


def checking_splits(data: Rows, enough: int, random: np.random.Generator) -> list[Split]:
    """For a model to judge its own parts: five folds, or one where that holds `enough` rows."""
    large = len(data) >= 5 * enough
    return (StratifiedHoldout(0.2) if large else StratifiedFolds(5)).inner_splits(data, random)


def _with_untested(train: Ints, test: Ints, data: Rows) -> Split:
    """Add the rows that only train, unless they are of a tested group or as late as a test."""
    rows = np.flatnonzero(data.trains & data.only_trains)
    if data.groups is not None:
        rows = rows[~np.isin(data.groups[rows], data.groups[test])]
    if data.order is not None:
        rows = rows[data.order[rows] < data.order[test].min()]
    return Split(np.union1d(train, rows), test)


def _shuffled_by_class(strata: Ints, random: np.random.Generator) -> Ints:
    shuffled = random.permutation(np.flatnonzero(strata != MISSING))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


def _periods(data: Rows, order: Floats, starts: Floats) -> list[Split]:
    """Each period starts at the change of time nearest to its share, so ties stay together."""
    rows = np.flatnonzero(data.has_label & ~np.isnan(order))
    rows = rows[np.argsort(order[rows], kind="stable")]
    changes = np.flatnonzero(order[rows[1:]] > order[rows[:-1]]) + 1
    if not len(changes):
        return []
    nearest = np.searchsorted((changes[1:] + changes[:-1]) / 2, starts * len(rows))
    edges = np.unique(changes[nearest]).tolist()
    return [
        Split(np.sort(rows[:start]), np.sort(rows[start:end]))
        for start, end in zip(edges, [*edges[1:], len(rows)], strict=True)
    ]


def _parted(split: Split, groups: Ints, random: np.random.Generator) -> Split:
    """A tested group's earlier rows leave training. Groups are tested while half of it is left."""
    earlier = np.bincount(groups[split.train], minlength=groups.max() + 1)
    spare = len(split.train) // 2
    candidates = random.permutation(np.unique(groups[split.test]))
    candidates = candidates[earlier[candidates] <= spare]
    tested = candidates[(earlier[candidates].cumsum() <= spare) | (earlier[candidates] == 0)]
    return Split(
        split.train[~np.isin(groups[split.train], tested)],
        split.test[np.isin(groups[split.test], tested)],
    )
