"""A table with its columns' kinds and roles settled: what a model is trained on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job, watched
from credal_engine.data.column_study import ColumnStudy, last_possible_target, likeliest_target
from credal_engine.data.columns.column import (
    ROW_ROLES,
    SET_ASIDE,
    Column,
    ColumnEdit,
    Role,
    checked_order,
)
from credal_engine.data.encoding import encode_sets
from credal_engine.data.label_sets import named_classes
from credal_engine.data.review import DecidedRows
from credal_engine.data.row_roles import RoleValues
from credal_engine.data.rows import Rows
from credal_engine.data.steps import giveaways
from credal_engine.data.table import Table
from credal_engine.data.text import counted, listed, match_names, quoted
from credal_engine.data.ties.found import Ties, TieSearch

_UNEDITED, _NO_TIES = ColumnEdit(), Ties()
_MOST_ROWS_UNWATCHED = 100_000


@dataclass(frozen=True, eq=False)
class Dataset:
    """Made by `prepare`. Names may be given in any letter case or Unicode form."""

    table: Table
    columns: tuple[Column, ...]
    targets: tuple[str, ...]
    edits: Mapping[str, ColumnEdit]
    _studies: Mapping[str, ColumnStudy] = field(repr=False)
    target_guessed: bool = False
    decided: tuple[DecidedRows, ...] = ()
    """Further rows to train on, which a person has labelled, and any corrected labels."""
    independent_rows: bool = False
    found: Ties | None = None
    """What the search for ties gave. `ties` has those of them that the user's choices leave."""
    ties: Ties = _NO_TIES
    _tied_rows: tuple[Ints | None, Floats | None] = field(default=(None, None), repr=False)

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def features(self) -> tuple[Column, ...]:
        """A date that orders the rows still gives its weekday, hour and differences."""
        used = (
            c for c in self.columns if c.role == "feature" or (c.role, c.kind) == ("order", "date")
        )
        return tuple(c if c.role == "feature" else replace(c, role="feature") for c in used)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes = [*self.table.notes, *(note for column in self.columns for note in column.notes)]
        for name in self.targets:
            if self.target_guessed:
                last = name == last_possible_target(self._studies)
                why = (
                    ", the last column that can be a class"
                    if last
                    else ", since its name suggests an outcome"
                )
                notes.append(f"{name}: taken as the target{why}.")
            if gaps := self.column(name).missing:
                notes.append(f"{name}: missing in {counted(gaps, 'row')}, which training skips.")
        if count := self.decided_count:
            notes.append(f"Training adds {counted(count, 'row')} that you decided, and tests none.")
        if count := self.corrected_count:
            notes.append(
                f"Training takes your correction of {counted(count, 'row')}. Corrected rows are "
                "left out of the figures, so a label that was right after all flatters them."
            )
        for role in map(self._role_values, self.row_roles):
            problem = role.problem(self._labelled)
            own = [f"{problem}."] if problem else role.notes(self._labelled)
            notes += (f"{role.contents.name}: {note}" for note in own)
        return (*notes, *self.ties.notes(self.groups))

    @cached_property
    def row_roles(self) -> dict[Role, Column]:
        """The columns that give the group, the time order and the weight, where there are any."""
        return {role: each for role in ROW_ROLES for each in self.columns if each.role == role}

    def column_for(self, role: Role) -> Column | None:
        """Give the column that has this role, or that was found to serve as the group or order."""
        found = {"group": next(iter(self.ties.identifiers), None), "order": self.ties.time}
        return self.column(name) if (name := found.get(role)) else self.row_roles.get(role)

    @property
    def groups(self) -> Ints | None:
        """A code from 0 for each row."""
        given = "group" in self.row_roles
        return self._role_values("group").values if given else self._tied_rows[0]

    @property
    def order(self) -> Floats | None:
        """A number for each row that rises with time, or NaN."""
        given = "order" in self.row_roles
        return self._role_values("order").values if given else self._tied_rows[1]

    @property
    def weights(self) -> Floats | None:
        """How many cases each row stands for: 0 where its cell does not say."""
        return self._role_values("weight").values if "weight" in self.row_roles else None

    def role_problem(self, role: Role) -> str | None:
        """Why the column of this role cannot serve, as a sentence that names it."""
        problem = role in self.row_roles and self._role_values(role).problem(self._labelled)
        return f"{quoted(self.row_roles[role].name)} {problem}" if problem else None

    def _role_values(self, role: Role) -> RoleValues:
        return self._studies[self.row_roles[role].name].role_values

    @cached_property
    def possible(self) -> dict[str, Bools]:
        """Each target that has labels such as A|B has their rows × classes here."""
        gapped = [name for name in self.targets if (self.labels(name) == MISSING).any()]
        return encode_sets(self.table, [*map(self.column, gapped)])

    @cached_property
    def _labelled(self) -> Bools:
        known = [self.labels(name) != MISSING for name in self.targets]
        known += (each.any(axis=1) for each in self.possible.values())
        return np.asarray(np.any(known, axis=0)) if known else np.ones(len(self), dtype=bool)

    @cached_property
    def training_size(self) -> int:
        """Count the rows that a model learns from: those with a label, and any decided ones."""
        counted = self._labelled if self.weights is None else self._labelled & (self.weights > 0)
        return int(counted.sum()) + self.decided_count

    @property
    def decided_count(self) -> int:
        return sum(len(part.rows) for part in self.decided if not part.corrects)

    @property
    def corrected_count(self) -> int:
        return sum(len(part.corrects) for part in self.decided)

    @cached_property
    def corrections(self) -> dict[str, Bools]:
        """Where a person has corrected labels, each target has their rows × classes here."""
        found = {}
        for k, name in enumerate(self.targets if self.corrected_count else ()):
            found[name] = np.zeros((len(self), len(classes := self.classes(name))), dtype=bool)
            for part in (each for each in self.decided if each.corrects):
                named = named_classes([cells[k] for cells in part.rows], classes)
                said = named.any(axis=1)
                found[name][np.array(part.corrects)[said]] = named[said]
        return found

    def column(self, name: str) -> Column:
        name = self.table.resolve(name)
        column = self._studies[name].column(name in self.targets)
        if column.role == "feature" and name in self.ties.identifiers:
            note = f"{name}: set aside, since it acts as an identifier."
            return replace(column, role="id", notes=(note,))
        if column.role == "feature" and name in self._giveaways:
            note = f"{name}: set aside, since a step ties it to the target."
            return replace(column, role="ignored", notes=(note,))
        return column

    @cached_property
    def _giveaways(self) -> set[str]:
        found = {name for each in self.targets for name in giveaways(self.table.steps, each)}
        return found - {name for name, edit in self.edits.items() if edit.role}

    def values(self, name: str) -> Array:
        """float64 with NaN, or level codes with `MISSING`. Shared, so do not change it."""
        name = self.table.resolve(name)
        return self._studies[name].values(name in self.targets)

    def rows(self) -> Rows:
        variables = tuple(column.variable for column in self.features)
        return Rows(variables, tuple(self.values(each.name) for each in variables), len(self))

    def rows_with_labels(self) -> Rows:
        """The features with the targets, and any groups, weights and time order."""
        return replace(
            self.rows(),
            targets=tuple(self.column(name).variable for name in self.targets),
            all_labels=tuple(map(self.labels, self.targets)),
            groups=self.groups,
            weights=self.weights,
            order=self.order,
            possible=self.possible,
            corrections=self.corrections,
        )

    def labels(self, target: str) -> Ints:
        """Each row's place in `classes(target)`, or `MISSING`."""
        return self._study(target).values(as_target=True)

    def classes(self, target: str) -> tuple[str, ...]:
        return self._study(target).column(as_target=True).levels

    def class_counts(self, target: str) -> dict[str, int]:
        return dict(zip(self.classes(target), self._study(target).class_counts, strict=True))

    def target_problem(self, name: str) -> str | None:
        """Why this column cannot be a target, as a sentence that names it."""
        problem = self._study(name).target_problem
        return problem and f"{quoted(self.table.resolve(name))} cannot be the target: {problem}"

    def require_trainable(self) -> None:
        if not len(self):
            raise InputError(f"{self.table.name}: has no rows")
        if not self.targets:
            possible = last_possible_target(self._studies)
            cause = "choose a target column" if possible else _why_no_target(self)
            raise InputError(f"{self.table.name}: {cause}")
        for name in self.targets:
            if problem := self.target_problem(name):
                raise InputError(f"{self.table.name}: {problem}")
        for problem in filter(None, map(self.role_problem, self.row_roles)):
            raise InputError(f"{self.table.name}: {problem}")
        if not self.features:
            raise InputError(
                f"{self.table.name}: has no usable feature: every column is the target or set aside"
            )

    def edited(self, name: str, edit: ColumnEdit) -> Dataset:
        """`edit` replaces the column's last. The role of target or feature moves it in or out.

        A column that loses the role of group, order or weight to this one is ignored.
        """
        name = self.table.resolve(name)
        targets = [each for each in self.targets if each != name or edit.role != "feature"]
        if edit.role == "target":
            targets.append(name)
        edits = dict(self.edits)
        if edit.role and (last := self.row_roles.get(edit.role)):
            edits[last.name] = replace(edits[last.name], role="ignored")
        dataset = self._changed(targets, {**edits, name: edit})
        guessed = self.target_guessed and dataset.targets == self.targets
        return replace(dataset, target_guessed=guessed)

    def with_level_order(self, name: str, order: Sequence[str]) -> Dataset:
        """Put all of a column's levels in order, from lowest to highest."""
        column, grades = self.column(name), checked_order(order)
        if column.kind != "categorical":
            raise InputError(f"{quoted(column.name)} has no levels to put in order")
        if left := sorted(set(column.levels).difference(match_names(grades, column.levels))):
            raise InputError(f"the order of {quoted(column.name)} leaves out {listed(left)}")
        return self.edited(name, replace(self.edits.get(column.name, _UNEDITED), order=grades))

    def with_class_order(self, order: Sequence[str] | None) -> Dataset:
        """Make the classes of every target grades, from lowest to highest. None undoes that."""
        grades = None if order is None else checked_order(order)
        edits = {n: replace(self.edits.get(n, _UNEDITED), order=grades) for n in self.targets}
        dataset = self._changed(self.targets, {**self.edits, **edits})
        return replace(dataset, target_guessed=self.target_guessed)

    def with_targets(self, names: Sequence[str]) -> Dataset:
        return self._changed(names, self.edits)

    def with_independent_rows(self, wanted: bool) -> Dataset:
        return replace(self, independent_rows=wanted, decided=()).tied(self.found)

    def tied(self, found: Ties | None = None, labels: Sequence[Ints] = ()) -> Dataset:
        """Put ties in force: those `found` before, or else those of the targets or `labels`."""

        @cache
        def guessed(name: str) -> ColumnStudy:
            return (
                ColumnStudy(self.table, name, _UNEDITED)
                if name in self.edits
                else self._studies[name]
            )

        search = TieSearch(
            self.table, lambda name: guessed(name).column(False), lambda n: guessed(n).values(False)
        )
        if found is None and not self.independent_rows:
            labels = labels or [self.labels(n) for n in self.targets if not self.target_problem(n)]
            names = [name for name in self.table.names if name not in self.targets]
            found = search.ties(names, np.array(labels)) if labels else None
        ties = _NO_TIES if found is None or self.independent_rows else found.under(self.edits)
        rows = self._tied_rows if ties == self.ties else search.groups_and_order(ties)
        tied = replace(self, found=found, ties=ties, _tied_rows=rows)
        return replace(tied, columns=tuple(map(tied.column, self.table.names)))

    def _changed(self, targets: Sequence[str], edits: Mapping[str, ColumnEdit]) -> Dataset:
        """Apply these targets and edits. Ties are sought again only if the labels change."""
        new = _assemble(self.table, targets, edits, self._studies, self.independent_rows)
        if [*map(new._study, new.targets)] != [*map(self._study, self.targets)]:
            return new.tied()
        return replace(new, ties=self.ties, _tied_rows=self._tied_rows).tied(self.found)

    def _study(self, name: str) -> ColumnStudy:
        return self._studies[self.table.resolve(name)]


