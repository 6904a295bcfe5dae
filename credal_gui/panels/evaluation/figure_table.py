"""A read-only table of figures that copies with its headings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QApplication

from credal_engine.predicting.measures.names import ALL_MEASURES
from credal_gui.plots.canvas import faded
from credal_gui.widgets.grid import ROOT, Grid, Index, tab_separated
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import theme

_Role = Qt.ItemDataRole
_WIDEST_HEADING = 240
_MOST_PADDING = 90


@dataclass(frozen=True)
class Heading:
    """`short` stands in for the text on the screen, but not in a copy."""

    text: str
    help: str = ""
    short: str = ""


@dataclass(frozen=True)
class Cell:
    """`tint` names a colour of the theme, and `strength` runs from 0 to 1."""

    text: str
    help: str = ""
    tint: str = ""
    strength: float = 0.3


def measure_heading(name: str) -> Heading:
    return Heading(ALL_MEASURES[name].label, ALL_MEASURES[name].help)


class _Model(QAbstractTableModel):
    rows: Sequence[Heading] = ()
    columns: Sequence[Heading] = ()
    cell: Callable[[int, int], Cell]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role not in (_Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole, _Role.BackgroundRole):
            return None
        cell = self.cell(index.row(), index.column())
        if role == _Role.BackgroundRole:
            color = getattr(theme.colors, cell.tint, None)
            return color and faded(color, 0.08 + 0.4 * cell.strength)
        return tooltip(cell.help) if role == _Role.ToolTipRole else cell.text

    def headerData(self, section: int, side: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        headings = self.columns if side == Qt.Orientation.Horizontal else self.rows
        if not 0 <= section < len(headings):
            return None
        heading = headings[section]
        if role == _Role.ToolTipRole:
            return tooltip(heading.help or heading.text)
        return (heading.short or heading.text) if role == _Role.DisplayRole else None


class FigureTable(Grid):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._widths: list[int] = []
        self._model = _Model(self)
        self.setModel(self._model)
        self.verticalHeader().setMaximumWidth(_WIDEST_HEADING)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setMaximumSectionSize(_WIDEST_HEADING)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.copy_all = QAction("Copy table with headings", self)
        self.copy_all.triggered.connect(self._copy_all)
        self.addAction(self.copy_all)

    def show_cells(
        self, rows: Sequence[Heading], columns: Sequence[Heading], cell: Callable[[int, int], Cell]
    ) -> None:
        """While the headings stay the same, so do the selection and the scroll position."""
        model = self._model
        if (rows, columns) == (model.rows, model.columns):
            model.cell = cell
            model.dataChanged.emit(model.index(0, 0), model.index(len(rows) - 1, len(columns) - 1))
        else:
            model.beginResetModel()
            model.rows, model.columns, model.cell = rows, columns, cell
            model.endResetModel()
        self.resizeColumnsToContents()
        self._widths = [self.columnWidth(column) for column in range(len(columns))]
        self._spread()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def texts(self) -> list[list[str]]:
        model = self._model
        lines = [["", *(heading.text for heading in model.columns)]]
        for row, heading in enumerate(model.rows):
            cells = (model.cell(row, column).text for column in range(len(model.columns)))
            lines.append([heading.text, *cells])
        return lines

    def _spread(self) -> None:
        spare = max(self.viewport().width() - sum(self._widths), 0) // max(len(self._widths), 1)
        for column, width in enumerate(self._widths):
            self.setColumnWidth(column, width + min(spare, _MOST_PADDING))

    def _copy_all(self) -> None:
        QApplication.clipboard().setText(tab_separated(self.texts()))
