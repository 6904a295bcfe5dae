"""The rows that notes concern, added up over the chunks of a file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from credal_engine.analysis.findings.finding import MOST_ROWS_NAMED, Finding, Remedy, Severity
from credal_engine.core.arrays import Bools
from credal_engine.data.table import Table
from credal_engine.data.text import counted
from credal_engine.predicting.forecast import flag_note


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