def prepare(
    table: Table,
    targets: Sequence[str] | None = None,
    edits: Mapping[str, ColumnEdit] | None = None,
    job: Job = UNWATCHED,
    *,
    independent_rows: bool = False,
) -> Dataset:
    """With `targets` None, take one named like an outcome, or else the last possible class.

    Subjects, copies and spells in time give groups and an order, unless `independent_rows`.
    """
    edits = {table.resolve(name): edit for name, edit in (edits or {}).items()}
    if not any(edit.role == "weight" for edit in edits.values()):
        weights = [name for name, each in table.declared.items() if each.is_weight]
        edits = dict.fromkeys(weights, ColumnEdit(role="weight")) | edits
    named = [*(targets or ()), *(name for name, edit in edits.items() if edit.role == "target")]
    named = [table.resolve(name) for name in named]
    studies = {name: ColumnStudy(table, name, edits.get(name, _UNEDITED)) for name in table.names}
    for place, (name, study) in enumerate(studies.items()):
        step = job.step(place, len(studies), "Examining the columns")
        step.report(0.0)
        if len(table) > _MOST_ROWS_UNWATCHED:
            watched(partial(study.column, name in named), step)
        else:
            study.column(name in named)
    guess = likeliest_target(studies) if targets is None and not named else None
    dataset = _assemble(table, [guess] if guess else named, edits, studies, independent_rows)
    dataset = replace(dataset, target_guessed=bool(guess))
    large = len(table) > _MOST_ROWS_UNWATCHED
    return watched(dataset.tied, job.part(1, 1)) if large else dataset.tied()


