"""From flags to steps."""

from __future__ import annotations

import os
import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.outcomes import read_outcomes
from credal_engine.data.shaping import with_outcomes
from credal_engine.data.step_files import read_to_append
from credal_engine.data.steps import (
    Append,
    Derive,
    EarlierJoin,
    Join,
    KeepRows,
    ModelStep,
    RenameLevel,
)
from credal_engine.data.table import ReadOptions, Table, TableStep
from credal_engine.data.text import match_name, match_names


def steps_for(options: Namespace, table: Table, job: Job) -> list[TableStep]:
    """All but the cuts of targets, whose flag is shared with the features."""
    if any(place == 0 for place, _ in options.outcomes):
        raise InputError("--outcomes must follow the --append whose rows it is about")
    targets = options.outcomes and (options.target or prepare(table, job=job).targets)
    steps: list[TableStep] = []
    for place, text in enumerate(options.append, 1):
        more = read_to_append(*file_and_sheet(text, table), table, job)
        steps.append(Append(with_outcomes_of(options, more, targets, job, place)))
    steps += joins_for(options, table, job)
    for text in options.derive:
        name, sign, formula = text.partition("=")
        if not sign:
            raise InputError(f"--derive takes such as 'load=[debt]/[income]', not {text!r}")
        steps.append(Derive(name.strip().removeprefix("[").removesuffix("]"), formula))
    steps += (RenameLevel(*each) for each in options.rename_level)
    return [*steps, *map(KeepRows, options.keep_rows)]


def with_outcomes_of(
    options: Namespace, table: Table, targets: Sequence[str], job: Job, place: int = 0
) -> Table:
    """Fill in the --outcomes that follow so many --append."""
    for text in (text for own, text in options.outcomes if own == place):
        outcomes = read_outcomes(*file_and_sheet(text, table), table, targets, job)
        table = with_outcomes(table, outcomes, targets, job)
    return table


def joins_for(
    options: Namespace, table: Table, job: Job, earlier: Sequence[ModelStep] = ()
) -> list[Join]:
    """One --on serves every --join. With none, a model's `earlier` joins give the keys."""
    files, keys = options.join, options.on
    if len(keys) > len(files) or len(keys) not in (0, 1, len(files)):
        raise InputError("give one --on for each --join; write a key of two columns as 'shop;day'")
    known = [step for step in earlier if isinstance(step, EarlierJoin)]
    joins = []
    for place, text in enumerate(files):
        path, sheet = file_and_sheet(text, table)
        hint = known[place].brings if len(known) == len(files) else ()
        other = read_table(path, ReadOptions(sheet=sheet), job, expected=hint)
        same = (step.on for step in known if any(match_names(step.brings, other.names)))
        joins.append(Join(other, keys[place % len(keys)] if keys else next(same, "")))
    return joins


def file_and_sheet(text: str, table: Table) -> tuple[Path, str | None]:
    """Read FILE, FILE#SHEET, or the name of another of the table's own sheets."""
    if not os.path.exists(text):  # noqa: PTH110
        if table.source and match_name(text, table.sheets):
            return table.source, text
        for mark in re.finditer("#", text):
            if os.path.isfile(text[: mark.start()]):  # noqa: PTH113
                return Path(text[: mark.start()]), text[mark.end() :]
    return Path(text), None
