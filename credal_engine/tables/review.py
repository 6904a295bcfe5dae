"""What a person has decided about a table's rows. The table itself is never changed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from credal_engine.core.errors import InputError
from credal_engine.tables.row_matching import cell_texts, find_rows
from credal_engine.tables.table import Table
from credal_engine.tables.text import clean, counted, listed, match_names, quoted

DECISION, NOTE, FINAL = "decision", "decision_note", "final"
INPUT_MARK = " (input)"
"""Added to the name of an exported table's own column, where a result has that name."""


@dataclass(frozen=True)
class Verdict:
    """A class for some targets, and a note. `row` and `cells` are what the row is known by."""

    row: int
    cells: Mapping[str, str]
    classes: Mapping[str, str] = field(default_factory=dict)
    note: str = ""


@dataclass(frozen=True, eq=False)
class Review:
    """Immutable. `ids` names the columns that identify a row, and `verdicts` is by row.

    Those whose row the table lacks wait in `strays`, in case it comes back.
    """

    table: Table
    ids: tuple[str, ...] = ()
    verdicts: Mapping[int, Verdict] = field(default_factory=dict)
    strays: tuple[Verdict, ...] = ()

    @property
    def everything(self) -> tuple[Verdict, ...]:
        return (*self.verdicts.values(), *self.strays)

    @property
    def notes(self) -> tuple[str, ...]:
        lost = (
            f"{self.table.name} no longer has the row of {counted(len(self.strays), 'decision')}."
        )
        return (f"{lost} A decision is kept in case its row comes back.",) if self.strays else ()

    def decision(self, row: int, target: str) -> str:
        """Empty if there is none, as is `note`."""
        return self.verdicts[row].classes.get(target, "") if row in self.verdicts else ""

    def note(self, row: int) -> str:
        return self.verdicts[row].note if row in self.verdicts else ""

    def decided(self, row: int, classes: Mapping[str, str]) -> Review:
        """With a class for these targets. An empty one takes the decision back."""
        earlier = self._verdict(row)
        kept = {name: label for name, label in {**earlier.classes, **classes}.items() if label}
        return self._with(replace(earlier, classes=kept))

    def noted(self, row: int, note: str) -> Review:
        return self._with(replace(self._verdict(row), note=note.strip()))

    def moved_to(self, table: Table) -> Review:
        """For another reading of the rows, which may have been sorted, extended or corrected."""
        return self if table is self.table else Review.of(table, self.everything, self.ids)

    @classmethod
    def of(
        cls, table: Table, verdicts: Sequence[Verdict], ids: Iterable[str], whole: bool = True
    ) -> Review:
        """Each verdict on the row that it was given for. A chunk of a file is not `whole`."""
        ids, labels = tuple(ids), {name for each in verdicts for name in each.classes}
        found = find_rows(table, [(each.row, each.cells) for each in verdicts], ids, labels, whole)
        placed = {
            row: replace(verdicts[place], row=row, cells=cells)
            for (place, row), cells in zip(
                found.items(), _cells(table, found.values()), strict=True
            )
        }
        strays = (each for place, each in enumerate(verdicts) if place not in found)
        return cls(table, ids, placed, tuple(strays))

    @classmethod
    def from_export(cls, table: Table, targets: Sequence[str], ids: Iterable[str] = ()) -> Review:
        """From an export in which someone has filled in the column `decision`."""
        prefixes = [f"{name}:" if len(targets) > 1 else "" for name in targets]
        wanted = [prefix + DECISION for prefix in prefixes]
        *deciding, noting = match_names([*wanted, NOTE], table.names)
        if not any(deciding):
            raise InputError(f"{table.name}: has no column {listed(wanted)} to take decisions from")
        every = np.arange(len(table))
        *labels, notes = (
            [*map(clean, cell_texts(table, name, every))] if name else [""] * len(table)
            for name in (*deciding, noting)
        )
        own = replace(table, cells=table.cells.drop(columns=[*filter(None, (*deciding, noting))]))
        for name in own.names:
            if name.endswith(INPUT_MARK) and (bare := name.removesuffix(INPUT_MARK)) in table.names:
                own.cells[bare] = own.cells.pop(name)
        rows = [row for row, texts in enumerate(zip(notes, *labels, strict=True)) if any(texts)]
        verdicts = {}
        for row, cells in zip(rows, _cells(own, rows), strict=True):
            classes = {name: each[row] for name, each in zip(targets, labels, strict=True)}
            verdicts[row] = Verdict(row, cells, {k: v for k, v in classes.items() if v}, notes[row])
        return cls(own, tuple(ids), verdicts)

    def class_of(self, row: int, target: str, classes: Sequence[str]) -> str:
        """The decision as one of `classes`, however it was typed, or empty."""
        if not (typed := self.decision(row, target)):
            return ""
        if (label := match_names([typed], classes)[0]) is None:
            raise InputError(
                f"{self.table.name}, {self.table.place(row)}: the decision {quoted(typed)} is "
                f"no class of {quoted(target)}, which has {listed(classes)}"
            )
        return label

    def _verdict(self, row: int) -> Verdict:
        if not 0 <= row < len(self.table):
            raise InputError(f"{self.table.name}: has no row at position {row}")
        return self.verdicts.get(row) or Verdict(int(row), _cells(self.table, [row])[0])

    def _with(self, verdict: Verdict) -> Review:
        verdicts = {**self.verdicts, verdict.row: verdict}
        if not (verdict.classes or verdict.note):
            del verdicts[verdict.row]
        return replace(self, verdicts=verdicts)


def _cells(table: Table, rows: Iterable[int]) -> list[dict[str, str]]:
    names, places = table.names, np.array(list(rows), dtype=np.intp)
    columns = [cell_texts(table, name, places) for name in names]
    return [dict(zip(names, texts, strict=True)) for texts in zip(*columns, strict=True)]
