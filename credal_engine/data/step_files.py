"""Reading the files that steps bring in, for the first time and again."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.io.reading import read_table
from credal_engine.data.shaping import with_steps
from credal_engine.data.steps import Append, FileStep
from credal_engine.data.table import GUESS, ReadOptions, Table, TableStep


def options_to_append(path: Path, sheet: str | None, table: Table) -> ReadOptions:
    """A file of the table's own type is read with the table's options."""
    alike = path.suffix.lower() == Path(table.name).suffix.lower()
    return replace(table.options if alike else GUESS, sheet=sheet)


def read_to_append(path: Path, sheet: str | None, table: Table, job: Job) -> Table:
    options = options_to_append(path, sheet, table)
    return read_table(path, options, job, expected=table.as_read.names)


def steps_read_again(earlier: Table, now: Table, job: Job = UNWATCHED) -> list[TableStep]:
    """Give the steps of an `earlier` reading with their files as they are, unless they are gone."""
    steps = list(earlier.as_given.steps)
    for place, step in enumerate(steps):
        if isinstance(step, FileStep) and (path := step.table.source) and path.is_file():
            old, sheet = step.table, step.table.options.sheet
            if isinstance(step, Append) and old.options == options_to_append(path, sheet, earlier):
                new = read_to_append(path, sheet, now, job)
            else:
                new = read_table(path, old.options, job, expected=old.as_read.names)
            steps[place] = replace(step, table=with_steps(new, steps_read_again(old, new, job)))
    return steps
