"""Those notes on reading a table that warn, and do not merely inform.

Notes are saved as text, in projects and models, so they are known here by their wording.
"""

import re
from collections.abc import Iterable, Iterator

from credal_engine.findings.finding import Finding, Severity
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.table import Table

_WARNINGS: tuple[tuple[str, Severity, str], ...] = (
    ("unreadable-cells", "warning", r"numbers?, and counts? as missing"),
    ("decimal-mark", "warning", r"has both decimal marks"),
    ("similar-spellings", "warning", r"are spelled alike but none is rare"),
    ("ragged-rows", "warning", r"^Too few cells|^Left out text that is not a row"),
    ("summary-rows", "warning", r"^Kept a row that is named like totals"),
    ("encoding", "advice", r"^Read as \S+ text"),
)


def in_table(table: Table) -> Iterator[Finding]:
    return _among(table.notes, ())


def in_dataset(dataset: Dataset) -> Iterator[Finding]:
    yield from in_table(dataset.table)
    for column in dataset.columns:
        if column.role in ("feature", "target"):
            yield from _among(column.notes, (column.name,))


def _among(notes: Iterable[str], columns: tuple[str, ...]) -> Iterator[Finding]:
    for note in notes:
        for kind, severity, wording in _WARNINGS:
            if re.search(wording, note):
                yield Finding(kind, severity, note, columns)
                break
