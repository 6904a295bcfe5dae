"""The conditions on the table's columns: choosing them, and the figures of the rows they leave."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QListWidgetItem,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from credal_engine.core.arrays import Bools
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import CellKind
from credal_engine.data.columns.moments import typed_span
from credal_engine.data.columns.numbers import decimal_evidence, number_text, parse_number
from credal_engine.data.conditions import BLANK, Condition, Selector
from credal_engine.data.text import counted, match_names
from credal_engine.predicting.measures.names import ALL_MEASURES, measure_text
from credal_gui.state.deciding import Outcome
from credal_gui.tasks import Activity, TaskRunner
from credal_gui.widgets.controls import TICKS, CheckList, ElidedComboBox, tool_button
from credal_gui.widgets.layout import STRETCH, Card, hbox, holder, vbox
from credal_gui.widgets.text import ElidedLabel, plain_label

_FIGURES = (
    *("determinacy", "single_accuracy", "accuracy", "cost"),
    *("abstention_rate", "error_on_decided"),
)
_CHIPS_WIDTH = 560
_MOST_LISTED = 200
_VALUE = Qt.ItemDataRole.UserRole
_Counts = list[tuple[str, int]]


class Selection(QWidget):
    """A selection marks the `rows` that meet its `conditions`, or has None without any.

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
        """Apply conditions through this selector. Those in force last as long as its table does."""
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
        """Show the figures of the `found` rows, which the conditions and the search leave."""
        self.setVisible(found is not None or bool(self.chips))
        if found is None:
            self.figures.setText("")
            return
        measures = outcome.figures(found) if outcome else {}
        figures = (
            f"{measure_text(name, measures[name])} {ALL_MEASURES[name].label}"
            for name in _FIGURES
            if measures.get(name) is not None
        )
        self.figures.setText(" · ".join([counted(int(found.sum()), "row"), *figures]))

    def _take(self, condition: Condition) -> None:
        others = [each for each in self.conditions if each.column != condition.column]
        names_any = condition.values or condition.has_range or condition.word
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


