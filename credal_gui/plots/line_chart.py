"""Lines on a shared scale from 0 to 1, with a marker that can be dragged along them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath, QPen

from credal_engine.core.arrays import Floats
from credal_gui.plots.canvas import CENTER, RIGHT, Canvas, dot, faded, pen, small_font, write
from credal_gui.widgets.theme import class_color, theme

_DASHES = ((), (4, 2), (1, 2), (7, 2), (4, 2, 1, 2))
_SAMPLE_WIDTH = 26


@dataclass(frozen=True, eq=False)
class Line:
    """`heights` is NaN where the line has a gap; `texts` names each height for the tooltip."""

    label: str
    help: str
    heights: Floats
    texts: Sequence[str]


@dataclass(frozen=True, eq=False)
class Axis:
    """Positions run from 0 to 1 across the plot. `names` has one entry for each of `points`."""

    title: str
    points: Floats
    names: Sequence[str]
    ticks: Sequence[tuple[float, str]]


def share_ticks(low: float, high: float) -> list[float]:
    """Round shares that enclose a range."""
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if high - low <= 5 * step + 1e-9)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    if first == last:
        first, last = (first - 1, last) if first else (0, 1)
    return [number * step for number in range(first, last + 1)]


class LineChart(Canvas):
    dragged = Signal(float)

    def __init__(self, name: str, draggable: bool = False, dotted: bool = False) -> None:
        super().__init__(name)
        self._draggable, self._dotted = draggable, dotted
        self.axis = Axis("", np.zeros(0), (), ())
        self.lines: Sequence[Line] = ()
        self.marker: tuple[float, str] | None = None
        self._levels = [0.0, 1.0]
        self.setMinimumSize(240, 170)
        if draggable:
            self.setCursor(Qt.CursorShape.SizeHorCursor)

    def show_lines(self, axis: Axis, lines: Sequence[Line]) -> None:
        self.axis, self.lines = axis, lines
        heights = np.concatenate([line.heights for line in lines])
        heights = heights[~np.isnan(heights)]
        self._levels = share_ticks(*((heights.min(), heights.max()) if len(heights) else (0, 1)))
        self.update()

    def show_marker(self, position: float, text: str) -> None:
        self.marker = (position, text)
        self.update()

    def frame(self) -> QRectF:
        line, legend = self.fontMetrics().height(), self._legend()
        top = (legend[-1].bottom() if legend else 0) + line + 8
        left = self.fontMetrics().horizontalAdvance("100%") + 14
        return QRectF(left, top, self.width() - left - 22, self.height() - top - 2 * line - 12)

    def point(self, position: float, height: float) -> QPointF:
        return self._point(self.frame(), position, height)

    def draw(self, painter: QPainter) -> None:
        if not self.lines:
            return
        frame = self.frame()
        for number, (line, box) in enumerate(zip(self.lines, self._legend(), strict=True)):
            painter.setPen(_line_pen(number))
            middle = QPointF(box.left(), box.center().y())
            painter.drawLine(middle, middle + QPointF(_SAMPLE_WIDTH, 0))
            write(painter, box.adjusted(_SAMPLE_WIDTH + 6, 0, 0, 0), line.label, theme.colors.text)
        painter.setFont(small_font(self.font()))
        self._draw_axes(painter, frame)
        for number, line in enumerate(self.lines):
            self._draw_line(painter, frame, number, line)
        if self.marker:
            self._draw_marker(painter, frame, *self.marker)

    def describe(self, at: QPointF) -> str:
        for line, box in zip(self.lines, self._legend(), strict=True):
            if box.contains(at):
                return line.help
        if not self.lines:
            return ""
        near = int(np.abs(self.axis.points - self._position(at)).argmin())
        figures = (f"{line.label}: {line.texts[near]}" for line in self.lines)
        return "\n".join((self.axis.names[near], *figures))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().y() > self.frame().top() - self.fontMetrics().height() - 4:
            self.mouseMoveEvent(event)
        else:
            event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._draggable and event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(self._position(event.position()))

    def _position(self, at: QPointF) -> float:
        frame = self.frame()
        return min(max((at.x() - frame.left()) / frame.width(), 0), 1)

    def _point(self, frame: QRectF, position: float, height: float) -> QPointF:
        low, high = self._levels[0], self._levels[-1]
        rise = (height - low) / (high - low) * frame.height()
        return QPointF(frame.left() + position * frame.width(), frame.bottom() - rise)

    def _legend(self) -> list[QRectF]:
        metrics = self.fontMetrics()
        boxes: list[QRectF] = []
        x, y = 12, 8
        for line in self.lines:
            width = _SAMPLE_WIDTH + metrics.horizontalAdvance(line.label) + 10
            if boxes and x + width > self.width():
                x, y = 12, y + metrics.height() + 2
            boxes.append(QRectF(x, y, width, metrics.height()))
            x += width + 14
        return boxes

    def _draw_axes(self, painter: QPainter, frame: QRectF) -> None:
        colors, line = theme.colors, self.fontMetrics().height()
        for level in self._levels:
            start = self._point(frame, 0, level)
            painter.setPen(pen(faded(colors.border, 0.7)))
            painter.drawLine(start, self._point(frame, 1, level))
            box = QRectF(0, start.y() - line / 2, frame.left() - 8, line)
            write(painter, box, f"{level:.0%}", colors.muted, RIGHT)
        free = -math.inf
        for position, text in self.axis.ticks:
            foot = self._point(frame, position, self._levels[0])
            half = painter.fontMetrics().horizontalAdvance(text) / 2 + 4
            if foot.x() - half >= free:
                free = foot.x() + half
                painter.setPen(pen(colors.faint))
                painter.drawLine(foot, foot + QPointF(0, 4))
                box = QRectF(foot.x() - half, foot.y() + 4, 2 * half, line)
                write(painter, box, text, colors.muted, CENTER)
        box = QRectF(frame.left(), frame.bottom() + line + 5, frame.width(), line)
        write(painter, box, self.axis.title, colors.muted, CENTER)

    def _draw_line(self, painter: QPainter, frame: QRectF, number: int, line: Line) -> None:
        path, joined, points = QPainterPath(), False, []
        for position, height in zip(self.axis.points, line.heights, strict=True):
            if defined := not math.isnan(height):
                points.append(self._point(frame, position, height))
                (path.lineTo if joined else path.moveTo)(points[-1])
            joined = defined
        painter.strokePath(path, _line_pen(number))
        for point in points if self._dotted else ():
            dot(painter, point, class_color(number))

    def _draw_marker(self, painter: QPainter, frame: QRectF, position: float, text: str) -> None:
        colors, line = theme.colors, self.fontMetrics().height()
        x = frame.left() + position * frame.width()
        painter.setPen(pen(colors.accent, 2 if self._draggable else 1, not self._draggable))
        painter.drawLine(QPointF(x, frame.top() - 3), QPointF(x, frame.bottom()))
        width = painter.fontMetrics().horizontalAdvance(text) + 14
        left = min(max(x - width / 2, 2), self.width() - width - 2)
        box = QRectF(left, frame.top() - line - 4, width, line + 1)
        if self._draggable:
            painter.setBrush(faded(colors.accent, 1))
            painter.drawRoundedRect(box, 4, 4)
        write(painter, box, text, colors.surface if self._draggable else colors.accent, CENTER)


def _line_pen(number: int) -> QPen:
    stroke = pen(class_color(number), 2)
    stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashes := _DASHES[number % len(_DASHES)]:
        stroke.setDashPattern(dashes)
    return stroke
