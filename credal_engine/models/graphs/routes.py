"""The curves that a graph's arcs take between its nodes' boxes."""

import math
from collections.abc import Mapping

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.models.graphs.dag import Arc
from credal_engine.models.graphs.drawing import Drawing
from credal_engine.models.graphs.layout import Point, hubs_of

NODE_HEIGHT = 26.0
_BENDS = (0.0, 24.0, -24.0, 48.0, -48.0, 80.0, -80.0, 120.0, -120.0, 170.0, -170.0)
_MOST_NODES_AVOIDED = 150
_MOST_ARCS_PARTED = 30
_FREE_SWING = 300.0
_CUBIC = np.array(
    [[(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3] for t in np.linspace(0, 1, 41)]
)


class Geometry:
    """Each node has a box, and each arc a route: points from its parent's edge to its child's."""

    def __init__(
        self, drawing: Drawing, positions: Mapping[str, Point], widths: Mapping[str, float]
    ) -> None:
        self.drawing, self.hubs, nodes = drawing, hubs_of(drawing.dag), drawing.dag.nodes
        self.positions = {node: positions[node] for node in nodes}
        self.centres = np.array([positions[node] for node in nodes], float).reshape(-1, 2)
        self._halves = np.array([(widths[node], NODE_HEIGHT) for node in nodes]).reshape(-1, 2) / 2
        self._places = {node: place for place, node in enumerate(nodes)}
        self.routes: dict[Arc, Floats] = {}
        for arc in sorted(drawing.arcs, key=lambda arc: arc not in drawing.real_arcs):
            self.routes[arc] = self.route(arc)

    def extent(self, margin: float = 0) -> tuple[float, float, float, float]:
        """Give the left, top, width and height of all the boxes and routes together."""
        corners = (self.centres - self._halves, self.centres + self._halves)
        points = (
            np.concatenate([*corners, *self.routes.values()]) if self._places else np.zeros((1, 2))
        )
        (left, top), (width, height) = (
            points.min(axis=0) - margin,
            np.ptp(points, axis=0) + 2 * margin,
        )
        return left, top, width, height

    def route(self, arc: Arc) -> Floats:
        """Find the gentlest curve that keeps clear of other nodes, and of the opposite arc."""
        opposite, ends = self.routes.get(arc[::-1]), [self._places[node] for node in arc]
        crowded = arc[0] in self.hubs or len(self._places) > _MOST_NODES_AVOIDED
        best, least = self._curve(ends, 0), math.inf
        for bend in () if crowded and opposite is None else _BENDS:
            cost = abs(bend) / 200
            if cost >= least:
                break
            route = self._curve(ends, bend)
            offsets = np.abs(route[:, None] - self.centres)
            crossed = np.logical_or.reduce(np.all(offsets <= self._halves + 3, axis=2))
            crossed[ends] = False
            cost += crossed.sum() + self._overshoot(route) / 10 + 0.3 * self._shadows(route, arc)
            if opposite is not None and distance(opposite, middle(route)) < 14:
                cost += len(self._places)
            if cost < least:
                best, least = route, cost
        return best

    def _shadows(self, route: Floats, arc: Arc) -> int:
        """Count the arcs of a sparse graph that share an end with this one and run close by."""
        if len(self.drawing.arcs) > _MOST_ARCS_PARTED:
            return 0
        kin = (other for key, other in self.routes.items() if len({*key, *arc}) == 3)
        return sum(distance(other, middle(route)) < 10 for other in kin)

    def _overshoot(self, route: Floats) -> float:
        """Measure how far a route swings out beside a wide graph, which would shrink all of it."""
        across = self.centres[:, 0]
        left, right = (across - self._halves[:, 0]).min(), (across + self._halves[:, 0]).max()
        swing = np.abs(route[:, 0] - (left + right) / 2).max()
        return float(max(swing - max((right - left) / 2, _FREE_SWING), 0))

    def _curve(self, ends: list[int], bend: float) -> Floats:
        """Make a cubic. Arcs use the top and bottom of nodes, so that none seems to join a row."""
        parent, child = ends
        across, down = (self.centres[child] - self.centres[parent]).tolist()
        gap = abs(down) - NODE_HEIGHT
        heading = np.array(
            [0, math.copysign(1, down)] if gap > 4 else [math.copysign(1, across), 0]
        )
        aside = np.array([-down, across]) * bend / max(math.hypot(across, down), 1.0)
        start = self._port(parent, heading, 2 * aside[0] + across)
        end = self._port(child, -heading, 2 * aside[0] - across)
        # A nearly level arc leaves and arrives squarely, so that its head can be seen.
        level = gap > 4 and abs(end[0] - start[0]) > 3.5 * gap
        reach = heading * gap * 0.9 if level else (end - start) / 3
        return np.asarray(_CUBIC @ [start, start + reach + aside, end - reach + aside, end])

    def _port(self, node: int, side: Floats, towards: float) -> Floats:
        """Find where an arc meets a side of a box. On a long side, it nears the arc's other end."""
        slide = math.tanh(towards / 250) * (self._halves[node, 0] - 8) * abs(side[1])
        return np.asarray(self.centres[node] + (slide, 0) + side * (self._halves[node] + 1))


def middle(route: Floats) -> Point:
    across, down = route[len(route) // 2]
    return across, down


def distance(route: Floats, point: Point) -> float:
    starts, steps = route[:-1], np.diff(route, axis=0)
    offsets = point - starts
    along = (offsets * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-9)
    return float(np.hypot(*(offsets - along.clip(0, 1)[:, None] * steps).T).min())
