"""The table of predictions beside the inspector or, before there are any, how to get them."""

import time

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent

from credal_gui.panels.inspector.panel import InspectorPanel
from credal_gui.panels.predictions.table import PredictionsTable
from credal_gui.state.analysis import Analysis
from credal_gui.widgets.layout import side_by_side
from credal_gui.widgets.notices import ResultArea

_SLOW_SECONDS = 0.03
_BEFORE_TRAINING = "Train, and each row gets the set of classes that the data cannot rule out."


class PredictionsPanel(ResultArea):
    """The panel emits `row_changed` when the selected row or its predictions change."""

    predict_requested = Signal()
    row_changed = Signal()

    def __init__(self, analysis: Analysis) -> None:
        table, inspector = PredictionsTable(analysis), InspectorPanel()
        splitter = side_by_side(table, inspector, 730, 390)
        super().__init__(splitter, "No predictions yet", "primary")
        self.table, self.inspector, self.splitter = table, inspector, splitter
        self._analysis = analysis
        self._inspected: tuple[object, ...] = ()
        self._announced: tuple[object, ...] = (None, None)
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._inspect)
        self.splitter.setObjectName("predictions")
        self.splitter.setStretchFactor(0, 3)
        self.splitter.setStretchFactor(1, 1)
        self.acted.connect(self._begin)
        self.table.shown.connect(self._inspect)
        self.table.shown.connect(self._announce)
        analysis.changed.connect(self._refresh)

    def _announce(self) -> None:
        if (selected := (self.table.view.predictions, self.table.view.row)) != self._announced:
            self._announced = selected
            self.row_changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._inspect()

    def _begin(self) -> None:
        if self._analysis.results:
            self.predict_requested.emit()
        else:
            self._analysis.train()

    def _refresh(self) -> None:
        analysis = self._analysis
        if analysis.predictions is not None:
            self.reveal()
        elif analysis.results:
            tested = f"{record}\n\n" if (record := analysis.results.predictor.record) else ""
            wanted = "Give this model a table with the columns that it was trained on."
            self.say(tested + wanted, "Predict file…")
        else:
            self.say(_BEFORE_TRAINING, "Train")
        self.button.setEnabled(not analysis.training)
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
