"""A drawing on the screen: its nodes' labels and boxes, and how all of it is painted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from credal_engine.core.arrays import Floats
from credal_engine.models.graphs.dag import Arc
from credal_engine.models.graphs.drawing import Drawing, Item
from credal_engine.models.graphs.layout import Point
from credal_engine.models.graphs.routes import NODE_HEIGHT, Geometry, distance, middle
from credal_gui.plots.canvas import fill, polygon
from credal_gui.widgets.theme import faded, theme

_PADDING = 9.0
_LONGEST_LABEL = 150.0
_SOLID, _DASHED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine
_CORNER = 7.0
_THICKET = 80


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
    return f"{name} (unused)" if node in drawing.unused else name


def node_widths(drawing: Drawing) -> dict[str, float]:
    widths = {}
    for node in drawing.dag.nodes:
        metrics = QFontMetricsF(node_font(node in drawing.targets))
        widths[node] = max(metrics.horizontalAdvance(node_label(drawing, node)) + 2 * _PADDING, 40)
    return widths


@dataclass(frozen=True)
class Marks:
    """These marks come and go: the selection, a refused cycle, and the item under the pointer."""

    selected: frozenset[Item] = frozenset()
    cycle: tuple[str, ...] = ()
    hovered: Item | None = None


class Figure(Geometry):
    def __init__(self, drawing: Drawing, positions: Mapping[str, Point]) -> None:
        super().__init__(drawing, positions, widths := node_widths(drawing))
        self.labels = {node: node_label(drawing, node) for node in widths}
        self.boxes = {
            node: QRectF(x - widths[node] / 2, y - NODE_HEIGHT / 2, widths[node], NODE_HEIGHT)
            for node, (x, y) in self.positions.items()
        }

    def bounds(self, margin: float = 0) -> QRectF:
        return QRectF(*self.extent(margin))

    def node_at(self, point: QPointF) -> str | None:
        return next((n for n, box in reversed(self.boxes.items()) if box.contains(point)), None)

    def item_at(self, point: QPointF, reach: float) -> Item | None:
        if (node := self.node_at(point)) is not None:
            return node
        # The faint arcs of a hub yield to any other within reach.
        distances = {arc: distance(way, (point.x(), point.y())) for arc, way in self.routes.items()}
        near = [arc for arc, away in distances.items() if away <= reach]
        return min(near, key=lambda arc: (arc[0] in self.hubs, distances[arc]), default=None)

    def neighbour(self, node: str, direction: Point) -> str:
        """Find the nearest node in a direction, or the same one if there is none."""
        offsets = self.centres - self.positions[node]
        ahead = offsets @ direction
        aside = np.abs(offsets @ (direction[1], -direction[0]))
        costs = np.where(ahead > 1, ahead + aside * (8 if direction[0] else 0.3), np.inf)
        return list(self.boxes)[int(costs.argmin())] if costs.min() < np.inf else node


def paint_figure(painter: QPainter, figure: Figure, marks: Marks) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    drawing, cycle = figure.drawing, set(pairwise(marks.cycle))
    lit = {*marks.selected, marks.hovered} - figure.hubs
    raised = {arc for arc in figure.routes if arc in cycle or not lit.isdisjoint((arc, *arc))}
    # In a thicket, the arcs in question can be followed only if the others step back.
    others = 0.4 if marks.selected - figure.hubs and len(figure.routes) > _THICKET else 1.0
    strongest = max(drawing.strengths.values(), default=0.0) or 1.0
    shares = {item: math.sqrt(value / strongest) for item, value in drawing.strengths.items()}
    for arc in sorted(figure.routes, key=lambda arc: (arc in raised, arc[0] not in figure.hubs)):
        width = 1 + 3 * shares.get(arc, 0.0)
        if arc in marks.selected:
            paint_arrow(painter, figure.routes[arc], faded(theme.colors.accent, 0.25), width + 7)
        color = (
            QColor(theme.colors.danger) if arc in cycle else _arc_color(figure, arc, arc in raised)
        )
        color.setAlphaF(color.alphaF() * (1.0 if arc in raised else others))
        paint_arrow(painter, figure.routes[arc], color, width, arc not in drawing.real_arcs)
    longest = min((box.width() for box in figure.boxes.values()), default=0) - 2 * _CORNER
    for node, box in figure.boxes.items():
        _paint_node(painter, figure, node, marks)
        if node in shares:
            length = shares[node] ** 2 * longest
            painter.fillRect(
                QRectF(box.left() + _CORNER, box.bottom() - 4, length, 2.5), theme.colors.accent
            )
    if len(marks.cycle) > 1:
        refused = figure.route((marks.cycle[0], marks.cycle[1]))
        paint_arrow(painter, refused, theme.colors.danger, 2, dashed=True)
    for arcs, sign, ink in (
        (drawing.required, "✓", theme.colors.success),
        (drawing.forbidden, "×", theme.colors.danger),
    ):
        for arc in sorted(arcs):
            _paint_badge(painter, QPointF(*middle(figure.routes[arc])), sign, ink)


def paint_arrow(
    painter: QPainter, route: Floats, color: QColor | str, width: float, dashed: bool = False
) -> None:
    tip, size = route[-1], 5 + 1.5 * min(width, 5)
    shaft = route[np.hypot(*(route - tip).T) > size]
    back = (shaft[-1] if len(shaft) else route[0]) - tip
    back *= size / max(math.hypot(*back), 1e-9)
    side = np.array([back[1], -back[0]]) * 0.45
    painter.setPen(
        QPen(QColor(color), width, _DASHED if dashed else _SOLID, Qt.PenCapStyle.FlatCap)
    )
    painter.drawPolyline(polygon(np.vstack([shaft, tip + back])))
    fill(painter, color)
    painter.drawPolygon(polygon(np.array([tip, tip + back + side, tip + back - side])))


def paint_outline(painter: QPainter, box: QRectF) -> None:
    """Outline the place where something that is being dragged would land."""
    fill(painter, faded(theme.colors.accent, 0.1), QPen(QColor(theme.colors.accent), 1.2, _DASHED))
    painter.drawRoundedRect(box, _CORNER, _CORNER)


def _arc_color(figure: Figure, arc: Arc, raised: bool) -> QColor:
    drawing, colors = figure.drawing, theme.colors
    if arc in drawing.required or arc in drawing.forbidden:
        return QColor(colors.success if arc in drawing.required else colors.danger)
    if raised:
        return QColor(colors.accent)
    if arc[0] in figure.hubs:
        alone = len(drawing.dag.parents(arc[1])) == 1
        return faded(colors.accent, 0.25 if alone else 0.1)
    return faded(colors.muted, 0.9 if arc in drawing.relevant else 0.35)


def _paint_node(painter: QPainter, figure: Figure, node: str, marks: Marks) -> None:
    drawing, colors, box = figure.drawing, theme.colors, figure.boxes[node]
    fill, edge, ink = colors.surface, colors.faint, colors.muted
    if node in drawing.targets:
        fill, edge, ink = colors.accent, colors.accent, colors.surface
    elif node in drawing.relevant:
        fill, edge, ink = colors.selection, colors.accent, colors.text
    if node in marks.selected or node in marks.cycle or node == marks.hovered:
        ring = colors.danger if node in marks.cycle else colors.text
        only_hovered = node not in marks.selected and node not in marks.cycle
        painter.setPen(QPen(faded(ring, 0.3 if only_hovered else 1), 2))
        painter.setBrush(QColor(colors.surface))
        painter.drawRoundedRect(box.adjusted(-3, -3, 3, 3), _CORNER + 3, _CORNER + 3)
    painter.setPen(QPen(QColor(edge), 1, _DASHED if node in drawing.unused else _SOLID))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box, _CORNER, _CORNER)
    painter.setPen(QColor(ink))
    painter.setFont(node_font(node in drawing.targets))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, figure.labels[node])
    if node in drawing.outgrown:
        _paint_badge(painter, box.topRight() + QPointF(-3, 1), "!", colors.warning)


def _paint_badge(painter: QPainter, centre: QPointF, sign: str, color: str) -> None:
    box = QRectF(-7, -7, 14, 14).translated(centre)
    painter.setPen(QColor(theme.colors.surface))
    painter.setBrush(QColor(color))
    painter.drawEllipse(box)
    font = node_font(bold=True)
    font.setPixelSize(10)
    painter.setFont(font)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, sign)
