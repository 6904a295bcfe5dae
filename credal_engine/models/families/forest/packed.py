"""scikit-learn's trees as plain arrays, and the kernels that walk them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.kernels import kernel

LEAF = -1
_TREES_AT_ONCE = 8
_MISFIT = "its trees do not fit together"


@dataclass(frozen=True, eq=False)
class PackedTrees:
    """The nodes of all trees, each before its children, and their leaves' nonzero shares.

    A row of `nodes` is a column and the nodes for low values, high values and gaps. In a leaf
    it is `LEAF`, then the start and end of its entries in `classes` and `shares`.
    """

    roots: Ints
    nodes: Ints
    thresholds: Floats
    classes: Ints
    shares: Floats

    @classmethod
    def of_tree(cls, tree: Any, classes: Ints) -> PackedTrees:
        low, high = tree.children_left, tree.children_right
        nodes = np.stack([tree.feature, low, high, np.where(tree.missing_go_to_left, low, high)], 1)
        leaves = np.flatnonzero(low < 0)
        values = tree.value[leaves, 0]
        owners, columns = np.nonzero(values)
        edges = np.searchsorted(owners, np.arange(len(leaves) + 1))
        nodes[leaves, 0], nodes[leaves, 1], nodes[leaves, 2] = LEAF, edges[:-1], edges[1:]
        return cls(
            np.zeros(1, np.int32),
            nodes.astype(np.int32),
            np.where(np.isnan(tree.threshold), np.inf, tree.threshold),
            classes[columns].astype(np.int32),
            values[owners, columns],
        )

    @classmethod
    def joined(cls, parts: Sequence[PackedTrees]) -> PackedTrees:
        whole = cls(*(np.concatenate([vars(p)[f.name] for p in parts]) for f in fields(cls)))
        root = node = entry = 0
        for part in parts:
            whole.roots[root : root + len(part.roots)] += node
            own = whole.nodes[node : node + len(part.nodes)]
            own[:, 1:] += np.where(own[:, :1] == LEAF, entry, node)
            root, node, entry = root + len(part.roots), node + len(own), entry + len(part.shares)
        return whole

    def store(self) -> dict[str, Array]:
        """Small numbers in narrow types, which compress well. `_unfolded` is the way back."""
        is_leaf = self.nodes[:, 0] == LEAF
        inner = np.flatnonzero(~is_leaf)
        steps = self.nodes[inner, 1:] - inner[:, None]
        # Values are in single precision, so rounding a threshold down changes no comparison.
        exact = self.thresholds[inner]
        cuts = exact.astype(np.float32)
        return {
            "roots": self.roots,
            "asks": _narrow(self.nodes[:, 0] - LEAF),
            "to_low": _narrow(steps[:, 0]),
            "to_high": _narrow(steps[:, 1]),
            "gaps_go_low": steps[:, 2] == steps[:, 0],
            "cuts": np.where(cuts > exact, np.nextafter(cuts, -np.inf), cuts),
            "entries": _narrow(self.nodes[is_leaf, 2] - self.nodes[is_leaf, 1]),
            "classes": _narrow(self.classes),
            "shares": self.shares,
        }

    @classmethod
    def restore(cls, arrays: Mapping[str, Array], width: int, class_count: int) -> PackedTrees:
        roots, classes, shares = (arrays[name] for name in ("roots", "classes", "shares"))
        return cls(roots, *_unfolded(arrays), classes, shares).checked(width, class_count)

    def checked(self, width: int, class_count: int) -> PackedTrees:
        """Give trees from a saved file in the types that the kernels take, or refuse them."""
        trees = PackedTrees(
            self.roots.astype(np.int32).ravel(),
            self.nodes.astype(np.int32, order="C").reshape(-1, 4),
            self.thresholds.astype(np.float64).ravel(),
            self.classes.astype(np.int32).ravel(),
            self.shares.astype(np.float64).ravel(),
        )
        if not (trees._branches_fit(width) and trees._leaves_fit(class_count)):
            raise ValueError(_MISFIT)
        return trees

    def _branches_fit(self, width: int) -> bool:
        inner = np.flatnonzero(self.nodes[:, 0] != LEAF)
        size, children = len(self.nodes), self.nodes[inner, 1:]
        return (
            len(self.roots) > 0
            and len(self.thresholds) == size
            and not np.isnan(self.thresholds).any()
            and _within(self.roots, size)
            and _within(self.nodes[inner, 0], width)
            and bool(((children > inner[:, None]) & (children < size)).all())
        )

    def _leaves_fit(self, class_count: int) -> bool:
        spans = self.nodes[self.nodes[:, 0] == LEAF, 1:3]
        if len(self.classes) != len(self.shares) or not _within(spans, len(self.shares) + 1):
            return False
        totals = np.diff(np.r_[0, np.cumsum(self.shares)][spans])
        proper = (self.shares > 0).all() and np.allclose(totals, 1)
        return bool(proper) and _within(self.classes, class_count)

    def distributions(self, matrix: Array, class_count: int) -> Floats:
        """Rows × trees × classes. Like scikit-learn's, `matrix` is in single precision."""
        out = np.zeros((len(matrix), len(self.roots), class_count))
        _spread(self._leaves(matrix), self.nodes, self.classes, self.shares, out)
        return out

    def totals(self, matrix: Array, class_count: int, used: Bools | None = None) -> Floats:
        """Rows × classes: the sum over the trees, or over those `used` (trees × rows)."""
        leaves, out = self._leaves(matrix), np.zeros((len(matrix), class_count))
        used = np.ones(leaves.shape, dtype=bool) if used is None else used
        _add_up(leaves, used, self.nodes, self.classes, self.shares, out)
        return out

    def _leaves(self, matrix: Array) -> Ints:
        return _walk(matrix, self.roots, self.nodes, self.thresholds)


