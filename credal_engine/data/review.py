"""What a person has decided about a table's rows. The table itself is never changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Bools
from credal_engine.core.errors import InputError
from credal_engine.data.label_sets import possible_classes, set_label
from credal_engine.data.row_search import (
    KnownRow,
    Search,
    cell_texts,
    certain_rows,
    plain_text,
    row_cells,
    with_twins,
)
from credal_engine.data.steps import renamed_level
from credal_engine.data.table import ReadOptions, Table, table_from_frame
from credal_engine.data.text import (
    MISSING_MARKERS,
    clean,
    counted,
    fold,
    listed,
    match_name,
    match_names,
    quoted,
)

DECISION, NOTE, FINAL = "decision", "decision_note", "final"
SUSPECT_LABEL = "suspect_label"
"""This column of an export says that a decision beside it corrects that label."""
INPUT_MARK = " (input)"
"""Added to the name of an exported table's own column, where a result has that name."""
_SAMPLED_ROWS, _SAMPLED_CELLS = 500, 30_000


@dataclass(frozen=True)
class Verdict(KnownRow):
    """A class for some targets, and a note. A class is to replace any label that is `disputed`."""

    classes: Mapping[str, str] = field(default_factory=dict)
    note: str = ""
    disputed: Mapping[str, str] = field(default_factory=dict)

    def class_for(self, target: str) -> str:
        return _under(target, self.classes)

    def classes_left(self, target: str, classes: Sequence[str]) -> Bools:
        """Mark the classes of the decision or else the label, if that is a set, or else all."""
        sets = possible_classes([self.class_for(target), _under(target, self.cells)], classes)
        return next((each for each in sets if each.sum() > 1), np.ones(len(classes), dtype=bool))


def _under(target: str, texts: Mapping[str, str]) -> str:
    """Give a target's text, if any, though its header may have changed case."""
    return texts.get(match_name(target, list(texts)) or target, "")


