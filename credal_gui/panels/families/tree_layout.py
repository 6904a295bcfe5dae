"""Which nodes of a tree are on show, and where. The root is on the left."""

from collections import deque
from collections.abc import Set

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from credal_engine.core.arrays import Ints
from credal_engine.models.families.tree.nodes import Nodes

CARD_WIDTH, COLUMN_GAP, _ROW_GAP = 232, 36, 8
_FIRST_ENDS = 7


def first_opened(nodes: Nodes) -> set[int]:
    """The root, and as much of the top of the tree as can be read at once."""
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
        """A card reaches into the gap on its right, where its handle is."""
        left, top = self._left[self.shown], self._top[self.shown]
        across = (left <= area.right()) & (left + CARD_WIDTH + COLUMN_GAP / 3 >= area.left())
        cards: Ints = self.shown[
            across & (top <= area.bottom()) & (top + self._height >= area.top())
        ]
        return cards

    def links_in(self, area: QRectF) -> Ints:
        """The nodes whose link to their parent may cross the area."""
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
