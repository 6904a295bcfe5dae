"""A bar for each class's range of probability, with the precise estimate marked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from credal_gui.plots.canvas import CENTER, RIGHT, Canvas, dot, faded, pen, small_font, write
from credal_gui.widgets.theme import class_color, theme


@dataclass(frozen=True)
class ClassRange:
    """`position` is the class's place among all classes, which sets its colour."""

    name: str
    position: int
    estimate: float
    lower: float
    upper: float
    kept: bool


def probability_text(value: float) -> str:
    """Never 0 or 1 for a value that is not."""
    if 0 < value < 0.005:
        return "<0.01"
    return ">0.99" if 0.995 <= value < 1 else f"{value:.2f}"


def range_text(lower: float, upper: float) -> str:
    """Rounded outwards, so that the text still holds the range."""
    return f"{math.floor(lower * 100 + 1e-9) / 100:.2f}–{math.ceil(upper * 100 - 1e-9) / 100:.2f}"


class IntervalPlot(Canvas):
    def __init__(self) -> None:
        super().__init__("Probability intervals")
        self.ranges: Sequence[ClassRange] = ()
        self._precise = False

    def show_ranges(self, ranges: Sequence[ClassRange], precise: bool) -> None:
        self.ranges, self._precise = ranges, precise
        self.setFixedHeight(len(ranges) * self._step + self.fontMetrics().height())
        self.update()

    @property
    def _step(self) -> int:
        return self.fontMetrics().height() + 4

    def describe(self, at: QPointF) -> str:
        line = int(at.y() // self._step)
        if not 0 <= line < len(self.ranges):
            return ""
        shown = self.ranges[line]
        bounds = "" if self._precise else f", between {shown.lower:.4g} and {shown.upper:.4g}"
        verdict = "In the predicted set." if shown.kept else "Ruled out."
        return f"{shown.name}\nProbability {shown.estimate:.4g}{bounds}\n{verdict}"

    def draw(self, painter: QPainter) -> None:
        if not self.ranges:
            return
        metrics = painter.fontMetrics()
        longest = max(metrics.horizontalAdvance(shown.name) for shown in self.ranges)
        left = min(longest + 30, self.width() * 0.38)
        numbers = metrics.horizontalAdvance(">0.99" if self._precise else ">0.99    0.99–0.99")
        track = QRectF(left, 0, self.width() - left - numbers - 14, len(self.ranges) * self._step)
        painter.setFont(small_font(self.font()))
        for tick in (0, 0.5, 1):
            x = track.left() + tick * track.width()
            painter.setPen(pen(theme.colors.border))
            painter.drawLine(QPointF(x, 0), QPointF(x, track.bottom()))
            box = QRectF(x - 20, track.bottom(), 40, metrics.height())
            write(painter, box, f"{tick:g}", theme.colors.muted, CENTER)
        if not self._precise:
            box = QRectF(track.right() + 12, track.bottom(), numbers + 2, metrics.height())
            write(painter, box, "estimate", theme.colors.muted)
            write(painter, box, "range", theme.colors.muted, RIGHT)
        painter.setFont(self.font())
        for line, shown in enumerate(self.ranges):
            self._draw_range(painter, shown, QRectF(left, line * self._step, track.width(), 0))

    def _draw_range(self, painter: QPainter, shown: ClassRange, track: QRectF) -> None:
        color, step, top = class_color(shown.position), self._step, track.top()
        ink = theme.colors.text if shown.kept else theme.colors.muted
        middle = top + step / 2
        # A filled marker for a class that stays, a hollow one for a class that is ruled out.
        painter.setPen(pen(color, 1.5))
        painter.setBrush(color if shown.kept else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(5, middle), 3.5, 3.5)
        write(painter, QRectF(15, top, track.left() - 21, step), shown.name, ink)
        start = 0.0 if self._precise else shown.lower
        length = max((shown.upper - start) * track.width(), 1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(color, 0.85 if shown.kept else 0.4))
        bar = QRectF(track.left() + start * track.width(), middle - 5, length, 10)
        painter.drawRoundedRect(bar, 2, 2)
        dot(painter, QPointF(track.left() + shown.estimate * track.width(), middle), ink, 3.5)
        numbers = QRectF(track.right() + 12, top, self.width() - track.right() - 12, step)
        write(painter, numbers, probability_text(shown.estimate), ink)
        if not self._precise:
            write(painter, numbers, range_text(shown.lower, shown.upper), ink, RIGHT)
