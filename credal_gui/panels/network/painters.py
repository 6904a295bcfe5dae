"""A widget for each kind of detail that a model can give of a node or an arc."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QWidget

from credal_engine.analysis.explaining.effect_picture import how_to_read
from credal_engine.data.text import count_text, counted
from credal_engine.models.graphs.drawing import EffectList, NodeTable
from credal_gui.plots.effect import EffectPlot
from credal_gui.widgets.controls import ElidedComboBox
from credal_gui.widgets.grid import ALIGN_RIGHT, Cell, Grid, Heading
from credal_gui.widgets.layout import STRETCH, hbox, scrolling, vbox
from credal_gui.widgets.text import paragraph, plain_label, set_or_hide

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


class EffectPainter(QWidget):
    """This shows one of an item's effects, on one class."""

    def __init__(self) -> None:
        super().__init__()
        self.parts = ElidedComboBox("Effect", "Which effect to show. A row's effects all multiply.")
        self.classes = ElidedComboBox("Class", "The class whose odds are shown.")
        self.plot, self.note = EffectPlot(), paragraph("muted")
        self._scroller = scrolling(self.plot)
        self._detail, self._chosen_class = EffectList((), 1), ""
        self.parts.activated.connect(self._refresh)
        self.classes.activated.connect(self._choose_class)
        choices = hbox((self.parts, 3), (self.classes, 2))
        vbox(choices, (self._scroller, 1), self.note, STRETCH, on=self, margins=0, spacing=6)

    def show_detail(self, detail: EffectList) -> None:
        self._detail = detail
        count, numbered = len(detail.effects), enumerate(detail.effects, 1)
        self.parts.offer([f"{n} of {count}: " * (count > 1) + each.name for n, each in numbered])
        for widget in (self.parts, self.classes, self._scroller):
            widget.setVisible(bool(detail.effects))
        if detail.effects:
            self._refresh()
        else:
            self.note.setText("The model has no effect to show here.")

    def _choose_class(self, place: int) -> None:
        self._chosen_class = self._detail.effects[0].classes[place]
        self._refresh()

    def _refresh(self) -> None:
        effect, alpha = self._detail.effects[self.parts.currentIndex()], self._detail.alpha
        place = self._detail.shown_class(effect, self._chosen_class)
        self.classes.offer([f"for {name}" for name in effect.classes])
        self.classes.setCurrentIndex(place)
        self.plot.show_effect(effect, place, alpha)
        self.note.setText(how_to_read(effect, place, alpha))


PAINTERS: dict[type, Callable[[], Any]] = {NodeTable: TablePainter, EffectList: EffectPainter}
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
