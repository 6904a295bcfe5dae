"""Figures from the folds that are done, for someone who waits for the rest."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from credal_engine.core.job import Job
from credal_engine.measures.sets import Measures
from credal_engine.measures.targets import judge, measures_of
from credal_engine.prediction.fold import Fold
from credal_engine.prediction.predictions import Predictions
from credal_engine.settings.values import Settings
from credal_engine.tables.table import Table
from credal_engine.tables.text import counted
from credal_engine.training_data.data import TrainingData

_PATIENCE_SECONDS = 1.0
_MOST_ROWS = 1_000
"""Of each fold. They are predicted again at the end."""


@dataclass(frozen=True)
class Provisional:
    """The measures of the sets, as for a run, after `done` of its `folds` in all repeats."""

    measures: Measures
    done: int
    folds: int

    @property
    def label(self) -> str:
        rows = counted(int(self.measures["rows"] or 0), "row")
        source = f"{self.done} of {self.folds} folds" if self.folds > 1 else "the hold-out"
        return f"Provisional, from {rows} in {source}"


class Preview:
    """Work that is over within a moment is never previewed, and so costs no more."""

    def __init__(
        self,
        table: Table,
        data: TrainingData,
        settings: Settings,
        show: Callable[[Provisional], None],
        job: Job,
    ) -> None:
        self._table, self._data, self._settings = table, data, settings
        self._show, self._job = show, job.silent()
        self._folds: list[Fold] = []
        self._predicted: list[Predictions] = []
        self._shown = time.monotonic()

    def add(self, fold: Fold, folds: int) -> None:
        self._folds.append(fold)
        if time.monotonic() - self._shown < _PATIENCE_SECONDS:
            return
        self._predicted += map(self._predict, self._folds[len(self._predicted) :])
        measures = measures_of(judge(self._predicted, self._settings, self._job), 1)
        self._show(Provisional(measures, len(self._folds), folds))
        self._shown = time.monotonic()

    def _predict(self, fold: Fold) -> Predictions:
        rows = np.random.default_rng(0).permutation(fold.source)[:_MOST_ROWS]
        some = self._data.take(rows)
        weights = None if self._data.weights is None else self._data.weights[rows]
        whole = [Fold(fold.joint, np.arange(len(some)))]
        return Predictions.make(
            self._table, "", some.rows, some.all_labels, whole, self._settings, self._job, weights
        )
