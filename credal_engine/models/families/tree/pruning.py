"""C4.5's error-based pruning, by replacing a subtree with a leaf."""

import numpy as np
import scipy

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.core.kernels import kernel
from credal_engine.models.families.tree.nodes import LEAF, Nodes

_CONFIDENCE = 0.25
_MARGIN = 0.1
"""The errors that a question must save in order to stay."""


def pessimistic_errors(size: Floats, right: Floats) -> Floats:
    """The size times the upper confidence limit of a binomial error rate."""
    # Most nodes are small and alike, and the quantile is slow.
    pairs, places = np.unique(size + 1j * right, return_inverse=True)
    rates = scipy.special.betaincinv(pairs.real - pairs.imag + 1, pairs.imag, 1 - _CONFIDENCE)
    errors: Floats = size * rates[places]
    return errors


def prune(nodes: Nodes) -> Nodes:
    right = np.maximum.reduceat(nodes.count_value, nodes.count_start[:-1])
    asks, kept = nodes.feature != LEAF, np.ones(len(nodes), dtype=bool)
    _mark(nodes.parent, pessimistic_errors(nodes.size, right), asks, kept)
    return nodes.cut_back(kept, asks)


@kernel
def _mark(parent: Ints, as_leaf: Floats, asks: Bools, kept: Bools) -> None:
    below = np.zeros(len(parent))
    for node in range(len(parent) - 1, -1, -1):
        asks[node] = asks[node] and below[node] + _MARGIN < as_leaf[node]
        if node:
            below[parent[node]] += below[node] if asks[node] else as_leaf[node]
    for node in range(1, len(parent)):
        kept[node] = kept[parent[node]] and asks[parent[node]]
