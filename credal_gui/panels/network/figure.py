"""The geometry of a drawing: a box for each node and a curve for each arc."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF

from credal_engine.core.arrays import Bools, Floats
from credal_engine.graphs.dag import Arc
from credal_gui.panels.network.drawing import Drawing, Item
from credal_gui.panels.network.layout import HUB_CHILDREN, Point

NODE_HEIGHT = 26.0
_PADDING = 9.0
_LONGEST_LABEL = 150.0
_BENDS = (0.0, 36.0, -36.0, 72.0, -72.0, 120.0, -120.0, 180.0, -180.0, 260.0, -260.0)
_MOST_NODES_AVOIDED = 150
_STEPS = np.linspace(0, 1, 41)[:, None]


def node_font(bold: bool = False) -> QFont:
    font = QFont()
    font.setPixelSize(12)
    font.setBold(bold)
    # Hinted widths would not scale with the zoom.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def node_label(drawing: Drawing, node: str) -> str:
    metrics = QFontMetricsF(node_font(node == drawing.target))
    name = metrics.elidedText(" ".join(node.split()), Qt.TextElideMode.ElideMiddle, _LONGEST_LABEL)
    return f"{name} (constant)" if node in drawing.dropped else name


def node_widths(drawing: Drawing) -> dict[str, float]:
    widths = {}
    for node in drawing.dag.nodes:
        metrics = QFontMetricsF(node_font(node == drawing.target))
        widths[node] = max(metrics.horizontalAdvance(node_label(drawing, node)) + 2 * _PADDING, 40)
    return widths


@dataclass(frozen=True, eq=False)
class Route:
    """Points along an arc, from the edge of its parent to the edge of its child."""

    points: Floats

    @property
    def middle(self) -> QPointF:
        return QPointF(*(self.points[(len(self.points) - 1) // 2 :][:2].mean(axis=0)))

    def distance(self, point: QPointF) -> float:
        starts, steps = self.points[:-1], np.diff(self.points, axis=0)
        offsets = np.array([point.x(), point.y()]) - starts
        along = (offsets * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-9)
        return float(np.hypot(*(offsets - along.clip(0, 1)[:, None] * steps).T).min())


class Figure:
    def __init__(self, drawing: Drawing, positions: Mapping[str, Point]) -> None:
        self.drawing = drawing
        self.positions = {node: positions[node] for node in drawing.dag.nodes}
        self.labels = {node: node_label(drawing, node) for node in drawing.dag.nodes}
        self.boxes = {
            node: QRectF(-width / 2, -NODE_HEIGHT / 2, width, NODE_HEIGHT).translated(
                *positions[node]
            )
            for node, width in node_widths(drawing).items()
        }
        self._places = {node: place for place, node in enumerate(self.boxes)}
        self._centres = np.array(list(self.positions.values())).reshape(-1, 2)
        self._halves = np.array([(b.width() / 2, b.height() / 2) for b in self.boxes.values()])
        self.hubs = {node for node in self.boxes if len(drawing.dag.children(node)) > HUB_CHILDREN}
        self.routes: dict[Arc, Route] = {}
        for arc in drawing.arcs:
            self.routes[arc] = self.route(arc)

    def bounds(self) -> QRectF:
        whole = QRectF()
        for box in self.boxes.values():
            whole |= box
        for route in self.routes.values():
            whole |= QRectF(QPointF(*route.points.min(axis=0)), QPointF(*route.points.max(axis=0)))
        return whole

    def node_at(self, point: QPointF) -> str | None:
        return next((n for n, box in reversed(self.boxes.items()) if box.contains(point)), None)

    def item_at(self, point: QPointF, reach: float) -> Item | None:
        if (node := self.node_at(point)) is not None:
            return node
        # The faint arcs of a hub yield to any other within reach.
        distances = {arc: route.distance(point) for arc, route in self.routes.items()}
        near = [arc for arc, distance in distances.items() if distance <= reach]
        return min(near, key=lambda arc: (arc[0] in self.hubs, distances[arc]), default=None)

    def neighbour(self, node: str, direction: Point) -> str:
        """The nearest node that way, or this one if there is none."""
        offsets = self._centres - self.positions[node]
        ahead = offsets @ direction
        aside = np.abs(offsets @ (direction[1], -direction[0]))
        costs = np.where(ahead > 1, ahead + aside * (8 if direction[0] else 0.3), np.inf)
        return list(self.boxes)[int(costs.argmin())] if costs.min() < np.inf else node

    def route(self, arc: Arc) -> Route:
        """The gentlest curve that passes under the fewest other nodes."""
        ends = [self._places[node] for node in arc]
        bends: tuple[float, ...] = _BENDS
        if arc[0] in self.hubs or len(self.boxes) > _MOST_NODES_AVOIDED:
            bends = (0.0,)
        if arc[::-1] in self.drawing.real_arcs or (
            arc[::-1] in self.routes and arc not in self.drawing.real_arcs
        ):
            bends = _BENDS[1:]
        curves = []
        for bend in bends:
            curve = _curve(self._centres[ends[0]], self._centres[ends[1]], bend)
            crossed = self._covered(curve, slice(None), 4).any(axis=0)
            crossed[ends] = False
            curves.append((crossed.sum() + abs(bend) / 150, len(curves), curve))
            if not crossed.any():
                break
        curve = min(curves)[2]
        return Route(self._trimmed(self._trimmed(curve[::-1], ends[0])[::-1], ends[1]))

    def _covered(self, points: Floats, nodes: slice, margin: float) -> Bools:
        """points × nodes."""
        offsets = np.abs(points[:, None] - self._centres[nodes])
        inside: Bools = np.asarray((offsets <= self._halves[nodes] + margin).all(axis=2))
        return inside

    def _trimmed(self, curve: Floats, place: int) -> Floats:
        """The curve up to where it enters this node's box."""
        box = slice(place, place + 1)
        entry = int(self._covered(curve, box, 1).argmax())
        if entry == 0:
            return curve
        fine = curve[entry - 1] + _STEPS * (curve[entry] - curve[entry - 1])
        return np.vstack([curve[:entry], fine[self._covered(fine, box, 1).argmax()]])


def _curve(start: Floats, end: Floats, bend: float) -> Floats:
    across = np.array([start[1] - end[1], end[0] - start[0]])
    control = (start + end) / 2 + across * bend / max(math.hypot(*across), 1.0)
    points: Floats = (1 - _STEPS) ** 2 * start + 2 * _STEPS * (1 - _STEPS) * control
    return points + _STEPS**2 * end