@dataclass(frozen=True, eq=False)
class Review:
    """Immutable. `ids` names the columns that identify a row, and `verdicts` is by row.

    Those whose row is gone, or is not certain, wait in `strays`, in case it comes back.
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
        if not self.strays:
            return ()
        known_as = [
            next(filter(None, map(each.cells.get, self.ids)), f"row {each.row + 1}")
            for each in self.strays
        ]
        return (
            f"In {self.table.name}, no row is certain for {counted(len(known_as), 'decision')} "
            f"(made on {listed(known_as)}). Such a decision waits, unused, for its row to return.",
        )

    def decision(self, row: int, target: str) -> str:
        """Empty if there is none, as is `note`."""
        return self.verdicts[row].class_for(target) if row in self.verdicts else ""

    def note(self, row: int) -> str:
        return self.verdicts[row].note if row in self.verdicts else ""

    def decided(self, row: int, classes: Mapping[str, str]) -> Review:
        """With a class for these targets. An empty one takes the decision back."""
        earlier = self.verdict(row)
        replaced = match_names(list(classes), list(earlier.classes))
        others = {name: label for name, label in earlier.classes.items() if name not in replaced}
        kept = {name: label for name, label in {**others, **classes}.items() if label}
        disputed = {name: label for name, label in earlier.disputed.items() if _under(name, kept)}
        return self.with_verdict(replace(earlier, classes=kept, disputed=disputed))

    def corrected(self, row: int, classes: Mapping[str, str]) -> Review:
        """Decide a row so that, in training, these classes replace the labels that it has now."""
        verdict = self.decided(row, classes).verdict(row)
        labels = {name: _under(name, verdict.cells) for name in classes if classes[name]}
        labels = {name: label for name, label in labels.items() if label not in MISSING_MARKERS}
        return self.with_verdict(replace(verdict, disputed={**verdict.disputed, **labels}))

    def noted(self, row: int, note: str) -> Review:
        return self.with_verdict(replace(self.verdict(row), note=note.strip()))

    def joined(self, other: Review) -> Review:
        """Take in another review of the same table. A decision that gives way stays as a note."""
        verdicts = dict(self.verdicts)
        for row, theirs in other.verdicts.items():
            own = verdicts.get(row, theirs)
            lost = (
                f"was {own.class_for(name)}"
                for name, label in theirs.classes.items()
                if own.class_for(name) not in ("", label)
            )
            notes = (part for note in (own.note, *lost, theirs.note) for part in note.split(" · "))
            verdicts[row] = replace(
                own,
                classes={**own.classes, **theirs.classes},
                note=" · ".join(filter(None, dict.fromkeys(notes))),
                disputed={**own.disputed, **theirs.disputed},
            )
        strays = (each for each in other.strays if each not in self.strays)
        return replace(self, verdicts=verdicts, strays=(*self.strays, *strays))

    def moved_to(self, table: Table) -> Review:
        """For another reading of the rows, which may have been sorted, extended or corrected."""
        if table is self.table:
            return self
        return Review.of(table, self.ids, *self.placed_in([table]))

    def placed_in(self, chunks: Iterable[Table]) -> tuple[dict[int, Verdict], list[Verdict]]:
        """Give the verdicts by their row in a table that comes in chunks, and those that wait."""
        size = min(_SAMPLED_ROWS, 10 + _SAMPLED_CELLS // len(self.table.names), len(self.table))
        spread = np.linspace(0, len(self.table) - 1, size if self.verdicts else 0).round()
        rows = sorted({*spread.astype(int).tolist()} - self.verdicts.keys())
        known = self.with_twins(map(Verdict, rows, row_cells(self.table, rows)))
        count = len(self.verdicts)
        return place(chunks, self.ids, known[:count], self.strays, known[count:])

    def with_twins(self, others: Iterable[Verdict] = ()) -> list[Verdict]:
        """Make the verdicts that have a row, and any others, ready to be looked for."""
        known = [*self.verdicts.values(), *others]
        return with_twins(known, self.table, self.ids, _targets(self.everything))

    @classmethod
    def of(
        cls,
        table: Table,
        ids: Sequence[str],
        placed: Mapping[int, Verdict],
        strays: Iterable[Verdict] = (),
    ) -> Review:
        """From now on each placed verdict is known by the cells that its row has in `table`."""
        verdicts = {
            row: Verdict(row, cells, each.classes, each.note, each.disputed)
            for (row, each), cells in zip(placed.items(), row_cells(table, placed), strict=True)
        }
        names = (now or name for name, now in zip(ids, match_names(ids, table.names), strict=True))
        return cls(table, tuple(dict.fromkeys(names)), verdicts, tuple(strays))

    @classmethod
    def from_export(cls, table: Table, targets: Sequence[str], ids: Iterable[str] = ()) -> Review:
        """From an export in which someone has filled in the column `decision`."""
        wanted = export_names(DECISION, targets)
        deciding, (noting,) = match_names(wanted, table.names), match_names([NOTE], table.names)
        if not any(deciding):
            raise InputError(f"{table.name}: has no column {listed(wanted)} to take decisions from")
        disputing = match_names(export_names(SUSPECT_LABEL, targets), table.names)
        added, every = [*filter(None, (*deciding, *disputing, noting))], np.arange(len(table))
        texts = {name: [*map(clean, cell_texts(table, name, every))] for name in added}

        def said(names: Sequence[str | None], row: int) -> dict[str, str]:
            pairs = zip(targets, names, strict=True)
            return {target: texts[name][row] for target, name in pairs if name and texts[name][row]}

        own = replace(table, cells=table.cells.drop(columns=added))
        for name in own.names:
            if name.endswith(INPUT_MARK) and (bare := name.removesuffix(INPUT_MARK)) in table.names:
                own.cells[bare] = own.cells.pop(name)
        notes = texts[noting] if noting else [""] * len(table)
        rows = [row for row, note in enumerate(notes) if note or said(deciding, row)]
        verdicts = {
            row: Verdict(row, cells, said(deciding, row), notes[row], said(disputing, row))
            for row, cells in zip(rows, row_cells(own, rows), strict=True)
        }
        return cls(own, tuple(ids), verdicts)

    def class_of(self, row: int, target: str, classes: Sequence[str]) -> str:
        """Give the decision as one of `classes` or a set of them, however typed, or empty."""
        if not (typed := self.decision(row, target)):
            return ""
        if (label := self.label_for(typed, target, classes)) is None:
            raise InputError(
                f"{self.table.name}, {self.table.place(row)}: the decision {quoted(typed)} is "
                f"no class of {quoted(target)}, which has {listed(classes)}"
            )
        return label

    def label_for(self, typed: str, target: str, classes: Sequence[str]) -> str | None:
        """The class that a decision means, even if a step has renamed or merged it since."""
        for text in (typed, renamed_level(self.table, target, typed)):
            (members,) = possible_classes([text], classes)
            if label := match_name(text, classes) or set_label(members, classes):
                return label
        return None

    def corrects(self, row: int, target: str) -> bool:
        """Whether a decision replaces the row's label. One that has changed since is let be."""
        verdict = self.verdicts[row]
        if not (disputed := _under(target, verdict.disputed)) or not verdict.class_for(target):
            return False
        label, decided, *spellings = (
            fold(plain_text(text))
            for text in (
                _under(target, verdict.cells),
                verdict.class_for(target),
                disputed,
                renamed_level(self.table, target, disputed),
            )
        )
        return label in spellings and decided not in spellings

    def verdict(self, row: int) -> Verdict:
        """Give what is said of a row, which may be nothing yet."""
        if not 0 <= row < len(self.table):
            raise InputError(f"{self.table.name}: has no row at position {row}")
        return self.verdicts.get(row) or Verdict(int(row), row_cells(self.table, [row])[0])

    def with_verdict(self, verdict: Verdict) -> Review:
        verdicts = {**self.verdicts, verdict.row: verdict}
        if not (verdict.classes or verdict.note):
            del verdicts[verdict.row]
        return replace(self, verdicts=verdicts)


