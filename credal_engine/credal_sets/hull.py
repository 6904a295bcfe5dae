"""All mixtures of a few distributions."""

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.credal_sets import programs
from credal_engine.credal_sets.base import TOLERANCE, CredalSets


class Hulls(CredalSets):
    """`points` is rows × points × classes."""

    def __init__(self, points: Floats) -> None:
        self.points = points

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        return self.points.min(axis=1), self.points.max(axis=1)

    def lower_expectation(self, gamble: Floats) -> Floats:
        lowest: Floats = (self.points @ gamble).min(axis=1)
        return lowest

    def beats(self, advantage: Floats) -> Bools:
        # Exact zeros are common here, so a tie at some points does not save a class.
        margins = self.points @ advantage
        beats: Bools = (margins.min(axis=1) >= -TOLERANCE) & (margins.max(axis=1) > TOLERANCE)
        return beats

    def e_admissible(self, loss: Floats) -> Bools:
        witnessed = np.logical_or.reduce(programs.optimal_at(self.points, loss), axis=1)
        return programs.e_admissible(self.maximal(loss), witnessed, loss, self._polytope)

    def _polytope(self, row: int) -> programs.Polytope:
        points = self.points[row]
        return programs.Polytope(points, np.zeros((0, len(points))), np.zeros(0))
