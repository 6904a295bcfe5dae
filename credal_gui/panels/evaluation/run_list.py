"""The runs so far: ticked to be compared, named, pinned, returned to, or removed."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QHeaderView, QLineEdit, QToolButton

from credal_engine.analysis.evaluation.comparison import plan_name, run_names
from credal_engine.analysis.evaluation.validation import Run
from credal_gui.widgets.grid import Grid
from credal_gui.widgets.text import tooltip

_HEADINGS = ("Compare", "Run", "Settings that differ", "Tested on", "Name", "Pin", "", "")
NAME_COLUMN, PIN_COLUMN, RETURN_COLUMN, REMOVE_COLUMN = range(4, 8)
_NAME_WIDTH = 170
_MOST_LINES = 6


class RunList(Grid):
    chosen = Signal(int)
    removed = Signal(int)
    ticks_changed = Signal()
    marked = Signal(int, str, bool)
    """A run's place, its name, and whether it is pinned."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Runs")
        self._runs: Sequence[Run] = ()
        self.boxes: list[QCheckBox] = []
        self.marks: list[tuple[QLineEdit, QCheckBox]] = []
        self._items = QStandardItemModel(0, len(_HEADINGS), self)
        self._items.setHorizontalHeaderLabels(_HEADINGS)
        self.setModel(self._items)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView::item { padding: 0 5px; }")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(NAME_COLUMN, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(NAME_COLUMN, _NAME_WIDTH)

    @property
    def ticked(self) -> list[int]:
        return [row for row, box in enumerate(self.boxes) if box.isChecked()]

    def show_runs(self, runs: Sequence[Run], current: int | None) -> None:
        # A run keeps its models while the slider moves, so they tell which run is which.
        if _models(runs) != _models(self._runs):
            ticked = self.ticked
            unticked = {m for row, m in enumerate(_models(self._runs)) if row not in ticked}
            self.boxes, self.marks = [], []
            self._items.setRowCount(0)
            for model in _models(runs):
                self._add_row(model not in unticked)
            self.scrollToBottom()
        self._runs = runs
        lines = min(len(runs), _MOST_LINES) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(lines + self.horizontalHeader().sizeHint().height() + 4)
        for row, (run, name) in enumerate(zip(runs, run_names(runs), strict=True)):
            for column, text in ((2, name), (3, plan_name(run.plan))):
                self._items.item(row, column).setText(text)
                self._items.item(row, column).setToolTip(tooltip(text))
            field, pin = self.marks[row]
            if not field.isModified():
                field.setText(run.name)
            pin.setChecked(run.pinned)
            button = self.indexWidget(self._items.index(row, RETURN_COLUMN))
            assert isinstance(button, QToolButton)
            button.setText("Shown now" if row == current else "Return to it")
            button.setEnabled(row != current)

    def _add_row(self, ticked: bool) -> None:
        row = self._items.rowCount()
        items = [QStandardItem() for _ in _HEADINGS]
        items[1].setText(str(row + 1))
        self._items.appendRow(items)
        box = QCheckBox()
        box.setAccessibleName(f"Compare run {row + 1}")
        box.setStyleSheet("margin-left: 10px")
        box.setChecked(ticked)
        box.toggled.connect(self.ticks_changed)
        self.boxes.append(box)
        self.setIndexWidget(self._items.index(row, 0), box)
        self._add_marks(row)
        self._add_button(row, RETURN_COLUMN, "Return to it", self.chosen)
        self._add_button(row, REMOVE_COLUMN, "Remove", self.removed)

    def _add_marks(self, row: int) -> None:
        field, pin = QLineEdit(placeholderText="Name it"), QCheckBox()
        field.setAccessibleName(f"Name of run {row + 1}")
        pin.setAccessibleName(f"Pin run {row + 1}")
        pin.setToolTip(tooltip("A pinned run is never dropped to make room. Naming one pins it."))
        pin.setStyleSheet("margin-left: 10px")

        def rename() -> None:
            if field.isModified() and (field, pin) in self.marks:
                field.setModified(False)
                name = field.text().strip()
                self.marked.emit(row, name, pin.isChecked() or bool(name))

        field.editingFinished.connect(rename)
        pin.clicked.connect(lambda pinned: self.marked.emit(row, field.text().strip(), pinned))
        self.marks.append((field, pin))
        self.setIndexWidget(self._items.index(row, NAME_COLUMN), field)
        self.setIndexWidget(self._items.index(row, PIN_COLUMN), pin)

    def _add_button(self, row: int, column: int, text: str, signal: SignalInstance) -> None:
        button = QToolButton()
        button.setText(text)
        button.clicked.connect(lambda: signal.emit(row))
        self.setIndexWidget(self._items.index(row, column), button)


def _models(runs: Sequence[Run]) -> list[int]:
    return [id(run.predictor.models) for run in runs]
