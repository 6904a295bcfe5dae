"""What one settled step does to a table."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.data.cells import column_of, recoded, shrunk
from credal_engine.data.columns.column import Column
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.dates import DAY
from credal_engine.data.columns.numbers import number_text
from credal_engine.data.combining import Lookup, taken
from credal_engine.data.conditions import Selector, parse_conditions
from credal_engine.data.encoding import encode_rows
from credal_engine.data.formulas import parse_formula
from credal_engine.data.row_search import cell_texts
from credal_engine.data.steps import CutClasses, Derive, Join, KeepRows, RenameLevel
from credal_engine.data.table import Declared, Table, TableStep
from credal_engine.data.text import counted, match_name


def numbers_of(table: Table, column: Column) -> Floats:
    return encode_rows(table, [column]).values[0]


def applied(step: TableStep, table: Table) -> Table:
    if isinstance(step, Derive):
        return _derived(step, table)
    if isinstance(step, RenameLevel):
        return _renamed(step, table)
    if isinstance(step, CutClasses):
        return _cut(step, table)
    if isinstance(step, Join):
        return Lookup(step, table).joined_to(table)
    assert isinstance(step, KeepRows)
    return _kept(step, table)


def _kept(step: KeepRows, table: Table) -> Table:
    selector, met = Selector(table, step.reads), np.ones(len(table), dtype=bool)
    for condition, wanted in parse_conditions(step.condition, table):
        met &= selector.rows([condition]) == wanted
    if not met.any():
        raise InputError(f"no row of {table.name} meets it")
    rows = np.flatnonzero(met)
    cells = {name: taken(column, rows) for name, column in table.cells.items()}
    note = f"Kept {len(rows):,} of {counted(len(table), 'row')}, where {step.condition}."
    return replace(
        table,
        cells=pd.DataFrame(cells, copy=False),
        lines=table.row_lines[rows],
        appended=tuple((int(met[:start].sum()), w, file) for start, w, file in table.appended),
        notes=(*table.notes, note),
    )


def _derived(step: Derive, table: Table) -> Table:
    known = {column.name: column for column in step.reads}

    @cache
    def read(typed: str, as_text: bool) -> pa.Array:
        column = known[match_name(typed, list(known)) or typed]
        if column.kind != "categorical" and not as_text:
            numbers = numbers_of(table, column)
            return pa.array(numbers / DAY if column.kind == "date" else numbers, from_pandas=True)
        values = Contents(table, table.resolve(column.name), column.missing_markers)
        return pa.array(values.texts, pa.string(), mask=values.marked).take(values.codes)

    value = parse_formula(step.formula).value(read)
    if value.type == pa.float64():
        return _with_column(table, step.name, value.to_numpy(False), Declared("numeric"))
    texts = pc.if_else(value, "TRUE", "FALSE") if value.type == pa.bool_() else value
    cells = column_of(shrunk([pa.chunked_array([texts.cast(pa.string()).fill_null("")])]))
    return _with_column(table, step.name, cells, Declared("categorical"))


def _renamed(step: RenameLevel, table: Table) -> Table:
    values = Contents(table, name := table.resolve(step.column), ())
    labels = zip(values.texts, values.labels, strict=True)
    texts = [step.new if label == step.old else step.renamed(text) for text, label in labels]
    if declared := table.declared.get(name):
        levels = map(step.renamed, declared.levels)
        declared = replace(declared, levels=tuple(dict.fromkeys(filter(None, levels))))
        declared = declared if declared.kind == "categorical" else None
    return _with_column(table, name, recoded(values.codes, texts), declared)


def _cut(step: CutClasses, table: Table) -> Table:
    """A cell that names a class already stays. Any other that is no number becomes blank."""
    name, points = table.resolve(step.column), step.rule.points
    numbers = numbers_of(table, *step.reads)
    ends = [*map(number_text, points)]
    classes = [f"up to {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends)), f"over {ends[-1]}"]
    codes, gaps = np.searchsorted(points, numbers), np.flatnonzero(np.isnan(numbers))
    places = {label: code for code, label in enumerate(classes)}
    codes[gaps] = [places.get(text, len(classes)) for text in cell_texts(table, name, gaps)]
    declared = Declared("categorical", tuple(classes))
    return _with_column(table, name, recoded(codes, [*classes, ""]), declared)


def _with_column(table: Table, name: str, cells: Any, declared: Declared | None) -> Table:
    name, frame = match_name(name, table.names) or name, table.cells.copy(deep=False)
    frame[name] = cells
    others = {other: each for other, each in table.declared.items() if other != name}
    return replace(table, cells=frame, declared=others | ({name: declared} if declared else {}))
