"""The dominance graph: classes in a column, with labelled arcs beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPolygonF

from credal_engine.analysis.explaining.sentence import alpha_text
from credal_gui.plots.canvas import CENTER, Canvas, dot, fill, pen, small_font, write
from credal_gui.plots.intervals import ClassRange
from credal_gui.widgets.theme import class_color, faded, theme

_LANE = 48
_REACH = 6


@dataclass(frozen=True)
class Arrow:
    """An arrow joins two classes' positions. One that does not hold would do so at a larger α."""

    winner: int
    loser: int
    holds: bool
    critical_alpha: float | None


def critical_text(alpha: float) -> str:
    if alpha < 1e-6:
        return "<1e-6"
    return f"{alpha:.0e}".replace("e-0", "e-") if alpha < 1e-3 else alpha_text(alpha)


class DominancePlot(Canvas):
    pair_picked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__("Dominance graph")
        self.setMouseTracking(True)
        self.nodes: Sequence[ClassRange] = ()
        self.arcs: Sequence[Arrow] = ()
        self._lines: dict[int, int] = {}
        self._pair: set[int] = set()
        self._picture: object = None
        self._longest = 0

    def show_graph(
        self, nodes: Sequence[ClassRange], arcs: Sequence[Arrow], pair: set[int]
    ) -> None:
        # Most steps of the slider change no arrow.
        picture = [(node.name, node.position, node.kept) for node in nodes], arcs, pair
        if picture == self._picture:
            return
        self.nodes, self.arcs, self._pair, self._picture = nodes, arcs, pair, picture
        self._lines = {node.position: line for line, node in enumerate(nodes)}
        self._longest = max(self.fontMetrics().horizontalAdvance(node.name) for node in nodes)
        self.setMinimumHeight(len(nodes) * (self.fontMetrics().height() + 8))
        self.update()

    def _node_box(self, position: int) -> QRectF:
        metrics = self.fontMetrics()
        room = self.width() - _LANE * (len(self.nodes) - 1) - 4
        step = min(self.height() / len(self.nodes), 56)
        height = metrics.height() + 6
        top = (self._lines[position] + 0.5) * step - height / 2
        return QRectF(1, top, min(self._longest + 30, max(room, 64)), height)

    def path(self, arc: Arrow) -> QPainterPath:
        """Route an arrow between two nodes, so that it bulges more the further it goes."""
        winner, loser = self._node_box(arc.winner), self._node_box(arc.loser)
        lane = min((self.width() - winner.right()) / (len(self.nodes) - 1), 1.6 * _LANE)
        lines = self._lines[arc.loser] - self._lines[arc.winner]
        shift = 4 if lines > 0 else -4
        start = QPointF(winner.right(), winner.center().y() + shift)
        end = QPointF(loser.right() + 6, loser.center().y() - shift)
        bulge = start.x() + (abs(lines) - 0.42) * lane * 4 / 3
        path = QPainterPath(start)
        path.cubicTo(QPointF(bulge, start.y()), QPointF(bulge, end.y()), end)
        return path

    def _arc_at(self, at: QPointF) -> Arrow | None:
        def distance(arc: Arrow) -> float:
            path = self.path(arc)
            if arc.critical_alpha is not None and self._label_box(arc).contains(at):
                return 0.0
            return min((path.pointAtPercent(n / 40) - at).manhattanLength() for n in range(41))

        nearest = min(self.arcs, key=distance, default=None)
        return nearest if nearest and distance(nearest) <= _REACH else None

    def _label_box(self, arc: Arrow) -> QRectF:
        text = critical_text(arc.critical_alpha or 0.0)
        metrics = self.fontMetrics()
        box = QRectF(0, 0, metrics.horizontalAdvance(text) * 0.9 + 6, metrics.height() - 2)
        box.moveCenter(self.path(arc).pointAtPercent(0.5))
        return box

    def describe(self, at: QPointF) -> str:
        names = {node.position: node.name for node in self.nodes}
        if arc := self._arc_at(at):
            verb = "rules out" if arc.holds else "would rule out"
            alpha = arc.critical_alpha
            scope = "" if alpha is None else f" while α is above {alpha_text(alpha)}"
            return f"{names[arc.winner]} {verb} {names[arc.loser]}{scope}. Click to compare them."
        return next((name for c, name in names.items() if self._node_box(c).contains(at)), "")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self._arc_at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (arc := self._arc_at(event.position())):
            self.pair_picked.emit(arc.winner, arc.loser)

    def draw(self, painter: QPainter) -> None:
        colors = theme.colors
        for node in self.nodes:
            box = self._node_box(node.position)
            color = class_color(node.position)
            painter.setPen(pen(color, 1.5) if node.kept else pen(colors.border))
            painter.setBrush(faded(color, 0.14) if node.kept else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box, 6, 6)
            dot(painter, QPointF(box.left() + 10, box.center().y()), color)
            ink = colors.text if node.kept else colors.muted
            write(painter, box.adjusted(19, 0, -4, 0), node.name, ink)
        for arc in sorted(self.arcs, key=lambda arc: arc.holds):
            self._draw_arc(painter, arc)
        painter.setFont(small_font(self.font()))
        for arc in self.arcs:
            if arc.critical_alpha is not None:
                box = self._label_box(arc)
                painter.fillRect(box, colors.surface)
                write(painter, box, critical_text(arc.critical_alpha), self._ink(arc), CENTER)

    def _ink(self, arc: Arrow) -> str:
        if {arc.winner, arc.loser} == self._pair:
            return theme.colors.accent
        return theme.colors.text if arc.holds else theme.colors.muted

    def _draw_arc(self, painter: QPainter, arc: Arrow) -> None:
        path = self.path(arc)
        color = QColor(self._ink(arc)) if arc.holds else faded(self._ink(arc), 0.55)
        painter.strokePath(path, pen(color, 1.4 if arc.holds else 1, dashed=not arc.holds))
        end = path.currentPosition()
        fill(painter, color)
        painter.drawPolygon(QPolygonF([end + QPointF(*at) for at in ((-6, 0), (2, -4), (2, 4))]))
