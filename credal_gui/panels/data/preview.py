"""The table's cells as typed, and the list of its columns. Neither copies any data."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont

from credal_engine.data.columns.column import SET_ASIDE, Column
from credal_engine.data.dataset import Dataset
from credal_engine.data.text import clean
from credal_gui.plots.canvas import faded
from credal_gui.widgets.grid import ROOT, Index
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import theme

_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LONGEST_SHOWN = 300

KINDS = {"numeric": "Number", "categorical": "Category"}
ROLES = {
    "feature": "Feature",
    "target": "Target",
    "id": "Identifier",
    "ignored": "Ignored",
    "group": "Group",
    "order": "Time order",
    "weight": "Weight",
}


class _DatasetModel(QAbstractTableModel):
    dataset: Dataset | None = None
    columns: tuple[Column, ...] = ()

    def show_dataset(self, dataset: Dataset) -> None:
        """An edit of the same table keeps the selection and the scroll position."""
        if self.dataset is not None and self.dataset.table is dataset.table:
            self.dataset, self.columns = dataset, dataset.columns
            last = self.index(self.rowCount() - 1, self.columnCount() - 1)
            self.dataChanged.emit(self.index(0, 0), last)
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, last.column())
        else:
            self.beginResetModel()
            self.dataset, self.columns = dataset, dataset.columns
            self.endResetModel()


class PreviewModel(_DatasetModel):
    _rows = 0

    def show_dataset(self, dataset: Dataset) -> None:
        self._rows = len(dataset)
        self._cells: dict[int, Any] = {}
        super().show_dataset(dataset)

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == _Role.DisplayRole else None
        column = self.columns[section]
        if role == _Role.DisplayRole:
            return column.name
        if role == _Role.TextAlignmentRole:
            return _RIGHT if column.kind == "numeric" else _LEFT
        return tooltip(column.name) if role == _Role.ToolTipRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        row, place = index.row(), index.column()
        column = self.columns[place]
        if role == _Role.EditRole:
            return self._text(row, place)
        if role == _Role.DisplayRole:
            return self._text(row, place)[:_LONGEST_SHOWN].strip() or "—"
        if role == _Role.TextAlignmentRole:
            return _RIGHT if column.kind == "numeric" else _LEFT
        if role == _Role.ToolTipRole:
            text = self._text(row, place)[:_LONGEST_SHOWN]
            return tooltip("Counts as missing" if self._is_missing(row, place) else text)
        if role == _Role.BackgroundRole and self._is_missing(row, place):
            return faded(theme.colors.warning, 0.14)
        if role == _Role.FontRole and self._is_missing(row, place):
            font = QFont()
            font.setItalic(True)
            return font
        if role == _Role.ForegroundRole and column.role in SET_ASIDE:
            return QColor(theme.colors.muted)
        return None

    def _text(self, row: int, place: int) -> str:
        assert self.dataset is not None
        if place not in self._cells:
            self._cells[place] = self.dataset.table.cells.iloc[:, place].array
        return str(self._cells[place][row])

    def _is_missing(self, row: int, place: int) -> bool:
        assert self.dataset is not None
        column = self.columns[place]
        if not column.missing:
            return False
        if column.kind == "categorical":
            return clean(self._text(row, place)) in column.missing_counts
        return bool(np.isnan(self.dataset.values(column.name)[row]))


class ColumnsModel(_DatasetModel):
    _TITLES = ("Column", "Kind", "Role", "Missing")

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _Role.TextAlignmentRole:
            return _RIGHT if section == 3 else _LEFT
        return self._TITLES[section] if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        column = self.columns[index.row()]
        if role in (_Role.DisplayRole, _Role.EditRole):
            cells = (column.name, KINDS[column.kind], ROLES[column.role], f"{column.missing:,}")
            return cells[index.column()]
        if role == _Role.TextAlignmentRole:
            return _RIGHT if index.column() == 3 else _LEFT
        if role == _Role.ToolTipRole:
            return tooltip("\n".join(column.notes) or column.name)
        if role == _Role.ForegroundRole and column.role != "feature":
            return QColor(theme.colors.accent if column.role == "target" else theme.colors.muted)
        return None
