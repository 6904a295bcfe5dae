"""The set of classes with the highest expected score under one distribution."""

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.core.errors import InputError
from credal_engine.credal.sets.base import TOLERANCE, class_costs

MAX_ENUMERATED_CLASSES = 12


def utility_worths(pair: float, class_count: int) -> Floats:
    """What a right set of each size from 1 is worth, where a right pair is worth `pair`."""
    share = 1 / np.arange(1, class_count + 1)
    return (4 * pair - 1) * share - (4 * pair - 2) * share**2


def f_beta_worths(beta: float, class_count: int) -> Floats:
    return (1 + beta**2) / (np.arange(1, class_count + 1) + beta**2)


def check_enumerable(loss: Floats) -> None:
    if len(loss) > MAX_ENUMERATED_CLASSES and class_costs(loss) is None:
        raise InputError(
            f"bayes-set with this loss tries every set, so it takes at most "
            f"{MAX_ENUMERATED_CLASSES} classes, not {len(loss)}"
        )


def best_sets(probabilities: Floats, loss: Floats, worths: Floats) -> Bools:
    """A set earns its size's worth times what its best member saves on the worst prediction."""
    if (costs := class_costs(loss)) is not None:
        return _best_top(probabilities * costs, worths)
    check_enumerable(loss)
    return _best_subset(probabilities, loss.max(axis=0) - loss, worths)


def _best_top(gains: Floats, worths: Floats) -> Bools:
    ranked = -np.sort(-gains, axis=1)
    scores = np.cumsum(ranked, axis=1) * worths
    size = np.argmax(scores >= scores.max(axis=1, keepdims=True) - TOLERANCE, axis=1)
    return gains >= np.take_along_axis(ranked, size[:, None], axis=1) - TOLERANCE


def _best_subset(probabilities: Floats, gains: Floats, worths: Floats) -> Bools:
    count = len(gains)
    subsets = (np.arange(1, 2**count)[:, None] >> np.arange(count)) % 2 == 1
    subsets = subsets[np.argsort(subsets.sum(axis=1), kind="stable")]
    earned = (subsets[:, :, None] * gains).max(axis=1) * worths[subsets.sum(axis=1) - 1, None]
    best = np.empty(len(probabilities), dtype=np.intp)
    for start in range(0, len(best), 1024):
        scores = probabilities[start : start + 1024] @ earned.T
        near_best = scores >= scores.max(axis=1, keepdims=True) - TOLERANCE
        best[start : start + 1024] = near_best.argmax(axis=1)
    chosen: Bools = subsets[best]
    return chosen
