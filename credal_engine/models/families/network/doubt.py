"""Senge et al. (2014): both classes well supported is lack of data, and neither is overlap."""

import math

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.kernels import kernel
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.profile import log_tail
from credal_engine.credal.sets.tilting import load, workspace

_BISECTIONS = 30


def doubt_between(counts: Counts, pairs: Ints) -> Floats:
    """Rows × 2: lack of data and overlap, between each row's pair of classes."""
    support, pairs = np.empty((len(pairs), 2)), np.ascontiguousarray(pairs)
    _fill_support(workspace(counts), counts.n, counts.hit, counts.total, pairs, support)
    return np.column_stack([support.min(axis=1), 1 - support.max(axis=1)])


@kernel
def _fill_support(
    curves: Floats, n: Floats, hit: Floats, total: Floats, pairs: Ints, out: Floats
) -> None:
    """The largest d such that a network of relative likelihood d has 2p − 1 ≥ d.

    p is one class's share of the pair's probability.
    """
    for row in range(len(n)):
        load(curves, n, hit, total, row)
        for side in range(2):
            own, rival = pairs[row, side], pairs[row, 1 - side]
            low, high = 0.0, 1.0
            for _ in range(_BISECTIONS):
                degree = 0.5 * (low + high)
                log_ratio = math.log((1 - degree) / (1 + degree))
                tail = log_tail(curves, rival, own, log_ratio)
                if tail >= math.log(degree):
                    low = degree
                else:
                    high = degree
            out[row, side] = low
