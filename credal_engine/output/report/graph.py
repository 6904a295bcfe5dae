"""A graph as SVG."""

import unicodedata
from collections.abc import Collection, Mapping
from xml.etree.ElementTree import Element

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.layout import Point, layered_layout
from credal_engine.output.report.markup import path_through, picture, tag

_ROOM = (840.0, 440.0)
_HEIGHT = 26.0
_LONGEST_LABEL = 24
_BENDS = (0, 50, -50, 100, -100, 170, -170, 260, -260, 340, -340)
_STEPS = np.linspace(0, 1, 161)[:, None]


def graph_picture(dag: Dag, targets: Collection[str], positions: Mapping[str, Point]) -> Element:
    """`positions` are used if they place every node."""
    labels = [_label(node) for node in dag.nodes]
    widths = dict(zip(dag.nodes, map(_width, labels), strict=True))
    if not set(dag.nodes) <= set(positions):
        positions = layered_layout(dag, widths, _ROOM)
    centres = np.array([positions[node] for node in dag.nodes], dtype=float)
    halves = np.array([(width / 2, _HEIGHT / 2) for width in widths.values()])
    place = dag.nodes.index
    routes = [_route(place(parent), place(child), centres, halves) for parent, child in dag.arcs]
    extent = np.concatenate([centres - halves, centres + halves, *routes])
    box = (*(extent.min(axis=0) - 8), *(np.ptp(extent, axis=0) + 16))
    head = tag("path", d="M0,0 8,3.5 0,7Z")
    size = {"markerWidth": 8, "markerHeight": 7, "refX": 7, "refY": 3.5}
    parts = [tag("marker", head, id="head", orient="auto", markerUnits="userSpaceOnUse", **size)]
    for (parent, child), route in zip(dag.arcs, routes, strict=True):
        line = path_through([*route[:-1:6], route[-1]])
        parts.append(tag("path", tag("title", f"{parent} → {child}"), d=line, class_="arc"))
    for node, label, (x, y) in zip(dag.nodes, labels, centres, strict=True):
        width = widths[node]
        frame = tag("rect", x=x - width / 2, y=y - _HEIGHT / 2, width=width, height=_HEIGHT, rx=7)
        text = tag("text", label, x=x, y=y + 4, text_anchor="middle")
        kind = "node target" if node in targets else "node"
        parts.append(tag("g", tag("title", node), frame, text, class_=kind))
    return picture("The graph", box, *parts)


def _label(node: str) -> str:
    half = _LONGEST_LABEL // 2
    return node if len(node) <= _LONGEST_LABEL else f"{node[: half - 1]}…{node[-half:]}"


def _width(label: str) -> float:
    """An estimate, since the reader's browser picks the font."""
    wide = (c.isupper() or unicodedata.east_asian_width(c) in "WF" for c in label)
    return max(40.0, 16 + sum(11.0 if is_wide else 6.8 for is_wide in wide))


def _route(start: int, end: int, centres: Floats, halves: Floats) -> Floats:
    """From edge to edge, along the straightest curve that passes the fewest other boxes."""
    a, b = centres[start], centres[end]
    side = np.array([a[1] - b[1], b[0] - a[0]]) / max(float(np.hypot(*(b - a))), 1)
    options = []
    for bend in _BENDS:
        points = a + _STEPS * (b - a) + 2 * _STEPS * (1 - _STEPS) * bend * side
        inside: Bools = (np.abs(points[:, None] - centres) <= halves + 2).all(axis=2)
        free = ~inside[:, [start, end]].any(axis=1)
        crossed = int(inside[free].any(axis=0).sum())
        options.append((crossed + abs(bend) / 400, points[free] if free.any() else points))
        if not crossed:
            break
    route: Floats = min(options, key=lambda option: option[0])[1]
    return route
