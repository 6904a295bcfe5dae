"""A few labelled bars, each a share from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QPainter

from credal_gui.plots.canvas import RIGHT, Canvas, faded, write
from credal_gui.widgets.theme import theme

_MARGIN = 12


@dataclass(frozen=True)
class Bar:
    label: str
    share: float | None
    text: str
    help: str


class BarChart(Canvas):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.bars: Sequence[Bar] = ()

    def show_bars(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self.setMinimumHeight(round(self._row(len(bars)).top()) + _MARGIN // 2)
        self.update()

    def draw(self, painter: QPainter) -> None:
        colors, metrics = theme.colors, self.fontMetrics()
        labels = max((metrics.horizontalAdvance(bar.label) for bar in self.bars), default=0) + 12
        texts = max((metrics.horizontalAdvance(bar.text) for bar in self.bars), default=0) + 12
        for place, bar in enumerate(self.bars):
            row = self._row(place)
            write(painter, row, bar.label, colors.text)
            write(painter, row, bar.text, colors.text, RIGHT)
            track = row.adjusted(labels, 6, -texts, -6)
            if track.width() > 0:
                painter.fillRect(track, faded(colors.border, 0.5))
                track.setWidth(track.width() * (bar.share or 0))
                painter.fillRect(track, faded(colors.accent, 1))
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        write(painter, self._row(-1), self.accessibleName(), colors.text)

    def describe(self, at: QPointF) -> str:
        return next((b.help for i, b in enumerate(self.bars) if self._row(i).contains(at)), "")

    def _row(self, place: int) -> QRectF:
        height = self.fontMetrics().height() + 10
        return QRectF(_MARGIN, 4 + (place + 1) * height, self.width() - 2 * _MARGIN, height)
