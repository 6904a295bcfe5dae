"""The line above the table: which rows to show."""

from typing import Literal

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QLineEdit, QToolButton, QWidget

from credal_engine.core.arrays import Bools
from credal_gui.state.deciding import Outcome
from credal_gui.state.results import Results
from credal_gui.widgets.elided import ElidedComboBox
from credal_gui.widgets.icons import icon
from credal_gui.widgets.text import tooltip

Filter = Literal["All", "Indeterminate", "Wrong"]
_HELP: dict[Filter, str] = {
    "All": "Every row.",
    "Indeterminate": "Rows where the data cannot choose between several classes.",
    "Wrong": "Rows whose known class is not among those predicted.",
}
_SOURCE_HELP = (
    "Out-of-fold: each training row as predicted by a model that never saw it, so that the "
    "figures are honest. Or the file that you gave the full model to predict."
)


class FilterBar(QWidget):
    filter_chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {name: QToolButton() for name in _HELP}
        self.source = ElidedComboBox()
        self.source.setToolTip(tooltip(_SOURCE_HELP))
        self.source.setFixedWidth(150)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.addAction(
            icon("mdi6.magnify", "muted"), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.setMaximumWidth(200)
        group, line = QButtonGroup(self), QHBoxLayout(self)
        group.buttonClicked.connect(self.filter_chosen)
        line.setContentsMargins(8, 8, 8, 4)
        line.setSpacing(4)
        for name, button in self.buttons.items():
            button.setCheckable(True)
            button.setToolTip(tooltip(_HELP[name]))
            group.addButton(button)
            line.addWidget(button)
        line.addStretch()
        line.addWidget(self.source, 1)
        line.addWidget(self.search)
        self.buttons["All"].setChecked(True)

    @property
    def chosen(self) -> Filter:
        return next(name for name, button in self.buttons.items() if button.isChecked())

    def start_over(self) -> None:
        self.buttons["All"].setChecked(True)
        self.search.clear()

    def show_source(self, results: Results, size: int, has_truth: bool) -> None:
        self.source.clear()
        if results.predicted:
            self.source.addItems(["Out-of-fold", results.predicted.table.name])
            self.source.setCurrentIndex(int(results.shows_file))
        self.source.setVisible(bool(results.predicted and results.run))
        self.buttons["Wrong"].setVisible(has_truth)
        for name, button in self.buttons.items():
            # Room for the largest count, so that nothing moves during a drag.
            button.setText(f"{name}  {size:,}")
            button.setFixedSize(button.sizeHint())

    def show_counts(self, size: int, outcome: Outcome | None, found: Bools | None) -> None:
        """Counts are of the rows that the search finds."""
        for name, button in self.buttons.items():
            rows = self.rows_of(name, outcome, found)
            count = size if rows is None else np.count_nonzero(rows)
            button.setText(f"{name}  {count:,}" if outcome or name == "All" else f"{name}  …")

    def rows_of(self, name: Filter, outcome: Outcome | None, found: Bools | None) -> Bools | None:
        """The rows that pass a filter and the search. None means all."""
        if name == "All" or outcome is None:
            return found
        passing = outcome.indeterminate if name == "Indeterminate" else outcome.wrong
        return passing if found is None else passing & found
