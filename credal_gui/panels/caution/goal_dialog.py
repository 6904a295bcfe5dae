"""Saying what the caution is for, in place of finding it with the slider."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QGridLayout,
    QLineEdit,
    QRadioButton,
    QWidget,
)

from credal_engine.core.errors import InputError
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.tuning import GOAL_VALUES
from credal_gui.state.analysis import Analysis, in_form_words
from credal_gui.state.row_budget import RowBudget
from credal_gui.widgets.controls import dialog_buttons
from credal_gui.widgets.layout import vbox
from credal_gui.widgets.number_field import typed_number
from credal_gui.widgets.text import plain_label, set_or_hide, tooltip

_USUAL_ROWS = 100


@dataclass(frozen=True)
class _Line:
    """A line is a sentence, with a number between its two halves if it has a second."""

    before: str
    after: str | None = None


_LINES = {
    "none": _Line("No goal: I move the slider myself"),
    "rows": _Line("Leave at most", "rows of this table undecided"),
    "review": _Line("Leave at most", "% of the rows undecided, in new files too"),
    "accuracy": _Line("Be right in at least", "% of the decided rows"),
    "coverage": _Line("Keep the true class in", "% of the answers"),
    "cost": _Line("Cost least, at a price of", "for reviewing one row"),
    "u65": _Line("Balance deciding many rows and being right (best u65)"),
    "u80": _Line("The same, leaning to caution (best u80)"),
}
_ON_UNSEEN = "These are chosen on rows that the model has not seen:"


class GoalDialog(QDialog):
    """The dialog opens on the goal in force, or else ready for a number of rows to be typed."""

    def __init__(self, analysis: Analysis, budget: RowBudget, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Goal for the caution")
        self._analysis, self._budget = analysis, budget
        self.options = {goal: QRadioButton(line.before) for goal, line in _LINES.items()}
        self.fields = {goal: self._field(goal) for goal, line in _LINES.items() if line.after}
        self.by_class = QCheckBox("in every class, the rare ones too")
        self.by_class.setChecked(analysis.settings["coverage_by"] == "class")
        self.by_class.clicked.connect(lambda: self.options["coverage"].setChecked(True))
        self.message = plain_label(role="error", wrap=True)
        self.message.hide()
        buttons, self.ok_button = dialog_buttons(self)
        vbox(self._sentences(), self.message, buttons, on=self, margins=16, spacing=12)
        self._disable_what_is_refused()
        current = analysis.settings["tune"] if analysis.settings.is_tuned else "rows"
        self.options[current].setChecked(True)
        self._focus_on(current)

    def accept(self) -> None:
        goal = next(goal for goal, option in self.options.items() if option.isChecked())
        try:
            if goal == "rows":
                self._budget.start(self._rows())
            else:
                changes = self._changes(goal)
                self._budget.end()
                self._analysis.change(**changes)
        except InputError as error:
            set_or_hide(self.message, str(error))
            self._focus_on(goal)
            return
        super().accept()
        analysis = self._analysis
        needed = analysis.results is None or (analysis.settings.is_tuned and analysis.stale)
        if goal != "none" and needed:
            analysis.train()

    def _field(self, goal: str) -> QLineEdit:
        settings = self._analysis.settings
        if goal == "rows":
            value = _USUAL_ROWS if self._budget.rows is None else self._budget.rows
        else:
            value = settings["review_cost"] if goal == "cost" else 100 * settings[GOAL_VALUES[goal]]
        field = QLineEdit("" if value is None else f"{value:.10g}")
        field.setFixedWidth(84)
        field.setAlignment(Qt.AlignmentFlag.AlignRight)
        field.setAccessibleName(f"{_LINES[goal].before} … {_LINES[goal].after}")
        field.textEdited.connect(lambda: self.options[goal].setChecked(True))
        self.options[goal].clicked.connect(lambda: self._focus_on(goal))
        return field

    def _focus_on(self, goal: str) -> None:
        if field := self.fields.get(goal):
            field.setFocus()
            field.selectAll()

    def _sentences(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(8)
        for goal, line in _LINES.items():
            if goal == "review":
                heading = plain_label(_ON_UNSEEN, "muted")
                heading.setContentsMargins(0, 12, 0, 0)
                grid.addWidget(heading, grid.rowCount(), 0, 1, 3)
            row = grid.rowCount()
            grid.addWidget(self.options[goal], row, 0, 1, 1 if line.after else 3)
            if line.after:
                grid.addWidget(self.fields[goal], row, 1)
                grid.addWidget(plain_label(line.after), row, 2)
            if goal == "coverage":
                grid.addWidget(self.by_class, row + 1, 1, 1, 2)
        grid.setColumnStretch(2, 1)
        return grid

    def _disable_what_is_refused(self) -> None:
        analysis = self._analysis
        for goal in _LINES.keys() - {"none", "rows"}:
            # The price that least cost needs is typed here.
            refusal = analysis.refusal("tune", "u65" if goal == "cost" else goal)
            reason = refusal and in_form_words(refusal.rpartition("not available: ")[2])
            choice = CATALOG["tune"].choice(goal)
            for widget in filter(None, (self.options[goal], self.fields.get(goal))):
                widget.setEnabled(not refusal)
                widget.setToolTip(
                    tooltip(f"{reason}." if reason else choice.help if choice else "")
                )
        if not self.options["coverage"].isEnabled() or analysis.settings.decides_jointly:
            self.by_class.setChecked(False)
            self.by_class.setEnabled(False)

    def _rows(self) -> int:
        rows = typed_number(self.fields["rows"].text())
        if not (rows >= 0 and rows.is_integer()):
            raise InputError("Type a whole number of rows, such as 300.")
        return int(rows)

    def _changes(self, goal: str) -> dict[str, Any]:
        changes: dict[str, Any] = {"tune": goal}
        if goal == "coverage":
            changes["coverage_by"] = "class" if self.by_class.isChecked() else "all"
        if goal == "cost":
            price = typed_number(self.fields[goal].text())
            if not 0 <= price <= CATALOG["review_cost"].limits[1]:
                raise InputError("Type a price in the units of your costs, such as 0.4.")
            changes["review_cost"] = price
        elif name := GOAL_VALUES.get(goal):
            share = round(typed_number(self.fields[goal].text().replace("%", "")) / 100, 12)
            low, high = CATALOG[name].limits
            if not low <= share <= high:
                raise InputError(f"Type a percentage from {100 * low:g} to {100 * high:g}.")
            changes[name] = share
        return changes
