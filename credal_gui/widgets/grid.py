"""Tables of text, whose selected cells copy to a spreadsheet."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QAction, QFont, QKeyEvent, QKeySequence, QRegion
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QToolTip

from credal_engine.data.text import as_text
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import Ink, color_of, demibold, faded

Index = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole
ROOT = QModelIndex()
ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ALIGN_CENTER = Qt.AlignmentFlag.AlignCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
MOST_CELLS_COPIED = 200_000


class Heading(NamedTuple):
    """A heading's `short` text stands in for the whole on the screen, but not in a copy."""

    text: str
    help: str = ""
    short: str = ""
    align: Qt.AlignmentFlag | None = None


class Cell(NamedTuple):
    """`tint` and `ink` name colours of the theme. Any `value` is copied in place of the text."""

    text: str
    help: str = ""
    tint: Ink = ""
    opacity: float = 0.2
    ink: str = ""
    style: Literal["", "bold", "italic"] = ""
    value: object = None


_FROM_CELL: dict[int, Callable[[Cell], Any]] = {
    ItemRole.DisplayRole: lambda cell: cell.text,
    ItemRole.AccessibleTextRole: lambda cell: cell.text,
    ItemRole.EditRole: lambda cell: cell.text if cell.value is None else cell.value,
    ItemRole.ToolTipRole: lambda cell: tooltip(cell.help),
    ItemRole.BackgroundRole: lambda cell: (
        faded(color_of(cell.tint), cell.opacity) if cell.tint != "" else None
    ),
    ItemRole.ForegroundRole: lambda cell: color_of(cell.ink) if cell.ink else None,
    ItemRole.FontRole: lambda cell: _font(cell.style) if cell.style else None,
}


class CellModel(QAbstractTableModel):
    """This model asks a function for each cell in view. `rows` are headings, or their number."""

    rows: Sequence[Heading] | int = 0
    columns: Sequence[Heading] = ()
    cell: Callable[[int, int], Cell]

    def show(
        self,
        rows: Sequence[Heading] | int,
        columns: Sequence[Heading],
        cell: Callable[[int, int], Cell],
    ) -> bool:
        """Say whether the headings are new. If not, the selection and the scroll position stay."""
        if is_new := (rows, columns) != (self.rows, self.columns):
            self.beginResetModel()
        self.rows, self.columns, self.cell = rows, columns, cell
        (self.endResetModel if is_new else self.announce)()
        return is_new

    def announce(self) -> None:
        """Tell the views that any cell may have changed."""
        self.dataChanged.emit(
            self.index(0, 0), self.index(self.rowCount() - 1, len(self.columns) - 1)
        )

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.rows if isinstance(self.rows, int) else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if role == ItemRole.TextAlignmentRole:
            return self.columns[index.column()].align
        part = _FROM_CELL.get(role)
        return part and part(self.cell(index.row(), index.column()))

    def headerData(self, section: int, side: Qt.Orientation, role: int = 0) -> Any:
        headings = self.columns if side == Qt.Orientation.Horizontal else self.rows
        if isinstance(headings, int) or not 0 <= section < len(headings):
            return f"{section + 1:,}" if role == ItemRole.DisplayRole else None
        text, meaning, short, align = headings[section]
        if role == ItemRole.ToolTipRole:
            return tooltip(meaning or text)
        return {ItemRole.DisplayRole: short or text, ItemRole.TextAlignmentRole: align}.get(
            ItemRole(role)
        )


class Grid(QTableView):
    """A grid shows its `cells`, or the `model` given. As a list, it has no row headings."""

    def __init__(
        self, name: str, model: QAbstractItemModel | None = None, as_list: bool = False
    ) -> None:
        super().__init__()
        self.cells = model if isinstance(model, CellModel) else CellModel(self)
        self.setAccessibleName(name)
        self.setModel(model or self.cells)
        if as_list:
            self.setTabKeyNavigation(False)
            self.verticalHeader().hide()
            self.horizontalHeader().setDefaultAlignment(ALIGN_LEFT)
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
        """Copy the rows and columns that hold a selected cell, with tabs between the cells."""
        selection = self.selectionModel().selection()
        blocks = [selection.at(place) for place in range(selection.count())]
        rows = sorted(set().union(*(range(each.top(), each.bottom() + 1) for each in blocks)))
        columns = sorted(set().union(*(range(each.left(), each.right() + 1) for each in blocks)))
        if len(rows) * len(columns) > MOST_CELLS_COPIED:
            refusal = f"Nothing was copied: select at most {MOST_CELLS_COPIED:,} cells."
            QToolTip.showText(self.mapToGlobal(self.rect().center()), refusal, self)
        elif rows:
            model, role = self.model(), ItemRole.EditRole
            cells = ([model.data(model.index(r, c), role) for c in columns] for r in rows)
            QApplication.clipboard().setText(tab_separated(cells))


class WholeRowGrid(Grid):
    """This grid hides a row that is cut off, which in a short list would look like a fault."""

    def updateGeometries(self) -> None:
        super().updateGeometries()
        viewport, step = self.viewport(), self.verticalHeader().defaultSectionSize()
        whole = max(viewport.height() // step, 1) * step
        viewport.setMask(QRegion(0, 0, viewport.width(), whole))


def _font(style: str) -> QFont:
    font = demibold(QFont()) if style == "bold" else QFont()
    font.setItalic(style == "italic")
    return font


def tab_separated(lines: Iterable[Iterable[Any]]) -> str:
    """Join cells for pasting into a spreadsheet, in such a way that text stays text."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(as_text, line) for line in lines)
    return text.getvalue()
