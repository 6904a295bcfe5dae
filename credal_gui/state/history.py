"""The latest runs, each with the caution and rule that it last had."""

from collections.abc import Iterable
from dataclasses import replace

from credal_engine.evaluation.validation import Run
from credal_gui.state.results import Results

MAX_RUNS = 12
MAX_PROBABILITIES = 20_000_000
"""Over all runs' rows, classes and repeats. The latest run is kept whatever its size."""


class History:
    """Oldest first. A run is known by its trained models, which outlast changes of caution."""

    def __init__(self, entries: Iterable[Results] = ()) -> None:
        self.entries = list(entries)

    @property
    def runs(self) -> tuple[Run, ...]:
        return tuple(entry.run for entry in self.entries if entry.run)

    def add(self, results: Results) -> None:
        """A run takes the place of one that it merely repeats."""
        if results.run is None or self.place(results) is not None:
            return
        kept = [entry for entry in self.entries if not _repeats(results, entry)]
        self.entries = [*kept, _without_file(results)][-MAX_RUNS:]
        while len(self.entries) > 1 and sum(map(_size, self.runs)) > MAX_PROBABILITIES:
            del self.entries[0]

    def update(self, results: Results) -> None:
        if (place := self.place(results)) is not None:
            self.entries[place] = _without_file(results)

    def place(self, results: Results) -> int | None:
        joints = (entry.predictor.joint for entry in self.entries)
        return next((n for n, joint in enumerate(joints) if joint is results.predictor.joint), None)


def _without_file(results: Results) -> Results:
    return replace(results, predicted=None, shows_file=False) if results.predicted else results


def _repeats(later: Results, earlier: Results) -> bool:
    return (
        later.run is not None
        and earlier.learned_from(later.run.dataset)
        and earlier.followed(later.run.plan)
        and later.settings.redo_from(earlier.settings) is None
    )


def _size(run: Run) -> int:
    return sum(f.probabilities.size for repeat in run.repeats for f in repeat.forecasts)
