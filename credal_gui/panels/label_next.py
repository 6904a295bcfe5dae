"""The unlabelled rows whose labels would teach the model most."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QItemSelection, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from credal_engine.analysis.explaining.label_next import LabelQueue, label_queue
from credal_engine.core.arrays import MISSING
from credal_engine.data.cells import shown_cell
from credal_engine.data.text import counted
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.predictions import Predictions
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.controls import push_button
from credal_gui.widgets.file_dialog import EXPORTS, ask_to_save
from credal_gui.widgets.grid import Cell, Grid, Heading
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.notices import Progress
from credal_gui.widgets.text import plain_label

_ALL_LABELLED = "Every row here has a label. Use Predict file… on the rows that have none."
_PURPOSE = (
    "Labels help most where the doubt comes from lack of data. Where the classes really overlap, "
    "more labels will not settle a row."
)
_HEADERS = (
    Heading("Row", "The row's number in the table."),
    Heading(
        "Lack of data", "From 0 to 1: doubt that more labelled rows like this one would remove."
    ),
    Heading(
        "Overlap", "From 0 to 1: doubt that stays, because such rows really occur in both classes."
    ),
)


class LabelNextDialog(QDialog):
    """The dialog hands an export to `write`, so that the work outlasts it."""

    row_chosen = Signal(int)
    review_wanted = Signal(object)

    def __init__(
        self,
        predictions: Predictions,
        settings: Settings,
        parent: QWidget | None,
        write: Callable[[LabelQueue, Path], None],
    ) -> None:
        super().__init__(parent)
        self._write = write
        self.setWindowTitle("What to label next")
        self._predictions, self._settings = predictions, settings
        self.queue: LabelQueue | None = None
        self.table = Grid("Rows to label")
        self.table.selectionModel().selectionChanged.connect(self._choose)
        self.table.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.status = plain_label(role="muted", wrap=True)
        self.export = push_button("Export…", self._ask_where)
        self.export.setEnabled(False)
        self.review = push_button("Review these rows", self._hand_over, role="primary")
        self.review.setEnabled(False)
        self.dismiss = push_button("Close", self.reject)
        self._runner = TaskRunner(self)
        self._runner.failed.connect(self._fail)
        self.progress = Progress(self._runner)
        self.progress.cancel.clicked.connect(self.reject)
        self.finished.connect(self._runner.cancel)
        line = hbox((self.status, 1), self.progress, self.review, self.export, self.dismiss)
        vbox(plain_label(_PURPOSE, wrap=True), (self.table, 1), line, on=self)
        self.resize(760, 480)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.queue is None and not self._runner.busy:
            predictions, settings = self._predictions, self._settings
            self.status.setText("Ranking…")
            self._runner.start(lambda job: label_queue(predictions, settings, job), self._list)

    def _fail(self, message: str) -> None:
        all_labelled = all((f.truth != MISSING).all() for f in self._predictions.forecasts)
        self.status.setText(_ALL_LABELLED if all_labelled else f"Nothing to list: {message}")
        self.table.hide()
        self.resize(self.width(), self.minimumSizeHint().height())

    def _list(self, queue: LabelQueue) -> None:
        self.queue = queue
        targets = [forecast.target.name for forecast in queue.predictions.forecasts]
        answers = (Heading(f"Predicted {n}", f"The classes of {n} that remain.") for n in targets)
        columns = [*_HEADERS, *answers, *map(Heading, queue.predictions.table.names)]
        self.table.cells.show(len(queue), columns, partial(_cell, queue))
        for button in (self.review, self.export):
            button.setEnabled(True)
        for column in range(len(_HEADERS) + min(len(queue.decisions), 8)):
            self.table.resizeColumnToContents(column)
            self.table.setColumnWidth(column, min(self.table.columnWidth(column), 260))
        self.status.setText(
            f"{counted(len(queue), 'unlabelled row')}, ranked by {queue.method}. "
            "Select one to inspect it."
        )

    def _choose(self, selected: QItemSelection) -> None:
        if self.queue is not None and not selected.isEmpty():
            self.row_chosen.emit(int(self.queue.rows[selected.at(0).top()]))

    def _hand_over(self) -> None:
        if self.queue is not None:
            self.accept()
            self.review_wanted.emit(self.queue.rows)

    def _ask_where(self) -> None:
        stem = Path(f"{Path(self._predictions.table.name).stem}-to-label")
        if self.queue is not None:
            ask_to_save(
                self, "Export the rows to label", EXPORTS, stem, partial(self._write, self.queue)
            )


def _cell(queue: LabelQueue, place: int, column: int) -> Cell:
    row, target = int(queue.rows[place]), column - len(_HEADERS)
    if target < 0:
        text = (f"{row + 1}", f"{queue.lack_of_data[place]:.3f}", f"{queue.overlap[place]:.3f}")[
            column
        ]
    elif target < len(queue.decisions):
        decision = queue.decisions[target]
        span = decision.target.span_text(np.flatnonzero(decision.sets[place]).tolist())
        text = span or " or ".join(queue.answer(target, place))
    else:
        text = shown_cell(queue.predictions.table.cells.iat[row, target - len(queue.decisions)])
    return Cell(text, text)
