"""The columns of the table of predictions: their titles, texts and sort keys."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from credal_engine.core.arrays import MISSING, Array, Ints
from credal_engine.core.job import Job
from credal_engine.prediction.forecast import Forecast
from credal_engine.prediction.predictor import Predictions
from credal_engine.settings.values import Settings
from credal_engine.tables.text import match_names
from credal_gui.plots.intervals import probability_text, range_text
from credal_gui.state.row_details import MAX_INTERVALS, RowDetail
from credal_gui.state.row_order import column_keys, doubts

Kind = Literal["row", "prediction", "intervals", "truth", "doubt", "notes", "input"]
TICK, CROSS = "✓", "✗"


@dataclass(frozen=True)
class TableColumn:
    kind: Kind
    title: str
    help: str


_ROW = TableColumn("row", "Row", "The row's place in the table, not counting the header.")
_PREDICTION = TableColumn(
    "prediction",
    "Prediction",
    "The classes that the data cannot rule out, best guess first. "
    "A row with more than one is indeterminate.",
)
_INTERVALS = TableColumn(
    "intervals",
    "Probability",
    f"The range of probability of each predicted class (the first {MAX_INTERVALS}), from 0 to 1. "
    "The figures are those of the best guess. Where the inspector says “outer bounds”, "
    "the exact ranges may be somewhat narrower.",
)
_TRUTH = TableColumn("truth", "Truth", "The known class, ticked if the prediction holds it.")
_DOUBT = TableColumn(
    "doubt",
    "Doubt",
    "How well the runner-up holds against the leading class, from 0 to 1. "
    "Click to put the hardest rows first.",
)
_NOTES = TableColumn("notes", "Notes", "Anything unusual about how the row was predicted.")


class Sheet:
    """One table with its forecast, as columns. `ids` names the columns that identify a row."""

    def __init__(self, predictions: Predictions, ids: tuple[str, ...]) -> None:
        self.table = predictions.table
        self.forecast: Forecast = predictions.forecasts[0]
        (self._truth_name,) = match_names([self.forecast.target.name], self.table.names)
        self.has_truth = bool((self.forecast.truth != MISSING).any())
        self._doubts = doubts(self.forecast)
        self._cells: dict[str, tuple[Ints, pd.Index[str]]] = {}
        first = [name for name in match_names(ids, self.table.names) if name][:1]
        rest = [name for name in self.table.names if name not in (*first, self._truth_name)]
        self.columns = [
            _ROW,
            *(TableColumn("input", name, name) for name in first),
            _PREDICTION,
            _INTERVALS,
            *([_TRUTH] if self.has_truth else []),
            _DOUBT,
            *([_NOTES] if self._has_notes() else []),
            *(TableColumn("input", name, name) for name in rest),
        ]

    def text(self, column: TableColumn, row: int, detail: RowDetail | None) -> str:
        match column.kind:
            case "row":
                return str(row + 1)
            case "input":
                return self._cell(column.title, row)
            case "doubt":
                return f"{self._doubts[row]:.2f}"
            case "truth":
                return f"{self.verdict(row, detail)} {self.truth(row)}".strip()
        if detail is None:
            return ""
        if column.kind == "notes":
            return detail.note
        labels = [self.forecast.classes[member] for member in detail.members]
        if column.kind == "prediction":
            return " | ".join(labels)
        ranges = zip(labels, detail.intervals, strict=False)
        return "; ".join(f"{label} {interval_text(interval)}" for label, interval in ranges)

    def truth(self, row: int) -> str:
        position, classes = self.forecast.truth[row], self.forecast.classes
        if position == MISSING or self._truth_name is None:
            return ""
        return classes[position] if position < len(classes) else self._cell(self._truth_name, row)

    def verdict(self, row: int, detail: RowDetail | None) -> str:
        position = self.forecast.truth[row]
        if detail is None or position == MISSING:
            return ""
        return TICK if position in detail.members else CROSS

    def sort_keys(self, column: TableColumn, settings: Settings, job: Job) -> Array:
        forecast = self.forecast
        match column.kind:
            case "input":
                return column_keys(self.table, column.title)
            case "doubt":
                return self._doubts
            case "truth":
                return np.where(forecast.truth == MISSING, np.nan, forecast.truth)
            case "intervals":
                return np.asarray(forecast.probabilities.max(axis=1))
            case "prediction":
                decision = forecast.decide(settings, job=job)
                return np.asarray(
                    decision.best_guess + decision.sizes.astype(int) * len(forecast.classes)
                )
            case "notes":
                ranks, _ = pd.factorize(np.array(forecast.notes(np.arange(len(forecast)))), True)
                return np.asarray(ranks)
        return np.arange(len(forecast))

    def _cell(self, name: str, row: int) -> str:
        if name not in self._cells:
            cells = pd.Categorical(self.table.cells[name])
            self._cells[name] = cells.codes, cells.categories
        codes, texts = self._cells[name]
        return str(texts[codes[row]])

    def _has_notes(self) -> bool:
        forecast = self.forecast
        flags = [forecast.rows.flags, *(part.beliefs.flags for part in forecast.parts)]
        flagged = any(rows.any() for each in flags for rows in each.values())
        return flagged or any(assignment.note for assignment in forecast.assignments)


def interval_text(interval: tuple[float, float, float]) -> str:
    lower, estimate, upper = interval
    return probability_text(estimate) if upper - lower < 1e-9 else range_text(lower, upper)
