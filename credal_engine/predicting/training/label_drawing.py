"""Giving each row whose label is a set one of its classes, so that any family can train on it."""

from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows
from credal_engine.models.expansion import Expansion
from credal_engine.models.settings.values import Settings

_EXACT = Settings(model="network", estimator="conditional")
_MOST_DRAWS = 20


def with_labels_drawn(data: Rows, settings: Settings, job: Job) -> Rows:
    """Do one step of stochastic EM, from a network that was fitted by the sets' own likelihood.

    A model that takes sets itself needs the labels only to prepare its columns, and gets even odds,
    unless it has texts to learn from them.
    """
    data, random = _split_by_weight(data), np.random.default_rng(settings["model_seed"])
    is_exact = len(data.targets) == 1 and settings.family.model_class(settings).takes_sets
    is_exact &= all(each.form != "text" for each in data.variables)
    labels = list(data.all_labels)
    for k, target in enumerate(data.targets):
        if (possible := data.possible.get(target.name)) is None:
            continue
        rows, labels[k] = np.flatnonzero(possible.any(axis=1)), labels[k].copy()
        odds, chances = possible[rows].astype(float), _even_chances(len(rows), random)
        labels[k][rows] = _drawn(odds, chances)
        if not is_exact and len(rows):
            own = replace(data, targets=(target,), all_labels=(labels[k],))
            beliefs = _probabilities(own, rows, job.step(k, len(labels)))
            labels[k][rows] = _drawn(odds * (beliefs + 1e-12), _even_chances(len(rows), random))
    return replace(data, all_labels=tuple(labels))


def _probabilities(data: Rows, rows: Ints, job: Job) -> Floats:
    """The rows are asked by their training features, in which no text knows its own label."""
    expansion = Expansion.fit(data, _EXACT["missing"], job.silent())
    features = expansion.training_features(data, job.silent())
    model = _EXACT.family.model_class(_EXACT).trained(features, _EXACT.options, job)
    found = np.zeros((len(rows), len(data.target.levels)))
    found[:, model.known] = model.ask(
        features.take(rows), _EXACT.options, job.silent()
    ).probabilities
    return found


def _split_by_weight(data: Rows) -> Rows:
    """A row that stands for several cases becomes several rows, since they need not agree."""
    if data.weights is None:
        return data
    draws = np.where(data.has_set, data.weights.clip(1, _MOST_DRAWS), 1).astype(np.intp)
    rows = np.arange(len(data)).repeat(draws)
    groups = rows if data.groups is None and draws.max() > 1 else data.take(rows).groups
    return replace(data.take(rows), weights=(data.weights / draws)[rows], groups=groups)


def _even_chances(count: int, random: np.random.Generator) -> Floats:
    """Steps of the golden ratio spread evenly over any run of rows, such as one row's copies."""
    return (random.random() + np.arange(count) * (5**0.5 - 1) / 2) % 1


def _drawn(odds: Floats, chances: Floats) -> Ints:
    totals = odds.cumsum(axis=1)
    return np.asarray((totals > chances[:, None] * totals[:, -1:]).argmax(axis=1))
