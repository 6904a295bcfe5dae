"""A dialog for each kind of step. One that is refused stays open, with the reason."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.columns.column import Column
from credal_engine.data.columns.markers import UNTICKED
from credal_engine.data.combining import shared_names
from credal_engine.data.formulas import FUNCTIONS
from credal_engine.data.io.reading import read_table
from credal_engine.data.rows import CutMethod, CutRule
from credal_engine.data.shaping import with_more_steps, with_steps
from credal_engine.data.step_files import read_to_append
from credal_engine.data.steps import (
    Append,
    CutClasses,
    Derive,
    EarlierJoin,
    Join,
    JoinWanted,
    KeepRows,
    RenameLevel,
)
from credal_engine.data.table import ReadOptions, Table, TableStep
from credal_engine.data.text import counted, listed, match_names
from credal_gui.panels.data.column_editor import parse_points
from credal_gui.state.data import DataEditor
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.controls import CheckList, ElidedComboBox, dialog_buttons, push_button
from credal_gui.widgets.file_dialog import TABLES, ask_to_open
from credal_gui.widgets.layout import STRETCH, hbox, vbox
from credal_gui.widgets.notices import Progress
from credal_gui.widgets.text import ElidedLabel, paragraph, tooltip

_MOST_LEVELS = 1_000
_SIGNS = ("is", "is not", "is at least", "is above", "is at most", "is below", "contains")
_CUT_METHODS: dict[str, CutMethod] = {
    "With equally many rows": "frequency",
    "Of equal width": "width",
    "At these points": "typed",
}


class StepDialog(QDialog):
    """`attempt` tries the steps on a worker, and `made` carries what it gave."""

    made = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        table: Table,
        columns: Sequence[Column],
        attempt: Callable[[list[TableStep], Job], object],
    ) -> None:
        super().__init__(parent)
        self.table, self.columns, self._attempt = table, {c.name: c for c in columns}, attempt
        self.runner, self.problem = TaskRunner(self), paragraph("error", selectable=True)
        self.form = QFormLayout()
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        buttons, self.go = dialog_buttons(self)
        last = hbox(Progress(self.runner), STRETCH, buttons)
        vbox(self.form, self.problem, STRETCH, last, on=self, margins=16)
        self.setMinimumWidth(520)
        self.runner.failed.connect(self.problem.setText)
        self.runner.busy_changed.connect(self.go.setDisabled)
        self.finished.connect(self.runner.cancel)
        self.fill()

    def fill(self) -> None:
        """Add the title and the fields."""
        raise NotImplementedError

    def steps(self) -> list[TableStep]:
        raise NotImplementedError

    def accept(self) -> None:
        self.problem.clear()
        try:
            self.runner.start(partial(self._attempt, self.steps()), self._arrive)
        except InputError as error:
            self.problem.setText(str(error))

    def _arrive(self, result: object) -> None:
        self.made.emit(result)
        super().accept()

    def choice(self, title: str, texts: Iterable[str] = (), editable: bool = False) -> QComboBox:
        box = ElidedComboBox(title) if not editable else QComboBox(editable=True)
        box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.addItems(list(texts))
        self.form.addRow(title, box)
        return box

    def field(self, title: str, example: str) -> QLineEdit:
        self.form.addRow(title, field := QLineEdit(placeholderText=example))
        return field

    def explain(self, title: str, text: str) -> None:
        self.setWindowTitle(title)
        self.form.addRow(label := paragraph("muted"))
        label.setText(text)

    def levels(self, name: str) -> list[str]:
        listable = name and not self.columns[name].variable.is_worded
        return list(self.columns[name].levels[:_MOST_LEVELS]) if listable else []


class AppendDialog(StepDialog):
    def fill(self) -> None:
        self.explain("Append rows", "Add the rows of another file or sheet, by column name.")
        self.add_file_fields()

    def add_file_fields(self) -> None:
        self.other: Table | None = None
        self.about, self.browse = ElidedLabel(), push_button("Choose…", self.ask_for_file)
        self.form.addRow("File", hbox((self.about, 1), self.browse))
        self.sheet = self.choice("Sheet")
        self.form.setRowVisible(self.sheet, False)
        self.sheet.textActivated.connect(lambda sheet: self.read(self._path, sheet))

    def open(self) -> None:
        """Start on another sheet of the table's own file, or else ask for a file."""
        super().open()
        others = [each for each in self.table.sheets if each != self.table.reading.sheet]
        if others and self.table.source:
            self.read(self.table.source, others[0])
        else:
            self.ask_for_file()

    def ask_for_file(self) -> None:
        folder = self.table.source.parent if self.table.source else Path.home()
        ask_to_open(self, self.windowTitle(), [TABLES], folder, self.read)

    def read(self, path: Path, sheet: str | None = None) -> None:
        self._path, self.other = path, None
        self.about.setText(path.name)
        self.problem.clear()
        self.runner.start(partial(self.reading, path, sheet), self.show_file)

    def reading(self, path: Path, sheet: str | None, job: Job) -> Table:
        return read_to_append(path, sheet, self.table, job)

    def show_file(self, other: Table) -> None:
        self.other = other
        size = f"{counted(len(other), 'row')} · {counted(len(other.names), 'column')}"
        self.about.setText(f"{other.name} · {size}")
        _offer(self.sheet, other.sheets, other.reading.sheet)
        self.form.setRowVisible(self.sheet, len(other.sheets) > 1)

    def chosen(self) -> Table:
        if self.other is None:
            raise InputError("Choose a file first.")
        return self.other

    def steps(self) -> list[TableStep]:
        return [Append(self.chosen())]


