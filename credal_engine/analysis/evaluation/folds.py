"""Training a model for each split of a plan."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Ints
from credal_engine.core.cores import cores_shared_by
from credal_engine.core.job import Job
from credal_engine.data.noise import noisy
from credal_engine.data.rows import Rows
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Folds, folds_for
from credal_engine.predicting.training.fitting import fit_models
from credal_engine.predicting.training.plan import Plan


@dataclass(frozen=True, eq=False)
class FoldTrainer:
    """All that training on some of the rows takes, light enough to send to another process."""

    data: Rows
    settings: Settings
    feature_noise: float
    label_noise: float
    workers: int = 1
    """How many folds are trained at once."""

    def fit(self, kept: Ints, tested: Ints, random: np.random.Generator, job: Job) -> Folds:
        job.report(0)
        data = noisy(self.data.take(kept), self.feature_noise, self.label_noise, random)
        with cores_shared_by(self.workers):
            models, chosen = fit_models(data, self.settings, job)
        return folds_for(data.targets, models, tested, chosen)


def fit_folds(
    data: Rows,
    settings: Settings,
    plan: Plan,
    job: Job,
    on_fold: Callable[[Folds, int], None] | None = None,
) -> list[list[Folds]]:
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
            splits[repeat][fold].train,
            splits[repeat][fold].test,
            np.random.default_rng([plan.seed, repeat, fold + 1]),
            step,
        )
        for (repeat, fold), step in zip(places, steps, strict=True)
    )
    folds: list[list[Folds]] = [[] for _ in splits]
    for own, (repeat, _), step in zip(fitted, places, steps, strict=True):
        step.report(1)
        folds[repeat].append(own)
        if on_fold:
            on_fold(folds[repeat][-1], len(places))
    return folds


def fold_name(fold: int, folds: int) -> str:
    return "the tested model" if folds == 1 else f"fold {fold + 1} of {folds}"
