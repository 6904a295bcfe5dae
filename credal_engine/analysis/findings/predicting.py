"""The checks of a file that is predicted, whole or chunk by chunk."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from credal_engine.analysis.findings.doubtful_reading import warning_notes
from credal_engine.analysis.findings.finding import (
    MOST_ROWS_NAMED,
    Finding,
    Remedy,
    Severity,
    worst_first,
)
from credal_engine.analysis.findings.shortfall import Shortfall
from credal_engine.core.arrays import Bools
from credal_engine.data.encoding import EITHER_MARK, LIMIT
from credal_engine.data.scope import OUT_OF_SCOPE
from credal_engine.data.table import Table
from credal_engine.data.text import clean, counted, listed, quoted
from credal_engine.models.settings.values import Settings
from credal_engine.models.text_features import NO_KNOWN_WORD
from credal_engine.predicting.forecast import flag_note
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.screening import (
    EMPTY,
    FAR,
    NEW_CLASS,
    NEW_GAP,
    OTHER_UNITS,
    SHIFTED,
    Screening,
)

_MOST_KEPT = 1_000
OPEN_WHERE_IT_MATTERS = "where that could change the answer, the row is left undecided"

_KINDS = {
    "where the training data had": "other-currency",
    "read with a decimal": "decimal-mark",
    EITHER_MARK: "decimal-mark",
    NEW_GAP: "new-gaps",
}
_UNFIT = (OUT_OF_SCOPE, EMPTY, FAR, OTHER_UNITS, SHIFTED)


@dataclass
class Flagged:
    """The rows with one cause, in whichever columns. `notes` counts the rows of each note."""

    columns: list[str] = field(default_factory=list)
    count: int = 0
    rows: list[int] = field(default_factory=list)
    place: str = ""
    notes: dict[str, int] = field(default_factory=dict)

    def add(
        self, flags: Mapping[str, Bools], columns: Iterable[str], table: Table, at: int
    ) -> None:
        """`at` is the position of the table's first row in its file."""
        rows = np.flatnonzero(np.any(list(flags.values()), axis=0))
        self.columns = list(dict.fromkeys([*self.columns, *columns]))
        self.count += len(rows)
        self.rows += (at + rows[: MOST_ROWS_NAMED - len(self.rows)]).tolist()
        self.place = self.place or table.place(int(rows[0]))
        for note, concerned in flags.items():
            self.notes[note] = self.notes.get(note, 0) + int(np.count_nonzero(concerned))

    @property
    def where(self) -> str:
        if self.count == 1:
            return f"on {self.place}"
        return f"in {counted(self.count, 'row')}, first on {self.place}"

    def finding(
        self, kind: str, severity: Severity, text: str, remedy: Remedy | None = None
    ) -> Finding:
        notes = tuple(flag_note(note, count) for note, count in self.notes.items())
        return Finding(kind, severity, text, tuple(self.columns), tuple(self.rows), remedy, notes)


