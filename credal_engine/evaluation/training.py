"""Training: the model, its chosen caution value and any second model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, Bools, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.evaluation.calibration import fit_and_choose
from credal_engine.models.classifier import Classifier
from credal_engine.models.joint.base import Joint
from credal_engine.models.joint.chain import Chain
from credal_engine.models.joint.generative import GenerativeNetwork
from credal_engine.prediction.predictor import Predictor, fitted_to
from credal_engine.settings.conditions import is_generative
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.rows import Rows, Variable


def train(dataset: Dataset, settings: Settings, job: Job = UNWATCHED) -> Predictor:
    """Fit on all labelled rows. A caution value that training chose is in the result's settings."""
    dataset.require_trainable()
    targets = tuple(map(dataset.column, dataset.targets))
    variables = [target.variable for target in targets]
    settings = fitted_to(settings.for_training(), variables)
    labels = [dataset.labels(target.name) for target in targets]
    joint = fit_joint(dataset.rows(), labels, variables, settings, job.part(0, 1, "Training"))
    if choice := joint.classifiers[0].choice:
        settings = settings.replace(**{choice.setting: choice.value})
    labelled = int(has_label(labels).sum())
    return Predictor(dataset.features, targets, settings, joint, labelled, dataset.table.name)


def has_label(labels: Sequence[Ints]) -> Bools:
    return np.asarray(np.any([each != MISSING for each in labels], axis=0))


def fit_joint(
    rows: Rows, labels: Sequence[Ints], targets: Sequence[Variable], settings: Settings, job: Job
) -> Joint:
    if is_generative(settings):
        return GenerativeNetwork.fit(rows, labels, targets, settings, job)
    return Chain.fit(rows, labels, targets, settings, job, fit_classifier)


def fit_classifier(
    rows: Rows, labels: Ints, target: Variable, settings: Settings, job: Job = UNWATCHED
) -> Classifier:
    fit = Classifier.fit if settings["tune"] == "none" else fit_and_choose
    if (second := settings.second_model) is None:
        return fit(rows, labels, target, settings, job)
    first = fit(rows, labels, target, settings, job.part(0, 0.5))
    return replace(first, second=Classifier.fit(rows, labels, target, second, job.part(0.5, 1)))
