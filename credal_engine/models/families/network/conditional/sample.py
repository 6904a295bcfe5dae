"""The training rows in an order of their own, and samples of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows

_MOST_CASES = 1e12
"""Heavier weights are scaled down, to stay within single precision."""


@dataclass(frozen=True, eq=False)
class RowSample:
    """A sample holds the `positions` of distinct rows, in the order of a hash of their cells.

    That order is as good as random, yet the same however the table is sorted, and whether
    copies come as rows or as weights. Each class's `offsets` entry is the log of the share of
    its cases that were kept: adding it to the class's score makes up for the sampling.
    """

    rows: Rows
    positions: Ints
    labels: Ints
    weights: Floats
    offsets: Floats

    @classmethod
    def of(cls, data: Rows, features: Sequence[int], job: Job) -> RowSample:
        """Merge the rows that agree on their label and these features, and add their weights."""
        hashes = np.ones(len(data), np.uint64)
        for done, feature in enumerate(features):
            job.report(done / len(features))
            values = data.values[feature] + 0.0  # This also turns −0 into 0.
            bits = np.where(np.isnan(values), np.nan, values).view(np.uint64)
            hashes = _scrambled(_scrambled(hashes) ^ bits)
        labels = data.labels.astype(np.uint64)
        for possible in data.possible.values():
            own = _scrambled(np.arange(1, possible.shape[1] + 1, dtype=np.uint64))
            labels = np.where(data.has_set, possible @ own, labels)
        hashes = _scrambled(hashes) + labels
        _, first, places = np.unique(hashes, return_index=True, return_inverse=True)
        weights = np.bincount(places, data.weights).astype(np.float64)
        weights *= min(_MOST_CASES / data.cases, 1)
        kept = weights > 0
        offsets = np.zeros(len(data.target.levels))
        return cls(data, first[kept], data.labels[first[kept]], weights[kept], offsets)

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def classes(self) -> int:
        return len(self.offsets)

    @property
    def shares(self) -> Floats:
        """Each row stands for this share of the whole table."""
        cases = self.weights * np.exp(-self.offsets)[self.labels]
        return np.asarray(cases / cases.sum())

    @cached_property
    def sets(self) -> tuple[Ints, Bools] | None:
        """Give the places of any rows whose label is a set, and their classes × those rows."""
        for possible in self.rows.possible.values():
            places = np.flatnonzero(self.rows.has_set[self.positions])
            return places, possible[self.positions[places]].T
        return None

    def values(self, feature: int) -> Array:
        return self.rows.values[feature][self.positions]

    def part(self, rows: slice) -> RowSample:
        own = self.positions[rows], self.labels[rows], self.weights[rows]
        return RowSample(self.rows, *own, self.offsets)

    def thinned(self, limit: int) -> RowSample:
        """Keep at most about `limit` rows, at the expense of the largest classes."""
        if len(self) <= limit:
            return self
        # A set has no one class to be sampled by, so with sets all rows are sampled alike.
        strata = self.labels * (self.sets is None)
        sizes = np.bincount(strata, minlength=self.classes)
        rising = np.sort(sizes)
        quota = max(((limit - rising.cumsum() + rising) / np.arange(self.classes, 0, -1)).max(), 1)
        weights, offsets = self.weights.copy(), self.offsets.copy()
        by_class = np.split(np.argsort(strata, kind="stable"), sizes.cumsum())
        for label in np.flatnonzero(sizes > quota):
            own = by_class[label]
            rate = quota / weights[own].sum()
            # Cases are drawn, not rows: a row that stands for many of them is always kept.
            expected = weights[own] * rate
            drawn = np.diff(np.floor(np.minimum(expected, 1).cumsum() + 0.5), prepend=0) > 0
            weights[own] = drawn * np.maximum(expected, 1) / max(rate, 1)
            offsets[slice(None) if self.sets else label] += np.log(min(rate, 1))
        kept = weights > 0
        return RowSample(self.rows, self.positions[kept], self.labels[kept], weights[kept], offsets)


def _scrambled(bits: Array) -> Array:
    """Spread each bit over the whole word, by an odd multiplier and two shifts."""
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(bits ^ (bits >> np.uint64(29)))
