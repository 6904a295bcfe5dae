"""Training a model for each split of a plan, on rows with any noise that it asks for."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from credal_engine.core.arrays import Bools, Ints
from credal_engine.core.cores import cores_shared_by
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.splitters import Split
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Folds, folds_for
from credal_engine.predicting.training.fitting import fit_models
from credal_engine.predicting.training.plan import Plan


def fit_fold(
    data: Rows, split: Split, settings: Settings, plan: Plan, random: np.random.Generator, job: Job
) -> Folds:
    """Train on a split's training rows, with any noise that the plan asks for."""
    job.report(0)
    own = noisy(data.take(split.train), plan, random)
    models, chosen = fit_models(own, settings, job)
    return folds_for(data.targets, models, split.test, chosen)


def _fit_among(workers: int, *arguments: Any) -> Folds:
    with cores_shared_by(workers):
        return fit_fold(*arguments)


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
    steps = [
        job.step(n, len(places), f"Training {fold_name(fold, count)}")
        for n, (_, fold) in enumerate(places)
    ]
    randoms = [np.random.default_rng([plan.seed, repeat, fold + 1]) for repeat, fold in places]
    light = replace(plan, test=None)  # It may be sent to another process.
    fitted = Parallel(return_as="generator", max_nbytes=None)(
        delayed(_fit_among)(workers, data, splits[repeat][fold], settings, light, random, step)
        for (repeat, fold), random, step in zip(places, randoms, steps, strict=True)
    )
    folds: list[list[Folds]] = [[] for _ in splits]
    for own, (repeat, _), step in zip(fitted, places, steps, strict=True):
        step.report(1)
        folds[repeat].append(own)
        if on_fold:
            on_fold(own, len(places))
    return folds


def fold_name(fold: int, folds: int) -> str:
    return "the tested model" if folds == 1 else f"fold {fold + 1} of {folds}"


def _pick(observed: Bools, share: float, random: np.random.Generator) -> Ints:
    candidates = np.flatnonzero(observed)
    return random.choice(candidates, round(share * len(candidates)), replace=False)


def noisy_codes(codes: Ints, of: Variable, share: float, random: np.random.Generator) -> Ints:
    """A share of the codes each become another level, chosen evenly."""
    if share == 0 or (levels := len(of.levels)) < 2:
        return codes
    picked = _pick(codes >= 0, share, random)
    changed = codes.copy()
    changed[picked] = (codes[picked] + random.integers(1, levels, len(picked))) % levels
    return changed


def noisy(data: Rows, plan: Plan, random: np.random.Generator) -> Rows:
    """Change a share of the labels, and of each column's values, as the plan asks."""
    share, columns = plan.feature_noise, list(data.values)
    for k, variable in enumerate(data.variables if share else ()):
        if variable.kind == "categorical":
            columns[k] = noisy_codes(columns[k], variable, share, random)
        elif len(picked := _pick(~np.isnan(values := columns[k].copy()), share, random)):
            values[picked] = random.uniform(np.nanmin(values), np.nanmax(values), len(picked))
            columns[k] = values
    pairs = zip(data.all_labels, data.targets, strict=True)
    labels = tuple(noisy_codes(each, target, plan.label_noise, random) for each, target in pairs)
    return replace(data, values=tuple(columns), all_labels=labels)
