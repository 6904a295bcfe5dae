"""Measures of probabilities, as plain functions of arrays.

`probabilities` is rows × classes, and `truth` holds class positions: one past the last for a class
that the model never saw. A row of weight 3 counts as three copies. None means undefined.
"""

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints

GROUPS = 10
_LEAST_PROBABILITY = 1e-15


def log_loss(probabilities: Floats, truth: Ints, weights: Floats | None = None) -> float | None:
    """In nats. A true class that was given no chance costs much, but not infinitely much."""
    if not _total(truth, weights):
        return None
    classes = probabilities.shape[1]
    given = probabilities[np.arange(len(truth)), np.minimum(truth, classes - 1)] * (truth < classes)
    return float(np.average(0 - np.log(given.clip(_LEAST_PROBABILITY, 1)), weights=weights))


def calibration_error(
    probabilities: Floats, truth: Ints, weights: Floats | None = None
) -> float | None:
    """The mean gap, over ten equal groups, between the top probability and the share right."""
    if not _total(truth, weights):
        return None
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    return float(np.abs(group_means(top, np.array([top - right]), weights)).mean())


def group_means(
    keys: Floats, values: Floats, weights: Floats | None = None, groups: int = GROUPS
) -> Floats:
    """The mean of each line of `values` in each of some equal groups of rows, by rising key.

    Rows of one key that straddle a border are shared evenly, so the rows' order never matters.
    """
    weights = np.ones(len(keys)) if weights is None else weights
    places = np.unique(keys, return_inverse=True)[1]
    passed = np.r_[0, np.bincount(places, weights).cumsum()]
    borders = np.linspace(0, passed[-1], groups + 1)
    sums = [np.r_[0, np.bincount(places, weights * line).cumsum()] for line in values]
    return np.asarray(np.diff([np.interp(borders, passed, each) for each in sums]) / borders[1])


def auc(probabilities: Floats, truth: Ints, weights: Floats | None = None) -> float | None:
    """The area under the ROC curve of each class against the rest, averaged over the classes."""
    weights = np.ones(len(truth)) if weights is None else weights
    areas = (_area(column, truth == c, weights) for c, column in enumerate(probabilities.T))
    defined = [area for area in areas if area is not None]
    return float(np.mean(defined)) if defined else None


def _area(scores: Floats, positive: Bools, weights: Floats) -> float | None:
    if not (pairs := (weights @ positive) * (weights @ ~positive)):
        return None
    places = np.unique(scores, return_inverse=True)[1]
    own, others = (np.bincount(places, weights * side) for side in (positive, ~positive))
    return float(own @ (others.cumsum() - others / 2) / pairs)


def _total(truth: Ints, weights: Floats | None) -> float:
    return len(truth) if weights is None else float(weights.sum())
