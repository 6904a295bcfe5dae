"""Every measure: those of the sets, and those that a step of the slider need not wait for."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.measures.answers import accuracy, class_coverage
from credal_engine.measures.probabilities import auc, calibration_error, log_loss
from credal_engine.measures.sets import Measures
from credal_engine.measures.targets import Judged, judge, mean_cost, measures_of
from credal_engine.prediction.forecast import Forecast
from credal_engine.prediction.predictions import Predictions
from credal_engine.settings.values import Settings

_remembered: WeakKeyDictionary[Forecast, Measures] = WeakKeyDictionary()


def pooled_measures(
    repeats: Sequence[Predictions], settings: Settings, job: Job = UNWATCHED
) -> dict[str, Any]:
    return complete_measures(repeats, judge(repeats, settings, job), settings)


def complete_measures(
    repeats: Sequence[Predictions], judged: Sequence[Judged], settings: Settings
) -> dict[str, Any]:
    """`measures_of` the judged repeats, with the rest added for each target."""
    pooled = measures_of(judged, len(repeats))
    for position, each in enumerate(judged):
        own = pooled["targets"][each.target.name] if len(judged) > 1 else pooled
        fixed = [fixed_measures(predictions, position) for predictions in repeats]
        for name in fixed[0]:
            values = [value for one in fixed if (value := one[name]) is not None]
            own[name] = float(np.mean(values)) if values else None
        classes, truth = each.target.levels, each.truth[each.scored]
        covered, weights = each.decision.covers(each.truth), each.weights_of(each.scored)
        own.pop("cost", None)  # It is listed last.
        own["cost"] = mean_cost([each.priced(settings)])
        own["classes"] = class_coverage(covered[each.scored], truth, classes, weights)
        rows = np.bincount(truth, minlength=len(classes)).tolist()
        for counts, own_rows in zip(own["classes"].values(), rows, strict=True):
            if weights is not None:
                counts["cases"] = counts["rows"] / len(repeats)
            counts["rows"] = round(own_rows / len(repeats))
    return pooled


def fixed_measures(predictions: Predictions, target: int = 0) -> Measures:
    """The measures that no caution, rule or loss changes. They are worked out once."""
    forecast = predictions.forecasts[target]
    if (measures := _remembered.get(forecast)) is None:
        probabilities = forecast.probabilities[forecast.scored]
        truth = forecast.truth[forecast.scored]
        weights = None if forecast.weights is None else forecast.weights[forecast.scored]
        measures = _remembered[forecast] = {
            "baseline_accuracy": _baseline_accuracy(forecast, target, weights),
            "log_loss": log_loss(probabilities, truth, weights),
            "calibration_error": calibration_error(probabilities, truth, weights),
            "auc": auc(probabilities, truth, weights),
        }
    return measures


def _baseline_accuracy(forecast: Forecast, target: int, weights: Floats | None) -> float | None:
    if (answers := baseline_answers(forecast, target)) is None:
        return None
    return accuracy(answers[forecast.scored], forecast.truth[forecast.scored], weights)


def baseline_answers(forecast: Forecast, target: int) -> Ints | None:
    """For each row, the commonest class of the model that predicted it."""
    answers = np.empty(len(forecast), np.intp)
    for fold in forecast.folds:
        if fold.joint.commonest is None:
            return None
        answers[fold.source] = fold.joint.commonest[target]
    return answers
