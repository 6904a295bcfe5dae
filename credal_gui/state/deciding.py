"""Keeping every row's set, and the measures, up with the caution, the rule and the loss."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from credal_engine.core.arrays import MISSING, Bools
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.evaluation.measures import Measures, measure
from credal_engine.prediction.forecast import Decision, Forecast
from credal_engine.settings.values import Settings
from credal_gui.state.activity import Activity
from credal_gui.state.carrying import differ_only_in_caution


@dataclass(frozen=True, eq=False)
class Outcome:
    """A row is `wrong` when its class is known and its set does not hold it."""

    forecast: Forecast
    settings: Settings
    decision: Decision
    measures: Measures
    indeterminate: Bools
    wrong: Bools

    @classmethod
    def of(cls, forecast: Forecast, settings: Settings, job: Job = UNWATCHED) -> Outcome:
        job = job.part(0, 1, "Deciding every row")
        job.report(0)
        decision = forecast.decide(settings, job=job)
        wrong = (forecast.truth != MISSING) & ~decision.covers(forecast.truth)
        measures = measure(decision, forecast.truth, forecast.scored)
        return cls(forecast, settings, decision, measures, decision.sizes > 1, wrong)

    @property
    def headline(self) -> Measures:
        """The measures or, where no row's class is known, the one that needs none."""
        if self.measures["rows"]:
            return self.measures
        return {"determinacy": 1 - np.count_nonzero(self.indeterminate) / len(self.indeterminate)}


class Decider(QObject):
    """While a worker catches up, `outcome` is that of earlier settings, or None."""

    changed = Signal()

    def __init__(self, activity: Activity, parent: QObject) -> None:
        super().__init__(parent)
        self.outcome: Outcome | None = None
        self._forecast: Forecast | None = None
        self._settings = Settings()
        self._runner = activity.new_runner()
        self._runner.busy_changed.connect(self._drop_if_abandoned)

    def follow(self, forecast: Forecast | None, settings: Settings) -> None:
        """Ask for this outcome. `changed` is emitted only for one that comes later."""
        same_rows = forecast is self._forecast
        if same_rows and settings is self._settings and (self.outcome or self._runner.busy):
            return
        slider_moved = same_rows and differ_only_in_caution(self._settings, settings)
        self._forecast, self._settings = forecast, settings
        if not same_rows:
            self.outcome = None
        if forecast is None:
            self._runner.cancel()
        elif forecast.is_instant(settings):
            self.outcome = Outcome.of(forecast, settings)
            self._runner.cancel()
        # Restarting at each step of a drag would never let a result through.
        elif not (slider_moved and self._runner.busy):
            self._start(forecast)

    def _start(self, forecast: Forecast) -> None:
        settings = self._settings

        def arrive(outcome: Outcome) -> None:
            self.outcome = outcome
            if self._settings is not settings:
                self._start(forecast)
            self.changed.emit()

        self._runner.start(lambda job: Outcome.of(forecast, settings, job), arrive)

    def _drop_if_abandoned(self, busy: bool) -> None:
        if not busy and self.outcome and self.outcome.settings is not self._settings:
            self.outcome = None
            self.changed.emit()
