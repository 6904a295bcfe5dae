"""A graph as SVG."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from credal_engine.models.graphs.drawing import Drawing
from credal_engine.models.graphs.layout import Point, layered_layout
from credal_engine.models.graphs.routes import NODE_HEIGHT, Geometry
from credal_engine.output.report.markup import path_through, picture, tag, text_width

_ROOM = (840.0, 440.0)
_LONGEST_LABEL = 24


def graph_picture(drawing: Drawing, positions: Mapping[str, Point]) -> Element:
    """Draw a graph, with its nodes at the `positions` if those place every one."""
    widths = {node: max(40.0, 16 + text_width(_label(node))) for node in drawing.dag.nodes}
    if not widths.keys() <= positions.keys():
        positions = layered_layout(drawing.dag, widths, _ROOM)
    geometry = Geometry(drawing, positions, widths)
    head = tag("path", d="M0,0 8,3.5 0,7Z")
    size = {"markerWidth": 8, "markerHeight": 7, "refX": 7, "refY": 3.5}
    parts = [tag("marker", head, id="head", orient="auto", markerUnits="userSpaceOnUse", **size)]
    for (parent, child), route in geometry.routes.items():
        line = path_through(route)
        parts.append(tag("path", tag("title", f"{parent} → {child}"), d=line, class_="arc"))
    for node, (x, y) in geometry.positions.items():
        left, top = x - widths[node] / 2, y - NODE_HEIGHT / 2
        frame = tag("rect", x=left, y=top, width=widths[node], height=NODE_HEIGHT, rx=7)
        text = tag("text", _label(node), x=x, y=y + 4, text_anchor="middle")
        kind = "node target" if node in drawing.targets else "node"
        parts.append(tag("g", tag("title", node), frame, text, class_=kind))
    return picture("The graph", geometry.extent(margin=8), *parts)


def _label(node: str) -> str:
    half = _LONGEST_LABEL // 2
    return node if len(node) <= _LONGEST_LABEL else f"{node[: half - 1]}…{node[-half:]}"
