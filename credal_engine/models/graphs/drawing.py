"""What a model shows of its graph, as plain data for the window and the report to paint."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from credal_engine.core.arrays import Array, Floats
from credal_engine.data.rows import Variable
from credal_engine.models.effect import Effect
from credal_engine.models.graphs.dag import Arc, Dag

Item = str | Arc
"""An item of a graph is a node or an arc."""


@dataclass(frozen=True, eq=False)
class NodeTable:
    """A node's table has a row for each combination in `given`, and a column for each value."""

    given: Sequence[str]
    values: Sequence[str]
    counts: Array
    estimates: Floats
    ranges: tuple[Floats, Floats] | None = None
    note: str = ""


@dataclass(frozen=True, eq=False)
class EffectList:
    """A list has the effects in which a node or an arc takes part, and the α of their bands."""

    effects: tuple[Effect, ...]
    alpha: float
    stated: tuple[tuple[str, str], ...] = ()
    """Each stated direction's column and class."""

    def shown_class(self, effect: Effect, chosen: str = "") -> int:
        """Place the chosen class, or that of a stated direction, or else the one most moved."""
        name = chosen or dict(self.stated).get(effect.name, "")
        return effect.classes.index(name) if name in effect.classes else effect.main_class


Detail = NodeTable | EffectList
"""These are the kinds of data that a model can show for an item. Each has a painter."""


@dataclass(frozen=True)
class Drawing:
    """A drawing is a graph with a model's figures on it. A subclass can say more of each item.

    `strengths` may be given for nodes and for arcs, and `weights` say how much each node counts.
    The model reads none of the `unused` columns. A search must keep the `required` arcs, and
    avoid the `forbidden` ones.
    """

    dag: Dag = field(default_factory=Dag)
    strengths: Mapping[Item, float] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    targets: frozenset[str] = frozenset()
    unused: frozenset[str] = frozenset()
    required: frozenset[Arc] = frozenset()
    forbidden: frozenset[Arc] = frozenset()
    features: Mapping[str, str] = field(default_factory=dict)
    """This names the model's own feature behind each column's node."""

    strength_meaning: ClassVar[str] = "how much it bears on predictions"
    formula_meaning: ClassVar[str] = ""
    arc_meaning: ClassVar[str] = "An arc lets the column at its head depend on the one at its tail."

    def detail(self, item: Item, settings: Mapping[str, Any]) -> Detail | None:
        """Give what was learned of an item. A worker asks, again at each step of the slider."""
        return None

    def title(self, item: Item) -> str:
        return item if isinstance(item, str) else " → ".join(item)

    def formula(self) -> list[tuple[str, str, bool]]:
        """List the lines of the model's formula: the text, any power, and whether it matters."""
        return []

    def excess(self, node: str) -> str:
        """Give a node's size in words if its parents make it too large to learn, or else ""."""
        return ""

    def by_column(self, features: Sequence[Variable]) -> Self:
        """Give each column one node: its first feature in the graph, with their largest figures."""
        column, nodes = {each.name: each.column for each in features}, set(self.dag.nodes)
        first = {each.column: each.name for each in reversed(features) if each.name in nodes}
        dag = self.dag.over((nodes - set(column)) | set(first.values()))

        def named(item: Any) -> Any:
            return column.get(item, item) if isinstance(item, str) else tuple(map(named, item))

        def largest(figures: Mapping[Any, float]) -> dict[Any, float]:
            return {named(item): figures[item] for item in sorted(figures, key=figures.__getitem__)}

        dag = Dag(map(named, dag.arcs), map(named, dag.nodes))
        strengths, weights = largest(self.strengths), largest(self.weights)
        return replace(self, dag=dag, strengths=strengths, weights=weights, features=first)

    @cached_property
    def used(self) -> Dag:
        """The model uses the graph without the unused columns and their arcs."""
        return self.dag.over(set(self.dag.nodes) - self.unused)

    @cached_property
    def outgrown(self) -> frozenset[str]:
        return frozenset(filter(self.excess, self.used.nodes))

    @property
    def only_targets(self) -> bool:
        """Say whether this is the graph among several targets that have a model each."""
        return len(self.targets) > 1 and self.targets.issuperset(self.dag.nodes)

    @cached_property
    def real_arcs(self) -> frozenset[Arc]:
        return frozenset(self.dag.arcs)

    @cached_property
    def arcs(self) -> tuple[Arc, ...]:
        """List the graph's arcs, and those that are only required or forbidden."""
        return tuple(sorted(self.real_arcs | self.required | self.forbidden))

    @cached_property
    def relevant(self) -> frozenset[Item]:
        """Find the targets, their Markov blankets, and the arcs through which those bear."""
        if not self.targets:
            return frozenset((*self.dag.nodes, *self.dag.arcs))
        tables = self.targets.union(*map(self.used.children, self.targets))
        tables = frozenset(node for node in tables if self.weights.get(node) != 0)
        arcs = [arc for arc in self.used.arcs if arc[1] in tables]
        return frozenset((*tables, *(end for arc in arcs for end in arc), *arcs))
