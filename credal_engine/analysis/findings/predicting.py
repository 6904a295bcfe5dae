"""The checks of a file that is predicted, whole or chunk by chunk."""

from credal_engine.analysis.findings import doubtful_cells, doubtful_reading, drift, unfit_columns
from credal_engine.analysis.findings.finding import Finding, worst_first
from credal_engine.analysis.findings.flagged import Flagged
from credal_engine.analysis.findings.unseen_classes import UnseenClasses
from credal_engine.core.arrays import Bools
from credal_engine.data.table import Table
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.screening import NEW_CLASS, SHIFTED, Screening


class FileCheck:
    """Give it each chunk's predictions in turn. What it keeps does not grow with the file."""

    def __init__(self) -> None:
        self._rows = 0
        self._flagged: dict[str, Flagged] = {}
        self._unseen: dict[str, UnseenClasses] = {}
        self._reading: list[Finding] = []
        self._screening: Screening | None = None

    def add(self, predictions: Predictions) -> None:
        table = predictions.table
        self._screening = predictions.screening
        self._reading = list(doubtful_reading.in_table(table))
        self._add_flags(predictions, table)
        for forecast in predictions.forecasts:
            name = forecast.target.name
            self._unseen.setdefault(name, UnseenClasses(name)).add(forecast, table, self._rows)
        self._rows += len(table)

    def findings(self, settings: Settings) -> tuple[Finding, ...]:
        found = [
            doubtful_cells.finding(cause, rows, self._rows)
            for cause, rows in self._flagged.items()
            if cause not in unfit_columns.CAUSES
        ]
        # A column's own mark, chosen to fit training, overrules the file's.
        settled = any(each.kind == "decimal-mark" for each in found)
        reading = [each for each in self._reading if not (settled and each.kind == "decimal-mark")]
        for unseen in self._unseen.values():
            found += unseen.find(self._rows)
        if screening := self._screening:
            unfit = list(unfit_columns.find(screening, self._flagged, self._rows, settings))
            if SHIFTED in self._flagged:
                # All else follows from that.
                found = []
            found = [*unfit, *found]
            serious = [name for f in found if f.severity == "serious" for name in f.columns]
            found += drift.find(screening, serious)
        return worst_first([*found, *reading])

    def _add_flags(self, predictions: Predictions, table: Table) -> None:
        rows = predictions.forecasts[0].rows
        names = {variable.name for variable in rows.variables}
        by_cause: dict[str, dict[str, Bools]] = {}
        columns: dict[str, list[str]] = {}
        for note, concerned in rows.flags.items():
            if concerned.any() and not note.endswith(NEW_CLASS):
                name, cause = _column_and_cause(note, names)
                by_cause.setdefault(cause, {})[note] = concerned
                columns.setdefault(cause, []).extend([name] if name else [])
        for cause, flags in by_cause.items():
            self._flagged.setdefault(cause, Flagged()).add(flags, columns[cause], table, self._rows)


def file_findings(predictions: Predictions, settings: Settings) -> tuple[Finding, ...]:
    """Those of a table that a model has predicted, worst first."""
    check = FileCheck()
    check.add(predictions)
    return check.findings(settings)


def _column_and_cause(note: str, names: set[str]) -> tuple[str, str]:
    """A note is "column: cause", and either part may hold a colon of its own."""
    parts = note.split(": ")
    for cut in reversed(range(1, len(parts))):
        if (name := ": ".join(parts[:cut])) in names:
            return name, ": ".join(parts[cut:])
    return "", note
