"""How the cells and rows of the table of predictions are painted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPixmap

from credal_gui.panels.predictions.columns import TICK, Sheet, TableColumn, interval_text
from credal_gui.plots.canvas import fill
from credal_gui.state.row_details import Answer, RowDetail
from credal_gui.widgets.grid import ALIGN_LEFT, ALIGN_RIGHT
from credal_gui.widgets.theme import Colors, class_color, theme

_MAX_KEPT = 120
PADDING = 8
CHIP_ROOM = 26
"""A chip needs this room beside its text, for its dot, its padding and the gap to the next."""
MARK_WIDTH = 16


@dataclass(frozen=True)
class Look:
    """A look is all that a row's picture depends on beside the row itself.

    `spans` has each column's left and width. The first `frozen` of them end at `edge`,
    and the others scroll under them.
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
    """Rows are kept as pictures, since a step of the slider mostly moves only their intervals."""

    def __init__(self, look: Look) -> None:
        self.look = look
        self._pictures: dict[object, QPixmap] = {}
        self._moving = [span for span in look.spans if span[0].kind == "intervals"]
        self._still = [span for span in look.spans[look.frozen :] if span[0].kind != "intervals"]
        self._scrolling = QRect(look.edge, 0, look.size.width(), look.size.height())

    def moving_area(self, view: QRect) -> QRect:
        """Give the part of the view that the pictures leave open."""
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


def paint_cell(
    painter: QPainter,
    cell: QRect,
    sheet: Sheet,
    column: TableColumn,
    row: int,
    detail: RowDetail | None,
) -> None:
    colors, area = theme.colors, cell.adjusted(PADDING, 0, -PADDING, -1)
    if column.kind in ("prediction", "answer") and detail is None:
        _paint_text(painter, area, "…", colors.muted)
    elif column.kind == "prediction" and detail:
        members, span = detail.answers[0].members, sheet.span(column, detail)
        # A run of grades is one chip, in the colour of its best guess.
        labels = {members[0]: span} if span else sheet.classes(column)
        _paint_chips(painter, area, members[:1] if span else members, labels)
    elif column.kind == "answer" and detail:
        area = _paint_verdict(painter, area, sheet.verdict(column, row, detail))
        _paint_answer(painter, area, sheet.answer(column, detail), detail.answers[column.target])
    elif column.kind == "intervals" and detail:
        _paint_intervals(painter, area, detail)
    elif column.kind == "decision":
        _paint_text(painter, area, sheet.decision_text(row), colors.accent)
    elif column.kind == "truth":
        area = _paint_verdict(painter, area, sheet.verdict(column, row, detail))
        _paint_text(painter, area, sheet.truth(column, row), colors.text)
    else:
        color = colors.muted if column.kind in ("row", "notes") else colors.text
        _paint_text(painter, area, sheet.text(column, row, detail), color)


def _paint_text(
    painter: QPainter, area: QRect, text: str, color: str, alignment: Qt.AlignmentFlag = ALIGN_LEFT
) -> None:
    painter.setPen(color)
    line = " ".join(text[:300].split())
    fitted = painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, alignment, fitted)


def _paint_verdict(painter: QPainter, area: QRect, verdict: str) -> QRect:
    """Paint a tick or a cross, and give the room that is left."""
    color = theme.colors.success if verdict == TICK else theme.colors.danger
    _paint_text(painter, area, verdict, color)
    return area.adjusted(MARK_WIDTH, 0, 0, 0)


def _paint_answer(painter: QPainter, area: QRect, text: str, answer: Answer) -> None:
    """Paint a chip for a decided target, or a dashed outline for one that is left open."""
    width = min(chip_width(painter.fontMetrics(), text) - 4, area.width() + PADDING // 2)
    chip = QRect(area.left(), area.center().y() - 9, width, 20)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if len(answer.members) == 1:
        _paint_chip(painter, chip, text, class_color(answer.members[0]), dot=not answer.rank)
    else:
        painter.setPen(QPen(QColor(theme.colors.warning), 1, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(chip).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        _paint_text(painter, chip.adjusted(7, 0, -4, 0), text, theme.colors.warning)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def _paint_chips(
    painter: QPainter,
    area: QRect,
    members: Sequence[int],
    classes: Sequence[str] | Mapping[int, str],
) -> None:
    """Paint as many chips as fit, and a count of the rest."""
    metrics, left = painter.fontMetrics(), area.left()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for place, member in enumerate(members):
        later = len(members) - place - 1
        room = (
            area.right() + 5 - left - (metrics.horizontalAdvance(f"+{later}") + 4 if later else 0)
        )
        width = chip_width(metrics, classes[member])
        if place and width > room and room < 3 * CHIP_ROOM:
            rest = area.adjusted(left - area.left(), 0, PADDING, 0)
            _paint_text(painter, rest, f"+{later + 1}", theme.colors.text)
            break
        chip = QRect(left, area.center().y() - 9, min(width, room) - 4, 20)
        _paint_chip(painter, chip, classes[member], class_color(member))
        left = chip.right() + 5
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def chip_width(metrics: QFontMetrics, label: str) -> int:
    return metrics.horizontalAdvance(label) + CHIP_ROOM + 2


def _paint_chip(
    painter: QPainter, chip: QRect, label: str, color: QColor, dot: bool = True
) -> None:
    fill(painter, _tint(color.name(), theme.colors.surface))
    painter.drawRoundedRect(chip, 5, 5)
    if dot:
        painter.setBrush(color)
        painter.drawEllipse(QRectF(chip.left() + 6, chip.top() + 6.5, 7, 7))
    _paint_text(painter, chip.adjusted(17 if dot else 5, 0, -4, 0), label, theme.colors.text)


@cache
def _tint(color: str, ground: str) -> QColor:
    """Mix an opaque tint, so that a chip keeps its colour on a selected row."""
    channels = zip(bytes.fromhex(color[1:]), bytes.fromhex(ground[1:]), strict=True)
    return QColor(*(round(0.2 * own + 0.8 * under) for own, under in channels))


def _paint_intervals(painter: QPainter, area: QRect, detail: RowDetail) -> None:
    """Paint a bar for each class, in the order of the chips."""
    colors = theme.colors
    _paint_text(
        painter,
        area,
        interval_text(next(iter(detail.intervals.values()))),
        colors.muted,
        ALIGN_RIGHT,
    )
    length = area.width() - painter.fontMetrics().horizontalAdvance("0.00–0.00") - PADDING
    if length < 16:
        return
    thickness = 6 if len(detail.intervals) < 3 else 3
    top = area.center().y() + 2 - len(detail.intervals) * (thickness + 2) // 2
    for member, (lower, _, upper) in detail.intervals.items():
        painter.fillRect(area.left(), top, length, thickness, colors.window)
        start = min(round(lower * length), length - 3)
        width = max(round(upper * length) - start, 3)
        painter.fillRect(area.left() + start, top, width, thickness, class_color(member))
        top += thickness + 2
