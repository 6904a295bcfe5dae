"""Named horizontal bars, and a column's values as such bars or as a histogram."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QWheelEvent, qGray
from PySide6.QtWidgets import QStackedWidget

from credal_engine.core.arrays import Floats, Ints
from credal_engine.models.options.scale import round_ticks
from credal_gui.plots.chart import Chart, Key, Limits
from credal_gui.widgets.theme import Ink, color_of, faded, theme

_TALLEST_ROW = 40
_LEAST_NAMED = 50


@dataclass(frozen=True)
class Bar:
    name: str
    pieces: Sequence[tuple[float, Ink]]
    figure: str
    meaning: str = ""
    piece_names: Sequence[str] = ()
    """These names are written in the pieces that have room."""

    @classmethod
    def of(cls, name: str, share: float, meaning: str = "", figure: str = "") -> "Bar":
        return cls(name, [(share, "accent")], figure or f"{share:.1%}", meaning)

    @property
    def length(self) -> float:
        return sum(size for size, _ in self.pieces)


class BarChart(Chart):
    """The longest bar fills the width or, with `tracks`, a share of 1 does."""

    def __init__(self, name: str, tracks: bool = False) -> None:
        super().__init__(name)
        self.bars: Sequence[Bar] = ()
        self._tracks, self.label_font = tracks, self.font()
        self._boxes = pg.BarGraphItem(x0=[], width=[], y=[], height=1, pen=pg.mkPen(None))
        self.box.addItem(self._boxes)
        self.left.hide()
        self.bottom.hide()
        self.box.invertY()
        self.box.setMouseEnabled(x=False)

    def show_bars(self, bars: Sequence[Bar], if_none: str = "") -> None:
        self.bars = bars
        self.redraw(None if bars else if_none)

    def draw(self) -> None:
        boxes = []
        for row, bar in enumerate(self.bars):
            if self._tracks:
                boxes.append((0.0, 1.0, row, faded(theme.colors.border, 0.5)))
            start = 0.0
            for size, ink in bar.pieces:
                boxes.append((start, size, row, color_of(ink)))
                start += size
        starts, sizes, rows, brushes = zip(*boxes, strict=True)
        height = 0.55 if self._tracks else 0.72
        self._boxes.setOpts(x0=starts, width=sizes, y=rows, height=height, brushes=brushes)

    def arrange(self, area: QRectF) -> None:
        bars, line = self.bars, QFontMetrics(self.label_font).height()
        left = min(max(self.width_of(bar.name) for bar in bars) + 18, area.width() * 0.4)
        right = min(max(self.width_of(bar.figure) for bar in bars) + 14, area.width() * 0.4)
        area.adjust(left, 0, -right, -line * (len(bars) * line > area.height()))
        tallest = line + 10 if self._tracks else _TALLEST_ROW
        rows = max(min(len(bars), area.height() // line), area.height() / tallest, 1)
        longest = 1 if self._tracks else max(bar.length for bar in bars) or 1
        self.frame(area, (0, longest), (-0.5, rows - 0.5), max(len(bars), rows) - 0.5)

    def annotate(self, across: Limits, up: Limits) -> None:
        area, muted = self.box.geometry(), theme.colors.muted
        rows = range(max(math.ceil(up[0] + 0.3), 0), min(math.floor(up[1] + 0.7), len(self.bars)))
        for row in rows:
            bar, start = self.bars[row], 0.0
            at = self.point(min(1 if self._tracks else bar.length, across[1]), row) + QPointF(6, 0)
            name = self.fitted(bar.name, area.left() - 12)
            self.write(name, QPointF(area.left() - 8, at.y()), theme.colors.text, 1)
            self.write(self.fitted(bar.figure, self.width() - at.x()), at, muted)
            for name, (size, ink) in zip(bar.piece_names, bar.pieces, strict=False):
                at, start = self.point(start, row) + QPointF(4, 0), start + size
                if (room := self.point(min(start, across[1]), row).x() - at.x()) > _LEAST_NAMED:
                    color = "black" if qGray(color_of(ink).rgb()) > 120 else "white"
                    self.write(self.fitted(name, room - 4), at, color)
        if hidden := len(self.bars) - len(rows):
            at = QPointF(area.left(), (area.bottom() + self.height()) / 2)
            self.write(f"Drag to see {hidden:,} more", at, muted)

    def describe(self, at: QPointF) -> str:
        if not 0 <= (row := round(at.y())) < min(len(self.bars), self.box.viewRange()[1][1]):
            return ""
        return f"{self.bars[row].name}: {self.bars[row].figure}\n{self.bars[row].meaning}".strip()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom about zero, so that the bars' lengths can still be compared."""
        self.box.setXRange(0, self.box.viewRange()[0][1] * 0.998 ** event.angleDelta().y())


