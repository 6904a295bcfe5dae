"""The line above the table: which rows to show."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QToolButton, QWidget

from credal_engine.core.arrays import Bools
from credal_engine.data.table import Table
from credal_gui.panels.predictions.columns import Sheet
from credal_gui.state.deciding import Outcome
from credal_gui.widgets.controls import ElidedComboBox, tool_button
from credal_gui.widgets.layout import STRETCH, hbox
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import icon

Filter = Literal["All", "Undecided", "Wrong"]
# Each filter's label, its meaning, and what a row that passes it does.
_WORDS_FOR_ONE: dict[Filter, tuple[str, str, str]] = {
    "All": ("All", "Every row.", "is left"),
    "Undecided": (
        "Undecided",
        "Rows where the data cannot choose between several classes.",
        "is undecided",
    ),
    "Wrong": ("Wrong", "Rows whose known class is not among those predicted.", "is wrong"),
}
_WORDS_FOR_SEVERAL: dict[Filter, tuple[str, str, str]] = {
    **_WORDS_FOR_ONE,
    "Undecided": (
        "Any abstention",
        "Rows where at least one target is left without a single answer.",
        "has an abstention",
    ),
    "Wrong": ("Any wrong", "Rows where at least one answer is wrong.", "has a wrong answer"),
}
CLOSE = -1
_SOURCE_HELP = (
    "The training rows, each as predicted by a model that never saw it, so that the "
    "figures are honest. Or a file that you gave the full model to predict."
)


class FilterBar(QWidget):
    filter_chosen = Signal()
    condition_wanted = Signal()
    review_toggled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._words = _WORDS_FOR_ONE
        self.buttons = {name: QToolButton() for name in self._words}
        self.by_column = tool_button(
            "Filter",
            self.condition_wanted.emit,
            "Show only the rows with certain values in a column, and the figures for those rows.",
            "mdi6.filter-outline",
        )
        self.review = tool_button(
            "Review",
            self.review_toggled.emit,
            "Decide the rows shown yourself, with one key each (Ctrl+D).",
            "mdi6.clipboard-check-outline",
        )
        self.review.setCheckable(True)
        self.source = ElidedComboBox("Rows of", _SOURCE_HELP, 120)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.addAction(
            icon("mdi6.magnify", "muted"), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.setMaximumWidth(200)
        group = QButtonGroup(self)
        group.buttonClicked.connect(self.filter_chosen)
        for button in self.buttons.values():
            button.setCheckable(True)
            group.addButton(button)
        buttons = (*self.buttons.values(), self.by_column, self.review)
        hbox(
            *buttons,
            STRETCH,
            (self.source, 1),
            self.search,
            on=self,
            margins=(8, 8, 8, 4),
            spacing=4,
        )
        self.buttons["All"].setChecked(True)

    @property
    def chosen(self) -> Filter:
        return next(name for name, button in self.buttons.items() if button.isChecked())

    def start_over(self) -> None:
        self.buttons["All"].setChecked(True)
        self.search.clear()

    def why_empty(self) -> str:
        return f"No row {self._words[self.chosen][2]} at this level of caution."

    def show_sources(self, files: Sequence[Table], has_own: bool, shown: Table | None) -> None:
        """List the tables to choose from. `shown` is None for the open data."""
        self.source.clear()
        if has_own:
            self.source.addItem("Training rows")
        for place, table in enumerate(files):
            self.source.addItem(table.name, place)
            if table is shown:
                self.source.setCurrentIndex(self.source.count() - 1)
        self.source.setVisible(self.source.count() > 1)
        crowded = self.source.count() > 1 and not self.buttons["Wrong"].isHidden()
        styles = Qt.ToolButtonStyle
        for button in (self.by_column, self.review):
            button.setToolButtonStyle(
                styles.ToolButtonIconOnly if crowded else styles.ToolButtonTextBesideIcon
            )
        if shown in files:
            self.source.addItem("Close this file…", CLOSE)

    def show_sheet(self, sheet: Sheet) -> None:
        self._words = _WORDS_FOR_SEVERAL if len(sheet.targets) > 1 else _WORDS_FOR_ONE
        self.buttons["Wrong"].setVisible(sheet.has_truth)
        for name, button in self.buttons.items():
            label, meaning, _ = self._words[name]
            button.setToolTip(tooltip(meaning))
            # Room for the largest count, so that nothing moves during a drag.
            button.setText(f"{label}  {len(sheet.table):,}")
            button.setFixedSize(button.sizeHint())

    def show_counts(self, size: int, outcome: Outcome | None, found: Bools | None) -> None:
        """Count each filter's rows, among those that the conditions and the search leave."""
        for name, button in self.buttons.items():
            rows = self.rows_of(name, outcome, found)
            count = size if rows is None else np.count_nonzero(rows)
            figure = f"{count:,}" if outcome or name == "All" else "…"
            button.setText(f"{self._words[name][0]}  {figure}")

    def rows_of(self, name: Filter, outcome: Outcome | None, found: Bools | None) -> Bools | None:
        """Mark the rows that pass a filter and the search, or give None for all."""
        if name == "All" or outcome is None:
            return found
        passing = outcome.undecided if name == "Undecided" else outcome.wrong
        return passing if found is None else passing & found
