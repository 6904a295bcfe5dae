"""A bar for each feature's contribution towards one class or the other."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from credal_engine.models.contributions import Contribution, Contributions
from credal_engine.tables.text import count_text
from credal_gui.plots.canvas import CENTER, RIGHT, Canvas, dot, faded, pen, small_font, write
from credal_gui.plots.ratio_axis import LN10, ratio_text
from credal_gui.widgets.theme import class_color, theme


def contribution_text(contribution: Contribution, exact: bool) -> str:
    if math.isnan(contribution.estimate):
        return "no data"
    if not exact:
        return f"{100 * contribution.estimate:+.1f} points".replace("-", "−")
    text = f"×{ratio_text(contribution.estimate / LN10)}"
    if contribution.bounds is None:
        return text
    low, high = (ratio_text(end / LN10) for end in contribution.bounds)
    return f"{text}  ({low} to {high})"


def _counts_text(contribution: Contribution) -> str:
    if (counts := contribution.support) is None:
        return ""
    shares = zip(counts.hits, counts.totals, strict=True)
    return " against ".join(f"{count_text(hits)}/{count_text(total)}" for hits, total in shares)


class ContributionPlot(Canvas):
    def __init__(self) -> None:
        super().__init__("Contributions")
        self.lines: tuple[Contribution, ...] = ()
        self._exact = True
        self._names, self._positions = ("", ""), (0, 1)
        self._reach = 1.0

    def show_why(
        self, why: Contributions, names: tuple[str, str], positions: tuple[int, int]
    ) -> None:
        self.lines, self._exact = (why.total, *why.lines), why.exact
        self._names, self._positions = names, positions
        # The scale ignores the bounds, so that it holds still while the slider moves.
        sizes = [
            abs(contribution.estimate)
            for contribution in self.lines
            if math.isfinite(contribution.estimate)
        ]
        largest = max(sizes, default=0.0)
        self._reach = 1.1 * largest + 1.2 if why.exact else 1.05 * largest + 0.01
        self.setFixedHeight(self._head + len(self.lines) * self._step)
        self.update()

    @property
    def _head(self) -> int:
        return self.fontMetrics().height() + 4

    @property
    def _step(self) -> int:
        return 2 * self.fontMetrics().height() + 4

    def describe(self, at: QPointF) -> str:
        line = int((at.y() - self._head) // self._step)
        if not 0 <= line < len(self.lines):
            return ""
        contribution, (first, second) = self.lines[line], self._names
        parts = [
            contribution.label,
            f"For {first} over {second}: {contribution_text(contribution, self._exact)}",
        ]
        if counts := contribution.support:
            parts += [
                f"{name}: {count_text(hits)} of {count_text(total)} training rows"
                for name, hits, total in zip(self._names, counts.hits, counts.totals, strict=True)
            ]
            if counts.given:
                parts.append(f"Counted among the rows with {' and '.join(counts.given)}.")
        return "\n".join(parts)

    def draw(self, painter: QPainter) -> None:
        left = self.width() * 0.5
        half = (self.width() - left - 4) / 2
        for side, (pattern, align) in enumerate(
            (("{} ›", RIGHT), ("‹ {}", Qt.AlignmentFlag.AlignLeft))
        ):
            name = painter.fontMetrics().elidedText(
                self._names[side], Qt.TextElideMode.ElideRight, int(half - 16)
            )
            box = QRectF(left + half * (1 - side), 0, half, self._head)
            write(painter, box, pattern.format(name), theme.colors.text, align)
        for line, contribution in enumerate(self.lines):
            box = QRectF(0, self._head + line * self._step, self.width(), self._step)
            if line == 0:
                painter.fillRect(box, faded(theme.colors.muted, 0.1))
            words = QRectF(4, box.top() + 2, left - 10, box.height() / 2 - 2)
            track = QRectF(left, words.top(), 2 * half, words.height())
            painter.setFont(self.font())
            # The value is at the end of the label, so a long one loses its middle.
            label, ink = contribution.label, theme.colors.text
            write(painter, words, label, ink, elide=Qt.TextElideMode.ElideMiddle)
            self._draw_bar(painter, contribution, track)
            painter.setFont(small_font(self.font()))
            down, muted = words.height(), theme.colors.muted
            write(painter, words.translated(0, down), _counts_text(contribution), muted)
            write(
                painter,
                track.translated(0, down),
                contribution_text(contribution, self._exact),
                muted,
                CENTER,
            )

    def _color(self, side: int) -> QColor:
        return class_color(self._positions[side])

    def _draw_bar(self, painter: QPainter, contribution: Contribution, track: QRectF) -> None:
        def at(value: float, down: float = 0) -> QPointF:
            share = float(np.clip(value / self._reach, -1, 1))
            return track.center() + QPointF(share * track.width() / 2, down)

        painter.setPen(pen(theme.colors.border))
        painter.drawLine(at(-math.inf), at(math.inf))
        painter.setPen(pen(theme.colors.muted))
        painter.drawLine(at(0, -8), at(0, 8))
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
