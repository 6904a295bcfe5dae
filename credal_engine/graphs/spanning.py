"""The naive graph, and the naive graph with a tree or forest among the features."""

import math

import numpy as np

from credal_engine.core.arrays import Array, Floats, Ints, amounts
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import for_chunks, kernel
from credal_engine.graphs.coded import CodedData
from credal_engine.graphs.dag import Arc, Dag

# A pair whose table has more cells than this could never be estimated, and scores 0.
_MAX_PAIR_CELLS = 1 << 24
_DIGITS = 10


def naive_graph(data: CodedData) -> Dag:
    return Dag(((data.target, feature) for feature in data.features), data.names)


def tan_graph(data: CodedData, job: Job = UNWATCHED) -> Dag:
    information, _ = conditional_information(data, job)
    return _with_forest(data, information, -np.inf)


def augmented_graph(data: CodedData, job: Job = UNWATCHED) -> Dag:
    """Links only the pairs that gain more log likelihood than they add parameters."""
    information, complete = conditional_information(data, job)
    free = np.array(data.levels[:-1]) - 1
    return _with_forest(data, complete * information - data.levels[-1] * np.outer(free, free), 0)


def conditional_information(data: CodedData, job: Job = UNWATCHED) -> tuple[Floats, Floats]:
    """I(X_i; X_j | class) in nats, and the number of rows complete on each pair."""
    count = len(data.features)
    order = np.argsort(data.codes[-1], kind="stable")
    edges = np.searchsorted(data.codes[-1, order], np.arange(data.levels[-1] + 1))
    codes = np.ascontiguousarray(data.codes[:-1].take(order, axis=1))
    levels = np.array(data.levels[:-1], dtype=np.int64)
    weights = amounts(None if data.weights is None else data.weights[order])
    out = np.zeros((2, count, count))

    def work(chunk: slice) -> None:
        _fill_information(codes, weights, levels, edges, chunk.start, chunk.stop, out)

    for_chunks(count, 1 + 5_000_000 // max(codes.size, 1), work, job)
    return out[0] + out[0].T, out[1] + out[1].T


def _with_forest(data: CodedData, weights: Floats, floor: float) -> Dag:
    """Every tie, of links or of roots, goes to the first name."""
    from scipy.sparse import csgraph, csr_array

    by_name = sorted(range(len(data.features)), key=data.features.__getitem__)
    first, second = (np.array(by_name, np.int64)[side] for side in np.triu_indices(len(by_name), 1))
    strengths = weights[first, second].round(_DIGITS)
    ranked = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths > floor)]
    # The lightest forest by rank is the heaviest by weight, and ranks never tie.
    ranks = np.zeros(weights.shape)
    ranks[first[ranked], second[ranked]] = np.arange(1, len(ranked) + 1)
    forest = csgraph.minimum_spanning_tree(csr_array(ranks))
    arcs: list[Arc] = list(naive_graph(data).arcs)
    unreached = set(np.concatenate(forest.nonzero()).tolist())
    linked = [feature for feature in by_name if feature in unreached]
    for root in sorted(linked, key=lambda feature: -_class_information(data, feature)):
        if root in unreached:
            order, parents = csgraph.breadth_first_order(forest, root, directed=False)
            arcs += [(data.names[parents[child]], data.names[child]) for child in order[1:]]
            unreached.difference_update(order.tolist())
    return Dag(arcs, data.names)


def _class_information(data: CodedData, feature: int) -> float:
    weights = amounts(data.weights)
    table = np.zeros((data.levels[feature] + 1, data.levels[-1] + 1), weights.dtype)
    scaled, rows = _scaled_information(data.codes[feature], data.codes[-1], weights, table)
    return round(scaled / (rows or 1), _DIGITS)


@kernel
def _scaled_information(
    first: Ints, second: Ints, weights: Array, table: Array
) -> tuple[float, float]:
    """N·I over the complete rows, and N. Gaps fall in the scratch table's first row and column."""
    table[:] = 0
    for row in range(len(first)):
        amount = weights[row] if len(weights) else 1
        table[np.uint32(first[row] + 1), np.uint32(second[row] + 1)] += amount
    across, down = np.zeros(table.shape[0]), np.zeros(table.shape[1])
    for a in range(1, table.shape[0]):
        for b in range(1, table.shape[1]):
            across[a] += table[a, b]
            down[b] += table[a, b]
    rows, scaled = across.sum(), 0.0
    for a in range(1, table.shape[0]):
        for b in range(1, table.shape[1]):
            if table[a, b]:
                scaled += table[a, b] * math.log(table[a, b] * rows / (across[a] * down[b]))
    return scaled, rows


@kernel
def _fill_information(
    codes: Ints, weights: Array, levels: Ints, edges: Ints, start: int, stop: int, out: Floats
) -> None:
    """Rows are sorted by class, and `edges` marks where each class starts."""
    for i in range(start, stop):
        for j in range(i):
            if levels[i] * levels[j] > _MAX_PAIR_CELLS:
                continue
            table = np.empty((levels[i] + 1, levels[j] + 1), weights.dtype)
            for c in range(len(edges) - 1):
                low, high = edges[c], edges[c + 1]
                scaled, rows = _scaled_information(
                    codes[i, low:high], codes[j, low:high], weights[low:high], table
                )
                out[0, i, j] += scaled
                out[1, i, j] += rows
            out[0, i, j] /= out[1, i, j] if out[1, i, j] else 1.0
