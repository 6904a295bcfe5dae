"""Which of a row's gaps must be summed out, and which of them together.

A gap with no known descendant sums to 1, and is left out. The others are *hidden*. Given the
class, hidden columns that share no table are independent, so each cluster is a sum of its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np

from credal_engine.core.arrays import Bools, Ints
from credal_engine.core.job import Job

_LEFT_OUT, _KNOWN, _HIDDEN = range(3)


@dataclass(frozen=True)
class Node:
    """One table's columns: the parents, then the node's own unless it `is_class`."""

    columns: tuple[int, ...]
    holds_target: bool
    is_class: bool = False
    weight: float = 1.0
    """Any learned feature weight."""


@dataclass(frozen=True)
class Cluster:
    """Hidden columns, and the positions of the nodes whose tables hold them. Both ascend."""

    hidden: tuple[int, ...]
    nodes: tuple[int, ...]


class ClusterFinder:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self._nodes = nodes
        parents = {node.columns[-1]: node.columns[:-1] for node in nodes if not node.is_class}
        order = list(TopologicalSorter(parents).static_order())
        self._children_first = [(own, list(parents[own])) for own in reversed(order)]
        self._class_parents = [c for node in nodes if node.is_class for c in node.columns]
        self._blanket = sorted({c for node in nodes if node.holds_target for c in node.columns})
        self._holders: dict[int, list[int]] = defaultdict(list)
        for number, node in enumerate(nodes):
            for column in node.columns:
                self._holders[column].append(number)

    def find(self, missing: Bools, job: Job) -> dict[Cluster, Ints]:
        """The rows of each cluster that bears on a target. `missing` is columns × rows."""
        rows = np.flatnonzero(missing[self._blanket].any(axis=0))
        missing = missing[:, rows]
        needed = ~missing
        needed[self._class_parents] = True
        for own, parents in self._children_first:
            needed[parents] |= needed[own]
        states = needed * (missing + np.int8(_KNOWN))
        concerned = (states[self._blanket] == _HIDDEN).any(axis=0)
        by_pattern: dict[bytes, list[int]] = defaultdict(list)
        for row, state in zip(rows[concerned].tolist(), states.T[concerned], strict=True):
            by_pattern[state.tobytes()].append(row)
        found: dict[Cluster, list[int]] = defaultdict(list)
        for pattern, alike in by_pattern.items():
            job.check()
            for cluster in self._clusters(pattern):
                found[cluster] += alike
        return {cluster: np.array(own) for cluster, own in found.items()}

    def _clusters(self, pattern: bytes) -> Iterator[Cluster]:
        left = {column for column in self._blanket if pattern[column] == _HIDDEN}
        while left:
            pending = [min(left)]
            hidden, numbers = set(pending), set()
            while pending:
                for number in self._holders[pending.pop()]:
                    node = self._nodes[number]
                    if node.is_class or pattern[node.columns[-1]] != _LEFT_OUT:
                        numbers.add(number)
                        fresh = {c for c in node.columns if pattern[c] == _HIDDEN} - hidden
                        hidden |= fresh
                        pending += fresh
            left -= hidden
            if any(self._nodes[number].holds_target for number in numbers):
                yield Cluster(tuple(sorted(hidden)), tuple(sorted(numbers)))
