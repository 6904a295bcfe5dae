"""Measures of decisions, for one or several targets.

`probabilities` is rows × classes, and `truth` holds class positions: one past the last for a class
that the model never saw. A row of weight 3 counts as three copies. None means undefined.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.credal.loss import distances
from credal_engine.credal.rules import utility_worths
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.joint_decision import relevant_class
from credal_engine.predicting.measures.names import JOINT_MEASURES, UNSEEN_CLASS, Measures
from credal_engine.predicting.predictions import Predictions

Ratio = tuple[Array, Array]
_GROUPS = 10
_LEAST_PROBABILITY = 1e-15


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
        own["expected_accuracy"] = expected_accuracy(
            [one.forecasts[position] for one in repeats], np.split(each.best_guess, len(repeats))
        )
        fixed = [fixed_measures(predictions.forecasts[position]) for predictions in repeats]
        for name in fixed[0]:
            values = [value for one in fixed if (value := one[name]) is not None]
            own[name] = float(np.mean(values)) if values else None
        own.pop("cost", None)  # It is listed last.
        own["cost"] = mean_cost([each], settings)
        own["classes"] = class_measures(each.take(each.scored), len(repeats))
    if len(decisions) > 1:
        guesses = [part for each in decisions for part in np.split(each.best_guess, len(repeats))]
        forecasts = [one.forecasts[k] for k in range(len(decisions)) for one in repeats]
        pooled["expected_accuracy"] = expected_accuracy(forecasts, guesses)
    return pooled


def promised(forecast: Forecast, guesses: Ints) -> Floats:
    """Give the probability that the model gave to each row's guess."""
    return forecast.probabilities[np.arange(len(guesses)), guesses]


def expected_accuracy(forecasts: Sequence[Forecast], guesses: Sequence[Ints]) -> float | None:
    """Average what was promised over the scored rows or, where none has a label, over all."""
    cases = np.concatenate([each.scored * each.row_weights for each in forecasts])
    chances = np.concatenate([*map(promised, forecasts, guesses)])
    return mean(chances, cases if cases.any() else None)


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

    gain = {}
    if decision.own_guess is not None:
        right = (decision.own_guess == truth) & (cells > 0)
        own = np.count_nonzero(right) if weights is None else float(weights @ right)
        gain["hand_over_gain"] = _ratio(guessed.sum() - own, total)
    size: Measures = {"rows": int(total)}
    if weights is not None:
        size = {"rows": int(np.count_nonzero(cells)), "cases": float(total)}
    return {
        **size,
        "accuracy": _ratio(guessed.sum(), total),
        "determinacy": _ratio(rows[0], total),
        "single_accuracy": _ratio(covered[0], rows[0]),
        "set_accuracy": _ratio(covered[1:].sum(), several),
        "indeterminate_size": _ratio(rows[1:] @ sizes[1:], several),
        "accuracy_when_indeterminate": _ratio(guessed[1:].sum(), several),
        "coverage": _ratio(covered.sum(), total),
        "discounted_accuracy": _ratio(covered @ (1 / sizes), total),
        "u65": _ratio(covered @ utility_worths(0.65, class_count), total),
        "u80": _ratio(covered @ utility_worths(0.80, class_count), total),
        **gain,
        **{name: mean(each, decision.cases) for name, each in _grade_terms(decision).items()},
    }


def _grade_terms(decision: Decision) -> dict[str, Array]:
    """Give each row's part in the measures of grades. An unknown class is as far off as can be."""
    if not decision.target.ordered:
        return {}
    steps = distances(len(decision.target.levels))
    off = np.c_[steps, steps.max(axis=1)][decision.best_guess, decision.truth]
    return {"within_one": (off <= 1) & (decision.truth < len(steps)), "mean_distance": off}


def row_terms(decisions: Sequence[Decision], prices: Settings | None = None) -> dict[str, Ratio]:
    """Give, for each main measure, what each row adds to its numerator and to its denominator."""
    scored = np.array([each.scored for each in decisions])
    wrong = scored & np.array([each.best_guess != each.truth for each in decisions])
    single = scored & np.array([each.sizes == 1 for each in decisions])
    rows, terms = np.asarray(scored.any(axis=0)), dict[str, Ratio]()
    if prices:
        terms["cost"] = np.sum([each.costs(prices) for each in decisions], axis=0), rows
    if len(decisions) > 1:
        complete = scored.all(axis=0)
        return terms | {
            "hamming_loss": (wrong.sum(axis=0), scored.sum(axis=0)),
            "subset_accuracy": (complete & ~wrong.any(axis=0), complete),
            "abstention_rate": ((scored & ~single).sum(axis=0), scored.sum(axis=0)),
            "error_on_decided": ((wrong & single).sum(axis=0), single.sum(axis=0)),
        }
    (decision,) = decisions
    covered, sizes, classes = rows & decision.covered, decision.sizes, decision.sets.shape[1]
    return terms | {
        "accuracy": (rows & ~wrong[0], rows),
        "determinacy": (single[0], rows),
        "single_accuracy": (covered & single[0], single[0]),
        "coverage": (covered, rows),
        "u65": (covered * utility_worths(0.65, classes)[sizes - 1], rows),
        "u80": (covered * utility_worths(0.80, classes)[sizes - 1], rows),
        **{name: (each * rows, rows) for name, each in _grade_terms(decision).items()},
    }


