"""The conditions in force on the table, and the figures for the rows that meet them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from credal_engine.core.arrays import Bools
from credal_engine.data.conditions import Condition, Selector
from credal_engine.data.text import counted, match_names
from credal_engine.predicting.measures.names import ALL_MEASURES, measure_text
from credal_gui.panels.predictions.condition_editor import ConditionEditor
from credal_gui.state.activity import Activity
from credal_gui.state.deciding import Outcome
from credal_gui.widgets.buttons import tool_button
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.layout import STRETCH, hbox, vbox

_FIGURES = (
    *("determinacy", "single_accuracy", "accuracy", "cost"),
    *("abstention_rate", "error_on_decided"),
)
_CHIPS_WIDTH = 560


class Selection(QWidget):
    """`rows` marks those that meet the `conditions`, or is None without any.

    A list of rows from elsewhere, such as those to label next, counts as one more condition.
    """

    changed = Signal()

    def __init__(self, activity: Activity) -> None:
        super().__init__()
        self.conditions: tuple[Condition, ...] = ()
        self.listed: tuple[str, Bools] | None = None
        self._met: Bools | None = None
        self.chips: list[QToolButton] = []
        self._selector: Selector | None = None
        self._runner = activity.new_runner()
        self.editor = ConditionEditor(activity.new_runner(), self)
        self.editor.edited.connect(self._take)
        self.figures = ElidedLabel(role="muted")
        self.figures.setContentsMargins(6, 0, 0, 0)
        self._line = hbox(STRETCH, spacing=4)
        vbox(self._line, self.figures, on=self, margins=(8, 0, 8, 4), spacing=4)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    @property
    def rows(self) -> Bools | None:
        if self.listed is None:
            return self._met
        return self.listed[1] if self._met is None else self.listed[1] & self._met

    def set_list(self, listed: tuple[str, Bools] | None) -> None:
        if listed is not self.listed:
            self.listed = listed
            self._show_chips()
            self.changed.emit()

    def look_in(self, selector: Selector | None) -> None:
        """The conditions last for as long as the table does."""
        same = selector and self._selector and selector.table is self._selector.table
        self._selector = selector
        if not same:
            self.editor.close()
            self._runner.cancel()
            self.conditions, self._met, self.listed = (), None, None
            self._show_chips()

    def edit(self, at: QPoint, name: str) -> None:
        if self._selector:
            name = name or self.editor.column.currentText()
            self.editor.edit(self._selector, self.conditions, name, at)

    def set_conditions(self, conditions: Sequence[Condition]) -> None:
        def arrive(rows: Bools | None) -> None:
            self._met = rows
            self.changed.emit()

        if (selector := self._selector) is None:
            return
        names = match_names([each.column for each in conditions], selector.table.names)
        self.conditions = kept = tuple(c for c, name in zip(conditions, names, strict=True) if name)
        self._show_chips()
        if kept:
            self._runner.start(lambda _: selector.rows(kept), arrive)
        else:
            self._runner.cancel()
            arrive(None)

    def show_figures(self, outcome: Outcome | None, found: Bools | None) -> None:
        """`found` marks the rows that the conditions and the search leave."""
        self.setVisible(found is not None or bool(self.chips))
        if found is None:
            self.figures.setText("")
            return
        measures = outcome.among(found) if outcome else {}
        figures = (
            f"{measure_text(name, measures[name])} {ALL_MEASURES[name].label}"
            for name in _FIGURES
            if measures.get(name) is not None
        )
        self.figures.setText(" · ".join([counted(int(found.sum()), "row"), *figures]))

    def _take(self, condition: Condition) -> None:
        others = [each for each in self.conditions if each.column != condition.column]
        names_any = condition.values or condition.has_range
        self.set_conditions([*others, condition] if names_any else others)

    def _drop(self, condition: Condition) -> None:
        self.set_conditions([each for each in self.conditions if each != condition])

    def _show_chips(self) -> None:
        for chip in self.chips:
            self._line.removeWidget(chip)
            chip.hide()
            chip.deleteLater()
        entries: list[tuple[str, Callable[[], None]]] = [
            (str(each), partial(self._drop, each)) for each in self.conditions
        ]
        if self.listed:
            entries.insert(0, (self.listed[0], partial(self.set_list, None)))
        self.chips = []
        for place, (text, drop) in enumerate(entries):
            room = _CHIPS_WIDTH // len(entries) - 16
            short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
            chip = tool_button(
                short.replace("&", "&&"), drop, f"{text}. Click to remove.", "mdi6.close"
            )
            chip.setProperty("role", "chip")
            self.chips.append(chip)
            self._line.insertWidget(place, chip)
