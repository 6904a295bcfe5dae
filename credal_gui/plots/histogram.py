"""A column's values, stacked by class: a histogram with its cuts, or a bar for each level."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from credal_engine.core.arrays import Floats, Ints
from credal_gui.plots.canvas import CENTER, RIGHT, Canvas, dot, pen, small_font, write
from credal_gui.widgets.theme import class_color, theme

_LEGEND_LINES = 2


@dataclass(frozen=True, eq=False)
class Distribution:
    """`counts` is bars × groups. A group is a name and a class's position, or None for grey.

    Numbers have `edges`, one more than the bars, and `cuts`.
    """

    bars: tuple[str, ...]
    groups: tuple[tuple[str, int | None], ...]
    counts: Ints
    edges: Floats | None = None
    cuts: tuple[float, ...] = ()


def round_ticks(low: float, high: float, most: int, finest: float = 0.0) -> list[float]:
    rough = max((high - low) / max(most, 2), finest)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _color(position: int | None) -> QColor:
    return QColor(theme.colors.faint) if position is None else class_color(position)


class HistogramPlot(Canvas):
    def __init__(self) -> None:
        super().__init__("Histogram")
        self.setMinimumSize(200, 140)
        self.distribution: Distribution | None = None
        self._message = ""
        self._regions: list[tuple[QRectF, int]] = []

    def show_distribution(self, distribution: Distribution) -> None:
        self.distribution = distribution
        self.update()

    def show_message(self, message: str) -> None:
        self.distribution, self._message = None, message
        self.update()

    def describe(self, at: QPointF) -> str:
        bar = next((bar for box, bar in self._regions if box.contains(at)), None)
        if (shown := self.distribution) is None or bar is None or bar >= len(shown.bars):
            return ""
        counts = zip(shown.groups, shown.counts[bar].tolist(), strict=True)
        return "\n".join([shown.bars[bar], *(f"{name}: {n:,}" for (name, _), n in counts if n)])

    def draw(self, painter: QPainter) -> None:
        self._regions = []
        if (shown := self.distribution) is None:
            painter.setPen(QColor(theme.colors.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect(), flags, self._message)
            return
        painter.setFont(small_font(self.font()))
        area = QRectF(self.rect()).adjusted(0, self._draw_legend(painter, shown) + 4, 0, 0)
        if shown.edges is None:
            self._draw_levels(painter, shown, area)
        else:
            self._draw_bins(painter, shown, shown.edges, area)

    def _draw_legend(self, painter: QPainter, shown: Distribution) -> float:
        """Returns its height. Long names share the room that there is."""
        metrics = painter.fontMetrics()
        line = metrics.height() + 2
        widths = [metrics.horizontalAdvance(name) + 26 for name, _ in shown.groups]
        abreast = math.ceil(len(widths) / _LEGEND_LINES)
        if sum(widths) > self.width():
            abreast = min(abreast, max(self.width() // 96, 1))
            widths = [self.width() // abreast] * len(widths)
        x = y = 0
        for (name, position), width in zip(shown.groups, widths, strict=True):
            if x + width > self.width():
                x, y = 0, y + line
            dot(painter, QPointF(x + 5, y + line / 2), _color(position), 5)
            write(painter, QRectF(x + 14, y, width - 18, line), name, theme.colors.text)
            x += width
        return y + line

    def _draw_levels(self, painter: QPainter, shown: Distribution, area: QRectF) -> None:
        metrics, totals = painter.fontMetrics(), shown.counts.sum(axis=1)
        left = min(max(map(metrics.horizontalAdvance, shown.bars)) + 10, area.width() * 0.4)
        scale = (area.width() - left - metrics.horizontalAdvance(f"{totals.max():,}") - 8) / max(
            totals.max(), 1
        )
        step = min(area.height() / len(shown.bars), 36)
        for bar, name in enumerate(shown.bars):
            top = area.top() + bar * step
            self._regions.append((QRectF(0, top, area.width(), step), bar))
            write(painter, QRectF(0, top, left - 8, step), name, theme.colors.text, RIGHT)
            for start, count, color in _stack(shown, bar):
                box = QRectF(left + start * scale, top + step * 0.15, count * scale, step * 0.7)
                painter.fillRect(box, color)
            box = QRectF(left + totals[bar] * scale + 4, top, 100, step)
            write(painter, box, f"{totals[bar]:,}", theme.colors.muted)

    def _draw_bins(
        self, painter: QPainter, shown: Distribution, edges: Floats, area: QRectF
    ) -> None:
        metrics, colors = painter.fontMetrics(), theme.colors
        line, tallest = metrics.height(), max(int(shown.counts.sum(axis=1).max()), 1)
        plot = area.adjusted(metrics.horizontalAdvance(f"{tallest:,}") + 14, line, -20, -line - 2)
        scale = plot.height() / tallest

        def x_of(value: float) -> float:
            return float(np.interp(value, edges[[0, -1]], [plot.left(), plot.right()]))

        for tick in round_ticks(0, tallest, int(plot.height() // 28), finest=1):
            y = plot.bottom() - tick * scale
            painter.setPen(pen(colors.border, 0.6))
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            box = QRectF(0, y - line / 2, plot.left() - 6, line)
            write(painter, box, f"{tick:,.0f}", colors.muted, RIGHT)
        for bar in range(len(shown.bars)):
            left, width = x_of(edges[bar]), plot.width() / len(shown.bars)
            self._regions.append((QRectF(left, plot.top(), width, plot.height()), bar))
            for start, count, color in _stack(shown, bar):
                top = plot.bottom() - (start + count) * scale
                painter.fillRect(QRectF(left + 0.5, top, width - 1, count * scale), color)
        whole = bool((edges % 1 == 0.5).all())
        for tick in round_ticks(edges[0], edges[-1], int(plot.width() // 64), finest=float(whole)):
            box = QRectF(x_of(tick) - 45, plot.bottom() + 2, 90, line)
            write(painter, box, f"{tick:.10g}", colors.muted, CENTER)
        free_from = 0.0
        for cut in (cut for cut in shown.cuts if edges[0] <= cut <= edges[-1]):
            x, text = x_of(cut), f"{cut:.6g}"
            painter.setPen(pen(colors.text, 1.2, dashed=True))
            painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()))
            width = metrics.horizontalAdvance(text) + 6
            if x - width / 2 >= free_from:
                box = QRectF(x - width / 2, area.top() - 1, width, line)
                write(painter, box, text, colors.text, CENTER)
                free_from = box.right()


def _stack(shown: Distribution, bar: int) -> Iterator[tuple[int, int, QColor]]:
    """Where each group's piece of a bar starts, its count and its colour."""
    start = 0
    for (_, position), count in zip(shown.groups, shown.counts[bar].tolist(), strict=True):
        if count:
            yield start, count, _color(position)
        start += count
