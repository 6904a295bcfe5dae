"""Bars for ranges of probability: one for each class of a row, or one for each of its targets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from credal_gui.plots.canvas import CENTER, RIGHT, Canvas, dot, fill, pen, small_font, write
from credal_gui.widgets.theme import class_color, faded, theme

_MARKS = {None: "→", True: "✓", False: "✗"}
_GAP = 12


@dataclass(frozen=True)
class ClassRange:
    """This is one class's range. Its `position` among all classes sets its colour."""

    name: str
    position: int
    estimate: float
    lower: float
    upper: float
    kept: bool


def probability_text(value: float) -> str:
    """Write a probability to two places, but never as 0 or 1 unless it is that."""
    if 0 < value < 0.005:
        return "<0.01"
    return ">0.99" if 0.995 <= value < 1 else f"{value:.2f}"


def range_text(lower: float, upper: float) -> str:
    """Write a range rounded outwards, so that the text still holds the range."""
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
        fill(painter, faded(color, 0.85 if shown.kept else 0.4))
        bar = QRectF(track.left() + start * track.width(), middle - 5, length, 10)
        painter.drawRoundedRect(bar, 2, 2)
        dot(painter, QPointF(track.left() + shown.estimate * track.width(), middle), ink, 3.5)
        numbers = QRectF(track.right() + 12, top, self.width() - track.right() - 12, step)
        write(painter, numbers, probability_text(shown.estimate), ink)
        if not self._precise:
            write(painter, numbers, range_text(shown.lower, shown.upper), ink, RIGHT)


@dataclass(frozen=True)
class TargetLine:
    """A line is `covered` if `kept` holds the truth, where known. Its bar is for `shown`."""

    name: str
    kept: tuple[str, ...]
    covered: bool | None
    shown: ClassRange

    @property
    def answer(self) -> str | None:
        return self.kept[0] if len(self.kept) == 1 else None


class TargetPlot(Canvas):
    opened = Signal(int)

    def __init__(self) -> None:
        super().__init__("Targets")
        self.lines: Sequence[TargetLine] = ()
        self._precise = False
        self._current = 0
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_lines(self, lines: Sequence[TargetLine], precise: bool) -> None:
        self.lines, self._precise = lines, precise
        self._current = min(self._current, len(lines) - 1)
        self.setFixedHeight(len(lines) * self._step + self.fontMetrics().height())
        self.update()

    @property
    def _step(self) -> int:
        return 2 * self.fontMetrics().height() + 6

    def box(self, line: int) -> QRectF:
        return QRectF(0, line * self._step, self.width(), self._step - 2)

    def _line_at(self, at: QPointF) -> int | None:
        line = int(at.y() // self._step)
        return line if 0 <= line < len(self.lines) else None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        line = self._line_at(event.position())
        if line is not None and event.button() == Qt.MouseButton.LeftButton:
            self._current = line
            self.opened.emit(line)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._current = (self._current + step) % len(self.lines)
            self.update()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.opened.emit(self._current)
        else:
            super().keyPressEvent(event)

    def describe(self, at: QPointF) -> str:
        if (place := self._line_at(at)) is None:
            return ""
        line = self.lines[place]
        verdict = "Answer" if line.answer is not None else "Abstains between"
        truth = {None: "", True: "\nThis holds the truth.", False: "\nThis misses the truth."}
        bar = f"The bar is the probability of {line.shown.name}."
        return f"{line.name}\n{verdict}: {', '.join(line.kept)}\n{bar}{truth[line.covered]}"

    def draw(self, painter: QPainter) -> None:
        left, width = self.width() * 0.29, self.width() * 0.38
        for place, line in enumerate(self.lines):
            box = self.box(place)
            focused = self.hasFocus() and place == self._current
            painter.setPen(pen(theme.colors.accent) if focused else Qt.PenStyle.NoPen)
            tint = faded(theme.colors.warning, 0.13) if line.answer is None else None
            painter.setBrush(tint or faded(theme.colors.muted, 0.06))
            painter.drawRoundedRect(box, 4, 4)
            upper = QRectF(6, box.top() + 2, box.width() - 12, box.height() / 2 - 2)
            self._draw_words(painter, line, upper)
            self._draw_bar(painter, line, QRectF(left, upper.bottom(), width, upper.height()))
        for tick in (0, 0.5, 1):
            top = len(self.lines) * self._step
            box = QRectF(left + tick * width - 20, top, 40, self.height() - top)
            write(painter, box, f"{tick:g}", theme.colors.muted, CENTER)

    def _answer_text(self, line: TargetLine, room: float) -> str:
        """Write a line's answer. An abstention among more classes than fit gives their number."""
        if line.answer is not None:
            return f"{_MARKS[line.covered]} {line.answer}"
        named = f"? Abstains: {' or '.join(line.kept)}"
        fits = self.fontMetrics().horizontalAdvance(named) <= room
        return named if fits else f"? Abstains among {len(line.kept):,}"

    def _draw_words(self, painter: QPainter, line: TargetLine, box: QRectF) -> None:
        colors, metrics = theme.colors, self.fontMetrics()
        painter.setFont(self.font())
        room = box.width() - min(metrics.horizontalAdvance(line.name), 0.4 * box.width()) - _GAP
        text = self._answer_text(line, room)
        width = min(metrics.horizontalAdvance(text) + 2, room + 2)
        inks = {None: colors.text, True: colors.success, False: colors.danger}
        ink = colors.warning if line.answer is None else inks[line.covered]
        write(painter, box.adjusted(0, 0, 4 - width - _GAP, 0), line.name, colors.text)
        write(painter, box.adjusted(box.width() - width, 0, 0, 0), text, ink, RIGHT)

    def _draw_bar(self, painter: QPainter, line: TargetLine, track: QRectF) -> None:
        colors, shown, middle = theme.colors, line.shown, track.center().y()

        def at(probability: float, down: float = 0) -> QPointF:
            return QPointF(track.left() + probability * track.width(), middle + down)

        painter.setPen(pen(colors.faint))
        painter.drawLine(at(0), at(1))
        for tick in (0, 0.5, 1):
            painter.drawLine(at(tick, -6), at(tick, 6))
        fill(painter, faded(colors.warning if line.answer is None else colors.accent, 0.8))
        painter.drawRoundedRect(QRectF(at(shown.lower, -5), at(shown.upper, 5)), 2, 2)
        dot(painter, at(shown.estimate), colors.text, 3.5)
        painter.setFont(small_font(self.font()))
        before = QRectF(6, track.top(), track.left() - _GAP, track.height())
        after = QRectF(track.topRight(), QPointF(self.width() - 6, track.bottom()))
        bounds = "" if self._precise else f" ({range_text(shown.lower, shown.upper)})"
        write(painter, before, f"P({shown.name})", colors.muted)
        write(painter, after, probability_text(shown.estimate) + bounds, colors.muted, RIGHT)
