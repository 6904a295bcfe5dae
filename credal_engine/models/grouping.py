"""Groups of similar rows, whose means a model may keep where it may not keep the rows."""

import heapq

import numpy as np

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.data.rows import FEWEST_ROWS_KEPT


def similar_groups(points: Array, most: int, caps: Floats | float = np.inf) -> Ints:
    """Each point's group, from 0. The widest group is halved while both halves keep enough rows.

    A column adds at most its entry of `caps` to a squared distance.
    """

    def distances(rows: Ints, row: int) -> Floats:
        return np.asarray(np.minimum((points[rows] - points[row]) ** 2, caps).sum(axis=1))

    def entry(rows: Ints) -> tuple[float, int, Ints, int]:
        """Minus its width, a tie-break, its rows from one end to the other, and its middle."""
        if len(rows) < 2 * FEWEST_ROWS_KEPT:
            return 0.0, int(rows[0]), rows, 0
        from_one = distances(rows, rows[distances(rows, rows[0]).argmax()])
        lean = from_one - distances(rows, rows[from_one.argmax()])
        middle = np.clip(np.count_nonzero(lean < 0), FEWEST_ROWS_KEPT, len(rows) - FEWEST_ROWS_KEPT)
        return (
            -float(from_one.max()),
            int(rows[0]),
            rows[np.argsort(lean, kind="stable")],
            int(middle),
        )

    widest_first = [entry(np.arange(len(points)))]
    while len(widest_first) < most and widest_first[0][0] < 0:
        *_, rows, middle = heapq.heappop(widest_first)
        for half in (rows[:middle], rows[middle:]):
            heapq.heappush(widest_first, entry(half))
    groups = np.empty(len(points), np.intp)
    for number, (*_, rows, _) in enumerate(widest_first):
        groups[rows] = number
    return groups


def means_by_group(points: Array, groups: Ints) -> Floats:
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    sums = np.add.reduceat(points[order].astype(np.float64), sizes.cumsum() - sizes)
    return np.asarray(sums / sizes[:, None])