def with_known_columns(
    table: Table,
    columns: Sequence[Column],
    targets: Sequence[str],
    edits: Mapping[str, ColumnEdit],
    target_guessed: bool,
    independent_rows: bool,
    found: Ties | None,
) -> Dataset:
    """A dataset as it was saved, whatever would be guessed of its columns today."""
    studies = {
        name: ColumnStudy(table, name, edits.get(name, _UNEDITED), column)
        for name, column in zip(table.names, columns, strict=True)
    }
    dataset = _assemble(table, targets, edits, studies, independent_rows)
    return replace(dataset, target_guessed=target_guessed).tied(found)


def _why_no_target(dataset: Dataset) -> str:
    last = dataset.target_problem(dataset.columns[-1].name) if dataset.columns else None
    return "no column can be a class" + (f"; {last}" if last else "")


def _assemble(
    table: Table,
    target_names: Sequence[str],
    edits: Mapping[str, ColumnEdit],
    earlier: Mapping[str, ColumnStudy],
    independent_rows: bool,
) -> Dataset:
    targets = tuple(dict.fromkeys(map(table.resolve, target_names)))
    settled = {}
    for name, edit in edits.items():
        if name in targets and edit.role in SET_ASIDE:
            other = f"the {ROW_ROLES[edit.role]}" if edit.role in ROW_ROLES else "ignored"
            raise InputError(f"{table.name}: {quoted(name)} cannot be both the target and {other}")
        # `targets` alone says which columns are targets.
        overruled = name in targets or edit.role == "target"
        if (kept := replace(edit, role=None) if overruled else edit) != _UNEDITED:
            settled[name] = kept
    for role, words in ROW_ROLES.items():
        if len(names := [name for name, edit in settled.items() if edit.role == role]) > 1:
            raise InputError(
                f"{table.name}: only one column can be the {words}, not {listed(names)}"
            )
    studies = dict(earlier)
    for name, study in earlier.items():
        if study.edit != (edit := settled.get(name, _UNEDITED)):
            studies[name] = ColumnStudy(table, name, edit)
    columns = tuple(study.column(name in targets) for name, study in studies.items())
    return Dataset(table, columns, targets, settled, studies, independent_rows=independent_rows)
