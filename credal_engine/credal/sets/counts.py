"""The three arrays of counts that a network's estimators work from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from credal_engine.core.arrays import Floats, Ints

DROPPED = 1e100
"""Both counts of a factor that a row leaves out. Every estimator then reads it as exactly 1."""


@dataclass(frozen=True, eq=False)
class Counts:
    """For a batch of rows.

    `n[row, c]`: training rows of class c that match on the class's parents.
    `total[row, c, m]`: those of class c that match on child m's other parents.
    `hit[row, c, m]`: those of them that also match on m. `levels[m]`: m's number of levels.
    `learned`: any feature weights, all positive: that of `n`, and then each child's.
    """

    n: Floats
    hit: Floats
    total: Floats
    levels: Floats
    learned: Floats | None = None

    @property
    def exponents(self) -> Floats:
        """The power of each factor in a class's weight, with that of `n` first."""
        return np.ones(1 + len(self.levels)) if self.learned is None else self.learned

    def of_rows(self, rows: Ints) -> Counts:
        return replace(self, n=self.n[rows], hit=self.hit[rows], total=self.total[rows])

    def of_classes(self, classes: Sequence[int]) -> Counts:
        n, hit, total = (array.take(classes, axis=1) for array in (self.n, self.hit, self.total))
        return replace(self, n=n, hit=hit, total=total)

    def of_children(self, children: Sequence[int]) -> Counts:
        places = np.array(children, dtype=int)
        learned = None if self.learned is None else self.learned[np.r_[0, places + 1]]
        hit, total = (array.take(places, axis=2) for array in (self.hit, self.total))
        return Counts(self.n, hit, total, self.levels[places], learned)
