"""Measures of decisions, for one or several targets."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.credal.bayes_set import utility_worths
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.joint_decision import relevant_class
from credal_engine.predicting.measures.names import UNSEEN_CLASS, Measures
from credal_engine.predicting.measures.probabilities import auc, calibration_error, log_loss
from credal_engine.predicting.predictions import Predictions


def pooled_decisions(
    repeats: Sequence[Predictions], settings: Settings, job: Job = UNWATCHED
) -> list[Decision]:
    """Decide each target, with the repeats end to end."""
    decisions = zip(*(each.decide(settings, job=job) for each in repeats), strict=True)
    return [Decision.joined(each) for each in decisions]


def pooled_measures(
    repeats: Sequence[Predictions], settings: Settings, job: Job = UNWATCHED
) -> dict[str, Any]:
    return complete_measures(repeats, pooled_decisions(repeats, settings, job), settings)


def measures_of(
    decisions: Sequence[Decision], settings: Settings, repeats: int = 1
) -> dict[str, Any]:
    """Give the measures of the sets, which each step of the slider shows. `rows` is of one repeat.

    Several targets give the joint measures, with each one's own under "targets".
    """
    pooled = measure(decisions[0]) if len(decisions) == 1 else _joint_measures(decisions)
    if settings.has_costs:
        pooled["cost"] = mean_cost(decisions, settings)
    pooled["rows"] //= repeats
    if "cases" in pooled:
        pooled["cases"] /= repeats
    if len(decisions) > 1:
        pooled["targets"] = {d.target.name: measures_of([d], settings, repeats) for d in decisions}
    return pooled


def complete_measures(
    repeats: Sequence[Predictions], decisions: Sequence[Decision], settings: Settings
) -> dict[str, Any]:
    """Add to `measures_of` those that a step of the slider need not wait for."""
    pooled = measures_of(decisions, settings, len(repeats))
    for position, each in enumerate(decisions):
        own = pooled["targets"][each.target.name] if len(decisions) > 1 else pooled
        fixed = [fixed_measures(predictions.forecasts[position]) for predictions in repeats]
        for name in fixed[0]:
            values = [value for one in fixed if (value := one[name]) is not None]
            own[name] = float(np.mean(values)) if values else None
        own.pop("cost", None)  # It is listed last.
        own["cost"] = mean_cost([each], settings)
        own["classes"] = class_measures(each.take(each.scored), len(repeats))
    return pooled


def fixed_measures(forecast: Forecast) -> Measures:
    """Give the measures that no caution, rule or loss changes. They are worked out once."""
    if not forecast.fixed_measures:
        scored = forecast.scored
        probabilities, truth = forecast.probabilities[scored], forecast.truth[scored]
        weights = None if forecast.weights is None else forecast.weights[scored]
        baseline = forecast.baseline[scored]
        forecast.fixed_measures.update(
            baseline_accuracy=None if MISSING in baseline else mean(baseline == truth, weights),
            log_loss=log_loss(probabilities, truth, weights),
            calibration_error=calibration_error(probabilities, truth, weights),
            auc=auc(probabilities, truth, weights),
        )
    return forecast.fixed_measures


def measure(decision: Decision) -> dict[str, Any]:
    """Give every entry of `MEASURES` over the scored rows; None where it is undefined."""
    class_count, truth, weights = decision.sets.shape[1], decision.truth, decision.weights
    # One pass: each row falls in a cell by its set's size and by what it got right.
    cells = decision.sizes * np.int16(4)
    cells += decision.covered * np.int16(2)
    cells += decision.best_guess == truth
    cells *= decision.scored
    tally = np.bincount(cells, weights, 4 * class_count + 4).reshape(-1, 2, 2)[1:]
    rows, covered, guessed = tally.sum(axis=(1, 2)), tally[:, 1].sum(axis=1), tally[..., 1].sum(1)
    sizes = np.arange(1, class_count + 1)
    total, several = rows.sum(), rows[1:].sum()

    def ratio(part: float, whole: float) -> float | None:
        return float(part / whole) if whole else None

    gain = {}
    if decision.own_guess is not None:
        right = (decision.own_guess == truth) & (cells > 0)
        own = np.count_nonzero(right) if weights is None else float(weights @ right)
        gain["hand_over_gain"] = ratio(guessed.sum() - own, total)
    size: Measures = {"rows": int(total)}
    if weights is not None:
        size = {"rows": int(np.count_nonzero(cells)), "cases": float(total)}
    return {
        **size,
        "accuracy": ratio(guessed.sum(), total),
        "determinacy": ratio(rows[0], total),
        "single_accuracy": ratio(covered[0], rows[0]),
        "set_accuracy": ratio(covered[1:].sum(), several),
        "indeterminate_size": ratio(rows[1:] @ sizes[1:], several),
        "accuracy_when_indeterminate": ratio(guessed[1:].sum(), several),
        "coverage": ratio(covered.sum(), total),
        "discounted_accuracy": ratio(covered @ (1 / sizes), total),
        "u65": ratio(covered @ utility_worths(0.65, class_count), total),
        "u80": ratio(covered @ utility_worths(0.80, class_count), total),
        **gain,
    }


def _joint_measures(decisions: Sequence[Decision]) -> dict[str, Any]:
    """Give `JOINT_MEASURES` over the scored cells."""
    scored = np.array([each.scored for each in decisions])
    wrong = np.array([each.best_guess != each.truth for each in decisions])
    decided = np.array([each.sizes == 1 for each in decisions])
    any_scored, f_measure, weights = scored.any(axis=0), None, decisions[0].weights

    def mean(values: Array, counted: Any) -> float | None:
        own = None if weights is None else np.broadcast_to(weights, values.shape)[counted]
        return float(np.average(values[counted], weights=own)) if counted.any() else None

    if all(len(each.target.levels) == 2 for each in decisions):
        said = np.array([j.best_guess == relevant_class(j.target) for j in decisions]) & scored
        true = np.array([j.truth == relevant_class(j.target) for j in decisions]) & scored
        both, either = (said & true).sum(axis=0), said.sum(axis=0) + true.sum(axis=0)
        f_measure = mean(np.where(either > 0, 2 * both / np.maximum(either, 1), 1), any_scored)
    return {
        "rows": int(any_scored.sum()),
        **({} if weights is None else {"cases": float(weights @ any_scored)}),
        "hamming_loss": mean(wrong, scored),
        "subset_accuracy": mean(wrong.sum(axis=0) == 0, scored.all(axis=0)),
        "f_measure": f_measure,
        "abstention_rate": mean(~decided, scored),
        "error_on_decided": mean(wrong, scored & decided),
    }


def mean_cost(decisions: Sequence[Decision], settings: Settings) -> float | None:
    """Average, over the scored rows, what each row's answers cost together."""
    costs = np.sum([each.costs(settings) for each in decisions], axis=0)
    return mean(costs, np.max([each.cases for each in decisions], axis=0))


def class_measures(scored: Decision, repeats: int) -> dict[str, dict[str, float | None]]:
    """For each true class, count its rows, and the share of them whose set holds it."""
    classes = scored.target.levels
    rows, cases, held = (
        np.bincount(scored.truth, amounts, len(classes)).tolist()
        for amounts in (None, scored.cases, scored.cases * scored.covered)
    )
    return {
        label: {
            "rows": round(rows[c] / repeats),
            "coverage": held[c] / cases[c] if cases[c] else None,
            **({} if scored.weights is None else {"cases": cases[c] / repeats}),
        }
        for c, label in enumerate((*classes, UNSEEN_CLASS)[: len(rows)])
    }


def mean(values: Array, weights: Floats | None) -> float | None:
    total = len(values) if weights is None else weights.sum()
    return float(np.average(values, weights=weights)) if total else None
