"""Training with honest, out-of-fold predictions of the training table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from credal_engine.analysis.evaluation.folds import fit_folds, fold_name
from credal_engine.analysis.evaluation.provisional import Watcher, pilot, preview
from credal_engine.analysis.evaluation.run_notes import (
    fold_notes,
    plan_notes,
    role_notes,
    roles_text,
)
from credal_engine.core.arrays import MISSING, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.encoding import encode_labels, encode_rows
from credal_engine.data.row_roles import Weights
from credal_engine.data.rows import Rows
from credal_engine.data.shaping import shaped_like
from credal_engine.data.table import Table
from credal_engine.data.text import listed, quoted
from credal_engine.models.options.setting import Stage
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import CautionChoice, Folds, with_choice
from credal_engine.predicting.goals.choosing import choose_caution
from credal_engine.predicting.goals.ladder import caution_grid
from credal_engine.predicting.measures.intervals import reported_measures
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.predictor import Predictor, fitted_to
from credal_engine.predicting.track_record import TrackRecord
from credal_engine.predicting.training.fitting import fit_and_choose, train
from credal_engine.predicting.training.own_decisions import rows_to_learn
from credal_engine.predicting.training.plan import Plan, plan_name

_FITTING = 0.93
"""The share of a slow run's time that goes on training, and not on predicting."""
_FOLDS_BEFORE_THE_FIRST = 3


@dataclass(frozen=True, eq=False)
class Run:
    """The model trained on all labelled rows, and each repeat's out-of-fold predictions.

    The window's history shows a run under its `name`, and never drops one that is `pinned`.
    """

    dataset: Dataset
    plan: Plan
    predictor: Predictor
    repeats: tuple[Predictions, ...]
    name: str = ""
    pinned: bool = False

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return (
            *self.predictor.notes,
            *plan_notes(self.dataset, self.predictor, self.plan),
            *role_notes(self.dataset, self.plan, self.predictions),
            *fold_notes(self.predictor, self.repeats),
        )

    @property
    def settings(self) -> Settings:
        return self.predictor.settings

    @property
    def predictions(self) -> Predictions:
        """The first repeat: the one that is shown and exported."""
        return self.repeats[0]

    def redo_for(self, settings: Settings) -> Stage | None:
        """Name the first step that these settings would repeat."""
        if self.plan.chooses_across_folds(settings) and not self.predictor.lacks_shares(settings):
            return settings.redo_from(self.settings)
        return self.predictor.redo_for(settings)

    def with_settings(self, settings: Settings, job: Job = UNWATCHED) -> Run:
        """Give the same models under settings that need no training, such as another goal."""
        settings = fitted_to(settings, self.predictor.variables)
        if (stage := self.redo_for(settings)) == "fit":
            raise InputError("these settings need the model to be trained again")
        run = replace(self, predictor=replace(self.predictor, settings=settings))
        if stage == "estimate":
            run = replace(run, repeats=tuple(p.reestimated(settings, job) for p in self.repeats))
        if stage == "estimate" or settings["loss"] != self.settings["loss"]:
            run = run.with_record()
        return run.with_goal_met(job) if stage in ("estimate", "choose") else run

    def with_goal_met(self, job: Job) -> Run:
        """Choose each fold's caution from the other folds, and the full model's from them all."""
        settings = self.settings
        if not (settings.is_tuned and self.plan.chooses_across_folds(settings)):
            return self
        chosen = [_choices_across_folds(each, settings, job) for each in self.repeats]
        if self.predictions.rows.order is not None:
            chosen = [[self._first_choice(k, job), *later] for k, later in enumerate(chosen)]
        overall, repeats = chosen[0][-1], []
        for predictions, (*own, _) in zip(self.repeats, chosen, strict=True):
            # The rows that no fold tests are the full model's.
            own += [overall] * (len(predictions.folds) - len(own))
            repeats.append(predictions.with_choices(own, settings))
        predictor = replace(
            self.predictor, settings=with_choice(settings, overall[0]), chosen=overall
        )
        return replace(self, predictor=predictor, repeats=tuple(repeats))

    def _first_choice(self, repeat: int, job: Job) -> tuple[CautionChoice, ...]:
        """No tested period comes before the first, so its caution takes folds of its training."""
        data, caution = rows_to_learn(self.dataset), self.settings.caution
        earlier = data.take(self.plan.divide(data, repeat)[0].train)
        if earlier.has_label.sum() >= 2:
            plan = Plan(_FOLDS_BEFORE_THE_FIRST, seed=self.plan.seed)
            return fit_and_choose(earlier, self.settings, plan, job.silent())[1]
        assert caution is not None
        note = (
            "Too few rows come before the first period to choose its caution, so it has the most."
        )
        most = CautionChoice(caution.name, float(caution_grid(caution)[-1]), note, False, False)
        return (most,) * len(data.targets)

    def measures(self, job: Job = UNWATCHED) -> dict[str, Any]:
        """Pooled over the repeats. With several targets, "targets" holds each one's own."""
        return reported_measures(self.repeats, self.settings, job)

    def with_record(self, job: Job | None = None) -> Run:
        """Let the model carry this test's figures. With a `job`, those of its caution too."""
        forecasts = self.predictions.forecasts
        stated = f", where {prevalence}" if (prevalence := self.settings["prevalence"]) else ""
        record = TrackRecord.of(plan_name(self.plan) + stated, forecasts, self.settings["loss"])
        if job:
            record = record.with_measures(self.measures(job))
        return replace(self, predictor=replace(self.predictor, record=record))


