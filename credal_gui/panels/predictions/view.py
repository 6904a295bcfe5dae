"""The table of predictions. It speaks in table rows, whatever the order and the filter."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPoint,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from credal_engine.core.arrays import Ints
from credal_engine.models.settings.values import Settings
from credal_gui.panels.predictions.columns import ABSTAINS, DOUBTFUL, Sheet, TableColumn
from credal_gui.panels.predictions.painting import MARK_WIDTH, PADDING, Look, Strips, chip_width
from credal_gui.state.row_details import RowDetails
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.grid import ROOT, Cell, CellModel, Grid, Heading, Index
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import theme

_MOST_OF_THE_WIDTH = 0.6
_SORT_ARROW_WIDTH = 12
_ROWS_ABOVE = 5
_SAMPLED_ROWS = 12
_MEASURED_COLUMNS = 60


class PredictionsModel(CellModel):
    """`listed` holds the table row at each position. No row has a text until it is in view."""

    def __init__(self, sheet: Sheet, details: RowDetails, parent: QObject) -> None:
        super().__init__(parent)
        self.sheet, self.details = sheet, details
        details.setParent(self)
        self.listed: Ints = np.arange(0)
        self.show(0, [Heading(column.title, column.help) for column in sheet.columns], self._cell)

    def _cell(self, position: int, place: int) -> Cell:
        row = int(self.listed[position])
        cell = self.sheet.columns[place], row, self.details.known.get(row)
        return Cell(self.sheet.text(*cell), self.sheet.hint(*cell))

    def headerData(self, section: int, side: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole and side == Qt.Orientation.Horizontal:
            column = self.sheet.columns[section]
            if column.kind == "intervals":
                level = self.sheet.predictions.level_note(self.details.settings)
                return tooltip(f"{column.help}\n{level}".rstrip())
        return super().headerData(section, side, role)

    def set_rows(self, rows: Ints) -> None:
        """List other rows, by growing or shrinking: a reset would rebuild a million sections."""
        before, after = len(self.listed), len(rows)
        if after > before:
            self.beginInsertRows(ROOT, before, after - 1)
        elif after < before:
            self.beginRemoveRows(ROOT, after, before - 1)
        self.listed, self.rows = rows, after
        if after != before:
            (self.endInsertRows if after > before else self.endRemoveRows)()

    def position_of(self, row: int) -> int | None:
        found = np.flatnonzero(self.listed == row)
        return int(found[0]) if len(found) else None


class FrozenHeader(QHeaderView):
    """This header names the columns that stay in place. It passes clicks to the one beneath."""

    def __init__(self, view: QTableView) -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self._view, self._under = view, view.horizontalHeader()
        self.wanted = 0
        """So many columns should stay. Fewer do if they would leave too little room."""
        self.setDefaultAlignment(self._under.defaultAlignment())
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setSectionsClickable(True)
        self.setSortIndicatorShown(True)
        self.sectionClicked.connect(self._under.sectionClicked)
        self._under.sortIndicatorChanged.connect(self.setSortIndicator)
        self._under.sectionResized.connect(self.follow)
        self._under.geometriesChanged.connect(self.follow)
        self.hide()

    def extent(self) -> tuple[int, int]:
        """Give how many columns stay, and their width."""
        count = width = 0
        room = _MOST_OF_THE_WIDTH * self._view.viewport().width()
        while count < self.wanted and width + self._under.sectionSize(count) <= room:
            count, width = count + 1, width + self._under.sectionSize(count)
        return count, width

    def follow(self) -> None:
        count, width = self.extent()
        self.setVisible(bool(count and self._under.offset()))
        if not self.isHidden():
            if self.model() is not self._view.model():
                self.setModel(self._view.model())
            for place in range(count):
                self.resizeSection(place, self._under.sectionSize(place))
            self.setSortIndicator(
                self._under.sortIndicatorSection(), self._under.sortIndicatorOrder()
            )
            self.setGeometry(self._under.x(), self._under.y(), width, self._under.height())
            self.raise_()


class PredictionsView(Grid):
    predictions: PredictionsModel | None = None
    row_chosen = Signal()
    copy_requested = Signal()
    menu_requested = Signal(int, QPoint)
    """It carries the column whose title was right-clicked, and the place on the screen."""

    def __init__(self, runner: TaskRunner) -> None:
        super().__init__("Predictions", as_list=True)
        self._runner = runner
        self.row: int | None = None
        self.empty_text = ""
        self._rearranging = False
        self._strips: Strips | None = None
        self._painted_answers: object = None
        self.setShowGrid(False)
        # Or each step of the slider would first paint all the frames beneath the table.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.verticalHeader().setDefaultSectionSize(max(28, self.fontMetrics().height() + 12))
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        # Clicking a header sorts; it must not select a million cells.
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        self.frozen = FrozenHeader(self)
        for each in (header, self.frozen):
            each.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            each.customContextMenuRequested.connect(partial(self._ask_for_menu, each))

    def show_sheet(self, sheet: Sheet | None, settings: Settings) -> None:
        """Start again with no rows in view. Columns that stay the same keep their widths."""
        earlier, selection = self.predictions, self.selectionModel()
        same = earlier and sheet and earlier.sheet.columns == sheet.columns
        widths = [self.columnWidth(c) for c in range(self.horizontalHeader().count())]
        self._runner.cancel()
        self.predictions = self.row = self._strips = None
        if sheet:
            details = RowDetails(sheet.predictions, settings, sheet.focus, self._runner)
            details.filled.connect(self.viewport().update)
            self.predictions = PredictionsModel(sheet, details, self)
        self.frozen.wanted = sheet.frozen if sheet else 0
        self.setModel(self.predictions or self.cells)
        for discarded in filter(None, (earlier, selection)):
            discarded.deleteLater()
        if sheet and self.predictions:
            if not same:
                widths = [self._width(sheet, c) for c in sheet.columns[:_MEASURED_COLUMNS]]
            for position, width in enumerate(widths):
                self.setColumnWidth(position, width or self._width(sheet, sheet.columns[position]))
        self.frozen.follow()

    def use_settings(self, settings: Settings) -> None:
        if (model := self.predictions) is None or model.details.settings is settings:
            return
        model.details.use(settings)
        # Mostly only intervals move. Painting them finds out whether any set has changed too.
        whole = self.viewport().rect()
        moving = self._strips.moving_area(whole) if self._strips else QRect()
        self.viewport().update(whole if moving.isEmpty() else moving)

    def show_rows(self, rows: Ints, chosen: int | None) -> None:
        """List these rows. The `chosen` one, or else the first, is selected and stays in place."""
        if (model := self.predictions) is None:
            return
        if chosen == self.row and (rows is model.listed or np.array_equal(rows, model.listed)):
            return
        bar, current = self.verticalScrollBar(), self.currentIndex()
        offset = current.row() - bar.value() if current.isValid() else _ROWS_ABOVE
        self._rearranging = True
        self.setAutoScroll(False)
        self.selectionModel().clear()
        model.set_rows(rows)
        position = (None if chosen is None else model.position_of(chosen)) or 0
        self.setCurrentIndex(model.index(position, max(current.column(), 0)))
        self.selectionModel().select(
            self.currentIndex(),
            QItemSelectionModel.SelectionFlag.ClearAndSelect
            | QItemSelectionModel.SelectionFlag.Rows,
        )
        self.updateGeometries()
        in_view = max(self.viewport().height() // self.verticalHeader().defaultSectionSize(), 1)
        bar.setValue(position - min(max(offset, 0), in_view - 1))
        self.setAutoScroll(True)
        self._rearranging = False
        self.row = int(rows[position]) if len(rows) else None
        self.viewport().update()

    def go_to(self, position: int) -> None:
        flags = QItemSelectionModel.SelectionFlag
        index = self.model().index(position, 0)
        self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def selected_rows(self) -> Ints:
        selection = self.selectionModel().selection()
        blocks = map(selection.at, range(selection.count()))
        spans = [np.arange(block.top(), block.bottom() + 1) for block in blocks]
        if self.predictions is None or not spans:
            return np.arange(0)
        return self.predictions.listed.take(np.unique(np.concatenate(spans)))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if self.predictions and current.isValid() and not self._rearranging:
            self.row = int(self.predictions.listed[current.row()])
            self.row_chosen.emit()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dx:
            self.frozen.follow()
            self.viewport().update()

    def indexAt(self, point: QPoint) -> QModelIndex:
        if point.x() < self.frozen.extent()[1]:
            point = point - QPoint(self.horizontalOffset(), 0)
        return super().indexAt(point)

    def scrollTo(
        self, index: Index, hint: Grid.ScrollHint = QAbstractItemView.ScrollHint.EnsureVisible
    ) -> None:
        """Scroll to a cell, but never sideways for a frozen one, nor under a frozen one."""
        bar, (count, edge) = self.horizontalScrollBar(), self.frozen.extent()
        before = bar.value()
        super().scrollTo(index, hint)
        clear = self.horizontalHeader().sectionPosition(index.column()) - edge
        bar.setValue(before if index.column() < count else min(bar.value(), clear))

    def _ask_for_menu(self, header: QHeaderView, point: QPoint) -> None:
        if (position := header.logicalIndexAt(point)) >= 0:
            self.menu_requested.emit(position, header.mapToGlobal(point))

    def copy(self) -> None:
        """Ask for a worker to copy the rows, since those out of view have no text yet."""
        self.copy_requested.emit()

    def keyboardSearch(self, search: str) -> None:
        """Ignore typed letters, for which Qt would ask for the text of every row."""

    def paintEvent(self, event: QPaintEvent) -> None:
        if (model := self.predictions) is None or not len(model.listed):
            with QPainter(self.viewport()) as painter:
                painter.fillRect(self.viewport().rect(), theme.colors.surface)
                painter.setPen(theme.colors.muted)
                painter.drawText(
                    self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.empty_text
                )
            return
        first, step = max(self.rowAt(0), 0), self.verticalHeader().defaultSectionSize()
        rows = model.listed[first : first + self.viewport().height() // step + 2].tolist()
        model.details.fill(rows)
        answers = [detail and detail.answers for detail in map(model.details.known.get, rows)]
        if answers != self._painted_answers and event.region() != QRegion(self.viewport().rect()):
            self.viewport().update()
        self._painted_answers = answers
        look, selection = self._look(model.sheet), self.selectionModel().selection()
        if self._strips is None or self._strips.look != look:
            self._strips = Strips(look)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colors.surface)
            for position, row in enumerate(rows, first):
                selected = selection.contains(model.index(position, 0))
                top = self.rowViewportPosition(position)
                self._strips.paint(painter, top, row, model.details.known.get(row), selected)

    def sizeHintForColumn(self, column: int) -> int:
        model = self.predictions
        return self._width(model.sheet, model.sheet.columns[column]) if model else 0

    def _look(self, sheet: Sheet) -> Look:
        width, last = self.viewport().width(), self.columnAt(self.viewport().width())
        shift = self.horizontalOffset()
        frozen, edge = self.frozen.extent() if shift else (0, 0)
        places = (
            *range(frozen),
            *range(max(self.columnAt(edge), frozen), last + 1 or len(sheet.columns)),
        )
        spans = tuple(
            (
                sheet.columns[place],
                self.columnViewportPosition(place) + shift * (place < frozen),
                self.columnWidth(place),
            )
            for place in places
            if not self.isColumnHidden(place)
        )
        size = QSize(width, self.verticalHeader().defaultSectionSize())
        return Look(
            sheet, spans, frozen, edge, size, self.devicePixelRatioF(), self.font(), theme.colors
        )

    def _width(self, sheet: Sheet, column: TableColumn) -> int:
        metrics, classes = self.fontMetrics(), sheet.classes(column)
        title = metrics.horizontalAdvance(column.title) + _SORT_ARROW_WIDTH
        match column.kind:
            case "prediction":
                chips = sorted(chip_width(metrics, label) for label in classes)
                content = min(sum(chips[-2:]) + (20 if len(chips) > 2 else 0), 260)
            case "answer":
                *others, second, longest = sorted(classes, key=metrics.horizontalAdvance)
                widest = f"{DOUBTFUL} {longest} | {second}" if others else f"#00 {longest}"
                text = max(map(metrics.horizontalAdvance, (widest, ABSTAINS)))
                content = MARK_WIDTH + min(text, 180) + PADDING
            case "intervals":
                content = metrics.horizontalAdvance("0.00–0.00") + 88
            case "truth":
                content = min(max(map(metrics.horizontalAdvance, classes)) + 20, 140)
            case "decision":
                content = (
                    min(max(map(metrics.horizontalAdvance, classes)) * len(sheet.targets), 110) + 30
                )
            case "notes":
                content = 120
            case _:
                rows = np.linspace(0, len(sheet.table) - 1, _SAMPLED_ROWS).astype(int).tolist()
                texts = (sheet.text(column, row, None)[:60] for row in rows)
                content = min(max(map(metrics.horizontalAdvance, texts)) + 4, 160)
        return min(max(title, content), 260) + 2 * PADDING
