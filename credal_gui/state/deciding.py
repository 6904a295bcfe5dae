"""Keeping every row's set, and the measures, up with the caution, the rule and the loss."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, Signal

from credal_engine.core.arrays import Bools
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision, undecided_rows, wrong_rows
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.measures.decisions import complete_measures, measures_of
from credal_engine.predicting.measures.names import Measures
from credal_engine.predicting.predictions import Predictions
from credal_gui.state.activity import Activity

_MOST_INSTANT_CELLS = 200_000


def is_instant(predictions: Predictions, settings: Settings) -> bool:
    """Whether deciding every row needs no worker."""
    forecasts = predictions.forecasts
    if len(forecasts) > 1 and len(forecasts) * len(predictions.table) > _MOST_INSTANT_CELLS:
        return False
    return all(forecast.is_instant(settings) for forecast in forecasts)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A row is `wrong` when a target's class is known and its set does not hold it.

    It is `indeterminate` when any target is left with several classes.
    """

    predictions: Predictions
    settings: Settings
    decisions: tuple[Decision, ...]
    measures: Measures
    indeterminate: Bools
    wrong: Bools

    @classmethod
    def of(cls, predictions: Predictions, settings: Settings, job: Job = UNWATCHED) -> Outcome:
        job = job.part(0, 1, "Deciding every row")
        job.report(0)
        decisions = predictions.decide(settings, job=job)
        measures, undecided = measures_of(decisions, settings), undecided_rows(decisions)
        predictions.doubt_under(settings, job.silent())  # The table asks for it.
        return cls(predictions, settings, decisions, measures, undecided, wrong_rows(decisions))

    @cached_property
    def all_measures(self) -> Measures:
        """`measures` has only those of the sets, which each step of the slider shows."""
        return complete_measures([self.predictions], self.decisions, self.settings)

    @property
    def forecast(self) -> Forecast:
        """The first target's, as is `decision`."""
        return self.predictions.forecasts[0]

    @property
    def decision(self) -> Decision:
        return self.decisions[0]

    @property
    def headline(self) -> Measures:
        """The measures or, where no row's class is known, the one that needs none."""
        if self.measures["rows"]:
            return self.measures
        return self._without_truth(slice(None))

    def among(self, rows: Bools) -> Measures:
        """The `headline` of some rows alone and, once costs are set, their cost."""
        some = [replace(each, scored=each.scored & rows) for each in self.decisions]
        if not (measures := measures_of(some, self.settings))["rows"]:
            return self._without_truth(rows) if rows.any() else {}
        return measures

    def _without_truth(self, rows: Bools | slice) -> Measures:
        share = float(np.mean([decision.sizes[rows] > 1 for decision in self.decisions]))
        return {"abstention_rate": share} if len(self.decisions) > 1 else {"determinacy": 1 - share}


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
            self.outcome = Outcome.of(predictions, settings)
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

        self._runner.start(lambda job: Outcome.of(predictions, settings, job), arrive)

    def _drop_if_abandoned(self, busy: bool) -> None:
        if not busy and self.outcome and self.outcome.settings is not self._settings:
            self.outcome = None
            self.changed.emit()
