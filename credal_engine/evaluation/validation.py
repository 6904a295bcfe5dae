"""Training with honest, out-of-fold predictions of the training table."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from credal_engine.core.arrays import MISSING, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.evaluation.measures import Measures, measure
from credal_engine.evaluation.noise import noisy_codes, noisy_rows
from credal_engine.evaluation.plan import Plan
from credal_engine.models.classifier import Classifier
from credal_engine.prediction.forecast import Assignment, Decision, Forecast
from credal_engine.prediction.predictor import Predictions, Predictor, train
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.text import listed


@dataclass(frozen=True, eq=False)
class Run:
    """The model trained on all labelled rows, and each repeat's out-of-fold predictions."""

    dataset: Dataset
    plan: Plan
    predictor: Predictor
    repeats: tuple[Predictions, ...]
    notes: tuple[str, ...]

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
        if settings.redo_from(self.settings) != "estimate":
            return run
        return replace(run, repeats=tuple(p.reestimated(settings, job) for p in self.repeats))

    def measures(self, job: Job = UNWATCHED) -> Measures:
        """Pooled over the repeats; `rows` is the count in one repeat."""
        forecasts = [predictions.forecasts[0] for predictions in self.repeats]
        decisions = [forecast.decide(self.settings, job=job) for forecast in forecasts]
        pooled = measure(
            Decision(
                np.concatenate([decision.sets for decision in decisions]),
                np.concatenate([decision.best_guess for decision in decisions]),
            ),
            np.concatenate([forecast.truth for forecast in forecasts]),
            np.concatenate([forecast.scored for forecast in forecasts]),
        )
        return {**pooled, "rows": int(forecasts[0].scored.sum())}


def cross_validate(
    dataset: Dataset, settings: Settings, plan: Plan | None = None, job: Job = UNWATCHED
) -> Run:
    """Cuts and structure are learned anew inside each fold."""
    plan = plan or Plan()
    first = 1 / (1 + plan.repeats * (1 if plan.holdout else plan.folds))
    predictor = train(dataset, settings, job.part(0, first))
    edges = np.linspace(first, 1, plan.repeats + 1)
    repeats = tuple(
        _out_of_fold(dataset, predictor, plan, repeat, job.part(edges[repeat], edges[repeat + 1]))
        for repeat in range(plan.repeats)
    )
    notes = (*predictor.notes, *_notes(dataset, predictor, plan))
    return Run(dataset, plan, predictor, repeats, notes)


def _out_of_fold(
    dataset: Dataset, predictor: Predictor, plan: Plan, repeat: int, job: Job
) -> Predictions:
    target, settings = predictor.targets[0].variable, predictor.settings
    rows, labels = dataset.rows(), dataset.labels(target.name)
    tests = plan.test_rows(labels, repeat)
    assignments = []
    for fold, test in enumerate(tests):
        origin = "the hold-out model" if plan.holdout else f"fold {fold + 1} of {len(tests)}"
        step = job.part(
            0.7 * fold / len(tests), 0.7 * (fold + 1) / len(tests), f"Training {origin}"
        )
        step.report(0)
        kept = _labelled_except(labels, [test])
        random = np.random.default_rng([plan.seed, repeat, fold + 1])
        classifier = Classifier.fit(
            noisy_rows(rows.take(kept), plan.feature_noise, random),
            noisy_codes(labels[kept], len(target.levels), plan.label_noise, random),
            target,
            settings,
            step,
        )
        assignments.append(Assignment(classifier, test, origin))
    for source, note in (
        (_labelled_except(labels, tests), "trained on, so not scored"),
        (np.flatnonzero(labels == MISSING), "no label: predicted by the full model"),
    ):
        assignments.append(Assignment(predictor.classifiers[0], source, fair=False, note=note))
    forecast = Forecast(target, rows, labels, assignments, settings, job.part(0.7, 1, "Predicting"))
    return Predictions(dataset.table, (forecast,), plan.describe(predictor.training_rows))


def _labelled_except(labels: Ints, tests: list[Ints]) -> Ints:
    kept = labels != MISSING
    kept[np.concatenate(tests)] = False
    return np.flatnonzero(kept)


def _notes(dataset: Dataset, predictor: Predictor, plan: Plan) -> list[str]:
    notes = []
    target, labelled = predictor.targets[0], predictor.training_rows
    if plan.holdout is None and labelled < plan.folds:
        notes.append(f"With only {labelled} labelled rows, each is a fold of its own.")
    labels = dataset.labels(target.name)
    single = [target.levels[c] for c in np.flatnonzero(np.bincount(labels[labels >= 0]) == 1)]
    if single:
        notes.append(
            f"A class with one row is unknown to the model that tests that row: {listed(single)}."
        )
    if predictor.graph is not None and not isinstance(predictor.settings["structure"], str):
        notes.append(
            "The graph is the same in every fold. If it was learned from these rows, "
            "the out-of-fold figures are optimistic."
        )
    return notes
