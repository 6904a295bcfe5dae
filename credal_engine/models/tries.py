"""Rows with doubtful cells, spelled out once for each combination of the usual values."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows

MOST_TRIES = 256
"""A row with more combinations than this keeps every class."""
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Batch:
    """The tries of the rows at some `places`. Each row's begin at its entry of `starts`."""

    places: Ints
    starts: Ints
    rows: Rows
    shares: Floats


class Tries:
    """`tried` marks the rows that have tries, and `hopeless` those that would have too many."""

    def __init__(self, rows: Rows, unused: Collection[str]) -> None:
        self._rows = Rows(rows.variables, rows.values, len(rows))
        self._doubtful = {
            position: each
            for position, each in rows.doubtful.items()
            if rows.variables[position].name not in unused
        }
        counts, doubted = np.ones(len(rows), np.int64), np.zeros(len(rows), bool)
        for each in self._doubtful.values():
            counts[each.cells] = np.minimum(counts[each.cells] * len(each.values), MOST_TRIES + 1)
            doubted |= each.cells
        self._counts = counts
        self.hopeless: Bools = (counts == 0) | (counts > MOST_TRIES)
        self.tried: Bools = doubted & ~self.hopeless
        self.averaged = all(each.averaged for each in self._doubtful.values())

    def batches(self, rows: Ints, classes: int, job: Job) -> Iterator[Batch]:
        """For those of the rows that are tried. Places are among `rows`."""
        places = np.flatnonzero(self.tried[rows])
        at_once = max(_CELLS_AT_ONCE // (len(self._rows.variables) + 4 * classes), MOST_TRIES)
        ends = np.flatnonzero(np.diff(self._counts[rows[places]].cumsum() // at_once)) + 1
        for some in np.split(places, ends) if len(places) else ():
            job.check()
            yield self._batch(some, rows[some])

    def _batch(self, places: Ints, rows: Ints) -> Batch:
        counts = self._counts[rows]
        starts, owners = counts.cumsum() - counts, np.repeat(rows, counts)
        tries, shares = self._rows.take(owners), np.ones(len(owners))
        # A try's number, written with one digit for each doubtful cell, picks their values.
        numbers = np.arange(len(owners)) - np.repeat(starts, counts)
        for position, each in self._doubtful.items():
            if not len(own := np.flatnonzero(each.cells[owners])):
                continue
            numbers[own], digits = np.divmod(numbers[own], len(each.values))
            values = each.values[digits]
            shares[own] *= each.shares[digits]
            if each.limits is not None:
                low, high = each.limits[:, owners[own]]
                barred = np.isfinite([low, high]).any(axis=0) & ~(
                    (low <= values) & (values <= high)
                )
                values = np.where(barred, np.where(np.isfinite(low), low, high), values)
                shares[own[barred]] *= 1e-9
            tries.values[position][own] = values
        shares /= np.repeat(np.add.reduceat(shares, starts), counts)
        return Batch(places, starts, tries, shares)
