"""Sets, intervals and notes, worked out only for the rows that someone looks at."""

import time
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from credal_engine.core.arrays import Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.prediction.forecast import Forecast
from credal_engine.settings.values import Settings
from credal_gui.state.carrying import differ_only_in_caution
from credal_gui.tasks import TaskRunner

MAX_INTERVALS = 4
_SLICE_SECONDS = 0.02
_FIRST_BATCH = 2
_MAX_KEPT = 5_000


@dataclass(frozen=True)
class RowDetail:
    """`members` is the set, best guess first. The first few have (lower, estimate, upper)."""

    members: tuple[int, ...]
    intervals: tuple[tuple[float, float, float], ...]
    note: str
    settings: Settings


def row_details(
    forecast: Forecast, settings: Settings, rows: Ints, job: Job = UNWATCHED
) -> list[RowDetail]:
    decision = forecast.decide(settings, rows, job)
    probabilities = forecast.probabilities[rows]
    standing = np.where(decision.sets, probabilities, -1)
    standing[np.arange(len(rows)), decision.best_guess] = 2
    ranking = np.argsort(-standing, axis=1, kind="stable")
    wanted = decision.sets & (np.argsort(ranking, axis=1) < MAX_INTERVALS)
    lower, upper = forecast.intervals(settings, rows, wanted, job)
    bounds = np.stack([lower, probabilities, upper], axis=2)
    details = []
    for place, note in enumerate(forecast.notes(rows)):
        members = ranking[place, : decision.sizes[place]]
        intervals = tuple(map(tuple, bounds[place, members[:MAX_INTERVALS]].tolist()))
        details.append(RowDetail(tuple(members.tolist()), intervals, note, settings))
    return details


class RowDetails(QObject):
    """A cache that never holds the window up. `filled` says that `fill` is worth calling again.

    During a drag, a row keeps the detail of an earlier step until its turn comes.
    """

    filled = Signal()

    def __init__(self, forecast: Forecast, settings: Settings, runner: TaskRunner) -> None:
        super().__init__()
        self.forecast, self.settings = forecast, settings
        self.known: dict[int, RowDetail] = {}
        self._runner = runner
        self._batch = _FIRST_BATCH

    def use(self, settings: Settings) -> None:
        if not differ_only_in_caution(self.settings, settings):
            self.known = {}
            self._runner.cancel()
        self.settings = settings

    def sets(self, rows: list[int]) -> list[tuple[int, ...]]:
        return [self.known[row].members if row in self.known else () for row in rows]

    def fill(self, rows: list[int]) -> None:
        """Bring these rows up to date, at once or soon."""
        if len(self.known) > _MAX_KEPT:
            self.known = {row: self.known[row] for row in rows if row in self.known}
        waiting = [
            row
            for row in rows
            if row not in self.known or self.known[row].settings is not self.settings
        ]
        if waiting and self.forecast.is_instant(self.settings):
            self._fill_for_a_moment(waiting)
        elif waiting and not self._runner.busy:
            self._fill_on_a_worker(waiting)

    def _fill_for_a_moment(self, waiting: list[int]) -> None:
        # The sets are instant, but with many classes their intervals are not.
        deadline = time.perf_counter() + _SLICE_SECONDS / 2
        while waiting and (start := time.perf_counter()) < deadline:
            batch, waiting = waiting[: self._batch], waiting[self._batch :]
            details = row_details(self.forecast, self.settings, np.array(batch))
            self.known.update(zip(batch, details, strict=True))
            fitting = int(len(batch) * _SLICE_SECONDS / (time.perf_counter() - start + 1e-6))
            self._batch = max(1, min(fitting, 4 * self._batch, 256))
        if waiting:
            QTimer.singleShot(0, self, self.filled.emit)

    def _fill_on_a_worker(self, rows: list[int]) -> None:
        forecast, settings = self.forecast, self.settings

        def arrive(details: list[RowDetail]) -> None:
            self.known.update(zip(rows, details, strict=True))
            self.filled.emit()

        self._runner.start(
            lambda job: row_details(forecast, settings, np.array(rows), job.silent()), arrive
        )
