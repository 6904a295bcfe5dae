"""Which columns a model leans on: how much worse it predicts once a column is shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.measures.decisions import surprises
from credal_engine.predicting.predictions import Predictions

MOST_COLUMNS = 200
LEAST_PROBABILITY = 1e-4
"""Otherwise one row to which a forest gives no chance would outweigh hundreds of others."""
_losses = partial(surprises, least=LEAST_PROBABILITY)
_MOST_SHUFFLES = 5
_TRIES_PER_COLUMN = (100, 3000)
_MOST_TRIES, _MOST_CELLS, _CELLS_AT_ONCE = 100_000, 40_000_000, 4_000_000


@dataclass(frozen=True)
class ColumnImportance:
    """The rise in log loss, in nats for each row, and its standard error over the rows."""

    name: str
    importance: float
    error: float

    @property
    def is_clear(self) -> bool:
        return self.importance > max(2 * self.error, 1e-6)


@dataclass(frozen=True)
class Importance:
    """Greatest first. `notes` label any sampling."""

    columns: tuple[ColumnImportance, ...]
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"columns": [dict(vars(each)) for each in self.columns], "notes": list(self.notes)}


def column_importance(
    predictions: Predictions, settings: Settings, job: Job = UNWATCHED, *, target: str | None = None
) -> Importance:
    """Each tested row is predicted again by its own model. Several targets are averaged."""
    forecasts = [f for f in predictions.forecasts_of(target) if f.scored.any()]
    if not forecasts:
        raise InputError(f"{predictions.table.name}: has no labels to measure importance against")
    shuffler = _Shuffler(forecasts, settings)
    variables = forecasts[0].rows.variables
    kept, start = np.arange(len(variables)), 0.0
    while len(kept) > MOST_COLUMNS:
        blocks, end = np.array_split(kept, MOST_COLUMNS), (1 + 2 * start) / 3
        rises, _ = shuffler.rises(blocks, job.part(start, end, "Looking for columns that matter"))
        best = np.concatenate([blocks[b] for b in np.argsort(-rises, kind="stable")])
        kept, start = np.sort(best[: max(len(kept) // 5, MOST_COLUMNS)]), end
    rises, errors = shuffler.rises(list(kept[:, None]), job.part(start, 1, "Shuffling columns"))
    columns = tuple(
        ColumnImportance(variables[kept[k]].name, float(rises[k]), float(errors[k]))
        for k in np.argsort(-rises, kind="stable")
    )
    notes = []
    if len(shuffler.sample) < shuffler.tested:
        sample = f"{len(shuffler.sample):,} of the {shuffler.tested:,} tested rows"
        notes.append(f"Importance is approximate: from a random sample of {sample}.")
    if len(kept) < len(variables):
        notes.append(
            f"Of {len(variables):,} columns, only the {len(kept)} that mattered most "
            "when shuffled in blocks are measured one by one."
        )
    return Importance(columns, tuple(notes))


class _Shuffler:
    """A sample of the tested rows, and for each shuffle the rows that lend them a value."""

    def __init__(self, forecasts: Sequence[Forecast], settings: Settings) -> None:
        self._forecasts, self._options, self._rows = forecasts, settings.options, forecasts[0].rows
        random, width = np.random.default_rng(0), len(self._rows.variables)
        asked = min(width, MOST_COLUMNS) * len(forecasts)
        tries = int(np.clip(min(_MOST_TRIES, _MOST_CELLS // width) // asked, *_TRIES_PER_COLUMN))
        tested = np.flatnonzero(np.any([each.scored for each in forecasts], axis=0))
        self.tested, size = len(tested), min(len(tested), tries)
        self.sample: Ints = np.sort(random.choice(tested, size, replace=False))
        shuffles, weights = (
            min(tries // size, _MOST_SHUFFLES),
            forecasts[0].row_weights[self.sample],
        )
        self._shares = weights / weights.sum()
        if forecasts[0].weights is None:
            self._donors = np.array([random.permutation(self.sample) for _ in range(shuffles)])
        else:
            self._donors = random.choice(self.sample, (shuffles, size), p=self._shares)

    def rises(self, blocks: Sequence[Ints], job: Job) -> tuple[Floats, Floats]:
        """For each block of columns, shuffled together: the mean rise and its standard error."""
        rises, counts = np.zeros((len(blocks), len(self.sample))), np.zeros(len(self.sample))
        folds = [(forecast, fold) for forecast in self._forecasts for fold in forecast.folds]
        for number, (forecast, fold) in enumerate(folds):
            own = np.flatnonzero(np.isin(self.sample, fold.source) & forecast.scored[self.sample])
            if len(own):
                step = job.step(number, len(folds))
                rises[:, own] += self._fold_rises(forecast, fold, own, blocks, step)
                counts[own] += 1
        rises /= counts
        means = rises @ self._shares
        return means, np.sqrt((rises - means[:, None]) ** 2 @ self._shares**2)

    def _fold_rises(
        self, forecast: Forecast, fold: Fold, own: Ints, blocks: Sequence[Ints], job: Job
    ) -> Floats:
        rows, donors = self.sample[own], self._donors[:, own].ravel()
        truth, shuffles = forecast.truth[rows], len(self._donors)
        at_once = max(_CELLS_AT_ONCE // (len(donors) * len(self._rows.variables)), 1)
        losses = []
        for start in range(0, len(blocks), at_once):
            job.report(start / len(blocks))
            batch = blocks[start : start + at_once]
            cases = self._shuffled(np.tile(rows, shuffles), donors, batch)
            beliefs = fold.model.ask(cases, self._options, job.silent())
            each = _losses(fold.in_use(beliefs.probabilities), np.resize(truth, len(cases)))
            losses.append(each.reshape(len(batch), shuffles, len(rows)).mean(axis=1))
        return np.asarray(np.concatenate(losses) - _losses(forecast.probabilities[rows], truth))

    def _shuffled(self, rows: Ints, donors: Ints, blocks: Sequence[Ints]) -> Rows:
        """A copy of the rows for each block, with the donors' values in that block's columns."""
        values = [np.tile(column[rows], len(blocks)) for column in self._rows.values]
        for place, block in enumerate(blocks):
            copy = slice(place * len(rows), (place + 1) * len(rows))
            for column in block.tolist():
                values[column][copy] = self._rows.values[column][donors]
        return Rows(self._rows.variables, tuple(values), len(rows) * len(blocks))
