"""What the members of the automatic model share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.splitters import checking_splits
from credal_engine.models.design import Design
from credal_engine.models.stored import Stored

FOLDS = 5
MAX_CHECKED = 3000
_SOFT_LIMIT = 4


@dataclass(frozen=True, eq=False)
class Views:
    """Rows in the forms that members read, each made once."""

    rows: Rows
    smooth_design: Design
    tree_design: Design

    @cached_property
    def smooth(self) -> Array:
        """Standardised, with outliers drawn in so that one cell cannot decide a row."""
        matrix = self.smooth_design.matrix(self.rows, np.float32)
        matrix /= _SOFT_LIMIT
        np.tanh(matrix, out=matrix)
        matrix *= _SOFT_LIMIT
        return matrix

    @cached_property
    def for_trees(self) -> Array:
        return self.tree_design.matrix(self.rows, np.float32)


@dataclass(frozen=True, eq=False)
class Task:
    """Members are judged on the `checked` rows; each of `folds` lists places among those.

    Rows with groups, a time order or weights cannot be left out one by one. Then `trains` has the
    rows that each fold may learn from, and every member is judged fold by fold.
    """

    data: Rows
    views: Views
    checked: Ints
    folds: tuple[Ints, ...]
    seed: int
    trains: tuple[Ints, ...] | None = None

    @classmethod
    def of(cls, data: Rows, seed: int) -> Task:
        rows, labels = data, data.labels
        views = Views(rows, Design.fit(rows), Design.fit(rows, for_trees=True))
        if data.roles and len(data) > 1:
            return cls._split(data, views, seed)
        checked = np.random.default_rng(seed).permutation(len(labels))[:MAX_CHECKED]
        checked = checked[np.argsort(labels[checked], kind="stable")]
        # On a large table the checked rows are few enough to be held out all at once.
        count = 1 if len(labels) >= FOLDS * MAX_CHECKED else min(FOLDS, len(checked))
        folds = tuple(np.arange(fold, len(checked), count) for fold in range(count))
        return cls(data, views, checked, folds, seed)

    @classmethod
    def _split(cls, data: Rows, views: Views, seed: int) -> Task:
        random = np.random.default_rng(seed)
        splits = checking_splits(data, MAX_CHECKED, random)
        checked = random.permutation(np.concatenate([s.test for s in splits]))[:MAX_CHECKED]
        pairs = ((np.flatnonzero(np.isin(checked, s.test)), s.train) for s in splits)
        folds, trains = zip(*(pair for pair in pairs if len(pair[0])), strict=True)
        return cls(data, views, checked, folds, seed, trains)

    def training_rows(self, fold: int) -> Ints:
        if self.trains is not None:
            return self.trains[fold]
        return self.data.labelled_except(self.checked[self.folds[fold]])

    def weights_of(self, rows: Ints) -> Floats | None:
        """Scaled to average 1, so that penalties and priors keep the strength that suits rows."""
        weights = self.data.weights
        return None if weights is None else weights[rows] / weights[rows].mean()

    def by_folds(self, predict: Callable[[Ints, Ints], Floats], job: Job) -> Floats:
        """For the checked rows, from `predict(training rows, held-out rows)` of each fold."""
        unseen = np.empty((len(self.checked), self.class_count))
        for number, fold in enumerate(self.folds):
            job.report(number / (len(self.folds) + 1))
            unseen[fold] = predict(self.training_rows(number), self.checked[fold])
        return unseen

    @property
    def class_count(self) -> int:
        return len(self.data.target.levels)


@dataclass(frozen=True)
class Widths:
    """What a stored member has to fit."""

    features: tuple[Variable, ...]
    target: Variable
    smooth_width: int
    tree_width: int


class Member(ABC):
    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        """The member, and its probabilities for the checked rows as if they were new."""
        raise NotImplementedError

    @abstractmethod
    def probabilities(self, views: Views) -> Floats: ...

    @abstractmethod
    def store(self) -> Stored: ...

    @classmethod
    @abstractmethod
    def restore(cls, stored: Stored, layout: Widths) -> Self: ...


def checked_array(array: Array, shape: tuple[int, ...]) -> Array:
    if array.shape != shape or array.size == 0 or not np.isfinite(array).all():
        raise ValueError("a member's weights do not fit its features and classes")
    return array
