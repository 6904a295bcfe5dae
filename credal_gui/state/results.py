"""A trained or opened model, with the predictions that it has made."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace

from credal_engine.core.job import UNWATCHED, Job
from credal_engine.evaluation.validation import Run, cross_validate
from credal_engine.prediction.predictor import Predictions, Predictor
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.table import Table
from credal_gui.state.row_order import doubts


@dataclass(frozen=True, eq=False)
class Results:
    """An opened model has no `run`. `predicted` is the last file given to the model."""

    predictor: Predictor
    run: Run | None = None
    training_seconds: float = math.inf
    predicted: Predictions | None = None
    shows_file: bool = False

    def __post_init__(self) -> None:
        # New forecasts are made on workers, so this is where slow preparation belongs.
        for predictions in filter(
            None, (self.run.predictions if self.run else None, self.predicted)
        ):
            for forecast in predictions.forecasts:
                doubts(forecast)

    @classmethod
    def trained(cls, dataset: Dataset, settings: Settings, job: Job) -> Results:
        start = time.monotonic()
        run = cross_validate(dataset, settings, job=job)
        return cls(run.predictor, run, time.monotonic() - start)

    @property
    def settings(self) -> Settings:
        return self.predictor.settings

    @property
    def shown(self) -> Predictions | None:
        return self.predicted if self.shows_file or self.run is None else self.run.predictions

    @property
    def notes(self) -> tuple[str, ...]:
        """What to say beside the predictions shown."""
        if self.run and not self.shows_file:
            return self.run.notes
        return (*self.predictor.notes, *(self.predicted.table.notes if self.predicted else ()))

    def with_file(self, table: Table, job: Job) -> Results:
        return replace(self, predicted=self.predictor.predict(table, job), shows_file=True)

    def with_settings(self, settings: Settings, job: Job = UNWATCHED) -> Results:
        """The same models under settings that need no training."""
        predicted = self.predicted
        if predicted and settings.redo_from(self.settings) == "estimate":
            predicted = predicted.reestimated(settings, job)
        run = self.run and self.run.with_settings(settings, job)
        predictor = run.predictor if run else self.predictor.with_settings(settings)
        return replace(self, predictor=predictor, run=run, predicted=predicted)

    def learned_from(self, dataset: Dataset | None) -> bool:
        if self.run is None or dataset is None:
            return self.run is None and dataset is None
        used = self.run.dataset
        same_choices = (used.targets, used.edits) == (dataset.targets, dataset.edits)
        return used.table is dataset.table and same_choices
