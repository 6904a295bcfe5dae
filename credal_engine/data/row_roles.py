"""Columns that say which rows belong together, when they arose, and what they weigh."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Bools
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import Column
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.dates import sortable_values
from credal_engine.data.table import Table
from credal_engine.data.text import count_text, counted, match_name, quoted

MAX_CASES = 1e12
"""Up to this sum of weights, one case more or less is far above rounding."""
_LEAST_WEIGHT = 1e-12


@dataclass(frozen=True, eq=False)
class RoleValues:
    """What a column of one of the `ROW_ROLES` says of each row of a table."""

    contents: Contents
    values: Array

    @classmethod
    def read(cls, contents: Contents, column: Column) -> Self:
        raise NotImplementedError

    @classmethod
    def of(cls, table: Table, column: Column | None) -> Self | None:
        """From any table's column of that name, if it has one."""
        if column is None or (name := match_name(column.name, table.names)) is None:
            return None
        return cls.read(
            Contents(table, name, column.missing_markers, column if column.unit else None), column
        )

    def notes(self, labelled: Bools) -> list[str]:
        raise NotImplementedError

    def problem(self, labelled: Bools) -> str | None:
        """Why the labelled rows cannot be trained on with this column."""
        return None

    def _first(self, rows: Bools) -> str:
        """The first of these rows' cells, and where it is."""
        contents, row = self.contents, int(np.argmax(rows))
        text = contents.texts[contents.codes[row]]
        return f"{quoted(text) if text else 'the empty cell'} on {contents.table.place(row)}"


@dataclass(frozen=True, eq=False)
class Groups(RoleValues):
    """Codes from 0. Those past the `names` are rows with a gap, each a group of its own."""

    names: Array

    @classmethod
    def read(cls, contents: Contents, column: Column) -> Self:
        # To join two subjects by mistake costs little; to part one flatters the model.
        spelled = [each.casefold() if column.merge_case else each for each in contents.labels]
        codes, names = pd.factorize(np.array([each or None for each in spelled], dtype=object))
        codes, used = pd.factorize(codes[contents.codes])
        if (gaps := used[codes] < 0).any():
            codes[~gaps], used = pd.factorize(used[codes[~gaps]])
            codes[gaps] = len(used) + np.arange(gaps.sum())
        return cls(contents, codes, names[used])

    def among(self, others: Self) -> Bools:
        """The rows whose group is also one of the others."""
        shared = np.flatnonzero(pd.Index(self.names).isin(others.names))
        return np.isin(self.values, shared)

    def notes(self, labelled: Bools) -> list[str]:
        notes = [f"{counted(len(self.names), 'group')}; none is both trained on and tested."]
        if gaps := int((labelled & (self.values >= len(self.names))).sum()):
            notes.append(f"missing in {counted(gaps, 'row')}; each is a group of its own.")
        return notes


@dataclass(frozen=True, eq=False)
class Order(RoleValues):
    """Numbers that rise with time, and NaN where a row has none: everywhere, given a `fault`."""

    fault: str = ""

    @classmethod
    def read(cls, contents: Contents, column: Column) -> Self:
        try:
            return cls(contents, sortable_values(contents))
        except InputError as error:
            return cls(contents, np.full(len(contents.table), np.nan), str(error))

    def notes(self, labelled: Bools) -> list[str]:
        notes = ["the time order, so rows are tested only on models of earlier rows."]
        if (gaps := labelled & np.isnan(self.values)).any():
            notes.append(
                f"no date or number in {counted(int(gaps.sum()), 'row')}, which only the full "
                f"model trains on; the first is {self._first(gaps)}."
            )
        return notes

    def problem(self, labelled: Bools) -> str | None:
        return f"cannot be the time order: {self.fault}" if self.fault else None


@dataclass(frozen=True, eq=False)
class Weights(RoleValues):
    """A row whose cell is no weight has the value 0, and is `unfit`."""

    unfit: Bools

    @classmethod
    def read(cls, contents: Contents, column: Column) -> Self:
        numbers = contents.row_numbers()
        unfit = ~((numbers >= 0) & (numbers <= MAX_CASES))
        return cls(contents, np.where(unfit | (numbers < _LEAST_WEIGHT), 0.0, numbers), unfit)

    def notes(self, labelled: Bools) -> list[str]:
        own = self.values[labelled]
        rows, cases = int(np.count_nonzero(own)), float(own.sum())
        notes = [f"by their weights, {counted(rows, 'row')} count as {counted(cases, 'case')}."]
        if not 0.5 * rows <= cases <= 100 * rows:
            notes.append(
                f"the model is as sure as {count_text(cases)} real cases would make it. If the "
                "weights only say how much rows matter, scale them to average 1."
            )
        if zeros := len(own) - rows:
            notes.append(f"0 in {counted(zeros, 'row')}, which training and testing skip.")
        return notes

    def problem(self, labelled: Bools) -> str | None:
        if (unfit := labelled & self.unfit).any():
            number = self.contents.row_numbers()[np.argmax(unfit)]
            fault = "negative" if number < 0 else "too large" if number > 0 else "not a number"
            count = int(unfit.sum())
            others = f"; in all, {count:,} rows lack a usable weight" if count > 1 else ""
            return f"cannot be the weight: {self._first(unfit)} is {fault}{others}"
        if (cases := self.values[labelled].sum()) > MAX_CASES:
            return f"cannot be the weight: it adds up to over {MAX_CASES:,.0f}; scale it down"
        if labelled.any() and not cases:
            return "cannot be the weight: it is zero in every labelled row"
        return None


def read_role(contents: Contents, column: Column) -> RoleValues:
    kinds: dict[str, type[RoleValues]] = {"group": Groups, "order": Order, "weight": Weights}
    return kinds[column.role].read(contents, column)
