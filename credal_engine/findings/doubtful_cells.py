"""Cells of a new file that could not be read as those of training were."""

from credal_engine.findings.finding import Finding, Severity
from credal_engine.findings.flagged import Flagged
from credal_engine.tables.text import listed

_KINDS = {
    "unseen level": ("unreadable-cells", "; training never saw it, so it counts as missing"),
    "not a number": ("unreadable-cells", "; it counts as missing"),
    "where the training data had": ("other-currency", "; the amounts are not converted"),
    "read with a decimal": ("decimal-mark", ""),
}


def finding(cause: str, rows: Flagged, rows_in_file: int) -> Finding:
    """`cause` is the rows' note, without its column."""
    known = (told for words, told in _KINDS.items() if words in cause)
    kind, effect = next(known, ("unreadable-cells", ""))
    severity: Severity = "serious" if 2 * max(rows.notes.values()) > rows_in_file else "warning"
    if cause.endswith("to fit the training data"):
        severity = "advice"
    columns = f"{listed(rows.columns)}: " if rows.columns else ""
    return rows.finding(kind, severity, f"{columns}{cause}, {rows.where}{effect}.")
