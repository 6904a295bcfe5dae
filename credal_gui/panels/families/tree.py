"""A credal tree to zoom, pan, open and close, with the selected row's path and rule."""

from collections.abc import Sequence
from itertools import islice

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QToolBar, QWidget

from credal_engine.models.families.tree.model import TreeBeliefs, TreeModel, row_text
from credal_engine.models.families.tree.nodes import LEAF
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold
from credal_gui.panels.families.tree_cards import Cards, TreeLayout, first_opened, paint_handle
from credal_gui.panels.inspector.summary import RULE_MEANING
from credal_gui.plots.viewport import ZOOM_STEP, Viewport
from credal_gui.widgets.layout import card, hbox, vbox
from credal_gui.widgets.text import ElidedLabel, plain_label, tooltip
from credal_gui.widgets.theme import icon, theme

_PATHS = 8
"""At most so many paths are highlighted for a row with gaps."""
_NO_ROW = "Select a row in Predictions to see its path and its rule."
_READABLE, _LARGEST_FIT, _WITH_TEXT = 0.75, 1.2, 0.4


class TreeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.canvas = TreeCanvas()
        self.summary = ElidedLabel("muted")
        self.rule = plain_label(_NO_ROW, wrap=True, selectable=True, tip=RULE_MEANING)
        self.rule.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.rule.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.commands: dict[str, QAction] = {}
        self.toolbar = self._toolbar()
        top = hbox(self.toolbar, (self.summary, 1))
        vbox(top, (card(self.canvas, margins=2), 1), self.rule, on=self)

    def show_model(self, fold: Fold, place: int | None, settings: Settings) -> None:
        beliefs = fold.beliefs
        assert isinstance(beliefs, TreeBeliefs)
        model, bounds = beliefs.model, beliefs.node_bounds(settings.model_caution)
        leaves = {} if place is None else model.leaves(beliefs.rows, place)
        self.summary.setText(_summary(model, fold.origin))
        self.rule.setText(row_text(model, leaves, bounds, most=1) if leaves else _NO_ROW)
        cards = Cards(model, fold.model.known, bounds)
        self.canvas.show_tree(cards, list(islice(leaves, _PATHS)))

    def _toolbar(self) -> QToolBar:
        bar, canvas = QToolBar(), self.canvas
        zoom_in, zoom_out = lambda: canvas.zoom(ZOOM_STEP), lambda: canvas.zoom(1 / ZOOM_STEP)
        bar.setIconSize(QSize(18, 18))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for label, picture, meaning, slot in (
            ("Open all", "expand-all-outline", "Show every node.", canvas.open_all),
            ("Close all", "collapse-all-outline", "Keep the row's path open.", canvas.close_all),
            ("Zoom in", "magnify-plus-outline", "Or turn the wheel.", zoom_in),
            ("Zoom out", "magnify-minus-outline", "Or turn the wheel.", zoom_out),
            ("Fit", "fit-to-screen-outline", "Show all that stays readable.", canvas.fit),
            ("Save…", "image-outline", "Save what is in view as a picture.", self._offer_formats),
        ):
            action = self.commands[label] = bar.addAction(icon(f"mdi6.{picture}"), label)
            action.setToolTip(tooltip(f"{label.rstrip('…')}. {meaning}"))
            action.triggered.connect(slot)
        return bar

    def _offer_formats(self) -> None:
        corner = self.toolbar.actionGeometry(self.commands["Save…"]).bottomLeft()
        at = self.canvas.mapFromGlobal(self.toolbar.mapToGlobal(corner))
        self.canvas.customContextMenuRequested.emit(at)


def _summary(model: TreeModel, origin: str) -> str:
    leaves = int((model.nodes.feature == LEAF).sum())
    size = f"{leaves:,} leaves. Click a node to open or close it." if leaves > 1 else "one leaf."
    return f"Tree of {origin or 'all training rows'}: {size}"


class TreeCanvas(Viewport):
    def __init__(self) -> None:
        super().__init__("Tree")
        self.cards: Cards | None = None
        self.places: TreeLayout | None = None
        self.path: set[int] = set()
        self._leaves: Sequence[int] = ()
        self._opened: set[int] = set()
        self._opened_for_row: set[int] = set()
        self._grip: QPointF | None = None
        self._dragging = False

    def show_tree(self, cards: Cards, leaves: Sequence[int]) -> None:
        """Show a tree with the paths to the selected row's `leaves`, the weightiest first."""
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
        """Close every node but the root and those on the selected row's path."""
        if self.cards:
            self._opened = {0} if len(self.cards.model.nodes) > 1 else set()
            self._opened_for_row = self.path - set(self._leaves)
            self._arrange()
            self.fit()

    def toggle(self, node: int) -> None:
        """Open or close a node, which stays where it is on the screen."""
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
        """Show all that is open or, if that is too small to read, the row's leaf or the root."""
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

    def draw(self, painter: QPainter) -> None:
        if not self.cards or not self.places:
            return
        painter.setTransform(self.transform(), combine=True)
        area = self.transform().inverted()[0].mapRect(QRectF(self.rect()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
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

    def describe(self, at: QPointF) -> str:
        node = self.node_at(at)
        return self.cards.tip(node) if self.cards and node is not None else ""

    def _has_children(self, node: int) -> bool:
        return self.cards is not None and bool(self.cards.model.nodes.feature[node] != LEAF)

    def _is_open(self, node: int) -> bool:
        return node in self._opened or node in self._opened_for_row

    def _arrange(self) -> None:
        assert self.cards is not None
        opened = self._opened | self._opened_for_row
        self.places = TreeLayout(self.cards.model.nodes, opened, self.cards.height)
