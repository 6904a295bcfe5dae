"""The files that were predicted, what the user has decided of any rows, and which still wait."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from credal_engine.analysis.explaining.suspects import suspect_chances
from credal_engine.core.arrays import MISSING, Bools, Ints
from credal_engine.data.review import Review, Verdict
from credal_engine.data.table import Table
from credal_engine.predicting.predictions import Predictions
from credal_gui.state.deciding import Outcome

LABEL_NEXT, SUSPECTS = "What to label next", "Suspect labels"
_Key = Path | Table | None
"""A key is the same for every reading of a file. None stands for the open data."""


class Desk(QObject):
    """The desk's `version` grows with each change to keep. Its `own` table is the open data."""

    changed = Signal()
    waiting_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.version = 0
        self.trains = False
        """This says whether training takes the decisions in."""
        self._files: dict[_Key, Table] = {}
        self._reviews: dict[_Key, Review] = {}

    @property
    def files(self) -> tuple[Table, ...]:
        return tuple(self._files.values())

    @property
    def has_decisions(self) -> bool:
        return any(review.verdicts or review.strays for review in self._reviews.values())

    @property
    def waiting_notes(self) -> list[str]:
        return [note for review in self._reviews.values() for note in review.notes]

    def dismiss_waiting(self) -> None:
        """Give up the decisions that wait for a row."""
        self._reviews = {key: replace(each, strays=()) for key, each in self._reviews.items()}
        self._touch()

    def start_over(
        self, own: Table | None = None, files: Iterable[Table] = (), reviews: Iterable[Review] = ()
    ) -> None:
        self._files = {_key(table): table for table in files}
        self._reviews = {_key(each.table, each.table is own): each for each in reviews}
        self.trains = False

    def add_file(self, table: Table) -> None:
        """Add a file in place of any earlier reading of it, whose decisions it inherits."""
        if self._files.get(_key(table)) is not table:
            self._files[_key(table)] = table
            self._touch()

    def remove_file(self, table: Table) -> None:
        self._files.pop(_key(table), None)
        self._reviews.pop(_key(table), None)
        self._touch()

    def review_of(self, table: Table, own: bool, ids: tuple[str, ...]) -> Review:
        earlier = self._reviews.get(_key(table, own)) or Review(table, ids)
        # What identified the rows counts even where this reading does not take it for that.
        ids = ids if earlier.table is table else (*ids, *earlier.ids)
        review = self._reviews[_key(table, own)] = replace(earlier, ids=ids).moved_to(table)
        if review.strays != earlier.strays:
            self.waiting_changed.emit()
        return review

    def keep(self, review: Review, own: bool) -> None:
        self._reviews[_key(review.table, own)] = review
        self._touch()

    def take_in(self, other: Review) -> bool:
        """Join another review to that of its table, and say whether the table is still here."""
        for key, own in self._reviews.items():
            if own.table is other.table:
                self.keep(own.joined(other), key is None)
                return True
        return False

    def review_in(self, table: Table) -> Review | None:
        return next((each for each in self._reviews.values() if each.table is table), None)

    def snapshot(self, own: Table | None) -> Callable[[], tuple[Review, ...]]:
        """Make a task that finds the present reviews' rows in the latest tables."""
        latest = {**self._files, None: own}
        pairs = [(each, latest.get(key)) for key, each in self._reviews.items() if each.everything]
        return lambda: tuple(each if to is None else each.moved_to(to) for each, to in pairs)

    def _touch(self) -> None:
        self.version += 1
        self.changed.emit()


def _key(table: Table, own: bool = False) -> _Key:
    return None if own else table.source.resolve() if table.source else table.as_read


@dataclass(frozen=True, eq=False)
class ReviewQueue:
    """A queue works through the `rows` that are shown, in their order.

    A row asks for its undecided targets or, on the list of that `title`, for those whose label is
    missing or suspect. A row that has none such asks for all.
    """

    predictions: Predictions
    outcome: Outcome | None
    review: Review
    rows: Ints
    title: str

    @property
    def targets(self) -> list[str]:
        return [forecast.target.name for forecast in self.predictions.forecasts]

    def open_targets(self, row: int) -> list[int]:
        asked = np.flatnonzero(self._asked(np.array([row]))[:, 0]).tolist()
        verdict = self.review.verdicts.get(row)
        return [k for k in asked if not (verdict and self._answers(verdict, self.targets[k]))]

    def waiting(self) -> Bools:
        """Mark those of the `rows` that still lack a decision."""
        verdicts = self.review.verdicts
        seen = np.fromiter(verdicts, np.intp, len(verdicts))
        given = [[self._answers(each, name) for each in verdicts.values()] for name in self.targets]
        waiting = np.ones(len(self.review.table), dtype=bool)
        waiting[seen] = (self._asked(seen) & ~np.array(given, dtype=bool)).any(axis=0)
        return waiting.take(self.rows)

    def next_place(self, start: int) -> int | None:
        """Find the place of the first waiting row from `start` on, or else from the top."""
        waiting = self.waiting()
        for first in (start, 0):
            if waiting[first:].any():
                return first + int(waiting[first:].argmax())
        return None

    def _answers(self, verdict: Verdict, target: str) -> bool:
        """A suspect label is not settled by a decision that was made for another purpose."""
        return verdict.class_for(target) != "" and (
            self.title != SUSPECTS or bool(verdict.disputed)
        )

    def _asked(self, rows: Ints) -> Bools:
        """Mark the targets that each of some rows asks for, as targets × rows."""
        forecasts = self.predictions.forecasts
        if self.title == SUSPECTS:
            asked = np.isfinite([suspect_chances(each, rows) for each in forecasts])
        elif self.title or self.outcome is None:
            asked = np.array([each.truth[rows] == MISSING for each in forecasts])
        else:
            asked = np.array([each.sizes[rows] > 1 for each in self.outcome.decisions])
        return np.asarray(asked | ~asked.any(axis=0))
