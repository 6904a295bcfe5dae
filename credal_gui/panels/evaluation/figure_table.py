"""A read-only table of figures that copies with its headings."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QApplication

from credal_engine.predicting.measures.names import ALL_MEASURES
from credal_gui.widgets.grid import ALIGN_CENTER, Cell, Grid, Heading, tab_separated

_WIDEST_HEADING = 240
_MOST_PADDING = 90


def measure_heading(name: str) -> Heading:
    return Heading(ALL_MEASURES[name].label, ALL_MEASURES[name].help)


class FigureTable(Grid):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._widths: list[int] = []
        self._names: list[str] = []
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
        self.cells.show(rows, [each._replace(align=ALIGN_CENTER) for each in columns], cell)
        self._names = [each.text for each in rows]
        self.resizeColumnsToContents()
        self._widths = [self.columnWidth(column) for column in range(len(columns))]
        self._spread()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def texts(self) -> list[list[str]]:
        columns, cells = range(len(self.cells.columns)), self.cells
        lines = (
            [name, *(cells.cell(row, c).text for c in columns)]
            for row, name in enumerate(self._names)
        )
        return [["", *(heading.text for heading in cells.columns)], *lines]

    def _spread(self) -> None:
        spare = max(self.viewport().width() - sum(self._widths), 0) // max(len(self._widths), 1)
        for column, width in enumerate(self._widths):
            self.setColumnWidth(column, width + min(spare, _MOST_PADDING))

    def _copy_all(self) -> None:
        QApplication.clipboard().setText(tab_separated(self.texts()))