class FileCheck:
    """Give it each chunk's predictions in turn. What it keeps does not grow with the file."""

    def __init__(self) -> None:
        self._rows = 0
        self._flagged: dict[str, Flagged] = {}
        self._unseen: dict[str, tuple[Flagged, dict[str, None]]] = {}
        self._notes: tuple[str, ...] = ()
        self._screening: Screening | None = None
        self.shortfalls: list[Shortfall] = []

    def add(self, predictions: Predictions, settings: Settings) -> None:
        table = predictions.table
        self.shortfalls = self.shortfalls or [*map(Shortfall, range(len(predictions.forecasts)))]
        for each in self.shortfalls:
            each.add(predictions, settings)
        self._screening = predictions.screening
        self._notes = table.notes
        self._add_flags(predictions, table)
        for forecast in predictions.forecasts:
            name = forecast.target.name
            rows, labels = self._unseen.setdefault(name, (Flagged(), {}))
            if (unseen := forecast.truth == len(forecast.classes)).any():
                rows.add({f"{name}: {NEW_CLASS}": unseen}, [name], table, self._rows)
                cells = table.cells[table.resolve(name)].iloc[np.flatnonzero(unseen)].unique()
                labels |= {clean(str(cell)): None for cell in cells[: _MOST_KEPT - len(labels)]}
        self._rows += len(table)

    def findings(self, settings: Settings) -> tuple[Finding, ...]:
        found = [
            _doubtful_cells(cause, rows, self._rows)
            for cause, rows in self._flagged.items()
            if cause not in _UNFIT
        ]
        # A column's own mark, chosen to fit training, overrules the file's.
        settled = any(each.kind == "decimal-mark" for each in found)
        reading = [
            each
            for each in warning_notes(self._notes)
            if not (settled and each.kind == "decimal-mark")
        ]
        found += (_unseen_classes(*each, self._rows) for each in self._unseen.values() if each[1])
        if screening := self._screening:
            unfit = list(_unfit_columns(screening, self._flagged, self._rows, settings))
            if SHIFTED in self._flagged:
                # All else follows from that.
                found = []
            found = [*unfit, *found]
            serious = [name for f in found if f.severity == "serious" for name in f.columns]
            found += _drift(screening, serious)
            for each in () if SHIFTED in self._flagged else self.shortfalls:
                found += each.findings(screening)
        return worst_first([*found, *reading])

    def _add_flags(self, predictions: Predictions, table: Table) -> None:
        rows = predictions.forecasts[0].rows
        names = {variable.name for variable in rows.variables}
        by_cause: dict[str, dict[str, Bools]] = {}
        columns: dict[str, list[str]] = {}
        flags = dict(rows.flags)
        for fold in (fold for each in predictions.forecasts for fold in each.folds):
            for note in (note for note in fold.beliefs.flags if note.endswith(NO_KNOWN_WORD)):
                own = flags.setdefault(note, np.zeros(len(rows), bool))
                own[fold.source] |= fold.beliefs.flags[note]
        for note, concerned in flags.items():
            if concerned.any() and not note.endswith(NEW_CLASS):
                name, cause = _column_and_cause(note, names)
                by_cause.setdefault(cause, {})[note] = concerned
                columns.setdefault(cause, []).extend([name] if name else [])
        for cause, flags in by_cause.items():
            self._flagged.setdefault(cause, Flagged()).add(flags, columns[cause], table, self._rows)


def file_findings(predictions: Predictions, settings: Settings) -> tuple[Finding, ...]:
    """Those of a table that a model has predicted, worst first."""
    check = FileCheck()
    check.add(predictions, settings)
    return check.findings(settings)


def _column_and_cause(note: str, names: set[str]) -> tuple[str, str]:
    """A note is "column: cause", and either part may hold a colon of its own."""
    if note.startswith(OUT_OF_SCOPE):
        return "", OUT_OF_SCOPE
    parts = note.split(": ")
    for cut in reversed(range(1, len(parts))):
        if (name := ": ".join(parts[:cut])) in names:
            return name, ": ".join(parts[cut:])
    return "", note


def _unseen_classes(rows: Flagged, labels: Iterable[str], rows_in_file: int) -> Finding:
    text = (
        f"{quoted(rows.columns[0])} has classes that the model never saw and cannot answer, "
        f"{rows.where}: {listed(list(labels))}."
    )
    severity: Severity = "serious" if rows.count >= 0.1 * rows_in_file else "warning"
    return rows.finding("unseen-class", severity, text)


def _doubtful_cells(cause: str, rows: Flagged, rows_in_file: int) -> Finding:
    """`cause` is the rows' note, without its column."""
    kind = next((kind for words, kind in _KINDS.items() if words in cause), "unreadable-cells")
    effect = "" if cause.startswith("read with") else f"; {OPEN_WHERE_IT_MATTERS}"
    severity: Severity = "serious" if 2 * max(rows.notes.values()) > rows_in_file else "warning"
    if cause.endswith("to fit the training data") or cause == LIMIT:
        severity = "advice"
    columns = f"{listed(rows.columns)}: " if rows.columns else ""
    return rows.finding(kind, severity, f"{columns}{cause}, {rows.where}{effect}.")


