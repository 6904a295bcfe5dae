"""Choosing the rows and columns of an export."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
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
from credal_gui.widgets.controls import CheckList, dialog_buttons, tool_button
from credal_gui.widgets.layout import STRETCH, hbox, vbox
from credal_gui.widgets.text import plain_label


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
        self.columns = CheckList("Columns")
        self.columns.setSpacing(2)
        bare = Extract(rows=np.arange(0), review=review)
        header = next(export_frames(predictions, settings, extract=bare))
        self.columns.addItems(list(header.columns))
        self.columns.tick(lambda _: True)
        self.none = tool_button("None", partial(self._tick_all, False))
        every = tool_button("All", partial(self._tick_all, True))
        buttons, self.go = dialog_buttons(self, "Export…")
        self.columns.itemChanged.connect(lambda: self.go.setEnabled(bool(self.columns.ticked)))
        vbox(
            *(self.shown, self.every, self.reasons),
            hbox(plain_label("Columns", "heading"), STRETCH, every, self.none),
            (self.columns, 1),
            buttons,
            on=self,
            margins=16,
        )
        self.resize(380, 520)

    def extract(self) -> Extract:
        ticked = self.columns.ticked
        extract = Extract(
            rows=self._shown if self.shown.isChecked() else None,
            columns=tuple(ticked) if len(ticked) < self.columns.count() else (),
            review=self._review,
        )
        return replace(extract, reasons=Reasons()) if self.reasons.isChecked() else extract

    def _tick_all(self, ticked: bool) -> None:
        self.columns.tick(lambda _: ticked)
        self.go.setEnabled(ticked)