class ConditionEditor(Card):
    """This popup edits a column's condition. One that names nothing means no condition."""

    edited = Signal(object)

    def __init__(self, runner: TaskRunner, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setFixedWidth(300)
        self._runner = runner
        self._selector: Selector | None = None
        self._conditions: dict[str, Condition] = {}
        self._kind: CellKind = "categorical"
        self.column = ElidedComboBox("Column")
        self.search = QLineEdit(placeholderText="Find a value")
        self.values = CheckList("Values")
        self.values.setSpacing(2)
        self.low, self.high, self.blank = QLineEdit(), QLineEdit(), QCheckBox("Blank cells")
        self.hint = plain_label(role="muted", wrap=True)
        ends = hbox(plain_label("From"), self.low, plain_label("to"), self.high)
        self._range = holder(vbox(ends, self.blank, margins=0))
        self._levels = holder(vbox(self.search, self.values, margins=0))
        vbox(self.column, self._range, self._levels, self.hint, on=self, margins=8)
        self.column.activated.connect(self._turn)
        self.search.textEdited.connect(self._search)
        self.values.itemChanged.connect(self._tick)
        self.blank.clicked.connect(self._take_range)
        for field in (self.low, self.high):
            field.textEdited.connect(self._take_range)
            field.returnPressed.connect(self.close)

    def edit(
        self, selector: Selector, conditions: Sequence[Condition], name: str, at: QPoint
    ) -> None:
        self._selector = selector
        self._conditions = {each.column: each for each in conditions}
        self.column.clear()
        self.column.addItems(selector.table.names)
        self.column.setCurrentText(name)
        self._turn()
        self.move(min(at.x(), self.screen().availableGeometry().right() - self.width()), at.y())
        self.show()

    @property
    def _condition(self) -> Condition:
        name = self.column.currentText()
        return self._conditions.get(name, Condition(name))

    def _turn(self) -> None:
        self.search.setText(self._condition.word)
        self._range.hide()
        self._levels.hide()
        self.hint.setText("Reading the column…")
        self._examine()

    def _examine(self) -> None:
        if selector := self._selector:
            condition, wanted = self._condition, self.search.text().strip().casefold()
            self._runner.start(lambda _: _survey(selector, condition, wanted), self._offer)

    def _search(self, text: str) -> None:
        if self._kind in ("text", "tags"):
            self._take(Condition(self._condition.column, word=text.strip()))
        self._examine()

    def _offer(self, surveyed: tuple[CellKind, _Counts | tuple[float, float, int]]) -> None:
        self._kind, found = surveyed
        if isinstance(found, list):
            self._offer_levels(found)
        else:
            self._offer_range(*found)
        self.adjustSize()

    def _offer_levels(self, counts: _Counts) -> None:
        self.values.clear()
        for value, count in counts[:_MOST_LISTED]:
            item = QListWidgetItem(f"{' '.join(value.split())[:60] or '(blank)'}  ({count:,})")
            item.setData(_VALUE, value)
            item.setCheckState(TICKS[value in self._condition.values])
            self.values.addItem(item)
        lines = min(max(len(counts), 3), 10)
        self.values.setFixedHeight(lines * (max(self.values.sizeHintForRow(0), 16) + 4) + 4)
        more = f" Only {_MOST_LISTED} are listed." if len(counts) > _MOST_LISTED else ""
        advice = (
            "Type a word that the rows must contain, or tick"
            if self._kind in ("text", "tags")
            else "Tick"
        )
        self.hint.setText(f"{advice} the values to show.{more}" if counts else "No value matches.")
        self._levels.show()
        self.search.setFocus()

    def _offer_range(self, least: float, most: float, gaps: int) -> None:
        condition, dated = self._condition, self._kind == "date"
        written = replace(condition, dated=dated).end_text
        for field, end, own in (
            (self.low, least, condition.low),
            (self.high, most, condition.high),
        ):
            field.setPlaceholderText(
                "" if math.isnan(end) else written(end)[: 10 if dated else None]
            )
            field.setText("" if own is None else written(own) if dated else number_text(own))
        self.blank.setChecked(BLANK in condition.values)
        self.blank.setVisible(bool(gaps))
        self.hint.setText("Type either end, or both.")
        self._range.show()
        self.low.setFocus()

    def _tick(self, item: QListWidgetItem) -> None:
        value = item.data(_VALUE)
        values = [each for each in self._condition.values if each != value]
        if item.checkState() == Qt.CheckState.Checked:
            values.append(value)
        self._take(replace(self._condition, values=tuple(values), word=""))

    def _take_range(self) -> None:
        texts = [field.text().strip() for field in (self.low, self.high)]
        try:
            low, high = _typed_dates(texts) if self._kind == "date" else _typed_numbers(texts)
        except InputError as error:
            self.hint.setText(f"{error}.")
            return
        self.hint.setText("Type either end, or both.")
        earlier, blank = self._condition, (BLANK,) if self.blank.isChecked() else ()
        # An open end stays so until it is typed over.
        ends = (earlier.open_low and low == earlier.low, earlier.open_high and high == earlier.high)
        self._take(Condition(earlier.column, blank, low, high, *ends, self._kind == "date"))

    def _take(self, condition: Condition) -> None:
        self._conditions[condition.column] = condition
        self.edited.emit(condition)


def _typed_numbers(texts: list[str]) -> list[float | None]:
    decimal = decimal_evidence(texts)[0] or "."
    ends = [parse_number(text, decimal) if text else None for text in texts]
    if any(end is not None and math.isnan(end) for end in ends):
        raise InputError("That is not a number")
    return ends


def _typed_dates(texts: list[str]) -> list[float | None]:
    return [typed_span(text)[end] if text else None for end, text in enumerate(texts)]


def _survey(
    selector: Selector, condition: Condition, wanted: str
) -> tuple[CellKind, _Counts | tuple[float, float, int]]:
    """Find a column's ends and gaps, or else its values that hold `wanted`, with their rows."""
    column, values = selector.read(condition.column)
    if column.variable.kind == "numeric":
        ends = (np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan))
        return column.kind, (float(ends[0]), float(ends[1]), column.missing)
    labels = (BLANK, *column.levels)
    counts = np.bincount(values.astype(np.intp) + 1, minlength=len(labels))
    order = np.argsort(-counts, kind="stable") if len(labels) > _MOST_LISTED else range(len(labels))
    found: _Counts = []
    for code in order:
        if counts[code] and wanted in labels[code].casefold():
            found.append((labels[code], int(counts[code])))
            if len(found) > _MOST_LISTED:
                break
    return column.kind, found