def cross_validate(
    dataset: Dataset,
    settings: Settings,
    plan: Plan | None = None,
    job: Job = UNWATCHED,
    *,
    watch: Watcher | None = None,
) -> Run:
    """Test a model, and train it on all rows. All that it learns is learned inside each fold.

    Folds go through joblib, so `joblib.parallel_config` spreads them over cores or a cluster.
    They come before the full model, and while they are slow `watch` gets the figures so far.
    """
    dataset.require_trainable()
    plan = (plan or Plan()).settled(settings, dataset.training_size)
    if plan.test is not None:
        _check_test_table(dataset, shaped_like(plan.test, dataset.table))
    data, folds, start = rows_to_learn(dataset), [], 0.0
    settings = fitted_to(settings, data.targets)
    own = settings_to_fit(settings, plan)
    if plan.test is None or plan.is_noisy:
        on_fold = None
        if watch and plan.test is None:
            pilot(dataset.table, data, own, plan, watch, job.silent())
            on_fold = preview(dataset.table, data, settings, own, watch, job.silent())
        start = _FITTING * (1 - 1 / (1 + plan.repeats * plan.splits))
        folds = fit_folds(data, own, plan, job.part(0, start), on_fold)
    predictor = train(dataset, own, job.part(start, _FITTING))
    folds = folds or [
        [predictor.folds(plan.divide(data, repeat)[0].test)] for repeat in range(plan.repeats)
    ]
    edges = np.linspace(_FITTING, 1, plan.repeats + 1)
    repeats = tuple(
        out_of_fold(dataset, predictor, plan, each, job.part(edges[repeat], edges[repeat + 1]))
        for repeat, each in enumerate(folds)
    )
    run = Run(dataset, plan, predictor, repeats).with_record()
    return run if own is settings else run.with_settings(settings, job.silent())


def settings_to_fit(settings: Settings, plan: Plan) -> Settings:
    """Leave out a goal that the test's own predictions will serve to meet."""
    is_later = settings.is_tuned and plan.chooses_across_folds(settings)
    return settings.replace(tune="none") if is_later else settings


def _choices_across_folds(
    predictions: Predictions, settings: Settings, job: Job
) -> list[tuple[CautionChoice, ...]]:
    """Choose for each fold, and last for the full model.

    In time order only earlier folds count, so the first is left out.
    """
    folds, in_time = predictions.forecasts[0].folds, predictions.rows.order is not None
    fair = [fold.source for fold in folds if fold.fair]
    others = [fair[:k] + ([] if in_time else fair[k + 1 :]) for k in range(len(fair))]
    subsets = [np.concatenate(each) for each in (*others, fair) if each]
    return choose_caution(predictions.forecasts, subsets, settings, job)


def out_of_fold(
    dataset: Dataset, predictor: Predictor, plan: Plan, folds: Sequence[Folds], job: Job
) -> Predictions:
    """Each fold's model predicts its test rows, and the full model all the others."""
    if plan.test is not None:
        test = shaped_like(plan.test, dataset.table)
        tested = predictor.with_models_of(folds[0]).predict(test, job, is_test=True)
        weighted = "" if tested.rows.weights is None else roles_text(dataset, ["weight"])
        description = f"Predictions for the test file {plan.test.name}{weighted}"
        return replace(tested, description=description)
    corrected = dataset.corrections.items()
    flags = {f"{n}: corrected, so not scored": np.any(each, axis=1) for n, each in corrected}
    data = replace(dataset.rows_with_labels(), flags=flags)
    everyone = [
        tuple(replace(each, origin=fold_name(k, len(folds))) for each in own)
        for k, own in enumerate(folds)
    ]
    for note, source in _untested(data, np.concatenate([own[0].source for own in folds])).items():
        everyone.append(predictor.folds(source, fair=False, note=note))
    description = plan.describe(len(folds)) + roles_text(dataset)
    return Predictions.make(dataset.table, description, data, everyone, predictor.settings, job)


def _untested(data: Rows, tested: Ints) -> dict[str, Ints]:
    """The rows that no fold tests, by the reason."""
    trained, skipped = data.labelled_except(tested), np.flatnonzero(~data.has_label)
    reasons = {}
    if data.order is not None:
        times = data.order[trained]
        undated, early = np.isnan(times), times < data.order[tested].min()
        reasons["too early to test: trained on, so not scored"] = trained[early]
        reasons["no place in the time order: trained on, so not scored"] = trained[undated]
        trained = trained[~(undated | early)]
    reasons["trained on, so not scored"] = trained
    reasons["one of several classes: trained on, so not scored"] = skipped[data.has_set[skipped]]
    skipped = skipped[~data.has_set[skipped]]
    if data.weights is not None:
        known = np.any([labels[skipped] != MISSING for labels in data.all_labels], axis=0)
        reasons["weight 0: predicted by the full model, and not scored"] = skipped[known]
        skipped = skipped[~known]
    return {**reasons, "no label: predicted by the full model": skipped}


def _check_test_table(dataset: Dataset, table: Table) -> None:
    """Refuse, before any training, a table that could not test the model."""
    encode_rows(table, dataset.features)
    truths = (encode_labels(table, dataset.column(name)) for name in dataset.targets)
    labelled = np.any([truth != MISSING for truth in truths if truth is not None], axis=0)
    if not labelled.any():
        names = listed(dataset.targets)
        raise InputError(f"{table.name}: has no labels in a column {names} to test against")
    weights = Weights.of(table, dataset.row_roles.get("weight"))
    if weights and (problem := weights.problem(np.asarray(labelled))):
        raise InputError(f"{table.name}: {quoted(weights.contents.name)} {problem}")
