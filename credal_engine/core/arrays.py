"""The array types, constants and small helpers that are used throughout."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]

MISSING = -1
"""The code of a missing level or label."""
TOLERANCE = 1e-9
"""Differences of probability, log ratio or scaled loss below this are ties."""


def amounts(weights: Floats | None) -> Array:
    """Weights as a kernel takes them. No weights are an empty array that keeps counts whole."""
    return np.empty(0, np.int64) if weights is None else weights


def at_most(rows: Ints, size: int) -> Ints:
    """Draw the same random sample of these rows each time, and keep their order."""
    if len(rows) <= size:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), size, replace=False))]
