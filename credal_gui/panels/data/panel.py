"""The Data tab."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from credal_engine.data.columns.column import ROW_ROLES
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import CutRule
from credal_engine.data.text import counted
from credal_engine.models.settings.values import Settings
from credal_gui.panels.data.column_editor import ColumnEditor
from credal_gui.panels.data.counting import distribution_of
from credal_gui.panels.data.preview import ColumnsModel, PreviewModel
from credal_gui.panels.data.reading import ReadingOptions
from credal_gui.plots.histogram import Distribution, DistributionPlot
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.grid import Grid, WholeRowGrid

_COLUMNS_SIZED = 60


class DataPanel(QWidget):
    column_edited = Signal(str, object)
    target_chosen = Signal(str)
    reading_changed = Signal(object)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._dataset: Dataset | None = None
        self._rule: CutRule | None = CutRule()
        self.selected = ""
        self.runner = TaskRunner(self)
        self._cells, self._columns = PreviewModel(self), ColumnsModel(self)
        upper = _split(Qt.Orientation.Horizontal, self._list_card(), self._column_card(), 370, 700)
        lower = self._table_card()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addWidget(self._file_card())
        layout.addWidget(_split(Qt.Orientation.Vertical, upper, lower, 560, 440), 1)
        self.reading.changed.connect(self.reading_changed)
        self.editor.column_edited.connect(self.column_edited)
        self.editor.target_chosen.connect(self.target_chosen)
        self.runner.failed.connect(self._counting_failed)
        self.column_list.selectionModel().currentRowChanged.connect(self._listed_column_picked)
        self.preview.selectionModel().currentColumnChanged.connect(self._cell_picked)

    def _file_card(self) -> QFrame:
        self.file_name, self.extent = ElidedLabel("heading"), ElidedLabel("muted")
        self.reading = ReadingOptions()
        names = QVBoxLayout()
        names.setSpacing(0)
        names.addWidget(self.file_name)
        names.addWidget(self.extent)
        card, line = _card(12, 8)
        line.addLayout(names, 1)
        line.addWidget(self.reading, 3)
        return card

    def _list_card(self) -> QFrame:
        view = self.column_list = WholeRowGrid()
        view.setAccessibleName("Columns")
        view.setModel(self._columns)
        view.setShowGrid(False)
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        view.verticalHeader().hide()
        view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place, widest in enumerate(("Category", "Identifier", "Missing"), 1):
            view.setColumnWidth(place, view.fontMetrics().horizontalAdvance(widest) + 18)
        view.setMinimumWidth(300)
        card, line = _card(4, 4)
        line.addWidget(view)
        return card

    def _column_card(self) -> QFrame:
        self.column_name, self.remark = ElidedLabel("heading"), ElidedLabel("muted")
        self.histogram, self.editor = DistributionPlot(), ColumnEditor()
        chart = QVBoxLayout()
        chart.setSpacing(2)
        chart.addWidget(self.column_name)
        chart.addWidget(self.histogram, 1)
        chart.addWidget(self.remark)
        scroller = QScrollArea()
        scroller.setWidgetResizable(True)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(self.editor)
        self.editor.setAutoFillBackground(False)
        scroller.setFixedWidth(
            self.fontMetrics().horizontalAdvance("Missing As the model does") + 76
        )
        card, line = _card(12, 8)
        line.addLayout(chart, 1)
        line.addWidget(scroller)
        return card

    def _table_card(self) -> QFrame:
        self.preview = Grid()
        self.preview.setAccessibleName("Preview")
        self.preview.setModel(self._cells)
        self.preview.setTabKeyNavigation(False)
        self.preview.setStyleSheet("QTableView::item { padding: 0 5px; }")
        self.preview.horizontalHeader().setResizeContentsPrecision(20)
        card, line = _card(4, 4)
        line.addWidget(self.preview)
        return card

    def show_dataset(self, dataset: Dataset, settings: Settings) -> None:
        """Cheap when neither the dataset nor the default cut rule has changed."""
        last, rule = (
            self._dataset,
            CutRule(settings["cuts"], settings["bins"]) if settings.cuts_numbers else None,
        )
        if dataset is last and rule == self._rule:
            return
        self._dataset, self._rule = dataset, rule
        table, wanted = dataset.table, self.selected
        self._cells.show_dataset(dataset)
        self._columns.show_dataset(dataset)
        if last is None or last.table is not table:
            self.histogram.show_message("Counting…")
            self._size_columns()
        self.file_name.setText(table.name)
        self.extent.setText(
            f"{counted(len(table), 'row')} · {counted(len(dataset.columns), 'column')}"
        )
        self.reading.show_options(table.options, table)
        if wanted not in table.names or last is None or last.table.name != table.name:
            wanted = (dataset.features or dataset.columns)[0].name
        self._select(table.names.index(wanted))

    def _size_columns(self) -> None:
        for place in range(min(self._cells.columnCount(), _COLUMNS_SIZED)):
            self.preview.resizeColumnToContents(place)
            self.preview.setColumnWidth(place, min(self.preview.columnWidth(place) + 4, 220))

    def _listed_column_picked(self, index: QModelIndex) -> None:
        if index.isValid() and self._columns.columns[index.row()].name != self.selected:
            self._select(index.row())
            top = max(self.preview.rowAt(0), 0)
            self.preview.scrollTo(self._cells.index(top, index.row()))

    def _cell_picked(self, index: QModelIndex) -> None:
        if index.isValid():
            self._select(index.column())

    def _select(self, place: int) -> None:
        dataset, rule = self._dataset, self._rule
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
        self.editor.show_column(dataset, name, with_cuts=rule is not None)
        self.runner.start(lambda job: distribution_of(dataset, name, rule), self._counted)

    def _counted(self, found: Distribution | None) -> None:
        assert self._dataset is not None
        column = self._dataset.column(self.selected)
        if found is None:
            self.histogram.show_message("Every cell of this column is missing.")
            self.remark.setText("")
            return
        self.histogram.show_distribution(found)
        self.editor.found_cuts = found.cuts
        if column.role in ROW_ROLES:
            self.remark.setText(f"The rows' {ROW_ROLES[column.role]}, so not a feature.")
        elif column.kind == "categorical":
            self.remark.setText(counted(len(column.levels), "level"))
        elif column.role != "feature":
            self.remark.setText("Set aside, so not cut.")
        elif self._rule is None:
            self.remark.setText("This model takes numbers uncut.")
        elif found.cuts:
            points = "; ".join(f"{cut:.6g}" for cut in found.cuts)
            self.remark.setText(f"{counted(len(found.cuts), 'cut')}, at {points}")
        else:
            self.remark.setText("No cut found, so a network will not use this column.")

    def _counting_failed(self, message: str) -> None:
        self.histogram.show_message(message)


def _card(across: int, down: int) -> tuple[QFrame, QHBoxLayout]:
    card = QFrame()
    card.setProperty("role", "card")
    line = QHBoxLayout(card)
    line.setContentsMargins(across, down, across, down)
    line.setSpacing(16)
    return card, line


def _split(way: Qt.Orientation, first: QWidget, second: QWidget, *sizes: int) -> QSplitter:
    splitter = QSplitter(way, childrenCollapsible=False)
    splitter.addWidget(first)
    splitter.addWidget(second)
    # Sizes larger than the room are shared out in proportion.
    splitter.setSizes([size * 10 for size in sizes])
    return splitter
