"""All mixtures of a few distributions, and the choice of those nearest to their centre."""

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Bools, Floats
from credal_engine.core.kernels import kernel
from credal_engine.credal.sets import programs
from credal_engine.credal.sets.base import CredalSets, class_costs

KL_FLOOR = 1e-10
"""Stands in for a probability of 0, from which the divergence would be infinite."""


class Hulls(CredalSets):
    """`points` is rows × points × classes."""

    def __init__(self, points: Floats) -> None:
        self.points = points

    @classmethod
    def of_nearest(cls, members: Floats, centres: Floats, distance: str, keep: float) -> "Hulls":
        """The hull of each row's centre and the members that `nearest` keeps."""
        rows, count, classes = members.shape
        points = np.empty((rows, 1 + kept_count(keep, count), classes))
        points[:, 0] = centres
        _gather(members, nearest(members, centres, distance, keep), points)
        return cls(points)

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        return self.points.min(axis=1), self.points.max(axis=1)

    def lower_expectation(self, gamble: Floats) -> Floats:
        lowest: Floats = (self.points @ gamble).min(axis=1)
        return lowest

    def beats(self, advantage: Floats) -> Bools:
        margins = self.points @ advantage
        beats: Bools = (margins.min(axis=1) >= -TOLERANCE) & (margins.max(axis=1) > TOLERANCE)
        return beats

    def maximal(self, loss: Floats) -> Bools:
        return _maximal(self._gains(loss))

    def _gains(self, loss: Floats) -> Floats:
        """Minus each class's expected loss at each point, up to a term that all classes share."""
        costs = class_costs(loss)
        if costs is None:
            return self.points @ -loss.T
        return np.ascontiguousarray(self.points if (costs == 1).all() else self.points * costs)

    def e_admissible(self, loss: Floats) -> Bools:
        witnessed = np.logical_or.reduce(programs.optimal_at(self.points, loss), axis=1)
        return programs.e_admissible(self.maximal(loss), witnessed, loss, self._polytope)

    def _polytope(self, row: int) -> programs.Polytope:
        points = self.points[row]
        return programs.Polytope(points, np.zeros((0, len(points))), np.zeros(0))


def centres_of(members: Floats, distance: str) -> Floats:
    """For each row, the distribution with the least total distance to its members."""
    if distance == "l1":
        return _l1_centres(members)
    if distance == "kl":
        weights = np.exp(np.log(np.maximum(members, KL_FLOOR)).mean(axis=1))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))
    return np.asarray(np.einsum("rmc->rc", members) / members.shape[1])


def _l1_centres(members: Floats) -> Floats:
    # At the optimum every class is at the same quantile of its members: the one that sums to 1.
    ranked = np.sort(members, axis=1)
    totals, rows = ranked.sum(axis=2), np.arange(len(members))
    above = np.minimum((totals < 1).sum(axis=1), members.shape[1] - 1)
    below = np.maximum(above - 1, 0)
    step = np.maximum(totals[rows, above] - totals[rows, below], np.finfo(float).tiny)
    share = np.clip(1 - totals[rows, below], 0, step) / step
    centres: Floats = ranked[rows, below]
    centres += share[:, None] * (ranked[rows, above] - centres)
    return centres


def kept_count(keep: float, members: int) -> int:
    return int(keep * members + TOLERANCE)  # 0.29 × 100 falls just short of 29.


def nearest(members: Floats, centres: Floats, distance: str, keep: float) -> Bools:
    """Rows × members: the ⌊keep·members⌋ nearest to the centre. Ties go to the earlier."""
    if distance == "kl":
        # The centre's own entropy is the same for every member.
        away = -np.einsum("rmc,rc->rm", np.log(np.maximum(members, KL_FLOOR)), centres)
    else:
        away = _distances(members, centres, distance == "l1")
    count = kept_count(keep, members.shape[1])
    if count == 0:
        return np.zeros(away.shape, dtype=bool)
    return _smallest(away, np.sort(away, axis=1)[:, count - 1].copy(), count)


@kernel
def _distances(members: Floats, centres: Floats, absolute: bool) -> Floats:
    away = np.empty(members.shape[:2])
    for row in range(members.shape[0]):
        for member in range(members.shape[1]):
            total = 0.0
            for c in range(members.shape[2]):
                gap = members[row, member, c] - centres[row, c]
                total += abs(gap) if absolute else gap * gap
            away[row, member] = total
    return away


@kernel
def _smallest(away: Floats, limits: Floats, count: int) -> Bools:
    kept = np.empty(away.shape, dtype=np.bool_)
    for row in range(away.shape[0]):
        room = count
        for member in range(away.shape[1]):
            kept[row, member] = away[row, member] < limits[row]
            room -= kept[row, member]
        for member in range(away.shape[1]):
            if room > 0 and away[row, member] == limits[row]:
                kept[row, member] = True
                room -= 1
    return kept


@kernel
def _gather(members: Floats, kept: Bools, points: Floats) -> None:
    for row in range(members.shape[0]):
        point = 1
        for member in range(members.shape[1]):
            if kept[row, member]:
                for c in range(members.shape[2]):
                    points[row, point, c] = members[row, member, c]
                point += 1


@kernel
def _dominates(gains: Floats, row: int, u: int, v: int) -> bool:
    # Exact zeros are common here, so a tie at some points does not save a class.
    better = False
    for point in range(gains.shape[1]):
        margin = gains[row, point, u] - gains[row, point, v]
        if margin < -TOLERANCE:
            return False
        better |= margin > TOLERANCE
    return better


@kernel
def _maximal(gains: Floats) -> Bools:
    rows, _, classes = gains.shape
    maximal = np.ones((rows, classes), dtype=np.bool_)
    for row in range(rows):
        leader = int(gains[row, 0].argmax())
        for v in range(classes):
            for step in range(classes):  # The leader is the likeliest to end the search.
                u = (leader + step) % classes
                if u != v and _dominates(gains, row, u, v):
                    maximal[row, v] = False
                    break
    return maximal
