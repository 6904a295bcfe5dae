"""The geometry of a drawing: a box for each node and a curve for each arc."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF

from credal_engine.core.arrays import Floats
from credal_engine.models.graphs.dag import Arc
from credal_engine.models.graphs.layout import Point, hubs_of
from credal_gui.panels.network.drawing import Drawing, Item

NODE_HEIGHT = 26.0
_PADDING = 9.0
_LONGEST_LABEL = 150.0
_BENDS = (0.0, 24.0, -24.0, 48.0, -48.0, 80.0, -80.0, 120.0, -120.0, 170.0, -170.0)
_MOST_NODES_AVOIDED = 150
_MOST_ARCS_PARTED = 30
_FREE_SWING = 300.0
_WEIGHTS = np.array(
    [[(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3] for t in np.linspace(0, 1, 41)]
)


def node_font(bold: bool = False) -> QFont:
    font = QFont()
    font.setPixelSize(12)
    font.setBold(bold)
    # Hinted widths would not scale with the zoom.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def node_label(drawing: Drawing, node: str) -> str:
    metrics = QFontMetricsF(node_font(node in drawing.targets))
    name = metrics.elidedText(" ".join(node.split()), Qt.TextElideMode.ElideMiddle, _LONGEST_LABEL)
    if node in drawing.weights:
        return f"{name} · {drawing.weights[node]:.2f}"
    return f"{name} (unused)" if node in drawing.dropped else name


def node_widths(drawing: Drawing) -> dict[str, float]:
    widths = {}
    for node in drawing.dag.nodes:
        metrics = QFontMetricsF(node_font(node in drawing.targets))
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
        self.hubs = hubs_of(drawing.dag)
        self.routes: dict[Arc, Route] = {}
        for arc in (*drawing.dag.arcs, *sorted(set(drawing.arcs) - drawing.real_arcs)):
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
        """The gentlest curve that keeps clear of other nodes, and of the opposite arc."""
        opposite = self.routes.get(arc[::-1])
        crowded = arc[0] in self.hubs or len(self.boxes) > _MOST_NODES_AVOIDED
        parent, child = self.boxes[arc[0]], self.boxes[arc[1]]
        best, least = _curve(parent, child, 0), math.inf
        for bend in () if crowded and not opposite else _BENDS:
            cost = abs(bend) / 200
            if cost >= least:
                break
            route = _curve(parent, child, bend)
            offsets = np.abs(route.points[:, None] - self._centres)
            crossed = np.logical_or.reduce(np.all(offsets <= self._halves + 3, axis=2))
            crossed[[self._places[node] for node in arc]] = False
            cost += crossed.sum() + self._overshoot(route) / 10
            cost += 0.3 * self._shadowed(route, arc)
            if opposite and opposite.distance(route.middle) < 14:
                cost += len(self.boxes)
            if cost < least:
                best, least = route, cost
        return best

    def _shadowed(self, route: Route, arc: Arc) -> int:
        """In a sparse graph, how many arcs with an end in common run close by."""
        if len(self.drawing.arcs) > _MOST_ARCS_PARTED:
            return 0
        kin = (other for key, other in self.routes.items() if len({*key, *arc}) == 3)
        return sum(other.distance(route.middle) < 10 for other in kin)

    def _overshoot(self, route: Route) -> float:
        """How far the route swings out beside a wide graph, which would shrink all of it."""
        across = self._centres[:, 0]
        left, right = (across - self._halves[:, 0]).min(), (across + self._halves[:, 0]).max()
        swing = np.abs(route.points[:, 0] - (left + right) / 2).max()
        return float(max(swing - max((right - left) / 2, _FREE_SWING), 0))


def _curve(parent: QRectF, child: QRectF, bend: float) -> Route:
    """A cubic. Arcs use the top and bottom of nodes, so none seems to join a row."""
    shift = child.center() - parent.center()
    gap = abs(shift.y()) - NODE_HEIGHT
    if gap > 4:
        heading = np.array([0, math.copysign(1, shift.y())])
    else:
        heading = np.array([math.copysign(1, shift.x()), 0])
    aside = np.array([-shift.y(), shift.x()]) * bend / max(math.hypot(shift.x(), shift.y()), 1.0)
    start = _port(parent, heading, 2 * aside[0] + shift.x())
    end = _port(child, -heading, 2 * aside[0] - shift.x())
    # A nearly level arc leaves and arrives squarely, so that its head can be seen.
    level = gap > 4 and abs(end[0] - start[0]) > 2.5 * gap
    reach = heading * gap * 0.9 if level else (end - start) / 3
    return Route(_WEIGHTS @ np.array([start, start + reach + aside, end - reach + aside, end]))


def _port(box: QRectF, side: Floats, towards: float) -> Floats:
    """Where an arc meets this side of the box; along a long side, nearer to its other end."""
    slide = math.tanh(towards / 250) * (box.width() / 2 - 8) * abs(side[1])
    centre = np.array([box.center().x() + slide, box.center().y()])
    port: Floats = centre + side * (box.width() / 2 + 1, box.height() / 2 + 1)
    return port
