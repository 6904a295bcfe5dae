"""The members' opinions of one row, as a cloud of dots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from credal_engine.core.arrays import Bools, Floats
from credal_gui.plots.canvas import CENTER, Canvas, dot, faded, pen, small_font, write
from credal_gui.plots.intervals import ClassRange
from credal_gui.plots.simplex import draw_triangle, polygon, triangle_tips
from credal_gui.widgets.theme import class_color, theme

_STRIP = 26
_TRIANGLE = 170
_REACH = 7
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@dataclass(frozen=True, eq=False)
class Cloud:
    """`points` is members × `classes`. With `hull`, what the kept members span is shaded."""

    classes: Sequence[ClassRange]
    points: Floats
    kept: Bools
    hull: bool
    triangle: bool

    @property
    def centre(self) -> Floats:
        return np.array([shown.estimate for shown in self.classes])

    @property
    def spanned(self) -> Floats:
        return np.vstack([self.centre, self.points[self.kept]])


class MemberPlot(Canvas):
    """A triangle for three classes, and otherwise a strip from 0 to 1 for each class."""

    def __init__(self) -> None:
        super().__init__("Members")
        self.cloud: Cloud | None = None

    def show_cloud(self, cloud: Cloud) -> None:
        self.cloud = cloud
        strips = len(cloud.classes) * _STRIP + self.fontMetrics().height() + 2
        self.setFixedHeight(_TRIANGLE if cloud.triangle else strips)
        self.update()

    def places(self, cloud: Cloud) -> Floats:
        """Where each member is drawn: panels × members × 2."""
        if cloud.triangle:
            at = cloud.points @ triangle_tips(self)
            # Members that agree exactly, as sure trees do, are spread into a small disc.
            earlier = _earlier_twins(at)
            turn = earlier * _GOLDEN_ANGLE
            spread = np.sqrt(earlier) * min(1.6, 9 / math.sqrt(earlier.max() + 1))
            return np.asarray(at + spread[:, None] * np.c_[np.cos(turn), np.sin(turn)])[None]
        scatter = (np.arange(len(cloud.points)) * _GOLDEN_ANGLE / math.tau + 0.5) % 1
        y = np.arange(len(cloud.classes))[:, None] * _STRIP + 5 + scatter * (_STRIP - 10)
        return np.stack([self._x(cloud, cloud.points.T), y], axis=-1)

    def draw(self, painter: QPainter) -> None:
        if (cloud := self.cloud) is None:
            return
        painter.setFont(small_font(self.font()))
        if cloud.triangle:
            self._draw_triangle(painter, cloud)
            self._draw_members(painter, cloud, self.places(cloud)[0], QColor(theme.colors.accent))
            dot(painter, QPointF(*(cloud.centre @ triangle_tips(self))), theme.colors.text)
            return
        self._draw_axis(painter, cloud)
        for number, places in enumerate(self.places(cloud)):
            self._draw_strip(painter, cloud, number, places)

    def describe(self, at: QPointF) -> str:
        if (cloud := self.cloud) is None:
            return ""
        away = np.linalg.norm(self.places(cloud) - [at.x(), at.y()], axis=-1).min(axis=0)
        member = int(away.argmin())
        if away[member] > _REACH:
            return ""
        state = (", kept" if cloud.kept[member] else ", left out") if cloud.hull else ""
        pairs = zip(cloud.classes, cloud.points[member], strict=True)
        return "\n".join([f"Member {member + 1}{state}", *(f"{c.name}: {p:.1%}" for c, p in pairs)])

    def _draw_members(self, painter: QPainter, cloud: Cloud, places: Floats, color: QColor) -> None:
        painter.setPen(pen(faded(theme.colors.muted, 0.7)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for x, y in places[~cloud.kept].tolist():
            painter.drawEllipse(QPointF(x, y), 2, 2)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(color, 0.65))
        for x, y in places[cloud.kept].tolist():
            painter.drawEllipse(QPointF(x, y), 2.4, 2.4)

    def _draw_triangle(self, painter: QPainter, cloud: Cloud) -> None:
        colors, tips = theme.colors, triangle_tips(self)
        draw_triangle(painter, self.width(), tips, cloud.classes)
        if cloud.hull and cloud.kept.any():
            painter.setPen(pen(colors.accent))
            painter.setBrush(faded(colors.accent, 0.18))
            painter.drawPolygon(polygon(outline(cloud.spanned @ tips)))

    def _left(self, cloud: Cloud) -> float:
        widest = max(self.fontMetrics().horizontalAdvance(shown.name) for shown in cloud.classes)
        return min(widest, self.width() * 0.3) + 12

    def _x(self, cloud: Cloud, probabilities: Floats) -> Floats:
        left = self._left(cloud)
        return left + probabilities * (self.width() - left - 18)

    def _draw_axis(self, painter: QPainter, cloud: Cloud) -> None:
        bottom, ticks = len(cloud.classes) * _STRIP, np.linspace(0, 1, 5)
        for tick, x in zip(ticks, self._x(cloud, ticks), strict=True):
            painter.setPen(pen(theme.colors.border))
            painter.drawLine(QPointF(x, 0), QPointF(x, bottom))
            box = QRectF(x - 20, bottom, 40, self.height() - bottom)
            write(painter, box, f"{tick:.0%}", theme.colors.muted, CENTER)

    def _draw_strip(self, painter: QPainter, cloud: Cloud, number: int, places: Floats) -> None:
        shown, top = cloud.classes[number], number * _STRIP
        color, spanned = class_color(shown.position), self._x(cloud, cloud.spanned[:, number])
        write(painter, QRectF(0, top, self._left(cloud) - 8, _STRIP), shown.name, theme.colors.text)
        if cloud.hull:
            band = QRectF(spanned.min(), top + 2, np.ptp(spanned), _STRIP - 4)
            painter.fillRect(band, faded(color, 0.16))
        self._draw_members(painter, cloud, places, color)
        painter.setPen(pen(theme.colors.text, 2))
        painter.drawLine(QPointF(spanned[0], top + 3), QPointF(spanned[0], top + _STRIP - 3))


def outline(points: Floats) -> Floats:
    """The corners of the convex hull, in order."""
    # Each point becomes a speck, since the hull of points on one line is an error.
    specks = (points[:, None] + np.array([[0, 0], [0.01, 0], [0, 0.01]])).reshape(-1, 2)
    return np.asarray(specks[scipy.spatial.ConvexHull(specks).vertices])


def _earlier_twins(places: Floats) -> Floats:
    seen: dict[tuple[float, ...], int] = {}
    earlier = np.empty(len(places))
    for member, place in enumerate(map(tuple, places.round(6).tolist())):
        earlier[member] = seen[place] = seen.get(place, -1) + 1
    return earlier
