"""The profile-likelihood curve of a pair of classes, with its α-cut."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QGraphicsItem, QVBoxLayout, QWidget

from credal_engine.core.arrays import Floats
from credal_engine.credal_sets.profile import PairProfile
from credal_engine.explaining.sentence import alpha_text, spoken
from credal_gui.plots.canvas import CENTER, LEFT, RIGHT, faded, small_font, write
from credal_gui.plots.ratio_axis import LN10, curve, ratio_text, ratio_ticks, span
from credal_gui.plots.saving import offer_saving
from credal_gui.widgets.theme import theme

# Heights are fourth roots, so that one fixed scale has room for α from 1e-6 to 1.
_ROOT = 4
_HEIGHT_TICKS = {1.0: "1", 0.5: "0.5", 0.1: "0.1", 0.01: "0.01", 0.001: "10⁻³", 1e-6: "10⁻⁶"}
_TICK_WIDTH = 56


def height_of(likelihood: float) -> float:
    return math.pow(likelihood, 1 / _ROOT)


class _RatioAxis(pg.AxisItem):  # type: ignore[misc]
    """Below its ticks, it names the class that each side favours."""

    names = ("", "")

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        last = high - (high - low) * _TICK_WIDTH / 3 / max(size, _TICK_WIDTH)  # Room for its text.
        return [(1.0, ratio_ticks(low, last, int(size // _TICK_WIDTH)))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [ratio_text(value) for value in values]

    def paint(self, painter: QPainter, option: Any, widget: Any) -> None:
        super().paint(painter, option, widget)
        painter.setFont(self.style["tickFont"])
        line, width = painter.fontMetrics().height(), self.size().width()
        top, side = self.size().height() - line, width / 2 - 20
        write(painter, QRectF(0, top, width, line), "ratio", theme.colors.muted, CENTER)
        write(
            painter,
            QRectF(0, top, side, line),
            f"← {spoken(self.names[1])}",
            theme.colors.text,
            LEFT,
        )
        name = painter.fontMetrics().elidedText(
            spoken(self.names[0]), Qt.TextElideMode.ElideRight, int(side) - 20
        )
        write(painter, QRectF(width - side, top, side, line), f"{name} →", theme.colors.text, RIGHT)


class ProfilePlot(QWidget):
    alpha_dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._profile: PairProfile | None = None
        self._positions = self._heights = np.zeros(0)
        self._axis = _RatioAxis("bottom")
        self.view = pg.PlotWidget(axisItems={"bottom": self._axis}, enableMenu=False)
        self.view.setAccessibleName("Profile likelihood")
        self.view.setFrameShape(self.view.Shape.NoFrame)
        self.view.setAntialiasing(True)
        self.view.setMouseEnabled(False, False)
        self.view.hideButtons()
        self.view.setRange(xRange=(-1, 1), yRange=(-0.03, 1.2), padding=0)
        self.view.getPlotItem().layout.setContentsMargins(0, 0, 2, 0)
        ticks = [(height_of(at), text) for at, text in _HEIGHT_TICKS.items()]
        self.view.getAxis("left").setTicks([ticks])
        self.cut = pg.PlotCurveItem(fillLevel=0)
        self.samples = pg.ScatterPlotItem(size=2.5, pen=None, useCache=False)
        self.curve = pg.PlotCurveItem(antialias=True)
        self.threshold = pg.InfiniteLine(angle=90)
        self.alpha_line = pg.InfiniteLine(angle=0, bounds=(height_of(1e-6), 1))
        self.alpha_line.addMarker("o", 0.985, 8)
        self._alpha_label = pg.TextItem()
        self._crossing = pg.ScatterPlotItem(size=7, useCache=False, antialias=True)
        self.critical_label = pg.TextItem()
        for item in (
            *(self.cut, self.samples, self.curve, self.threshold, self._crossing),
            *(self.critical_label, self._alpha_label, self.alpha_line),
        ):
            self.view.addItem(item)
        # A step of the slider moves only the cut and the α line.
        for item in (self.curve, self.samples, self._crossing, self._axis):
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view)
        self.setMinimumHeight(120)
        self.alpha_line.sigDragged.connect(self._dragged)
        offer_saving(self.view, "profile-likelihood")
        theme.changed.connect(self._restyle)
        self._restyle()

    def sizeHint(self) -> QSize:
        # A scroll area grants the hint, and pyqtgraph's own would push the rest out of view.
        return QSize(300, self.minimumHeight())

    def show_profile(self, profile: PairProfile, names: tuple[str, str], alpha: float) -> None:
        """Draw the curve and fix the axes. `alpha` only makes sure that its cut is in view."""
        self._profile = profile
        low, high = span(profile, alpha)
        self._positions, log_likelihoods = curve(profile, low, high)
        self._heights = np.exp(log_likelihoods / _ROOT)
        self.curve.setData(self._positions, self._heights)
        self.view.setXRange(low, high, padding=0)
        self._axis.names = names
        self._axis.update()
        at, critical = math.log10(profile.threshold), profile.critical_alpha
        self.threshold.setValue(at)
        self._crossing.setData([at], [height_of(critical)])
        named = "below 10⁻⁶" if critical < 1e-6 else alpha_text(critical)
        self.critical_label.setText(f"critical α {named}")
        self.critical_label.setAnchor((float(at > (low + high) / 2), 0))
        self.critical_label.setPos(at, 1.22)

    def show_alpha(self, alpha: float, draggable: bool, decisive: bool) -> None:
        """`decisive`: the rule in force compares α with the curve's height at the threshold."""
        assert self._profile is not None
        left, right = self._positions[[0, -1]]
        low, high = np.clip(np.array(self._profile.cut(alpha)) / LN10, left, right)
        inside = self._positions[(self._positions > low) & (self._positions < high)]
        positions = np.r_[low, inside, high]
        self.cut.setData(positions, np.interp(positions, self._positions, self._heights))
        if not self.alpha_line.moving:
            self.alpha_line.setValue(height_of(alpha))
        if draggable != self.alpha_line.movable:
            self.alpha_line.setMovable(draggable)
            self.alpha_line.setCursor(
                Qt.CursorShape.SizeVerCursor if draggable else Qt.CursorShape.ArrowCursor
            )
        self._alpha_label.setText(f"α {alpha_text(alpha)}")
        # The label keeps clear of the peak and of the critical α.
        peak = (self._positions[self._heights.argmax()] - left) / (right - left)
        share = 0.55 if peak > 0.7 else 0.85
        self._alpha_label.setAnchor((0.5, 0.1 if alpha > 0.4 else 0.9))
        self._alpha_label.setPos(left + share * (right - left), height_of(alpha))
        self._crossing.setVisible(decisive)
        self.critical_label.setVisible(decisive)

    def show_samples(self, samples: tuple[Floats, Floats] | None) -> None:
        log_ratios, log_likelihoods = samples or (np.zeros(0), np.zeros(0))
        self.samples.setData(log_ratios / LN10, np.exp(log_likelihoods / _ROOT))
        self.samples.setVisible(samples is not None)

    def _dragged(self) -> None:
        self.alpha_dragged.emit(float(f"{self.alpha_line.value() ** _ROOT:.2g}"))

    def _restyle(self) -> None:
        colors, font = theme.colors, small_font(self.font())
        self.view.setBackground(colors.surface)
        for axis in (self._axis, self.view.getAxis("left")):
            axis.setPen(colors.border)
            axis.setTextPen(colors.muted)
            axis.setStyle(tickFont=font, tickLength=3, hideOverlappingLabels=False)
        metrics = QFontMetrics(font)
        self._axis.setHeight(2 * metrics.height() + 6)
        self.view.getAxis("left").setWidth(metrics.horizontalAdvance("0.001") + 4)
        self.curve.setPen(colors.text, width=2)
        self._alpha_label.fill = pg.mkBrush(faded(colors.surface, 0.85))
        self.cut.setPen(None)
        self.cut.setBrush(faded(colors.accent, 0.22))
        self.samples.setBrush(faded(colors.muted, 0.45))
        self.threshold.setPen(colors.muted, style=Qt.PenStyle.DashLine)
        self.alpha_line.setPen(colors.accent, width=2)
        self.alpha_line.setHoverPen(colors.accent, width=4)
        self._crossing.setPen(colors.surface)
        self._crossing.setBrush(colors.warning)
        for label, color in (
            (self._alpha_label, colors.accent),
            (self.critical_label, colors.warning),
        ):
            label.setColor(color)
            label.setFont(font)
