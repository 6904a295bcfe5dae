"""Painting a figure, on the screen or into a picture."""

import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from credal_engine.models.graphs.dag import Arc
from credal_gui.panels.network.drawing import Marks
from credal_gui.panels.network.figure import Figure, Route, node_font
from credal_gui.plots.canvas import faded
from credal_gui.widgets.theme import theme

_SOLID, _DASHED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine
_CORNER = 7.0
_THICKET = 80


def paint_figure(painter: QPainter, figure: Figure, marks: Marks) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    drawing, cycle = figure.drawing, set(pairwise(marks.cycle))
    lit = {*marks.selected, marks.hovered} - figure.hubs
    raised = {arc for arc in figure.routes if arc in cycle or not lit.isdisjoint((arc, *arc))}
    # In a thicket, the arcs in question can be followed only if the others step back.
    others = 0.4 if marks.selected - figure.hubs and len(figure.routes) > _THICKET else 1.0
    strongest = max(drawing.strengths.values(), default=0.0) or 1.0
    for arc in sorted(figure.routes, key=lambda arc: (arc in raised, arc[0] not in figure.hubs)):
        width = 1 + 3 * math.sqrt(drawing.strengths.get(arc, 0.0) / strongest)
        if arc in marks.selected:
            paint_arrow(painter, figure.routes[arc], faded(theme.colors.accent, 0.25), width + 7)
        color = (
            QColor(theme.colors.danger) if arc in cycle else _arc_color(figure, arc, arc in raised)
        )
        color.setAlphaF(color.alphaF() * (1.0 if arc in raised else others))
        paint_arrow(painter, figure.routes[arc], color, width, arc not in drawing.real_arcs)
    for node in figure.boxes:
        _paint_node(painter, figure, node, marks)
    if len(marks.cycle) > 1:
        refused = figure.route((marks.cycle[0], marks.cycle[1]))
        paint_arrow(painter, refused, theme.colors.danger, 2, dashed=True)
    for arcs, sign, ink in (
        (drawing.required, "✓", theme.colors.success),
        (drawing.forbidden, "×", theme.colors.danger),
    ):
        for arc in sorted(arcs):
            _paint_badge(painter, figure.routes[arc].middle, sign, ink)


def paint_arrow(
    painter: QPainter, route: Route, color: QColor | str, width: float, dashed: bool = False
) -> None:
    tip, size = route.points[-1], 5 + 1.5 * min(width, 5)
    shaft = route.points[np.hypot(*(route.points - tip).T) > size]
    back = (shaft[-1] if len(shaft) else route.points[0]) - tip
    back *= size / max(math.hypot(*back), 1e-9)
    side = np.array([back[1], -back[0]]) * 0.45
    painter.setPen(
        QPen(QColor(color), width, _DASHED if dashed else _SOLID, Qt.PenCapStyle.FlatCap)
    )
    painter.drawPolyline([QPointF(x, y) for x, y in (*shaft.tolist(), tip + back)])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    corners = (tip, tip + back + side, tip + back - side)
    painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in corners]))


def paint_outline(painter: QPainter, box: QRectF) -> None:
    """Where something being dragged would land."""
    painter.setPen(QPen(QColor(theme.colors.accent), 1.2, _DASHED))
    painter.setBrush(faded(theme.colors.accent, 0.1))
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
    painter.setPen(QPen(QColor(edge), 1, _DASHED if node in drawing.dropped else _SOLID))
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
