"""The unlabelled rows whose labels would teach the model most."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QItemSelection, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from credal_engine.analysis.explaining.label_next import LabelQueue, label_queue
from credal_engine.core.arrays import MISSING
from credal_engine.data.text import counted
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.predictions import Predictions
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.banner import Banner
from credal_gui.widgets.buttons import push_button
from credal_gui.widgets.file_dialog import ask_to_save
from credal_gui.widgets.file_kinds import EXPORTS
from credal_gui.widgets.grid import ROOT, Grid, HeadedModel, Index
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import plain_label, tooltip

Role = Qt.ItemDataRole

_ALL_LABELLED = "Every row here has a label. Use Predict file… on the rows that have none."
_PURPOSE = (
    "Labels help most where the doubt comes from lack of data. Where the classes really overlap, "
    "more labels will not settle a row."
)
_HEADERS = (
    ("Row", "The row's number in the table."),
    ("Lack of data", "From 0 to 1: doubt that more labelled rows like this one would remove."),
    ("Overlap", "From 0 to 1: doubt that stays, because such rows really occur in both classes."),
)


class _QueueModel(HeadedModel):
    """The ranking, each target's prediction, then the table's own columns."""

    def __init__(self, queue: LabelQueue, parent: QWidget) -> None:
        super().__init__(parent)
        self._queue, predictions = queue, queue.predictions
        targets = [forecast.target.name for forecast in predictions.forecasts]
        self.headings = [
            *_HEADERS,
            *((f"Predicted {name}", f"The classes of {name} that remain.") for name in targets),
            *((name, name) for name in predictions.table.names),
        ]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._queue)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return f"{section + 1:,}." if role == Role.DisplayRole else None
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        text = self._text(index.row(), index.column())
        return tooltip(text) if role == Role.ToolTipRole else text

    def _text(self, place: int, column: int) -> str:
        queue, row = self._queue, int(self._queue.rows[place])
        if column == 0:
            return str(row + 1)
        if column < len(_HEADERS):
            return f"{(queue.lack_of_data, queue.overlap)[column - 1][place]:.3f}"
        if (target := column - len(_HEADERS)) < len(queue.decisions):
            return " or ".join(queue.answer(target, place))
        return str(queue.predictions.table.cells.iat[row, target - len(queue.decisions)])


class LabelNextDialog(QDialog):
    """`write` exports the list in its place, for work that should outlast it."""

    row_chosen = Signal(int)
    review_wanted = Signal(object)

    def __init__(
        self,
        predictions: Predictions,
        settings: Settings,
        parent: QWidget | None = None,
        write: Callable[[LabelQueue, Path], None] | None = None,
    ) -> None:
        super().__init__(parent)
        self._write_elsewhere = write
        self.setWindowTitle("What to label next")
        self._predictions, self._settings = predictions, settings
        self.queue: LabelQueue | None = None
        self.table, self.banner = Grid(), Banner("warning")
        self.table.setAccessibleName("Rows to label")
        self.table.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.status = plain_label(role="muted", wrap=True)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(160)
        self.export = push_button("Export…", self._ask_where)
        self.export.setEnabled(False)
        self.review = push_button("Review these rows", self._hand_over, role="primary")
        self.review.setEnabled(False)
        self.dismiss = push_button("Close", self.reject)
        self._runner = TaskRunner(self)
        self._runner.failed.connect(self._fail)
        self._runner.progressed.connect(lambda share, _: self.progress.setValue(int(100 * share)))
        self._runner.busy_changed.connect(self._show_busy)
        self.finished.connect(self._runner.cancel)
        line = hbox((self.status, 1), self.progress, self.review, self.export, self.dismiss)
        vbox(plain_label(_PURPOSE, wrap=True), self.banner, (self.table, 1), line, on=self)
        self.resize(760, 480)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.queue is None and not self._runner.busy:
            predictions, settings = self._predictions, self._settings
            self.status.setText("Ranking…")
            self._runner.start(lambda job: label_queue(predictions, settings, job), self._list)

    def _show_busy(self, busy: bool) -> None:
        self.progress.setValue(0)
        self.progress.setVisible(busy)
        for button in (self.review, self.export):
            button.setEnabled(self.queue is not None and not busy)
        self.dismiss.setText("Cancel" if busy else "Close")

    def _fail(self, message: str) -> None:
        self.status.clear()
        if self.queue is not None:
            self.banner.say(message)
            return
        all_labelled = all((f.truth != MISSING).all() for f in self._predictions.forecasts)
        self.status.setText(_ALL_LABELLED if all_labelled else f"Nothing to list: {message}")
        self.table.hide()
        self.resize(self.width(), self.minimumSizeHint().height())

    def _list(self, queue: LabelQueue) -> None:
        self.queue = queue
        self.table.setModel(_QueueModel(queue, self))
        self.table.selectionModel().selectionChanged.connect(self._choose)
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
        ask_to_save(self, "Export the rows to label", EXPORTS, stem, self._write)

    def _write(self, path: Path) -> None:
        if (queue := self.queue) is not None and self._write_elsewhere:
            self._write_elsewhere(queue, path)
        elif queue is not None:
            self.banner.say("")
            self._runner.start(
                lambda job: queue.export(path, job),
                lambda _: self.status.setText(f"Exported to {path.name}."),
            )
