"""The steps that shape a table, as plain records. `shaping` applies them.

A field that does not count in comparisons is filled in on the training table, so that any other
table is read in the same way.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import Column
from credal_engine.data.columns.spellings import level_key
from credal_engine.data.rows import CutRule
from credal_engine.data.table import Table, TableStep
from credal_engine.data.text import listed, quoted

MOST_STEPS = 2_000


def _settled(default: Any = ()) -> Any:
    return field(default=default, compare=False, repr=False)


def table_title(table: Table) -> str:
    return f"{table.name}#{table.reading.sheet}" if len(table.sheets) > 1 else table.name


@dataclass(frozen=True)
class Append(TableStep):
    """More rows, from a `table` whose columns are matched by name."""

    table: Table

    def __str__(self) -> str:
        return f"Append {table_title(self.table)}"


@dataclass(frozen=True)
class Join(TableStep):
    """More columns, from the row of `table` that has the same key.

    `on` names the key: "id", "id=client" if that table calls it otherwise, or "shop;day" for
    several columns. By default it is the one column that the tables share.
    """

    table: Table
    on: str = ""
    brings: tuple[str, ...] = _settled()

    def __str__(self) -> str:
        return f"Join {table_title(self.table)}" + (self.on and f" on {self.on}")


@dataclass(frozen=True)
class AddOutcomes(TableStep):
    """The classes of these `targets` come from a `table` that identifies some of the rows."""

    table: Table
    targets: tuple[str, ...]

    def __str__(self) -> str:
        return f"Outcomes from {table_title(self.table)}"


@dataclass(frozen=True)
class EarlierJoin(TableStep):
    """What a model remembers of a join, since it holds none of the file's rows."""

    source: str
    on: str
    brings: tuple[str, ...]

    def __str__(self) -> str:
        return f"Join {self.source} on {self.on}"


@dataclass(frozen=True)
class Derive(TableStep):
    """A new column with this `name`, from a `formula` such as "[debt]/[income]"."""

    name: str
    formula: str
    reads: tuple[Column, ...] = _settled()

    def __str__(self) -> str:
        return f"Derive {self.name} = {self.formula}"


@dataclass(frozen=True)
class RenameLevel(TableStep):
    """The level `old` of a `column` becomes `new`. If that exists already, the two are merged."""

    column: str
    old: str
    new: str
    any_case: bool = _settled(True)
    spellings: tuple[str, ...] = _settled()

    def renamed(self, text: str) -> str:
        """Give a cell's text after this step. A set such as "a|b" has its members renamed."""
        alike = self.any_case and level_key(text) == level_key(self.old)
        if alike or text in (self.old, *self.spellings):
            return self.new
        members = [each.strip() for each in text.split("|")]
        if len(members) == 1 or (renamed := [*map(self.renamed, members)]) == members:
            return text
        return "|".join(dict.fromkeys(filter(None, renamed)))

    def __str__(self) -> str:
        return f"Rename {quoted(self.old)} to {quoted(self.new)} in {self.column}"


@dataclass(frozen=True)
class CutClasses(TableStep):
    """A `column` of numbers becomes classes of ranges, by a `rule`. A range holds its upper end."""

    column: str
    rule: CutRule
    reads: tuple[Column, ...] = _settled()

    def __str__(self) -> str:
        points = "; ".join(f"{point:.10g}" for point in self.rule.points)
        return f"Cut {self.column} into classes" + (points and f" at {points}")


@dataclass(frozen=True)
class KeepRows(TableStep):
    """Only the rows that meet a `condition`, such as "tenure is at least 12", are kept."""

    condition: str
    reads: tuple[Column, ...] = _settled()

    def __str__(self) -> str:
        return f"Keep rows where {self.condition}"


ModelStep: TypeAlias = EarlierJoin | Derive | RenameLevel | CutClasses
FileStep: TypeAlias = Append | Join | AddOutcomes
STEP_KINDS: dict[str, type[TableStep]] = {
    "append": Append,
    "join": Join,
    "outcomes": AddOutcomes,
    "joined": EarlierJoin,
    "derive": Derive,
    "rename": RenameLevel,
    "cut": CutClasses,
    "keep": KeepRows,
}
"""In the order in which they apply, by the names that saved files know them by."""


class JoinWanted(InputError):
    """A table to predict lacks columns that the model got from a `join`."""

    def __init__(self, table: Table, join: EarlierJoin, absent: Sequence[str]) -> None:
        self.table, self.join = table, join
        super().__init__(
            f"{table.name}: lacks {listed(absent)}, which the model got from {join.source}; "
            f"join such a file again (--join FILE), on {quoted(join.on)}"
        )


def columns_read(step: TableStep) -> list[str]:
    if isinstance(step, Derive | CutClasses | KeepRows):
        return [column.name for column in step.reads]
    return [step.column] if isinstance(step, RenameLevel) else []


def columns_made(step: TableStep) -> tuple[str, ...]:
    if isinstance(step, Join | EarlierJoin):
        return step.brings
    return (step.name,) if isinstance(step, Derive) else ()


def renamed_level(table: Table, column: str, level: str) -> str:
    """What a level of the table as it was read is called after the steps."""
    for step in dict.fromkeys((*table.as_given.steps, *table.steps)):
        if isinstance(step, RenameLevel) and step.column == column:
            level = step.renamed(level)
    return level


def with_ingredients(
    names: Iterable[str], steps: Sequence[TableStep], at_hand: Collection[str] = ()
) -> set[str]:
    """Give these columns, and the sources of the derived ones that are not already `at_hand`."""
    found = set(names)
    for step in reversed(steps):
        if isinstance(step, Derive) and step.name in found and step.name not in at_hand:
            found.update(column.name for column in step.reads)
    return found


def giveaways(steps: Sequence[TableStep], target: str) -> set[str]:
    """Find the columns that a target was derived from, and those derived from it or them."""
    found = with_ingredients([target], steps)
    for step in steps:
        if isinstance(step, Derive) and any(column.name in found for column in step.reads):
            found.add(step.name)
    return found - {target}


def model_steps(steps: Sequence[TableStep], names: Iterable[str]) -> tuple[ModelStep, ...]:
    """Pick the steps that a model which uses these columns must repeat on a new table."""
    used = with_ingredients(names, steps)
    kept: list[ModelStep] = []
    for step in steps:
        if isinstance(step, Join) and (brought := [name for name in step.brings if name in used]):
            kept.append(EarlierJoin(table_title(step.table), step.on, tuple(brought)))
        elif (isinstance(step, Derive) and step.name in used) or (
            isinstance(step, RenameLevel | CutClasses) and step.column in used
        ):
            kept.append(step)
    return tuple(kept)


def step_tables(table: Table) -> list[Table]:
    """Every table that went into this one, each before those that were made from it."""
    parts = [step.table for step in table.steps if isinstance(step, FileStep)]
    parts += [] if table.before is None else [table.before]
    return [each for part in parts for each in (*step_tables(part), part)]
