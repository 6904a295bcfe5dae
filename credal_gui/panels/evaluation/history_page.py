"""The runs so far, to name, pin or return to, and the ticked ones compared on the same folds."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QComboBox, QHeaderView, QLineEdit, QToolButton

from credal_engine.analysis.evaluation.comparison import (
    Comparison,
    compare,
    compare_across_tables,
    on_plan,
    require_same_task,
    run_names,
    same_plan,
    share_rows,
)
from credal_engine.analysis.evaluation.validation import Run
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.predicting.training.plan import Plan, plan_name
from credal_gui.panels.evaluation.comparison_table import ComparisonTable
from credal_gui.panels.evaluation.page import Page
from credal_gui.widgets.controls import tool_button
from credal_gui.widgets.grid import Grid
from credal_gui.widgets.layout import card
from credal_gui.widgets.text import plain_label, tooltip

_HEADINGS = ("Compare", "Run", "Settings that differ", "Tested on", "Name", "Pin", "", "")
NAME_COLUMN, PIN_COLUMN, RETURN_COLUMN, REMOVE_COLUMN = range(4, 8)
_NAME_WIDTH = 170
_MOST_LINES = 6


class HistoryPage(Page):
    def __init__(self) -> None:
        table = ComparisonTable("Comparison")
        super().__init__(card(table))
        self.table = table
        self._runs: Sequence[Run] = ()
        self._current: int | None = None
        self._plan = Plan()
        self._again: list[tuple[Run, Run]] = []
        """This pairs runs with their twins that were tested on the current plan."""
        self.list = RunList()
        self._list_card = card(self.list)
        self.baseline = QComboBox()
        self.baseline.setToolTip(tooltip("The run that the others are compared with."))
        self.baseline.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._baseline_label = plain_label("Compare with")
        self.retesting = self.add_work(self._stopped, lasting=True)
        for widget in (self._baseline_label, self.baseline):
            self.footer.addWidget(widget)
        self.column.insertWidget(0, self._list_card)
        self.list.ticks_changed.connect(self.refresh_soon)
        self.baseline.activated.connect(self.refresh_soon)

    def show_history(self, runs: Sequence[Run], current: int | None) -> None:
        self._runs, self._current = tuple(runs), current
        self._again = [pair for pair in self._again if any(_alike(pair[0], run) for run in runs)]
        if self.isVisible():
            self.list.show_runs(self._runs, current)
        self.refresh_soon()

    def show_plan(self, plan: Plan) -> None:
        if not same_plan(plan, self._plan):
            self._plan, self._again = plan, []
            self.retesting.drop()
            self.refresh_soon()

    def refresh(self) -> None:
        self.list.show_runs(self._runs, self._current)
        self._list_card.setVisible(bool(self._runs))
        rows = self._ordered_rows()
        runs = [self._runs[row] for row in rows]
        if self.retesting.runner.busy:
            return
        if objection := self._objection(runs):
            self.work.drop()
            self.say(*objection)
            return

        # The costs on screen price every run, if they are about the same targets.
        current = None if self._current is None else self._runs[self._current]
        same_task = current and current.predictor.variables == runs[0].predictor.variables
        shown = current.settings if current and same_task else None
        if not share_rows(runs):
            across = partial(compare_across_tables, runs, self._runs[max(rows)], priced_by=shown)
            fair = f"Only rows that run {max(rows) + 1} tested and no other had seen."
            self.work.ask((rows, runs, shown), across, partial(self._draw, rows, fair))
            return
        twins = runs if _tested_alike(runs) else [self._twin(run) or run for run in runs]

        def work(job: Job) -> Comparison:
            pairs = zip(twins, runs, strict=True)
            alike = [twin.with_settings(run.settings, job) for twin, run in pairs]
            return compare(alike, job, shown)

        draw = partial(self._draw, rows, f"On {plan_name(twins[0].plan)}.")
        self.work.ask((rows, runs, twins, shown), work, draw)

    def act(self) -> None:
        runs = [self._runs[row] for row in self._ordered_rows()]
        if not (missing := self._untested(runs)):
            super().act()
            return
        plan = self._plan
        self.say("Testing again on the current plan…")
        self.retesting.drop()
        self.retesting.ask(
            missing, lambda job: on_plan(missing, plan, job), partial(self._retested, missing)
        )

    def _retested(self, runs: list[Run], twins: list[Run]) -> None:
        self._again += zip(runs, twins, strict=True)
        self.refresh_soon()

    def _ordered_rows(self) -> list[int]:
        """List the ticked runs, with the baseline first."""
        ticked, baseline = self.list.ticked, self.baseline.currentData()
        if ticked != [self.baseline.itemData(place) for place in range(self.baseline.count())]:
            self.baseline.clear()
            for row in ticked:
                self.baseline.addItem(f"Run {row + 1}", row)
            self.baseline.setCurrentIndex(max(self.baseline.findData(baseline), 0))
        for widget in (self._baseline_label, self.baseline):
            widget.setVisible(len(ticked) > 1)
        return sorted(ticked, key=lambda row: row != self.baseline.currentData())

    def _objection(self, runs: Sequence[Run]) -> tuple[str, str] | None:
        if not self._runs:
            return "Each training is kept here, to compare with others or to return to.", ""
        if not runs:
            return "Tick the runs to compare.", ""
        if not share_rows(runs):
            return None
        try:
            require_same_task(runs)
        except InputError as error:
            return f"Untick some runs: {error}.", ""
        if self._untested(runs):
            return (
                "These runs were tested under different plans, so their figures cannot be paired.",
                f"Test them on the current plan ({plan_name(self._plan)})".replace("&", "&&"),
            )
        return None

    def _untested(self, runs: Sequence[Run]) -> list[Run]:
        paired = _tested_alike(runs) or not share_rows(runs)
        return [] if paired else [run for run in runs if not self._twin(run)]

    def _twin(self, run: Run) -> Run | None:
        if same_plan(run.plan, self._plan):
            return run
        return next((twin for original, twin in self._again if _alike(original, run)), None)

    def _draw(self, rows: list[int], plan: str, comparison: Comparison) -> None:
        marks = self.table.show_comparison([f"Run {row + 1}" for row in rows], comparison)
        if len(rows) == 1:
            self.reveal("Train with other settings, and tick both runs to compare them.")
        else:
            self.reveal(marks, plan, comparison.method)


def _alike(first: Run, second: Run) -> bool:
    return first.predictor.models is second.predictor.models


def _tested_alike(runs: Sequence[Run]) -> bool:
    return all(same_plan(run.plan, runs[0].plan) for run in runs)


class RunList(Grid):
    chosen = Signal(int)
    removed = Signal(int)
    ticks_changed = Signal()
    marked = Signal(int, str, bool)
    """It carries a run's place, its name, and whether it is pinned."""

    def __init__(self) -> None:
        super().__init__("Runs", as_list=True)
        self._runs: Sequence[Run] = ()
        self.boxes: list[QCheckBox] = []
        self.marks: list[tuple[QLineEdit, QCheckBox]] = []
        self._items = QStandardItemModel(0, len(_HEADINGS), self)
        self._items.setHorizontalHeaderLabels(_HEADINGS)
        self.setModel(self._items)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView::item { padding: 0 5px; }")
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        header = self.horizontalHeader()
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
        button = tool_button(text, lambda: signal.emit(row))
        self.setIndexWidget(self._items.index(row, column), button)


def _models(runs: Sequence[Run]) -> list[int]:
    return [id(run.predictor.models) for run in runs]
