"""The known labels that a model finds least plausible."""

import numpy as np

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.predictions import Predictions


def suspect_labels(predictions: Predictions) -> Ints:
    """Give the rows whose label is not the likeliest class, with the least likely label first.

    With several targets, a row goes by the least likely of its suspect labels.
    """
    chances = np.min([suspect_chances(each) for each in predictions.forecasts], axis=0)
    rows = np.flatnonzero(np.isfinite(chances))
    return rows[np.argsort(chances[rows], kind="stable")]


def suspect_chances(forecast: Forecast, rows: Ints | slice = slice(None)) -> Floats:
    """Give the probability of each row's label where that is suspect, and infinity elsewhere."""
    truth, probabilities = forecast.truth[rows], _as_trained(forecast)[rows]
    known = (truth != MISSING) & (truth < len(forecast.classes))
    own = probabilities[np.arange(len(truth)), np.where(known, truth, 0)]
    return np.where(known & (own < probabilities.max(axis=1)), own, np.inf)


def _as_trained(forecast: Forecast) -> Floats:
    """A prevalence speaks of other rows, and would cast doubt on every label of a rare class."""
    if not any(fold.prevalence for fold in forecast.folds):
        return forecast.probabilities
    probabilities = np.empty_like(forecast.probabilities)
    for fold in forecast.folds:
        probabilities[fold.source] = fold.widen(fold.beliefs.probabilities)
    return probabilities
