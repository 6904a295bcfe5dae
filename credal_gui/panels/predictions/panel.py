"""The table of predictions beside the inspector or, before there are any, how to get them."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSplitter, QStackedWidget, QVBoxLayout

from credal_engine.data.conditions import Condition
from credal_gui.panels.inspector.panel import InspectorPanel
from credal_gui.panels.predictions.table import PredictionsTable
from credal_gui.state.analysis import Analysis
from credal_gui.widgets.text import plain_label

_SLOW_SECONDS = 0.03
_BEFORE_TRAINING = "Train, and each row gets the set of classes that the data cannot rule out."


class PredictionsPanel(QStackedWidget):
    """`row_changed` follows a change of `row`, or of the predictions that it belongs to."""

    predict_requested = Signal()
    row_changed = Signal()

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._inspected: tuple[object, ...] = ()
        self._announced: tuple[object, ...] = (None, None)
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._inspect)
        self.table, self.inspector = PredictionsTable(analysis), InspectorPanel()
        self.splitter = QSplitter(childrenCollapsible=False)
        self.splitter.setObjectName("predictions")
        self.splitter.addWidget(self.table)
        self.splitter.addWidget(self.inspector)
        self.splitter.setStretchFactor(0, 3)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([730, 390])
        self.invitation = plain_label(role="muted")
        self.begin = QPushButton()
        self.begin.setProperty("role", "primary")
        self.begin.clicked.connect(self._begin)
        self.addWidget(self._empty_page())
        self.addWidget(self.splitter)
        self.table.shown.connect(self._inspect)
        self.table.shown.connect(self._announce)
        analysis.changed.connect(self._refresh)

    @property
    def row(self) -> int | None:
        """The selected row, by its place in the table."""
        return self.table.view.row

    def select_row(self, row: int) -> None:
        """Select a row and bring it into view, even if the filter or the search would hide it."""
        self.table.select_row(row)

    def set_conditions(self, conditions: Sequence[Condition]) -> None:
        self.table.set_conditions(conditions)

    def _announce(self) -> None:
        if (selected := (self.table.view.predictions, self.row)) != self._announced:
            self._announced = selected
            self.row_changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._inspect()

    def _empty_page(self) -> QFrame:
        page = QFrame()
        page.setProperty("role", "card")
        column = QVBoxLayout(page)
        column.setSpacing(12)
        column.addStretch()
        for widget in (plain_label("No predictions yet", "figure"), self.invitation, self.begin):
            column.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addStretch()
        return page

    def _begin(self) -> None:
        if self._analysis.results:
            self.predict_requested.emit()
        else:
            self._analysis.train()

    def _refresh(self) -> None:
        analysis = self._analysis
        self.setCurrentIndex(int(analysis.predictions is not None))
        if analysis.predictions is None:
            opened = analysis.results is not None
            self.invitation.setText(
                "Give this model a table with the columns that it was trained on."
                if opened
                else _BEFORE_TRAINING
            )
            self.begin.setText("Predict file…" if opened else "Train")
            self.begin.setEnabled(not analysis.training)
        self.inspector.similar.look_in(analysis.results.run if analysis.results else None)
        self.table.refresh()

    def _inspect(self) -> None:
        model, row = self.table.view.predictions, self.table.view.row
        wanted = (model, row, model and model.details.settings)
        if not self.isVisible() or wanted == self._inspected:
            return
        if self._rest.isActive() and wanted[:2] == self._inspected[:2]:
            return
        self._inspected, start = wanted, time.perf_counter()
        if model is None or row is None:
            self.inspector.clear()
        else:
            self.inspector.show_targets(model.sheet.predictions, row, model.details.settings)
        if (seconds := time.perf_counter() - start) > _SLOW_SECONDS:
            # An inspector that cannot keep up skips steps, so that the slider stays in hand.
            self._rest.start(round(2000 * seconds))
