"""A trained or opened model with the predictions that it has made, and the history of runs."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from credal_engine.analysis.evaluation.comparison import run_names, same_plan
from credal_engine.analysis.evaluation.validation import Run
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.table import Table
from credal_engine.models.options.setting import Stage
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.measures.decisions import fixed_measures
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.training.plan import Plan

MAX_RUNS = 30
MAX_PROBABILITIES = 20_000_000
"""This limit is over all runs. The latest run and the pinned ones are kept beyond both limits."""


@dataclass(frozen=True, eq=False)
class Results:
    """Results join a model to its `run`, unless it was opened, and to the last file `predicted`."""

    predictor: Predictor
    run: Run | None = None
    training_seconds: float = math.inf
    predicted: Predictions | None = None
    shows_file: bool = False
    automatic: bool = False
    """This says whether the training started by itself."""

    def __post_init__(self) -> None:
        # New forecasts are made on workers, so this is where slow preparation belongs.
        for predictions in (self.run and self.run.predictions, self.predicted):
            if predictions:
                _ = predictions.doubt
                for forecast in predictions.forecasts:
                    fixed_measures(forecast)

    @property
    def settings(self) -> Settings:
        return self.predictor.settings

    @property
    def file(self) -> Table | None:
        return self.predicted.table if self.predicted else None

    @property
    def shown(self) -> Predictions | None:
        return self.predicted if self.shows_file or self.run is None else self.run.predictions

    @property
    def repeats(self) -> tuple[Predictions, ...]:
        """Give what measures are pooled over: the run's repeats, or else the file shown."""
        if self.run and not self.shows_file:
            return self.run.repeats
        return (self.predicted,) if self.predicted else ()

    @property
    def notes(self) -> tuple[str, ...]:
        """List what to say beside the predictions shown, but for a goal's own notes."""
        if self.run and not self.shows_file:
            notes = self.run.notes
        else:
            notes = (*self.predictor.notes, *(self.predicted.table.notes if self.predicted else ()))
            notes = (*notes, str(self.predictor.record)) if self.predictor.record else notes
        return tuple(
            note for note in notes if all(note != each.note for each in self.predictor.choices)
        )

    def with_file(self, table: Table, job: Job) -> Results:
        return replace(self, predicted=self.predictor.predict(table, job), shows_file=True)

    def with_file_if_able(self, table: Table | None, shows_file: bool, job: Job) -> Results:
        """Predict a file from earlier on, unless it lacks a column that this model uses."""
        if table is not None:
            with suppress(InputError):
                return replace(self.with_file(table, job), shows_file=shows_file)
        return self

    def has_models_of(self, other: Results | None) -> bool:
        return other is not None and other.predictor.models is self.predictor.models

    def redo_for(self, settings: Settings) -> Stage | None:
        return (self.run or self.predictor).redo_for(settings)

    def with_settings(self, settings: Settings, job: Job = UNWATCHED) -> Results:
        """Give the same models under settings that need no training, such as another goal."""
        predicted = self.predicted
        if predicted and settings.redo_from(self.settings) == "estimate":
            predicted = predicted.reestimated(settings, job)
        run = self.run and self.run.with_settings(settings, job)
        predictor = run.predictor if run else self.predictor.with_settings(settings)
        if predicted and predictor.chosen != self.predictor.chosen:
            predicted = predicted.with_choices([predictor.chosen], predictor.settings)
        results = replace(self, predictor=predictor, run=run, predicted=predicted)
        if results.shown and results.shown is not self.shown:
            results.shown.doubt_under(settings, job.silent())  # It would stall the window later.
        return results

    def followed(self, plan: Plan) -> bool:
        return self.run is None or same_plan(self.run.plan, plan)

    def learned_from(self, dataset: Dataset | None) -> bool:
        if self.run is None or dataset is None:
            return self.run is None and dataset is None
        used = self.run.dataset
        same_choices = (used.targets, used.edits) == (dataset.targets, dataset.edits)
        return used.table is dataset.table and same_choices and used.ties == dataset.ties


class History:
    """The history holds the latest runs, oldest first, each with the caution that it last had."""

    def __init__(self, entries: Iterable[Results] = ()) -> None:
        self.entries = list(entries)

    @property
    def runs(self) -> tuple[Run, ...]:
        return tuple(entry.run for entry in self.entries if entry.run)

    def add(self, results: Results) -> list[str]:
        """Add a run, and name any of the user's own runs that had to make room for it.

        A run takes the place of one that it merely repeats, and of one that started by itself.
        """
        if results.run is None or self.place(results) is not None:
            return []
        entry = _without_file(results)
        for twin in (each for each in self.entries if _repeats(results, each)):
            entry = replace(_marked_like(entry, twin), automatic=entry.automatic and twin.automatic)
        kept = [each for each in self.entries if not (each.automatic or _repeats(results, each))]
        self.entries = [*kept, entry]
        dropped = []
        while not entry.automatic and self._is_full():
            spare = [place for place, run in enumerate(self.runs[:-1]) if not run.pinned]
            if not spare:
                break
            dropped.append(self.runs[spare[0]].name or run_names(self.runs)[spare[0]])
            del self.entries[spare[0]]
        return dropped

    def update(self, results: Results) -> None:
        if (place := self.place(results)) is not None:
            self.entries[place] = _marked_like(_without_file(results), self.entries[place])

    def mark(self, place: int, **marks: Any) -> None:
        """Name or pin a run, after which it no longer counts as having started by itself."""
        run = replace(self.runs[place], **marks)
        self.entries[place] = replace(self.entries[place], run=run, automatic=False)

    def place(self, results: Results) -> int | None:
        return next((n for n, each in enumerate(self.entries) if each.has_models_of(results)), None)

    def _is_full(self) -> bool:
        return len(self.entries) > MAX_RUNS or sum(map(_size, self.runs)) > MAX_PROBABILITIES


def _without_file(results: Results) -> Results:
    return replace(results, predicted=None, shows_file=False) if results.predicted else results


def _marked_like(results: Results, other: Results) -> Results:
    run, marked = results.run, other.run
    if run and marked and (run.name, run.pinned) != (marked.name, marked.pinned):
        run = replace(run, name=marked.name, pinned=marked.pinned)
    return replace(results, run=run, automatic=other.automatic and results.automatic)


def _repeats(later: Results, earlier: Results) -> bool:
    return (
        later.run is not None
        and earlier.run is not None
        and earlier.learned_from(later.run.dataset)
        and earlier.run.dataset.decided == later.run.dataset.decided
        and earlier.followed(later.run.plan)
        and later.settings.redo_from(earlier.settings) is None
    )


def _size(run: Run) -> int:
    return sum(f.probabilities.size for repeat in run.repeats for f in repeat.forecasts)
