"""Compiles the kernels before they are first needed."""

from dataclasses import replace

import numpy as np

from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.fitting import fit_models

_NETWORK = Settings(structure="tan", feature_weights="learned")


def warm_up(job: Job = UNWATCHED, settings: Settings = _NETWORK) -> None:
    """Run a model with an α-cut on a tiny table. Compiled code is kept on disk for later starts."""
    labels = np.arange(20, dtype=np.int32) // 10
    features = (Variable("a", "numeric"), Variable("b", "numeric"))
    rows = Rows(features, (np.arange(20.0), np.arange(20.0)), 20)
    target = Variable("class", "categorical", ("x", "y"))
    data = replace(rows, targets=(target,), all_labels=(labels,))
    (model,), _ = fit_models(data, settings, job.part(0, 0.5))
    beliefs = model.ask(rows, settings.options, job.part(0.5, 0.8))
    beliefs.plausibility(1 - np.eye(2), job.silent())
    sets = beliefs.credal_sets(np.arange(1), 0.5)
    job.report(0.8)
    sets.intervals()
    job.report(0.9)
    sets.dominance(1 - np.eye(2))
    sets.critical_alpha(0, 1, 1 - np.eye(2))
    if profile := sets.profile(0, 1, 1 - np.eye(2)):
        profile.log_likelihood(np.zeros(1))
    # The Network tab scores every graph that it shows.
    fit_models(data, Settings(structure="search", estimator="likelihood"), job.part(0.9, 1))
