"""What the line, bar and histogram charts share: axes, a legend, hover, zoom and the theme."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPen, QShowEvent
from PySide6.QtWidgets import (
    QGraphicsItem,
    QGraphicsLineItem,
    QGraphicsSimpleTextItem,
    QGraphicsWidget,
    QPushButton,
    QToolTip,
)

from credal_gui.plots.canvas import offer_saving, small_font
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import Colors, Ink, color_of, demibold, theme

Limits = tuple[float, float]
Tick = tuple[float, str]

_MOST_ZOOM = 50


class Key(NamedTuple):
    """A key is an entry of the legend: a line with these dashes or, with None, a dot."""

    name: str
    ink: Ink
    dashes: Sequence[float] | None = None
    meaning: str = ""


def line_pen(key: Key) -> QPen:
    if key.dashes is None:
        return QPen(color_of(key.ink), 9, c=Qt.PenCapStyle.RoundCap)
    pen: QPen = pg.mkPen(color_of(key.ink), width=2, dash=key.dashes or None)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


class _Axis(pg.AxisItem):  # type: ignore[misc]
    def boundingRect(self) -> QRectF:
        # pyqtgraph drops a label that overhangs the end of its axis.
        return QRectF(super().boundingRect().adjusted(-40, -10, 40, 10))


class Chart(pg.GraphicsView):  # type: ignore[misc]
    """A subclass puts items in `box` in `draw`, and words in `annotate`, which follows the zoom.

    It does without `pg.PlotItem`, whose unused menus take most of the time to make a plot.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.heading = ""
        self._colors: Colors | None = None
        self._message: str | None = ""
        self.legend: Sequence[Key] = ()
        self.label_font = small_font(self.font())
        self._plot = QGraphicsWidget(self.centralWidget)
        self.box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.left, self.bottom = (_Axis(side, linkView=self.box) for side in ("left", "bottom"))
        for item in (self.left, self.bottom, self.box):
            # Given its parent when it is made, a view box never learns when it is painted.
            item.setParentItem(self._plot)
        self.box.setZValue(1)
        self._whole: tuple[Limits, Limits] | None = None
        self._words: list[QGraphicsItem] = []
        self.show_all = QPushButton("Show all", self)
        self.show_all.hide()
        self.show_all.clicked.connect(self._show_whole)
        self.box.sigRangeChanged.connect(self._annotate)
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        offer_saving(self)
        theme.changed.connect(self._follow_theme)

    def draw(self) -> None:
        """Bring the items up to date with the data and the theme."""

    def arrange(self, area: QRectF) -> None:
        """Call `frame` with the part of this area that the data fills."""
        raise NotImplementedError

    def annotate(self, across: Limits, up: Limits) -> None:
        raise NotImplementedError

    def describe(self, at: QPointF) -> str:
        """Say what is at this point of the data."""
        raise NotImplementedError

    def restyle(self) -> None:
        self.setBackground(theme.colors.surface)
        for axis in (self.left, self.bottom):
            axis.setPen(None)
            axis.setTickPen(theme.colors.border)
            axis.setTextPen(theme.colors.muted)
            axis.setStyle(tickFont=self.label_font, tickLength=3, tickAlpha=190)

    def redraw(self, message: str | None = None) -> None:
        """Draw the data again, or else show a message in its place."""
        self._message = message
        self._plot.setVisible(message is None)
        if message is None:
            self.draw()
        self._arrange()

    def frame(self, area: QRectF, across: Limits, up: Limits, lowest: float | None = None) -> None:
        """Fit these limits into an area, zoomed as before if unchanged. A drag reaches `lowest`."""
        self.box.setGeometry(area)
        self.left.setWidth(area.left())
        self.left.setGeometry(0, area.top(), area.left(), area.height())
        self.bottom.setGeometry(area.left(), area.bottom(), area.width(), 20)
        ends = {"xMin": across[0], "xMax": across[1], "yMin": up[0], "yMax": lowest or up[1]}
        least = [(high - low) / _MOST_ZOOM for low, high in (across, up)]
        self.box.setLimits(minXRange=least[0], minYRange=least[1], **ends)
        if (across, up) != self._whole:
            self._whole = (across, up)
            self._show_whole()

    def point(self, x: float, y: float) -> QPointF:
        """Find where a point of the data is on the widget."""
        return QPointF(self.box.mapViewToScene(QPointF(x, y)))

    def width_of(self, text: str) -> int:
        return QFontMetrics(self.label_font).horizontalAdvance(text)

    def fitted(self, text: str, room: float) -> str:
        line = " ".join(text.split())
        return QFontMetrics(self.label_font).elidedText(
            line, Qt.TextElideMode.ElideRight, int(room) + 1
        )

    def spaced(self, ticks: Iterable[Tick]) -> Iterator[Tick]:
        """Keep the ticks that are in view, and whose labels stay clear of each other."""
        free, (low, high) = -math.inf, self.box.viewRange()[0]
        for at, text in ticks:
            x, half = self.point(at, 0).x(), self.width_of(text) / 2 + 3
            if low <= at <= high and free + half <= x <= self.width() - half + 3:
                free = x + half
                yield at, text

    def write(
        self, text: str, at: QPointF, color: QColor | str, anchor: float = 0
    ) -> QGraphicsSimpleTextItem:
        """Write plain text that lasts until the next `annotate`. An `anchor` of 0.5 centres it."""
        item = QGraphicsSimpleTextItem(text, self.centralWidget)
        item.setFont(self.label_font)
        item.setBrush(QColor(color))
        size = item.boundingRect()
        item.setPos(at - QPointF(anchor * size.width(), size.height() / 2))
        item.setZValue(2)
        self._words.append(item)
        return item

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_theme()

    def sizeHint(self) -> QSize:
        return QSize(self.minimumSize())

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if event:  # pyqtgraph also calls this itself, with None.
            self._arrange()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        at = event.position()
        text = next((key.meaning or key.name for box, key in self._keys() if box.contains(at)), "")
        if self._message is None and self.box.geometry().top() <= at.y():
            text = "" if event.buttons() else self.describe(self.box.mapSceneToView(at))
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(text), self)

    def _follow_theme(self) -> None:
        """Take the theme's colours, but only once shown, which shortens the start."""
        if self.isVisible() and self._colors != theme.colors:
            self._colors = theme.colors
            self.restyle()
            self.redraw(self._message)

    def _keys(self) -> Iterator[tuple[QRectF, Key]]:
        """Place the legend's keys in wrapped lines. Long names share the room of two lines."""
        room = max((self.width() - 8) // max(math.ceil(len(self.legend) / 2), 1), 96)
        box = QRectF(8, 4, 0, self.fontMetrics().height())
        for key in self.legend:
            width = min(self.width_of(key.name) + (26 if key.dashes is None else 44), room)
            wraps = box.right() + width > self.width()
            box.moveTopLeft(QPointF(8, box.bottom()) if wraps else box.topRight())
            box.setWidth(width)
            yield box, key

    def _arrange(self) -> None:
        top = self.fontMetrics().height() + 10 if self.heading else 0
        top = max([top, *(box.bottom() + 2 for box, _ in self._keys())])
        if self._message is None:
            self.box.sigRangeChanged.disconnect(self._annotate)
            self.arrange(QRectF(self.rect()) - QMarginsF(0, top, 0, 0))
            self.box.sigRangeChanged.connect(self._annotate)
        self._annotate()

    def _show_whole(self) -> None:
        assert self._whole is not None
        self.box.setRange(xRange=self._whole[0], yRange=self._whole[1], padding=0)

    def _annotate(self) -> None:
        while self._words:
            self.removeItem(self._words.pop())
        if self._message is not None or not self._whole:
            self.show_all.hide()
            lines = textwrap.wrap(self._message or "", max(self.width() // self.width_of("n"), 1))
            at = QPointF(self.rect().center())
            self.write("\n".join(lines), at, theme.colors.muted, 0.5)
            return
        spans = self.box.viewRange()
        moved = np.abs(np.subtract(spans, self._whole)).T / np.ptp(self._whole, axis=1)
        self.show_all.setVisible(bool(moved.max() > 1e-3))
        corner = self.box.geometry().topRight().toPoint()
        self.show_all.move(corner.x() - self.show_all.sizeHint().width(), corner.y() + 2)
        if self.heading:
            heading = self.fitted(self.heading, 0.8 * self.width())
            self.write(heading, QPointF(8, 12), theme.colors.text).setFont(demibold(self.font()))
        for box, key in self._keys():
            x, y, sample = box.left(), box.center().y(), QGraphicsLineItem(self.centralWidget)
            start, end = (4, 4.1) if key.dashes is None else (0, 24)
            sample.setLine(x + start, y, x + end, y)
            sample.setPen(line_pen(key))
            self._words.append(sample)
            x += max(end, 8) + 5
            self.write(self.fitted(key.name, box.right() - x - 4), QPointF(x, y), theme.colors.text)
        self.annotate(*spans)
