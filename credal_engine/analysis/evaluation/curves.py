"""The measures at every step of the caution slider, with no retraining."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.goals.ladder import caution_grid
from credal_engine.predicting.measures.decisions import pooled_measures
from credal_engine.predicting.predictions import Predictions

CURVE_MEASURES = ("determinacy", "single_accuracy", "coverage", "u65", "u80")
JOINT_CURVE_MEASURES = ("abstention_rate", "error_on_decided", "hamming_loss", "subset_accuracy")
FLAT_COST = "With no price for a review, an undecided row costs what its best guess does."

_MOST_ROWS = 10_000
_MOST_SLOW_ROWS = 1_000
_FEW_CLASSES = 5


@dataclass(frozen=True, eq=False)
class Curves:
    """`measures` has one entry for each of `values`, which run from least to most cautious."""

    caution: Setting
    values: Floats
    measures: tuple[Mapping[str, Any], ...]
    note: str = ""
    """Says so if the figures come from a sample of the rows."""

    def series(self, name: str, target: str | None = None) -> Floats:
        return series(self.measures, name, target)


def series(measures: Sequence[Mapping[str, Any]], name: str, target: str | None = None) -> Floats:
    """One measure of each entry, NaN where undefined. `target` picks one of several targets."""
    own = measures if target is None else [each["targets"][target] for each in measures]
    return np.array([each[name] for each in own], dtype=np.float64)


def caution_curves(
    repeats: Sequence[Predictions], settings: Settings, job: Job = UNWATCHED
) -> Curves | None:
    """None where the settings have no caution value."""
    if (caution := settings.caution) is None:
        return None
    manual, note = settings.replace(tune="none", undecided="keep"), ""
    job = job.part(0, 1, "Drawing the curves")
    most = _most_rows(repeats, manual, job)
    if most is not None and len(repeats[0].forecasts[0]) > most:
        scored = len(scored_rows(repeats[0]))
        repeats = [_sample(each, most, seed, manual, job) for seed, each in enumerate(repeats)]
        if most < scored:
            note = f"Approximate: from a random sample of {most:,} of the {scored:,} tested rows."
    values = caution_grid(caution)
    measures = []
    for step, value in enumerate(values):
        job.report(step / len(values))
        measures.append(
            pooled_measures(repeats, manual.replace(**{caution.name: value}), job.silent())
        )
    return Curves(caution, values, tuple(measures), note)


def scored_rows(predictions: Predictions) -> Ints:
    """The rows that count for at least one target."""
    return np.flatnonzero(np.any([each.scored for each in predictions.forecasts], axis=0))


def _most_rows(repeats: Sequence[Predictions], settings: Settings, job: Job) -> int | None:
    """For each repeat. None where stored plausibilities make all rows affordable."""
    forecasts = repeats[0].forecasts
    if all(each.plausibility_under(settings, job.silent()) is not None for each in forecasts):
        return None
    classes = max(len(each.classes) for each in forecasts)
    slow = classes > _FEW_CLASSES or settings["rule"] == "e-admissibility"
    return max(_MOST_SLOW_ROWS, (_MOST_SLOW_ROWS if slow else _MOST_ROWS) // len(repeats))


def _sample(
    predictions: Predictions, size: int, seed: int, settings: Settings, job: Job
) -> Predictions:
    rows = np.sort(np.random.default_rng(seed).permutation(scored_rows(predictions))[:size])
    folds = [
        tuple(each.unasked(np.flatnonzero(np.isin(rows, each.source))) for each in own)
        for own in predictions.folds
    ]
    return Predictions.make(
        predictions.table, "", predictions.rows.take(rows), folds, settings, job.silent()
    )
