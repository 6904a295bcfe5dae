"""The checks of one target's tested rows: against the baseline, by class, and of calibration."""

from collections.abc import Iterator

import numpy as np

from credal_engine.analysis.findings.finding import USE_AUTO, Finding, Remedy
from credal_engine.analysis.findings.labelled import at_most
from credal_engine.analysis.findings.small_class import FEWEST_ROWS
from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.text import listed, quoted
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import loss_matrix
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.measures.probabilities import calibration_error

_MOST_ROWS, _MOST_SLOW_ROWS, _MOST_CELLS = 50_000, 5_000, 1_000_000
_BEYOND_BASELINE, _BEYOND_CHANCE = 1.645, 3
"""In standard errors."""
_LEAST_MISCALIBRATION, _FEWEST_CALIBRATED = 0.1, 50
_LEAST_GAP, _LEAST_RATIO = 0.25, 3
_OFFERED_COVERAGE = 0.9


def find(forecast: Forecast, settings: Settings, job: Job) -> Iterator[Finding]:
    """Check a bounded sample of the rows whose class the model knows."""
    scored = np.flatnonzero(forecast.scored & (forecast.truth < len(forecast.classes)))
    most = _MOST_ROWS if forecast.is_instant(settings) else _MOST_SLOW_ROWS
    if len(rows := at_most(scored, min(most, _MOST_CELLS // len(forecast.classes)))):
        decision, about = forecast.decide(settings, rows, job), "about " * (len(rows) < len(scored))
        useless = list(_no_better(decision, forecast.baseline[rows], settings, about))
        # A model that knows nothing also misses classes, which then goes without saying.
        yield from useless or _missed(decision, settings, about)
        yield from _miscalibrated(decision, forecast.probabilities[rows], settings, about)


def mean_gain(gains: Floats, weights: Floats) -> tuple[float, float]:
    """Give the mean of the rows' paired differences, and its standard error."""
    mean = float(np.average(gains, weights=weights))
    spread = float(np.average((gains - mean) ** 2, weights=weights))
    return mean, float(np.sqrt(spread / max(weights.sum(), len(gains))))


def _no_better(
    decision: Decision, answers: Ints, settings: Settings, about: str
) -> Iterator[Finding]:
    truth, weights, guesses = decision.truth, decision.cases, decision.best_guess
    loss, by_cost = loss_matrix(settings, decision.target.levels), settings["loss"]
    if by_cost is not None or MISSING in answers:
        cheapest = (loss @ np.bincount(truth, weights, len(loss))).argmin()
        answers = np.full(len(truth), cheapest)
    gain, error = mean_gain(loss[answers, truth] - loss[guesses, truth], weights)
    if gain > _BEYOND_BASELINE * error:
        return
    if by_cost is None:
        own, usual = (
            f"{about}{np.average(a == truth, weights=weights):.0%}" for a in (guesses, answers)
        )
        figures = f"its best guess is right in {own} of the rows, against {usual}"
    else:
        costs = [np.average(loss[each, truth], weights=weights) for each in (guesses, answers)]
        figures = f"its best guess costs {costs[0]:.3g} a row, against {costs[1]:.3g}"
    answer = decision.target.levels[np.bincount(answers).argmax()]
    yield Finding(
        "no-better-than-baseline",
        "serious",
        f"For {quoted(decision.target.name)}, the model is no better than the baseline of always "
        f"answering {quoted(answer)}: {figures}{', a gap that may be chance' if gain > 0 else ''}.",
        (decision.target.name,),
    )


def _miscalibrated(
    decision: Decision, probabilities: Floats, settings: Settings, about: str
) -> Iterator[Finding]:
    truth, weights = decision.truth, decision.cases
    if len(truth) < _FEWEST_CALIBRATED:
        return
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    # Small groups are off by chance, so the whole must lean one way too.
    lean, error = mean_gain(top - right, weights)
    off = calibration_error(probabilities, truth, weights) or 0
    if off < _LEAST_MISCALIBRATION or abs(lean) < max(
        _BEYOND_CHANCE * error, _LEAST_MISCALIBRATION / 2
    ):
        return
    fault = "sure" if lean > 0 else "timid"
    said, was = (f"{about}{np.average(each, weights=weights):.0%}" for each in (top, right))
    yield Finding(
        "probabilities-off",
        "warning" if lean > 0 else "advice",
        f"The probabilities of {quoted(decision.target.name)} are too {fault}: "
        f"the likeliest class is given {said} on average, and is right in {was} of the rows.",
        (decision.target.name,),
        remedy=None if settings["model"] == "auto" else USE_AUTO,
    )


def _missed(decision: Decision, settings: Settings, about: str) -> Iterator[Finding]:
    classes, truth, weights, target = (
        decision.target.levels,
        decision.truth,
        decision.cases,
        decision.target.name,
    )
    cases = np.bincount(truth, weights, len(classes))
    missed = np.bincount(truth, weights * ~decision.covers(truth), len(classes))
    judged = (np.maximum(cases, np.bincount(truth, minlength=len(classes))) >= FEWEST_ROWS) & (
        (cases > 0) & (cases < cases.sum())
    )
    never = judged & (np.bincount(decision.best_guess, minlength=len(classes)) == 0)
    if names := [classes[c] for c in np.flatnonzero(never)]:
        among = f", in a sample of {len(truth):,} rows" if about else ""
        yield Finding(
            "never-predicted",
            "warning",
            f"For {quoted(target)}, the model never predicts {listed(names)} as its best "
            f"guess{among}.",
            (target,),
        )
    with np.errstate(invalid="ignore", divide="ignore"):
        others = cases.sum() - cases
        own, rest = missed / cases, (missed.sum() - missed) / others
        pooled = missed.sum() / cases.sum()
        error = np.sqrt(pooled * (1 - pooled) * (1 / cases + 1 / others))
    far_more = own - rest >= np.maximum(_LEAST_GAP, _BEYOND_CHANCE * error)
    # Missing a cheap class more often is what the costs ask for.
    prices = np.ptp(loss_matrix(settings, classes), axis=0)
    lost = missed * prices
    far_more &= lost * others >= _LEAST_RATIO * (lost.sum() - lost) * cases
    worst = np.flatnonzero(judged & ~never & far_more)
    if len(worst):
        first, *more = sorted(worst, key=lambda c: -own[c])
        also = f" ({listed([classes[c] for c in more], 3)} too)" if more else ""
        yield Finding(
            "missed-class",
            "warning",
            f"For {quoted(target)}, the answers miss {quoted(classes[first])} far more often than "
            f"the rest{also}: in {about}{own[first]:.0%} of its rows, against "
            f"{about}{rest[first]:.0%}; more caution or a cost on that error would help.",
            (target,),
            remedy=_by_class(settings),
        )


def _by_class(settings: Settings) -> Remedy | None:
    """It never takes the place of another goal."""
    if settings.decides_jointly or settings.refusal("tune", "coverage"):
        return None
    if not settings.is_tuned:
        label = f"Cover {_OFFERED_COVERAGE:.0%} of every class"
        return Remedy.by_settings(
            label, tune="coverage", coverage=_OFFERED_COVERAGE, coverage_by="class"
        )
    if (settings["tune"], settings["coverage_by"]) == ("coverage", "all"):
        return Remedy.by_settings("Cover every class", coverage_by="class")
    return None
