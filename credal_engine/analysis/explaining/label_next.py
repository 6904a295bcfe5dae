"""The unlabelled rows, ranked by how much of their doubt more labels would remove."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.core.atomic import check_not_an_input
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import for_chunks
from credal_engine.data.io.writing import write_table
from credal_engine.data.table import unique_names
from credal_engine.data.text import set_labels
from credal_engine.models.settings.summary import summary
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import Fold
from credal_engine.predicting.predictions import Predictions

_CHUNK_ROWS = 10_000
WIDTH = "the width of the probability intervals"


@dataclass(frozen=True, eq=False)
class LabelQueue:
    """Every array, and each target's decision, runs in the order of `rows`: best first."""

    predictions: Predictions
    settings: Settings
    rows: Ints
    lack_of_data: Floats
    overlap: Floats
    decisions: tuple[Decision, ...]
    method: str

    def __len__(self) -> int:
        return len(self.rows)

    def answer(self, target: int, place: int) -> list[str]:
        classes = self.predictions.forecasts[target].classes
        return list(compress(classes, self.decisions[target].sets[place]))

    def frames(self) -> Iterator[pd.DataFrame]:
        """The ranking, then the table's own columns. Rows count from 1."""
        table, forecasts = self.predictions.table, self.predictions.forecasts
        for start in range(0, len(self), _CHUNK_ROWS):
            places = np.arange(start, min(start + _CHUNK_ROWS, len(self)))
            added: dict[str, Any] = {
                "rank": places + 1,
                "row": self.rows[places] + 1,
                "lack_of_data": self.lack_of_data[places],
                "overlap": self.overlap[places],
            }
            for k, forecast in enumerate(forecasts):
                prefix = f"{forecast.target.name}:" if len(forecasts) > 1 else ""
                labels, sets = set_labels(forecast.classes), self.decisions[k].sets[places]
                added[f"{prefix}prediction"] = ["|".join(compress(labels, each)) for each in sets]
            cells = table.cells.iloc[self.rows[places]].reset_index(drop=True)
            frame = pd.concat([pd.DataFrame(added), cells], axis=1)
            frame.columns = pd.Index(unique_names([*added, *table.names])[0])
            yield frame

    def export(self, path: str | Path, job: Job = UNWATCHED) -> None:
        if source := self.predictions.table.source:
            check_not_an_input(path, [source])
        sheet = {"Data": self.predictions.table.name, "Ranked by": self.method}
        sheet |= summary(self.settings, self.predictions.rows.targets)
        write_table(path, self.frames(), settings=sheet, job=job)


def label_queue(predictions: Predictions, settings: Settings, job: Job = UNWATCHED) -> LabelQueue:
    """With several targets, a row's degrees are the means over the targets that it lacks."""
    forecasts = predictions.forecasts
    lacking = np.array([forecast.truth == MISSING for forecast in forecasts])
    rows = np.flatnonzero(lacking.any(axis=0))
    if not len(rows):
        raise InputError(f"{predictions.table.name}: has no unlabelled row to rank")
    sums, methods = np.zeros((lacking.shape[1], 2)), []
    folds = [(k, fold) for k, forecast in enumerate(forecasts) for fold in forecast.folds]
    measuring = job.part(0, 0.8, "Ranking")
    for done, (k, fold) in enumerate(folds):
        if len(places := np.flatnonzero(lacking[k, fold.source])):
            step = measuring.step(done, len(folds))
            degrees, method = split_doubt(fold, places, settings, step)
            sums[fold.source[places]] += degrees
            methods.append(method)
    lack, overlap = (sums[rows] / lacking[:, rows].sum(axis=0)[:, None]).round(8).T
    swayed = np.any([each.swayed[rows] for each in forecasts], axis=0)
    lack[swayed], overlap[swayed] = 1, 0
    order = np.argsort(-lack, kind="stable")
    decisions = predictions.decide(settings, rows[order], job.part(0.8, 1))
    method = " and ".join(dict.fromkeys(methods))
    return LabelQueue(
        predictions, settings, rows[order], lack[order], overlap[order], decisions, method
    )


def split_doubt(fold: Fold, places: Ints, settings: Settings, job: Job) -> tuple[Floats, str]:
    """Give each row's lack of data and overlap of the classes, from 0 to 1, and the method."""
    beliefs = fold.beliefs
    degrees = np.zeros((len(places), 2))
    if beliefs.probabilities.shape[1] < 2:
        raise InputError("this model has seen only one class, so it doubts no row")
    if not beliefs.doubt_method:
        return _by_width(fold, places, fold.settled(settings), job)

    def work(chunk: slice) -> None:
        degrees[chunk] = beliefs.doubt(places[chunk])

    for_chunks(len(places), min(beliefs.chunk_rows, 2048), work, job)
    return degrees, beliefs.doubt_method


def _by_width(fold: Fold, places: Ints, settings: Settings, job: Job) -> tuple[Floats, str]:
    """The widest interval, and twice the probability that the runner-up is sure to have."""
    lower, upper = fold.intervals(places, settings, None, job)
    widths = (upper - lower).max(axis=1)
    undefined = fold.beliefs.undefined
    defined = widths if undefined is None else widths[~undefined[places]]
    if not settings.is_credal or (len(defined) and defined.max() < 1e-12):
        # The slider or a goal may have left no caution at all, which says nothing of the data.
        caution = settings.family.caution(settings)
        if caution and settings[caution.name] != (usual := caution.default_for(settings)):
            return _by_width(fold, places, settings.replace(**{caution.name: usual}), job)
        raise InputError(
            "this model gives single probabilities, so it cannot tell lack of data from overlap; "
            "use a cautious estimator, a tree or a forest"
        )
    return np.column_stack([widths, 2 * np.sort(lower, axis=1)[:, -2]]), WIDTH
