"""Expected and real accuracy, period by period or file by file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.findings.training import copied_rows
from credal_engine.core.arrays import Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.columns.column import Column
from credal_engine.data.row_search import cell_texts
from credal_engine.data.steps import step_tables
from credal_engine.data.table import Table
from credal_engine.data.ties.found import times_in
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.measures.decisions import mean, promised
from credal_engine.predicting.measures.intervals import interval
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.predictor import Predictor

_MOST_PERIODS, _LEAST_ROWS, _ROWS_TRIED, _COLUMNS_TRIED = 24, 30, 20, 5
_DATE = re.compile(r"\d{4}[-/.]\d\d?\b|\d\d?[-/. ]\w+[-/. ]\d\d|[^\W\d]{3,9}[-. ]+\d\d", re.I)


@dataclass(frozen=True)
class Period:
    """A period has so many `rows` with a label. Without any, all count for what is expected."""

    name: str
    rows: int
    expected_accuracy: float
    accuracy: float | None
    interval: list[float]


def periods_of(
    predictions: Predictions, settings: Settings, by_date: bool = True
) -> tuple[str, list[Period]]:
    """Divide a table by its dates, and name their column. Without any, it is one period."""
    forecasts, rows = predictions.forecasts, predictions.forecasts[0].as_counted
    guesses = [each.best_guess(settings) for each in forecasts]
    scored, said = (
        np.array([each.scored for each in forecasts]),
        [*map(promised, forecasts, guesses)],
    )
    right = (scored & (np.array(guesses) == [each.truth for each in forecasts])).sum(axis=0)

    def period(name: str, inside: Ints) -> Period:
        own, asked = rows.take(inside), scored[:, inside]
        cases = (asked * own.row_weights).ravel()
        chances = np.concatenate([each[inside] for each in said])
        expected, wholes = mean(chances, cases if cases.any() else None), asked.sum(axis=0)
        accuracy = mean(right[inside] / np.maximum(wholes, 1), wholes * own.row_weights)
        ends = interval(right[inside], wholes, own)
        return Period(name, int(np.count_nonzero(wholes)), expected or 0.0, accuracy, ends)

    column, parts = _by_date(predictions.table) if by_date else ("", {})
    parts = parts or {predictions.table.name: np.arange(len(rows))}
    return column, [period(*each) for each in parts.items()]


def periods_of_files(
    files: Sequence[Table], models: Sequence[Run | Predictor], job: Job
) -> tuple[str, list[Period]]:
    """Score each file by the first of the models that can read it and was not trained on it.

    A lone file is divided by its dates. Otherwise the first file's model leads with its own test.
    """
    periods: list[Period] = []
    for place, table in enumerate(files):
        for model in models:
            predictor = model.predictor if isinstance(model, Run) else model
            try:
                predictions = predictor.predict(table, job.step(place, len(files)))
            except InputError:
                continue
            if isinstance(model, Run) and _was_trained_on(model, predictions):
                continue
            column, own = periods_of(predictions, model.settings, by_date=len(files) == 1)
            if column:
                return column, own
            if not periods and isinstance(model, Run):
                (test,) = periods_of(model.predictions, model.settings, by_date=False)[1]
                periods.append(replace(test, name=f"test of {test.name}"))
            periods += own
            break
    return "", periods


def _was_trained_on(run: Run, predictions: Predictions) -> bool:
    """A table of few values repeats training rows by nature, so only appending can show it."""
    own = predictions.table.as_read.cells
    if any(own.equals(each.cells) for each in step_tables(run.dataset.table)):
        return True
    return any(each.severity == "serious" for each in copied_rows(run.dataset, predictions.table))


def _by_date(table: Table) -> tuple[str, dict[str, Ints]]:
    """Of several columns of dates, take the latest: a visit's, and not a birth's."""
    tried = np.linspace(0, len(table) - 1, _ROWS_TRIED).astype(int)
    names = [
        name
        for name in table.names
        if 2 * sum(bool(_DATE.match(text)) for text in cell_texts(table, name, tried)) > len(tried)
    ]
    read = {n: times_in(table, Column(n, "categorical", "ignored")) for n in names[:_COLUMNS_TRIED]}
    # Numbers such as 2024.5 are read as themselves, and so lie in the first days of 1970.
    latest = {name: each for name, each in read.items() if np.nanmax(np.r_[each, 0]) > 1e8}
    if not latest:
        return "", {}
    name = max(latest, key=lambda each: np.nanmedian(read[each]))
    dates = pd.Series(pd.to_datetime(read[name], unit="s", errors="coerce"))
    for step in "DWMQY":
        spans = dates.dt.to_period(step)
        if spans.nunique() <= min(_MOST_PERIODS, len(table) / _LEAST_ROWS):
            parts: Any = spans.groupby(spans).indices
            found = {str(span).split("/")[0]: parts[span] for span in sorted(parts)}
            return (name, found) if len(found) > 1 else ("", {})
    return "", {}
