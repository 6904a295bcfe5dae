"""The controls for how rows are divided between training and testing."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QSpinBox,
    QWidget,
)

from credal_engine.data.io.reading import read_table
from credal_engine.data.table import Table
from credal_engine.predicting.training.plan import MAX_REPEATS, Plan
from credal_gui.panels.evaluation.page import Work
from credal_gui.widgets.controls import push_button, tool_button
from credal_gui.widgets.file_dialog import TABLES, ask_to_open
from credal_gui.widgets.layout import STRETCH, hbox, vbox
from credal_gui.widgets.notices import Banner
from credal_gui.widgets.text import plain_label, tooltip
from credal_gui.widgets.theme import icon

_METHODS = {
    "Cross-validation": "Each row is tested once, by a model trained on the other folds.",
    "Hold-out": "A share of the rows is kept out of training, and tested.",
    "Test file…": "Train on all rows, and test on another labelled table.",
}
_FOLDS, _HOLDOUT, _FILE = range(3)
_FIELDS = {
    "folds": ("Folds", 2, 100_000, "How many parts the rows are dealt into, class by class."),
    "holdout": ("Share", 1, 99, "The share of each class's rows that is tested."),
    "repeats": ("Repeats", 1, MAX_REPEATS, "Shuffle and test this often, for steadier figures."),
    "seed": ("Seed", 0, 2**31 - 1, "The same seed gives the same folds and the same noise."),
    "label_noise": ("Label noise", 0, 100, "Change this share of training labels at random."),
    "feature_noise": ("Feature noise", 0, 100, "Change this share of training values at random."),
}
_INDEPENDENT = (
    "Shuffle all rows. Otherwise one subject's rows and copies of a row stay in one fold, and "
    "rows whose class comes in spells are tested in time order."
)
_NOISES = ("label_noise", "feature_noise")
_PERCENTAGES = ("holdout", *_NOISES)
_FIRST_HOLDOUT = 0.25


class PlanBar(QWidget):
    edited = Signal(object)
    run_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.plan = Plan()
        self.training_table: Table | None = None
        self.method = QComboBox()
        self.method.setAccessibleName("How to test")
        for place, (name, meaning) in enumerate(_METHODS.items()):
            self.method.addItem(name)
            self.method.setItemData(place, tooltip(meaning), Qt.ItemDataRole.ToolTipRole)
        self.file = push_button("", self._ask_for_file)
        self.fields = {name: self._field(name) for name in _FIELDS}
        self._labels = {
            name: plain_label(field[0], tip=field[3]) for name, field in _FIELDS.items()
        }
        self.independent = QCheckBox("Independent rows")
        self.independent.setToolTip(tooltip(_INDEPENDENT))
        self.button = push_button("Test", self.run_requested.emit, "Train and test with this plan.")
        meaning = "See how the model copes when some training values are wrong."
        self.noise = tool_button("Noise", self._fold, meaning, "mdi6.chevron-right", checkable=True)
        self.noise.setProperty("role", "disclosure")
        self.banner = Banner("error")
        self.reading = Work(self.banner.say)
        fields = [widget for name in _FIELDS for widget in (self._labels[name], self.fields[name])]
        usual, noises = fields[: -2 * len(_NOISES)], fields[-2 * len(_NOISES) :]
        controls = (*usual, self.independent, self.button, self.noise, *noises)
        line = hbox(self.method, self.file, *controls, STRETCH)
        vbox(line, hbox(self.reading, STRETCH), self.banner, on=self, margins=0)
        for label in self._labels.values():
            label.setIndent(4)
        self.method.activated.connect(self._choose_method)
        self.show_plan(self.plan)

    def show_plan(self, plan: Plan) -> None:
        self.plan = plan
        method = _FILE if plan.test is not None else _HOLDOUT if plan.holdout else _FOLDS
        self.method.setCurrentIndex(method)
        self.method.setToolTip(tooltip(list(_METHODS.values())[method]))
        for name, field in self.fields.items():
            value = (getattr(plan, name) or 0) * (100 if name in _PERCENTAGES else 1)
            if (number := min(round(value), field.maximum())) != field.value():
                with QSignalBlocker(field):
                    field.setValue(number)
        for name, owner in (("folds", _FOLDS), ("holdout", _HOLDOUT)):
            self.fields[name].setVisible(method == owner)
            self._labels[name].setVisible(method == owner)
        self._fold()
        self.file.setVisible(method == _FILE)
        if plan.test is not None:
            name = self.fontMetrics().elidedText(plan.test.name, Qt.TextElideMode.ElideMiddle, 110)
            self.file.setText(name.replace("&", "&&"))
            self.file.setToolTip(tooltip(f"{plan.test.name}\nClick to choose another file."))

    def _fold(self) -> None:
        """Show the noise boxes when they are asked for, and for as long as there is noise."""
        with QSignalBlocker(self.noise):
            self.noise.setChecked(unfolded := self.noise.isChecked() or self.plan.is_noisy)
        self.noise.setIcon(icon("mdi6.chevron-left" if unfolded else "mdi6.chevron-right"))
        for name in _NOISES:
            self.fields[name].setVisible(unfolded)
            self._labels[name].setVisible(unfolded)

    def _field(self, name: str) -> QSpinBox:
        label, low, high, meaning = _FIELDS[name]
        field = QSpinBox(minimum=low, maximum=high)
        field.setKeyboardTracking(False)
        field.setAccessibleName(label)
        field.setToolTip(tooltip(meaning))
        field.setSuffix("%" if name in _PERCENTAGES else "")
        digits = {"seed": "000000", "repeats": "000", "folds": "000"}.get(name, "100%")
        field.setFixedWidth(self.fontMetrics().horizontalAdvance(digits) + 38)
        field.valueChanged.connect(
            lambda value: self._edit(**{name: value / 100 if name in _PERCENTAGES else value})
        )
        return field

    def _edit(self, **changes: Any) -> None:
        self.banner.say("")
        if (plan := replace(self.plan, **changes)) != self.plan:
            self.show_plan(plan)
            self.edited.emit(plan)

    def _choose_method(self, method: int) -> None:
        self.reading.drop()
        if method == _FILE:
            # The plan changes only once a file has been read.
            self.show_plan(self.plan)
            self._ask_for_file()
        else:
            share = self.plan.holdout or _FIRST_HOLDOUT
            self._edit(test=None, holdout=share if method == _HOLDOUT else None)

    def _ask_for_file(self) -> None:
        source = self.training_table.source if self.training_table is not None else None
        ask_to_open(self, "Test file", [TABLES], source.parent if source else Path(), self._read)

    def _read(self, path: Path) -> None:
        names: Sequence[str] = () if self.training_table is None else self.training_table.names
        self.reading.drop()
        self.reading.ask(
            path,
            lambda job: read_table(path, job=job, expected=names),
            lambda table: self._edit(holdout=None, test=table),
        )
