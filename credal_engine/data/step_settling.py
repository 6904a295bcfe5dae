"""Checking a step against the training table, and noting how it reads the columns."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import CellKind, Column, ColumnEdit
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.describing import describe, markers_of
from credal_engine.data.columns.guessing import holds_numbers
from credal_engine.data.columns.moments import holds_dates
from credal_engine.data.columns.numbers import CODES, level_text, parse_number
from credal_engine.data.columns.spellings import level_key
from credal_engine.data.conditions import parse_conditions
from credal_engine.data.formulas import parse_formula
from credal_engine.data.rows import CutRule
from credal_engine.data.step_applying import numbers_of
from credal_engine.data.steps import CutClasses, Derive, KeepRows, RenameLevel
from credal_engine.data.table import MAX_CLASSES, Table, TableStep, header_names
from credal_engine.data.text import absent_names, clean, listed, match_name, quoted

Edits = Mapping[str, ColumnEdit]


def _edit_of(name: str, edits: Edits) -> ColumnEdit:
    return edits.get(match_name(name, list(edits)) or name, ColumnEdit())


def _described(table: Table, name: str, edits: Edits, kind: CellKind | None = None) -> Column:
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


def settled(step: TableStep, table: Table, edits: Edits) -> TableStep:
    if isinstance(step, Derive):
        if not (name := header_names([step.name])[0]) or not absent_names([name], table.names):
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
        points = _points(numbers_of(table, column), step.rule)
        return CutClasses(column.name, CutRule("typed", points=points), (column,))
    if not isinstance(step, KeepRows):
        raise InputError("a model's record of a join cannot be applied")
    columns = []
    for condition, _ in parse_conditions(step.condition, table):
        column = _described(table, condition.column, edits)
        unknown = absent_names([each for each in condition.values if each], column.levels)
        if column.kind == "categorical" and unknown:
            raise InputError(
                f"{quoted(unknown[0])} is none of the levels {listed(column.levels, 12)}"
            )
        columns.append(column.for_model(()))
    return KeepRows(step.condition.strip(), tuple(columns))


def _settled_renaming(step: RenameLevel, table: Table, edits: Edits) -> RenameLevel:
    """The spellings that would be read as the level are renamed with it."""
    name = table.resolve(step.column)
    unmarked = {name: replace(_edit_of(name, edits), missing_markers=())}
    column = _described(table, name, unmarked, "categorical")
    typed, levels = level_text(clean(step.old), "."), column.levels
    old = match_name(step.old, levels) or match_name(typed, levels)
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
