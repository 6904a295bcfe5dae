"""Training a model for each split of a plan."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from credal_engine.core.arrays import MISSING, Ints
from credal_engine.core.job import Job
from credal_engine.evaluation.noise import noisy_codes, noisy_rows
from credal_engine.evaluation.plan import Plan
from credal_engine.evaluation.training import fit_joint, has_label
from credal_engine.models.joint.base import Joint
from credal_engine.prediction.predictor import Predictor
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.rows import Rows, Variable

Fold = tuple[Joint, Ints]
"""A model, and the rows that test it."""


@dataclass(frozen=True, eq=False)
class FoldTrainer:
    """All that training on some of the rows takes, light enough to send to another process."""

    rows: Rows
    labels: Sequence[Ints]
    targets: Sequence[Variable]
    settings: Settings
    feature_noise: float
    label_noise: float

    @classmethod
    def of(cls, dataset: Dataset, predictor: Predictor, plan: Plan) -> "FoldTrainer":
        targets = predictor.joint.targets
        labels = [dataset.labels(target.name) for target in targets]
        noise = (plan.feature_noise, plan.label_noise)
        return cls(dataset.rows(), labels, targets, predictor.settings, *noise)

    def fit(self, kept: Ints, random: np.random.Generator, job: Job) -> Joint:
        job.report(0)
        rows = noisy_rows(self.rows.take(kept), self.feature_noise, random)
        labels = [
            noisy_codes(each[kept], len(target.levels), self.label_noise, random)
            for each, target in zip(self.labels, self.targets, strict=True)
        ]
        return fit_joint(rows, labels, self.targets, self.settings, job)


def strata(labels: Sequence[Ints]) -> Ints:
    """What folds are balanced on: the class, or the combination of several targets' classes."""
    if len(labels) == 1:
        return labels[0]
    combinations = np.unique(np.array(labels).T, axis=0, return_inverse=True)[1].ravel()
    return np.where(has_label(labels), combinations, MISSING)


def fit_folds(dataset: Dataset, predictor: Predictor, plan: Plan, job: Job) -> list[list[Fold]]:
    """The folds of each repeat."""
    trainer = FoldTrainer.of(dataset, predictor, plan)
    balanced_on = strata(trainer.labels)
    tests = [plan.test_rows(balanced_on, repeat) for repeat in range(plan.repeats)]
    if plan.test is not None and not plan.is_noisy:
        return [[(predictor.joint, own[0])] for own in tests]
    count = len(tests[0])
    places = list(np.ndindex(plan.repeats, count))
    steps = [
        job.step(n, len(places), f"Training {fold_name(fold, count)}")
        for n, (_, fold) in enumerate(places)
    ]
    fitted = Parallel(return_as="generator", max_nbytes=None)(
        delayed(trainer.fit)(
            labelled_except(trainer.labels, [tests[repeat][fold]]),
            np.random.default_rng([plan.seed, repeat, fold + 1]),
            step,
        )
        for (repeat, fold), step in zip(places, steps, strict=True)
    )
    folds: list[list[Fold]] = [[] for _ in tests]
    for joint, (repeat, fold), step in zip(fitted, places, steps, strict=True):
        step.report(1)
        folds[repeat].append((joint, tests[repeat][fold]))
    return folds


def fold_name(fold: int, folds: int) -> str:
    return "the tested model" if folds == 1 else f"fold {fold + 1} of {folds}"


def labelled_except(labels: Sequence[Ints], tests: list[Ints]) -> Ints:
    kept = has_label(labels)
    kept[np.concatenate(tests)] = False
    return np.flatnonzero(kept)
