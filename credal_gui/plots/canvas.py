"""The base of the hand-painted plots, and the strokes that they share."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from credal_gui.plots.saving import offer_saving
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import theme

LEFT = Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignRight
CENTER = Qt.AlignmentFlag.AlignHCenter


class Canvas(QWidget):
    """Follows the theme, explains what is under the pointer, and saves as a picture."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        offer_saving(self, name.lower().replace(" ", "-"))
        theme.changed.connect(self.update)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def describe(self, at: QPointF) -> str:
        """The tooltip for a point."""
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


def faded(color: QColor | str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result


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
    """One line of text, shortened to fit its box."""
    line = " ".join(text.split())
    fitted = painter.fontMetrics().elidedText(line, elide, int(box.width()))
    painter.setPen(QColor(color))
    painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter, fitted)


def dot(painter: QPainter, at: QPointF, color: QColor | str, radius: float = 4.0) -> None:
    painter.setPen(pen(theme.colors.surface))
    painter.setBrush(QColor(color))
    painter.drawEllipse(at, radius, radius)
