"""The columns of the table of predictions: their titles, texts, sort keys and copies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from credal_engine.core.arrays import MISSING, Array, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.cells import shown_cell
from credal_engine.data.review import Review
from credal_engine.data.rows import Variable
from credal_engine.data.text import found_names, match_names, set_labels
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.joint_decision import relevant_class
from credal_engine.predicting.predictions import Predictions
from credal_gui.plots.intervals import probability_text, range_text
from credal_gui.state.row_details import MAX_INTERVALS, Interval, RowDetail, row_details
from credal_gui.state.row_order import column_keys
from credal_gui.widgets.grid import tab_separated

ColumnKind = Literal[
    "row",
    "prediction",
    "intervals",
    "truth",
    "answer",
    "known",
    "doubt",
    "notes",
    "input",
    "decision",
]
TICK, CROSS, DOUBTFUL = "✓", "✗", "?"
ABSTAINS = f"{DOUBTFUL} abstains"
MAX_CELLS = 1_000_000


@dataclass(frozen=True)
class TableColumn:
    kind: ColumnKind
    title: str
    help: str
    target: int = 0
    """This is the position of the target that the column speaks of."""


_ROW = TableColumn("row", "Row", "The row's place in the table, not counting the header.")
_PREDICTION = TableColumn(
    "prediction",
    "Prediction",
    "The classes that the data cannot rule out, best guess first. "
    "A row with more than one is undecided.",
)
_INTERVALS = TableColumn(
    "intervals",
    "Probability",
    f"The range of probability of each predicted class (the first {MAX_INTERVALS}), from 0 to 1. "
    "The figures are those of the best guess. Where the inspector says “outer bounds”, "
    "the exact ranges may be somewhat narrower. Right-click to show one class in every row.",
)
_TRUTH = TableColumn(
    "truth",
    "Truth",
    f"The known class: {TICK} if it is the one predicted, {CROSS} if it was ruled out.",
)
_DOUBT = TableColumn(
    "doubt",
    "Doubt",
    "How well the runner-up holds against the leading class at your costs, from 0 to 1. "
    "Click to put the hardest rows first.",
)
_MEAN_DOUBT = replace(_DOUBT, help=f"{_DOUBT.help} It is the mean over the targets.")
_DECISION = TableColumn(
    "decision", "Decision", "The class that you chose, and your note. → marks a corrected label."
)
_NOTES = TableColumn("notes", "Notes", "Anything unusual about how the row was predicted.")


def _answer_column(position: int, name: str) -> TableColumn:
    meaning = (
        f"{name}: the answer, with {TICK} or {CROSS} where the class is known. "
        f"“{ABSTAINS}” means that no class is ruled out, and {DOUBTFUL} before some classes that "
        "these are left. Under rank loss, #1 is the label most likely to be present."
    )
    return TableColumn("answer", name, meaning, position)


def _known_column(position: int, name: str) -> TableColumn:
    return TableColumn("known", f"{name} (known)", f"The known class of {name}.", position)


def _focused_column(label: str) -> TableColumn:
    meaning = (
        f"The range of probability of {label}, from 0 to 1. Click to put the likeliest rows "
        "first, and right-click for another class."
    )
    return TableColumn("intervals", f"Probability of {label}", meaning)


def usual_focus(targets: Sequence[Variable]) -> int | None:
    """Choose the class whose probability every row shows, which only a target of two has."""
    binary = len(targets) == 1 and len(targets[0].levels) == 2
    return relevant_class(targets[0]) if binary else None


class Sheet:
    """A sheet lays a table and its forecasts out as columns, with the `review` of its rows.

    `focus` is the class whose probability every row shows, if there is one.
    """

    def __init__(self, predictions: Predictions, review: Review, focus: int | None) -> None:
        self.review, self.focus = review, focus
        self.predictions, self.table = predictions, predictions.table
        self.forecasts = predictions.forecasts
        self.targets = tuple(forecast.target for forecast in self.forecasts)
        self._truth_names = match_names([t.name for t in self.targets], self.table.names)
        self._known = [k for k, f in enumerate(self.forecasts) if (f.truth != MISSING).any()]
        self.has_truth = bool(self._known)
        self.doubts = predictions.doubt
        self._cells: dict[str, pd.api.extensions.ExtensionArray] = {}
        first = found_names(review.ids, self.table.names)[:1]
        placed = {*first, *self._truth_names}
        self.columns = [
            _ROW,
            *(TableColumn("input", name, name) for name in first),
            *self._result_columns(),
            *(TableColumn("input", name, name) for name in self.table.names if name not in placed),
        ]
        self.frozen = 1 + len(first) + len(self.targets)
        """So many columns, which name the row and give its answers, stay in view."""
        self.layout = [(c.kind, self.source_of(c), c.target) for c in self.columns]

    def source_of(self, column: TableColumn) -> str | None:
        """Name the table's column that one of the sheet's shows, if any."""
        if column.kind in ("truth", "known"):
            return self._truth_names[column.target]
        return column.title if column.kind == "input" else None

    def _result_columns(self) -> list[TableColumn]:
        notes = [_NOTES] if any(map(_has_notes, self.forecasts)) else []
        if len(self.targets) == 1:
            labels = self.targets[0].levels
            ranges = _INTERVALS if self.focus is None else _focused_column(labels[self.focus])
            return [
                _PREDICTION,
                _DECISION,
                ranges,
                *([_TRUTH] if self.has_truth else []),
                _DOUBT,
                *notes,
            ]
        answers = [_answer_column(k, target.name) for k, target in enumerate(self.targets)]
        known = [_known_column(k, self.targets[k].name) for k in self._known]
        return [*answers, _DECISION, _MEAN_DOUBT, *notes, *known]

    def text(self, column: TableColumn, row: int, detail: RowDetail | None) -> str:
        match column.kind:
            case "row":
                return str(row + 1)
            case "input":
                return self._cell(column.title, row)
            case "doubt":
                return f"{self.doubts[row]:.2f}"
            case "decision":
                return self.decision_text(row)
            case "known":
                return self.truth(column, row)
            case "truth":
                return f"{self.verdict(column, row, detail)} {self.truth(column, row)}".strip()
        if detail is None:
            return ""
        if column.kind == "notes":
            return detail.note
        if column.kind == "answer":
            return f"{self.verdict(column, row, detail)} {self.answer(column, detail)}".strip()
        labels = self._labels(column, detail)
        if column.kind == "prediction":
            return self.span(column, detail) or " | ".join(set_labels(labels))
        if self.focus is not None:
            return interval_text(detail.intervals[self.focus])
        classes, ranges = self.classes(column), detail.intervals.items()
        return "; ".join(f"{classes[member]} {interval_text(each)}" for member, each in ranges)

    def decision_text(self, row: int) -> str:
        if row not in self.review.verdicts:
            return ""
        review, names = self.review, [target.name for target in self.targets]
        labels = [(n, "→ " * review.corrects(row, n) + review.decision(row, n)) for n in names]
        named = (f"{name}: " * (len(labels) > 1) + label for name, label in labels if label)
        return " · ".join(filter(None, ("; ".join(named), self.review.note(row))))

    def hint(self, column: TableColumn, row: int, detail: RowDetail | None) -> str:
        """Give a cell's tooltip: its text and, for an answer, what the cell has no room for."""
        lines = [self.text(column, row, detail)]
        if (
            column.kind in ("answer", "prediction")
            and detail
            and (column.kind == "answer" or self.span(column, detail))
        ):
            best, *others = self._labels(column, detail)
            lines += [f"Best guess: {best}"] * bool(others)
            lines.append(f"Known class: {self.truth(column, row) or 'none'}")
        return "\n".join(lines)

    def classes(self, column: TableColumn) -> tuple[str, ...]:
        return self.forecasts[column.target].classes

    def span(self, column: TableColumn, detail: RowDetail) -> str:
        return self.targets[column.target].span_text(detail.answers[column.target].members)

    def answer(self, column: TableColumn, detail: RowDetail) -> str:
        if self._abstains(column, detail):
            return ABSTAINS
        labels, rank = self._labels(column, detail), detail.answers[column.target].rank
        if len(labels) > 1:
            return f"{DOUBTFUL} {self.span(column, detail) or ' | '.join(labels)}"
        return f"#{rank} {labels[0]}" if rank else labels[0]

    def truth(self, column: TableColumn, row: int) -> str:
        position, classes = self.forecasts[column.target].truth[row], self.classes(column)
        if (name := self._truth_names[column.target]) is None:
            return ""
        if position == MISSING:
            return cell if "|" in (cell := self._cell(name, row)) else ""
        return classes[position] if position < len(classes) else self._cell(name, row)

    def verdict(self, column: TableColumn, row: int, detail: RowDetail | None) -> str:
        """Tick or cross an answer whose class is known. An undecided one earns no tick."""
        position = self.forecasts[column.target].truth[row]
        if detail is None or position == MISSING:
            return ""
        members = detail.answers[column.target].members
        return CROSS if position not in members else TICK * (len(members) == 1)

    def sort_keys(self, column: TableColumn, settings: Settings, job: Job) -> Array:
        forecast, every = self.forecasts[column.target], np.arange(len(self.table))
        match column.kind:
            case "input":
                return column_keys(self.table, column.title)
            case "doubt":
                return self.doubts
            case "decision":
                ranks, rows = np.full(len(every), np.nan), list(self.review.verdicts)
                ranks[rows] = pd.factorize(np.array([*map(self.decision_text, rows)]), True)[0]
                return ranks
            case "truth" | "known":
                return np.where(forecast.truth == MISSING, np.nan, forecast.truth)
            case "intervals" if self.focus is not None:
                return forecast.probabilities[:, self.focus]
            case "intervals":
                return np.asarray(forecast.probabilities.max(axis=1))
            case "prediction" | "answer":
                decision = forecast.decide(settings, job=job)
                if decision.rank is not None:
                    return np.where(decision.rank < 0, len(self.targets), decision.rank)
                return np.asarray(
                    decision.best_guess + decision.sizes.astype(int) * len(forecast.classes)
                )
            case "notes":
                notes = map("".join, zip(*(f.notes(every) for f in self.forecasts), strict=True))
                ranks, _ = pd.factorize(np.array(list(notes)), True)
                return np.asarray(ranks)
        return every

    def _labels(self, column: TableColumn, detail: RowDetail) -> list[str]:
        return [self.classes(column)[member] for member in detail.answers[column.target].members]

    def _abstains(self, column: TableColumn, detail: RowDetail) -> bool:
        return len(detail.answers[column.target].members) == len(self.classes(column))

    def _cell(self, name: str, row: int) -> str:
        if name not in self._cells:
            self._cells[name] = self.table.cells[name].array
        return shown_cell(self._cells[name][row])


def _has_notes(forecast: Forecast) -> bool:
    flags = [forecast.rows.flags, *(fold.beliefs.flags for fold in forecast.folds)]
    flagged = any(rows.any() for each in flags for rows in each.values())
    return flagged or any(fold.note for fold in forecast.folds)


def interval_text(interval: Interval) -> str:
    lower, estimate, upper = interval
    return probability_text(estimate) if upper - lower < 1e-9 else range_text(lower, upper)


def clipboard_text(sheet: Sheet, settings: Settings, rows: Ints, job: Job) -> str:
    if len(rows) * len(sheet.columns) > MAX_CELLS:
        raise InputError(f"That is more than {MAX_CELLS:,} cells to copy; use Export instead.")
    details = row_details(
        sheet.predictions, settings, rows, sheet.focus, job.part(0, 0.5, "Copying")
    )

    columns = [each for each in sheet.columns if each.kind != "decision" or sheet.review.verdicts]

    def lines() -> Iterator[list[str]]:
        yield [column.title for column in columns]
        for row, detail in zip(rows.tolist(), details, strict=True):
            job.check()
            yield [sheet.text(column, row, detail) for column in columns]

    return tab_separated(lines())
