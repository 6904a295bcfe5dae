"""How far the measures could move on other rows like the tested ones.

Each measure is a ratio of two sums. Its variance comes from the pull of each group, or row, on that
ratio, and a share gets Wilson's interval for as many independent rows as would vary that much.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import scipy

from credal_engine.core.arrays import Array
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.measures.decisions import (
    Ratio,
    complete_measures,
    pooled_decisions,
    row_terms,
)
from credal_engine.predicting.measures.names import CONFIDENCE
from credal_engine.predicting.predictions import Predictions

_AMOUNTS = ("cost", "mean_distance")
"""All other measures lie between 0 and 1."""
_MOST_CELLS = 50_000_000
"""Past so many rows × classes, the classes' figures go without intervals."""


def reported_measures(
    repeats: Sequence[Predictions], settings: Settings, job: Job = UNWATCHED, by_class: bool = True
) -> dict[str, Any]:
    """Give every measure, with the intervals of the main ones under "intervals"."""
    decisions = pooled_decisions(repeats, settings, job)
    return measures_with_intervals(repeats, decisions, settings, by_class)


def measures_with_intervals(
    repeats: Sequence[Predictions],
    decisions: Sequence[Decision],
    settings: Settings,
    by_class: bool = True,
) -> dict[str, Any]:
    measures = complete_measures(repeats, decisions, settings)
    rows = repeats[0].forecasts[0].as_counted
    prices = settings if settings.has_costs else None
    measures["intervals"] = _intervals(row_terms(decisions, prices), rows, measures)
    for each in decisions:
        own = measures["targets"][each.target.name] if len(decisions) > 1 else measures
        if own is not measures:
            own["intervals"] = _intervals(row_terms([each], prices), rows, own)
        for position, figures in enumerate(own["classes"].values()):
            terms = (
                _class_terms(each, position) if by_class and each.sets.size <= _MOST_CELLS else {}
            )
            figures["intervals"] = _intervals(terms, rows, figures)
    return measures


def _class_terms(decision: Decision, position: int) -> dict[str, Ratio]:
    scored = decision.scored
    true, said = (scored & (each == position) for each in (decision.truth, decision.best_guess))
    return {
        "sensitivity": (true & said, true),
        "specificity": (scored & ~true & ~said, scored & ~true),
        "precision": (true & said, said),
    }


def _intervals(
    terms: Mapping[str, Ratio], rows: Rows, wanted: Collection[str]
) -> dict[str, list[float]]:
    found = ((n, interval(*terms[n], rows, n not in _AMOUNTS)) for n in terms if n in wanted)
    return {name: ends for name, ends in found if ends}


def interval(parts: Array, wholes: Array, rows: Rows, is_share: bool = True) -> list[float]:
    """Give the ends for the ratio of two sums over any repeats of the rows, if it has any."""
    # Repeats test the same rows again, which makes them no more rows.
    parts, wholes = (
        each.reshape(-1, len(rows)).mean(axis=0) * rows.row_weights for each in (parts, wholes)
    )
    if not (total := wholes.sum()):
        return []
    ratio, size = float(parts.sum() / total), total**2 / (wholes @ wholes)
    reach, pulls = scipy.special.ndtri((1 + CONFIDENCE) / 2), parts - ratio * wholes
    if rows.groups is not None:
        pulls, wholes = (np.bincount(rows.groups, each) for each in (pulls, wholes))
        if (count := np.count_nonzero(wholes)) < 2:
            return []
        reach = scipy.special.stdtrit(count - 1, (1 + CONFIDENCE) / 2)
        pulls = pulls * np.sqrt(count / (count - 1))
    variance = pulls @ pulls / total**2
    if not is_share:
        return [float(ratio + side * reach * np.sqrt(variance)) for side in (-1, 1) if variance]
    if not 0 < ratio < 1:
        # Nothing shows how alike a group's rows are, so they count as one.
        size = total**2 / (wholes @ wholes)
    elif variance:
        size = min(size, ratio * (1 - ratio) / variance)
    pad = reach**2 / size
    half = np.sqrt(max(pad * ratio * (1 - ratio), 0) + pad**2 / 4)
    return [float(np.clip((ratio + pad / 2 + side * half) / (1 + pad), 0, 1)) for side in (-1, 1)]
