"""Measures of predictions for one or several targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from credal_engine.core.arrays import Array, Bools, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.measures.sets import measure
from credal_engine.prediction.decision import Decision
from credal_engine.prediction.joint_decision import relevant_class
from credal_engine.prediction.predictions import Predictions
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Variable


@dataclass(frozen=True, eq=False)
class Judged:
    """One target's decision, beside the truth."""

    target: Variable
    decision: Decision
    truth: Ints
    scored: Bools


def joint_measures(judged: Sequence[Judged]) -> dict[str, Any]:
    """`JOINT_MEASURES` over the scored cells, and under "targets" each target's own."""
    scored = np.array([each.scored for each in judged])
    wrong = np.array([each.decision.best_guess != each.truth for each in judged])
    decided = np.array([each.decision.sizes == 1 for each in judged])
    any_scored, f_measure = scored.any(axis=0), None
    if all(len(each.target.levels) == 2 for each in judged):
        said = (
            np.array([j.decision.best_guess == relevant_class(j.target) for j in judged]) & scored
        )
        true = np.array([j.truth == relevant_class(j.target) for j in judged]) & scored
        both, either = (said & true).sum(axis=0), said.sum(axis=0) + true.sum(axis=0)
        f_measure = _mean(np.where(either > 0, 2 * both / np.maximum(either, 1), 1)[any_scored])
    return {
        "rows": int(any_scored.sum()),
        "hamming_loss": _mean(wrong[scored]),
        "subset_accuracy": _mean(wrong.sum(axis=0)[scored.all(axis=0)] == 0),
        "f_measure": f_measure,
        "abstention_rate": _mean(~decided[scored]),
        "error_on_decided": _mean(wrong[scored & decided]),
        "targets": {j.target.name: dict(measure(j.decision, j.truth, j.scored)) for j in judged},
    }


def judge(repeats: Sequence[Predictions], settings: Settings, job: Job = UNWATCHED) -> list[Judged]:
    """Each target's decisions, with the repeats end to end."""
    decisions = zip(*(each.decide(settings, job=job) for each in repeats), strict=True)
    forecasts = zip(*(each.forecasts for each in repeats), strict=True)
    return [
        Judged(
            own[0].target,
            Decision.joined(decided),
            np.concatenate([forecast.truth for forecast in own]),
            np.concatenate([forecast.scored for forecast in own]),
        )
        for own, decided in zip(forecasts, decisions, strict=True)
    ]


def measures_of(judged: Sequence[Judged], repeats: int) -> dict[str, Any]:
    """The measures of one target, or the joint ones of several. `rows` counts one repeat."""
    first = judged[0]
    if len(judged) == 1:
        pooled: dict[str, Any] = dict(measure(first.decision, first.truth, first.scored))
    else:
        pooled = joint_measures(judged)
    for each in (pooled, *pooled.get("targets", {}).values()):
        each["rows"] //= repeats
    return pooled


def _mean(values: Array) -> float | None:
    return float(values.mean()) if values.size else None
