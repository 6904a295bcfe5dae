"""Keeping every row's set, and the measures, up with the caution, the rule and the loss."""

from __future__ import annotations

from PySide6.QtCore import QObject, Signal

from credal_engine.core.job import UNWATCHED, Job
from credal_engine.measures.outcome import Outcome
from credal_engine.prediction.predictions import Predictions
from credal_engine.settings.values import Settings
from credal_gui.state.activity import Activity

_MOST_INSTANT_CELLS = 200_000


def is_instant(predictions: Predictions, settings: Settings) -> bool:
    """Whether deciding every row needs no worker."""
    forecasts = predictions.forecasts
    if len(forecasts) > 1 and len(forecasts) * len(predictions.table) > _MOST_INSTANT_CELLS:
        return False
    return all(forecast.is_instant(settings) for forecast in forecasts)


def _decided(predictions: Predictions, settings: Settings, job: Job = UNWATCHED) -> Outcome:
    """The doubt under new costs is made ready too, since the table asks for it."""
    outcome = Outcome.of(predictions, settings, job)
    predictions.doubt_under(settings, job.silent())
    return outcome


class Decider(QObject):
    """While a worker catches up, `outcome` is that of earlier settings, or None."""

    changed = Signal()

    def __init__(self, activity: Activity, parent: QObject) -> None:
        super().__init__(parent)
        self.outcome: Outcome | None = None
        self._predictions: Predictions | None = None
        self._settings = Settings()
        self._runner = activity.new_runner()
        self._runner.busy_changed.connect(self._drop_if_abandoned)

    def follow(self, predictions: Predictions | None, settings: Settings) -> None:
        """Ask for this outcome. `changed` is emitted only for one that comes later."""
        same_rows = predictions is self._predictions
        if same_rows and settings is self._settings and (self.outcome or self._runner.busy):
            return
        slider_moved = same_rows and self._settings.differs_only_in_caution(settings)
        self._predictions, self._settings = predictions, settings
        if not same_rows:
            self.outcome = None
        if predictions is None:
            self._runner.cancel()
        elif is_instant(predictions, settings):
            self.outcome = _decided(predictions, settings)
            self._runner.cancel()
        # Restarting at each step of a drag would never let a result through.
        elif not (slider_moved and self._runner.busy):
            self._start(predictions)

    def _start(self, predictions: Predictions) -> None:
        settings = self._settings

        def arrive(outcome: Outcome) -> None:
            self.outcome = outcome
            if self._settings is not settings:
                self._start(predictions)
            self.changed.emit()

        self._runner.start(lambda job: _decided(predictions, settings, job), arrive)

    def _drop_if_abandoned(self, busy: bool) -> None:
        if not busy and self.outcome and self.outcome.settings is not self._settings:
            self.outcome = None
            self.changed.emit()
