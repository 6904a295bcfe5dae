"""Named horizontal bars, each whole or stacked from pieces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetrics, QWheelEvent, qGray

from credal_gui.plots.canvas import faded
from credal_gui.plots.chart import Chart, Ink, Span, color_of
from credal_gui.widgets.theme import theme

_TALLEST_ROW = 40
_LEAST_NAMED = 50


@dataclass(frozen=True)
class Bar:
    name: str
    pieces: Sequence[tuple[float, Ink]]
    figure: str
    meaning: str = ""
    piece_names: Sequence[str] = ()
    """Written in the pieces that have room."""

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

    def annotate(self, across: Span, up: Span) -> None:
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
        """Bars zoom about zero, so that their lengths can still be compared."""
        self.box.setXRange(0, self.box.viewRange()[0][1] * 0.998 ** event.angleDelta().y())
