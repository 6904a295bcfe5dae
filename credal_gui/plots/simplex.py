"""A row's probabilities as shapes: the part of the simplex that is allowed, and members' dots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from credal_engine.core.arrays import Bools, Floats
from credal_gui.plots.canvas import (
    CENTER,
    LEFT,
    RIGHT,
    Canvas,
    dot,
    fill,
    pen,
    polygon,
    small_font,
    write,
)
from credal_gui.plots.intervals import ClassRange
from credal_gui.widgets.theme import class_color, faded, theme

# Neighbours differ by one swap, so the corners come out in order around the polygon.
_ORDERS = ((0, 1, 2), (1, 0, 2), (1, 2, 0), (2, 1, 0), (2, 0, 1), (0, 2, 1))
_STRIP = 26
_TRIANGLE = 170
_REACH = 7
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def corners(lower: Floats, upper: Floats) -> Floats:
    """Find the extreme distributions that lie within three intervals."""
    points = np.tile(lower, (len(_ORDERS), 1))
    for point, order in zip(points, _ORDERS, strict=True):
        for each in order:
            point[each] = min(upper[each], point[each] + max(1 - point.sum(), 0))
    return points


class SimplexPlot(Canvas):
    def __init__(self) -> None:
        super().__init__("Simplex")
        self.setMinimumSize(120, 84)
        self._ranges: Sequence[ClassRange] = ()

    def show_ranges(self, ranges: Sequence[ClassRange]) -> None:
        self._ranges = sorted(ranges, key=lambda shown: shown.position)
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not self._ranges:
            return
        painter.setFont(small_font(self.font()))
        tips = triangle_tips(self)
        draw_triangle(painter, self.width(), tips, self._ranges)
        lower, upper, estimate = np.array([(r.lower, r.upper, r.estimate) for r in self._ranges]).T
        fill(painter, faded(theme.colors.accent, 0.3), pen(theme.colors.accent, 2))
        painter.drawPolygon(polygon(corners(lower, upper) @ tips))
        dot(painter, QPointF(*(estimate @ tips)), theme.colors.text, 3)


def triangle_tips(plot: Canvas) -> Floats:
    """Find the largest triangle that leaves a line above and below for the names."""
    line, middle = plot.fontMetrics().height() + 2, plot.width() / 2
    half = min(middle - 8, (plot.height() - 2 * line) / math.sqrt(3))
    base = line + half * math.sqrt(3)
    return np.array([[middle, line], [middle - half, base], [middle + half, base]])


def draw_triangle(painter: QPainter, width: int, tips: Floats, named: Sequence[ClassRange]) -> None:
    """Draw the simplex with a class at each tip, and dashes where the two leaders tie."""
    colors, line = theme.colors, painter.fontMetrics().height() + 2
    fill(painter, colors.raised, pen(faded(colors.muted, 0.6)))
    painter.drawPolygon(polygon(tips))
    painter.setPen(pen(faded(colors.muted, 0.5), dashed=True))
    for tie in (1 - np.eye(3)) / 2:
        painter.drawLine(QPointF(*tips.mean(axis=0)), QPointF(*(tie @ tips)))
    middle, base = width / 2, tips[1, 1] + 2
    reach = min(middle, middle - tips[1, 0] + 40)
    boxes = (
        (QRectF(0, 0, width, line - 2), CENTER),
        (QRectF(middle - reach, base, reach - 4, line), LEFT),
        (QRectF(middle + 4, base, reach - 4, line), RIGHT),
    )
    for shown, tip, (box, align) in zip(named, tips, boxes, strict=True):
        dot(painter, QPointF(*tip), class_color(shown.position))
        write(painter, box, shown.name, colors.text, align)


@dataclass(frozen=True, eq=False)
class Cloud:
    """A cloud has `points` by member and class. With `hull`, the kept ones' span is shaded."""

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
    """This plot has a triangle for three classes, and otherwise a strip for each class."""

    def __init__(self) -> None:
        super().__init__("Members")
        self.cloud: Cloud | None = None

    def show_cloud(self, cloud: Cloud) -> None:
        self.cloud = cloud
        strips = len(cloud.classes) * _STRIP + self.fontMetrics().height() + 2
        self.setFixedHeight(_TRIANGLE if cloud.triangle else strips)
        self.update()

    def places(self, cloud: Cloud) -> Floats:
        """Find where each member is drawn, as panels × members × 2."""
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
        fill(painter, faded(color, 0.65))
        for x, y in places[cloud.kept].tolist():
            painter.drawEllipse(QPointF(x, y), 2.4, 2.4)

    def _draw_triangle(self, painter: QPainter, cloud: Cloud) -> None:
        colors, tips = theme.colors, triangle_tips(self)
        draw_triangle(painter, self.width(), tips, cloud.classes)
        if cloud.hull and cloud.kept.any():
            fill(painter, faded(colors.accent, 0.18), pen(colors.accent))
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
    """Find the corners of some points' convex hull, in order."""
    # Each point becomes a speck, since the hull of points on one line is an error.
    specks = (points[:, None] + np.array([[0, 0], [0.01, 0], [0, 0.01]])).reshape(-1, 2)
    return np.asarray(specks[scipy.spatial.ConvexHull(specks).vertices])


def _earlier_twins(places: Floats) -> Floats:
    seen: dict[tuple[float, ...], int] = {}
    earlier = np.empty(len(places))
    for member, place in enumerate(map(tuple, places.round(6).tolist())):
        earlier[member] = seen[place] = seen.get(place, -1) + 1
    return earlier
