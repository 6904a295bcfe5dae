"""The triangle of all distributions over three classes, and the part that the intervals allow."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from credal_engine.core.arrays import Floats
from credal_gui.plots.canvas import CENTER, LEFT, RIGHT, Canvas, dot, faded, pen, small_font, write
from credal_gui.plots.intervals import ClassRange
from credal_gui.widgets.theme import class_color, theme

# Neighbours differ by one swap, so the corners come out in order around the polygon.
_ORDERS = ((0, 1, 2), (1, 0, 2), (1, 2, 0), (2, 1, 0), (2, 0, 1), (0, 2, 1))


def corners(lower: Floats, upper: Floats) -> Floats:
    """The extreme distributions within three intervals."""
    points = np.tile(lower, (len(_ORDERS), 1))
    for point, order in zip(points, _ORDERS, strict=True):
        for each in order:
            point[each] = min(upper[each], point[each] + max(1 - point.sum(), 0))
    return points


class SimplexPlot(Canvas):
    def __init__(self) -> None:
        super().__init__("Simplex")
        self.setMinimumSize(120, 84)
        self._ranges: Sequence[ClassRange] = ()

    def show_ranges(self, ranges: Sequence[ClassRange]) -> None:
        self._ranges = sorted(ranges, key=lambda shown: shown.position)
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not self._ranges:
            return
        painter.setFont(small_font(self.font()))
        tips = triangle_tips(self)
        draw_triangle(painter, self.width(), tips, self._ranges)
        lower, upper, estimate = np.array([(r.lower, r.upper, r.estimate) for r in self._ranges]).T
        painter.setPen(pen(theme.colors.accent, 2))
        painter.setBrush(faded(theme.colors.accent, 0.3))
        painter.drawPolygon(polygon(corners(lower, upper) @ tips))
        dot(painter, QPointF(*(estimate @ tips)), theme.colors.text, 3)


def polygon(points: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def triangle_tips(plot: Canvas) -> Floats:
    """The largest triangle that leaves a line above and below for the names."""
    line, middle = plot.fontMetrics().height() + 2, plot.width() / 2
    half = min(middle - 8, (plot.height() - 2 * line) / math.sqrt(3))
    base = line + half * math.sqrt(3)
    return np.array([[middle, line], [middle - half, base], [middle + half, base]])


def draw_triangle(painter: QPainter, width: int, tips: Floats, named: Sequence[ClassRange]) -> None:
    """With a class at each tip, and dashed lines where the two leading classes tie."""
    colors, line = theme.colors, painter.fontMetrics().height() + 2
    painter.setPen(pen(faded(colors.muted, 0.6)))
    painter.setBrush(QColor(colors.raised))
    painter.drawPolygon(polygon(tips))
    painter.setPen(pen(faded(colors.muted, 0.5), dashed=True))
    for tie in (1 - np.eye(3)) / 2:
        painter.drawLine(QPointF(*tips.mean(axis=0)), QPointF(*(tie @ tips)))
    middle, base = width / 2, tips[1, 1] + 2
    reach = min(middle, middle - tips[1, 0] + 40)
    boxes = (
        (QRectF(0, 0, width, line - 2), CENTER),
        (QRectF(middle - reach, base, reach - 4, line), LEFT),
        (QRectF(middle + 4, base, reach - 4, line), RIGHT),
    )
    for shown, tip, (box, align) in zip(named, tips, boxes, strict=True):
        dot(painter, QPointF(*tip), class_color(shown.position))
        write(painter, box, shown.name, colors.text, align)
