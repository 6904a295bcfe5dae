"""Applying steps to a table: all of them for training, and a model's own for a new table."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import compress, pairwise
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.cells import column_of, recoded, shrunk
from credal_engine.data.columns.column import CellKind, Column, ColumnEdit
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.dates import DAY
from credal_engine.data.columns.describing import describe, markers_of
from credal_engine.data.columns.guessing import holds_numbers
from credal_engine.data.columns.moments import holds_dates
from credal_engine.data.columns.numbers import CODES, level_text, number_text, parse_number
from credal_engine.data.columns.spellings import level_key
from credal_engine.data.combining import Lookup, appended, taken
from credal_engine.data.conditions import Selector, parse_conditions
from credal_engine.data.dataset import Dataset, prepare
from credal_engine.data.encoding import encode_rows
from credal_engine.data.formulas import parse_formula
from credal_engine.data.io.reading import read_table
from credal_engine.data.outcomes import filled_in
from credal_engine.data.row_search import cell_texts
from credal_engine.data.rows import CutRule
from credal_engine.data.steps import (
    MOST_STEPS,
    STEP_KINDS,
    AddOutcomes,
    Append,
    CutClasses,
    Derive,
    EarlierJoin,
    FileStep,
    Join,
    JoinWanted,
    KeepRows,
    ModelStep,
    RenameLevel,
    TableStep,
    columns_read,
    with_ingredients,
)
from credal_engine.data.table import GUESS, MAX_CLASSES, Declared, ReadOptions, Table, header_names
from credal_engine.data.text import clean, counted, listed, match_names, quoted

_Edits = Mapping[str, ColumnEdit]


def with_steps(
    table: Table, steps: Iterable[TableStep], edits: _Edits | None = None, job: Job = UNWATCHED
) -> Table:
    """Give the table after any steps that it has, and these. Its `as_read` stays as it was.

    Whatever their order here, they append, join, derive, rename, cut and keep rows, in that order.
    Of the columns' `edits`, the steps heed those that say how cells are read.
    """
    table, kinds = table.as_given, list(STEP_KINDS.values())
    ordered = sorted([*table.steps, *steps], key=lambda step: kinds.index(type(step)))
    return _shaped(table.as_read, ordered, job, edits or {})


def with_other_steps(
    dataset: Dataset, steps: Iterable[TableStep], job: Job = UNWATCHED, read: Table | None = None
) -> Dataset:
    """Prepare a dataset anew, with these steps and from any newly `read` table.

    Targets and edits stay with their columns' names, in any letter case.
    """
    earlier = dataset.table
    table = with_steps(
        earlier.as_read if read is None else read, steps, dataset.edits, job.part(0, 0.3)
    )
    now = dict(zip(earlier.names, match_names(earlier.names, table.names), strict=True))
    edits = {new: edit for name, edit in dataset.edits.items() if (new := now.get(name))}
    targets, independent = [*filter(None, map(now.get, dataset.targets))], dataset.independent_rows
    # Classes are only ever cut to be predicted.
    added = (step for step in table.steps if step not in earlier.steps)
    if cut := [s.column for s in added if isinstance(s, CutClasses) and s.column not in targets]:
        targets, edits = cut, {name: edit for name, edit in edits.items() if name not in cut}
    return prepare(table, targets or None, edits, job.part(0.3, 1), independent_rows=independent)


def with_outcomes(
    table: Table, outcomes: Table, targets: Sequence[str], job: Job = UNWATCHED
) -> Table:
    """Fill in true classes. These `outcomes` take the place of an earlier reading of their file."""
    given = table.as_given
    kept = [
        s for s in given.steps if not (isinstance(s, AddOutcomes) and _same_file(s.table, outcomes))
    ]
    return with_steps(given.as_read, [*kept, AddOutcomes(outcomes, tuple(targets))], job=job)


def with_more_steps(dataset: Dataset, steps: Iterable[TableStep], job: Job = UNWATCHED) -> Dataset:
    return with_other_steps(dataset, [*dataset.table.steps, *steps], job)


def repeat_steps(table: Table, steps: Sequence[TableStep]) -> Table:
    """Apply steps just as they were settled on an earlier occasion."""
    return _shaped(table, steps, UNWATCHED, None)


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


def with_model_steps(table: Table, steps: Sequence[ModelStep], needed: Collection[str]) -> Table:
    """Give a new table a model's steps in place of any other model's. Its rows stay as they are.

    A step is passed over if the table lacks its columns, unless `needed` ones depend on it.
    """
    given = shaped = table.as_given
    if table is not given and [*map(vars, table.steps)] == [*map(vars, steps)]:
        return table
    wanted = with_ingredients(needed, steps, given.names)
    for step in (each for each in steps if each not in given.steps):
        if isinstance(step, EarlierJoin):
            if absent := _absent(given, [name for name in step.brings if name in wanted]):
                raise JoinWanted(given, step, absent)
        elif not (absent := _absent(shaped, columns_read(step))):
            shaped = _applied(step, shaped)
        elif isinstance(step, Derive) and step.name in wanted and _absent(shaped, [step.name]):
            raise InputError(
                f"{table.name}: lacks {listed(absent)}, from which the model derives "
                f"{quoted(step.name)}"
            )
    return given if shaped is given else shaped.made_from(given, steps, by_model=True)


def shaped_like(test: Table, training: Table) -> Table:
    """Give a test table the steps of a training table, other than appending."""
    shaped, done = test, []
    for step in training.steps:
        has_it = step in test.steps or (isinstance(step, Join) and not _absent(test, step.brings))
        # A column that is absent, and matters, is refused when the model meets the table.
        lacks = not isinstance(step, KeepRows) and _absent(shaped, columns_read(step))
        if not (has_it or lacks or isinstance(step, Append | AddOutcomes)):
            with naming(step):
                shaped = _applied(step, shaped)
            done.append(step)
    return shaped.made_from(test, done) if done else test


@contextmanager
def naming(step: TableStep) -> Iterator[None]:
    """Begin any refusal with the step that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{shorten(str(step), 120, placeholder='…')}: {error}") from None