def export_names(kind: str, targets: Sequence[str]) -> list[str]:
    """Name an export's column of this kind for each target."""
    return [f"{name}:{kind}" if len(targets) > 1 else kind for name in targets]


def place(
    chunks: Iterable[Table],
    ids: Sequence[str],
    verdicts: Sequence[Verdict],
    strays: Sequence[Verdict],
    sample: Sequence[Verdict] | None = None,
) -> tuple[dict[int, Verdict], list[Verdict]]:
    """Give the verdicts by their row in a table that comes in chunks, and those that wait.

    A `sample` of other rows of the verdicts' reading shows how it has changed. The `strays` are of
    earlier readings, of which it says nothing.
    """
    readings: dict[tuple[str, ...], list[Verdict]] = defaultdict(list)
    for each in strays:
        readings[tuple(each.cells)].append(each)
    groups = [(verdicts, sample)] * bool(verdicts) + [(own, None) for own in readings.values()]
    searches: list[Search] = []
    for chunk in chunks if groups else ():
        searches = searches or [
            Search([*own, *(others or ())], chunk.names, ids, _targets([*verdicts, *strays]))
            for own, others in groups
        ]
        for search in searches:
            search.add(chunk)
    placed: dict[int, Verdict] = {}
    waiting = []
    for (own, others), search in zip(groups, searches, strict=True):
        said = [(*sorted(each.classes.items()), each.note) for each in own]
        rows, renumbered = certain_rows(search, said, others is not None)
        for each, row in zip(own, rows.tolist(), strict=True):
            if row < 0 or row in placed:
                waiting.append(replace(each, doubted=each.doubted or renumbered))
            else:
                placed[row] = each
    return placed, waiting


def _targets(verdicts: Iterable[Verdict]) -> set[str]:
    return {name for each in verdicts for name in each.classes}


@dataclass(frozen=True)
class DecidedRows:
    """From the table called `source`. A target's cell holds the decision, or nothing."""

    source: str
    decimal: str
    names: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    narrowed: tuple[tuple[str, int], ...] = ()
    """In these targets and rows of the dataset, a decision replaces a label that is a set."""
    corrects: tuple[int, ...] = ()
    """Unless this is empty, the rows are not new, but hold labels for these of the dataset's."""

    def __post_init__(self) -> None:
        if any(len(row) != len(self.names) for row in self.rows):
            raise ValueError("a decided row lacks cells")

    @cached_property
    def table(self) -> Table:
        table = table_from_frame(pd.DataFrame(self.rows, columns=self.names, dtype=object))
        return replace(table, name=self.source, reading=ReadOptions(decimal=self.decimal))
