"""Lines of shares, with a marker that can be dragged along them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPen
from PySide6.QtWidgets import QGraphicsItem

from credal_engine.core.arrays import Floats
from credal_engine.models.options.scale import round_ticks
from credal_gui.plots.chart import Chart, Key, Limits, Tick, line_pen
from credal_gui.widgets.theme import color_of, theme

_DASHES = ((), (4, 2), (1, 2), (7, 2), (4, 2, 1, 2))


@dataclass(frozen=True, eq=False)
class Line:
    """A line has `heights` (NaN at a gap), a text for each, and perhaps `bounds` around them."""

    label: str
    help: str
    heights: Floats
    texts: Sequence[str]
    bounds: tuple[Floats, Floats] | None = None


@dataclass(frozen=True, eq=False)
class Axis:
    """An axis has a name for each of its points. Without `ticks`, the points are shares."""

    title: str
    points: Floats
    names: Sequence[str]
    ticks: Sequence[Tick] = ()


def _enclosing(*parts: Floats) -> Limits:
    """Find round shares that enclose all these values."""
    values = np.concatenate(parts)
    low, high = (0, 1) if np.isnan(values).all() else (np.nanmin(values), np.nanmax(values))
    step = next((step for step in (0.01, 0.02, 0.05, 0.1) if high - low <= 5 * step), 0.2)
    last = max(math.ceil(high / step - 1e-9), 1)
    return min(math.floor(low / step + 1e-9), last - 1) * step, last * step


def _around(values: Floats) -> Limits:
    low, high = (0, 1) if np.isnan(values).all() else (np.nanmin(values), np.nanmax(values))
    margin = (high - low or abs(high) or 1) / 10
    return low - margin, high + margin


class LineChart(Chart):
    """With a `diagonal`, both axes run from 0 to 1. Heights are shares, unless `amounts`."""

    dragged = Signal(float)

    def __init__(
        self,
        name: str,
        draggable: bool = False,
        dotted: bool = False,
        diagonal: bool = False,
        amounts: bool = False,
    ) -> None:
        super().__init__(name)
        self._draggable, self._dotted, self._diagonal = draggable, dotted, diagonal
        self._dragging, self._amounts = False, amounts
        self.lines: Sequence[Line] = ()
        self.marker: tuple[float, str] | None = None
        self._marker_line, self._marker_label = pg.InfiniteLine(), pg.TextItem(anchor=(0.5, 1))
        self._marker_label.textItem.document().setDocumentMargin(0)
        self._hovered = pg.ScatterPlotItem(size=9, useCache=False, antialias=True)
        self._marker_label.setParentItem(self.centralWidget)
        self.left.setGrid(255)
        self.setMinimumSize(240, 170)
        if draggable:
            self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)

    def show_lines(self, axis: Axis, lines: Sequence[Line]) -> None:
        self.axis, self.lines = axis, lines
        self.legend = [
            Key(x.label, n, _DASHES[n % len(_DASHES)], x.help) for n, x in enumerate(lines)
        ]
        self.redraw()

    def show_marker(self, position: float, text: str) -> None:
        self.marker = (position, text)
        low, high = self.box.viewRange()[0]
        self._marker_line.setValue(position)
        self._marker_line.show()
        self._marker_label.setText(f" {text} ")
        x = min(self.point(position, 0).x(), self.width() - self.width_of(text) / 2 - 7)
        self._marker_label.setPos(x, self.box.geometry().top())
        self._marker_label.setVisible(bool(low <= position <= high))

    def draw(self) -> None:
        colors, x = theme.colors, self.axis.points
        items = []
        if self._diagonal:
            items.append(pg.PlotCurveItem([0, 1], [0, 1], pen=colors.muted, antialias=True))
        for line, key in zip(self.lines, self.legend, strict=True):
            y, pen, color = line.heights, line_pen(key), color_of(key.ink)
            items.append(pg.PlotCurveItem(x, y, pen=pen, connect="finite", antialias=True))
            known = ~np.isnan(y)
            if line.bounds:
                low, high = (ends[known] for ends in line.bounds)
                middle = (low + high) / 2
                items.append(pg.ErrorBarItem(x=x[known], y=middle, height=high - low, pen=color))
            if self._dotted:
                look = {"pen": colors.surface, "brush": color, "antialias": True}
                items.append(pg.ScatterPlotItem(x[known], y[known], size=8, useCache=False, **look))
        # A step of the slider moves only the marker.
        for item in (*items, self.left, self.bottom):
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._hovered.clear()
        self.box.clear()
        for item in (*items, self._hovered):
            self.box.addItem(item)
        self.box.addItem(self._marker_line)
        self._marker_line.hide()
        style = Qt.PenStyle.SolidLine if self._draggable else Qt.PenStyle.DashLine
        self._marker_line.setPen(colors.accent, width=1 + self._draggable, style=style)
        self._marker_label.fill = pg.mkBrush(colors.accent if self._draggable else None)
        if self._draggable:
            self._marker_label.border = QPen(color_of("accent"), 4, j=Qt.PenJoinStyle.RoundJoin)
        self._marker_label.setColor(colors.surface if self._draggable else colors.accent)
        self._marker_label.setFont(self.label_font)

    def arrange(self, area: QRectF) -> None:
        line, points = self.fontMetrics().height(), self.axis.points
        area.adjust(self.width_of("99.5%") + 12, line + 2, -16, -2 * line - 6)
        across = (points.min(), points.max()) if self.axis.ticks else _enclosing(points)
        up = _enclosing(*(part for x in self.lines for part in (x.heights, *(x.bounds or ()))))
        if self._amounts:
            up = _around(np.concatenate([x.heights for x in self.lines]))
        spans = ((0, 1), (0, 1)) if self._diagonal else (across, up)
        # The margin keeps whole a dot or a line at the very edge.
        across, up = ((a - (b - a) / 50, b + (b - a) / 50) for a, b in spans)
        self.frame(area, across, up)

    def annotate(self, across: Limits, up: Limits) -> None:
        area, axis = self.box.geometry(), self.axis
        most = min(area.height() // 16, 6)
        amounts = [(at, f"{at:.4g}") for at, _ in round_ticks(up, most, "")]
        self.left.setTicks([amounts if self._amounts else _percent_ticks(up, most)])
        ticks = list(self.spaced(axis.ticks or _percent_ticks(across, area.width() // 44)))
        if axis.ticks and len(ticks) < 2:
            ticks = list(self.spaced(zip(axis.points, axis.names, strict=True)))
        self.bottom.setTicks([ticks])
        self.write(
            axis.title, QPointF(area.center().x(), self.height() - 10), theme.colors.muted, 0.5
        )
        if self.marker:
            self.show_marker(*self.marker)

    def describe(self, at: QPointF) -> str:
        """Name the values nearest to a place, and mark their points."""
        near = int(np.nanargmin(np.abs(self.axis.points - at.x())))
        spots = [
            {"pos": (self.axis.points[near], line.heights[near]), "brush": color_of(key.ink)}
            for line, key in zip(self.lines, self.legend, strict=True)
            if not np.isnan(line.heights[near])
        ]
        self._hovered.setData(spots=spots, pen=theme.colors.surface)
        figures = (f"{line.label}: {line.texts[near]}" for line in self.lines)
        return "\n".join((self.axis.names[near], *figures))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hovered.clear()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Start to drag the marker. Once zoomed in, a drag from elsewhere moves the view."""
        at = event.position()
        self._dragging = (
            self._draggable
            and self.marker is not None
            and event.button() == Qt.MouseButton.LeftButton
            and at.y() > self.box.geometry().top() - self.fontMetrics().height()
            and (self.show_all.isHidden() or abs(at.x() - self.point(self.marker[0], 0).x()) < 16)
        )
        (self.mouseMoveEvent if self._dragging else super().mousePressEvent)(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging and event.buttons():
            self._hovered.clear()
            x, points = self.box.mapSceneToView(event.position()).x(), self.axis.points
            self.dragged.emit(float(np.clip(x, points.min(), points.max())))
        else:
            super().mouseMoveEvent(event)


def _percent_ticks(span: Limits, most: float) -> list[Tick]:
    return [(at, f"{100 * at:.4g}%") for at, _ in round_ticks(span, most, "")]
