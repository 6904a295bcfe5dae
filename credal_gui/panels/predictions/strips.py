"""Rows kept as pictures, since a step of the slider mostly moves them and their intervals."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QFont, QPainter, QPixmap

from credal_gui.panels.predictions.columns import Sheet, TableColumn
from credal_gui.panels.predictions.painting import paint_cell
from credal_gui.state.row_details import RowDetail
from credal_gui.widgets.theme import Colors

_MAX_KEPT = 120


@dataclass(frozen=True)
class Look:
    """All that a picture depends on beside its row. `spans` has each column's left and width.

    The first `frozen` of them end at `edge`, and the others scroll under them.
    """

    sheet: Sheet
    spans: tuple[tuple[TableColumn, int, int], ...]
    frozen: int
    edge: int
    size: QSize
    pixel_ratio: float
    font: QFont
    colors: Colors


class Strips:
    def __init__(self, look: Look) -> None:
        self.look = look
        self._pictures: dict[object, QPixmap] = {}
        self._moving = [span for span in look.spans if span[0].kind == "intervals"]
        self._still = [span for span in look.spans[look.frozen :] if span[0].kind != "intervals"]
        self._scrolling = QRect(look.edge, 0, look.size.width(), look.size.height())

    def moving_area(self, view: QRect) -> QRect:
        """The part of the view that the pictures leave open."""
        area = QRect()
        for _, left, width in self._moving:
            area |= QRect(left, 0, width, view.height())
        return area & view

    def paint(
        self, painter: QPainter, top: int, row: int, detail: RowDetail | None, selected: bool
    ) -> None:
        sheet = self.look.sheet
        key = (
            row,
            detail and detail.answers,
            selected,
            sheet.decision_text(row),
            sheet.doubts[row],
        )
        # Put back last, so that the first is the one unused for longest.
        picture = self._pictures.pop(key, None) or self._picture(row, detail, selected)
        self._pictures[key] = picture
        if len(self._pictures) > _MAX_KEPT:
            del self._pictures[next(iter(self._pictures))]
        painter.drawPixmap(0, top, picture)
        for column, left, width in self._moving:
            cell = QRect(left, top, width, self.look.size.height())
            painter.setClipRect(self._scrolling.translated(0, top))
            paint_cell(painter, cell, sheet, column, row, detail)
            painter.setClipping(False)

    def _picture(self, row: int, detail: RowDetail | None, selected: bool) -> QPixmap:
        look, height = self.look, self.look.size.height()
        picture = QPixmap(look.size * look.pixel_ratio)
        picture.setDevicePixelRatio(look.pixel_ratio)
        picture.fill(look.colors.selection if selected else look.colors.surface)
        with QPainter(picture) as painter:
            painter.setFont(look.font)
            painter.fillRect(0, height - 1, look.size.width(), 1, look.colors.window)
            for column, left, width in look.spans[: look.frozen]:
                paint_cell(painter, QRect(left, 0, width, height), look.sheet, column, row, detail)
            if look.frozen:
                painter.fillRect(look.edge - 1, 0, 1, height, look.colors.border)
            painter.setClipRect(self._scrolling)
            for column, left, width in self._still:
                paint_cell(painter, QRect(left, 0, width, height), look.sheet, column, row, detail)
        return picture
