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
from credal_engine.credal.loss import Loss
from credal_engine.data.rows import Rows
from credal_engine.data.table import Table
from credal_engine.models.options.scale import level_note
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import CautionChoice, Fold, Folds
from credal_engine.predicting.forecast import OUTER_INTERVALS, Forecast, flag_notes
from credal_engine.predicting.joint_decision import JointDecider
from credal_engine.predicting.screening import Screening
from credal_engine.predicting.training_summary import Summaries


@dataclass(frozen=True, eq=False)
class Predictions:
    """A table with one forecast for each target. `description` says how they were made.

    A new table has a `screening` against the training columns.
    """

    table: Table
    forecasts: tuple[Forecast, ...]
    description: str
    rows: Rows
    screening: Screening | None = None

    @classmethod
    def make(
        cls,
        table: Table,
        description: str,
        rows: Rows,
        folds: Sequence[Folds],
        settings: Settings,
        job: Job = UNWATCHED,
        screening: Screening | None = None,
    ) -> Predictions:
        """Ask each fold's model about its rows, unless the fold has its beliefs already."""
        forecasts = forecasts_of(rows, folds, settings, job.part(0, 1, "Predicting"))
        if screening:
            for forecast in forecasts:
                forecast.summaries = Summaries(rows, screening.summaries)
        return cls(table, forecasts, description, rows, screening)

    @property
    def folds(self) -> list[Folds]:
        return list(zip(*(each.folds for each in self.forecasts), strict=True))

    @property
    def weights(self) -> Floats | None:
        """How much each row counts in the figures, under any prevalence."""
        return self.forecasts[0].weights

    def with_choices(
        self, choices: Sequence[Sequence[CautionChoice]], settings: Settings
    ) -> Predictions:
        """Make a copy with other caution values: for each fold, one for each target."""
        own = map(Forecast.with_choices, self.forecasts, zip(*choices, strict=True))
        return replace(self, forecasts=_coupled(tuple(own), self.rows, settings))

    @property
    def swayed_rows(self) -> int:
        """How many rows have a doubtful cell on which a likeliest class depends."""
        return int(np.any([each.swayed for each in self.forecasts], axis=0).sum())

    def forecasts_of(self, target: str | None) -> tuple[Forecast, ...]:
        """Give the forecast of the target with this name, or with None those of all."""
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
        if (loss := settings["loss"]) is None or settings.decides_jointly:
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
        rows, folds = self.rows, [tuple(map(Fold.unasked, each)) for each in self.folds]
        if self.screening:
            own = self.screening.rows(self.table, settings)
            rows = replace(rows, values=own.values, flags=rows.flags | own.flags)
            rows = replace(rows, doubtful=own.doubtful, foreign=own.foreign)
        return self.make(self.table, self.description, rows, folds, settings, job, self.screening)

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

    def level_note(self, settings: Settings) -> str:
        """State the confidence level of the ranges, at the α of each model that gave some."""
        folds = (fold for forecast in self.forecasts for fold in forecast.folds)
        return settings.level_note and level_note(*(f.settled(settings)["alpha"] for f in folds))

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
    rows: Rows, folds: Sequence[Folds], settings: Settings, job: Job
) -> tuple[Forecast, ...]:
    """Make a forecast for each of the rows' targets."""
    folds = [each for each in folds if len(each[0].source) or len(folds) == 1]
    forecasts = tuple(
        Forecast(own, rows.for_target(k), settings, job.step(k, len(rows.targets)))
        for k, own in enumerate(zip(*folds, strict=True))
    )
    return _coupled(forecasts, rows, settings)


def _coupled(
    forecasts: tuple[Forecast, ...], rows: Rows, settings: Settings
) -> tuple[Forecast, ...]:
    """Several targets can be decided together."""
    if len(forecasts) > 1:
        folds = list(zip(*(each.folds for each in forecasts), strict=True))
        marginals, swayed = [f.probabilities for f in forecasts], [f.swayed for f in forecasts]
        decider = JointDecider(rows, folds, marginals, swayed, settings)
        for k, forecast in enumerate(forecasts):
            forecast.coupling = (decider, k)
    return forecasts
