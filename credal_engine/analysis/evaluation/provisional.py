"""Figures from the folds that are done, for someone who waits for the rest."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import at_most
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows
from credal_engine.data.table import Table
from credal_engine.data.text import counted
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Folds, folds_for
from credal_engine.predicting.measures.decisions import measures_of, pooled_decisions
from credal_engine.predicting.measures.names import Measures
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.training.fitting import fit_models
from credal_engine.predicting.training.plan import Plan

_PATIENCE_SECONDS = 1.0
_MOST_ROWS = 1_000
"""Of each fold. They are predicted again at the end."""
_PILOT_CELLS, _PILOT_LIMITS, _PILOT_SHARE = 100_000, (200, 5_000), 0.1


@dataclass(frozen=True)
class Provisional:
    """The measures of the sets, as for a run, after `done` of its `folds` in all repeats."""

    measures: Measures
    done: int
    folds: int
    awaits_goal: bool = False
    sampled: int = 0
    """Before any fold is done: the rows that a first model was trained on."""

    @property
    def label(self) -> str:
        rows = counted(int(self.measures["rows"] or 0), "row")
        source = f"{self.done} of {self.folds} folds" if self.folds > 1 else "the hold-out"
        if self.sampled:
            return f"Provisional, from training on only {counted(self.sampled, 'row')}"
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


def pilot(
    table: Table, data: Rows, settings: Settings, plan: Plan, show: Watcher, job: Job
) -> None:
    """Where a fold is a long wait, first show the figures of a model of a small sample."""
    classes = sum(len(target.levels) for target in data.targets)
    fitting = _PILOT_CELLS / len(data.variables) / max(classes / 10, 1)
    size = max(int(np.clip(fitting, *_PILOT_LIMITS)), 2 * classes)
    if size > _PILOT_SHARE * len(data) or settings.family.is_slow:
        return
    first, plain = plan.divide(data, 0)[0], settings.replace(tune="none", hand_over="none")
    known, some = data.take(at_most(first.train, size)), data.take(at_most(first.test, _MOST_ROWS))
    folds = folds_for(data.targets, fit_models(known, plain, job)[0], np.arange(len(some)))
    predicted = Predictions.make(table, "", some, [folds], plain, job)
    measures = measures_of(pooled_decisions([predicted], plain, job), plain)
    show(Provisional(measures, 0, plan.repeats * plan.splits, sampled=len(known)))
