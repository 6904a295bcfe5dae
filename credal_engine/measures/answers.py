"""Measures of single answers and of each class, as plain functions of arrays.

`truth` and `weights` are as for the measures of probabilities.
"""

from collections.abc import Sequence

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints

UNSEEN_CLASS = "(not in training)"


def accuracy(answers: Ints, truth: Ints, weights: Floats | None = None) -> float | None:
    return mean(answers == truth, weights)


def class_coverage(
    covered: Bools, truth: Ints, classes: Sequence[str], weights: Floats | None = None
) -> dict[str, dict[str, float | None]]:
    """For each true class: its rows, and the share of them whose set holds it."""
    rows = np.bincount(truth, weights, len(classes)).tolist()
    held = np.bincount(truth, covered if weights is None else covered * weights, len(classes))
    return {
        label: {"rows": count, "coverage": float(part / count) if count else None}
        for label, count, part in zip((*classes, UNSEEN_CLASS), rows, held, strict=False)
    }


def mean(values: Array, weights: Floats | None) -> float | None:
    total = len(values) if weights is None else weights.sum()
    return float(np.average(values, weights=weights)) if total else None