class JoinDialog(AppendDialog):
    earlier = EarlierJoin("", "", ())
    """This is the model's own join, where a file to predict needs it again."""

    def fill(self) -> None:
        self.explain(
            "Join columns", "Add columns from the row that has the same key in another table."
        )
        self.add_file_fields()
        self.own = self.choice("Key here", self.table.names, editable=True)
        self.theirs = self.choice("Key there", editable=True)
        self.own.setToolTip(tooltip("For a key of several columns, type them like shop;day."))

    def reading(self, path: Path, sheet: str | None, job: Job) -> Table:
        return read_table(path, ReadOptions(sheet=sheet), job, expected=self.earlier.brings)

    def show_file(self, other: Table) -> None:
        super().show_file(other)
        on = self.earlier.on or next(iter(shared_names(self.table, other)), "")
        keys = [key.split("=") for key in on.split(";")]
        _offer(self.own, self.table.names, ";".join(key[0] for key in keys))
        _offer(self.theirs, other.names, ";".join(key[-1] for key in keys))

    def steps(self) -> list[TableStep]:
        own, theirs = (box.currentText().split(";") for box in (self.own, self.theirs))
        keys = (
            a if b in (a, "") else f"{a}={b}" for a, b in zip_longest(own, theirs, fillvalue="")
        )
        return [Join(self.chosen(), ";".join(keys))]


class DeriveDialog(StepDialog):
    def fill(self) -> None:
        functions = ", ".join(FUNCTIONS)
        self.explain("Derive a column", f"Use + - * / ^, comparisons, and {functions}.")
        self.name, self.formula = (
            self.field("Name", "load"),
            self.field("Formula", "[debt]/[income]"),
        )
        self.insert = self.choice("Insert", self.columns)
        self.insert.textActivated.connect(self._insert)

    def _insert(self, name: str) -> None:
        self.formula.insert(f"[{name.replace(']', ']]')}]")
        self.formula.setFocus()

    def steps(self) -> list[TableStep]:
        return [Derive(self.name.text(), self.formula.text())]


class RenameDialog(StepDialog):
    def fill(self) -> None:
        self.explain("Rename or merge levels", "Levels or classes that get one name become one.")
        cut = [step.column for step in self.table.steps if isinstance(step, CutClasses)]
        self.column = self.choice(
            "Column", (n for n in self.columns if self.levels(n) and n not in cut)
        )
        self.old = CheckList("Levels")
        self.old.setSpacing(2)
        self.form.addRow("Levels", self.old)
        self.new = self.field("New name", "other")
        self.column.currentTextChanged.connect(self._list_levels)
        self._list_levels(self.column.currentText())

    def _list_levels(self, name: str) -> None:
        self.old.clear()
        self.old.addItems(self.levels(name))
        self.old.tick(lambda _: False)

    def steps(self) -> list[TableStep]:
        name, new = self.column.currentText(), self.new.text().strip()
        if not new or not (levels := [each for each in self.old.ticked if each != new]):
            raise InputError("Tick some levels, and give them a new name.")
        return [RenameLevel(name, "" if old == UNTICKED else old, new) for old in levels]


