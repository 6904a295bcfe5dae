"""Sets, intervals and notes, worked out only for the rows that someone looks at."""

import time
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from credal_engine.core.arrays import Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.predictions import Predictions
from credal_gui.tasks import TaskRunner

MAX_INTERVALS = 4
_SLICE_SECONDS = 0.02
_FIRST_BATCH = 2
_MAX_KEPT = 5_000

Interval = tuple[float, float, float]


@dataclass(frozen=True)
class Answer:
    """An answer is one target's set, best guess first, and under rank loss its rank from 1."""

    members: tuple[int, ...]
    rank: int = 0


@dataclass(frozen=True)
class RowDetail:
    """A row has an answer for each target and, with one target, some classes' intervals."""

    answers: tuple[Answer, ...]
    intervals: dict[int, Interval]
    note: str
    settings: Settings


def row_details(
    predictions: Predictions,
    settings: Settings,
    rows: Ints,
    focus: int | None,
    job: Job = UNWATCHED,
) -> list[RowDetail]:
    """Work out some rows, with intervals for the class in `focus` or each set's first members."""
    forecasts, decisions = predictions.forecasts, predictions.decide(settings, rows, job)
    answers = [_answers(f, d, rows) for f, d in zip(forecasts, decisions, strict=True)]
    intervals: list[dict[int, Interval]] = [{}] * len(rows)
    if len(forecasts) == 1:
        leading = [
            list(a.members[:MAX_INTERVALS]) if focus is None else [focus] for a in answers[0]
        ]
        intervals = _intervals(forecasts[0], settings, rows, leading, job)
    notes = map(_joined, zip(*(forecast.notes(rows) for forecast in forecasts), strict=True))
    by_row = zip(zip(*answers, strict=True), intervals, notes, strict=True)
    return [RowDetail(*parts, settings) for parts in by_row]


def _answers(forecast: Forecast, decision: Decision, rows: Ints) -> list[Answer]:
    standing = np.where(decision.sets, forecast.probabilities[rows], -1)
    standing[np.arange(len(rows)), decision.best_guess] = 2
    rankings = np.argsort(-standing, axis=1, kind="stable").tolist()
    ranks = [0] * len(rows) if decision.rank is None else (decision.rank + 1).tolist()
    return [
        Answer(tuple(ranking[:size]), rank)
        for ranking, size, rank in zip(rankings, decision.sizes.tolist(), ranks, strict=True)
    ]


def _intervals(
    forecast: Forecast, settings: Settings, rows: Ints, leading: list[list[int]], job: Job
) -> list[dict[int, Interval]]:
    wanted = np.zeros((len(rows), len(forecast.classes)), dtype=bool)
    wanted[np.repeat(np.arange(len(rows)), list(map(len, leading))), np.concatenate(leading)] = True
    lower, upper = forecast.intervals(settings, rows, wanted, job)
    bounds = np.stack([lower, forecast.probabilities[rows], upper], axis=2)
    return [
        dict(zip(members, map(tuple, own[members].tolist()), strict=True))
        for own, members in zip(bounds, leading, strict=True)
    ]


def _joined(notes: tuple[str, ...]) -> str:
    """Join the targets' notes on one row, so that each is said once."""
    return "; ".join(dict.fromkeys(part for note in notes for part in note.split("; ") if part))


class RowDetails(QObject):
    """This cache never holds the window up. `filled` says that `fill` is worth calling again.

    During a drag, a row keeps the detail of an earlier step until its turn comes.
    """

    filled = Signal()

    def __init__(
        self, predictions: Predictions, settings: Settings, focus: int | None, runner: TaskRunner
    ) -> None:
        super().__init__()
        self.predictions, self.settings, self._focus = predictions, settings, focus
        self.known: dict[int, RowDetail] = {}
        self._runner = runner
        self._batch = _FIRST_BATCH

    def use(self, settings: Settings) -> None:
        if not self.settings.differs_only_in_caution(settings):
            self.known = {}
            self._runner.cancel()
        self.settings = settings

    def fill(self, rows: list[int]) -> None:
        """Bring these rows up to date, at once or soon."""
        if len(self.known) > _MAX_KEPT:
            self.known = {row: self.known[row] for row in rows if row in self.known}
        waiting = [
            row
            for row in rows
            if row not in self.known or self.known[row].settings is not self.settings
        ]
        if waiting and all(f.is_instant(self.settings) for f in self.predictions.forecasts):
            self._fill_for_a_moment(waiting)
        elif waiting and not self._runner.busy:
            self._fill_on_a_worker(waiting)

    def _fill_for_a_moment(self, waiting: list[int]) -> None:
        # The sets are instant, but with many classes their intervals are not.
        deadline = time.perf_counter() + _SLICE_SECONDS / 2
        while waiting and (start := time.perf_counter()) < deadline:
            batch, waiting = waiting[: self._batch], waiting[self._batch :]
            details = row_details(self.predictions, self.settings, np.array(batch), self._focus)
            self.known.update(zip(batch, details, strict=True))
            fitting = int(len(batch) * _SLICE_SECONDS / (time.perf_counter() - start + 1e-6))
            self._batch = max(1, min(fitting, 4 * self._batch, 256))
        if waiting:
            QTimer.singleShot(0, self, self.filled.emit)

    def _fill_on_a_worker(self, rows: list[int]) -> None:
        predictions, settings, focus = self.predictions, self.settings, self._focus

        def arrive(details: list[RowDetail]) -> None:
            self.known.update(zip(rows, details, strict=True))
            self.filled.emit()

        self._runner.start(
            lambda job: row_details(predictions, settings, np.array(rows), focus, job.silent()),
            arrive,
        )
