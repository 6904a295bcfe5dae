"""Least-squares kernel machines, whose leave-one-out scores have a closed form."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
import scipy

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import kernel
from credal_engine.credal_sets.weight_box import normalised
from credal_engine.families.auto.member import (
    MAX_CHECKED,
    Layout,
    Member,
    Task,
    Views,
    checked_array,
)
from credal_engine.models.base import Stored
from credal_engine.models.sharpening import sharpened

_DECAYS = (0.1, 0.4, 1.5, 5.0)
"""How fast likeness falls, in units of the mean distance between rows."""
_RIDGES = (0.001, 0.01, 0.1, 1.0, 10.0)
_LEAST_RIDGE = 1e-4
"""A weight divides the ridge of its row, which must stay above the rounding of distances."""
_TUNING_ROWS = 600
_BLOCK = 256
_SHARPNESS = (0.1, 100.0)


@dataclass(frozen=True, eq=False)
class GaussianKernel(Member):
    """It keeps the checked rows, and scores a new row by its likeness to each."""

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

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        if task.trains is not None:
            return cls._fit_by_folds(task, job)
        anchors, labels = task.views.smooth[task.checked], task.data.labels[task.checked]
        targets, distances = _targets(labels, task), cls._in_blocks(anchors, anchors, job)
        unit = max(float(distances.mean()), 1e-6)
        few = np.linspace(0, len(labels) - 1, min(len(labels), _TUNING_ROWS)).astype(int)
        decay, ridge = _tuned(distances[np.ix_(few, few)] / unit, targets[few], labels[few], job)
        coefficients, unseen = solve(_likeness(distances, decay / unit), ridge, targets, job)
        factor, _ = sharpened(unseen, labels, _SHARPNESS)
        return cls(anchors, coefficients * factor, decay / unit), normalised(unseen * factor)

    @classmethod
    def _fit_by_folds(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        """Each fold's rows are scored by a machine on those anchors that it may learn from."""
        rows = np.random.default_rng(task.seed).permutation(len(task.data))[:MAX_CHECKED]
        anchors, targets = task.views.smooth[rows], _targets(task.data.labels[rows], task)
        among = cls._in_blocks(anchors, anchors, job)
        across = cls._in_blocks(task.views.smooth[task.checked], anchors, job)
        unit, cases = max(float(among.mean()), 1e-6), task.weights_of(rows)
        allowed = [np.isin(rows, task.training_rows(fold)) for fold in range(len(task.folds))]

        def coefficients(own: Ints, decay: float, ridge: float) -> Floats:
            ridges = ridge if cases is None else np.maximum(ridge / cases[own], _LEAST_RIDGE)
            likeness = _likeness(among[np.ix_(own, own)], decay / unit)
            return solve(likeness, ridges, targets[own], job)[0]

        def tried(most: int, decay: float, ridge: float) -> tuple[Floats, float, float]:
            """On the first `most` anchors and checked rows: scores, their factor, the loss."""
            checked = task.checked[:most]
            scores = np.zeros((len(checked), task.class_count))
            for fold, usable in zip(task.folds, allowed, strict=True):
                held, own = fold[fold < most], np.flatnonzero(usable[:most])
                if len(held) and len(own):
                    likeness = _likeness(across[np.ix_(held, own)], decay / unit)
                    scores[held] = likeness @ coefficients(own, decay, ridge)
            labels = task.data.labels[checked]
            return scores, *sharpened(scores, labels, _SHARPNESS, task.weights_of(checked))

        decay, ridge = min(
            product(_DECAYS, _RIDGES), key=lambda each: tried(_TUNING_ROWS, *each)[2]
        )
        unseen, factor, _ = tried(MAX_CHECKED, decay, ridge)
        whole = coefficients(np.arange(len(rows)), decay, ridge)
        return cls(anchors, whole * factor, decay / unit), normalised(unseen * factor)

    @classmethod
    def _in_blocks(cls, rows: Array, anchors: Array, job: Job) -> Floats:
        distances = np.empty((len(rows), len(anchors)))
        for start in range(0, len(rows), _BLOCK):
            job.check()
            distances[start : start + _BLOCK] = cls.distances(rows[start : start + _BLOCK], anchors)
        return distances

    def probabilities(self, views: Views) -> Floats:
        likeness = _likeness(self.distances(views.smooth, self.anchors), self.decay)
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


def _targets(labels: Ints, task: Task) -> Floats:
    return np.asarray((labels[:, None] == np.arange(task.class_count)) - 1 / task.class_count)


def _likeness(distances: Floats, decay: float) -> Floats:
    likeness = np.exp(-decay * distances)
    likeness += 1  # The constant gives each class an intercept.
    return likeness


def solve(
    likeness: Floats, ridge: float | Floats, targets: Floats, job: Job
) -> tuple[Floats, Floats]:
    """The ridge coefficients, and each row's scores by the machine fitted without it."""
    lower = scipy.linalg.cholesky(
        likeness + ridge * np.eye(len(targets)), lower=True, overwrite_a=True
    )
    job.check()
    root, _ = scipy.linalg.lapack.dtrtri(lower, lower=True, overwrite_c=True)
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
