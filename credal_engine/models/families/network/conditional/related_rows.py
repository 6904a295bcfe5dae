"""Rows of one subject, or near in time, repeat each other, and so count for less than one each."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.data.rows import Rows
from credal_engine.data.splitters import StratifiedHoldout

_NOTICEABLE = 1.5
"""Rows must repeat each other this many times over before it is worth two trial fits."""
_CLEARLY_BETTER = 1.0
"""This is in standard errors."""
_HELD_OUT, _FLOOR = 0.3, 1e-6


def discounted(data: Rows, predict: Callable[[Rows, Rows], Floats]) -> Rows:
    """Weigh related rows down, unless to count them in full predicts unrelated ones clearly better.

    `predict` trains on some rows, and gives the probabilities of others.
    """
    repeats = repetitions(data)
    if len(data) < _NOTICEABLE * (1 / repeats).sum():
        return data
    lighter = replace(data, weights=data.row_weights / repeats)
    split, *_ = StratifiedHoldout(_HELD_OUT).inner_splits(data, np.random.default_rng(0))
    test = lighter.take(split.test)
    full, light = (
        np.log(predict(each.take(split.train), test)[np.arange(len(test)), test.labels] + _FLOOR)
        for each in (data, lighter)
    )
    gain = np.average(full - light, weights=test.weights)
    spread = np.average((full - light - gain) ** 2, weights=test.weights)
    error = np.sqrt(spread / (1 / repeats[split.test]).sum())
    return data if gain > _CLEARLY_BETTER * error else lighter


def repetitions(data: Rows) -> Floats:
    """Estimate how many rows say what each one says: Kish's design effect, of the labels."""
    labels, repeats = data.labels.astype(np.int64), np.ones(len(data))
    by_chance = float(np.square(np.bincount(labels) / len(data)).sum())

    def beyond_chance(agreeing: float) -> float:
        return max((agreeing - by_chance) / (1 - by_chance), 0) if by_chance < 1 else 0

    if data.groups is not None:
        groups = np.unique(data.groups, return_inverse=True)[1]
        cells = np.unique(groups * (labels.max() + 1) + labels, return_inverse=True)[1]
        fellows, alike = (np.bincount(each)[each] - 1 for each in (groups, cells))
        if (company := fellows > 0).any():
            repeats += fellows * beyond_chance(float(np.mean(alike[company] / fellows[company])))
    if data.order is not None and len(data) > 2:
        # Equal times are shuffled, or a file that is sorted by class within each day would count.
        shuffled = np.random.default_rng(0).permutation(len(data))
        series = labels[shuffled[np.argsort(data.order[shuffled], kind="stable")]]
        following = min(beyond_chance(np.mean(series[1:] == series[:-1])), 1 - 2 / len(data))
        repeats = np.maximum(repeats, (1 + following) / (1 - following))
    return repeats
