"""A column's values, stacked by class: a histogram with its cuts, or a bar for each level."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtWidgets import QStackedWidget

from credal_engine.core.arrays import Floats, Ints
from credal_gui.plots.bar_chart import Bar, BarChart
from credal_gui.plots.chart import Chart, Ink, Key, Span, color_of, round_ticks
from credal_gui.widgets.theme import theme


@dataclass(frozen=True, eq=False)
class Distribution:
    """`counts` is bars × groups. Numbers have `edges`, one more than the bars, and `cuts`."""

    bars: tuple[str, ...]
    groups: tuple[tuple[str, Ink], ...]
    counts: Ints
    edges: Floats | None = None
    cuts: tuple[float, ...] = ()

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

    def annotate(self, across: Span, up: Span) -> None:
        area, whole = self.box.geometry(), float((self._edges % 1 == 0.5).all())
        self.left.setTicks([round_ticks(up, area.height() // 28, "{:,.0f}", finest=1)])
        ticks = round_ticks(across, area.width() // 64, "{:.10g}", whole)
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
