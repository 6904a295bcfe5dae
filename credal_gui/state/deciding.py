"""Keeping every row's set, and the measures, up with the caution, the rule and the loss."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from credal_engine.core.arrays import Bools
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision, undecided_rows, wrong_rows
from credal_engine.predicting.measures.decisions import expected_accuracy, measures_of
from credal_engine.predicting.measures.names import Measures
from credal_engine.predicting.predictions import Predictions
from credal_gui.tasks import Activity

_MOST_INSTANT_CELLS = 200_000


def _is_instant(predictions: Predictions, settings: Settings) -> bool:
    """Say whether deciding every row is so quick that it needs no worker."""
    forecasts = predictions.forecasts
    if len(forecasts) > 1 and len(forecasts) * len(predictions.table) > _MOST_INSTANT_CELLS:
        return False
    return all(forecast.is_instant(settings) for forecast in forecasts)


@dataclass(frozen=True, eq=False)
class Outcome:
    """An outcome is what one step of the slider shows: each target's `Decision`, summed up."""

    predictions: Predictions
    settings: Settings
    decisions: tuple[Decision, ...]
    measures: Measures
    undecided: Bools
    wrong: Bools

    @classmethod
    def of(cls, predictions: Predictions, settings: Settings, job: Job = UNWATCHED) -> Outcome:
        job = job.part(0, 1, "Deciding every row")
        job.report(0)
        decisions = predictions.decide(settings, job=job)
        measures, undecided = measures_of(decisions, settings), undecided_rows(decisions)
        if predictions.screening:
            guesses = [each.best_guess for each in decisions]
            measures["expected_accuracy"] = expected_accuracy(predictions.forecasts, guesses)
        predictions.doubt_under(settings, job.silent())  # The table asks for it.
        return cls(predictions, settings, decisions, measures, undecided, wrong_rows(decisions))

    def figures(self, rows: Bools | None = None) -> Measures:
        """Measure all rows or some. Where none has a known class, give what needs no class."""
        measures, chosen = self.measures, slice(None) if rows is None else rows
        if rows is not None:
            some = [replace(each, scored=each.scored & rows) for each in self.decisions]
            measures = measures_of(some, self.settings)
        if measures["rows"] or (rows is not None and not rows.any()):
            return measures
        share = float(np.mean([decision.sizes[chosen] > 1 for decision in self.decisions]))
        own = {"abstention_rate": share} if len(self.decisions) > 1 else {"determinacy": 1 - share}
        return {**own, **{n: v for n, v in measures.items() if n == "expected_accuracy"}}


class Decider(QObject):
    """This keeps the `outcome` up to date. While a worker runs, it is an earlier one or None."""

    changed = Signal()

    def __init__(self, activity: Activity, parent: QObject) -> None:
        super().__init__(parent)
        self.outcome: Outcome | None = None
        self._predictions: Predictions | None = None
        self._settings = Settings()
        self._runner = activity.new_runner()
        self._runner.busy_changed.connect(self._drop_if_abandoned)

    def follow(self, predictions: Predictions | None, settings: Settings) -> None:
        """Ask for the outcome of these settings. `changed` is emitted only if it comes later."""
        same_rows = predictions is self._predictions
        if same_rows and settings is self._settings and (self.outcome or self._runner.busy):
            return
        slider_moved = same_rows and self._settings.differs_only_in_caution(settings)
        self._predictions, self._settings = predictions, settings
        if not same_rows:
            self.outcome = None
        if predictions is None:
            self._runner.cancel()
        elif _is_instant(predictions, settings):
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
