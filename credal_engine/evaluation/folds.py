"""Training a model for each split of a plan."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Ints
from credal_engine.core.cores import cores_shared_by
from credal_engine.core.job import Job
from credal_engine.evaluation.plan import Plan
from credal_engine.models.joint import Joint
from credal_engine.prediction.fold import Fold
from credal_engine.settings.values import Settings
from credal_engine.training.fitting import fit_joint
from credal_engine.training_data.data import TrainingData
from credal_engine.training_data.noise import noisy


@dataclass(frozen=True, eq=False)
class FoldTrainer:
    """All that training on some of the rows takes, light enough to send to another process."""

    data: TrainingData
    settings: Settings
    feature_noise: float
    label_noise: float
    workers: int = 1
    """How many folds are trained at once."""

    def fit(self, kept: Ints, random: np.random.Generator, job: Job) -> Joint:
        job.report(0)
        data = noisy(self.data.take(kept), self.feature_noise, self.label_noise, random)
        with cores_shared_by(self.workers):
            return fit_joint(data, self.settings, job)


def fit_folds(
    data: TrainingData,
    settings: Settings,
    plan: Plan,
    job: Job,
    on_fold: Callable[[Fold, int], None] | None = None,
) -> list[list[Fold]]:
    """The folds of each repeat. `on_fold` gets each as it is done, and how many there will be."""
    from joblib import Parallel, delayed, effective_n_jobs

    splits = [plan.divide(data, repeat) for repeat in range(plan.repeats)]
    count = len(splits[0])
    places = list(np.ndindex(plan.repeats, count))
    workers = min(effective_n_jobs(None), len(places))
    trainer = FoldTrainer(data, settings, plan.feature_noise, plan.label_noise, workers)
    steps = [
        job.step(n, len(places), f"Training {fold_name(fold, count)}")
        for n, (_, fold) in enumerate(places)
    ]
    fitted = Parallel(return_as="generator", max_nbytes=None)(
        delayed(trainer.fit)(
            splits[repeat][fold].train, np.random.default_rng([plan.seed, repeat, fold + 1]), step
        )
        for (repeat, fold), step in zip(places, steps, strict=True)
    )
    folds: list[list[Fold]] = [[] for _ in splits]
    for joint, (repeat, fold), step in zip(fitted, places, steps, strict=True):
        step.report(1)
        folds[repeat].append(Fold(joint, splits[repeat][fold].test))
        if on_fold:
            on_fold(folds[repeat][-1], len(places))
    return folds


def fold_name(fold: int, folds: int) -> str:
    return "the tested model" if folds == 1 else f"fold {fold + 1} of {folds}"
