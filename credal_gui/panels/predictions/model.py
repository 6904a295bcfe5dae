"""A Qt model over arrays: nothing is made for a row until it is in view."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from credal_engine.core.arrays import Ints
from credal_gui.panels.predictions.columns import Sheet, TableColumn
from credal_gui.state.row_details import RowDetails
from credal_gui.widgets.grid import ROOT, Index
from credal_gui.widgets.text import tooltip

_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class PredictionsModel(QAbstractTableModel):
    """`rows` holds the table row at each position in view."""

    def __init__(self, sheet: Sheet, details: RowDetails, parent: QObject) -> None:
        super().__init__(parent)
        self.sheet, self.details = sheet, details
        details.setParent(self)
        self.rows: Ints = np.arange(0)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.sheet.columns)

    def column(self, index: Index) -> TableColumn:
        return self.sheet.columns[index.column()]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _TEXT_ROLES and role != Qt.ItemDataRole.ToolTipRole:
            return None
        row = int(self.rows[index.row()])
        cell = self.column(index), row, self.details.known.get(row)
        return self.sheet.text(*cell) if role in _TEXT_ROLES else tooltip(self.sheet.hint(*cell))

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            if role == Qt.ItemDataRole.DisplayRole:
                return self.sheet.columns[section].title
            if role == Qt.ItemDataRole.ToolTipRole:
                return tooltip(self.sheet.columns[section].help)
        return None

    def set_rows(self, rows: Ints) -> None:
        """Grow or shrink at the end: a reset would rebuild a header of a million sections."""
        before, after = len(self.rows), len(rows)
        if after > before:
            self.beginInsertRows(ROOT, before, after - 1)
            self.rows = rows
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(ROOT, after, before - 1)
            self.rows = rows
            self.endRemoveRows()
        else:
            self.rows = rows

    def position_of(self, row: int) -> int | None:
        found = np.flatnonzero(self.rows == row)
        return int(found[0]) if len(found) else None
