"""A least-squares machine with a Gaussian kernel, whose leave-one-out scores have a closed form."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.credal_sets.weight_box import normalised
from credal_engine.models.auto.ingredient import Ingredient, Layout, Task, Views, checked_array
from credal_engine.models.auto.scoring import sharpened
from credal_engine.models.base import Stored

_DECAYS = (0.1, 0.4, 1.5, 5.0)
"""How fast likeness falls, in units of the mean squared distance between rows."""
_RIDGES = (0.001, 0.01, 0.1, 1.0, 10.0)
_TUNING_ROWS = 800
_SHARPNESS = (0.1, 100.0)


@dataclass(frozen=True, eq=False)
class KernelMachine(Ingredient):
    """It keeps the checked rows, and scores a new row by its likeness to each."""

    anchors: Array
    coefficients: Floats
    decay: float

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        anchors, labels = task.views.smooth[task.checked], task.examples.labels[task.checked]
        targets = (labels[:, None] == np.arange(task.class_count)) - 1 / task.class_count
        distances = _squared_distances(anchors, anchors)
        unit = max(float(distances.mean()), 1e-6)
        few = np.linspace(0, len(labels) - 1, min(len(labels), _TUNING_ROWS)).astype(int)
        decay, ridge = _tuned(distances[np.ix_(few, few)] / unit, targets[few], labels[few], job)
        coefficients, unseen = solve(_likeness(distances, decay / unit), ridge, targets, job)
        factor, _ = sharpened(unseen, labels, _SHARPNESS)
        return cls(anchors, coefficients * factor, decay / unit), normalised(unseen * factor)

    def probabilities(self, views: Views) -> Floats:
        likeness = _likeness(_squared_distances(views.smooth, self.anchors), self.decay)
        return normalised(likeness @ self.coefficients)

    def store(self) -> Stored:
        arrays = {"anchors": self.anchors, "coefficients": self.coefficients}
        return Stored({"decay": self.decay}, arrays)

    @classmethod
    def restore(cls, stored: Stored, layout: Layout) -> Self:
        size, decay = len(stored.arrays["anchors"]), float(stored.facts["decay"])
        if not 0 < decay < np.inf:
            raise ValueError("its kernel has no width")
        return cls(
            checked_array(stored.arrays["anchors"], (size, layout.smooth_width)),
            checked_array(stored.arrays["coefficients"], (size, len(layout.target.levels))),
            decay,
        )


def _squared_distances(first: Array, second: Array) -> Floats:
    first, second = first.astype(np.float64), second.astype(np.float64)
    distances: Floats = first @ (-2 * second.T)
    distances += (first**2).sum(axis=1)[:, None]
    distances += (second**2).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def _likeness(distances: Floats, decay: float) -> Floats:
    likeness = np.exp(-decay * distances)
    likeness += 1  # The constant gives each class an intercept.
    return likeness


def solve(likeness: Floats, ridge: float, targets: Floats, job: Job) -> tuple[Floats, Floats]:
    """The ridge coefficients, and each row's scores by the machine fitted without it."""
    from scipy.linalg import cholesky, lapack

    lower = cholesky(likeness + ridge * np.eye(len(targets)), lower=True, overwrite_a=True)
    job.check()
    root, _ = lapack.dtrtri(lower, lower=True, overwrite_c=True)
    coefficients = np.ascontiguousarray(root.T @ (root @ targets))
    return coefficients, targets - coefficients / np.einsum("ij,ij->j", root, root)[:, None]


def _tuned(distances: Floats, targets: Floats, labels: Ints, job: Job) -> tuple[float, float]:
    """The decay and ridge of least leave-one-out log loss."""
    losses = {}
    for number, decay in enumerate(_DECAYS):
        job.report(number / (len(_DECAYS) + 1))
        likeness = _likeness(distances, decay)
        for ridge in _RIDGES:
            _, unseen = solve(likeness, ridge, targets, job)
            losses[decay, ridge] = sharpened(unseen, labels, _SHARPNESS)[1]
    return min(losses, key=losses.__getitem__)
