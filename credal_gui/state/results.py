"""A trained or opened model, with the predictions that it has made."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from credal_engine.analysis.evaluation.comparison import same_plan
from credal_engine.analysis.evaluation.provisional import Provisional
from credal_engine.analysis.evaluation.validation import Run, cross_validate
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.table import Table
from credal_engine.models.options.setting import Stage
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import CautionChoice
from credal_engine.predicting.measures.decisions import fixed_measures
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.training.plan import Plan


@dataclass(frozen=True, eq=False)
class Results:
    """An opened model has no `run`. `predicted` is the last file given to the model."""

    predictor: Predictor
    run: Run | None = None
    training_seconds: float = math.inf
    predicted: Predictions | None = None
    shows_file: bool = False
    automatic: bool = False
    """Whether the training started by itself."""

    def __post_init__(self) -> None:
        # New forecasts are made on workers, so this is where slow preparation belongs.
        for predictions in (self.run and self.run.predictions, self.predicted):
            if predictions:
                _ = predictions.doubt
                for forecast in predictions.forecasts:
                    fixed_measures(forecast)

    @classmethod
    def trained(
        cls,
        dataset: Dataset,
        settings: Settings,
        plan: Plan,
        job: Job,
        watch: Callable[[Provisional], None] | None = None,
    ) -> Results:
        start = time.monotonic()
        run = cross_validate(dataset, settings, plan, job=job, watch=watch)
        return cls(run.predictor, run, time.monotonic() - start)

    @property
    def settings(self) -> Settings:
        return self.predictor.settings

    @property
    def choices(self) -> tuple[CautionChoice, ...]:
        return self.predictor.choices

    @property
    def shown(self) -> Predictions | None:
        return self.predicted if self.shows_file or self.run is None else self.run.predictions

    @property
    def repeats(self) -> tuple[Predictions, ...]:
        """What measures are pooled over: the run's repeats, or else the file shown."""
        if self.run and not self.shows_file:
            return self.run.repeats
        return (self.predicted,) if self.predicted else ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What to say beside the predictions shown. The `choices` have a line of their own."""
        if self.run and not self.shows_file:
            notes = self.run.notes
        else:
            notes = (*self.predictor.notes, *(self.predicted.table.notes if self.predicted else ()))
        return tuple(note for note in notes if all(note != each.note for each in self.choices))

    def with_file(self, table: Table, job: Job) -> Results:
        return replace(self, predicted=self.predictor.predict(table, job), shows_file=True)

    def with_file_of(self, earlier: Results | None, asked: bool, job: Job) -> Results:
        """New results predict the last file too. It stays in view unless the user `asked`."""
        if earlier and earlier.predicted:
            # The file may lack a column that the new model uses.
            with suppress(InputError):
                results = self.with_file(earlier.predicted.table, job)
                return replace(results, shows_file=earlier.shows_file and not asked)
        return self

    def redo_for(self, settings: Settings) -> Stage | None:
        return (self.run or self.predictor).redo_for(settings)

    def with_settings(self, settings: Settings, job: Job = UNWATCHED) -> Results:
        """The same models under settings that need no training."""
        predicted = self.predicted
        if predicted and settings.redo_from(self.settings) == "estimate":
            predicted = predicted.reestimated(settings, job)
        run = self.run and self.run.with_settings(settings, job)
        predictor = run.predictor if run else self.predictor.with_settings(settings)
        if predicted and predictor.chosen != self.predictor.chosen:
            predicted = predicted.with_choices([predictor.chosen], predictor.settings)
        return replace(self, predictor=predictor, run=run, predicted=predicted)

    def followed(self, plan: Plan) -> bool:
        return self.run is None or same_plan(self.run.plan, plan)

    def learned_from(self, dataset: Dataset | None) -> bool:
        if self.run is None or dataset is None:
            return self.run is None and dataset is None
        used = self.run.dataset
        same_choices = (used.targets, used.edits) == (dataset.targets, dataset.edits)
        return used.table is dataset.table and same_choices and used.ties == dataset.ties
