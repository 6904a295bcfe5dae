"""Training with honest, out-of-fold predictions of the training table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from credal_engine.core.arrays import MISSING, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.evaluation.noise import noisy_codes, noisy_rows
from credal_engine.evaluation.plan import Plan
from credal_engine.evaluation.target_measures import pooled_measures
from credal_engine.evaluation.training import fit_joint, has_label, train
from credal_engine.graphs.dag import Dag
from credal_engine.models.joint.base import Joint
from credal_engine.prediction.joint_decision import Share
from credal_engine.prediction.predictions import Predictions
from credal_engine.prediction.predictor import Predictor
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.rows import Rows, Variable
from credal_engine.tables.table import Table
from credal_engine.tables.text import listed


@dataclass(frozen=True, eq=False)
class Run:
    """The model trained on all labelled rows, and each repeat's out-of-fold predictions."""

    dataset: Dataset
    plan: Plan
    predictor: Predictor
    repeats: tuple[Predictions, ...]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return (*self.predictor.notes, *_notes(self.dataset, self.predictor, self.plan))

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
    dataset: Dataset, settings: Settings, plan: Plan | None = None, job: Job = UNWATCHED
) -> Run:
    """Cuts, structure and any choice of caution are learned anew inside each fold.

    Folds go through joblib, so `joblib.parallel_config` spreads them over cores or a cluster.
    """
    plan = plan or Plan()
    first = 0.8 / (1 + plan.repeats * plan.splits)
    predictor = train(dataset, settings, job.part(0, first))
    folds = _fit_folds(dataset, predictor, plan, job.part(first, 0.8))
    edges = np.linspace(0.8, 1, plan.repeats + 1)
    repeats = tuple(
        out_of_fold(dataset, predictor, plan, own, job.part(edges[repeat], edges[repeat + 1]))
        for repeat, own in enumerate(folds)
    )
    return Run(dataset, plan, predictor, repeats)


def strata(labels: Sequence[Ints]) -> Ints:
    """What folds are balanced on: the class, or the combination of several targets' classes."""
    if len(labels) == 1:
        return labels[0]
    combinations = np.unique(np.array(labels).T, axis=0, return_inverse=True)[1].ravel()
    return np.where(has_label(labels), combinations, MISSING)


def _fit_folds(
    dataset: Dataset, predictor: Predictor, plan: Plan, job: Job
) -> list[list[tuple[Joint, Ints]]]:
    """For each repeat, each fold's model and test rows."""
    targets, rows = predictor.joint.targets, dataset.rows()
    labels = [dataset.labels(target.name) for target in targets]
    balanced_on = strata(labels)
    tests = [plan.test_rows(balanced_on, repeat) for repeat in range(plan.repeats)]
    if plan.test is not None and not plan.label_noise and not plan.feature_noise:
        return [[(predictor.joint, own[0])] for own in tests]
    count = len(tests[0])
    places = list(np.ndindex(plan.repeats, count))
    steps = [
        job.part(n / len(places), (n + 1) / len(places), f"Training {_origin(plan, fold, count)}")
        for n, (_, fold) in enumerate(places)
    ]
    noise = (plan.feature_noise, plan.label_noise)
    fitted = Parallel(return_as="generator", max_nbytes=None)(
        delayed(_fit_fold)(
            rows,
            labels,
            targets,
            predictor.settings,
            tests[r][f],
            noise,
            [plan.seed, r, f + 1],
            step,
        )
        for (r, f), step in zip(places, steps, strict=True)
    )
    folds: list[list[tuple[Joint, Ints]]] = [[] for _ in tests]
    for joint, (repeat, fold), step in zip(fitted, places, steps, strict=True):
        step.report(1)
        folds[repeat].append((joint, tests[repeat][fold]))
    return folds


def _fit_fold(
    rows: Rows,
    labels: Sequence[Ints],
    targets: Sequence[Variable],
    settings: Settings,
    test: Ints,
    noise: tuple[float, float],
    seed: list[int],
    job: Job,
) -> Joint:
    job.report(0)
    kept, random = _labelled_except(labels, [test]), np.random.default_rng(seed)
    noisy = noisy_rows(rows.take(kept), noise[0], random)
    noisy_labels = [
        noisy_codes(each[kept], len(target.levels), noise[1], random)
        for each, target in zip(labels, targets, strict=True)
    ]
    return fit_joint(noisy, noisy_labels, targets, settings, job)


def out_of_fold(
    dataset: Dataset,
    predictor: Predictor,
    plan: Plan,
    folds: Sequence[tuple[Joint, Ints]],
    job: Job = UNWATCHED,
) -> Predictions:
    """Each fold's model predicts its test rows, and the full model all the others."""
    if plan.test is not None:
        return _on_test_table(replace(predictor, joint=folds[0][0]), plan.test, job)
    labels = [dataset.labels(target.name) for target in predictor.targets]
    shares = [
        Share(joint, test, _origin(plan, fold, len(folds)))
        for fold, (joint, test) in enumerate(folds)
    ]
    for source, note in (
        (_labelled_except(labels, [test for _, test in folds]), "trained on, so not scored"),
        (np.flatnonzero(~has_label(labels)), "no label: predicted by the full model"),
    ):
        shares.append(Share(predictor.joint, source, fair=False, note=note))
    description = plan.describe(predictor.training_rows)
    return Predictions.make(
        dataset.table, description, dataset.rows(), labels, shares, predictor.settings, job
    )


def _on_test_table(predictor: Predictor, table: Table, job: Job) -> Predictions:
    predictions = predictor.predict(table, job)
    if not any(forecast.scored.any() for forecast in predictions.forecasts):
        names = listed([target.name for target in predictor.targets])
        raise InputError(f"{table.name}: has no labels in a column {names} to test against")
    return replace(predictions, description=f"Predictions for the test file {table.name}")


def _origin(plan: Plan, fold: int, folds: int) -> str:
    return "the tested model" if plan.splits == 1 else f"fold {fold + 1} of {folds}"


def _labelled_except(labels: Sequence[Ints], tests: list[Ints]) -> Ints:
    kept = has_label(labels)
    kept[np.concatenate(tests)] = False
    return np.flatnonzero(kept)


def _notes(dataset: Dataset, predictor: Predictor, plan: Plan) -> list[str]:
    notes = []
    settings, labelled = predictor.settings, predictor.training_rows
    if labelled < plan.splits:
        notes.append(f"With only {labelled} labelled rows, each is a fold of its own.")
    if settings["tune"] != "none":
        notes.append("Each fold's rows use a caution value chosen from its own training rows.")
    single = [
        f"{target}: {label}" if len(dataset.targets) > 1 else label
        for target in dataset.targets
        for label, count in dataset.class_counts(target).items()
        if count == 1
    ]
    if single:
        notes.append(
            f"A class with one row is unknown to the model that tests that row: {listed(single)}."
        )
    if any(isinstance(settings[setting.name], Dag) for setting in settings.in_force()):
        notes.append(
            "The graph is the same in every fold. If it was learned from these rows, "
            "the out-of-fold figures are optimistic."
        )
    return notes