def _joint_measures(decisions: Sequence[Decision]) -> dict[str, Any]:
    """Give `JOINT_MEASURES` over the scored cells."""
    cases, found = row_cases(decisions), dict[str, Any].fromkeys(list(JOINT_MEASURES)[1:])
    for name, (parts, wholes) in row_terms(decisions).items():
        found[name] = _ratio(cases @ parts, cases @ wholes)
    if all(len(each.target.levels) == 2 for each in decisions):
        said = np.array([d.scored & (d.best_guess == relevant_class(d.target)) for d in decisions])
        true = np.array([d.scored & (d.truth == relevant_class(d.target)) for d in decisions])
        both, either = (said & true).sum(axis=0), said.sum(axis=0) + true.sum(axis=0)
        found["f_measure"] = mean(np.where(either > 0, 2 * both / np.maximum(either, 1), 1), cases)
    size = {} if decisions[0].weights is None else {"cases": float(cases.sum())}
    return {"rows": int(np.count_nonzero(cases)), **size, **found}


def _ratio(part: float | Floats, whole: float | Floats) -> float | None:
    return float(part / whole) if whole else None


def row_cases(decisions: Sequence[Decision]) -> Floats:
    """Give how much each row counts: its weight, if it is scored for any target."""
    return np.asarray(np.max([each.cases for each in decisions], axis=0))


def mean_cost(decisions: Sequence[Decision], settings: Settings) -> float | None:
    """Average, over the scored rows, what each row's answers cost together."""
    costs = np.sum([each.costs(settings) for each in decisions], axis=0)
    return mean(costs, row_cases(decisions))


def class_measures(scored: Decision, repeats: int) -> dict[str, dict[str, float | None]]:
    """For each true class, count its rows, and measure its sets and the best guesses."""
    classes, truth, guesses = scored.target.levels, scored.truth, scored.best_guess
    rows, cases, held, right = (
        np.bincount(truth, amounts, len(classes)).tolist()
        for amounts in (None, *(scored.cases * v for v in (1, scored.covered, guesses == truth)))
    )
    guessed, total = np.bincount(guesses, scored.cases, len(rows)), sum(cases)
    return {
        label: {
            "rows": round(rows[c] / repeats),
            "coverage": _ratio(held[c], cases[c]),
            "sensitivity": _ratio(right[c], cases[c]),
            "specificity": _ratio(total - cases[c] - guessed[c] + right[c], total - cases[c]),
            "precision": _ratio(right[c], guessed[c]),
            **({} if scored.weights is None else {"cases": cases[c] / repeats}),
        }
        for c, label in enumerate((*classes, UNSEEN_CLASS)[: len(rows)])
    }


def mean(values: Array, weights: Floats | None) -> float | None:
    total = len(values) if weights is None else weights.sum()
    return float(np.average(values, weights=weights)) if total else None


def log_loss(probabilities: Floats, truth: Ints, weights: Floats | None = None) -> float | None:
    return mean(surprises(probabilities, truth, _LEAST_PROBABILITY), weights)


def surprises(probabilities: Floats, truth: Ints, least: float) -> Floats:
    """Give each row's log loss in nats, with a true class given at least `least`."""
    classes = probabilities.shape[1]
    given = probabilities[np.arange(len(truth)), np.minimum(truth, classes - 1)] * (truth < classes)
    return np.asarray(0 - np.log(given.clip(least, 1)))


def calibration_error(
    probabilities: Floats, truth: Ints, weights: Floats | None = None
) -> float | None:
    """Average, over ten equal groups, the gap between the top probability and the share right.

    Rows of one probability that straddle a border are shared evenly, so their order never matters.
    """
    weights = np.ones(len(truth)) if weights is None else weights
    if not weights.sum():
        return None
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    places = np.unique(top, return_inverse=True)[1]
    passed, gaps = (np.r_[0, np.bincount(places, weights * v).cumsum()] for v in (1, top - right))
    borders = np.linspace(0, passed[-1], _GROUPS + 1)
    return float(np.abs(np.diff(np.interp(borders, passed, gaps)) / borders[1]).mean())


def auc(probabilities: Floats, truth: Ints, weights: Floats | None = None) -> float | None:
    """The area under the ROC curve of each class against the rest, averaged over the classes."""
    weights = np.ones(len(truth)) if weights is None else weights
    areas = (_area(column, truth == c, weights) for c, column in enumerate(probabilities.T))
    defined = [area for area in areas if area is not None]
    return float(np.mean(defined)) if defined else None


def _area(scores: Floats, positive: Bools, weights: Floats) -> float | None:
    if not (pairs := (weights @ positive) * (weights @ ~positive)):
        return None
    places = np.unique(scores, return_inverse=True)[1]
    own, others = (np.bincount(places, weights * side) for side in (positive, ~positive))
    return float(own @ (others.cumsum() - others / 2) / pairs)