def _narrow(counts: Ints) -> Array:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def _unfolded(arrays: Mapping[str, Array]) -> tuple[Array, Array]:
    branches = int(np.count_nonzero(arrays["asks"]))
    sizes = dict.fromkeys(("to_low", "to_high", "gaps_go_low", "cuts"), branches)
    sizes |= {"asks": len(arrays["asks"]), "entries": len(arrays["asks"]) - branches}
    for name, size in sizes.items():
        if arrays[name].shape != (size,) or (arrays[name].dtype.kind == "f") != (name == "cuts"):
            raise ValueError(_MISFIT)
    nodes = np.zeros((len(arrays["asks"]), 4), np.int32)
    nodes[:, 0] = arrays["asks"].astype(np.int32) + LEAF
    is_leaf, thresholds = nodes[:, 0] == LEAF, np.zeros(len(nodes))
    inner = np.flatnonzero(~is_leaf)
    low, high = inner + arrays["to_low"], inner + arrays["to_high"]
    nodes[inner, 1:] = np.stack([low, high, np.where(arrays["gaps_go_low"], low, high)], 1)
    ends = np.cumsum(arrays["entries"], dtype=np.int64)
    nodes[is_leaf, 1], nodes[is_leaf, 2] = ends - arrays["entries"], ends
    thresholds[inner] = arrays["cuts"]
    return nodes, thresholds


def _within(indices: Ints, size: int) -> bool:
    return bool(((indices >= 0) & (indices < size)).all())


@kernel
def _walk(matrix: Array, roots: Ints, nodes: Ints, thresholds: Floats) -> Ints:
    leaves = np.empty((len(roots), len(matrix)), dtype=np.int32)
    walking = np.empty(len(matrix), dtype=np.uint32)
    for tree in range(len(roots)):
        at = leaves[tree]
        at[:] = roots[tree]
        walking[:] = np.arange(len(matrix))
        count = len(matrix) if nodes[roots[tree], 0] != LEAF else 0
        # All rows go down one level at a time, with no branch for the processor to mispredict.
        while count:
            left = 0
            for row in walking[:count]:
                node = np.uint32(at[row])
                value = matrix[row, np.uint32(nodes[node, 0])]
                child = nodes[node, 1 + (value > thresholds[node]) + 2 * np.isnan(value)]
                at[row] = child
                walking[left] = row
                left += nodes[np.uint32(child), 0] != LEAF
            count = left
    return leaves


@kernel
def _spread(leaves: Ints, nodes: Ints, classes: Ints, shares: Floats, out: Floats) -> None:
    # A few trees at a time: their leaves stay in the cache, and each row is written in one run.
    for first in range(0, leaves.shape[0], _TREES_AT_ONCE):
        for row in range(leaves.shape[1]):
            for tree in range(first, min(first + _TREES_AT_ONCE, leaves.shape[0])):
                leaf = leaves[tree, row]
                for entry in range(nodes[leaf, 1], nodes[leaf, 2]):
                    out[row, tree, classes[entry]] += shares[entry]


@kernel
def _add_up(
    leaves: Ints, used: Bools, nodes: Ints, classes: Ints, shares: Floats, out: Floats
) -> None:
    for tree in range(leaves.shape[0]):
        for row in range(leaves.shape[1]):
            if used[tree, row]:
                leaf = leaves[tree, row]
                for entry in range(nodes[leaf, 1], nodes[leaf, 2]):
                    out[row, classes[entry]] += shares[entry]
