"""An immutable directed acyclic graph over column names."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError as _SorterCycle
from graphlib import TopologicalSorter
from typing import Any

from credal_engine.core.errors import InputError

Arc = tuple[str, str]


class CycleError(InputError):
    """`cycle` lists the nodes along the arcs, and ends where it starts."""

    def __init__(self, cycle: Iterable[str]) -> None:
        self.cycle = tuple(cycle)
        super().__init__(f"the arcs form a cycle: {' → '.join(self.cycle)}")


@dataclass(frozen=True, init=False)
class Dag:
    """Nodes and arcs are kept sorted, so equal graphs compare equal. Edits return a new graph."""

    nodes: tuple[str, ...]
    arcs: tuple[Arc, ...]

    def __init__(self, arcs: Iterable[Arc] = (), nodes: Iterable[str] = ()) -> None:
        pairs = tuple(sorted({(parent, child) for parent, child in arcs}))
        object.__setattr__(self, "arcs", pairs)
        object.__setattr__(self, "nodes", tuple(sorted(set(nodes).union(*pairs))))
        self.order()

    @cached_property
    def _neighbours(self) -> dict[str, tuple[list[str], list[str]]]:
        neighbours: dict[str, tuple[list[str], list[str]]] = {n: ([], []) for n in self.nodes}
        for parent, child in self.arcs:
            neighbours[child][0].append(parent)
            neighbours[parent][1].append(child)
        return neighbours

    def parents(self, node: str) -> tuple[str, ...]:
        return tuple(self._neighbours[node][0])

    def children(self, node: str) -> tuple[str, ...]:
        return tuple(self._neighbours[node][1])

    def order(self) -> tuple[str, ...]:
        """The nodes, each after its parents."""
        try:
            return tuple(TopologicalSorter({n: self.parents(n) for n in self.nodes}).static_order())
        except _SorterCycle as error:
            raise CycleError(error.args[1]) from None

    def markov_blanket(self, node: str) -> frozenset[str]:
        children = self.children(node)
        spouses = (parent for child in children for parent in self.parents(child))
        return frozenset((*self.parents(node), *children, *spouses)) - {node}

    def path(self, start: str, end: str) -> tuple[str, ...] | None:
        """A shortest directed path, or None."""
        queue: deque[tuple[str, ...]] = deque([(start,)])
        seen = {start}
        while queue:
            path = queue.popleft()
            if path[-1] == end:
                return path
            fresh = [child for child in self.children(path[-1]) if child not in seen]
            seen.update(fresh)
            queue.extend((*path, child) for child in fresh)
        return None

    def with_arc(self, parent: str, child: str) -> Dag:
        if {parent, child} <= set(self.nodes) and (back := self.path(child, parent)):
            raise CycleError((parent, *back))
        return Dag((*self.arcs, (parent, child)), self.nodes)

    def without_arc(self, parent: str, child: str) -> Dag:
        return Dag(set(self.arcs) - {(parent, child)}, self.nodes)

    def with_reversed(self, parent: str, child: str) -> Dag:
        return self.without_arc(parent, child).with_arc(child, parent)

    def over(self, nodes: Iterable[str]) -> Dag:
        """The graph on exactly these nodes, with the arcs that lie among them."""
        kept = set(nodes)
        return Dag((arc for arc in self.arcs if kept.issuperset(arc)), kept)

    def to_json(self) -> dict[str, Any]:
        return {"nodes": list(self.nodes), "arcs": [list(arc) for arc in self.arcs]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Dag:
        return cls(((str(a), str(b)) for a, b in stored["arcs"]), map(str, stored["nodes"]))
