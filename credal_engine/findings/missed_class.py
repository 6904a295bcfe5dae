"""A class that is never predicted, or that the sets miss far more often than the rest."""

from collections.abc import Iterator

import numpy as np

from credal_engine.findings.finding import Finding, Remedy
from credal_engine.findings.small_class import FEWEST_ROWS
from credal_engine.findings.tested import Tested
from credal_engine.prediction.fold import loss_matrix
from credal_engine.settings.values import Settings
from credal_engine.tables.text import listed, quoted

_LEAST_GAP, _LEAST_RATIO, _ERRORS_OF_DOUBT = 0.25, 3, 3
_OFFERED_COVERAGE = 0.9


def find(tested: Tested) -> Iterator[Finding]:
    classes, truth, weights, target = tested.classes, tested.truth, tested.weights, tested.target
    cases = np.bincount(truth, weights, len(classes))
    missed = np.bincount(truth, weights * ~tested.decision.covers(truth), len(classes))
    judged = (np.maximum(cases, np.bincount(truth, minlength=len(classes))) >= FEWEST_ROWS) & (
        (cases > 0) & (cases < cases.sum())
    )
    never = judged & (np.bincount(tested.decision.best_guess, minlength=len(classes)) == 0)
    if names := [classes[c] for c in np.flatnonzero(never)]:
        among = f", in a sample of {len(truth):,} rows" if tested.is_sample else ""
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
    far_more = own - rest >= np.maximum(_LEAST_GAP, _ERRORS_OF_DOUBT * error)
    # Missing a cheap class more often is what the costs ask for.
    prices = np.ptp(loss_matrix(tested.settings, classes), axis=0)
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
            f"the rest{also}: in {tested.share(own[first])} of its rows, against "
            f"{tested.share(rest[first])}; more caution or a cost on that error would help.",
            (target,),
            remedy=_by_class(tested.settings),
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
