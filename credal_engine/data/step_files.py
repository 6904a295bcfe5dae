"""Reading the files that steps bring in, for the first time and again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from credal_engine.core.job import Job
from credal_engine.data.combining import rows_lost
from credal_engine.data.io.reading import read_table
from credal_engine.data.shaping import with_steps
from credal_engine.data.steps import (
    AddOutcomes,
    Append,
    FileStep,
    table_title,
)
from credal_engine.data.table import GUESS, ReadOptions, Table, TableStep
from credal_engine.data.text import listed

_MENDED_ROWS, _MENDED_SHARE = 5, 0.05
"""With more of its rows changed or gone than both of these, a file has been overwritten."""


def options_to_append(path: Path, sheet: str | None, table: Table) -> ReadOptions:
    """A file of the table's own type is read with the table's options."""
    alike = path.suffix.lower() == Path(table.name).suffix.lower()
    return replace(table.options if alike else GUESS, sheet=sheet)


def read_to_append(path: Path, sheet: str | None, table: Table, job: Job) -> Table:
    options = options_to_append(path, sheet, table)
    return read_table(path, options, job, expected=table.as_read.names)


class Rereading:
    """This reads files as they are now. One that is gone, or overwritten, stays as it was read."""

    def __init__(self) -> None:
        self._overwritten: list[str] = []

    @property
    def remark(self) -> str:
        if not self._overwritten:
            return ""
        return (
            f"Reload kept the earlier rows of {listed([*dict.fromkeys(self._overwritten)])}, since "
            "many are no longer in the file. To use the new rows, add or predict the file again."
        )

    def steps(self, earlier: Table, now: Table, job: Job) -> list[TableStep]:
        """Give the steps of an `earlier` reading of a table, for the reading that it has `now`."""
        steps = list(earlier.as_given.steps)
        for place, step in enumerate(steps):
            if isinstance(step, FileStep) and (path := step.table.source) and path.is_file():
                old, sheet = step.table, step.table.options.sheet
                new = read_table(path, old.options, job, expected=old.as_read.names)
                if self._is_overwritten(old, new):
                    continue
                followed = old.options == options_to_append(path, sheet, earlier)
                if isinstance(step, Append) and followed and now.options != earlier.options:
                    new = read_to_append(path, sheet, now, job)
                steps[place] = replace(step, table=with_steps(new, self.steps(old, new, job)))
        return steps

    def predicted(self, old: Table, expected: Sequence[str], job: Job) -> Table:
        """Read a predicted file again. Its outcomes must not pass to another month's rows."""
        if old.source is None or not old.source.is_file():
            return old.as_given
        new = read_table(old.source, old.options, job, expected=expected)
        is_scored = any(isinstance(step, AddOutcomes) for step in old.as_given.steps)
        if is_scored and self._is_overwritten(old, new):
            return old.as_given
        return with_steps(new, self.steps(old, new, job.silent()))

    def _is_overwritten(self, old: Table, new: Table) -> bool:
        size = len(old.as_read)
        allowed = max(min(_MENDED_ROWS, size // 2), _MENDED_SHARE * size)
        if overwritten := rows_lost(old.as_read, new) > allowed:
            self._overwritten.append(table_title(old))
        return overwritten
