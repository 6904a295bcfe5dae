"""What the formats of whole networks share: declared nodes on the way in, tables on the way out."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.data.text import quoted
from credal_engine.models.graphs.dag import Arc, Dag

MAX_CELLS = 1_000_000

Levels = Mapping[str, Sequence[str]]
Tables = Mapping[str, Floats]
"""For each node, a row for each configuration of `dag.parents(node)`; the last varies fastest."""

Structure = tuple[list[str], list[Arc]]
"""Nodes and arcs as a file spells them."""


@dataclass(frozen=True)
class Network:
    dag: Dag
    levels: Levels
    tables: Tables

    def rows(self, node: str) -> list[list[str]]:
        """The node's probabilities as text, without the exponents that some readers refuse."""
        return [
            [np.format_float_positional(value, 12, trim="0") for value in row]
            for row in self.tables[node]
        ]


def complete_network(dag: Dag, levels: Levels | None, tables: Tables | None) -> Network:
    """The formats demand levels and tables, so two levels and even odds stand in for any absent."""
    named = {node: (levels or {}).get(node) or ("state0", "state1") for node in dag.nodes}
    shapes = table_shapes(dag, named)
    even = {node: np.full(shape, 1 / shape[1]) for node, shape in shapes.items()}
    return Network(dag, named, {**even, **(tables or {})})


def table_shapes(dag: Dag, levels: Levels) -> dict[str, tuple[int, int]]:
    """The rows and columns of each table, unless they are too many to write."""
    shapes = {
        node: (math.prod(len(levels[parent]) for parent in dag.parents(node)), len(levels[node]))
        for node in dag.nodes
    }
    if sum(map(math.prod, shapes.values())) > MAX_CELLS:
        largest = max(shapes, key=lambda node: math.prod(shapes[node]))
        raise InputError(
            f"the tables would hold over {MAX_CELLS:,} numbers, and that of {quoted(largest)} is "
            "the largest; give it fewer parents, or save the arcs alone as .csv or .dot"
        )
    return shapes


def declared_structure(variables: Sequence[str], families: Sequence[Sequence[str]]) -> Structure:
    """Each family is a child followed by its parents."""
    if not variables:
        raise InputError("declares no variable")
    for names, fault in (
        (variables, "is declared twice"),
        ([family[0] for family in families], "has two probability tables"),
    ):
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"the variable {quoted(twice[0])} {fault}")
    if unknown := sorted(set().union(*families) - set(variables)):
        raise InputError(f"a probability table names {quoted(unknown[0])}, which is not declared")
    return list(variables), [(parent, child) for child, *parents in families for parent in parents]
