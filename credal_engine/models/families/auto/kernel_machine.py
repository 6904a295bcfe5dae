"""Kernel machines. They hold training rows, so only a model that was saved with them has any."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from credal_engine.core.arrays import Array, Floats
from credal_engine.core.kernels import kernel
from credal_engine.credal.sets.weight_box import normalised
from credal_engine.models.families.auto.member import (
    Member,
    Views,
    Widths,
    checked_array,
)
from credal_engine.models.stored import Stored


@dataclass(frozen=True, eq=False)
class GaussianKernel(Member):
    """It scores a row by its likeness to each of the `anchors`."""

    anchors: Array
    coefficients: Floats
    decay: float

    @staticmethod
    def distances(first: Array, second: Array) -> Floats:
        first, second = first.astype(np.float64), second.astype(np.float64)
        squared: Floats = first @ (-2 * second.T)
        squared += (first**2).sum(axis=1)[:, None]
        squared += (second**2).sum(axis=1)
        return np.maximum(squared, 0, out=squared)

    def probabilities(self, views: Views) -> Floats:
        likeness = 1 + np.exp(-self.decay * self.distances(views.smooth, self.anchors))
        return normalised(likeness @ self.coefficients)

    def store(self) -> Stored:
        arrays = {"anchors": self.anchors, "coefficients": self.coefficients}
        return Stored({"decay": self.decay}, arrays)

    @classmethod
    def restore(cls, stored: Stored, layout: Widths) -> Self:
        size, decay = len(stored.arrays["anchors"]), float(stored.facts["decay"])
        if not 0 < decay < np.inf:
            raise ValueError("its kernel has no width")
        return cls(
            checked_array(stored.arrays["anchors"], (size, layout.smooth_width)),
            checked_array(stored.arrays["coefficients"], (size, len(layout.target.levels))),
            decay,
        )


class LaplacianKernel(GaussianKernel):
    @staticmethod
    def distances(first: Array, second: Array) -> Floats:
        return _absolute_distances(first, np.ascontiguousarray(second.T, np.float32))


@kernel
def _absolute_distances(rows: Array, by_column: Array) -> Floats:
    distances = np.empty((len(rows), by_column.shape[1]))
    totals = np.empty(by_column.shape[1], dtype=np.float32)
    for row in range(len(rows)):
        totals[:] = 0
        for column in range(len(by_column)):
            value, others = rows[row, column], by_column[column]
            for other in range(len(others)):
                totals[other] += abs(value - others[other])
        for other in range(len(totals)):
            distances[row, other] = totals[other]
    return distances
