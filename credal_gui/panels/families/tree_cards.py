"""What a node looks like: its question, and the counts and ranges of its leading classes."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from credal_engine.core.arrays import Ints
from credal_engine.data.text import count_text
from credal_engine.models.families.tree.model import (
    NodeBounds,
    TreeModel,
    branch_text,
    rows_text,
    rule_text,
)
from credal_gui.plots.canvas import RIGHT, write
from credal_gui.widgets.theme import class_color, theme

_LINE, _TITLE, _PAD = 15, 21, 7
_CARD_CLASSES, _TIP_CLASSES = 3, 12
_HANDLE = 7
# The end of a question is its answer, so it is the middle that gives way.
_write = partial(write, elide=Qt.TextElideMode.ElideMiddle)


@dataclass(frozen=True, eq=False)
class Cards:
    """`known` places the model's classes among the target's, which fixes their colours."""

    model: TreeModel
    known: Ints
    bounds: NodeBounds

    @property
    def height(self) -> float:
        return _TITLE + _LINE * min(self.model.class_count, _CARD_CLASSES) + 4

    def tip(self, node: int) -> str:
        model = self.model
        counts = model.nodes.counts(node, model.class_count)
        lower, upper = self.bounds(node)
        lines = [
            f"{model.target.levels[c]}: {rows_text(counts[c])}, {lower[c]:.1%} to {upper[c]:.1%}"
            for c in self._leading(node, _TIP_CLASSES)
        ]
        if model.class_count > _TIP_CLASSES:
            lines.append(f"Rarer classes: {model.class_count - _TIP_CLASSES:,}")
        return "\n".join([rule_text(model, node, self.bounds), "", *lines])

    def paint_from_afar(self, painter: QPainter, node: int, box: QRectF, on_path: bool) -> None:
        color = class_color(self.known[self._leading(node, 1)[0]])
        color.setAlphaF(1 if on_path else 0.5)
        painter.fillRect(box, color)

    def paint(self, painter: QPainter, node: int, box: QRectF, on_path: bool) -> None:
        colors = theme.colors
        painter.setPen(QPen(QColor(colors.accent if on_path else colors.border), 1 + on_path))
        painter.setBrush(QColor(colors.selection if on_path else colors.raised))
        painter.drawRoundedRect(box, 5, 5)
        line = QRectF(box.left() + _PAD, box.top() + 1, box.width() - 2 * _PAD - 3, _TITLE)
        size = rows_text(self.model.nodes.size[node])
        _set_font(painter, 11, bold=False)
        _write(painter, line, size, colors.muted, RIGHT)
        title = line.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(size) - 6, 0)
        self._paint_classes(painter, node, QRectF(line.left(), line.bottom(), line.width(), _LINE))
        _set_font(painter, 11, bold=True)
        _write(painter, title, branch_text(self.model, node), colors.text)

    def _paint_classes(self, painter: QPainter, node: int, line: QRectF) -> None:
        model, colors = self.model, theme.colors
        counts = model.nodes.counts(node, model.class_count)
        lower, upper = self.bounds(node)
        for c in self._leading(node, _CARD_CLASSES):
            name, count, track, bounds = (
                QRectF(line.left() + left, line.top(), width, _LINE)
                for left, width in ((0, 74), (74, 42), (122, 36), (159, 56))
            )
            ink = colors.text if counts[c] else colors.muted
            _write(painter, name, model.target.levels[c], ink)
            _write(painter, count, _short(counts[c]), ink, RIGHT)
            _write(painter, bounds, _range_text(lower[c], upper[c]), ink, RIGHT)
            painter.fillRect(track.adjusted(0, 6.5, 0, -6.5), QColor(colors.faint))
            room = track.width() - 2
            bar = track.adjusted(room * lower[c], 3.5, -room * (1 - upper[c]), -3.5)
            painter.fillRect(bar, class_color(self.known[c]))
            line = line.translated(0, _LINE)

    def _leading(self, node: int, most: int) -> Ints:
        return np.argsort(-self.model.nodes.counts(node, len(self.known)), kind="stable")[:most]


def paint_handle(painter: QPainter, box: QRectF, is_open: bool) -> None:
    """A plus or a minus on the right edge of a node that has children."""
    centre = QPointF(box.right() + 3, box.center().y())
    painter.setPen(QPen(QColor(theme.colors.muted), 1.2))
    painter.setBrush(QColor(theme.colors.surface))
    painter.drawEllipse(centre, _HANDLE, _HANDLE)
    for arm in [QPointF(3.5, 0)] if is_open else [QPointF(3.5, 0), QPointF(0, 3.5)]:
        painter.drawLine(QLineF(centre - arm, centre + arm))


def _range_text(lower: float, upper: float) -> str:
    """Rounded outwards, so that a narrow range never reads as a point."""
    return f"{math.floor(round(100 * lower, 9))}–{math.ceil(round(100 * upper, 9))}%"


def _short(count: float) -> str:
    if count >= 99_999.5:
        return f"{count / 1000:.0f}k"
    return count_text(round(count) if count >= 100 else count)


def _set_font(painter: QPainter, pixels: int, bold: bool) -> None:
    font = painter.font()
    font.setPixelSize(pixels)
    font.setBold(bold)
    painter.setFont(font)
