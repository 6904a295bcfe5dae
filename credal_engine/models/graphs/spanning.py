"""The naive graph, and the naive graph with a tree or forest among the features."""

from collections.abc import Callable

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import for_chunks, kernel
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Arc, Dag
from credal_engine.models.graphs.information import PairInformation, class_information

_DIGITS = 10

_Strength = Callable[[Floats, Floats, Ints], Floats]
"""Of links: from N · I, from N, and from the parameters that each would add."""


def naive_graph(data: CodedData) -> Dag:
    return Dag(((data.target, feature) for feature in data.features), data.names)


def tan_graph(data: CodedData, job: Job = UNWATCHED) -> Dag:
    return _with_forest(data, lambda gain, rows, _: gain / np.where(rows, rows, 1), -np.inf, job)


def augmented_graph(data: CodedData, job: Job = UNWATCHED) -> Dag:
    """Links only the pairs that gain more log likelihood than they add parameters."""
    return _with_forest(data, lambda gain, _, parameters: gain - parameters, 0.0, job)


def _with_forest(data: CodedData, strength: _Strength, floor: float, job: Job) -> Dag:
    """Every tie, of links or of roots, goes to the first name."""
    count = len(data.features)
    by_name = np.array(sorted(range(count), key=data.features.__getitem__), np.int64)
    pairs = PairInformation(data, by_name)
    free, strengths = pairs.levels - 1, np.empty(count * (count - 1) // 2)

    def work(chunk: slice) -> None:
        for i in range(chunk.start, chunk.stop):
            found = strength(*pairs.with_earlier(i), data.levels[-1] * free[i] * free[:i])
            strengths[i * (i - 1) // 2 :][:i] = found.round(_DIGITS)

    for_chunks(count, 1 + 5_000_000 // max(data.codes.size, 1), work, job)
    neighbours: dict[int, list[int]] = {feature: [] for feature in by_name.tolist()}
    for own, partner in enumerate(_partners(strengths, count, floor).tolist()):
        if partner >= 0:
            first, second = by_name[[own, partner]].tolist()
            neighbours[first].append(second)
            neighbours[second].append(first)
    arcs: list[Arc] = [(data.target, feature) for feature in data.features]
    linked = [feature for feature, others in neighbours.items() if others]
    for root in sorted(linked, key=lambda each: -round(class_information(data, each), _DIGITS)):
        pending = [root]
        while pending:
            parent = pending.pop()
            children = [child for child in neighbours.pop(parent, ()) if child in neighbours]
            arcs += [(data.names[parent], data.names[child]) for child in children]
            pending += children
    return Dag(arcs, data.names)


@kernel
def _partners(strengths: Floats, count: int, floor: float) -> Ints:
    """Prim's algorithm on a packed triangle, since 10,000 features' square would not fit.

    Each feature's link into the strongest forest, or −1.
    """
    partners, best = np.empty(count, np.int64), np.empty(count)
    outside = np.empty(count, np.int64)
    for each in range(count):
        partners[each], best[each], outside[each] = -1, floor, each
    joined = count - 1
    for remaining in range(count - 1, 0, -1):
        chosen, strongest, first_pair = 0, -np.inf, count * count
        for place in range(remaining):
            each = outside[place]
            low, high = min(each, joined), max(each, joined)
            strength = strengths[high * (high - 1) // 2 + low]
            if strength > best[each] or (strength == best[each] and joined < partners[each]):
                partners[each], best[each] = joined, strength
            if best[each] >= strongest:
                pair = min(each, partners[each]) * count + max(each, partners[each])
                if best[each] > strongest or pair < first_pair:
                    chosen, strongest, first_pair = place, best[each], pair
        joined, outside[chosen] = outside[chosen], outside[remaining - 1]
    return partners
