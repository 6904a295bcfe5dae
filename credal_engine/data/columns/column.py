"""What is known of a column: enough to read new data in the same way."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from credal_engine.core.errors import InputError
from credal_engine.core.plain import from_plain
from credal_engine.data.rows import CutRule, Form, Kind, Variable
from credal_engine.data.text import MISSING_MARKERS, clean

Role = Literal["feature", "target", "id", "ignored", "group", "order", "weight"]
CellKind = Literal[Kind, Form]
Scale = Literal["fraction", "percent", "plain"]
ROW_ROLES: dict[Role, str] = {"group": "group", "order": "time order", "weight": "weight"}
"""The roles that say how to count and divide the rows, in words. Each has at most one column."""
SET_ASIDE: tuple[Role, ...] = ("id", "ignored", *ROW_ROLES)
KIND_OF_ROLE: dict[Role | None, Kind] = {
    "target": "categorical",
    "group": "categorical",
    "weight": "numeric",
}
MOST_GRADES = 100


@dataclass(frozen=True)
class ColumnEdit:
    """The user's overrides. None leaves a choice to the program.

    `order` lists the levels from lowest to highest, which makes a target's classes grades.
    """

    kind: CellKind | None = None
    role: Role | None = None
    missing_markers: tuple[str, ...] | None = None
    merge_case: bool = True
    cuts: CutRule | None = None
    keep_bars: bool = False
    """Whether a target's label such as A|B is a class of its own, though A and B are classes."""
    order: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.order is not None:
            object.__setattr__(self, "order", checked_order(self.order))


def checked_order(grades: Iterable[object]) -> tuple[str, ...]:
    order = () if isinstance(grades, str) else tuple(clean(str(each)) for each in grades)
    if not 2 <= len(set(order) - {""}) == len(order) <= MOST_GRADES:
        raise InputError(f"an order is a list of from 2 to {MOST_GRADES} different names")
    return order


@dataclass(frozen=True)
class Notation:
    """How a training column's numbers were written, to hold new data against.

    `clocks` holds the forms of a column of times, such as "0:00:00". `decimal` is the mark that
    the numbers showed, and `sizes` the range of their magnitudes. `limits` has the numbers that
    common cells such as "<0.5" were read as, and `phrases` those for such as "90 and over".
    `factors` multiply the numbers beside words such as "k", and `clock_step` times such as 6:07.
    """

    currencies: tuple[str, ...] = ()
    clocks: tuple[str, ...] = ()
    decimal: str = ""
    sizes: tuple[float, ...] = ()
    limits: tuple[float, ...] = ()
    phrases: dict[str, float] = field(default_factory=dict, hash=False)
    factors: dict[str, float] = field(default_factory=dict, hash=False)
    clock_step: float = 1
    whole: bool = False
    day_order: str = ""
    """In a column of dates: such as "dmy", if the order of day and month made a difference."""


@dataclass(frozen=True)
class Column:
    """`spellings` maps each stray spelling to the level that it joined.

    `missing_counts` counts the cells under each marker ("" for empty) or stray word. `unit` is
    the text, such as "mm", that may follow a number. `scale` tells what a percent sign in new data
    means: the numbers were all within ±1, had such signs, or were larger and had none.

    The `levels` of a numeric column are its common words, special values such as -999, and other
    currencies than its own.
    """

    name: str
    kind: CellKind
    role: Role
    levels: tuple[str, ...] = ()
    missing_markers: tuple[str, ...] = MISSING_MARKERS
    merge_case: bool = True
    cuts: CutRule | None = None
    spellings: dict[str, str] = field(default_factory=dict, hash=False)
    missing_counts: dict[str, int] = field(default_factory=dict, hash=False)
    notes: tuple[str, ...] = ()
    unit: str = ""
    scale: Scale = "fraction"
    notation: Notation = Notation()
    ordered: bool = False

    @property
    def missing(self) -> int:
        return sum(self.missing_counts.values())

    @property
    def variable(self) -> Variable:
        if self.kind == "numeric" or self.kind == "categorical":
            return Variable(self.name, self.kind, self.levels, self.cuts, ordered=self.ordered)
        held: Kind = "numeric" if self.kind == "date" else "categorical"
        return Variable(self.name, held, self.levels, form=self.kind)

    @property
    def is_saved_whole(self) -> bool:
        """Say whether a file keeps its values. The levels of a text are the table's own cells."""
        return self.role not in SET_ASIDE and not self.variable.is_worded

    def for_model(self, levels: tuple[str, ...]) -> Column:
        """Just what reading new data takes. Notes and counts may quote single cells."""
        kept = set(levels)
        spellings = {stray: level for stray, level in self.spellings.items() if level in kept}
        return replace(self, levels=levels, spellings=spellings, missing_counts={}, notes=())

    def to_json(self) -> dict[str, Any]:
        """Give the plain facts. A column that is set aside, such as of names, leaves no values."""
        if self.is_saved_whole:
            return asdict(self)
        return asdict(
            replace(self.for_model(()), missing_counts={"": self.missing}, notation=Notation())
        )

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Column:
        column = from_plain(cls, saved)
        notation, known = column.notation, set(column.spellings.values()) <= set(column.levels)
        if not (known and len(notation.sizes) in (0, 2) and notation.decimal in ("", ".", ",")):
            raise ValueError("a column's spellings or notation do not fit it")
        return column
