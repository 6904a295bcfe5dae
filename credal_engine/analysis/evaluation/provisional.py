"""Figures from the folds that are done, for someone who waits for the rest."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from credal_engine.core.job import Job
from credal_engine.data.rows import Rows
from credal_engine.data.table import Table
from credal_engine.data.text import counted
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Folds
from credal_engine.predicting.measures.decisions import measures_of, pooled_decisions
from credal_engine.predicting.measures.names import Measures
from credal_engine.predicting.predictions import Predictions

_PATIENCE_SECONDS = 1.0
_MOST_ROWS = 1_000
"""Of each fold. They are predicted again at the end."""


@dataclass(frozen=True)
class Provisional:
    """The measures of the sets, as for a run, after `done` of its `folds` in all repeats."""

    measures: Measures
    done: int
    folds: int
    awaits_goal: bool = False

    @property
    def label(self) -> str:
        rows = counted(int(self.measures["rows"] or 0), "row")
        source = f"{self.done} of {self.folds} folds" if self.folds > 1 else "the hold-out"
        goal = ", before the goal sets the caution" if self.awaits_goal else ""
        return f"Provisional, from {rows} in {source}{goal}"


class Preview:
    """Work that is over within a moment is never previewed, and so costs no more."""

    def __init__(
        self,
        table: Table,
        data: Rows,
        settings: Settings,
        awaits_goal: bool,
        show: Callable[[Provisional], None],
        job: Job,
    ) -> None:
        self._table, self._data, self._settings = table, data, settings
        self._awaits_goal, self._show, self._job = awaits_goal, show, job.silent()
        self._folds: list[Folds] = []
        self._predicted: list[Predictions] = []
        self._shown = time.monotonic()

    def add(self, fold: Folds, folds: int) -> None:
        self._folds.append(fold)
        if time.monotonic() - self._shown < _PATIENCE_SECONDS:
            return
        self._predicted += map(self._predict, self._folds[len(self._predicted) :])
        measures = measures_of(
            pooled_decisions(self._predicted, self._settings, self._job), self._settings
        )
        self._show(Provisional(measures, len(self._folds), folds, self._awaits_goal))
        self._shown = time.monotonic()

    def _predict(self, folds: Folds) -> Predictions:
        some = self._data.take(np.random.default_rng(0).permutation(folds[0].source)[:_MOST_ROWS])
        whole = tuple(each.unasked(np.arange(len(some))) for each in folds)
        return Predictions.make(self._table, "", some, [whole], self._settings, self._job)