class CutDialog(StepDialog):
    def fill(self) -> None:
        self.explain("Cut a number into classes", "The column becomes the target.")
        numeric = (
            n for n, each in self.columns.items() if each.kind == "numeric" and each.role != "id"
        )
        self.column, self.method = (
            self.choice("Column", numeric),
            self.choice("Classes", _CUT_METHODS),
        )
        self.count, self.points = (
            QSpinBox(minimum=2, maximum=100, value=3),
            self.field("Points", "18; 40"),
        )
        self.form.addRow("How many", self.count)
        self.method.currentTextChanged.connect(self._show_fields)
        self._show_fields(self.method.currentText())

    def _show_fields(self, method: str) -> None:
        self.form.setRowVisible(self.points, is_typed := _CUT_METHODS[method] == "typed")
        self.form.setRowVisible(self.count, not is_typed)

    def steps(self) -> list[TableStep]:
        method = _CUT_METHODS[self.method.currentText()]
        points = parse_points(self.points.text()) if method == "typed" else ()
        return [CutClasses(self.column.currentText(), CutRule(method, self.count.value(), points))]


class KeepDialog(StepDialog):
    def fill(self) -> None:
        self.explain("Keep some rows", "Train and test only on the rows that meet a condition.")
        self.column, self.sign = (
            self.choice("Column", self.columns),
            self.choice("Condition", _SIGNS),
        )
        self.value = self.choice("Value", editable=True)
        self.value.setToolTip(tooltip("Also such as “Bath or York”, “20 to 40” or “blank”."))
        self.column.currentTextChanged.connect(self._list_values)
        self._list_values(self.column.currentText())

    def _list_values(self, name: str) -> None:
        _offer(self.value, [*self.levels(name), "blank"], "")

    def steps(self) -> list[TableStep]:
        if not self.value.currentText().strip():
            raise InputError("Choose or type a value.")
        return [
            KeepRows(" ".join(box.currentText() for box in (self.column, self.sign, self.value)))
        ]


STEP_DIALOGS: dict[str, type[StepDialog]] = {
    "Append rows…": AppendDialog,
    "Join columns…": JoinDialog,
    "Derive a column…": DeriveDialog,
    "Rename or merge levels…": RenameDialog,
    "Cut a number into classes…": CutDialog,
    "Keep some rows…": KeepDialog,
}


def ask_to_join_again(parent: QWidget, wanted: JoinWanted, then: Callable[[Table], None]) -> None:
    """Ask for the file that gives a table to predict the columns that the model had joined."""
    earlier = wanted.join

    def attempt(steps: list[TableStep], job: Job) -> Table:
        joined = with_steps(wanted.table, steps, job=job)
        if not all(match_names(earlier.brings, joined.names)):
            raise InputError(f"The model needs {listed(earlier.brings)} from this file.")
        return joined

    dialog = JoinDialog(parent, wanted.table, (), attempt)
    dialog.earlier = earlier
    dialog.setWindowTitle(f"Join {listed(earlier.brings, 3)} again, as from {earlier.source}")
    dialog.made.connect(then)
    dialog.open()


def ask_for_step(kind: type[StepDialog], parent: QWidget, data: DataEditor) -> None:
    if (dataset := data.dataset) is not None:
        dialog = kind(parent, dataset.table, dataset.columns, partial(with_more_steps, dataset))
        dialog.made.connect(lambda made: data.take_steps(dataset, made))
        dialog.open()


def _offer(box: QComboBox, texts: Sequence[str], current: str | None) -> None:
    box.clear()
    box.addItems(texts)
    box.setCurrentText(current or "")
