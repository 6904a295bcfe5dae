"""Cells of a new file that could not be read as those of training were."""

from credal_engine.analysis.findings.finding import Finding, Severity
from credal_engine.analysis.findings.flagged import Flagged
from credal_engine.data.encoding import LIMIT
from credal_engine.data.text import listed
from credal_engine.predicting.screening import NEW_GAP

OPEN_WHERE_IT_MATTERS = "where that could change the answer, the row is left undecided"

_KINDS = {
    "where the training data had": "other-currency",
    "read with a decimal": "decimal-mark",
    NEW_GAP: "new-gaps",
}


def finding(cause: str, rows: Flagged, rows_in_file: int) -> Finding:
    """`cause` is the rows' note, without its column."""
    kind = next((kind for words, kind in _KINDS.items() if words in cause), "unreadable-cells")
    effect = "" if cause.startswith("read with") else f"; {OPEN_WHERE_IT_MATTERS}"
    severity: Severity = "serious" if 2 * max(rows.notes.values()) > rows_in_file else "warning"
    if cause.endswith("to fit the training data") or cause == LIMIT:
        severity = "advice"
    columns = f"{listed(rows.columns)}: " if rows.columns else ""
    return rows.finding(kind, severity, f"{columns}{cause}, {rows.where}{effect}.")
