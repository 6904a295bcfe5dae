"""The base of the hand-painted plots, the strokes that they share, and saving any plot."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QHelpEvent, QImage, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView, QMenu, QToolTip, QWidget

from credal_engine.core.arrays import Floats
from credal_engine.core.atomic import atomic_write
from credal_engine.core.errors import InputError
from credal_gui.widgets.file_dialog import ask_to_save
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import theme

LEFT = Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignRight
CENTER = Qt.AlignmentFlag.AlignHCenter
_PNG_SCALE = 2


class Canvas(QWidget):
    """A canvas follows the theme, explains what is under the pointer, and saves as a picture."""

    has_own_menu = False

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        if not self.has_own_menu:
            offer_saving(self)
        theme.changed.connect(self.update)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def describe(self, at: QPointF) -> str:
        """Give the tooltip for a point of the widget."""
        return ""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self.font())
            self.draw(painter)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (text := self.describe(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)


def small_font(font: QFont) -> QFont:
    small = QFont(font)
    if font.pixelSize() > 0:
        small.setPixelSize(round(font.pixelSize() * 0.88))
    else:
        small.setPointSizeF(font.pointSizeF() * 0.88)
    return small


def pen(color: QColor | str, width: float = 1.0, dashed: bool = False) -> QPen:
    return QPen(QColor(color), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    color: str,
    align: Qt.AlignmentFlag = LEFT,
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    """Write one line of text, shortened to fit its box."""
    line = " ".join(text.split())
    fitted = painter.fontMetrics().elidedText(line, elide, int(box.width()))
    painter.setPen(QColor(color))
    painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter, fitted)


def fill(painter: QPainter, color: QColor | str, edge: QPen | None = None) -> None:
    """Set what the next shapes are filled with, and their edge if they have one."""
    painter.setPen(edge or Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))


def polygon(points: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def dot(painter: QPainter, at: QPointF, color: QColor | str, radius: float = 4.0) -> None:
    fill(painter, color, pen(theme.colors.surface))
    painter.drawEllipse(at, radius, radius)


def offer_saving(plot: QWidget) -> None:
    """Give a plot a context menu that saves it, under a name like its own."""
    plot.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    plot.customContextMenuRequested.connect(partial(_open_menu, plot))


def _open_menu(plot: QWidget, at: QPoint) -> None:
    name = plot.accessibleName().lower().replace(" ", "-")
    menu = QMenu(plot)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for kind in ("PNG", "SVG"):
        filters, save = [f"{kind} picture (*.{kind.lower()})"], partial(save_picture, plot)
        ask = partial(ask_to_save, plot, "Save plot", filters, Path(name), save)
        menu.addAction(f"Save as {kind}…", ask)
    menu.popup(plot.mapToGlobal(at))


def save_picture(plot: QWidget, path: str | Path) -> None:
    """Save a plot in the format that the path's suffix names: .png or .svg."""
    suffix = Path(path).suffix.lower()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setSize(plot.size())
        drawing.setViewBox(plot.rect())
        drawing.setResolution(plot.logicalDpiX())
        _draw(plot, QPainter(drawing))
    elif suffix == ".png":
        image = QImage(plot.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PNG_SCALE)
        _draw(plot, QPainter(image))
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    else:
        raise InputError(f"{path}: the name must end in .png or .svg")
    with atomic_write(path) as stream:
        stream.write(buffer.data().data())


def _draw(plot: QWidget, painter: QPainter) -> None:
    with painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(plot.rect(), theme.colors.surface)
        if isinstance(plot, QGraphicsView):
            # A cached item would be drawn as pixels.
            modes = [(item, item.cacheMode()) for item in plot.items()]
            for item, _ in modes:
                item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
            plot.render(painter, QRectF(plot.rect()), plot.viewport().rect())
            for item, mode in modes:
                item.setCacheMode(mode)
        else:
            plot.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
