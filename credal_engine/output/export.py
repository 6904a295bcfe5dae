"""Exporting set-valued predictions beside the input's own columns, whole or in part."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from credal_engine.analysis.explaining.reasons import Reasons
from credal_engine.analysis.explaining.suspects import suspect_labels
from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.io.writing import check_suffix, write_table
from credal_engine.data.outcomes import identifying
from credal_engine.data.review import DECISION, FINAL, INPUT_MARK, NOTE, SUSPECT_LABEL, Review
from credal_engine.data.row_search import cell_texts
from credal_engine.data.text import (
    fold,
    found_names,
    listed,
    match_name,
    match_names,
    quoted,
    set_labels,
)
from credal_engine.models.settings.summary import summary
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision, number_sets, undecided_rows, wrong_rows
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.predictions import Predictions

ONLY = ("undecided", "decided", "wrong", "suspect")
REASONS, EVERY_COLUMN = "reasons", "all"
ANSWERS = (FINAL, "prediction", SUSPECT_LABEL, DECISION, NOTE, REASONS)
"""What a workbook starts with, after the identifier."""
_CHUNK_CELLS = 400_000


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
    disputing: bool = False
    """Whether the rows' labels are in question, so that a decision beside one corrects it."""

    def __post_init__(self) -> None:
        if self.only not in (None, *ONLY):
            raise InputError(f"only must be one of {', '.join(ONLY)}, not {self.only!r}")

    @property
    def is_for_review(self) -> bool:
        is_open = self.only == "undecided" or self.disputing
        return self.review is not None or is_open or self.names(DECISION, NOTE, FINAL)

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
        if self.disputing and DECISION in map(kinds.get, chosen):
            chosen += _meant(SUSPECT_LABEL, names, kinds)
        return list(dict.fromkeys(chosen))


def _meant(typed: str, names: Sequence[str], kinds: Mapping[str, str]) -> list[str]:
    if typed == EVERY_COLUMN:
        return list(names)
    of_kind = [name for name, kind in kinds.items() if kind == typed]
    return of_kind or found_names([typed], names)


def identifiers(predictions: Predictions) -> tuple[str, ...]:
    """Of the columns that the model does not use, those that look as if they identify a row."""
    table, forecasts = predictions.table, predictions.forecasts
    variables = (*forecasts[0].rows.variables, *(forecast.target for forecast in forecasts))
    used = set(match_names([each.name for each in variables], table.names))
    return identifying(table, [name for name in table.names if name not in used])


def review_columns(
    review: Review, forecast: Forecast, decision: Decision, rows: Ints
) -> dict[str, Any]:
    """`final` is the decision, else the single predicted class, else empty."""
    decided = np.full(len(rows), "", dtype=object)
    for place in _reviewed(review, rows):
        row, target = int(rows[place]), forecast.target
        typed = review.decision(row, target.name)
        decided[place] = typed and (review.label_for(typed, target.name, target.levels) or typed)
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


def export_predictions(
    predictions: Predictions,
    settings: Settings,
    path: str | Path,
    job: Job = UNWATCHED,
    *,
    only: str | None = None,
    rows: Sequence[int] | Ints | None = None,
    columns: Sequence[str] = (),
    reasons: bool = False,
    review: Review | None = None,
) -> None:
    """Write in the format that the suffix names. A failure leaves the old file.

    `only` is one of `ONLY`; `rows` and `columns` are written in their order.
    """
    chosen = None if rows is None else np.arange(len(predictions.table))[np.asarray(rows, int)]
    if review and (review := review.moved_to(predictions.table)).strays:
        warnings.warn(" ".join(review.notes), stacklevel=2)
    extract = Extract(only, chosen, tuple(columns), None, review)
    if reasons or extract.names(REASONS):
        extract = replace(extract, reasons=Reasons())
    write_extract(predictions, settings, path, extract, job)


def write_extract(
    predictions: Predictions, settings: Settings, path: str | Path, extract: Extract, job: Job
) -> tuple[str, ...]:
    """Returns what there is to say of the reasons."""
    extract = extract.for_file(path, predictions)
    frames = export_frames(predictions, settings, job.part(0, 1, "Exporting"), extract)
    sheet, frozen = settings_sheet(predictions, settings), extract.frozen(predictions)
    write_table(path, frames, settings=sheet, frozen=frozen, job=job)
    return extract.reasons.notes if extract.reasons else ()


def settings_sheet(predictions: Predictions, settings: Settings) -> dict[str, str]:
    sheet = {
        "Data": predictions.table.name,
        "Target": ", ".join(forecast.target.name for forecast in predictions.forecasts),
        "Rows": predictions.description,
        **summary(settings, predictions.rows.targets),
    }
    if level := predictions.level_note(settings):
        sheet["Confidence"] = level
    if approximations := predictions.approximations(settings):
        sheet["Approximation"] = " ".join(approximations)
    return sheet


_WHOLE = Extract()


