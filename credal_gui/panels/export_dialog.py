"""Choosing the rows and columns of an export."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QListWidget,
    QListWidgetItem,
    QRadioButton,
    QWidget,
)

from credal_engine.analysis.explaining.reasons import Reasons
from credal_engine.core.arrays import Ints
from credal_engine.data.review import Review
from credal_engine.data.text import counted
from credal_engine.models.settings.values import Settings
from credal_engine.output.export import Extract, export_frames
from credal_engine.predicting.predictions import Predictions
from credal_gui.widgets.buttons import push_button, tool_button
from credal_gui.widgets.layout import STRETCH, hbox, vbox
from credal_gui.widgets.text import plain_label

_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class ExportDialog(QDialog):
    def __init__(
        self,
        predictions: Predictions,
        settings: Settings,
        shown: Ints,
        review: Review,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a selection")
        self._shown, self._review = shown, review
        self.shown = QRadioButton(f"The {counted(len(shown), 'row')} shown, in their order")
        self.every = QRadioButton(f"All {counted(len(predictions.table), 'row')}")
        self.shown.setChecked(True)
        self.reasons = QCheckBox("Add each row's main reasons, in words")
        self.columns = QListWidget()
        self.columns.setSpacing(2)
        self.columns.setAccessibleName("Columns")
        bare = Extract(rows=np.arange(0), review=review)
        for name in next(export_frames(predictions, settings, extract=bare)).columns:
            item = QListWidgetItem(name)
            item.setCheckState(_TICKS[True])
            self.columns.addItem(item)
        self.none = tool_button("None", lambda: self._tick_all(False))
        every = tool_button("All", lambda: self._tick_all(True))
        self.go = push_button("Export…", self.accept, role="primary")
        self.go.setDefault(True)
        self.columns.itemChanged.connect(self._allow)
        vbox(
            *(self.shown, self.every, self.reasons),
            hbox(plain_label("Columns", "heading"), STRETCH, every, self.none),
            (self.columns, 1),
            hbox(STRETCH, self.go, push_button("Cancel", self.reject)),
            on=self,
            margins=16,
        )
        self.resize(380, 520)

    def extract(self) -> Extract:
        ticked = [item.text() for item in self._items() if item.checkState() == _TICKS[True]]
        extract = Extract(
            rows=self._shown if self.shown.isChecked() else None,
            columns=tuple(ticked) if len(ticked) < self.columns.count() else (),
            review=self._review,
        )
        return replace(extract, reasons=Reasons()) if self.reasons.isChecked() else extract

    def _items(self) -> list[QListWidgetItem]:
        return [self.columns.item(place) for place in range(self.columns.count())]

    def _tick_all(self, ticked: bool) -> None:
        for item in self._items():
            item.setCheckState(_TICKS[ticked])

    def _allow(self, changed: QListWidgetItem) -> None:
        items = (changed, *self._items())
        self.go.setEnabled(any(item.checkState() == _TICKS[True] for item in items))
