"""Putting a column's levels in order."""

from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from credal_engine.data.columns.column import Column
from credal_gui.widgets.controls import dialog_buttons, push_button
from credal_gui.widgets.layout import STRETCH, hbox, vbox
from credal_gui.widgets.text import plain_label


class OrderDialog(QDialog):
    """Once it is accepted, `order` has the levels from lowest to highest, or None for no order."""

    def __init__(self, column: Column, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Order of {column.name}")
        self._is_wanted = True
        self.levels = QListWidget()
        self.levels.setAccessibleName("From lowest to highest")
        self.levels.setProperty("role", "card")
        self.levels.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.levels.addItems(column.levels)
        self.levels.setCurrentRow(0)
        self.up = push_button("Up", lambda: self._move(-1))
        self.down = push_button("Down", lambda: self._move(1))
        self.no_order = push_button("No order", self._drop_order)
        buttons, self.ok_button = dialog_buttons(self, "Use this order")
        guide = plain_label("Put the lowest at the top, and the highest at the bottom.", "muted")
        middle = hbox((self.levels, 1), vbox(self.up, self.down, STRETCH, margins=0), spacing=8)
        vbox(guide, (middle, 1), hbox(self.no_order, (buttons, 1)), on=self, spacing=8)

    @property
    def order(self) -> list[str] | None:
        texts = [self.levels.item(place).text() for place in range(self.levels.count())]
        return texts if self._is_wanted else None

    def _move(self, step: int) -> None:
        place = self.levels.currentRow()
        if 0 <= place + step < self.levels.count():
            self.levels.insertItem(place + step, self.levels.takeItem(place))
            self.levels.setCurrentRow(place + step)

    def _drop_order(self) -> None:
        self._is_wanted = False
        self.accept()