def export_frames(
    predictions: Predictions, settings: Settings, job: Job = UNWATCHED, extract: Extract = _WHOLE
) -> Iterator[pd.DataFrame]:
    table, forecasts = predictions.table, predictions.forecasts
    if extract.only == "suspect":
        ranked = suspect_labels(predictions)
        rows = ranked if extract.rows is None else extract.rows[np.isin(extract.rows, ranked)]
        extract = replace(extract, only=None, rows=rows, disputing=True)
    order = np.arange(len(table)) if extract.rows is None else extract.rows
    if extract.is_for_review:
        extract = replace(extract, review=(extract.review or Review(table)).moved_to(table))
    size = max(len(order), 1)
    step = 1 + _CHUNK_CELLS // sum(5 * len(forecast.classes) for forecast in forecasts)
    for start in range(0, size, step):
        rows = order[start : start + step]
        share = job.part(start / size, (start + len(rows)) / size)
        share.report(0)
        if extract.only:
            decisions = predictions.decide(settings, rows, share.silent())
            rows = rows[extract.passing(decisions)]
        if start and not len(rows):
            continue
        added, kinds = _results(predictions, settings, rows, extract, share)
        as_they_come = extract.only is None and extract.rows is None
        cells = table.cells.iloc[slice(start, start + step) if as_they_come else rows]
        cells = cells.reset_index(drop=True)
        cells.columns = pd.Index(_input_names(table.names, set(added)))
        frame = pd.concat([cells, pd.DataFrame(added)], axis=1)
        names = frame.columns.tolist()
        yield frame if (chosen := extract.arranged(names, kinds)) == names else frame[chosen]


def _results(
    predictions: Predictions, settings: Settings, rows: Ints, extract: Extract, job: Job
) -> tuple[dict[str, Any], dict[str, str]]:
    """The added columns, and the kind of each, such as "lower"."""
    forecasts, table = predictions.forecasts, predictions.table
    added: dict[str, Any] = {}
    kinds: dict[str, str] = {}
    for k, forecast in enumerate(forecasts):
        step = job.step(k, len(forecasts))
        decision = forecast.decide(settings, rows, job.silent())
        bounds = None
        if extract.needs("lower", "upper"):
            bounds = forecast.intervals(
                settings, rows, job=step.silent() if extract.reasons else step
            )
        columns = _added_columns(forecast, settings, rows, decision, bounds, job)
        if extract.reasons:
            texts = extract.reasons.texts(table, forecast, rows, decision, settings, step)
            columns[REASONS] = np.array(texts, dtype=object)
        if extract.disputing:
            name = match_name(forecast.target.name, table.names)
            labels = cell_texts(table, name, rows) if name else [""] * len(rows)
            columns[SUSPECT_LABEL] = np.array(labels, dtype=object)
        if extract.review:
            columns |= review_columns(extract.review, forecast, decision, rows)
        prefix = f"{forecast.target.name}:" if len(forecasts) > 1 else ""
        added |= {prefix + name: values for name, values in columns.items()}
        kinds |= {prefix + name: name.partition(":")[0] for name in columns}
    if extract.review:
        added[NOTE], kinds[NOTE] = note_column(extract.review, rows), NOTE
    return added, kinds


def _input_names(names: tuple[str, ...], added: set[str]) -> list[str]:
    """An input column named like an added one gives way, so that scripts find the results."""
    taken, kept = added | set(names), []
    for name in names:
        if name in added:
            while name in taken:
                name += INPUT_MARK
            taken.add(name)
        kept.append(name)
    return kept


def _added_columns(
    forecast: Forecast,
    settings: Settings,
    rows: Ints,
    decision: Decision,
    bounds: tuple[Floats, Floats] | None,
    job: Job,
) -> dict[str, Any]:
    classes = forecast.classes
    which = number_sets(decision.sets)
    distinct = decision.sets[np.unique(which, return_index=True)[1]]
    labels = set_labels(classes)
    joined = np.array(["|".join(compress(labels, each)) for each in distinct], dtype=object)
    notes = forecast.notes(rows)
    if approximation := forecast.approximation(settings):
        label = approximation.partition(":")[0].lower()
        notes = ["; ".join(filter(None, (note, label))) for note in notes]
    columns: dict[str, Any] = {
        "prediction": joined[which],
        "set_size": decision.sizes,
        "best_guess": np.array(classes, dtype=object)[decision.best_guess],
        "notes": np.array(notes, dtype=object),
    }
    if decision.own_guess is not None:
        columns["handed_over"] = (decision.sizes > 1).astype(np.int8)
    if decision.rank is not None:
        columns["rank"] = np.where(decision.rank < 0, np.nan, decision.rank + 1)
    if forecast.evidence is not None:
        columns["evidence"] = forecast.evidence[rows]
    per_class: dict[str, Array] = {
        "in_set": decision.sets.astype(np.int8),
        "probability": forecast.probabilities[rows],
    }
    if bounds is not None:
        per_class["lower"], per_class["upper"] = bounds
    if forecast.plausibility is not None:
        under_costs = forecast.plausibility_under(settings, job.silent())
        plausibility = forecast.plausibility if under_costs is None else under_costs
        per_class["plausibility"] = plausibility[rows]
    for position, label in enumerate(classes):
        columns.update({f"{name}:{label}": part[:, position] for name, part in per_class.items()})
    return columns
