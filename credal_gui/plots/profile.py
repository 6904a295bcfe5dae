"""The profile-likelihood curve of a pair of classes, with its α-cut. Positions are base-10 logs."""

import math
from itertools import count

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QGraphicsItem

from credal_engine.analysis.explaining.sentence import alpha_text, spoken
from credal_engine.core.arrays import Floats
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.models.options.scale import ratio_text
from credal_gui.plots.chart import Chart, Limits
from credal_gui.widgets.theme import faded, theme

# Heights are fourth roots, so that one fixed scale has room for α from 1e-6 to 1.
_ROOT = 4
_HEIGHT_TICKS = {1.0: "1", 0.5: "0.5", 0.1: "0.1", 0.01: "0.01", 0.001: "10⁻³", 1e-6: "10⁻⁶"}
_TICK_WIDTH = 56
LN10 = math.log(10)
_SHOWN_DOWN_TO = 0.02


def height_of(likelihood: float) -> float:
    return math.pow(likelihood, 1 / _ROOT)


class ProfilePlot(Chart):
    alpha_dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__("Profile likelihood")
        self.setMinimumHeight(120)
        self.box.setMouseEnabled(y=False)
        self.left.setTicks([[(height_of(at), text) for at, text in _HEIGHT_TICKS.items()]])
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
            self.box.addItem(item)
        # A step of the slider moves only the cut and the α line.
        for item in (self.curve, self.samples, self._crossing, self.left, self.bottom):
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.alpha_line.sigDragged.connect(self._dragged)

    def show_profile(self, profile: PairProfile, names: tuple[str, str], alpha: float) -> None:
        """Draw the curve and fix the axes. `alpha` only makes sure that its cut is in view."""
        self._profile, self._names = profile, [spoken(name) for name in names]
        self._span = low, high = span(profile, alpha)
        self._positions, log_likelihoods = curve(profile, low, high)
        self._heights = np.exp(log_likelihoods / _ROOT)
        self.curve.setData(self._positions, self._heights)
        at, critical = math.log10(profile.threshold), profile.critical_alpha
        self.threshold.setValue(at)
        self._crossing.setData([at], [height_of(critical)])
        named = "below 10⁻⁶" if critical < 1e-6 else alpha_text(critical)
        self.critical_label.setText(f"tips at α {named}")
        self.critical_label.setAnchor((float(at > (low + high) / 2), 0))
        self.critical_label.setPos(at, 1.22)
        self.redraw()

    def show_alpha(self, alpha: float, draggable: bool, decisive: bool) -> None:
        """Move the α line. It is `decisive` if the rule compares it with the curve's crossing."""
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

    def restyle(self) -> None:
        super().restyle()
        colors = theme.colors
        for axis in (self.left, self.bottom):
            axis.setPen(colors.border)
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
            label.setFont(self.label_font)

    def arrange(self, area: QRectF) -> None:
        line = max(self.fontMetrics().height(), 14)  # The ticks' offset does not shrink with it.
        area.adjust(self.width_of("0.001") + 9, 0, -2, -2 * line - 2)
        self.frame(area, self._span, (-0.03, 1.2))

    def annotate(self, across: Limits, up: Limits) -> None:
        """Write the ticks, and below them the class that each side favours."""
        area, (low, high), y = self.box.geometry(), across, self.height() - 8
        last = high - (high - low) * _TICK_WIDTH / 3 / max(area.width(), _TICK_WIDTH)
        ticks = ratio_ticks(low, last, int(area.width() // _TICK_WIDTH))
        self.bottom.setTicks([[(at, ratio_text(at)) for at in ticks]])
        first, second = (self.fitted(name, area.width() / 2 - 40) for name in self._names)
        self.write(f"← {second}", QPointF(area.left(), y), theme.colors.text)
        self.write("ratio", QPointF(area.center().x(), y), theme.colors.muted, 0.5)
        self.write(f"{first} →", QPointF(area.right(), y), theme.colors.text, 1)

    def describe(self, at: QPointF) -> str:
        support = np.interp(at.x(), self._positions, self._heights) ** _ROOT
        return f"A ratio of {ratio_text(at.x())} fits the data {support:.2g} as well as the best"

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom only with Ctrl, since the wheel alone scrolls the inspector."""
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()


def ratio_ticks(low: float, high: float, most: int) -> list[float]:
    """Choose the finest series of round ratios of which at most `most` lie in the range."""
    most = max(most, 3)
    if high - low < most:
        decades = range(math.floor(low), math.ceil(high) + 1)
        for factors in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)):
            ticks = [decade + math.log10(factor) for decade in decades for factor in factors]
            if len(inside := [tick for tick in ticks if low <= tick <= high]) <= most:
                return inside
    steps = (factor * 10**power for power in count() for factor in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step < most)
    return [float(n * step) for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def span(profile: PairProfile, alpha: float) -> tuple[float, float]:
    """Find a range with the threshold, the peak and the cut at α, and room for endless tails."""
    outer = np.array(profile.cut(min(alpha, _SHOWN_DOWN_TO))) / LN10
    # A curve may only approach its peak, at an infinite ratio.
    inner = np.array([profile.cut(level) for level in (0.9, 1.0)]).ravel() / LN10
    marks = np.r_[outer, inner, math.log10(profile.threshold)]
    marks = marks[np.isfinite(marks)]
    width = float(np.ptp(marks))
    low, high = np.where(np.isinf(outer), max(0.4 * width, 2), max(0.08 * width, 0.15))
    return float(marks.min() - low), float(marks.max() + high)


def curve(profile: PairProfile, low: float, high: float) -> tuple[Floats, Floats]:
    """Sample a profile's log likelihoods. The ends of many cuts catch the narrowest peak."""
    levels = np.cos(np.linspace(0, 1.5, 24)) ** 8
    ends = np.array([profile.cut(level) for level in levels]).ravel() / LN10
    ends = ends[(ends > low) & (ends < high)]
    positions = np.unique(np.r_[np.linspace(low, high, 120), ends, math.log10(profile.threshold)])
    return positions, profile.log_likelihood(positions * LN10)
