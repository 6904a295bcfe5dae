"""A way through a tree, in words."""

from collections.abc import Collection
from itertools import pairwise

from credal_engine.models.tree.model import TreeModel


def answer_text(model: TreeModel, node: int) -> str:
    """The answer that leads to a node other than the root: a level, or such as "≤ 2.5"."""
    nodes = model.nodes
    parent, branch = nodes.parent[node], int(nodes.branch[node])
    variable = model.features[nodes.feature[parent]]
    if variable.kind == "categorical":
        return variable.levels[branch]
    return f"{'≤>'[branch]} {nodes.threshold[parent]:.12g}"


def conditions(model: TreeModel, node: int) -> list[str]:
    """What holds of the rows in a node. All that is asked about one number becomes one range."""
    answers: dict[int, dict[int, str]] = {}
    for parent, child in pairwise(model.nodes.path(node)):
        # A later threshold on the same side is always the tighter one.
        sides = answers.setdefault(int(model.nodes.feature[parent]), {})
        sides[int(model.nodes.branch[child])] = answer_text(model, child)
    texts = []
    for feature, sides in answers.items():
        variable, first = model.features[feature], next(iter(sides.values()))
        if variable.kind == "categorical":
            texts.append(f"{variable.name} is {first}")
        elif len(sides) == 1:
            texts.append(f"{variable.name} {first}")
        else:
            texts.append(f"{sides[1].removeprefix('> ')} < {variable.name} {sides[0]}")
    return texts


def count_text(count: float) -> str:
    """Rows with gaps make counts fractional."""
    return f"{count:,.1f}".removesuffix(".0") if count >= 1 or count == 0 else f"{count:.2g}"


def rows_text(count: float) -> str:
    return f"{count_text(count)} row{'' if count_text(count) == '1' else 's'}"


def rule_text(model: TreeModel, node: int, s: float) -> str:
    """The node's conditions, and the range of its most frequent class."""
    counts = model.nodes.counts(node, model.class_count)
    best = int(counts.argmax())
    lower, upper = model.node_intervals(node, s)
    premise = f"If {' and '.join(conditions(model, node))}, then" if node else "Over all rows,"
    return (
        f"{premise} {model.target.name} is {model.target.levels[best]} with probability "
        f"{lower[best]:.1%} to {upper[best]:.1%} "
        f"({count_text(counts[best])} of {rows_text(counts.sum())} in training)."
    )


def fork_text(model: TreeModel, leaves: Collection[int]) -> str:
    """Why a row reaches several leaves; empty if it reaches one."""
    if len(leaves) == 1:
        return ""
    ways = zip(model.nodes.path(min(leaves)), model.nodes.path(max(leaves)), strict=False)
    fork = [one for one, other in ways if one == other][-1]
    name = model.features[model.nodes.feature[fork]].name
    return (
        f"This row's {name} is missing or has no branch here, "
        f"so its answer blends {len(leaves):,} leaves."
    )
