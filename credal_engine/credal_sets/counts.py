"""The three arrays of counts that a network's estimators work from."""

from dataclasses import dataclass

from credal_engine.core.arrays import Floats

DROPPED = 1e100
"""Both counts of a factor that a row leaves out. Every estimator then reads it as exactly 1."""


@dataclass(frozen=True, eq=False)
class Counts:
    """For a batch of rows.

    `n[row, c]`: training rows of class c that match on the class's parents.
    `total[row, c, m]`: those of class c that match on child m's other parents.
    `hit[row, c, m]`: those of them that also match on m. `levels[m]`: m's number of levels.
    """

    n: Floats
    hit: Floats
    total: Floats
    levels: Floats