def _shaped(plain: Table, steps: Sequence[TableStep], job: Job, edits: _Edits | None) -> Table:
    """Without `edits`, the steps are settled already."""
    if len(steps) > MOST_STEPS:
        raise InputError(f"{plain.name}: has {len(steps):,} steps; the limit is {MOST_STEPS:,}")
    table, done = plain, list[TableStep]()
    # Appended rows may bring along what a join would look up, as last month's predicted file does.
    joins = (step.table for step in steps if isinstance(step, Join))
    carried = [name for other in joins for name in _absent(plain, other.names)]
    for place, step in enumerate(steps):
        job.step(place, len(steps), "Applying the steps").report(0)
        with naming(step):
            if isinstance(step, Append):
                step = Append(step.table.as_given)
                earlier = [plain, *(each.table for each in done if isinstance(each, Append))]
                _refuse_repeat(step.table, earlier, "its rows are in the table already")
                table = appended(table, step.table, carried)
            elif isinstance(step, Join):
                _refuse_repeat(step.table, [plain], "that is the table itself; name another sheet")
                own_columns = table.cells.drop(columns=carried, errors="ignore")
                lookup = Lookup(step, replace(table, cells=own_columns))
                own = set(carried).intersection(lookup.columns)
                joined, carried = lookup.joined_to(table, own), [n for n in carried if n not in own]
                if edits is not None and lookup.unmatched == len(table):
                    raise InputError("no row has a match; are the keys written alike in both?")
                brings = (name for name in joined.names if name in own or name not in table.cells)
                table, step = joined, Join(step.table, lookup.on, tuple(brings))
            elif isinstance(step, AddOutcomes):
                table = filled_in(table, step.table, step.targets, job.silent())
            else:
                step = step if edits is None else _settled(step, table, edits)
                table = _applied(step, table)
        done.append(step)
    return table.made_from(plain, done) if done else plain


def _same_file(one: Table, other: Table) -> bool:
    same_sheet = one.reading.sheet == other.reading.sheet
    return same_sheet and one.source is not None and one.source == other.source


def _refuse_repeat(table: Table, others: Iterable[Table], cause: str) -> None:
    if any(table.cells.equals(other.cells) for other in others):
        raise InputError(cause)


def _absent(table: Table, names: Sequence[str]) -> list[str]:
    found = match_names(names, table.names)
    return [name for name, own in zip(names, found, strict=True) if own is None]


def _edit_of(name: str, edits: _Edits) -> ColumnEdit:
    return edits.get(match_names([name], list(edits))[0] or name, ColumnEdit())


def _described(table: Table, name: str, edits: _Edits, kind: CellKind | None = None) -> Column:
    """Unless a `kind` is asked for, a column holds dates, or numbers, or else levels."""
    name = table.resolve(name)
    own = _edit_of(name, edits)
    contents = Contents(table, name, markers_of(table, name, own))
    if kind is None:
        numeric = holds_numbers(contents)
        dated = own.kind == "date" or (own.kind is None and holds_dates(contents, numeric))
        kind = "date" if dated else "numeric" if numeric else "categorical"
    return describe(
        contents, ColumnEdit(kind, "feature", own.missing_markers, own.merge_case), False
    )


def _without_codes(column: Column) -> Column:
    """A code such as -999 is no quantity to calculate with, however common it is."""
    numeric = column.levels if column.kind == "numeric" else ()
    codes = (level for level in numeric if parse_number(level, ".") in CODES)
    return replace(column.for_model(()), missing_markers=(*column.missing_markers, *codes))


