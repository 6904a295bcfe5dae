"""A bar for each feature's contribution towards one class or the other."""

import math
from bisect import bisect
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QResizeEvent

from credal_engine.analysis.explaining.sentence import spoken, times_text
from credal_engine.data.text import count_text
from credal_engine.models.contributions import Contribution, Contributions
from credal_gui.plots.canvas import LEFT, RIGHT, Canvas, dot, pen, small_font, write
from credal_gui.widgets.theme import class_color, faded, theme

_PAD, _TRACK = 4, 14
_LARGEST_LOG = 50


def contribution_text(contribution: Contribution, names: tuple[str, str]) -> str:
    """Said of the class that it favours, so that no figure is negative or a fraction."""

    def times(log_ratio: float) -> str:
        return times_text(math.exp(min(log_ratio, _LARGEST_LOG)))

    if math.isnan(push := contribution.estimate):
        return "no data"
    favoured = spoken(names[push < 0])
    if times(abs(push)) == "1":
        return "no push either way"
    text = f"{times(abs(push))} times for {favoured}"
    if contribution.bounds is None or np.isnan(contribution.bounds).any():
        return text
    low, high = sorted(end * math.copysign(1, push) for end in contribution.bounds)
    if low >= 0 and times(low) == times(high):
        return text
    return f"{text} ({'could go either way' if low < 0 else f'{times(low)} to {times(high)}'})"


class ContributionPlot(Canvas):
    """The first class is on the right. A long label takes more lines, and is never cut."""

    def __init__(self) -> None:
        super().__init__("Contributions")
        self.lines: tuple[Contribution, ...] = ()
        self.names, self._positions = ("", ""), (0, 1)
        self._reach = 1.0
        self._tops = [0]

    def show_why(
        self, why: Contributions, names: tuple[str, str], positions: tuple[int, int]
    ) -> None:
        self.lines = why.total, *why.lines
        self.names, self._positions = names, positions
        # The scale ignores the bounds, so that it holds still while the slider moves.
        sizes = [
            abs(contribution.estimate)
            for contribution in self.lines
            if math.isfinite(contribution.estimate)
        ]
        largest = max(sizes, default=0.0)
        self._reach = 1.1 * largest + 1.2 * why.exact + 0.1
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        line = self.fontMetrics().height()
        heights = (self._label(each)[0].height() + _TRACK + line + 2 * _PAD for each in self.lines)
        self._tops = list(accumulate(heights, initial=line + _PAD))
        self.setFixedHeight(self._tops[-1])
        self.update()

    def _label(self, contribution: Contribution) -> tuple[QRect, Qt.TextFlag]:
        """The room that it takes, and how it wraps: between words, unless one is too long."""
        room = QRect(_PAD, 0, max(self.width() - 2 * _PAD, 1), 0)
        for wrap in (Qt.TextFlag.TextWordWrap, Qt.TextFlag.TextWrapAnywhere):
            needed = self.fontMetrics().boundingRect(room, wrap, contribution.label)
            if needed.width() <= room.width():
                break
        room.setHeight(needed.height())
        return room, wrap

    def describe(self, at: QPointF) -> str:
        line = bisect(self._tops, at.y()) - 1
        if not 0 <= line < len(self.lines):
            return ""
        contribution = self.lines[line]
        parts = [contribution.label, contribution_text(contribution, self.names)]
        if counts := contribution.support:
            parts += [
                f"{name}: {count_text(hits)} of {count_text(total)} training rows"
                for name, hits, total in zip(self.names, counts.hits, counts.totals, strict=True)
            ]
            if counts.given:
                parts.append(f"Counted among the rows with {' and '.join(counts.given)}.")
        return "\n".join(parts)

    def draw(self, painter: QPainter) -> None:
        width, line, ink = self.width() - 2 * _PAD, self.fontMetrics().height(), theme.colors.text
        for side, (pattern, align) in enumerate((("for {} ›", RIGHT), ("‹ for {}", LEFT))):
            box = QRectF(_PAD + width / 2 * (1 - side), 0, width / 2, line)
            text = pattern.format(spoken(self.names[side]))
            write(painter, box, text, ink, align, Qt.TextElideMode.ElideMiddle)
        for place, contribution in enumerate(self.lines):
            top, bottom = self._tops[place : place + 2]
            if place == 0:
                band = QRectF(0, top, self.width(), bottom - top - _PAD)
                painter.fillRect(band, faded(theme.colors.muted, 0.1))
            words, wrap = self._label(contribution)
            painter.setFont(self.font())
            painter.setPen(QColor(ink))
            painter.drawText(words.translated(0, top), wrap, contribution.label)
            track = QRectF(_PAD, top + words.height(), width, _TRACK)
            self._draw_bar(painter, contribution, track)
            painter.setFont(small_font(self.font()))
            text = contribution_text(contribution, self.names)
            box = QRectF(_PAD, track.bottom(), width, line)
            align = RIGHT if contribution.estimate > 0 else LEFT
            write(painter, box, text, theme.colors.muted, align, Qt.TextElideMode.ElideMiddle)

    def _color(self, side: int) -> QColor:
        return class_color(self._positions[side])

    def _draw_bar(self, painter: QPainter, contribution: Contribution, track: QRectF) -> None:
        def at(value: float, down: float = 0) -> QPointF:
            share = float(np.clip(value / self._reach, -1, 1))
            return track.center() + QPointF(share * track.width() / 2, down)

        painter.setPen(pen(theme.colors.border))
        painter.drawLine(at(-math.inf), at(math.inf))
        painter.setPen(pen(theme.colors.muted))
        painter.drawLine(at(0, -7), at(0, 7))
        low, high = contribution.bounds or sorted((0, contribution.estimate))
        if not (math.isnan(low) or math.isnan(high)):
            # Each side of the middle has the colour of the class that it favours.
            fill = QLinearGradient(at(0) - QPointF(0.5, 0), at(0) + QPointF(0.5, 0))
            fill.setStops([(0.0, self._color(1)), (1.0, self._color(0))])
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(fill)
            painter.drawRoundedRect(QRectF(at(low, -5), at(high, 5)), 2, 2)
        if not math.isnan(contribution.estimate):
            dot(painter, at(contribution.estimate), theme.colors.text, 3.5)
