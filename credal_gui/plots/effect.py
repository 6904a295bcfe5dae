"""What a column or a pair of columns does to the odds: a curve, bars or a heat map."""

import math

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QResizeEvent

from credal_engine.analysis.explaining.effect_picture import EffectPicture
from credal_engine.models.effect import Effect
from credal_gui.plots.canvas import Canvas, fill, pen, polygon, small_font
from credal_gui.widgets.theme import color_of, faded

_LEAST_HEIGHT, _TALLEST = 170, 1.1
"""A picture is at most so many times as tall as it is wide."""
_ORANGE = "#e07b00"


class EffectPlot(Canvas):
    def __init__(self) -> None:
        super().__init__("Effect")
        self.setFont(small_font(self.font()))
        self.shown: tuple[Effect, int, float] | None = None
        self.picture: EffectPicture | None = None

    def show_effect(self, effect: Effect, place: int, alpha: float) -> None:
        self.shown = effect, place, alpha
        self._lay_out()
        # Only bars need a certain height, and that is the same at any width.
        is_list = len(effect.axes) == 1 and isinstance(effect.axes[0], tuple)
        needed = self.picture.height if self.picture and is_list else _LEAST_HEIGHT
        self.setMinimumHeight(math.ceil(needed))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        if self.shown:
            width = max(self.width() - 2, _LEAST_HEIGHT)
            size = width, max(min(self.height(), _TALLEST * width), _LEAST_HEIGHT)
            self.picture = EffectPicture(*self.shown, size, self.fontMetrics().horizontalAdvance)
            self.update()

    def draw(self, painter: QPainter) -> None:
        if not self.picture:
            return
        for shape in self.picture.shapes:
            color = faded(_ORANGE if shape.ink == "lower" else color_of(shape.ink), shape.opacity)
            if shape.width:
                painter.setPen(pen(color, shape.width))
                painter.drawPolyline(polygon(np.array(shape.points)))
            elif shape.opacity:
                fill(painter, color)
                painter.drawPolygon(polygon(np.array(shape.points)))
        painter.setPen(color_of("muted"))
        metrics = painter.fontMetrics()
        for text, x, y, anchor, turned in self.picture.captions:
            painter.save()
            painter.translate(x, y)
            painter.rotate(-90 * turned)
            start = QPointF(-anchor * metrics.horizontalAdvance(text), metrics.capHeight() / 2)
            painter.drawText(start, text)
            painter.restore()

    def describe(self, at: QPointF) -> str:
        told = (shape for shape in self.picture.shapes if shape.tip) if self.picture else ()
        return next(
            (s.tip for s in told if polygon(np.array(s.points)).boundingRect().contains(at)), ""
        )
