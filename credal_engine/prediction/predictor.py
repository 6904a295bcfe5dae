"""A trained model with all that it needs to read and classify a new table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from credal_engine.core.arrays import MISSING, Bools, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.decisions.bayes_set import check_enumerable
from credal_engine.graphs.dag import Dag
from credal_engine.models.classifier import CautionChoice, Classifier, unused_columns
from credal_engine.models.joint import Joint
from credal_engine.prediction.displacement import numbered_names
from credal_engine.prediction.fold import Fold, loss_matrix
from credal_engine.prediction.joint_decision import check_binary
from credal_engine.prediction.predictions import Predictions
from credal_engine.prediction.screening import UNSEEN_CLASS, Screening
from credal_engine.prediction.training_summary import ColumnSummary
from credal_engine.settings.values import Settings
from credal_engine.tables.columns.column import Column
from credal_engine.tables.encoding import encode_labels
from credal_engine.tables.row_roles import Weights
from credal_engine.tables.rows import Variable
from credal_engine.tables.table import Table


@dataclass(frozen=True, eq=False)
class Predictor:
    features: tuple[Column, ...]
    targets: tuple[Column, ...]
    settings: Settings
    joint: Joint
    training_rows: int
    trained_on: str
    summaries: tuple[ColumnSummary, ...]
    """One for each feature."""
    weight: Column | None = None
    """The column that weighted training. It also weights the measures of a table that has it."""

    @property
    def classifiers(self) -> tuple[Classifier, ...]:
        """One for each target."""
        return self.joint.classifiers

    @property
    def graph(self) -> Dag | None:
        """The network in use or, where each of several targets has a model, the arcs among them."""
        return self.joint.graph

    @property
    def feature_weights(self) -> Mapping[str, float]:
        """How much each node of one target's network counts. Empty unless they were learned."""
        return self.classifiers[0].model.feature_weights if len(self.targets) == 1 else {}

    @property
    def choices(self) -> tuple[CautionChoice, ...]:
        """How training chose the caution values, until the user takes over."""
        return self.joint.choices if self.settings.is_tuned else ()

    @property
    def choice(self) -> CautionChoice | None:
        """The first target's."""
        return next(iter(self.choices), None)

    @property
    def notes(self) -> tuple[str, ...]:
        return (*(each.note for each in self.choices), *self.joint.notes, *self.settings.notes)

    @property
    def column_names(self) -> tuple[str, ...]:
        """What to pass as `expected` when reading a file to predict."""
        return tuple(column.name for column in (*self.features, *self.targets))

    def with_settings(self, settings: Settings) -> Predictor:
        """The same trained model under settings that need no training."""
        settings = fitted_to(settings, self.joint.targets)
        if settings.redo_from(self.settings) == "fit":
            raise InputError("these settings need the model to be trained again")
        return replace(self, settings=settings)

    def screen(self, chunks: Iterable[Table]) -> Screening:
        """The verdicts on the columns of a file that comes in these chunks."""
        unused = unused_columns(self.classifiers, [each.variable for each in self.features])
        first = next(chunks := iter(chunks))
        names = numbered_names(first, self.features, self.targets, self.summaries)
        renamed = (chunk.renamed(names) for chunk in chain([first], chunks))
        return replace(Screening.of(renamed, self.features, self.summaries, unused), names=names)

    def predict(
        self, table: Table, job: Job = UNWATCHED, screening: Screening | None = None
    ) -> Predictions:
        """For a chunk of a file, `screening` is that of the whole file."""
        screening = screening or self.screen([table])
        table = table.renamed(screening.names)
        rows = screening.rows(table, self.settings)
        truths = [encode_labels(table, target) for target in self.targets]
        labelled = [truth != MISSING for truth in truths if truth is not None]
        weights = Weights.of(table, self.weight) if labelled else None
        if weights and (unfit := weights.unfit & np.any(labelled, axis=0)).any():
            rows.flags[f"{weights.contents.name}: not a weight, so not scored"] = unfit
        cases = weights.values if weights else None
        rows = replace(rows, flags=self._unseen_classes(truths) | rows.flags)
        folds = [Fold(self.joint, np.arange(len(rows)))]
        description = f"Predictions for {table.name}"
        made = Predictions.make(table, description, rows, truths, folds, self.settings, job, cases)
        return replace(made, screening=screening)

    def _unseen_classes(self, truths: Sequence[Ints | None]) -> dict[str, Bools]:
        return {
            f"{target.name}: {UNSEEN_CLASS}": unseen
            for target, truth in zip(self.targets, truths, strict=True)
            if truth is not None and (unseen := truth == len(target.levels)).any()
        }


def fitted_to(settings: Settings, targets: Sequence[Variable]) -> Settings:
    """The settings for these targets. A loss that does not fit them is refused."""
    if settings.targets.target_count != len(targets):
        settings = settings.replace(target_count=len(targets))
    for target in targets if settings.decision.loss is not None else ():
        loss = loss_matrix(settings, target.levels)
        if settings.decision.rule == "bayes-set" and not settings.decides_jointly:
            check_enumerable(loss)
    check_binary(targets, settings)
    return settings
