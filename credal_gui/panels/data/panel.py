"""The Data tab: the table's cells as typed, the list of its columns, and the selected one."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QMenu,
    QWidget,
)

from credal_engine.data.cells import shown_cell
from credal_engine.data.columns.column import ROW_ROLES, SET_ASIDE, Column
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import FEWEST_ROWS_KEPT, CutRule
from credal_engine.data.text import clean, counted
from credal_engine.models.settings.values import Settings
from credal_gui.panels.data.column_editor import KINDS, ROLES, ColumnEditor
from credal_gui.panels.data.counting import distribution_of
from credal_gui.panels.data.reading import ReadingOptions
from credal_gui.panels.data.step_dialogs import STEP_DIALOGS
from credal_gui.panels.data.steps import StepList
from credal_gui.plots.bar_chart import Distribution, DistributionPlot
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.controls import tool_button
from credal_gui.widgets.grid import ALIGN_LEFT, ALIGN_RIGHT, Cell, Grid, Heading, WholeRowGrid
from credal_gui.widgets.layout import card, hbox, scrolling, side_by_side, vbox
from credal_gui.widgets.text import ElidedLabel

_COLUMNS_SIZED = 60
_LONGEST_SHOWN = 300


_PICTURED = {
    "date": "Rows over time.",
    "text": "The words most typical of each class, and the rows that have them.",
    "tags": "The answers most typical of each class, and the rows that have them.",
}
_LISTED = (
    Heading("Column"),
    Heading("Kind"),
    Heading("Role"),
    Heading("Missing", align=ALIGN_RIGHT),
)


class DataPanel(QWidget):
    column_edited = Signal(str, object)
    target_chosen = Signal(str)
    reading_changed = Signal(object)
    step_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._rule: CutRule | None = CutRule()
        self._takes_cuts = True
        self.selected = ""
        self.runner = TaskRunner(self)
        # Sizes larger than the room are shared out in proportion.
        upper = side_by_side(self._list_card(), self._column_card(), 3700, 7000)
        whole = side_by_side(upper, self._table_card(), 5600, 4400, down=True)
        vbox(self._file_card(), (whole, 1), on=self, margins=0, spacing=8)
        self.reading.changed.connect(self.reading_changed)
        self.editor.column_edited.connect(self.column_edited)
        self.editor.target_chosen.connect(self.target_chosen)
        self.runner.failed.connect(self.histogram.show_message)
        self.column_list.selectionModel().currentRowChanged.connect(self._listed_column_picked)
        self.preview.selectionModel().currentColumnChanged.connect(self._cell_picked)

    def _file_card(self) -> QFrame:
        self.file_name, self.extent = ElidedLabel("heading"), ElidedLabel("muted")
        self.reading = ReadingOptions()
        names = vbox(self.file_name, self.extent, spacing=0)
        self.steps, menu = StepList(), QMenu(self)
        for title, kind in STEP_DIALOGS.items():
            menu.addAction(title, partial(self.step_wanted.emit, kind))
        meaning = "Add rows or columns, merge classes or keep some rows. Your file is not changed."
        self.add_step = tool_button("Add a step", menu, meaning, "mdi6.plus")
        line = hbox((names, 1), (self.reading, 3), self.add_step, spacing=16)
        return card(line, self.steps, margins=(12, 8, 12, 8))

    def _list_card(self) -> QFrame:
        view = self.column_list = WholeRowGrid("Columns", as_list=True)
        _list_columns(view, ())
        view.setShowGrid(False)
        view.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place, widest in enumerate(("Category", "Identifier", "Missing"), 1):
            view.setColumnWidth(place, view.fontMetrics().horizontalAdvance(widest) + 18)
        view.setMinimumWidth(300)
        return card(view, margins=4)

    def _column_card(self) -> QFrame:
        self.column_name, self.remark = ElidedLabel("heading"), ElidedLabel("muted")
        self.histogram, self.editor = DistributionPlot(), ColumnEditor()
        chart = vbox(self.column_name, (self.histogram, 1), self.remark, spacing=2)
        scroller = scrolling(self.editor)
        scroller.setFixedWidth(
            self.fontMetrics().horizontalAdvance("Missing As the model does") + 76
        )
        return card(hbox((chart, 1), scroller, spacing=16), margins=(12, 8, 12, 8))

    def _table_card(self) -> QFrame:
        self.preview = Grid("Preview")
        self.preview.setTabKeyNavigation(False)
        self.preview.setStyleSheet("QTableView::item { padding: 0 5px; }")
        self.preview.horizontalHeader().setResizeContentsPrecision(20)
        return card(self.preview, margins=4)

    def show_dataset(self, dataset: Dataset, settings: Settings) -> None:
        """Show a dataset. This is quick when neither it nor the default cut rule has changed."""
        last = self._dataset
        rule = CutRule(settings["cuts"], settings["bins"]) if settings.cuts_every_number else None
        if dataset is last and (rule, settings.cuts_numbers) == (self._rule, self._takes_cuts):
            return
        self._dataset, self._rule, self._takes_cuts = dataset, rule, settings.cuts_numbers
        table, wanted = dataset.table, self.selected
        _show_cells(self.preview, dataset)
        _list_columns(self.column_list, dataset.columns)
        if last is None or last.table is not table:
            self.histogram.show_message("Counting…")
            self._size_columns()
            self.steps.show_steps(table.steps)
        self.file_name.setText(table.name)
        self.extent.setText(
            f"{counted(len(table), 'row')} · {counted(len(dataset.columns), 'column')}"
        )
        self.reading.show_options(table.options, table)
        if wanted not in table.names or last is None or last.table.name != table.name:
            wanted = (dataset.features or dataset.columns)[0].name
        elif table.steps and (added := [n for n in table.names if n not in last.table.names]):
            wanted = added[0]
        self._select(table.names.index(wanted))

    def _size_columns(self) -> None:
        for place in range(min(self.preview.cells.columnCount(), _COLUMNS_SIZED)):
            self.preview.resizeColumnToContents(place)
            self.preview.setColumnWidth(place, min(self.preview.columnWidth(place) + 4, 220))

    def _listed_column_picked(self, index: QModelIndex) -> None:
        if (
            self._dataset
            and index.isValid()
            and self._dataset.columns[index.row()].name != self.selected
        ):
            self._select(index.row())
            top = max(self.preview.rowAt(0), 0)
            self.preview.scrollTo(self.preview.cells.index(top, index.row()))

    def _cell_picked(self, index: QModelIndex) -> None:
        if index.isValid():
            self._select(index.column())

    def _select(self, place: int) -> None:
        dataset = self._dataset
        assert dataset is not None
        name = dataset.columns[place].name
        if name != self.selected:
            self.histogram.show_message("Counting…")
            self.remark.setText("")
        self.selected = name
        if self.column_list.currentIndex().row() != place:
            self.column_list.selectRow(place)
        target = next((each for each in dataset.targets if each != name), None)
        self.column_name.setText(f"{name}, coloured by {target}" if target else name)
        self.editor.found_cuts = ()
        self.editor.show_column(dataset, name, with_cuts=self._takes_cuts)
        rule = (dataset.columns[place].cuts or self._rule) if self._takes_cuts else None
        self.runner.start(lambda job: distribution_of(dataset, name, rule), self._counted)

    def _counted(self, found: Distribution | None) -> None:
        assert self._dataset is not None
        column = self._dataset.column(self.selected)
        if found is None:
            is_empty = column.missing == len(self._dataset) or not column.variable.is_worded
            rare = f"No word is in {FEWEST_ROWS_KEPT} rows or more."
            self.histogram.show_message(
                "Every cell of this column is missing." if is_empty else rare
            )
            self.remark.setText("")
            return
        self.histogram.show_distribution(found)
        self.editor.found_cuts = found.cuts
        if column.kind in _PICTURED:
            self.remark.setText(_PICTURED[column.kind])
        elif column.role in ROW_ROLES:
            self.remark.setText(f"The rows' {ROW_ROLES[column.role]}, so not a feature.")
        elif column.kind == "categorical":
            self.remark.setText(counted(len(column.levels), "level"))
        elif column.role != "feature":
            self.remark.setText("Set aside, so not cut.")
        elif not self._takes_cuts:
            self.remark.setText("This model takes numbers uncut.")
        elif not (column.cuts or self._rule):
            self.remark.setText("Not cut: the model fits a curve, unless you set cuts.")
        elif found.cuts:
            points = "; ".join(f"{cut:.6g}" for cut in found.cuts)
            self.remark.setText(f"{counted(len(found.cuts), 'cut')}, at {points}")
        else:
            self.remark.setText("No cut found, so a network will not use this column.")


def _show_cells(grid: Grid, dataset: Dataset) -> None:
    """Show a table's cells as typed, with the missing ones marked."""
    columns = dataset.columns

    @cache
    def texts(place: int) -> Any:
        return dataset.table.cells.iloc[:, place].array

    # Qt asks for each of a cell's parts in turn.
    @lru_cache(1)
    def cell(row: int, place: int) -> Cell:
        column, text = columns[place], shown_cell(texts(place)[row])
        if column.variable.kind == "categorical" or not column.missing:
            missing = bool(column.missing) and clean(text) in column.missing_counts
        else:
            missing = bool(np.isnan(dataset.values(column.name)[row]))
        short, ink = text[:_LONGEST_SHOWN], "muted" * (column.role in SET_ASIDE)
        plain = Cell(short.strip() or "—", short, ink=ink, value=text)
        return (
            plain._replace(help="Counts as missing", tint="warning", opacity=0.14, style="italic")
            if missing
            else plain
        )

    sides = {"numeric": ALIGN_RIGHT, "categorical": ALIGN_LEFT}
    grid.cells.show(
        len(dataset), [Heading(c.name, align=sides[c.variable.kind]) for c in columns], cell
    )


def _list_columns(grid: Grid, columns: Sequence[Column]) -> None:
    def cell(row: int, place: int) -> Cell:
        column = columns[row]
        texts = (column.name, KINDS[column.kind], ROLES[column.role], f"{column.missing:,}")
        ink = {"feature": "", "target": "accent"}.get(column.role, "muted")
        return Cell(texts[place], "\n".join(column.notes) or column.name, ink=ink)

    grid.cells.show(len(columns), _LISTED, cell)
