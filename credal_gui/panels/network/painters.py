"""A widget for each kind of detail that a model can give of a node or an arc."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QWidget

from credal_engine.data.text import count_text, counted
from credal_engine.models.graphs.drawing import NodeTable
from credal_gui.widgets.grid import ALIGN_RIGHT, Cell, Grid, Heading
from credal_gui.widgets.layout import vbox
from credal_gui.widgets.text import plain_label, set_or_hide

_THIN = 5
_COLUMNS = (
    Heading("Value", "A value of this column."),
    Heading(
        "Rows",
        f"Training rows with these values. Fewer than {_THIN} are little to go by.",
        align=ALIGN_RIGHT,
    ),
    Heading(
        "Estimate",
        "The probability of this value, among the rows of the heading above it.",
        align=ALIGN_RIGHT,
    ),
    Heading(
        "Range",
        "The lowest and highest probability that the present caution allows.",
        align=ALIGN_RIGHT,
    ),
)


class TablePainter(QWidget):
    """This lists a node's table: a heading for each combination of parents, then the values."""

    def __init__(self) -> None:
        super().__init__()
        self.grid, self.note = Grid("Table", as_list=True), plain_label(role="muted", wrap=True)
        self.grid.setShowGrid(False)
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.grid.horizontalHeader().setResizeContentsPrecision(200)
        self._counts: object = None
        vbox((self.grid, 1), self.note, on=self, margins=0, spacing=4)

    def show_detail(self, table: NodeTable) -> None:
        grid, block = self.grid, len(table.values) + 1
        rows, columns = len(table.given) * block, _COLUMNS[: 4 if table.ranges else 3]
        if (
            grid.cells.show(rows, columns, partial(_cell, table))
            or table.counts is not self._counts
        ):
            self._counts = table.counts
            grid.clearSpans()
            for row in range(0, rows, block):
                grid.setSpan(row, 0, 1, len(columns))
            grid.resizeColumnsToContents()
            grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        set_or_hide(self.note, table.note)


PAINTERS = {NodeTable: TablePainter}
"""Each kind of `Detail` has a widget, which paints it in `show_detail`."""


def _cell(table: NodeTable, row: int, column: int) -> Cell:
    group, place = divmod(row, len(table.values) + 1)
    if place == 0:
        size = counted(table.counts[group].sum(), "row")
        text = "" if column else f"{table.given[group] or 'All'}  ({size})"
        return Cell(text, text, "window", 1, style="bold")
    at = group, place - 1
    if column == 0:
        return Cell(table.values[place - 1], table.values[place - 1])
    if column == 1:
        count = table.counts[at].item()
        if count >= _THIN:
            return Cell(count_text(count), value=count)
        text, ink = (f"thin {count_text(count)}", "warning") if count else ("empty", "danger")
        return Cell(text, ink=ink, value=count)
    if column == 2:
        return Cell("–" if np.isnan(table.estimates[at]) else f"{table.estimates[at]:.3f}")
    return Cell("–".join(f"{bound[at]:.3f}" for bound in table.ranges or ()))
