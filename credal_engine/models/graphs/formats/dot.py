"""Graphviz's DOT language, for drawing."""

from credal_engine.models.graphs.dag import Dag

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


def format_dot(dag: Dag) -> str:
    names = {node: f'"{node.translate(_ESCAPES)}"' for node in dag.nodes}
    lines = [
        "digraph classifier {",
        "  node [shape=box, style=rounded];",
        *(f"  {name};" for name in names.values()),
        *(f"  {names[parent]} -> {names[child]};" for parent, child in dag.arcs),
        "}",
    ]
    return "\n".join([*lines, ""])
