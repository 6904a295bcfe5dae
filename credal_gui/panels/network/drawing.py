"""What the canvas shows, and what it lets the user pick."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from credal_engine.graphs.dag import Arc, Dag

Item = str | Arc
"""A node or an arc."""


@dataclass(frozen=True)
class Drawing:
    """`dropped` features are constant, and the tables of `outgrown` nodes exceed the data."""

    dag: Dag = field(default_factory=Dag)
    target: str | None = None
    dropped: frozenset[str] = frozenset()
    outgrown: frozenset[str] = frozenset()
    strengths: Mapping[Arc, float] = field(default_factory=dict)
    required: frozenset[Arc] = frozenset()
    forbidden: frozenset[Arc] = frozenset()

    @cached_property
    def counted(self) -> Dag:
        """The graph that the model uses."""
        return self.dag.over(set(self.dag.nodes) - self.dropped)

    @cached_property
    def real_arcs(self) -> frozenset[Arc]:
        return frozenset(self.dag.arcs)

    @cached_property
    def arcs(self) -> tuple[Arc, ...]:
        """The graph's arcs, and those that are only required or forbidden."""
        return tuple(sorted(self.real_arcs | self.required | self.forbidden))

    @cached_property
    def relevant(self) -> frozenset[Item]:
        """The class, its Markov blanket and the arcs through which they bear on it."""
        if self.target is None:
            return frozenset((*self.dag.nodes, *self.dag.arcs))
        tables = {self.target, *self.counted.children(self.target)}
        arcs = (arc for arc in self.counted.arcs if arc[1] in tables)
        return frozenset((self.target, *self.counted.markov_blanket(self.target), *arcs))


@dataclass(frozen=True)
class Marks:
    """What is passing: the selection, a refused cycle, and the item under the pointer."""

    selected: frozenset[Item] = frozenset()
    cycle: tuple[str, ...] = ()
    hovered: Item | None = None
