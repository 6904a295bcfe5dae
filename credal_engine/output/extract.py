"""Which rows and columns an export holds, and what it adds for the person who takes it over."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from credal_engine.analysis.explaining.reasons import Reasons
from credal_engine.core.arrays import Bools, Ints
from credal_engine.core.errors import InputError
from credal_engine.data.dataset import prepare
from credal_engine.data.io.writing import check_suffix
from credal_engine.data.review import DECISION, FINAL, NOTE, Review
from credal_engine.data.text import fold, listed, match_names, quoted
from credal_engine.predicting.decision import Decision, undecided_rows, wrong_rows
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.predictions import Predictions

ONLY = ("undecided", "decided", "wrong")
REASONS, EVERY_COLUMN = "reasons", "all"
ANSWERS = (FINAL, "prediction", DECISION, NOTE, REASONS)
"""What a workbook starts with, after the identifier."""
_ID_ROWS, _ID_COLUMNS = 2_000, 30


@dataclass(frozen=True, eq=False)
class Extract:
    """`only` is one of `ONLY`. Unless `leading` is None, it and then the answers go first."""

    only: str | None = None
    rows: Ints | None = None
    columns: tuple[str, ...] = ()
    reasons: Reasons | None = None
    review: Review | None = None
    leading: tuple[str, ...] | None = None
    ids: tuple[str, ...] = ()
    """The columns that identify a row, where they need not be guessed."""

    def __post_init__(self) -> None:
        if self.only not in (None, *ONLY):
            raise InputError(f"only must be one of {', '.join(ONLY)}, not {self.only!r}")

    @property
    def is_for_review(self) -> bool:
        return (
            self.review is not None or self.only == "undecided" or self.names(DECISION, NOTE, FINAL)
        )

    def names(self, *kinds: str) -> bool:
        """Whether the chosen columns may be of one of these kinds."""
        parts = (part for name in self.columns for part in name.replace(",", ":").split(":"))
        return not {*map(fold, kinds)}.isdisjoint(map(fold, parts))

    def needs(self, *kinds: str) -> bool:
        return not self.columns or self.names(EVERY_COLUMN, *kinds)

    def for_file(self, path: str | Path | None, predictions: Predictions) -> Extract:
        """A workbook is for people, and starts with the identifier and the answer."""
        if self.columns or path is None or check_suffix(path) != ".xlsx":
            return self
        ids = self.ids or identifiers(predictions)
        first = [name for name in ids if name in predictions.table.names][:1]
        return replace(self, leading=tuple(first))

    def frozen(self, predictions: Predictions) -> int:
        """How many of a workbook's columns stay in view."""
        if self.leading is None:
            return 1
        return len(self.leading) + min(len(predictions.forecasts), 3)

    def passing(self, decisions: Sequence[Decision]) -> Bools:
        if self.only == "wrong":
            return wrong_rows(decisions)
        return np.asarray(undecided_rows(decisions) == (self.only == "undecided"))

    def arranged(self, names: Sequence[str], kinds: Mapping[str, str]) -> list[str]:
        """Of all the `names`, those to write. A result's kind stands for every column of it."""
        chosen = [name for name in self.leading or () if name in names]
        for answer in ANSWERS if self.leading is not None else ():
            chosen += (name for name, kind in kinds.items() if kind == answer)
        for typed in self.columns or (EVERY_COLUMN,):
            found = _meant(typed, names, kinds)
            for part in [] if found else typed.split(","):
                if not (own := _meant(part.strip(), names, kinds)):
                    raise InputError(
                        f"the export has no column {quoted(part)}; it has {listed(names, 40)}"
                    )
                found += own
            chosen += found
        if self.reasons:
            chosen += _meant(REASONS, names, kinds)
        return list(dict.fromkeys(chosen))


def _meant(typed: str, names: Sequence[str], kinds: Mapping[str, str]) -> list[str]:
    if typed == EVERY_COLUMN:
        return list(names)
    of_kind = [name for name, kind in kinds.items() if kind == typed]
    return of_kind or [*filter(None, match_names([typed], names))]


def identifiers(predictions: Predictions) -> tuple[str, ...]:
    """Of the columns that the model does not use, those that look as if they identify a row."""
    table, forecasts = predictions.table, predictions.forecasts
    variables = (*forecasts[0].rows.variables, *(forecast.target for forecast in forecasts))
    used = set(match_names([each.name for each in variables], table.names))
    others = [name for name in table.names if name not in used][:_ID_COLUMNS]
    if not others or not len(table):
        return ()
    head = prepare(replace(table, cells=table.cells.iloc[:_ID_ROWS][others]), [])
    return tuple(column.name for column in head.columns if column.role == "id")


def review_columns(
    review: Review, forecast: Forecast, decision: Decision, rows: Ints
) -> dict[str, Any]:
    """`final` is the decision, else the single predicted class, else empty."""
    decided = np.full(len(rows), "", dtype=object)
    for place in _reviewed(review, rows):
        row, target = int(rows[place]), forecast.target
        typed = review.decision(row, target.name)
        decided[place] = typed and (match_names([typed], target.levels)[0] or typed)
    classes = np.array(forecast.classes, dtype=object)
    predicted = np.where(decision.sizes == 1, classes[decision.best_guess], "")
    return {DECISION: decided, FINAL: np.where(decided == "", predicted, decided)}


def note_column(review: Review, rows: Ints) -> Any:
    notes = np.full(len(rows), "", dtype=object)
    for place in _reviewed(review, rows):
        notes[place] = review.note(int(rows[place]))
    return notes


def _reviewed(review: Review, rows: Ints) -> Ints:
    return np.flatnonzero(np.isin(rows, list(review.verdicts)))
