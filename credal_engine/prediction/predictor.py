"""A trained model with all that it needs to read and classify a new table."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.graphs.dag import Dag
from credal_engine.models.classifier import Classifier
from credal_engine.prediction.forecast import Assignment, Forecast
from credal_engine.prediction.part import loss_matrix
from credal_engine.settings.values import Settings
from credal_engine.tables.columns import Column
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.encoding import encode_labels, encode_rows
from credal_engine.tables.table import Table


@dataclass(frozen=True, eq=False)
class Predictions:
    """A table with one forecast for each target. `description` says how they were made."""

    table: Table
    forecasts: tuple[Forecast, ...]
    description: str

    def reestimated(self, settings: Settings, job: Job = UNWATCHED) -> Predictions:
        return replace(self, forecasts=tuple(f.reestimated(settings, job) for f in self.forecasts))


@dataclass(frozen=True, eq=False)
class Predictor:
    features: tuple[Column, ...]
    targets: tuple[Column, ...]
    settings: Settings
    classifiers: tuple[Classifier, ...]
    """One for each target."""
    training_rows: int
    trained_on: str

    @property
    def graph(self) -> Dag | None:
        return self.classifiers[0].model.graph

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note for classifier in self.classifiers for note in classifier.model.notes)

    @property
    def column_names(self) -> tuple[str, ...]:
        """What to pass as `expected` when reading a file to predict."""
        return tuple(column.name for column in (*self.features, *self.targets))

    def with_settings(self, settings: Settings) -> Predictor:
        """The same trained model under settings that need no training."""
        if settings.redo_from(self.settings) == "fit":
            raise InputError("these settings need the model to be trained again")
        for target in self.targets:
            loss_matrix(settings, target.levels)
        return replace(self, settings=settings)

    def predict(self, table: Table, job: Job = UNWATCHED) -> Predictions:
        rows = encode_rows(table, self.features)
        forecasts = tuple(
            Forecast(
                target.variable,
                rows,
                encode_labels(table, target),
                [Assignment(classifier, np.arange(len(rows)))],
                self.settings,
                job.part(0, 1, "Predicting"),
            )
            for target, classifier in zip(self.targets, self.classifiers, strict=True)
        )
        return Predictions(table, forecasts, f"Predictions for {table.name}")


def train(dataset: Dataset, settings: Settings, job: Job = UNWATCHED) -> Predictor:
    """Fit on all labelled rows."""
    dataset.require_trainable()
    if len(dataset.targets) > 1:
        raise InputError(f"choose one target, not {len(dataset.targets)}")
    target = dataset.column(dataset.targets[0])
    loss_matrix(settings, target.levels)
    labels = dataset.labels(target.name)
    job = job.part(0, 1, "Training")
    classifier = Classifier.fit(dataset.rows(), labels, target.variable, settings, job)
    labelled = int((labels >= 0).sum())
    return Predictor(
        dataset.features, (target,), settings, (classifier,), labelled, dataset.table.name
    )
