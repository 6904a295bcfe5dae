"""Reading the files that the user picks. A table that cannot be read can be tried again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.dataset import Dataset, prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import ReadOptions, Table
from credal_engine.data.text import match_names
from credal_engine.output.storage.stored_tables import fingerprint

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class ReadFailure:
    message: str
    options: ReadOptions
    retry: Callable[[ReadOptions], None]


def or_failure(
    work: Callable[[Job], _Result],
    path: Path,
    options: ReadOptions,
    retry: Callable[[ReadOptions], None],
) -> Callable[[Job], _Result | ReadFailure]:
    """`work`, giving a `ReadFailure` where other reading options might help."""

    def attempt(job: Job) -> _Result | ReadFailure:
        try:
            return work(job)
        except InputError as error:
            if not path.is_file() or path.stat().st_size == 0:
                raise
            return ReadFailure(str(error), options, retry)

    return attempt


def read_dataset(path: Path, options: ReadOptions, targets: Sequence[str], job: Job) -> Dataset:
    table = read_table(path, options, job.part(0, 0.7))
    return prepare(table, list(targets) or None, job=job.part(0.7, 1))


def source_of(table: Table) -> Path:
    if table.source is None:
        raise InputError(f"{table.name} has moved or is gone, so it cannot be read again")
    return table.source


def same_cells(first: Table, second: Table) -> bool:
    return len(first) == len(second) and fingerprint(first) == fingerprint(second)


def read_again(earlier: Dataset, path: Path, options: ReadOptions, job: Job) -> Dataset:
    """The target and the edits stay with the columns that keep their names, in any case."""
    table = read_table(path, options, job.part(0, 0.7))
    now = dict(zip(earlier.table.names, match_names(earlier.table.names, table.names), strict=True))
    edits = {new: edit for name, edit in earlier.edits.items() if (new := now.get(name))}
    targets = [*filter(None, map(now.get, earlier.targets))]
    step, independent = job.part(0.7, 1), earlier.independent_rows
    return prepare(table, targets or None, edits, step, independent_rows=independent)
