"""Stating, beside a column's effect, that more of it only raises or only lowers a class."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from credal_engine.data.columns.column import MOST_GRADES, Column, ColumnEdit
from credal_engine.data.dataset import Dataset
from credal_engine.data.text import quoted
from credal_engine.models.class_pairs import scale_sign
from credal_engine.models.directions import WAYS, Direction
from credal_engine.models.graphs.drawing import Item
from credal_engine.models.settings.values import Settings
from credal_gui.panels.model.order_dialog import OrderDialog
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.text import paragraph, tooltip

_MEANING = (
    "If you know that more of this column never makes a class less likely, or never more likely, "
    "the model keeps to that whatever the other columns are. It helps most when rows are few."
)


class DirectionBar(QWidget):
    stated = Signal(dict)
    """It carries changes to the settings."""
    ordered = Signal(str, object)
    """It carries a column, and the edit that puts its levels in order."""

    def __init__(self) -> None:
        super().__init__()
        self._subject: tuple[Dataset, Settings, Column] | None = None
        self.label, self.button, self.menu = (
            paragraph(),
            QPushButton("State a direction"),
            QMenu(self),
        )
        self.button.setToolTip(tooltip(_MEANING))
        self.button.setMenu(self.menu)
        self.menu.aboutToShow.connect(self._fill_menu)
        hbox((self.label, 1), self.button, on=self, margins=0, spacing=8)

    def show_for(self, dataset: Dataset | None, settings: Settings, item: Item | None) -> None:
        self._subject = None
        if dataset is not None and settings.takes_directions:
            for column in (
                each for each in dataset.features if each.name == item and not each.variable.form
            ):
                own = [each.text for each in settings.directions if each.column == item]
                self.label.setText(f"Stated: {', and '.join(own)}." if own else "")
                has_few = column.kind == "categorical" and 2 <= len(column.levels) <= MOST_GRADES
                if scale_sign(column.variable) or has_few:
                    self._subject = dataset, settings, column
        self.setVisible(self._subject is not None)

    def _fill_menu(self) -> None:
        assert self._subject
        dataset, settings, column = self._subject
        self.menu.clear()
        if column.kind == "categorical":
            self.menu.addAction("Put the levels in order…", self._ask_for_order)
            self.menu.addSeparator()
        for label in dataset.classes(dataset.targets[0]):
            for way in WAYS:
                direction = Direction(way, column.name, label)
                text = f"More of it only {way} {quoted(label)}".replace("&", "&&")
                action = self.menu.addAction(text, partial(self._toggle, direction))
                action.setCheckable(True)
                action.setChecked(direction in settings.directions)
                action.setEnabled(bool(scale_sign(column.variable)))

    def _toggle(self, chosen: Direction) -> None:
        """State a direction or take it back. It replaces any for that class, or for both of two."""
        assert self._subject
        dataset, settings, _ = self._subject
        classes = dataset.classes(dataset.targets[0])
        same = [
            (chosen.column, each) for each in (classes if len(classes) == 2 else [chosen.label])
        ]
        changes = {way: [pair for pair in settings[way] if pair not in same] for way in WAYS}
        if chosen not in settings.directions:
            changes[chosen.way].append((chosen.column, chosen.label))
        self.stated.emit(changes)

    def _ask_for_order(self) -> None:
        assert self._subject
        dataset, _, column = self._subject
        dialog, edit = (
            OrderDialog(column, self.window()),
            dataset.edits.get(column.name, ColumnEdit()),
        )

        def accept() -> None:
            self.ordered.emit(column.name, replace(edit, order=tuple(dialog.order or ()) or None))

        dialog.accepted.connect(accept)
        dialog.open()
