"""Training with a goal, which is judged on rows that the model did not train on."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.goals.choosing import choose_caution
from credal_engine.models.joint import Joint
from credal_engine.prediction.fold import Fold
from credal_engine.prediction.predictions import forecasts_of
from credal_engine.settings.values import Settings
from credal_engine.training_data.data import TrainingData
from credal_engine.training_data.splitters import RandomHoldout, StratifiedFolds

_HELD_OUT = 0.25


def fit_and_choose(
    data: TrainingData,
    settings: Settings,
    fit: Callable[[TrainingData, Settings, Job], Joint],
    job: Job,
) -> Joint:
    """Each of its classifiers has the caution value that the setting `tune` asks for."""
    data = data.labelled()
    if len(data) < 2:
        raise InputError("choosing the caution value takes at least two labelled training rows")
    manual = settings.replace(tune="none", hand_over="none", undecided="keep")
    holds_out = settings.tuning.calibrate_on == "holdout"
    splitter = RandomHoldout(_HELD_OUT) if holds_out else StratifiedFolds(manual.family.inner_folds)
    seed = [settings.tuning.model_seed] if holds_out else [0, 0]
    splits = splitter.inner_splits(data, np.random.default_rng(seed))
    fitting, fits = job.part(0, 0.8), len(splits) + (not holds_out)
    folds, start = [], 0
    for number, split in enumerate(splits):
        step = fitting.step(number, fits)
        step.report(0)
        joint = fit(data.take(split.train), manual, step)
        folds.append(Fold(joint, start + np.arange(len(split.test))))
        start += len(split.test)
    if not holds_out:
        joint = fit(data, manual, fitting.step(fits - 1, fits))
    held = data.take(np.concatenate([split.test for split in splits]))
    tested = forecasts_of(held.rows, held.all_labels, folds, manual, job.part(0.8, 1), held.weights)
    goal = manual.replace(tune=settings.tuning.tune)
    choices = choose_caution(tested, goal, job.silent(), not data.roles)
    pairs = zip(joint.classifiers, choices, strict=True)
    joint.classifiers = tuple(replace(each, choice=choice) for each, choice in pairs)
    return joint
