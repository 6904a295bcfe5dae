"""A tree as flat arrays, and the way of a row through it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.kernels import kernel
from credal_engine.data.rows import Rows, Variable

LEAF = -1
"""The feature of a node that asks nothing."""

_FLOAT_ARRAYS = ("threshold", "count_value")


class Routes(NamedTuple):
    """For following rows in a kernel. Node n has `children[first_child[n]:first_child[n+1]]`."""

    feature: Ints
    threshold: Floats
    branch: Ints
    first_child: Ints
    children: Ints
    size: Floats


@dataclass(frozen=True, eq=False)
class Nodes:
    """A parent comes before its children, and siblings are in the order of their branches.

    `branch` is the answer that leads to a node: a level, or 0 for ≤ and 1 for >. `threshold` is
    NaN unless the node asks about a number. Only counts above 0 are kept: those of node n are
    at `count_start[n]:count_start[n + 1]`.
    """

    parent: Ints
    branch: Ints
    feature: Ints
    threshold: Floats
    count_start: Ints
    count_class: Ints
    count_value: Floats

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def size(self) -> Floats:
        return np.add.reduceat(self.count_value, self.count_start[:-1])

    @cached_property
    def routes(self) -> Routes:
        children = np.argsort(self.parent, kind="stable")
        first = np.searchsorted(self.parent[children], np.arange(len(self) + 1))
        return Routes(self.feature, self.threshold, self.branch, first, children, self.size)

    def children(self, node: int) -> Ints:
        routes = self.routes
        return routes.children[routes.first_child[node] : routes.first_child[node + 1]]

    def path(self, node: int) -> list[int]:
        """From the root to this node."""
        nodes = [node]
        while nodes[-1]:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def counts(self, node: int, classes: int) -> Floats:
        own = slice(self.count_start[node], self.count_start[node + 1])
        counts = np.zeros(classes)
        counts[self.count_class[own]] = self.count_value[own]
        return counts

    def cut_back(self, kept: Bools, asks: Bools) -> Nodes:
        """Only the `kept` nodes, of which those that no longer ask become leaves."""
        lengths = np.diff(self.count_start)
        cells = np.repeat(kept, lengths)
        return Nodes(
            np.r_[-1, (np.cumsum(kept) - 1)[self.parent[kept][1:]]],
            self.branch[kept],
            np.where(asks, self.feature, LEAF)[kept],
            np.where(asks, self.threshold, np.nan)[kept],
            np.r_[0, np.cumsum(lengths[kept])],
            self.count_class[cells],
            self.count_value[cells],
        )

    def to_arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Array], features: tuple[Variable, ...], classes: int
    ) -> Nodes:
        """Raise `ValueError` unless the arrays are a tree on these features and classes."""
        own = {field.name: arrays[field.name] for field in fields(cls)}
        for name, array in own.items():
            if array.ndim != 1 or array.dtype.kind != ("f" if name in _FLOAT_ARRAYS else "i"):
                raise ValueError(f"its tree's {name} is of the wrong type")
            own[name] = array.astype(np.float64 if name in _FLOAT_ARRAYS else np.int64)
        nodes = cls(**own)
        if not (nodes._has_counts(classes) and nodes._is_tree() and nodes._asks_about(features)):
            raise ValueError("its tree is inconsistent")
        return nodes

    def _has_counts(self, classes: int) -> bool:
        start, values = self.count_start, self.count_value
        return bool(
            len(start) == len(self) + 1 > 1
            and start[0] == 0
            and (start[1:] > start[:-1]).all()
            and start[-1] == len(values) == len(self.count_class)
            and ((self.count_class >= 0) & (self.count_class < classes)).all()
            and ((values > 0) & (values < 1e18)).all()
        )

    def _is_tree(self) -> bool:
        parents = self.parent[1:]
        return bool(
            len(self.branch) == len(self.feature) == len(self.threshold) == len(self)
            and self.parent[0] == -1
            and ((parents >= 0) & (parents <= np.arange(len(parents)))).all()
            and ((np.diff(self.routes.first_child) > 0) == (self.feature != LEAF)).all()
        )

    def _asks_about(self, features: tuple[Variable, ...]) -> bool:
        if self.feature.min() < LEAF or self.feature.max() >= len(features):
            return False
        children = self.routes.children[1:]
        parents, branches = self.parent[children], self.branch[children]
        levels = level_counts(features)[self.feature[parents]]
        return bool(
            ((branches >= 0) & (branches < np.where(levels < 0, 2, levels))).all()
            and (np.isnan(self.threshold[parents]) == (levels >= 0)).all()
            and ((np.diff(parents) > 0) | (np.diff(branches) > 0)).all()
        )


def level_counts(features: tuple[Variable, ...]) -> Ints:
    """-1 for a number."""
    counts = [len(each.levels) if each.kind == "categorical" else -1 for each in features]
    return np.array(counts, dtype=np.int64)


def value_matrix(rows: Rows, chosen: Ints | slice, size: int, features: Ints) -> Floats:
    """Features × `size` chosen rows, with NaN for every gap. Only these features are filled in."""
    values = np.empty((len(rows.variables), size))
    for feature in features:
        column = values[feature] = rows.values[feature][chosen]
        if rows.variables[feature].kind == "categorical":
            values[feature, column == MISSING] = np.nan
    return values


@kernel
def branch_of(value: float, threshold: float) -> int:
    if math.isnan(value):
        return MISSING
    return int(value) if math.isnan(threshold) else int(value > threshold)


@kernel
def reach(routes: Routes, values: Floats, row: int, nodes: Ints, shares: Floats) -> int:
    """Fill the start of `nodes` and `shares` with the row's leaves, and return their number.

    Where no branch has the row's answer, it follows them all, in proportion to their sizes.
    """
    feature, threshold, branch, first_child, children, size = routes
    nodes[0], shares[0] = 0, 1.0
    done, count = 0, 1
    while done < count:
        node = nodes[done]
        if feature[node] == LEAF:
            done += 1
            continue
        answer = branch_of(values[feature[node], row], threshold[node])
        first, end = first_child[node], first_child[node + 1]
        at = min(first + max(answer, 0), end - 1)
        while at > first and branch[children[at]] > answer:
            at -= 1
        nodes[done] = children[at]
        if branch[children[at]] != answer:
            per_row = shares[done] / size[node]
            nodes[done], shares[done] = children[first], per_row * size[children[first]]
            for at in range(first + 1, end):
                nodes[count], shares[count] = children[at], per_row * size[children[at]]
                count += 1
    return count
