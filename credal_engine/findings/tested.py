"""What the checks of a run look at: a bounded sample of one target's tested rows, decided."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.findings.labelled import at_most
from credal_engine.measures.complete import baseline_answers
from credal_engine.prediction.decision import Decision
from credal_engine.prediction.forecast import Forecast
from credal_engine.prediction.predictions import Predictions
from credal_engine.settings.values import Settings

_MOST_ROWS, _MOST_SLOW_ROWS, _MOST_CELLS = 50_000, 5_000, 1_000_000


@dataclass(frozen=True, eq=False)
class Tested:
    """Rows of classes that the model knows. `weights` says how many cases each stands for."""

    target: str
    classes: tuple[str, ...]
    settings: Settings
    truth: Ints
    weights: Floats
    probabilities: Floats
    decision: Decision
    baseline: Ints | None
    is_sample: bool

    @classmethod
    def of(cls, predictions: Predictions, target: int, settings: Settings, job: Job) -> Tested:
        forecast = predictions.forecasts[target]
        classes = forecast.classes
        scored = np.flatnonzero(forecast.scored & (forecast.truth < len(classes)))
        most = _MOST_ROWS if forecast.is_instant(settings) else _MOST_SLOW_ROWS
        rows = at_most(scored, min(most, _MOST_CELLS // len(classes)))
        baseline = baseline_answers(forecast, target)
        return cls(
            forecast.target.name,
            classes,
            settings,
            forecast.truth[rows],
            weights_of(forecast, rows),
            forecast.probabilities[rows],
            forecast.decide(settings, rows, job),
            None if baseline is None else baseline[rows],
            len(rows) < len(scored),
        )

    def share(self, value: float) -> str:
        return f"{'about ' if self.is_sample else ''}{value:.0%}"


def weights_of(forecast: Forecast, rows: Ints) -> Floats:
    return np.ones(len(rows)) if forecast.weights is None else forecast.weights[rows]


def mean_gain(gains: Floats, weights: Floats) -> tuple[float, float]:
    """The mean of the rows' paired differences, and its standard error."""
    mean = float(np.average(gains, weights=weights))
    spread = float(np.average((gains - mean) ** 2, weights=weights))
    return mean, float(np.sqrt(spread / max(weights.sum(), len(gains))))
