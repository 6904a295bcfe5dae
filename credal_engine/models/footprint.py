"""Where the training rows lie, small enough to keep with a model."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import for_chunks, kernel
from credal_engine.data.rows import FEWEST_ROWS_KEPT, Rows, Variable
from credal_engine.models.design import centre_and_scale
from credal_engine.models.stored import Stored, folders, nested

ASSUMED_ROWS = 200
"""Stands in for an unknown number of training rows. It is few, and so cautious."""

_ANCHOR_LIMITS, _ANCHOR_CELLS = (16, 128), 20_000
_SAMPLE_LIMITS, _SAMPLE_CELLS = (200, 2000), 1_000_000
_COVERED = 0.995
"""The share of the training rows within the radius. One wild row must not widen it."""
_LEAST_RADIUS = 0.5
_FARTHEST = 1e15


@dataclass(frozen=True, eq=False)
class Ruler:
    """Distance between rows: a standard deviation counts 1, as does a different level.

    `features` are those that it reads. A scale of 0 marks one that has levels.
    """

    features: Ints
    centres: Floats
    scales: Floats

    @classmethod
    def fit(cls, rows: Rows) -> Ruler:
        found = {}
        for position, variable in enumerate(rows.variables):
            values = rows.values[position]
            seen = values[~rows.missing(position) & np.isfinite(values)]
            if len(seen) and seen.min() < seen.max():
                numeric = variable.kind == "numeric"
                found[position] = centre_and_scale(seen) if numeric else (0.0, 0.0)
        centres, scales = np.array(list(found.values())).reshape(-1, 2).T.copy()
        return cls(np.array(list(found), np.int64), centres, scales)

    @property
    def caps(self) -> Floats:
        """The most that each feature can add to a squared distance."""
        return np.where(self.scales > 0, np.inf, 1.0)

    def points(self, rows: Rows, chosen: Ints | slice = slice(None)) -> Array:
        """Rows × features, with NaN for a gap."""
        size = len(range(len(rows))[chosen]) if isinstance(chosen, slice) else len(chosen)
        points = np.empty((len(self.features), size), np.float32)
        for out, feature, centre, scale in zip(points, *vars(self).values(), strict=True):
            values = rows.values[feature][chosen]
            with np.errstate(over="ignore"):
                if scale:
                    out[:] = np.clip((values - centre) / scale, -_FARTHEST, _FARTHEST)
                else:
                    out[:] = np.where(values == MISSING, np.nan, values)
        return np.ascontiguousarray(points.T)

    def filled(self, points: Array) -> Array:
        """For rows to measure from: no value may hide behind their gaps."""
        gaps = np.where(self.scales > 0, 0, MISSING).astype(np.float32)
        return np.where(np.isnan(points), gaps, points)


@dataclass(frozen=True, eq=False)
class Footprint:
    """The training rows lie within `radius` of the `anchors`, each the middle of five or more.

    A model with no anchors, such as one from another library, cannot tell an unlike row.
    """

    rows: float
    ruler: Ruler
    anchors: Array
    radius: float

    @classmethod
    def fit(cls, rows: Rows, weights: Floats | None = None, job: Job = UNWATCHED) -> Footprint:
        width, count = max(len(rows.variables), 1), len(rows) if weights is None else weights.sum()
        most = int(np.clip(_SAMPLE_CELLS // width, *_SAMPLE_LIMITS))
        sample = np.random.default_rng(0).choice(len(rows), min(most, len(rows)), replace=False)
        if len(rows) < FEWEST_ROWS_KEPT:
            return cls.unknown(count)
        ruler = Ruler.fit(rows.take(sample))
        limit = int(np.clip(_ANCHOR_CELLS // width, *_ANCHOR_LIMITS))
        usual = ruler.points(rows, sample)

        def covering(points: Array) -> Footprint:
            job.check()
            filled = ruler.filled(points)
            groups = similar_groups(filled, limit, ruler.caps)
            anchors = means_by_group(filled, groups).astype(np.float32)
            for column in np.flatnonzero(ruler.scales == 0):
                anchors[:, column] = _commonest(filled[:, column], groups)
            away = np.quantile(_nearest(usual, anchors, ruler.caps, 0.0), _COVERED, method="higher")
            return cls(float(count), ruler, anchors, max(float(away), _LEAST_RADIUS))

        footprint = covering(usual)
        if len(sample) < len(rows):
            # A small cluster of a large table may have no row in the sample.
            outlying = np.argpartition(-footprint.reach(rows, job.silent()), most // 2)[: most // 2]
            footprint = covering(ruler.points(rows, np.union1d(sample, outlying)))
        return footprint

    @classmethod
    def unknown(cls, rows: float = ASSUMED_ROWS) -> Footprint:
        ruler = Ruler(np.zeros(0, np.int64), np.zeros(0), np.zeros(0))
        return cls(float(rows), ruler, np.zeros((0, 0), np.float32), 1.0)

    @property
    def is_known(self) -> bool:
        return len(self.anchors) > 0

    def reach(self, rows: Rows, job: Job = UNWATCHED) -> Floats:
        """Each row's distance to the nearest anchor, in radii: 1 for any row within one."""
        reach, caps = np.ones(len(rows)), self.ruler.caps

        def work(chunk: slice) -> None:
            points = self.ruler.points(rows, chunk)
            reach[chunk] = _nearest(points, self.anchors, caps, self.radius**2) / self.radius

        if self.is_known:
            for_chunks(len(rows), 1 + _SAMPLE_CELLS // max(len(caps), 64), work, job)
        return reach

    def added_to(self, stored: Stored) -> Stored:
        facts = {"footprint": {"rows": self.rows, "radius": self.radius}}
        arrays = nested("footprint", {**vars(self.ruler), "anchors": self.anchors})
        return Stored(stored.facts | facts, stored.arrays | arrays)

    @classmethod
    def restore(cls, stored: Stored, features: Sequence[Variable]) -> Footprint:
        facts, arrays = stored.facts["footprint"], folders(stored.arrays)["footprint"]
        centres, scales = (arrays[name].astype(np.float64) for name in ("centres", "scales"))
        ruler = Ruler(np.arange(len(features))[arrays["features"]], centres, scales)
        anchors = np.ascontiguousarray(arrays["anchors"], np.float32)
        sizes = np.array([facts["rows"], facts["radius"]], dtype=float)
        if not (
            {each.shape for each in vars(ruler).values()} == {anchors.shape[1:]}
            and anchors.ndim == 2
            and all(np.isfinite(each).all() for each in (anchors, centres, scales, sizes))
            and (sizes > 0).all()
        ):
            raise ValueError("its record of the training rows is out of range")
        return cls(float(sizes[0]), ruler, anchors, float(sizes[1]))


def _commonest(codes: Array, groups: Ints) -> Array:
    levels, places = np.unique(codes, return_inverse=True)
    tally = np.bincount(groups * len(levels) + places, minlength=(groups.max() + 1) * len(levels))
    return np.asarray(levels[tally.reshape(-1, len(levels)).argmax(axis=1)])


@kernel
def _squared_distance(point: Array, anchor: Array, caps: Floats, limit: float) -> float:
    """A gap in the point adds nothing. The sum stops once it is past the limit."""
    total = 0.0
    for m in range(len(caps)):
        if not np.isnan(point[m]):
            total += min(np.float64(point[m] - anchor[m]) ** 2, caps[m])
            if total > limit:
                break
    return total


@kernel
def _nearest(points: Array, anchors: Array, caps: Floats, near_enough: float) -> Floats:
    nearest = np.full(len(points), np.inf)
    for row in range(len(points)):
        for anchor in range(len(anchors)):
            away = _squared_distance(points[row], anchors[anchor], caps, nearest[row])
            nearest[row] = min(nearest[row], max(away, near_enough))
            if away <= near_enough:
                break
    distances: Floats = np.sqrt(nearest)
    return distances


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
        ordered = rows[np.argsort(lean, kind="stable")]
        return -float(from_one.max()), int(rows[0]), ordered, int(middle)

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
