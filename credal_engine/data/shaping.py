"""Applying steps to a table: all of them for training, and a model's own for a new table."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from textwrap import shorten

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.combining import Lookup, appended
from credal_engine.data.dataset import Dataset, prepare
from credal_engine.data.outcomes import filled_in
from credal_engine.data.step_applying import applied
from credal_engine.data.step_settling import Edits, settled
from credal_engine.data.steps import (
    MOST_STEPS,
    STEP_KINDS,
    AddOutcomes,
    Append,
    CutClasses,
    Derive,
    EarlierJoin,
    Join,
    JoinWanted,
    KeepRows,
    ModelStep,
    columns_read,
    with_ingredients,
)
from credal_engine.data.table import Table, TableStep
from credal_engine.data.text import absent_names, listed, match_names, quoted


def with_steps(
    table: Table, steps: Iterable[TableStep], edits: Edits | None = None, job: Job = UNWATCHED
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
            if absent := absent_names(
                [name for name in step.brings if name in wanted], given.names
            ):
                raise JoinWanted(given, step, absent)
        elif not (absent := absent_names(columns_read(step), shaped.names)):
            shaped = applied(step, shaped)
        elif (
            isinstance(step, Derive)
            and step.name in wanted
            and absent_names([step.name], shaped.names)
        ):
            raise InputError(
                f"{table.name}: lacks {listed(absent)}, from which the model derives "
                f"{quoted(step.name)}"
            )
    return given if shaped is given else shaped.made_from(given, steps, by_model=True)


def shaped_like(test: Table, training: Table) -> Table:
    """Give a test table the steps of a training table, other than appending."""
    shaped, done = test, []
    for step in training.steps:
        has_it = step in test.steps or (
            isinstance(step, Join) and not absent_names(step.brings, test.names)
        )
        # A column that is absent, and matters, is refused when the model meets the table.
        lacks = not isinstance(step, KeepRows) and absent_names(columns_read(step), shaped.names)
        if not (has_it or lacks or isinstance(step, Append | AddOutcomes)):
            with naming(step):
                shaped = applied(step, shaped)
            done.append(step)
    return shaped.made_from(test, done) if done else test


@contextmanager
def naming(step: TableStep) -> Iterator[None]:
    """Begin any refusal with the step that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{shorten(str(step), 120, placeholder='…')}: {error}") from None


def _shaped(plain: Table, steps: Sequence[TableStep], job: Job, edits: Edits | None) -> Table:
    """Without `edits`, the steps are settled already."""
    if len(steps) > MOST_STEPS:
        raise InputError(f"{plain.name}: has {len(steps):,} steps; the limit is {MOST_STEPS:,}")
    table, done = plain, list[TableStep]()
    # Appended rows may bring along what a join would look up, as last month's predicted file does.
    joins = (step.table for step in steps if isinstance(step, Join))
    carried = [name for other in joins for name in absent_names(other.names, plain.names)]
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
                step = step if edits is None else settled(step, table, edits)
                table = applied(step, table)
        done.append(step)
    return table.made_from(plain, done) if done else plain


def _same_file(one: Table, other: Table) -> bool:
    same_sheet = one.reading.sheet == other.reading.sheet
    return same_sheet and one.source is not None and one.source == other.source


def _refuse_repeat(table: Table, others: Iterable[Table], cause: str) -> None:
    if any(table.cells.equals(other.cells) for other in others):
        raise InputError(cause)
