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
        colors, line = theme.colors, painter.fontMetrics().height() + 2
        side = min(self.width() - 16, (self.height() - 2 * line - 2) / math.sin(math.pi / 3))
        height, middle = side * math.sin(math.pi / 3), self.width() / 2
        top = line + 1
        base = top + height
        tips = np.array([[middle, top], [middle - side / 2, base], [middle + side / 2, base]])

        def place(distribution: Floats) -> QPointF:
            return QPointF(*(distribution @ tips))

        draw_triangle(painter, tips)
        reach = min(middle, side / 2 + 40)
        boxes = (
            (QRectF(0, top - line - 1, self.width(), line), CENTER),
            (QRectF(middle - reach, base + 2, reach - 4, line), LEFT),
            (QRectF(middle + 4, base + 2, reach - 4, line), RIGHT),
        )
        for shown, tip, (box, align) in zip(self._ranges, np.eye(3), boxes, strict=True):
            dot(painter, place(tip), class_color(shown.position))
            write(painter, box, shown.name, colors.text, align)
        lower, upper, estimate = np.array([(r.lower, r.upper, r.estimate) for r in self._ranges]).T
        painter.setPen(pen(colors.accent, 2))
        painter.setBrush(faded(colors.accent, 0.3))
        painter.drawPolygon(QPolygonF([place(corner) for corner in corners(lower, upper)]))
        dot(painter, place(estimate), colors.text, 3)


def draw_triangle(painter: QPainter, tips: Floats) -> None:
    """With dashed lines where the two leading classes tie."""
    colors = theme.colors
    painter.setPen(pen(faded(colors.muted, 0.6)))
    painter.setBrush(QColor(colors.raised))
    painter.drawPolygon(QPolygonF([QPointF(*tip) for tip in tips]))
    painter.setPen(pen(faded(colors.muted, 0.5), dashed=True))
    for tie in (1 - np.eye(3)) / 2:
        painter.drawLine(QPointF(*tips.mean(axis=0)), QPointF(*(tie @ tips)))
