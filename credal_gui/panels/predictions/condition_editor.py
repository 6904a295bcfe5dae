"""Choosing a column's values or range. Each change applies at once."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from credal_engine.data.columns.numbers import decimal_evidence, number_text, parse_number
from credal_engine.data.conditions import BLANK, Condition, Selector
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.elided import ElidedComboBox
from credal_gui.widgets.layout import hbox, holder, vbox
from credal_gui.widgets.text import plain_label

_MOST_LISTED = 200
_VALUE = Qt.ItemDataRole.UserRole
_Counts = list[tuple[str, int]]


class ConditionEditor(QFrame):
    """`edited` carries the column's condition. One that names nothing means no condition."""

    edited = Signal(object)

    def __init__(self, runner: TaskRunner, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("role", "card")
        self.setFixedWidth(300)
        self._runner = runner
        self._selector: Selector | None = None
        self._conditions: dict[str, Condition] = {}
        self.column = ElidedComboBox()
        self.column.setAccessibleName("Column")
        self.search = QLineEdit(placeholderText="Find a value")
        self.values = QListWidget()
        self.values.setSpacing(2)
        self.values.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.low, self.high, self.blank = QLineEdit(), QLineEdit(), QCheckBox("Blank cells")
        self.hint = plain_label(role="muted", wrap=True)
        ends = hbox(plain_label("From"), self.low, plain_label("to"), self.high)
        self._range = holder(vbox(ends, self.blank, margins=0))
        self._levels = holder(vbox(self.search, self.values, margins=0))
        vbox(self.column, self._range, self._levels, self.hint, on=self, margins=8)
        self.column.activated.connect(self._turn)
        self.search.textEdited.connect(self._examine)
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
        self.search.clear()
        self._range.hide()
        self._levels.hide()
        self.hint.setText("Reading the column…")
        self._examine()

    def _examine(self) -> None:
        if selector := self._selector:
            condition, wanted = self._condition, self.search.text().strip().casefold()
            self._runner.start(lambda _: _survey(selector, condition, wanted), self._offer)

    def _offer(self, found: _Counts | tuple[float, float, int]) -> None:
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
            ticked = value in self._condition.values
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
            self.values.addItem(item)
        lines = min(max(len(counts), 3), 10)
        self.values.setFixedHeight(lines * (max(self.values.sizeHintForRow(0), 16) + 4) + 4)
        more = f" Only {_MOST_LISTED} are listed." if len(counts) > _MOST_LISTED else ""
        self.hint.setText(f"Tick the values to show.{more}" if counts else "No value matches.")
        self._levels.show()
        self.search.setFocus()

    def _offer_range(self, least: float, most: float, gaps: int) -> None:
        condition = self._condition
        for field, end, own in (
            (self.low, least, condition.low),
            (self.high, most, condition.high),
        ):
            field.setPlaceholderText("" if math.isnan(end) else f"{end:.10g}")
            field.setText("" if own is None else number_text(own))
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
        self._take(replace(self._condition, values=tuple(values)))

    def _take_range(self) -> None:
        texts = [field.text().strip() for field in (self.low, self.high)]
        decimal = decimal_evidence(texts)[0] or "."
        low, high = (parse_number(text, decimal) if text else None for text in texts)
        if any(end is not None and math.isnan(end) for end in (low, high)):
            self.hint.setText("That is not a number.")
            return
        self.hint.setText("Type either end, or both.")
        earlier, blank = self._condition, (BLANK,) if self.blank.isChecked() else ()
        # An open end stays so until it is typed over.
        ends = (earlier.open_low and low == earlier.low, earlier.open_high and high == earlier.high)
        self._take(Condition(earlier.column, blank, low, high, *ends))

    def _take(self, condition: Condition) -> None:
        self._conditions[condition.column] = condition
        self.edited.emit(condition)


def _survey(
    selector: Selector, condition: Condition, wanted: str
) -> _Counts | tuple[float, float, int]:
    """A column's ends and its gaps, or the values that hold `wanted`, with their rows."""
    column, values = selector.read(condition.column)
    if column.kind == "numeric":
        ends = (np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan))
        return float(ends[0]), float(ends[1]), column.missing
    labels = (BLANK, *column.levels)
    counts = np.bincount(values.astype(np.intp) + 1, minlength=len(labels))
    order = np.argsort(-counts, kind="stable") if len(labels) > _MOST_LISTED else range(len(labels))
    found: _Counts = []
    for code in order:
        if counts[code] and wanted in labels[code].casefold():
            found.append((labels[code], int(counts[code])))
            if len(found) > _MOST_LISTED:
                break
    return found
