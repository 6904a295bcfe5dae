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


Watcher = Callable[[Provisional], None]


def preview(
    table: Table, data: Rows, asked: Settings, trained: Settings, show: Watcher, job: Job
) -> Callable[[Folds, int], None]:
    """Make a function that takes each fold as it is done, and shows the figures so far.

    Work that is over within a moment is never previewed, and so costs no more.
    """
    done: list[Folds] = []
    predicted: list[Predictions] = []
    shown = time.monotonic()

    def add(fold: Folds, count: int) -> None:
        nonlocal shown
        done.append(fold)
        if time.monotonic() - shown < _PATIENCE_SECONDS:
            return
        for folds in done[len(predicted) :]:
            some = data.take(np.random.default_rng(0).permutation(folds[0].source)[:_MOST_ROWS])
            whole = tuple(each.unasked(np.arange(len(some))) for each in folds)
            predicted.append(Predictions.make(table, "", some, [whole], trained, job))
        measures = measures_of(pooled_decisions(predicted, trained, job), trained)
        show(Provisional(measures, len(done), count, asked.is_tuned and not trained.is_tuned))
        shown = time.monotonic()

    return add
