"""The naive graph, and the naive graph with a tree or forest among the features."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import intrinsic

from credal_engine.core.arrays import Array, Floats, Ints, amounts
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import for_chunks, kernel
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Arc, Dag

_DIGITS = 10

_Strength = Callable[[Floats, Floats, Ints], Floats]
"""Of links: from N · I, from N, and from the parameters that each would add."""
# A pair whose table has more cells than this could never be estimated, and scores 0.
_MAX_PAIR_CELLS = 1 << 24
_MOST_LEVELS_AS_BITS = 11
"""Up to so many on average, intersecting sets of rows as bits is quicker than counting rows."""
_BLOCK = 1024
"""So many lines of bits stay in the fastest cache."""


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


class PairInformation:
    """For the features at `positions`, numbered in that order."""

    def __init__(self, data: CodedData, positions: Ints) -> None:
        order = np.argsort(data.codes[-1], kind="stable")
        self.levels = np.array(data.levels, dtype=np.int64)[positions]
        self._edges = np.searchsorted(data.codes[-1, order], np.arange(data.levels[-1] + 1))
        self._codes = np.ascontiguousarray(data.codes[positions].take(order, axis=1))
        self._weights = amounts(None if data.weights is None else data.weights[order])
        self._as_bits = None
        if data.weights is None and self.levels.sum() <= _MOST_LEVELS_AS_BITS * len(positions):
            sizes = np.diff(self._edges)
            words, lines = (np.r_[0, each.cumsum()] for each in (-(-sizes // 64), self.levels + 1))
            bits = np.zeros((words[-1], lines[-1]), np.uint64)
            _fill_bits(self._codes, self._edges, words, lines, bits)
            counts = np.arange(sizes.max() + 1)
            self._as_bits = bits, words, lines, counts * np.log(np.maximum(counts, 1))

    def with_earlier(self, feature: int) -> tuple[Floats, Floats]:
        """For each earlier feature: N · I(both | class), and the N rows complete on both."""
        out = np.zeros((2, feature))
        if self._as_bits:
            _fill_from_bits(*self._as_bits, out)
        else:
            _fill_by_counting(self._codes, self._weights, self.levels, self._edges, out)
        return out[0], out[1]


def class_information(data: CodedData, feature: int) -> float:
    shape = data.levels[feature] + 1, data.levels[-1] + 1
    places = (data.codes[feature] + 1) * np.int64(shape[1]) + data.codes[-1] + 1
    table = np.bincount(places, data.weights, math.prod(shape)).reshape(shape)
    scaled, rows = _scaled_information(table)
    return scaled / (rows or 1)


@kernel
def _scaled_information(table: Array) -> tuple[float, float]:
    """N·I over the complete rows, and N. Gaps lie in the table's first row and column."""
    across, down = np.zeros(table.shape[0]), np.zeros(table.shape[1])
    rows = scaled = 0.0
    for a in range(1, table.shape[0]):
        for b in range(1, table.shape[1]):
            across[a] += table[a, b]
            down[b] += table[a, b]
        rows += across[a]
    for a in range(1, table.shape[0]):
        for b in range(1, table.shape[1]):
            if table[a, b]:
                scaled += table[a, b] * math.log(table[a, b] * rows / (across[a] * down[b]))
    return scaled, rows


@kernel
def _fill_by_counting(codes: Ints, weights: Array, levels: Ints, edges: Ints, out: Floats) -> None:
    """Rows are sorted by class, and `edges` marks where each class starts."""
    own = out.shape[1]
    for other in range(own):
        if levels[own] * levels[other] > _MAX_PAIR_CELLS:
            continue
        table = np.empty((levels[own] + 1, levels[other] + 1), weights.dtype)
        for c in range(len(edges) - 1):
            table[:] = 0
            for row in range(np.uint64(edges[c]), np.uint64(edges[c + 1])):
                amount = weights[row] if len(weights) else 1
                table[np.uint32(codes[own, row] + 1), np.uint32(codes[other, row] + 1)] += amount
            scaled, rows = _scaled_information(table)
            out[0, other] += scaled
            out[1, other] += rows


@kernel
def _fill_bits(codes: Ints, edges: Ints, words: Ints, lines: Ints, bits: Array) -> None:
    """A feature has a line for its rows with no gap, then one for each level's."""
    for feature in range(len(codes)):
        first = lines[feature]
        for c in range(len(edges) - 1):
            for place in range(edges[c + 1] - edges[c]):
                line = np.uint64(first + 1 + codes[feature, np.uint64(edges[c] + place)])
                bits[np.uint64(words[c] + (place >> 6)), line] |= np.uint64(1 << (place & 63))
        for word in range(len(bits)):
            known = np.uint64(0)
            for level in range(first + 1, lines[feature + 1]):
                known |= bits[word, level]
            bits[word, first] = known


def _count_ones(_: Any, word: Any) -> Any:
    """The number of bits that are set, in one instruction."""
    return word(word), lambda context, builder, signature, values: builder.ctpop(values[0])


_ones: Any = intrinsic(_count_ones)


@kernel
def _fill_from_bits(bits: Array, words: Ints, lines: Ints, x_log_x: Floats, out: Floats) -> None:
    """N·I sums x·log x over a table's cells and its total, less over its two margins."""
    own = out.shape[1]
    earlier = lines[own]
    counts, terms = np.zeros(_BLOCK, np.uint64), np.zeros(earlier)
    for start in range(0, earlier, _BLOCK):
        sums = terms[start : start + _BLOCK]
        for c in range(len(words) - 1):
            for line in range(earlier, lines[own + 1]):
                sign = -1.0 if line == earlier else 1.0
                for word in range(words[c], words[c + 1]):
                    mask, theirs = bits[word, line], bits[word, start:]
                    if words[c + 1] - words[c] == 1:
                        for other in range(len(sums)):
                            sums[other] += sign * x_log_x[_ones(mask & theirs[other])]
                    else:
                        for other in range(len(sums)):
                            counts[other] += _ones(mask & theirs[other])
                for other in range(len(sums) if words[c + 1] - words[c] > 1 else 0):
                    sums[other] += sign * x_log_x[counts[other]]
                    counts[other] = 0
    for word in range(len(bits)):
        for other in range(own):
            out[1, other] += _ones(bits[word, earlier] & bits[word, np.uint64(lines[other])])
    for other in range(own):
        out[0, other] = -terms[lines[other]]
        for line in range(lines[other] + 1, lines[other + 1]):
            out[0, other] += terms[line]
