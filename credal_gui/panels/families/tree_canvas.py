"""A tree to zoom, pan, open and close. Only what is in sight is painted."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QToolTip

from credal_engine.models.families.tree.nodes import LEAF
from credal_gui.panels.families.tree_cards import Cards, paint_handle
from credal_gui.panels.families.tree_layout import TreeLayout, first_opened
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import theme
from credal_gui.widgets.viewport import Viewport

_READABLE, _LARGEST_FIT, _WITH_TEXT = 0.75, 1.2, 0.4


class TreeCanvas(Viewport):
    def __init__(self) -> None:
        super().__init__()
        self.cards: Cards | None = None
        self.places: TreeLayout | None = None
        self.path: set[int] = set()
        self._leaves: Sequence[int] = ()
        self._opened: set[int] = set()
        self._opened_for_row: set[int] = set()
        self._grip: QPointF | None = None
        self._dragging = False
        self.setAccessibleName("Tree")
        self.setMouseTracking(True)
        theme.changed.connect(self.update)

    def show_tree(self, cards: Cards, leaves: Sequence[int]) -> None:
        """`leaves` are those of the selected row, the weightiest first."""
        nodes = cards.model.nodes
        is_new = self.cards is None or self.cards.model is not cards.model
        self.cards = cards
        if is_new:
            self._opened = first_opened(nodes)
        if is_new or leaves != self._leaves:
            self._leaves = leaves
            self.path = {node for leaf in leaves for node in nodes.path(leaf)}
            self._opened_for_row = self.path - set(leaves)
            self._arrange()
            if is_new or self.fitted:
                self.fit()
            elif leaves and self.places:
                self.reveal(self.places.box(leaves[0]))
        self.update()

    def open_all(self) -> None:
        if self.cards:
            self._opened = set((self.cards.model.nodes.feature != LEAF).nonzero()[0].tolist())
            self._arrange()
            self.fit()

    def close_all(self) -> None:
        """Leave the root and the selected row's path open."""
        if self.cards:
            self._opened = {0} if len(self.cards.model.nodes) > 1 else set()
            self._opened_for_row = self.path - set(self._leaves)
            self._arrange()
            self.fit()

    def toggle(self, node: int) -> None:
        """The node stays where it is on the screen."""
        if not self.places or not self._has_children(node):
            return
        before = self.places.box(node).topLeft()
        if self._is_open(node):
            self._opened.discard(node)
            self._opened_for_row.discard(node)
        else:
            self._opened.add(node)
        self._arrange()
        self.pan((before - self.places.box(node).topLeft()) * self.scale)

    def fit(self) -> None:
        """All that is open or, if that would be too small to read, the row's leaf or the root."""
        if not self.places:
            return
        bounds, (width, height) = self.places.bounds, self.room()
        scale = min(width / bounds.width(), height / bounds.height(), _LARGEST_FIT)
        scale = max(scale, _READABLE)
        slack_x = max(bounds.width() - width / scale, 0) / 2
        slack_y = max(bounds.height() - height / scale, 0) / 2
        leaf = next((leaf for leaf in self._leaves if leaf in self.places.shown), 0)
        away = self.places.box(leaf).center() - bounds.center()
        # As far left as leaves the leaf in sight, so that most of its path shows too.
        away.setX(away.x() + self.places.box(leaf).width() * 0.6 - width / scale / 2)
        shift = QPointF(
            min(max(away.x(), -slack_x), slack_x), min(max(away.y(), -slack_y), slack_y)
        )
        self._look(bounds.center() + shift, scale)
        self.fitted = True

    def node_at(self, point: QPointF) -> int | None:
        if not self.places:
            return None
        found = self.places.cards_in(QRectF(self.to_figure(point), QSizeF(0, 0)))
        return int(found[0]) if len(found) else None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colors.surface))
            if not self.cards or not self.places:
                return
            painter.setTransform(self.transform(), combine=True)
            area = self.transform().inverted()[0].mapRect(QRectF(self.rect()))
            self._paint_links(painter, self.places, area)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for node in self.places.cards_in(area).tolist():
                box = self.places.box(node)
                if self.scale < _WITH_TEXT:
                    self.cards.paint_from_afar(painter, node, box, node in self.path)
                    continue
                self.cards.paint(painter, node, box, node in self.path)
                if self._has_children(node):
                    paint_handle(painter, box, self._is_open(node))

    def _paint_links(self, painter: QPainter, places: TreeLayout, area: QRectF) -> None:
        links = places.links_in(area).tolist()
        for on_path, color, width in (
            (False, theme.colors.faint, 1),
            (True, theme.colors.accent, 3),
        ):
            pen = QPen(QColor(color), width)
            pen.setCosmetic(True)
            painter.setPen(pen)
            for node in links:
                if (node in self.path) == on_path:
                    painter.drawPolyline(places.link(node))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._grip, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            node = self.node_at(event.position())
            opens = node is not None and self._has_children(node)
            shapes = Qt.CursorShape
            self.setCursor(shapes.PointingHandCursor if opens else shapes.OpenHandCursor)
            return
        moved = event.position() - self._grip
        self._dragging |= moved.manhattanLength() >= QApplication.startDragDistance()
        if self._dragging:
            self._grip = event.position()
            self.pan(moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, self._grip = self._grip is not None and not self._dragging, None
        if clicked and (node := self.node_at(event.position())) is not None:
            self.toggle(node)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.cards:
            node = self.node_at(QPointF(event.pos()))
            text = "" if node is None else tooltip(self.cards.tip(node))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def _has_children(self, node: int) -> bool:
        return self.cards is not None and bool(self.cards.model.nodes.feature[node] != LEAF)

    def _is_open(self, node: int) -> bool:
        return node in self._opened or node in self._opened_for_row

    def _arrange(self) -> None:
        assert self.cards is not None
        opened = self._opened | self._opened_for_row
        self.places = TreeLayout(self.cards.model.nodes, opened, self.cards.height)