@dataclass(frozen=True, eq=False)
class Distribution:
    """A distribution has `counts` by bar and group. Numbers also have `edges` and `cuts`."""

    bars: tuple[str, ...]
    groups: tuple[tuple[str, Ink], ...]
    counts: Ints
    edges: Floats | None = None
    cuts: tuple[float, ...] = ()
    dated: bool = False
    """Whether each bar is named by its first day, which the axis then shows."""

    def bar(self, place: int) -> Bar:
        counts = list(zip(self.groups, self.counts[place].tolist(), strict=True))
        parts = "\n".join(f"{name}: {n:,}" for (name, _), n in counts if n)
        pieces = [(n, ink) for (_, ink), n in counts]
        return Bar(self.bars[place], pieces, f"{self.counts[place].sum():,}", parts)


class Histogram(Chart):
    def show_bins(self, shown: Distribution, edges: Floats) -> None:
        self._shown, self._edges = shown, edges
        self.box.setMouseEnabled(y=False)
        self.left.setGrid(255)
        self.redraw()

    def draw(self) -> None:
        self.box.clear()
        shown, colors = self._shown, theme.colors
        sides, tops = {"x0": self._edges[:-1], "x1": self._edges[1:]}, shown.counts.cumsum(axis=1).T
        for (_, ink), counts, top in zip(shown.groups, shown.counts.T, tops, strict=True):
            look = {"brush": color_of(ink), "pen": pg.mkPen(None)}
            self.box.addItem(pg.BarGraphItem(y1=top, height=counts, **sides, **look))
        gaps = {"brush": pg.mkBrush(None), "pen": colors.surface}
        self.box.addItem(pg.BarGraphItem(height=tops[-1], **sides, **gaps))
        for cut in shown.cuts:
            pen = pg.mkPen(colors.text, width=1.2, style=Qt.PenStyle.DashLine)
            self.box.addItem(pg.InfiniteLine(cut, pen=pen))

    def arrange(self, area: QRectF) -> None:
        line, tallest = self.fontMetrics().height(), int(self._shown.counts.sum(axis=1).max())
        area.adjust(self.width_of(f"{tallest:,}") + 14, line, -20, -line - 4)
        self.frame(area, (self._edges[0], self._edges[-1]), (0, max(tallest, 1)))

    def annotate(self, across: Limits, up: Limits) -> None:
        area, whole = self.box.geometry(), float((self._edges % 1 == 0.5).all())
        self.left.setTicks([round_ticks(up, area.height() // 28, "{:,.0f}", finest=1)])
        ticks = round_ticks(across, area.width() // 64, "{:.10g}", whole)
        if self._shown.dated:
            ticks = [*zip(self._edges.tolist(), self._shown.bars, strict=False)]
        self.bottom.setTicks([list(self.spaced(ticks))])
        for cut, text in self.spaced((cut, f"{cut:.6g}") for cut in self._shown.cuts):
            self.write(text, self.point(cut, up[1]) - QPointF(0, 8), theme.colors.text, 0.5)

    def describe(self, at: QPointF) -> str:
        if not self._edges[0] < at.x() < self._edges[-1]:
            return ""
        bar = self._shown.bar(int(np.searchsorted(self._edges[1:-1], at.x())))
        return f"{bar.name}: {bar.figure}\n{bar.meaning}".strip()


class DistributionPlot(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(200, 140)
        self.distribution: Distribution | None = None
        self.levels, self.bins = BarChart("Levels"), Histogram("Histogram")
        self.levels.label_font = self.bins.label_font
        self.addWidget(self.levels)
        self.addWidget(self.bins)

    def show_distribution(self, shown: Distribution) -> None:
        self.distribution = shown
        chart = self.levels if shown.edges is None else self.bins
        chart.legend = [Key(*group) for group in shown.groups]
        if shown.edges is None:
            self.levels.show_bars([shown.bar(place) for place in range(len(shown.bars))])
        else:
            self.bins.show_bins(shown, shown.edges)
        self.setCurrentWidget(chart)

    def show_message(self, message: str) -> None:
        self.distribution = None
        self.levels.show_bars([], message)
        self.setCurrentWidget(self.levels)
