"""Measures of predictions for one or several targets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.measures import answers
from credal_engine.measures.costs import Prices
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
    weights: Floats | None = None
    prices: Prices | None = None
    """With these, the cost is among the measures."""

    def priced(self, settings: Settings) -> Judged:
        return replace(self, prices=Prices.of(settings, self.target.levels))

    def weights_of(self, rows: Bools | Ints) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def measures(self) -> dict[str, Any]:
        return {**measure(self.decision, self.truth, self.scored, self.weights), **_cost([self])}


def with_any_costs(judged: list[Judged], settings: Settings) -> list[Judged]:
    return [each.priced(settings) for each in judged] if settings.has_costs else judged


def row_costs(judged: Sequence[Judged]) -> Floats:
    """Each row's cost over its scored targets."""
    costs = [j.prices.of_rows(j.decision, j.truth) * j.scored for j in judged if j.prices]
    return np.asarray(sum(costs))


def mean_cost(judged: Sequence[Judged]) -> float | None:
    scored = np.any([each.scored for each in judged], axis=0)
    return answers.mean(row_costs(judged)[scored], judged[0].weights_of(scored))


def _cost(judged: Sequence[Judged]) -> dict[str, float | None]:
    return {"cost": mean_cost(judged)} if judged[0].prices else {}


def joint_measures(judged: Sequence[Judged]) -> dict[str, Any]:
    """`JOINT_MEASURES` over the scored cells, and under "targets" each target's own."""
    scored = np.array([each.scored for each in judged])
    wrong = np.array([each.decision.best_guess != each.truth for each in judged])
    decided = np.array([each.decision.sizes == 1 for each in judged])
    any_scored, f_measure, weights = scored.any(axis=0), None, judged[0].weights

    def mean(values: Array, counted: Any) -> float | None:
        own = None if weights is None else np.broadcast_to(weights, values.shape)[counted]
        return float(np.average(values[counted], weights=own)) if counted.any() else None

    if all(len(each.target.levels) == 2 for each in judged):
        said = (
            np.array([j.decision.best_guess == relevant_class(j.target) for j in judged]) & scored
        )
        true = np.array([j.truth == relevant_class(j.target) for j in judged]) & scored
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
        **_cost(judged),
        "targets": {each.target.name: each.measures() for each in judged},
    }


def judge(repeats: Sequence[Predictions], settings: Settings, job: Job = UNWATCHED) -> list[Judged]:
    """Each target's decisions, with the repeats end to end."""
    decisions = zip(*(each.decide(settings, job=job) for each in repeats), strict=True)
    forecasts = zip(*(each.forecasts for each in repeats), strict=True)
    weights = [each.weights for each in repeats if each.weights is not None]
    judged = [
        Judged(
            own[0].target,
            Decision.joined(decided),
            np.concatenate([forecast.truth for forecast in own]),
            np.concatenate([forecast.scored for forecast in own]),
            np.concatenate(weights) if weights else None,
        )
        for own, decided in zip(forecasts, decisions, strict=True)
    ]
    return with_any_costs(judged, settings)


def measures_of(judged: Sequence[Judged], repeats: int) -> dict[str, Any]:
    """The measures of one target, or the joint ones of several. `rows` counts one repeat."""
    pooled = judged[0].measures() if len(judged) == 1 else joint_measures(judged)
    for each in (pooled, *pooled.get("targets", {}).values()):
        each["rows"] //= repeats
        if "cases" in each:
            each["cases"] /= repeats
    return pooled