def _settled(step: TableStep, table: Table, edits: _Edits) -> TableStep:
    """Check a step against the training table, and note how it reads the columns."""
    if isinstance(step, Derive):
        if not (name := header_names([step.name])[0]) or not _absent(table, [name]):
            raise InputError("the new column needs a name that no other has")
        formula = parse_formula(step.formula)
        for other, text in formula.levels():
            if text.lower() not in map(str.lower, Contents(table, table.resolve(other), ()).texts):
                raise InputError(
                    f"no cell of {quoted(other)} is {quoted(text)}, as its file has it"
                )
        names = dict.fromkeys(map(table.resolve, formula.columns()))
        reads = (_without_codes(_described(table, each, edits)) for each in names)
        return Derive(name, step.formula.strip(), tuple(reads))
    if isinstance(step, RenameLevel):
        return _settled_renaming(step, table, edits)
    if isinstance(step, CutClasses):
        column = _without_codes(_described(table, step.column, edits))
        if column.kind != "numeric":
            raise InputError("the column does not hold numbers")
        points = _points(_numbers(table, column), step.rule)
        return CutClasses(column.name, CutRule("typed", points=points), (column,))
    if not isinstance(step, KeepRows):
        raise InputError("a model's record of a join cannot be applied")
    columns = []
    for condition, _ in parse_conditions(step.condition, table):
        column = _described(table, condition.column, edits)
        typed_levels = [each for each in condition.values if each]
        unknown = compress(typed_levels, (not n for n in match_names(typed_levels, column.levels)))
        if column.kind == "categorical" and (level := next(unknown, "")):
            raise InputError(f"{quoted(level)} is none of the levels {listed(column.levels, 12)}")
        columns.append(column.for_model(()))
    return KeepRows(step.condition.strip(), tuple(columns))


def _settled_renaming(step: RenameLevel, table: Table, edits: _Edits) -> RenameLevel:
    """The spellings that would be read as the level are renamed with it."""
    name = table.resolve(step.column)
    unmarked = {name: replace(_edit_of(name, edits), missing_markers=())}
    column = _described(table, name, unmarked, "categorical")
    typed, levels = level_text(clean(step.old), "."), column.levels
    old = match_names([step.old], levels)[0] or match_names([typed], levels)[0]
    if typed and not (old := old or column.spellings.get(typed)):
        raise InputError(f"there is no such level; the levels are {listed(levels, 12)}")
    alone = [*map(level_key, levels)].count(level_key(old or "")) == 1
    bare = RenameLevel(name, old or "", clean(step.new), alone)
    strays = (stray for stray, level in column.spellings.items() if level == old)
    return replace(bare, spellings=tuple(each for each in strays if bare.renamed(each) == each))


def _points(numbers: Floats, rule: CutRule) -> tuple[float, ...]:
    if rule.method == "mdl":
        raise InputError("classes are cut by frequency:N, width:N or points such as '18;40;65'")
    points = np.array(rule.points)
    if rule.method != "typed":
        from credal_engine.data.columns.cuts import cut_points

        points = cut_points(numbers, np.zeros(len(numbers), np.int16), rule)
        # The points name the classes, so they are made as short as they can be.
        digits = 3 - math.floor(math.log10(np.nanmax(numbers) - np.nanmin(numbers) or 1))
        short = points.round(digits) if np.any(numbers % 1 > 0) else np.floor(points)
        points = short if len(set(short)) == len(points) else points
    if not 0 < len(points) < MAX_CLASSES:
        raise InputError(f"that must give from 2 to {MAX_CLASSES:,} classes")
    return tuple(np.unique(points).astype(float).tolist())


def _numbers(table: Table, column: Column) -> Floats:
    return encode_rows(table, [column]).values[0]


def _applied(step: TableStep, table: Table) -> Table:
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
        column = known[match_names([typed], list(known))[0] or typed]
        if column.kind != "categorical" and not as_text:
            numbers = _numbers(table, column)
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
    numbers = _numbers(table, *step.reads)
    ends = [*map(number_text, points)]
    classes = [f"up to {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends)), f"over {ends[-1]}"]
    codes, gaps = np.searchsorted(points, numbers), np.flatnonzero(np.isnan(numbers))
    places = {label: code for code, label in enumerate(classes)}
    codes[gaps] = [places.get(text, len(classes)) for text in cell_texts(table, name, gaps)]
    declared = Declared("categorical", tuple(classes))
    return _with_column(table, name, recoded(codes, [*classes, ""]), declared)


def _with_column(table: Table, name: str, cells: Any, declared: Declared | None) -> Table:
    name, frame = match_names([name], table.names)[0] or name, table.cells.copy(deep=False)
    frame[name] = cells
    others = {other: each for other, each in table.declared.items() if other != name}
    return replace(table, cells=frame, declared=others | ({name: declared} if declared else {}))
