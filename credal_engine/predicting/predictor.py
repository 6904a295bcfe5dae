"""A trained model with all that it needs to read and classify a new table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from credal_engine.core.arrays import MISSING, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.credal.rules import check_enumerable
from credal_engine.data.columns.column import Column
from credal_engine.data.encoding import encode_labels
from credal_engine.data.row_roles import Groups, Weights
from credal_engine.data.rows import Variable
from credal_engine.data.scope import Restriction
from credal_engine.data.shaping import with_model_steps
from credal_engine.data.steps import ModelStep, columns_made, with_ingredients
from credal_engine.data.table import Table
from credal_engine.data.text import listed
from credal_engine.models.chain import Chain, whole_of
from credal_engine.models.effect import Effect
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.joint import Joint
from credal_engine.models.model import Model
from credal_engine.models.options.setting import Stage
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import NO_SHARES, CautionChoice, Folds, folds_for, loss_matrix
from credal_engine.predicting.joint_decision import check_binary
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.screening import NEW_CLASS, Screening, numbered_names
from credal_engine.predicting.track_record import TrackRecord
from credal_engine.predicting.training_summary import ColumnSummary


@dataclass(frozen=True, eq=False)
class Predictor:
    features: tuple[Column, ...]
    targets: tuple[Column, ...]
    settings: Settings
    models: tuple[Model, ...]
    """One for each target."""
    training_rows: int
    trained_on: str
    summaries: tuple[ColumnSummary, ...]
    """One for each feature."""
    weight: Column | None = None
    """The column that weighted training. It also weights the measures of a table that has it."""
    chosen: tuple[CautionChoice, ...] = ()
    """The caution value that a goal chose for each target, if there has been one."""
    steps: tuple[ModelStep, ...] = ()
    """Those of the training table's steps that a new table needs too."""
    group: Column | None = None
    """The column that tied training rows together. A new table's intervals allow for it too."""
    record: TrackRecord | None = None
    scope: tuple[Restriction, ...] = ()
    files: Mapping[str, int] = field(default_factory=dict)
    """How many rows each file had that it was trained on, or that was appended to that one."""

    @property
    def whole(self) -> Model | Joint:
        return whole_of(self.variables, self.models)

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The targets, as the models know them."""
        return tuple(target.variable for target in self.targets)

    @property
    def graph(self) -> Dag | None:
        """The network in use or, where each of several targets has a model, the arcs among them."""
        return self.whole.graph

    @property
    def feature_weights(self) -> Mapping[str, float]:
        """How much each node of one target's network counts. Empty unless they were learned."""
        return self.models[0].feature_weights if len(self.targets) == 1 else {}

    def effects(self, *columns: str, target: str | None = None) -> list[Effect]:
        """List the default network's effects, strongest first, or those of a column or a pair.

        A column's own come before those that it shares. With several targets, name the `target`.
        """
        names, whole = [each.name for each in self.targets], self.whole
        if (target := names[0] if target is None and len(names) == 1 else target) not in names:
            raise InputError(f"target must be one of {listed(names)}")
        if unknown := [name for name in columns if name not in self.column_names or name == target]:
            raise InputError(f"the model has no feature called {listed(unknown)}")
        models = whole.local if isinstance(whole, Chain) else self.models
        if (effects := models[names.index(str(target))].effects(*columns)) is None:
            raise InputError("only a network with the conditional estimator has effects")
        return list(effects)

    @property
    def choices(self) -> tuple[CautionChoice, ...]:
        """How a goal chose the caution values, until the user takes over."""
        return told_choices(self.variables, self.chosen) if self.settings.is_tuned else ()

    @property
    def notes(self) -> tuple[str, ...]:
        stated = [prevalence.note] if (prevalence := self.settings["prevalence"]) else []
        return (
            *(each.note for each in self.choices),
            *stated,
            *self.whole.notes,
            *self.settings.notes,
        )

    @property
    def column_names(self) -> tuple[str, ...]:
        """What to pass as `expected` when reading a file to predict."""
        names = [column.name for column in (*self.features, *self.targets)]
        made = {name for step in self.steps for name in columns_made(step)}
        ingredients = sorted(with_ingredients(names, self.steps).difference(names))
        return tuple(name for name in (*names, *ingredients) if name not in made)

    def shaped(self, table: Table) -> Table:
        """Give a new table with the columns that the model derives, and the levels it renames."""
        return with_model_steps(table, self.steps, [column.name for column in self.features])

    def lacks_shares(self, settings: Settings) -> bool:
        return settings["prevalence"] is not None and self.models[0].shares is None

    def redo_for(self, settings: Settings) -> Stage | None:
        """Name the first step that these settings repeat. Without rows, a goal needs training."""
        stage = "fit" if self.lacks_shares(settings) else settings.redo_from(self.settings)
        return "fit" if settings.is_tuned and stage in ("estimate", "choose") else stage

    def with_settings(self, settings: Settings) -> Predictor:
        """Give the same trained model under settings that need no training."""
        settings = fitted_to(settings, self.variables)
        if self.redo_for(settings) == "fit":
            reason = "these settings need the model to be trained again"
            raise InputError(NO_SHARES if self.lacks_shares(settings) else reason)
        return replace(self, settings=settings)

    def adjusted(self, **changes: Any) -> Settings:
        """Change its settings as a form does. A goal ends where it would have to choose again."""
        # The default for gaps follows the estimator, but this model has been trained with its own.
        own = self.settings.replace(missing=self.settings["missing"])
        settings = fitted_to(own.adjusted(**changes), self.variables)
        ends = "tune" not in changes and settings.redo_from(self.settings) in ("estimate", "choose")
        return settings.replace(tune="none") if ends and settings.is_tuned else settings

    def folds(self, source: Ints, **facts: Any) -> Folds:
        return folds_for(self.variables, self.models, source, self.chosen, **facts)

    def with_models_of(self, folds: Folds) -> Predictor:
        models, chosen = zip(*((each.model, each.chosen) for each in folds), strict=True)
        return replace(self, models=models, chosen=tuple(filter(None, chosen)))

    def screen(self, chunks: Iterable[Table]) -> Screening:
        """The verdicts on the columns of a file that comes in these chunks."""
        columns = [each.variable for each in self.features]
        every = filter(None, (each for model in self.models for each in (model, model.second)))
        unused = set.intersection(*(model.unused_columns(columns) for model in every))
        first = next(chunks := iter(chunks))
        names = numbered_names(first, self.features, self.targets, self.summaries)
        renamed = (self.shaped(chunk.renamed(names)) for chunk in chain([first], chunks))
        screening = Screening.of(renamed, self.features, self.summaries, unused)
        optimism = self.record.optimism if self.record else (0.0,) * len(self.targets)
        screening = replace(screening, names=names, scope=self.scope)
        return replace(screening, optimism=optimism, training_rows=self.training_rows)

    def predict(
        self,
        table: Table,
        job: Job = UNWATCHED,
        screening: Screening | None = None,
        is_test: bool = False,
    ) -> Predictions:
        """For a chunk of a file, `screening` is that of the whole file."""
        screening = screening or self.screen([table])
        table = self.shaped(table.renamed(screening.names))
        rows = screening.rows(table, self.settings)
        nothing = np.full(len(rows), MISSING, np.int16)
        truths = [encode_labels(table, target, screening.sampled) for target in self.targets]
        labelled = [truth != MISSING for truth in truths if truth is not None]
        flags = {
            f"{target.name}: {NEW_CLASS}": unseen
            for target, truth in zip(self.targets, truths, strict=True)
            if truth is not None and (unseen := truth == len(target.levels)).any()
        } | rows.flags
        weights = Weights.of(table, self.weight) if labelled else None
        if weights and (unfit := weights.unfit & np.any(labelled, axis=0)).any():
            flags[f"{weights.contents.name}: not a weight, so not scored"] = unfit
        groups = Groups.of(table, self.group) if labelled else None
        rows = replace(
            rows,
            flags=flags,
            targets=self.variables,
            all_labels=tuple(nothing if truth is None else truth for truth in truths),
            weights=weights.values if weights else None,
            groups=groups.values if groups else None,
        )
        folds = [self.folds(np.arange(len(rows)), is_test=is_test)]
        description = f"Predictions for {table.name}"
        return Predictions.make(table, description, rows, folds, self.settings, job, screening)


def told_choices(
    targets: Sequence[Variable], chosen: Sequence[CautionChoice | None]
) -> tuple[CautionChoice, ...]:
    """Keep one of choices that are all the same. Where they differ, each note names its target."""
    if len(set(made := [*filter(None, chosen)])) <= 1:
        return tuple(made[:1])
    pairs = zip(targets, made, strict=True)
    return tuple(replace(each, note=f"{target.name}: {each.note}") for target, each in pairs)


def fitted_to(settings: Settings, targets: Sequence[Variable]) -> Settings:
    """The settings for these targets. A loss or a prevalence that does not fit them is refused."""
    if settings["target_count"] != len(targets):
        settings = settings.replace(target_count=len(targets))
    for target in targets if settings["loss"] is not None else ():
        loss = loss_matrix(settings["loss"], target)
        if settings["rule"] == "bayes-set" and not (settings.decides_jointly or target.ordered):
            check_enumerable(loss)
    if prevalence := settings["prevalence"]:
        if len(targets) > 1:
            raise InputError("a prevalence can be stated only where there is a single target")
        prevalence.places(targets[0].levels)
    check_binary(targets, settings)
    settings.directions.check_classes(targets, settings.takes_directions)
    return settings
