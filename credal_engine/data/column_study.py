"""What one column of a table turns out to be, and which column is the likely target."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from credal_engine.core.arrays import MISSING, Array
from credal_engine.data.columns.column import (
    Column,
    ColumnEdit,
)
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.describing import describe, markers_of
from credal_engine.data.columns.guessing import (
    by_likeness_to_an_outcome,
    class_problem,
    continuous_values,
    may_be_class,
)
from credal_engine.data.encoding import encode
from credal_engine.data.row_roles import RoleValues, read_role
from credal_engine.data.table import Table
from credal_engine.data.text import listed, match_names

LOOKS_CONTINUOUS = "it looks continuous"


class ColumnStudy:
    """A study reads one column under one edit when first needed. Datasets share their studies."""

    def __init__(
        self, table: Table, name: str, edit: ColumnEdit, known: Column | None = None
    ) -> None:
        self.edit, self.is_added = edit, name not in table.as_read.cells
        markers = known.missing_markers if known else markers_of(table, name, edit)
        # One that was set aside kept too little to go by.
        guide = known if known and known.is_saved_whole else None
        self._contents = Contents(table, name, markers, guide)
        self._columns: dict[bool, Column] = {}
        self._values: dict[bool, Array] = {}
        if known and known.is_saved_whole:
            self._columns[known.role == "target"] = known
        elif known and (self.column(False).kind, self.column(False).role) != (
            known.kind,
            known.role,
        ):
            # A column that is set aside was saved without its values.
            held = replace(edit, kind=known.kind, role=known.role)
            self._columns[False] = describe(self._contents, held, False)

    def column(self, as_target: bool) -> Column:
        if as_target not in self._columns:
            self._columns[as_target] = describe(self._contents, self.edit, as_target)
            self._contents.lighten(self._columns[as_target].kind == "numeric")
        return self._columns[as_target]

    def values(self, as_target: bool) -> Array:
        if as_target not in self._values:
            column, contents = self.column(as_target), self._contents
            if column.missing_markers != contents.listed_markers:
                contents = Contents(
                    contents.table, column.name, column.missing_markers, contents.known
                )
            self._values[as_target] = encode(contents, column)
        return self._values[as_target]

    @cached_property
    def role_values(self) -> RoleValues:
        return read_role(self._contents, self.column(as_target=False))

    @cached_property
    def class_counts(self) -> list[int]:
        labels, classes = self.values(as_target=True), self.column(as_target=True).levels
        return list(np.bincount(labels[labels != MISSING], minlength=len(classes)).tolist())

    @property
    def may_be_target(self) -> bool:
        free = self.edit.role is None and self.column(as_target=False).role == "feature"
        return free and may_be_class(self._contents, self.column(False)) and not self.target_problem

    @cached_property
    def target_problem(self) -> str | None:
        if self.edit.kind != "categorical" and (count := continuous_values(self._contents)):
            return (
                f"{LOOKS_CONTINUOUS}, with {count:,} different numbers; add a step that cuts it "
                "into classes (--cut), or make the column categorical if they are codes"
            )
        column = self.column(as_target=True)
        if self.edit.order and not column.ordered:
            named = match_names(self.edit.order, column.levels)
            left = [each for each in column.levels if each not in named]
            return f"the order of its classes leaves out {listed(left)}"
        seen = list(compress(column.levels, self.class_counts)) if column.ordered else column.levels
        return class_problem(seen, self._contents.filled)


def likeliest_target(studies: Mapping[str, ColumnStudy]) -> str | None:
    features = [name for name, study in studies.items() if study.column(False).role == "feature"]
    named = (name for name in by_likeness_to_an_outcome(features) if studies[name].may_be_target)
    return next(named, None) or last_possible_target(studies)


def last_possible_target(studies: Mapping[str, ColumnStudy]) -> str | None:
    """A column that a step has added is seldom meant, so the file's own come first."""
    names = sorted(studies, key=lambda name: not studies[name].is_added)
    return next((name for name in reversed(names) if studies[name].may_be_target), None)
