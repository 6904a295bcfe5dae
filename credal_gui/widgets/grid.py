"""A table view whose selected cells copy to a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QRegion
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QToolTip

from credal_engine.data.text import as_text
from credal_gui.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
MOST_CELLS_COPIED = 200_000


class HeadedModel(QAbstractTableModel):
    """Each of `headings` is a column's title and its tooltip."""

    headings: Sequence[tuple[str, str]] = ()

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        title, meaning = self.headings[section]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(meaning)
        return title if role == Qt.ItemDataRole.DisplayRole else None


class Grid(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        action = QAction("Copy", self)
        action.triggered.connect(self.copy)
        self.addAction(action)

    def setModel(self, model: QAbstractItemModel | None) -> None:
        super().setModel(model)
        # A header that shares the selection checks every cell of a selected column as it paints.
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(header.model(), header))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def copy(self) -> None:
        """The rows and columns that hold a selected cell, with tabs between the cells."""
        selection = self.selectionModel().selection()
        blocks = [selection.at(place) for place in range(selection.count())]
        rows = sorted(set().union(*(range(each.top(), each.bottom() + 1) for each in blocks)))
        columns = sorted(set().union(*(range(each.left(), each.right() + 1) for each in blocks)))
        if len(rows) * len(columns) > MOST_CELLS_COPIED:
            refusal = f"Nothing was copied: select at most {MOST_CELLS_COPIED:,} cells."
            QToolTip.showText(self.mapToGlobal(self.rect().center()), refusal, self)
        elif rows:
            model, role = self.model(), Qt.ItemDataRole.EditRole
            cells = ([model.data(model.index(r, c), role) for c in columns] for r in rows)
            QApplication.clipboard().setText(tab_separated(cells))


class WholeRowGrid(Grid):
    """For a short list, where a sliver of a row would look like a fault."""

    def updateGeometries(self) -> None:
        super().updateGeometries()
        viewport, step = self.viewport(), self.verticalHeader().defaultSectionSize()
        whole = max(viewport.height() // step, 1) * step
        viewport.setMask(QRegion(0, 0, viewport.width(), whole))


def tab_separated(lines: Iterable[Iterable[Any]]) -> str:
    """For pasting into a spreadsheet, where text stays text."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(as_text, line) for line in lines)
    return text.getvalue()
