"""SPSS, Stata and SAS files. A value is read as its label, where all in its column have one."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.tables.cells import Strings
from credal_engine.tables.columns.numbers import number_text
from credal_engine.tables.io.blocks import Block, Request, Source, watched
from credal_engine.tables.io.compression import check_expansion
from credal_engine.tables.table import Declared, ReadOptions, check_width, header_names
from credal_engine.tables.text import listed

_READERS = {"spss": ("SPSS", "sav"), "stata": ("Stata", "dta"), "sas": ("SAS", "sas7bdat")}
_BYTES_PER_CELL = 8


def open_statistics(request: Request, program: str, job: Job) -> Source:
    values, facts = watched(partial(_load, request, *_READERS[program]), job)
    header = header_names(list(values))
    columns: list[Strings] = []
    declared, partly = {}, []
    for name, variable in zip(header, list(values), strict=True):
        job.report(len(columns) / len(header))
        cells = values.pop(variable)
        labels = _distinct_labels(facts.variable_value_labels.get(variable, {}))
        used = set(cells) - {None, ""} if labels else set()
        if labels and used <= labels.keys():
            cells = [labels.get(cell) for cell in cells]
            declared[name] = Declared("categorical", tuple(labels.values()))
        elif not used.isdisjoint(labels):
            partly.append(name)
        column = pa.array(cells, from_pandas=True)
        if facts.readstat_variable_types[variable] == "float" and pa.types.is_floating(column.type):
            column = column.cast(pa.float32())
        columns.append(pa.chunked_array([column.cast(pa.string()).fill_null("")]))
    notes = [f"Only some values of {listed(partly)} have labels, so the values are read."]
    blocks = [Block(columns, np.arange(len(columns[0])) + 1)] if columns and len(columns[0]) else []
    reading = ReadOptions(decimal=".", header=True)
    return Source(
        "statistics", header, iter(blocks), reading, notes if partly else [], (), declared
    )


def _load(request: Request, program: str, suffix: str) -> tuple[dict[str, list[Any]], Any]:
    import pyreadstat

    path, read = request.path, getattr(pyreadstat, f"read_{suffix}")
    try:
        with path.open("rb") as stream:
            facts = read(stream, metadataonly=True, output_format="dict")[1]
            check_width(path.name, facts.number_columns)
            size = _BYTES_PER_CELL * (facts.number_rows or 0) * facts.number_columns
            check_expansion(path.name, path.stat().st_size, size, whole=True)
            stream.seek(0)
            values, facts = read(stream, output_format="dict")
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        UnicodeError,
        OverflowError,
    ) as error:
        raise InputError(f"{path.name}: is not a readable {program} file: {error}") from error
    return values, facts


def _distinct_labels(labels: Mapping[Any, str]) -> dict[Any, str]:
    """Two values with one label stay apart."""
    uses = Counter(labels.values())
    return {
        value: label
        if uses[label] == 1 and label.strip()
        else f"{label} ({value if isinstance(value, str) else number_text(value)})"
        for value, label in labels.items()
    }
