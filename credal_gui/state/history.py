"""The latest runs, each with the caution and rule that it last had."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from credal_engine.analysis.evaluation.comparison import run_names
from credal_engine.analysis.evaluation.validation import Run
from credal_gui.state.results import Results

MAX_RUNS = 30
MAX_PROBABILITIES = 20_000_000
"""Over all runs' rows, classes and repeats. The latest and the pinned are kept beyond both."""


class History:
    """Oldest first. A run is known by its trained models, which outlast changes of caution."""

    def __init__(self, entries: Iterable[Results] = ()) -> None:
        self.entries = list(entries)

    @property
    def runs(self) -> tuple[Run, ...]:
        return tuple(entry.run for entry in self.entries if entry.run)

    def add(self, results: Results) -> list[str]:
        """Gives the names of any of the user's own runs that had to make room.

        A run takes the place of one that it merely repeats, and of one that started by itself.
        """
        if results.run is None or self.place(results) is not None:
            return []
        entry = _without_file(results)
        for twin in (each for each in self.entries if _repeats(results, each)):
            entry = replace(_marked_like(entry, twin), automatic=entry.automatic and twin.automatic)
        kept = [each for each in self.entries if not (each.automatic or _repeats(results, each))]
        self.entries = [*kept, entry]
        dropped = []
        while not entry.automatic and self._is_full():
            spare = [place for place, run in enumerate(self.runs[:-1]) if not run.pinned]
            if not spare:
                break
            dropped.append(self.runs[spare[0]].name or run_names(self.runs)[spare[0]])
            del self.entries[spare[0]]
        return dropped

    def update(self, results: Results) -> None:
        if (place := self.place(results)) is not None:
            self.entries[place] = _marked_like(_without_file(results), self.entries[place])

    def mark(self, place: int, **marks: Any) -> None:
        """To name or pin a run is to make it one's own."""
        run = replace(self.runs[place], **marks)
        self.entries[place] = replace(self.entries[place], run=run, automatic=False)

    def place(self, results: Results) -> int | None:
        joints = (entry.predictor.models for entry in self.entries)
        return next(
            (n for n, joint in enumerate(joints) if joint is results.predictor.models), None
        )

    def _is_full(self) -> bool:
        return len(self.entries) > MAX_RUNS or sum(map(_size, self.runs)) > MAX_PROBABILITIES


def _without_file(results: Results) -> Results:
    return replace(results, predicted=None, shows_file=False) if results.predicted else results


def _marked_like(results: Results, other: Results) -> Results:
    run, marked = results.run, other.run
    if run and marked and (run.name, run.pinned) != (marked.name, marked.pinned):
        run = replace(run, name=marked.name, pinned=marked.pinned)
    return replace(results, run=run, automatic=other.automatic and results.automatic)


def _repeats(later: Results, earlier: Results) -> bool:
    return (
        later.run is not None
        and earlier.run is not None
        and earlier.learned_from(later.run.dataset)
        and earlier.run.dataset.decided == later.run.dataset.decided
        and earlier.followed(later.run.plan)
        and later.settings.redo_from(earlier.settings) is None
    )


def _size(run: Run) -> int:
    return sum(f.probabilities.size for repeat in run.repeats for f in repeat.forecasts)
