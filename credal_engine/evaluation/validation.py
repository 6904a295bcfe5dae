"""Training with honest, out-of-fold predictions of the training table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from credal_engine.core.arrays import MISSING, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.evaluation.folds import fit_folds, fold_name
from credal_engine.evaluation.plan import Plan
from credal_engine.evaluation.provisional import Preview, Provisional
from credal_engine.evaluation.role_notes import role_notes, roles_text
from credal_engine.evaluation.run_notes import fold_notes, plan_notes
from credal_engine.measures.complete import pooled_measures
from credal_engine.prediction.fold import Fold
from credal_engine.prediction.predictions import Predictions
from credal_engine.prediction.predictor import Predictor, fitted_to
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.encoding import encode_labels, encode_rows
from credal_engine.tables.row_roles import Weights
from credal_engine.tables.table import Table
from credal_engine.tables.text import listed, quoted
from credal_engine.training.fitting import train
from credal_engine.training_data.data import TrainingData

_FITTING = 0.93
"""The share of a slow run's time that goes on training, and not on predicting."""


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

    def with_settings(self, settings: Settings, job: Job = UNWATCHED) -> Run:
        """The same models under settings that need no training."""
        run = replace(self, predictor=self.predictor.with_settings(settings))
        if run.settings.redo_from(self.settings) != "estimate":
            return run
        return replace(run, repeats=tuple(p.reestimated(run.settings, job) for p in self.repeats))

    def measures(self, job: Job = UNWATCHED) -> dict[str, Any]:
        """Pooled over the repeats. With several targets, "targets" holds each one's own."""
        return pooled_measures(self.repeats, self.settings, job)


def cross_validate(
    dataset: Dataset,
    settings: Settings,
    plan: Plan | None = None,
    job: Job = UNWATCHED,
    *,
    watch: Callable[[Provisional], None] | None = None,
) -> Run:
    """Cuts, structure and any choice of caution are learned anew inside each fold.

    Folds go through joblib, so `joblib.parallel_config` spreads them over cores or a cluster.
    They come before the full model, and while they are slow `watch` gets the figures so far.
    """
    plan = plan or Plan()
    if plan.test is not None:
        _check_test_table(dataset, plan.test)
    dataset.require_trainable()
    data, folds, start = TrainingData.to_learn(dataset), [], 0.0
    if plan.test is None or plan.is_noisy:
        own = fitted_to(settings.for_training(), data.targets)
        preview = None
        if watch and plan.test is None:
            preview = Preview(dataset.table, data, own, watch, job).add
        start = _FITTING * (1 - 1 / (1 + plan.repeats * plan.splits))
        folds = fit_folds(data, own, plan, job.part(0, start), preview)
    predictor = train(dataset, settings, job.part(start, _FITTING))
    folds = folds or [
        [Fold(predictor.joint, plan.divide(data, repeat)[0].test)] for repeat in range(plan.repeats)
    ]
    edges = np.linspace(_FITTING, 1, plan.repeats + 1)
    repeats = tuple(
        out_of_fold(dataset, predictor, plan, own, job.part(edges[repeat], edges[repeat + 1]))
        for repeat, own in enumerate(folds)
    )
    return Run(dataset, plan, predictor, repeats)


def out_of_fold(
    dataset: Dataset,
    predictor: Predictor,
    plan: Plan,
    folds: Sequence[Fold],
    job: Job = UNWATCHED,
) -> Predictions:
    """Each fold's model predicts its test rows, and the full model all the others."""
    if plan.test is not None:
        tested = replace(predictor, joint=folds[0].joint).predict(plan.test, job)
        weighted = "" if tested.weights is None else roles_text(dataset, ["weight"])
        description = f"Predictions for the test file {plan.test.name}{weighted}"
        return replace(tested, description=description)
    data = TrainingData.of(dataset)
    everyone = [replace(fold, origin=fold_name(k, len(folds))) for k, fold in enumerate(folds)]
    for note, source in _untested(data, np.concatenate([fold.source for fold in folds])).items():
        everyone.append(Fold(predictor.joint, source, fair=False, note=note))
    description = plan.describe(len(folds)) + roles_text(dataset)
    return Predictions.make(
        dataset.table,
        description,
        data.rows,
        data.all_labels,
        everyone,
        predictor.settings,
        job,
        dataset.weights,
    )


def _untested(data: TrainingData, tested: Ints) -> dict[str, Ints]:
    """The rows that no fold tests, by the reason."""
    trained, skipped = data.labelled_except(tested), np.flatnonzero(~data.has_label)
    reasons = {}
    if data.order is not None:
        undated, early = (
            np.isnan(data.order[trained]),
            data.order[trained] < data.order[tested].min(),
        )
        reasons["too early to test: trained on, so not scored"] = trained[early]
        reasons["no place in the time order: trained on, so not scored"] = trained[undated]
        trained = trained[~(undated | early)]
    reasons["trained on, so not scored"] = trained
    if data.weights is not None:
        known = np.any([labels[skipped] != MISSING for labels in data.all_labels], axis=0)
        reasons["weight 0: predicted by the full model, and not scored"] = skipped[known]
        skipped = skipped[~known]
    return {**reasons, "no label: predicted by the full model": skipped}


def _check_test_table(dataset: Dataset, table: Table) -> None:
    """Refuse, before any training, a table that could not test the model."""
    dataset.require_trainable()
    encode_rows(table, dataset.features)
    truths = (encode_labels(table, dataset.column(name)) for name in dataset.targets)
    labelled = np.any([truth != MISSING for truth in truths if truth is not None], axis=0)
    if not labelled.any():
        names = listed(dataset.targets)
        raise InputError(f"{table.name}: has no labels in a column {names} to test against")
    weights = Weights.of(table, dataset.row_roles.get("weight"))
    if weights and (problem := weights.problem(np.asarray(labelled))):
        raise InputError(f"{table.name}: {quoted(weights.contents.name)} {problem}")
