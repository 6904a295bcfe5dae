"""Counting one node against its parents, without a cell for what never occurs."""

import math

import numpy as np

from credal_engine.core.arrays import Array, Ints
from credal_engine.core.kernels import kernel

_DENSE_CELLS_PER_ROW = 16


@kernel
def family_gain(
    groups: Ints,
    group_count: int,
    parent: Ints,
    parent_levels: int,
    child: Ints,
    levels: int,
    prior_rows: float,
    configurations: float,
    weights: Array,
) -> float:
    """The child's fit given `groups` and `parent`, less its fit alone, on the complete rows.

    The fit is the log likelihood if `prior_rows` is 0, and otherwise BDeu's log marginal one.
    `weights` is as `amounts` gives it.
    """
    size = group_count * parent_levels * levels
    if size <= _DENSE_CELLS_PER_ROW * len(child):
        cells, counts = _count_in_table(groups, parent, parent_levels, child, levels, size, weights)
    else:
        cells, counts = _count_by_sorting(groups, parent, parent_levels, child, levels, weights)
    row_prior = prior_rows / configurations
    margin = np.zeros(levels, weights.dtype)
    gain, total = 0.0, 0
    for at in range(len(cells)):
        margin[cells[at] % levels] += counts[at]
        total += counts[at]
        gain += _term(counts[at], row_prior / levels)
        if at + 1 == len(cells) or cells[at + 1] // levels != cells[at] // levels:
            gain -= _term(total, row_prior)
            total = 0
    for count in margin:
        gain -= _term(count, prior_rows / levels)
    return gain + _term(margin.sum(), prior_rows)


@kernel
def _term(count: float, prior: float) -> float:
    if count == 0:
        return 0.0
    return math.lgamma(count + prior) - math.lgamma(prior) if prior else count * math.log(count)


@kernel
def _count_in_table(
    groups: Ints,
    parent: Ints,
    parent_levels: int,
    child: Ints,
    levels: int,
    size: int,
    weights: Array,
) -> tuple[Ints, Array]:
    table = np.zeros(size, weights.dtype)
    for row in range(len(child)):
        if (groups[row] | parent[row] | child[row]) >= 0:
            # An unsigned index spares the test for a negative one.
            cell = np.uint64((groups[row] * parent_levels + parent[row]) * levels + child[row])
            table[cell] += weights[row] if len(weights) else 1
    cells = np.nonzero(table)[0]
    return cells, table[cells]


@kernel
def _count_by_sorting(
    groups: Ints, parent: Ints, parent_levels: int, child: Ints, levels: int, weights: Array
) -> tuple[Ints, Array]:
    cells, own = np.empty(len(child), np.int64), np.empty_like(weights)
    complete = 0
    for row in range(len(child)):
        if (groups[row] | parent[row] | child[row]) >= 0:
            cells[complete] = (groups[row] * parent_levels + parent[row]) * levels + child[row]
            if len(weights):
                own[complete] = weights[row]
            complete += 1
    if len(weights):
        own = own[np.argsort(cells[:complete])]
    cells[:complete].sort()
    counts = np.zeros(complete, weights.dtype)
    distinct = 0
    for at in range(complete):
        if distinct == 0 or cells[at] != cells[distinct - 1]:
            cells[distinct] = cells[at]
            distinct += 1
        counts[distinct - 1] += own[at] if len(weights) else 1
    return cells[:distinct], counts[:distinct]
