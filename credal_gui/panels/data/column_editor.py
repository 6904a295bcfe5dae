"""The choices for one column, and the lists that are typed into them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import KIND_OF_ROLE, SET_ASIDE, Column, ColumnEdit
from credal_engine.data.columns.numbers import decimal_evidence, number_text, parse_number
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import CutRule
from credal_engine.data.text import comma_parts, comma_text, listed, quoted
from credal_gui.widgets.text import plain_label, tooltip

KINDS = {
    "numeric": "Number",
    "categorical": "Category",
    "date": "Date",
    "text": "Text",
    "tags": "Tags",
}
ROLES = {
    "feature": "Feature",
    "target": "Target",
    "id": "Identifier",
    "ignored": "Ignored",
    "group": "Group",
    "order": "Time order",
    "weight": "Weight",
}
_CUTS = {
    None: "As the model does",
    "mdl": "By class (MDL)",
    "frequency": "Equal frequency",
    "width": "Equal width",
    "typed": "Typed points",
}
_MARKERS_COUNTED = 6
_EXTRA_TARGET = "extra"
MOST_CUTS = 99


class ColumnEditor(QWidget):
    column_edited = Signal(str, object)
    target_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._name = ""
        self.found_cuts: tuple[float, ...] = ()
        """Typed points start from these cuts, which are the ones on show."""
        self.role = _combo({**ROLES, _EXTRA_TARGET: "Extra target"})
        self.kind, self.cuts = _combo(KINDS), _combo(_CUTS)
        self.bins = QSpinBox(minimum=2, maximum=100)
        self.bins.setKeyboardTracking(False)
        self.points = QLineEdit(placeholderText="18; 40.5; 65")
        self.markers = QLineEdit(placeholderText="only empty cells")
        self.missing = plain_label(role="muted", wrap=True)
        self.merge_case = QCheckBox("Join other spellings")
        self.read_sets = QCheckBox("Read A|B as A or B")
        self.read_sets.setToolTip(tooltip("Untick it if such a label is a class of its own."))
        self.problem = plain_label(role="error", wrap=True)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._add_rows()
        self.role.activated.connect(self._role_chosen)
        self.kind.activated.connect(lambda: self._edit(kind=self.kind.currentData()))
        self.cuts.activated.connect(self._method_chosen)
        self.bins.valueChanged.connect(self._cuts_changed)
        self.points.editingFinished.connect(self._cuts_changed)
        self.markers.editingFinished.connect(self._markers_typed)
        self.merge_case.clicked.connect(lambda checked: self._edit(merge_case=checked))
        self.read_sets.clicked.connect(lambda checked: self._edit(keep_bars=not checked))

    def _add_rows(self) -> None:
        for title, field, meaning in (
            (
                "Role",
                self.role,
                "A feature helps to predict the target. Identifiers and ignored columns are not "
                "used, but stay in the export. A group keeps rows that share a value, such as one "
                "patient's, together in testing. A time order tests only on later rows. A weight "
                "says how many cases a row stands for. An extra target joins the present one.",
            ),
            (
                "Kind",
                self.kind,
                "Numbers have an order. Categories are names or codes. A date also gives its "
                "weekday, hour, month and distance from other dates. A text is read word by word. "
                "Tags are several answers in a cell, such as Email, App.",
            ),
            (
                "Cuts",
                self.cuts,
                "How numbers become ranges. MDL cuts only where the mix of classes really changes.",
            ),
            ("Ranges", self.bins, "How many ranges to cut the column into."),
            ("Points", self.points, "Where to cut. A value equal to a cut goes below it."),
            (
                "Missing",
                self.markers,
                "The values that mean a gap, with commas between them. Empty cells always do.",
            ),
        ):
            label = plain_label(title)
            label.setBuddy(field)
            for widget in (label, field):
                widget.setToolTip(tooltip(meaning))
            self._form.addRow(label, field)
        for whole_row in (self.problem, self.missing, self.merge_case, self.read_sets):
            self._form.addRow(whole_row)

    def show_column(self, dataset: Dataset, name: str, with_cuts: bool) -> None:
        self._dataset, self._name = dataset, name
        column = dataset.column(name)
        rule = column.cuts or CutRule()
        self.role.setCurrentIndex(list(ROLES).index(column.role))
        self.kind.setCurrentIndex(list(KINDS).index(column.kind))
        self.kind.setEnabled(column.role not in KIND_OF_ROLE)
        self.cuts.setCurrentIndex(list(_CUTS).index(rule.method) if column.cuts else 0)
        with QSignalBlocker(self.bins):
            self.bins.setValue(rule.bins)
        self.points.setText("; ".join(map(number_text, rule.points)))
        self.markers.setText(markers_text(column.missing_markers))
        self.markers.setCursorPosition(0)
        self.missing.setText(_missing_text(column))
        self.merge_case.setChecked(column.merge_case)
        strays = listed(list(column.spellings)) or "spellings in another letter case"
        self.merge_case.setToolTip(tooltip(f"Read {strays} as the usual spelling."))
        self._form.setRowVisible(self.merge_case, bool(column.spellings) or not column.merge_case)
        keeps_bars = dataset.edits.get(name, ColumnEdit()).keep_bars
        self.read_sets.setChecked(not keeps_bars)
        self._form.setRowVisible(self.read_sets, keeps_bars or name in dataset.possible)
        self._show_cut_fields(with_cuts and column.kind == "numeric" and column.role == "feature")
        problem = dataset.role_problem(column.role)
        self._complain(f"{problem}." if problem else "")

    def _show_cut_fields(self, is_cut: bool) -> None:
        method = self.cuts.currentData() if is_cut else None
        self._form.setRowVisible(self.cuts, is_cut)
        self._form.setRowVisible(self.bins, method in ("frequency", "width"))
        self._form.setRowVisible(self.points, method == "typed")

    def _complain(self, problem: str) -> None:
        self.problem.setText(problem)
        self._form.setRowVisible(self.problem, bool(problem))

    def _edit(self, **changes: Any) -> None:
        assert self._dataset is not None
        self._complain("")
        last = self._dataset.edits.get(self._name, ColumnEdit())
        if (edit := replace(last, **changes)) != last:
            self.column_edited.emit(self._name, edit)

    def _role_chosen(self) -> None:
        assert self._dataset is not None
        role, before = self.role.currentData(), self._dataset.column(self._name).role
        several = len(self._dataset.targets) > 1
        if role == _EXTRA_TARGET:
            role, several = "target", True
        problem = None
        if role == "target" != before:
            problem = self._dataset.target_problem(self._name)
        elif before == "target" and role in SET_ASIDE and not several:
            problem = "Choose another target before setting this one aside"
        if problem or role == before:
            self.role.setCurrentIndex(list(ROLES).index(before))
            self._complain(f"{problem}." if problem else "")
        elif role == "target" and not several:
            self.target_chosen.emit(self._name)
        else:
            self._edit(role=role)

    def _method_chosen(self) -> None:
        self._show_cut_fields(True)
        if self.cuts.currentData() == "typed" and not self.points.text():
            self.points.setText("; ".join(f"{cut:.12g}" for cut in self.found_cuts))
            self.points.setFocus()
            if not self.found_cuts:
                return
        self._cuts_changed()

    def _cuts_changed(self) -> None:
        method = self.cuts.currentData()
        try:
            points = parse_points(self.points.text()) if method == "typed" else ()
        except InputError as error:
            self._complain(str(error))
        else:
            self._edit(cuts=CutRule(method, self.bins.value(), points) if method else None)

    def _markers_typed(self) -> None:
        if self.markers.isModified():
            self.markers.setModified(False)
            self._edit(missing_markers=parse_markers(self.markers.text()))


def _combo(choices: Mapping[Any, str]) -> QComboBox:
    box = QComboBox()
    box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    for value, text in choices.items():
        box.addItem(text, value)
    return box


def _missing_text(column: Column) -> str:
    if not column.missing:
        return "No cell is missing."
    counts = sorted(column.missing_counts.items(), key=lambda item: -item[1])
    parts = [f"{n:,} {listed([text]) if text else 'empty'}" for text, n in counts]
    more = ", …" if len(parts) > _MARKERS_COUNTED else "."
    return f"Missing: {', '.join(parts[:_MARKERS_COUNTED])}{more}"


def parse_points(text: str) -> tuple[float, ...]:
    """Read numbers parted by semicolons, spaces or commas. With semicolons, commas are decimal."""
    if ";" not in text and "." not in text and (unclear := re.search(r"[0-9]+,[0-9]+", text)):
        raise InputError(
            f"{quoted(unclear[0])} could be one number or two: put a semicolon after each cut."
        )
    pieces = [piece for piece in re.split(r"[;\s]" if ";" in text else r"[,\s]", text) if piece]
    decimal = decimal_evidence(pieces)[0] or "."
    points = set()
    for piece in pieces:
        if math.isnan(point := parse_number(piece, decimal)):
            raise InputError(f"{quoted(piece)} is not a number.")
        points.add(point)
    if not 1 <= len(points) <= MOST_CUTS:
        raise InputError(f"Type from 1 to {MOST_CUTS} cut points, such as 18; 40.5; 65.")
    return tuple(sorted(points))


def parse_markers(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(comma_parts(text)))


def markers_text(markers: Iterable[str]) -> str:
    return comma_text(markers, ", ")
