"""What the canvas shows, and what it lets the user pick."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from credal_engine.models.graphs.dag import Arc, Dag

Item = str | Arc
"""A node or an arc."""


@dataclass(frozen=True)
class Drawing:
    """`dropped` features are constant, and the tables of `outgrown` nodes exceed the data.

    `weights` has the nodes' feature weights, where those are learned.
    """

    dag: Dag = field(default_factory=Dag)
    targets: frozenset[str] = frozenset()
    dropped: frozenset[str] = frozenset()
    outgrown: frozenset[str] = frozenset()
    strengths: Mapping[Arc, float] = field(default_factory=dict)
    required: frozenset[Arc] = frozenset()
    forbidden: frozenset[Arc] = frozenset()
    weights: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def counted(self) -> Dag:
        """The graph that the model uses."""
        return self.dag.over(set(self.dag.nodes) - self.dropped)

    @property
    def only_targets(self) -> bool:
        """Whether this is the graph among several targets that have a model each."""
        return len(self.targets) > 1 and self.targets.issuperset(self.dag.nodes)

    @cached_property
    def real_arcs(self) -> frozenset[Arc]:
        return frozenset(self.dag.arcs)

    @cached_property
    def arcs(self) -> tuple[Arc, ...]:
        """The graph's arcs, and those that are only required or forbidden."""
        return tuple(sorted(self.real_arcs | self.required | self.forbidden))

    @cached_property
    def relevant(self) -> frozenset[Item]:
        """The targets, their Markov blankets and the arcs through which those bear on them."""
        if not self.targets:
            return frozenset((*self.dag.nodes, *self.dag.arcs))
        tables = self.targets.union(*map(self.counted.children, self.targets))
        tables = frozenset(node for node in tables if self.weights.get(node) != 0)
        arcs = [arc for arc in self.counted.arcs if arc[1] in tables]
        return frozenset((*tables, *(end for arc in arcs for end in arc), *arcs))


@dataclass(frozen=True)
class Marks:
    """What is passing: the selection, a refused cycle, and the item under the pointer."""

    selected: frozenset[Item] = frozenset()
    cycle: tuple[str, ...] = ()
    hovered: Item | None = None
