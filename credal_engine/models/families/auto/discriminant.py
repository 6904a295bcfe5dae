"""Regularised discriminant analysis: one heavy-tailed bell for each class."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.credal.sets.weight_box import normalised
from credal_engine.data.rows import FEWEST_ROWS_KEPT
from credal_engine.models.families.auto.member import Member, Task, Views, Widths, checked_array
from credal_engine.models.sharpening import sharpened
from credal_engine.models.stored import Stored

FREEDOM = 10
_MAX_ROWS = 20_000
_MAX_COLUMNS = 200
_MAX_CELLS = 1_000_000
_SHARPNESS = (0.05, 3.0)


@dataclass(frozen=True, eq=False)
class Discriminant(Member):
    """Student's t on the columns that vary most. A class's whitener undoes its covariance."""

    columns: Ints
    means: Floats
    whiteners: Floats
    offsets: Floats
    sharpness: float = 1.0

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Discriminant, Floats]:
        matrix, labels = task.views.smooth[task.checked], task.data.labels[task.checked]
        classes = task.class_count
        count = min(_MAX_COLUMNS, int(np.sqrt(_MAX_CELLS / classes)))
        columns = np.argsort(-matrix.var(axis=0), kind="stable")[:count]

        def fitted(rows: Ints) -> Discriminant:
            rows = np.random.default_rng(task.seed).permutation(rows)[:_MAX_ROWS]
            return cls.of(
                task.views.smooth[rows],
                task.data.labels[rows],
                classes,
                columns,
                task.weights_of(rows),
            )

        unseen = task.by_folds(lambda rows, held: fitted(rows).scores(task.views.smooth[held]), job)
        factor, _ = sharpened(unseen, labels, _SHARPNESS, task.weights_of(task.checked))
        whole = fitted(np.arange(len(task.data)))
        return replace(whole, sharpness=factor), normalised(factor * unseen)

    @classmethod
    def of(
        cls, matrix: Array, labels: Ints, classes: int, columns: Ints, weights: Floats | None = None
    ) -> Self:
        """Each covariance leans on the pooled one as if that came from two rows for each column."""
        matrix, width = matrix[:, columns].astype(np.float64), len(columns)
        cases = np.ones(len(labels)) if weights is None else weights
        counts, means = np.bincount(labels, cases, classes), np.zeros((classes, width))
        np.add.at(means, labels, matrix * cases[:, None])
        means /= np.where(counts > 0, counts, 1)[:, None]
        residuals = (matrix - means[labels]) * np.sqrt(cases)[:, None]
        sizes = np.bincount(labels, minlength=classes)
        for small in np.flatnonzero((sizes > 0) & (sizes < FEWEST_ROWS_KEPT)):
            # The mean and scatter of so few rows would give them away, so their neighbours join in.
            away = ((matrix - means[small]) ** 2).sum(axis=1) * (labels != small)
            nearest = np.argsort(away, kind="stable")[:FEWEST_ROWS_KEPT]
            means[small] = matrix[nearest].mean(axis=0) * (len(nearest) == FEWEST_ROWS_KEPT)
            residuals[labels == small] = 0
        pooled = (residuals.T @ residuals + 0.1 * width * np.eye(width)) / max(cases.sum(), 1)
        scatters = np.stack([(own := residuals[labels == c]).T @ own for c in range(classes)])
        covariances = (scatters + 2 * width * pooled) / (counts + 2 * width)[:, None, None]
        whiteners = np.linalg.inv(np.linalg.cholesky(covariances))
        offsets = np.log(counts + 1e-9) + np.log(np.einsum("cii->ci", whiteners)).sum(axis=1)
        return cls(columns, means, whiteners, offsets)

    def scores(self, matrix: Array) -> Floats:
        """Rows × classes: the log of count times density, up to a constant."""
        matrix = matrix[:, self.columns]
        pairs = zip(self.means, self.whiteners, strict=True)
        away = np.stack([(((matrix - mean) @ each.T) ** 2).sum(axis=1) for mean, each in pairs], 1)
        return np.asarray(
            self.offsets - (len(self.columns) + FREEDOM) / 2 * np.log1p(away / FREEDOM)
        )

    def probabilities(self, views: Views) -> Floats:
        return normalised(self.sharpness * self.scores(views.smooth))

    def store(self) -> Stored:
        return Stored({}, {name: np.asarray(value) for name, value in vars(self).items()})

    @classmethod
    def restore(cls, stored: Stored, layout: Widths) -> Self:
        arrays, classes = stored.arrays, len(layout.target.levels)
        columns = np.arange(layout.smooth_width)[arrays["columns"]]
        return cls(
            columns,
            checked_array(arrays["means"], (classes, *columns.shape)),
            checked_array(arrays["whiteners"], (classes, len(columns), len(columns))),
            checked_array(arrays["offsets"], (classes,)),
            float(checked_array(arrays["sharpness"], ())),
        )
