"""A table inside a project: its cells, or a link to its file."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from credal_engine.core.arrays import Array
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.core.plain import from_plain
from credal_engine.data.cells import column_of, offsets_and_bytes, strings_of, text_column
from credal_engine.data.io.blocks import Request
from credal_engine.data.io.reading import read_requested
from credal_engine.data.table import REPAIRS, Declared, ReadOptions, Repair, Table
from credal_engine.models.stored import Stored, folders
from credal_engine.output.storage.archive import Folder


class DataMoved(InputError):
    """A project's data file was not found. `name` is what it was called."""

    def __init__(self, project: Path, name: str) -> None:
        self.name = name
        super().__init__(
            f"{project}: its data file {name} has moved or is gone; put it beside the project"
        )


def fingerprint(table: Table) -> str:
    """A hash of the names and cells. Line endings and the encoding do not count."""
    digest = hashlib.sha256(json.dumps([table.names, _declared(table)]).encode())
    for _, cells in table.cells.items():
        codes, texts = pd.factorize(cells)
        digest.update(json.dumps(texts.tolist()).encode())
        digest.update(codes.astype("<i8").tobytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class Link:
    """Where a table's file was, how it was read, and what it held.

    One of the sets of `repairs` gave its cells.
    """

    name: str
    places: tuple[str, ...]
    names: tuple[str, ...]
    options: ReadOptions
    reading: ReadOptions
    sha256: str
    repairs: tuple[tuple[Repair, ...], ...]

    @classmethod
    def to(cls, table: Table, project: Path) -> Link:
        places = (
            *_relative(table, project),
            *([str(table.source.resolve())] if table.source else []),
        )
        facts = (table.name, places, table.names, table.options, table.reading)
        return cls(*facts, fingerprint(table), (tuple(sorted(table.repairs)),))

    def files(self, project: Path) -> list[Path]:
        """The files that may be the data, the likeliest first."""
        return _existing([*self.places, self.name], project)

    def unchanged(self, path: Path, job: Job) -> Table | None:
        """The table as it was, if this file still holds it."""
        # The reading that was used comes second, for when this release guesses another.
        used = (
            Request(path, self.reading, self.names, repairs=REPAIRS.intersection(repairs))
            for repairs in self.repairs
        )
        for request in (Request(path, self.options), *used):
            with suppress(InputError):
                table = read_requested(request, job)
                if fingerprint(table) == self.sha256:
                    reading = replace(table.reading, decimal=self.reading.decimal)
                    return replace(table, options=self.options, reading=reading)
        return None


def store_table(table: Table, project: Path, folder: Folder, job: Job) -> dict[str, Any]:
    """Give a table's facts, and put its cells in the folder."""
    for place, (_, cells) in enumerate(table.cells.items()):
        job.report(place / len(table.names))
        (folder / place).add(Stored({}, _arrays(cells)))
    if table.lines is not None:
        folder.add(Stored({}, {"lines": table.lines}))
    return {
        "name": table.name,
        "places": _relative(table, project),
        "names": table.names,
        "format": table.format,
        "options": asdict(table.options),
        "reading": asdict(table.reading),
        "sheets": table.sheets,
        "notes": table.notes,
        "declared": _declared(table),
        "weights": [name for name, each in table.declared.items() if each.is_weight],
        "value_labels": table.value_labels,
    }


def restore_table(facts: Mapping[str, Any], project: Path, folder: Folder) -> Table:
    arrays = folder.part({}).arrays
    columns = folders(arrays)
    cells = {str(name): _cells(columns[str(k)]) for k, name in enumerate(facts["names"])}
    return Table(
        str(facts["name"]),
        next(iter(_existing([*facts["places"], facts["name"]], project)), None),
        pd.DataFrame(cells, copy=False),
        facts["format"],
        from_plain(ReadOptions, facts["options"]),
        from_plain(ReadOptions, facts["reading"]),
        tuple(map(str, facts["sheets"])),
        tuple(map(str, facts["notes"])),
        {
            name: Declared(kind, tuple(levels), name in facts["weights"])
            for name, kind, levels in facts["declared"]
        },
        arrays.get("lines"),
        {name: dict(labels) for name, labels in facts["value_labels"].items()},
    )


def _arrays(cells: pd.Series[Any]) -> dict[str, Array]:
    if isinstance(column := cells.array, pd.Categorical):
        texts = json.dumps(column.categories.tolist()).encode()
        return {"texts": np.frombuffer(texts, np.uint8), "codes": column.codes}
    if (strings := strings_of(cells)) is None:
        return {"numbers": cells.to_numpy()}
    offsets, content = offsets_and_bytes(strings.combine_chunks())
    return {"offsets": offsets - offsets[0], "utf8": content}


def _cells(arrays: Mapping[str, Array]) -> Any:
    if "numbers" in arrays:
        return arrays["numbers"]
    if "utf8" in arrays:
        offsets, content = arrays["offsets"].astype(np.int32), arrays["utf8"]
        strings = pa.StringArray.from_buffers(
            len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(content)
        )
        strings.validate(full=True)
        return column_of([pa.chunked_array([strings])])
    codes = arrays["codes"]
    texts = np.array(json.loads(arrays["texts"].tobytes()), dtype=object)
    if codes.dtype.kind not in "iu" or ((codes < 0) | (codes >= texts.size)).any():
        raise ValueError("a cell has no text")
    return text_column(codes, texts)


def _declared(table: Table) -> list[Any]:
    return [[name, each.kind, each.levels] for name, each in table.declared.items()]


def _relative(table: Table, project: Path) -> list[str]:
    if table.source is not None:
        # On Windows no relative path leads to another drive.
        with suppress(ValueError):
            way = os.path.relpath(table.source.resolve(), project.resolve().parent)
            return [PurePath(way).as_posix()]
    return []


def _existing(places: list[str], project: Path) -> list[Path]:
    paths = (project.resolve().parent / place for place in places)
    # Unlike Path.is_file, this takes a folder that may not be entered as a plain no.
    return list(dict.fromkeys(path.resolve() for path in paths if os.path.isfile(path)))  # noqa: PTH113
