"""The conditions that chose a model's training rows, held against the rows of a new table."""

from collections.abc import Sequence
from dataclasses import dataclass

from credal_engine.core.arrays import Bools
from credal_engine.data.columns.column import SET_ASIDE, Column
from credal_engine.data.conditions import Condition, Selector, parse_conditions
from credal_engine.data.dataset import Dataset
from credal_engine.data.steps import KeepRows, giveaways
from credal_engine.data.table import Table
from credal_engine.data.text import match_names

OUT_OF_SCOPE = "unlike the rows kept for training"


@dataclass(frozen=True)
class Restriction:
    """Every training row met a `condition` on this `column` or, unless it is `wanted`, none did."""

    condition: Condition
    wanted: bool
    column: Column

    def __str__(self) -> str:
        return f"{'where' if self.wanted else 'all but those where'} {self.condition}"

    @property
    def note(self) -> str:
        return f"{OUT_OF_SCOPE} ({self})"

    def applies_to(self, table: Table) -> bool:
        return match_names([self.column.name], table.names)[0] is not None


def scope_of(dataset: Dataset) -> tuple[Restriction, ...]:
    """Give those conditions of the steps that say what kind of case the model is for.

    New rows are always later, have other identifiers, and have no class yet.
    """
    table, found = dataset.table, []
    beside = {name for name, edit in dataset.edits.items() if edit.role in SET_ASIDE}
    beside.update(dataset.targets, *(giveaways(table.steps, name) for name in dataset.targets))
    for step in (each for each in table.steps if isinstance(each, KeepRows)):
        conditions = parse_conditions(step.condition, table)
        for (condition, wanted), column in zip(conditions, step.reads, strict=True):
            is_id = dataset.column(column.name).role == "id"
            if not (is_id or column.kind == "date" or column.name in beside):
                found.append(Restriction(condition, wanted, column))
    return tuple(found)


def rows_outside(scope: Sequence[Restriction], table: Table) -> dict[str, Bools]:
    """Give a note for each restriction that some rows break."""
    selector, flags = Selector(table, [each.column for each in scope]), {}
    for each in scope:
        if each.applies_to(table):
            flags[each.note] = selector.rows([each.condition]) != each.wanted
    return {note: rows for note, rows in flags.items() if rows.any()}
