"""A case's values, to edit, with the chance that each missing one would settle it."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractItemModel, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from credal_engine.analysis.explaining.cases import typed_value, value_text, varied, with_text
from credal_engine.analysis.explaining.observing import COMPARABLE_ROWS, Observation
from credal_engine.core.errors import InputError
from credal_engine.data.rows import Rows
from credal_gui.widgets.grid import Cell, CellModel, Heading, Index, WholeRowGrid

FEATURE, VALUE, SETTLES = range(3)
BLANK = "(missing)"
_HEADERS = (
    Heading("Column", "A column that the model was given."),
    Heading("Value", "Click a value to change it. Delete blanks it."),
    Heading(
        "Settles", "For a missing value: the chance that finding it out leaves a single class."
    ),
)
_SOURCES = {
    "network": "Each possible value is weighed by its probability under the network.",
    "comparable rows": f"Approximate: the values of the {COMPARABLE_ROWS} most similar rows of "
    "this table stand for the possible ones.",
    "none": "No row of this table has a value here, so there is nothing to weigh.",
}


def chance_text(chance: float | None) -> str:
    if chance is None:
        return "unknown"
    if 1e-9 < chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 - 1e-9 else f"{chance:.0%}"


class CaseModel(CellModel):
    """This model holds a row's values, and its `edits` of them by the features' positions."""

    edited = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.original = Rows((), (), 1)
        self.edits: dict[int, float] = {}
        self._observations: dict[int, Observation] = {}
        self.show(0, _HEADERS, self._cell)

    @property
    def case(self) -> Rows:
        return varied(self.original, self.edits)

    def start(self, original: Rows, edits: dict[int, float]) -> None:
        self.beginResetModel()
        self.original, self.edits, self._observations = original, edits, {}
        self.rows = len(original.variables)
        self.endResetModel()

    def show_observations(self, observations: Sequence[Observation]) -> None:
        self._observations = {each.feature: each for each in observations}
        self.announce()

    def change(self, values: dict[int, float]) -> None:
        for position, value in values.items():
            self.edits[position] = value
            if self.text(position) == self._own_text(position):
                del self.edits[position]
        self.announce()
        self.edited.emit()

    def blank(self, positions: Sequence[int]) -> None:
        self.change({position: self.original.variables[position].gap for position in positions})

    def value(self, position: int) -> float:
        return self.edits.get(position, float(self.original.values[position][0]))

    def text(self, position: int) -> str:
        return value_text(self.original.variables[position], self.value(position))

    def _own_text(self, position: int) -> str:
        return value_text(self.original.variables[position], self.original.values[position][0])

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == VALUE else flags

    def _cell(self, position: int, column: int) -> Cell:
        is_edited, text = position in self.edits, self.text(position)
        if column == FEATURE:
            cell = Cell(name := self.original.variables[position].name, name)
        elif column == VALUE:
            was = f"Edited. The row has: {self._own_text(position) or BLANK}"
            cell = Cell(
                text or BLANK, was if is_edited else text, ink="" if text else "muted", value=text
            )
        elif observation := self._observations.get(position):
            cell = Cell(chance_text(observation.chance), _SOURCES[observation.source])
        else:
            cell = Cell("")
        return cell._replace(tint="warning" * is_edited)

    def setData(self, index: Index, value: Any, role: int = 2) -> bool:
        self.original = with_text(self.original, index.row(), value)
        try:
            typed = typed_value(self.original.variables[index.row()], value)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        self.change({index.row(): typed})
        return True


class _ValueEditors(QStyledItemDelegate):
    def __init__(self, cases: CaseModel) -> None:
        super().__init__(cases)
        self._cases = cases

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        variable = self._cases.original.variables[index.row()]
        if variable.kind == "numeric" or variable.is_worded:
            field = QLineEdit(self._cases.text(index.row()), parent)
            field.setStyleSheet("padding: 0 2px;")
            return field
        box = QComboBox(parent)
        box.setStyleSheet("QComboBox { padding: 0 2px; }")
        box.addItems([BLANK, *variable.levels])
        box.setCurrentIndex(int(self._cases.value(index.row())) + 1)
        box.activated.connect(lambda: self._finish(box))
        QTimer.singleShot(0, box, box.showPopup)
        return box

    def _finish(self, box: QComboBox) -> None:
        self.commitData.emit(box)
        self.closeEditor.emit(box)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Leave the editor as it was made, so that a late ranking cannot undo the typing."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox):
            self._cases.change({index.row(): editor.currentIndex() - 1})
        elif isinstance(editor, QLineEdit):
            model.setData(index, editor.text())


class CaseTable(WholeRowGrid):
    def __init__(self) -> None:
        self.cases = CaseModel()
        super().__init__("Values of the case", self.cases, as_list=True)
        self.setItemDelegate(_ValueEditors(self.cases))
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(SETTLES, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(SETTLES, self.fontMetrics().horizontalAdvance("unknown") + 20)
        self.clicked.connect(self._edit_value)

    def _edit_value(self, index: Index) -> None:
        if index.column() == VALUE and self.state() != self.State.EditingState:
            self.edit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.cases.blank([index.row() for index in self.selectedIndexes()])
        else:
            super().keyPressEvent(event)
