"""The figures of a model's test, which it carries into its file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from credal_engine.credal.loss import Loss
from credal_engine.data.text import counted
from credal_engine.predicting.decision import best_guesses, most_probable
from credal_engine.predicting.fold import loss_matrix
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.measures.decisions import mean, promised
from credal_engine.predicting.measures.intervals import interval
from credal_engine.predicting.measures.names import ALL_MEASURES, with_interval_text

_KEPT = ("accuracy", "determinacy", "single_accuracy", "hamming_loss", "abstention_rate")


@dataclass(frozen=True)
class TrackRecord:
    """A record has some `measures` of the test that `plan` names, and their `intervals`.

    `optimism` says, for each target, by how much the model expected more accuracy than it had.
    """

    plan: str
    rows: int
    measures: Mapping[str, float]
    intervals: Mapping[str, tuple[float, ...]]
    optimism: tuple[float, ...]

    def __post_init__(self) -> None:
        if not self.measures.keys() <= set(_KEPT):
            raise ValueError("its test figures are of unknown measures")

    @classmethod
    def of(cls, plan: str, forecasts: Sequence[Forecast], loss: Loss | None) -> TrackRecord:
        """Measure the cheapest classes, which takes no deciding and holds at any caution."""
        optimism, hits, scored = [], [], np.array([each.scored for each in forecasts])
        for each in forecasts:
            guesses = best_guesses(each.probabilities, each.classes, loss_matrix(loss, each.target))
            hits.append(each.scored & (guesses == each.truth))
            likeliest = most_probable(each.probabilities, each.classes)
            gaps = promised(each, likeliest) - (likeliest == each.truth)
            optimism.append(mean(gaps, each.scored * each.row_weights) or 0.0)
        rows, right, asked = forecasts[0].as_counted, np.sum(hits, axis=0), scored.sum(axis=0)
        name, parts = ("accuracy", right) if len(hits) == 1 else ("hamming_loss", asked - right)
        share = mean(parts / np.maximum(asked, 1), asked * rows.row_weights) or 0.0
        ends = {name: tuple(interval(parts, asked, rows))}
        return cls(plan, int(np.count_nonzero(asked)), {name: share}, ends, tuple(optimism))

    def with_measures(self, measures: Mapping[str, Any]) -> TrackRecord:
        kept = {name: measures[name] for name in _KEPT if measures.get(name) is not None}
        ends = {name: tuple(measures["intervals"].get(name, ())) for name in kept}
        return replace(self, measures=kept, intervals=ends)

    def __str__(self) -> str:
        figures = {**self.measures, "intervals": self.intervals}
        parts = (f"{ALL_MEASURES[n].label} {with_interval_text(n, figures)}" for n in self.measures)
        return f"Tested on {counted(self.rows, 'row')} ({self.plan}): {', '.join(parts)}."
