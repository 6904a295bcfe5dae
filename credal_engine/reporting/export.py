"""Set-valued predictions beside the input's own columns."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.prediction.forecast import Forecast
from credal_engine.prediction.predictions import Predictions
from credal_engine.settings.summary import summary
from credal_engine.settings.values import Settings
from credal_engine.tables.io.writing import write_table
from credal_engine.tables.text import set_labels

_CHUNK_CELLS = 400_000


def export_predictions(
    predictions: Predictions, settings: Settings, path: str | Path, job: Job = UNWATCHED
) -> None:
    """Write in the format that the suffix names. A failure leaves the old file."""
    frames = export_frames(predictions, settings, job.part(0, 1, "Exporting"))
    write_table(path, frames, settings=settings_sheet(predictions, settings), job=job)


def settings_sheet(predictions: Predictions, settings: Settings) -> dict[str, str]:
    sheet = {
        "Data": predictions.table.name,
        "Target": ", ".join(forecast.target.name for forecast in predictions.forecasts),
        "Rows": predictions.description,
        **summary(settings),
    }
    if approximations := predictions.approximations(settings):
        sheet["Approximation"] = " ".join(approximations)
    return sheet


def export_frames(
    predictions: Predictions, settings: Settings, job: Job = UNWATCHED
) -> Iterator[pd.DataFrame]:
    size, forecasts = len(predictions.table), predictions.forecasts
    step = 1 + _CHUNK_CELLS // sum(5 * len(forecast.classes) for forecast in forecasts)
    for start in range(0, max(size, 1), step):
        rows = np.arange(start, min(start + step, size))
        share = job.part(start / max(size, 1), (start + len(rows)) / max(size, 1))
        share.report(0)
        added: dict[str, Any] = {}
        for forecast in forecasts:
            prefix = f"{forecast.target.name}:" if len(forecasts) > 1 else ""
            columns = _added_columns(forecast, settings, rows, share)
            added.update({prefix + name: values for name, values in columns.items()})
        cells = predictions.table.cells.iloc[start : start + step].reset_index(drop=True)
        cells.columns = pd.Index(_input_names(predictions.table.names, set(added)))
        yield pd.concat([cells, pd.DataFrame(added)], axis=1)


def _input_names(names: tuple[str, ...], added: set[str]) -> list[str]:
    """An input column named like an added one gives way, so that scripts find the results."""
    taken, kept = added | set(names), []
    for name in names:
        if name in added:
            while name in taken:
                name += " (input)"
            taken.add(name)
        kept.append(name)
    return kept


def _added_columns(forecast: Forecast, settings: Settings, rows: Ints, job: Job) -> dict[str, Any]:
    classes = forecast.classes
    decision = forecast.decide(settings, rows, job.silent())
    lower, upper = forecast.intervals(settings, rows, job=job)
    distinct, which = np.unique(decision.sets, axis=0, return_inverse=True)
    labels = set_labels(classes)
    joined = np.array(["|".join(compress(labels, each)) for each in distinct], dtype=object)
    notes = forecast.notes(rows)
    if approximation := forecast.approximation(settings):
        label = approximation.partition(":")[0].lower()
        notes = ["; ".join(filter(None, (note, label))) for note in notes]
    columns: dict[str, Any] = {
        "prediction": joined[which.ravel()],
        "set_size": decision.sizes,
        "best_guess": np.array(classes, dtype=object)[decision.best_guess],
        "notes": np.array(notes, dtype=object),
    }
    if decision.own_guess is not None:
        columns["handed_over"] = (decision.sizes > 1).astype(np.int8)
    if decision.rank is not None:
        columns["rank"] = np.where(decision.rank < 0, np.nan, decision.rank + 1)
    if forecast.evidence is not None:
        columns["evidence"] = forecast.evidence[rows]
    per_class: dict[str, Array] = {
        "in_set": decision.sets.astype(np.int8),
        "probability": forecast.probabilities[rows],
        "lower": lower,
        "upper": upper,
    }
    if forecast.plausibility is not None:
        under_costs = forecast.plausibility_under(settings, job.silent())
        plausibility = forecast.plausibility if under_costs is None else under_costs
        per_class["plausibility"] = plausibility[rows]
    for position, label in enumerate(classes):
        columns.update({f"{name}:{label}": part[:, position] for name, part in per_class.items()})
    return columns