def _unfit_columns(
    screening: Screening, flagged: Mapping[str, Flagged], rows_in_file: int, settings: Settings
) -> Iterator[Finding]:
    trusts = settings["far_values"] == "use"
    effect = "the answers there cannot be trusted" if trusts else OPEN_WHERE_IT_MATTERS
    if not trusts and settings["undecided"] == "guess":
        effect = "the answers there are mere guesses from the other columns"
    remedy = None if trusts else Remedy.by_settings("Use the values anyway", far_values="use")
    positions = {screening.features[k].name: k for k in screening.used}
    if rows := flagged.get(SHIFTED):
        rows.columns = [screening.features[k].name for k in screening.displaced]
        text = (
            f"The columns do not seem to be the training columns, but shifted or swapped: values "
            f"like those of {quoted(rows.columns[0])} are in "
            f"{quoted(next(iter(screening.displaced.values())))}, so line the columns up."
        )
        yield rows.finding("shifted-columns", "serious", text)
    if rows := flagged.get(OUT_OF_SCOPE):
        broken = [each for each in screening.scope if each.note in rows.notes]
        rows.columns = list(dict.fromkeys(each.column.name for each in broken))
        is_open = not trusts and settings["undecided"] == "keep"
        text = (
            f"The model learned only from some rows ({'; '.join(map(str, broken))}). "
            f"This file has another kind {rows.where}, so "
            f"{'every class stays there' if is_open else 'the answers there cannot be trusted'}."
        )
        many = rows.count >= 0.1 * rows_in_file
        yield rows.finding("outside-kept-rows", "serious" if many else "warning", text, remedy)
    for each in (each for each in screening.scope if not each.applies_to(screening.sampled)):
        text = (
            f"The model learned only from some rows ({each}). This file has no "
            f"{quoted(each.column.name)}, so its rows are taken to be such."
        )
        yield Finding("outside-kept-rows", "advice", text)
    if rows := flagged.get(EMPTY):
        is_whole = min(rows.notes.values()) == rows_in_file
        amount = "no values" if is_whole else f"no values {rows.where}"
        has = "it has" if len(rows.columns) == 1 else "they have"
        text = (
            f"The model uses {listed(rows.columns)}, but {has} {amount}; {OPEN_WHERE_IT_MATTERS}."
        )
        yield rows.finding("empty-column", "serious", text)
    if rows := flagged.get(OTHER_UNITS):
        name, scale = rows.columns[0], screening.scales.get(positions[rows.columns[0]])
        text = (
            f"{quoted(name)}{_too(rows)} seems to be in other units"
            f"{_times(scale)}; this concerns {counted(rows.count, 'row')}, and {effect}."
        )
        yield rows.finding("other-units", "serious", text, remedy)
    if rows := flagged.get(FAR):
        name = rows.columns[0]
        marks = screening.summaries[positions[name]].marks
        text = (
            f"{quoted(name)}{_too(rows)} is far outside its training range of about "
            f"{marks[0]:,.7g} to {marks[-1]:,.7g} {rows.where}, and {effect}."
        )
        many = rows.count >= 0.1 * rows_in_file
        yield rows.finding("far-outside-training", "serious" if many else "warning", text, remedy)


def _too(rows: Flagged) -> str:
    return f" (like {listed(rows.columns[1:], 3)})" if len(rows.columns) > 1 else ""


def _times(scale: float | None) -> str:
    if scale is None:
        return ""
    times = float(f"{max(scale, 1 / scale):.2g}")
    return f": its numbers are about {times:,.10g} times {'larger' if scale > 1 else 'smaller'}"


def _drift(screening: Screening, explained: Collection[str]) -> Iterator[Finding]:
    """`explained` has the columns whose trouble another finding names."""
    distances = {}
    for k in screening.used:
        summary, values = screening.summaries[k], screening.sample.values[k]
        name = screening.features[k].name
        if name not in explained and summary.has_drifted(values, len(screening.used)):
            distances[name] = summary.distance(values)
    if names := sorted(distances, key=lambda name: -distances[name]):
        yield Finding(
            "drift",
            "warning",
            f"These rows have drifted from the training rows in {listed(names, 3)}, so the "
            "figures from training may not hold for them.",
            tuple(names),
        )
