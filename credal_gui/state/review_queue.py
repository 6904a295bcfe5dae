"""Working through the rows shown: which are still open, and what each key does to them."""

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import MISSING, Bools, Ints
from credal_engine.data.review import Review
from credal_engine.predicting.predictions import Predictions
from credal_gui.state.deciding import Outcome


@dataclass(frozen=True, eq=False)
class ReviewQueue:
    """`rows` are those shown, in their order.

    A row asks for its undecided targets or, when `labelling`, for those without a label. A row
    that has none such asks for all.
    """

    predictions: Predictions
    outcome: Outcome | None
    review: Review
    rows: Ints
    labelling: bool

    @property
    def targets(self) -> list[str]:
        return [forecast.target.name for forecast in self.predictions.forecasts]

    def open_targets(self, row: int) -> list[int]:
        asked = np.flatnonzero(self._asked(np.array([row]))[:, 0]).tolist()
        return [k for k in asked if not self.review.decision(row, self.targets[k])]

    def waiting(self) -> Bools:
        """For each of `rows`, whether it still lacks a decision."""
        verdicts = self.review.verdicts
        seen = np.fromiter(verdicts, np.intp, len(verdicts))
        given = [
            [each.class_for(name) != "" for each in verdicts.values()] for name in self.targets
        ]
        waiting = np.ones(len(self.review.table), dtype=bool)
        waiting[seen] = (self._asked(seen) & ~np.array(given, dtype=bool)).any(axis=0)
        return waiting.take(self.rows)

    def next_place(self, start: int) -> int | None:
        """The first waiting row's place from `start` on, and then from the top."""
        waiting = self.waiting()
        for first in (start, 0):
            if waiting[first:].any():
                return first + int(waiting[first:].argmax())
        return None

    def _asked(self, rows: Ints) -> Bools:
        """Targets × rows."""
        if self.labelling or self.outcome is None:
            asked = np.array([each.truth[rows] == MISSING for each in self.predictions.forecasts])
        else:
            asked = np.array([each.sizes[rows] > 1 for each in self.outcome.decisions])
        return np.asarray(asked | ~asked.any(axis=0))
