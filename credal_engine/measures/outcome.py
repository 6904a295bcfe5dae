"""Every row's set under some settings, with the measures."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_

import numpy as np

from credal_engine.core.arrays import MISSING, Bools
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.measures.complete import complete_measures
from credal_engine.measures.sets import Measures
from credal_engine.measures.targets import Judged, measures_of, with_any_costs
from credal_engine.prediction.decision import Decision, undecided_rows
from credal_engine.prediction.forecast import Forecast
from credal_engine.prediction.predictions import Predictions
from credal_engine.settings.values import Settings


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
        judged = with_any_costs(_judged(predictions, decisions), settings)
        undecided = undecided_rows(decisions)
        wrong = reduce(or_, ((j.truth != MISSING) & ~j.decision.covers(j.truth) for j in judged))
        return cls(predictions, settings, decisions, measures_of(judged, 1), undecided, wrong)

    @cached_property
    def all_measures(self) -> Measures:
        """`measures` has only those of the sets, which each step of the slider shows."""
        judged = with_any_costs(_judged(self.predictions, self.decisions), self.settings)
        return complete_measures([self.predictions], judged, self.settings)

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
        judged = [
            replace(each, scored=each.scored & rows)
            for each in _judged(self.predictions, self.decisions)
        ]
        if not (measures := measures_of(with_any_costs(judged, self.settings), 1))["rows"]:
            return self._without_truth(rows) if rows.any() else {}
        return measures

    def _without_truth(self, rows: Bools | slice) -> Measures:
        share = float(np.mean([decision.sizes[rows] > 1 for decision in self.decisions]))
        return {"abstention_rate": share} if len(self.decisions) > 1 else {"determinacy": 1 - share}


def _judged(predictions: Predictions, decisions: tuple[Decision, ...]) -> list[Judged]:
    return [
        Judged(forecast.target, decision, forecast.truth, forecast.scored, forecast.weights)
        for forecast, decision in zip(predictions.forecasts, decisions, strict=True)
    ]
