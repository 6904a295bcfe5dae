"""A way through a tree, in words."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from credal_engine.core.arrays import Floats
from credal_engine.data.text import count_text, counted

if TYPE_CHECKING:
    from credal_engine.models.families.tree.model import TreeModel

NodeBounds = Callable[[int], tuple[Floats, Floats]]
"""Gives a node's lower and upper probabilities, at some caution."""


def _answer_text(model: TreeModel, node: int) -> str:
    """The answer that leads to a node other than the root: a level, or such as "≤ 2.5"."""
    nodes = model.nodes
    parent, branch = nodes.parent[node], int(nodes.branch[node])
    variable = model.features[int(nodes.feature[parent])]
    if variable.kind == "categorical":
        return variable.levels[branch]
    return f"{'≤>'[branch]} {nodes.threshold[parent]:.12g}"


def branch_text(model: TreeModel, node: int) -> str:
    """The question and answer that lead to a node."""
    if node == 0:
        return "All rows"
    variable = model.features[model.nodes.feature[model.nodes.parent[node]]]
    return f"{variable.name} {'is ' * (variable.kind == 'categorical')}{_answer_text(model, node)}"


def conditions(model: TreeModel, node: int) -> list[str]:
    """What holds of the rows in a node. All that is asked about one number becomes one range."""
    answers: dict[int, dict[int, int]] = {}
    for parent, child in pairwise(model.nodes.path(node)):
        # A later threshold on the same side is always the tighter one.
        sides = answers.setdefault(int(model.nodes.feature[parent]), {})
        sides[int(model.nodes.branch[child])] = child
    texts = []
    for sides in answers.values():
        if len(sides) == 1:
            texts.append(branch_text(model, next(iter(sides.values()))))
        else:
            low = _answer_text(model, sides[1]).removeprefix("> ")
            texts.append(f"{low} < {branch_text(model, sides[0])}")
    return texts


def rows_text(count: float) -> str:
    return counted(count, "row")


def rule_text(model: TreeModel, node: int, bounds: NodeBounds) -> str:
    """The node's conditions, and the range of its most frequent class."""
    counts = model.nodes.counts(node, model.class_count)
    best = int(counts.argmax())
    lower, upper = bounds(node)
    premise = f"If {' and '.join(conditions(model, node))}, then" if node else "Over all rows,"
    return (
        f"{premise} {model.target.name} is {model.target.levels[best]} with probability "
        f"{lower[best]:.1%} to {upper[best]:.1%} "
        f"({count_text(counts[best])} of {rows_text(counts.sum())} in training)."
    )


def _fork_text(model: TreeModel, leaves: Collection[int]) -> str:
    """Why a row reaches several leaves."""
    ways = zip(model.nodes.path(min(leaves)), model.nodes.path(max(leaves)), strict=False)
    fork = [one for one, other in ways if one == other][-1]
    name = model.features[model.nodes.feature[fork]].name
    return (
        f"This row's {name} is missing or has no branch here, "
        f"so its answer blends {len(leaves):,} leaves."
    )


def row_text(model: TreeModel, leaves: Mapping[int, float], bounds: NodeBounds, most: int) -> str:
    """The rule of a row with these leaves, or the `most` weightiest rules that it blends."""
    if len(leaves) == 1:
        return rule_text(model, next(iter(leaves)), bounds)
    rules = (
        f"{share:.0%} of it: {rule_text(model, leaf, bounds)}"
        for leaf, share in islice(leaves.items(), most)
    )
    return "\n".join([_fork_text(model, leaves), *rules])
