"""The files that were predicted, and what the user has decided about any table's rows."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from credal_engine.data.review import Review
from credal_engine.data.table import Table

_Key = Path | Table | None
"""The same for every reading of a file. None is the open data."""


class Desk(QObject):
    """`version` grows with each change that a project should keep. `own` means the open data."""

    changed = Signal()
    remarked = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.version = 0
        self.trains = False
        """Whether training takes the decisions in."""
        self._files: dict[_Key, Table] = {}
        self._reviews: dict[_Key, Review] = {}

    @property
    def files(self) -> tuple[Table, ...]:
        return tuple(self._files.values())

    @property
    def has_decisions(self) -> bool:
        return any(review.verdicts or review.strays for review in self._reviews.values())

    def start_over(
        self, own: Table | None = None, files: Iterable[Table] = (), reviews: Iterable[Review] = ()
    ) -> None:
        self._files = {_key(table): table for table in files}
        self._reviews = {_key(each.table, each.table is own): each for each in reviews}
        self.trains = False

    def add_file(self, table: Table) -> None:
        """It takes the place of an earlier reading, and inherits that one's decisions."""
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
            self.remarked.emit(" ".join(review.notes))
        return review

    def keep(self, review: Review, own: bool) -> None:
        self._reviews[_key(review.table, own)] = review
        self._touch()

    def snapshot(self, own: Table | None) -> Callable[[], tuple[Review, ...]]:
        """The reviews as they stand. A worker calls it, to find their rows in the latest tables."""
        latest = {**self._files, None: own}
        pairs = [(each, latest.get(key)) for key, each in self._reviews.items() if each.everything]
        return lambda: tuple(each if to is None else each.moved_to(to) for each, to in pairs)

    def _touch(self) -> None:
        self.version += 1
        self.changed.emit()


def _key(table: Table, own: bool = False) -> _Key:
    return None if own else table.source.resolve() if table.source else table
