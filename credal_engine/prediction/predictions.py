"""What a model, or the models of the folds, say of a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.decisions.loss import Loss
from credal_engine.prediction.decision import Decision
from credal_engine.prediction.fold import Fold
from credal_engine.prediction.forecast import OUTER_INTERVALS, Forecast, flag_notes
from credal_engine.prediction.joint_decision import JointDecider
from credal_engine.prediction.screening import Screening
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Rows
from credal_engine.tables.table import Table


@dataclass(frozen=True, eq=False)
class Predictions:
    """A table with one forecast for each target. `description` says how they were made.

    A new table has a `screening` against the training columns.
    """

    table: Table
    forecasts: tuple[Forecast, ...]
    description: str
    folds: tuple[Fold, ...]
    screening: Screening | None = None

    @classmethod
    def make(
        cls,
        table: Table,
        description: str,
        rows: Rows,
        truths: Sequence[Ints | None],
        folds: Sequence[Fold],
        settings: Settings,
        job: Job = UNWATCHED,
        weights: Floats | None = None,
    ) -> Predictions:
        forecasts = forecasts_of(
            rows, truths, folds, settings, job.part(0, 1, "Predicting"), weights
        )
        return cls(table, forecasts, description, tuple(folds))

    @property
    def weights(self) -> Floats | None:
        return self.forecasts[0].weights

    @property
    def swayed_rows(self) -> int:
        """How many rows have a doubtful cell on which a likeliest class depends."""
        return int(np.any([each.swayed for each in self.forecasts], axis=0).sum())

    def forecasts_of(self, target: str | None) -> tuple[Forecast, ...]:
        """One target's, or with None all."""
        found = tuple(each for each in self.forecasts if target in (None, each.target.name))
        if not found:
            raise InputError(f"there is no target called {target!r}")
        return found

    @cached_property
    def doubt(self) -> Floats:
        """For sorting rows: the mean over the targets."""
        return np.asarray(sum(each.doubt() for each in self.forecasts) / len(self.forecasts))

    def doubt_under(self, settings: Settings, job: Job = UNWATCHED) -> Floats:
        """`doubt` under the costs of these settings. That of the latest costs is remembered."""
        if (loss := settings.decision.loss) is None or settings.decides_jointly:
            return self.doubt
        if (doubt := self._costly_doubt.get(loss)) is None:
            doubt = np.mean([each.doubt(settings, job) for each in self.forecasts], axis=0)
            self._costly_doubt.clear()
            self._costly_doubt[loss] = doubt
        return doubt

    @cached_property
    def _costly_doubt(self) -> dict[Loss, Floats]:
        return {}

    def reestimated(self, settings: Settings, job: Job = UNWATCHED) -> Predictions:
        """The same models' predictions after a change of the "estimate" stage."""
        rows, truths = self.forecasts[0].rows, [forecast.truth for forecast in self.forecasts]
        if self.screening:
            own = self.screening.rows(self.table, settings)
            rows = replace(own, flags=rows.flags | own.flags)
        made = self.make(
            self.table, self.description, rows, truths, self.folds, settings, job, self.weights
        )
        return replace(made, screening=self.screening)

    def decide(
        self, settings: Settings, rows: Ints | None = None, job: Job = UNWATCHED
    ) -> tuple[Decision, ...]:
        """One decision for each target."""
        count = len(self.forecasts)
        return tuple(
            forecast.decide(settings, rows, job.step(k, count))
            for k, forecast in enumerate(self.forecasts)
        )

    def approximations(self, settings: Settings) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(label for f in self.forecasts for label in f.approximations(settings))
        )

    def rough_answers(self, settings: Settings) -> tuple[str, ...]:
        """The approximations that bear on the sets, and not on the intervals alone."""
        return tuple(label for label in self.approximations(settings) if label != OUTER_INTERVALS)

    def flag_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for forecast in self.forecasts:
            counts |= forecast.flag_counts()
        return counts

    def warnings(self, settings: Settings) -> tuple[str, ...]:
        return (*self.rough_answers(settings), *flag_notes(self.flag_counts()))


def forecasts_of(
    rows: Rows,
    truths: Sequence[Ints | None],
    folds: Sequence[Fold],
    settings: Settings,
    job: Job,
    weights: Floats | None,
) -> tuple[Forecast, ...]:
    """One for each target. Several can be decided together."""
    forecasts = tuple(
        Forecast(folds, k, rows, truth, settings, job.step(k, len(truths)), weights)
        for k, truth in enumerate(truths)
    )
    if len(forecasts) > 1:
        decider = JointDecider(
            rows,
            folds,
            [f.probabilities for f in forecasts],
            [f.swayed for f in forecasts],
            settings,
        )
        for k, forecast in enumerate(forecasts):
            forecast.coupling = (decider, k)
    return forecasts
