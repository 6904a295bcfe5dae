"""The drawing area: turns the mouse and keys into selections and requests for edits."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from credal_engine.models.graphs.dag import Arc
from credal_engine.models.graphs.drawing import Drawing, Item
from credal_engine.models.graphs.layout import Point
from credal_engine.models.graphs.routes import middle
from credal_gui.panels.network.figure import Figure, Marks, paint_arrow, paint_figure, paint_outline
from credal_gui.panels.network.wording import describe_item
from credal_gui.plots.viewport import Viewport
from credal_gui.widgets.theme import theme

_KEY, _HELD = Qt.Key, Qt.KeyboardModifier
_DIRECTIONS: dict[int, Point] = {
    _KEY.Key_Left: (-1, 0),
    _KEY.Key_Right: (1, 0),
    _KEY.Key_Up: (0, -1),
    _KEY.Key_Down: (0, 1),
}
_NUDGE, _PAN_PIXELS, _REACH_PIXELS = 12, 60, 6
_LARGEST_FIT = 1.25


@dataclass
class _Drag:
    """A drag from a node moves or links it. From elsewhere it pans or, with Shift, selects."""

    start: QPointF
    now: QPointF
    node: str | None
    adding: bool
    begun: bool = False


class GraphCanvas(Viewport):
    has_own_menu = True
    selection_changed = Signal()
    aimed = Signal(object)
    """It carries the arc that would be drawn now, or None."""
    arc_drawn = Signal(str, str)
    moved = Signal(object)
    """It carries the new centres of some nodes."""

    def __init__(self) -> None:
        super().__init__("Network graph")
        self.figure = Figure(Drawing(), {})
        self.marks = Marks()
        self.editable = False
        self.arc_source: str | None = None
        self._aim: Arc | None = None
        self._drag: _Drag | None = None
        self._home: str | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def aiming_by_keys(self) -> bool:
        return self.arc_source is not None and self._drag is None

    def show_figure(self, figure: Figure) -> None:
        if figure.drawing.dag.nodes != self.figure.drawing.dag.nodes:
            self._drag = self._home = self.arc_source = self._aim = None
            self.marks = replace(self.marks, cycle=(), hovered=None)
        self.figure = figure
        self.select(self.marks.selected & {*figure.boxes, *figure.routes})

    def fit(self) -> None:
        bounds, (width, height) = self.figure.bounds(), self.room()
        scale = min(width / max(bounds.width(), 1), height / max(bounds.height(), 1))
        self._look(bounds.center(), min(scale, _LARGEST_FIT))
        self.fitted = True

    def selected_nodes(self) -> list[str]:
        return sorted(item for item in self.marks.selected if isinstance(item, str))

    def selected_arcs(self) -> list[Arc]:
        return sorted(item for item in self.marks.selected if not isinstance(item, str))

    def select(self, items: Iterable[Item]) -> None:
        before, self.marks = self.marks, replace(self.marks, selected=frozenset(items))
        self._home = next(iter(self.selected_nodes()), self._home)
        self.update()
        if before.selected != self.marks.selected:
            self.selection_changed.emit()

    def go_to(self, node: str) -> None:
        self.select([node])
        self.reveal(self.figure.boxes[node])
        self._aim_at(node)

    def show_cycle(self, cycle: tuple[str, ...]) -> None:
        """Mark a cycle, whose first step is the arc that was refused."""
        self.marks = replace(self.marks, cycle=cycle)
        self.update()

    def start_arc(self) -> None:
        """Begin an arc at the selected node, or end the one that was begun."""
        if self.arc_source is not None:
            self._finish_arc()
        elif self.selected_nodes():
            self.arc_source = self.selected_nodes()[0]
            self.aimed.emit(None)

    def next_arc(self) -> None:
        """Step through the arcs of the node that was last selected."""
        arcs = [arc for arc in self.figure.drawing.arcs if self._home in (None, *arc)]
        later = [arc for arc in arcs if arc > max(self.selected_arcs(), default=("", ""))]
        self.select((later or arcs)[:1] or self.marks.selected)

    def draw(self, painter: QPainter) -> None:
        painter.setTransform(self.transform())
        paint_figure(painter, self.figure, self.marks)
        if self._aim and not self.marks.cycle:
            paint_arrow(painter, self.figure.route(self._aim), theme.colors.accent, 2, True)
        if self.arc_source is not None:
            paint_outline(painter, self.figure.boxes[self.arc_source].adjusted(-6, -6, 6, 6))
        for box in self._outlines():
            paint_outline(painter, box)

    def describe(self, at: QPointF) -> str:
        item = self._item_at(at)
        return "" if item is None else describe_item(self.figure.drawing, item)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        item = self._item_at(event.position())
        if self.arc_source is not None and event.button() == Qt.MouseButton.LeftButton:
            self._aim_at(item if isinstance(item, str) else None)
            self._finish_arc()
            return
        self._abandon()
        adding = bool(event.modifiers() & (_HELD.ShiftModifier | _HELD.ControlModifier))
        if event.button() == Qt.MouseButton.MiddleButton:
            item = None
        if item is not None and adding:
            self.select(self.marks.selected ^ {item})
        elif item is not None and item not in self.marks.selected:
            self.select([item])
        if event.button() != Qt.MouseButton.RightButton:
            node = item if isinstance(item, str) and item in self.marks.selected else None
            self._drag = _Drag(event.position(), event.position(), node, adding)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag, point = self._drag, event.position()
        if drag is None:
            self._hover(self._item_at(point))
            return
        drag.begun |= (point - drag.start).manhattanLength() >= QApplication.startDragDistance()
        if not drag.begun:
            return
        if drag.node is None and not drag.adding:
            self.pan(point - drag.now)
        elif drag.node is not None and self.editable and len(self.selected_nodes()) == 1:
            self.arc_source = drag.node
            self._aim_at(self.figure.node_at(self.to_figure(point)))
        drag.now = point
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        outlines, drag, self._drag = self._outlines(), self._drag, None
        if drag is None:
            return
        if not drag.begun:
            if not drag.adding and event.button() == Qt.MouseButton.LeftButton:
                item = self._item_at(event.position())
                self.select([] if item is None else [item])
        elif self._aim:
            self._finish_arc()
        elif drag.node is not None:
            self._abandon()
            self._move((drag.now - drag.start) / self.scale)
        elif outlines:
            self._select_within(outlines[0])
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _DIRECTIONS:
            self._arrow_key(_DIRECTIONS[event.key()], event.modifiers())
        elif event.key() in (_KEY.Key_Return, _KEY.Key_Enter) and self.arc_source is not None:
            self._finish_arc()
        elif event.key() == _KEY.Key_Escape:
            if self.arc_source is None:
                self.select([])
            self._drag = None
            self._abandon()
        else:
            super().keyPressEvent(event)

    def _arrow_key(self, direction: Point, held: Qt.KeyboardModifier) -> None:
        if held & _HELD.ControlModifier:
            self.pan(QPointF(*direction) * -_PAN_PIXELS)
        elif held & _HELD.ShiftModifier:
            self._move(QPointF(*direction) * _NUDGE)
        elif self._home is not None and self.marks.selected:
            self.go_to(self.figure.neighbour(self._home, direction))
        elif self.figure.boxes:
            self.go_to(min(self.figure.drawing.targets or self.figure.drawing.dag.nodes))

    def _item_at(self, point: QPointF) -> Item | None:
        return self.figure.item_at(self.to_figure(point), _REACH_PIXELS / self.scale)

    def _hover(self, item: Item | None) -> None:
        if item != self.marks.hovered:
            self.marks = replace(self.marks, hovered=item)
            self.update()

    def _outlines(self) -> list[QRectF]:
        drag = self._drag
        if drag is None or not drag.begun or self._aim:
            return []
        start, now = self.to_figure(drag.start), self.to_figure(drag.now)
        if drag.node is None:
            return [QRectF(start, now).normalized()] if drag.adding else []
        return [self.figure.boxes[node].translated(now - start) for node in self.selected_nodes()]

    def _select_within(self, area: QRectF) -> None:
        nodes = [node for node, box in self.figure.boxes.items() if area.intersects(box)]
        arcs = [arc for arc, way in self.figure.routes.items() if area.contains(*middle(way))]
        self.select([*self.marks.selected, *nodes, *arcs])

    def _move(self, shift: QPointF) -> None:
        centres = {node: self.figure.boxes[node].center() + shift for node in self.selected_nodes()}
        if centres:
            self.moved.emit({node: (centre.x(), centre.y()) for node, centre in centres.items()})

    def _aim_at(self, node: str | None) -> None:
        source = self.arc_source
        aim = None if source is None or node is None or node == source else (source, node)
        if aim != self._aim:
            self._aim = aim
            self.aimed.emit(aim)
            self.update()

    def _finish_arc(self) -> None:
        aim = self._aim
        self._abandon()
        if aim:
            self.arc_drawn.emit(*aim)

    def _abandon(self) -> None:
        self.arc_source = self._aim = None
        self.show_cycle(())
        self.aimed.emit(None)
