"""A tree's nodes as cards: which are on show and where, and what each one says."""

import math
from collections import deque
from collections.abc import Set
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
from credal_engine.models.families.tree.nodes import Nodes
from credal_gui.plots.canvas import RIGHT, fill, pen, write
from credal_gui.widgets.theme import class_color, theme

CARD_WIDTH, COLUMN_GAP, _ROW_GAP = 232, 36, 8
_FIRST_ENDS = 7
_LINE, _TITLE, _PAD = 15, 21, 7
_CARD_CLASSES, _TIP_CLASSES = 3, 12
_HANDLE = 7
# The end of a question is its answer, so it is the middle that gives way.
_write = partial(write, elide=Qt.TextElideMode.ElideMiddle)


def first_opened(nodes: Nodes) -> set[int]:
    """Choose the root, and as much of the top of the tree as can be read at once."""
    opened, waiting, ends = set(), deque([0]), 1
    while waiting:
        node = waiting.popleft()
        children = nodes.children(node).tolist()
        if children and (node == 0 or ends + len(children) - 1 <= _FIRST_ENDS):
            opened.add(node)
            waiting.extend(children)
            ends += len(children) - 1
    return opened


class TreeLayout:
    """Each end of the shown tree has a line of its own, and a parent is amid its children."""

    def __init__(self, nodes: Nodes, opened: Set[int], card_height: float) -> None:
        self._parent, self._height = nodes.parent, card_height
        self._left, self._top = np.zeros(len(nodes)), np.zeros(len(nodes))
        first, children = nodes.routes.first_child.tolist(), nodes.routes.children.tolist()
        shown, waiting, ends = [], [(0, 0)], 0
        while waiting:
            node, depth = waiting.pop()
            shown.append(node)
            self._left[node] = depth * (CARD_WIDTH + COLUMN_GAP)
            if node in opened:
                waiting += [(c, depth + 1) for c in children[first[node] : first[node + 1]][::-1]]
            else:
                self._top[node] = ends * (card_height + _ROW_GAP)
                ends += 1
        for node in reversed(shown):
            if node in opened:
                upper, lower = children[first[node]], children[first[node + 1] - 1]
                self._top[node] = (self._top[upper] + self._top[lower]) / 2
        self.shown = np.array(shown)
        width = self._left.max() + CARD_WIDTH + COLUMN_GAP / 2
        self.bounds = QRectF(0, 0, width, self._top.max() + card_height)

    def box(self, node: int) -> QRectF:
        return QRectF(self._left[node], self._top[node], CARD_WIDTH, self._height)

    def cards_in(self, area: QRectF) -> Ints:
        """Find the cards in an area. Each reaches into the gap on its right, with its handle."""
        left, top = self._left[self.shown], self._top[self.shown]
        across = (left <= area.right()) & (left + CARD_WIDTH + COLUMN_GAP / 3 >= area.left())
        cards: Ints = self.shown[
            across & (top <= area.bottom()) & (top + self._height >= area.top())
        ]
        return cards

    def links_in(self, area: QRectF) -> Ints:
        """Find the nodes whose link to their parent may cross an area."""
        nodes = self.shown[1:]
        tops = np.stack([self._top[nodes], self._top[self._parent[nodes]]]) + self._height / 2
        across = (self._left[nodes] >= area.left()) & (
            self._left[nodes] - COLUMN_GAP <= area.right()
        )
        links: Ints = nodes[across & (tops.min(0) <= area.bottom()) & (tops.max(0) >= area.top())]
        return links

    def link(self, node: int) -> list[QPointF]:
        start, end = self.box(self._parent[node]), self.box(node)
        bend, high, low = end.left() - COLUMN_GAP / 2.5, start.center().y(), end.center().y()
        corners = (start.right(), high), (bend, high), (bend, low), (end.left(), low)
        return [QPointF(x, y) for x, y in corners]


@dataclass(frozen=True, eq=False)
class Cards:
    """This paints a tree's cards. `known` places its classes among all, for their colours."""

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
    """Paint a plus or a minus on the right edge of a node that has children."""
    centre = QPointF(box.right() + 3, box.center().y())
    fill(painter, theme.colors.surface, pen(theme.colors.muted, 1.2))
    painter.drawEllipse(centre, _HANDLE, _HANDLE)
    for arm in [QPointF(3.5, 0)] if is_open else [QPointF(3.5, 0), QPointF(0, 3.5)]:
        painter.drawLine(QLineF(centre - arm, centre + arm))


def _range_text(lower: float, upper: float) -> str:
    """Write a range rounded outwards, so that a narrow one never reads as a point."""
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
