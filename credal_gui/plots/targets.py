"""One line for each target of a row: its answer or abstention, and a range of probability."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from credal_gui.plots.canvas import CENTER, RIGHT, Canvas, dot, faded, pen, small_font, write
from credal_gui.plots.intervals import ClassRange, probability_text, range_text
from credal_gui.widgets.theme import theme

_MARKS = {None: "→", True: "✓", False: "✗"}
_GAP = 12


@dataclass(frozen=True)
class TargetLine:
    """`covered`: whether `kept` holds the truth, if that is known. `shown` is the bar's class."""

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
        """An abstention among more classes than fit gives their number."""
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
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(colors.warning if line.answer is None else colors.accent, 0.8))
        painter.drawRoundedRect(QRectF(at(shown.lower, -5), at(shown.upper, 5)), 2, 2)
        dot(painter, at(shown.estimate), colors.text, 3.5)
        painter.setFont(small_font(self.font()))
        before = QRectF(6, track.top(), track.left() - _GAP, track.height())
        after = QRectF(track.topRight(), QPointF(self.width() - 6, track.bottom()))
        bounds = "" if self._precise else f" ({range_text(shown.lower, shown.upper)})"
        write(painter, before, f"P({shown.name})", colors.muted)
        write(painter, after, probability_text(shown.estimate) + bounds, colors.muted, RIGHT)
