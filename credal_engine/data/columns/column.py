"""What is known of a column: enough to read new data in the same way."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from credal_engine.core.errors import InputError
from credal_engine.data.rows import CutMethod, CutRule, Kind, Variable
from credal_engine.data.text import MISSING_MARKERS

Role = Literal["feature", "target", "id", "ignored", "group", "order", "weight"]
Scale = Literal["fraction", "percent", "plain"]
ROW_ROLES: dict[Role, str] = {"group": "group", "order": "time order", "weight": "weight"}
"""The roles that say how to count and divide the rows, in words. Each has at most one column."""
SET_ASIDE: tuple[Role, ...] = ("id", "ignored", *ROW_ROLES)
KIND_OF_ROLE: dict[Role | None, Kind] = {
    "target": "categorical",
    "group": "categorical",
    "weight": "numeric",
}


@dataclass(frozen=True)
class ColumnEdit:
    """The user's overrides. None leaves a choice to the program."""

    kind: Kind | None = None
    role: Role | None = None
    missing_markers: tuple[str, ...] | None = None
    merge_case: bool = True
    cuts: CutRule | None = None

    def to_json(self) -> dict[str, Any]:
        return _choices_to_json(self)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> ColumnEdit:
        markers = saved.get("missing_markers")
        return cls(
            _one_of(saved.get("kind"), (*get_args(Kind), None)),
            _one_of(saved.get("role"), (*get_args(Role), None)),
            None if markers is None else _texts(markers),
            bool(saved.get("merge_case", True)),
            _cuts_from_json(saved.get("cuts")),
        )


@dataclass(frozen=True)
class Notation:
    """How a training column's numbers were written, to hold new data against.

    `clocks` holds the forms of a column of times, such as "0:00:00". `decimal` is the mark that
    the numbers showed, and `sizes` the range of their magnitudes. `limits` has the numbers that
    common cells such as "<0.5" were read as.
    """

    currencies: tuple[str, ...] = ()
    clocks: tuple[str, ...] = ()
    decimal: str = ""
    sizes: tuple[float, ...] = ()
    limits: tuple[float, ...] = ()

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Notation:
        sizes = tuple(map(float, saved["sizes"]))
        _one_of(len(sizes), (0, 2))
        decimal = _one_of(saved["decimal"], ("", ".", ","))
        return cls(
            _texts(saved["currencies"]),
            _texts(saved["clocks"]),
            decimal,
            sizes,
            tuple(map(float, saved["limits"])),
        )

    def to_json(self) -> dict[str, Any]:
        lists = {
            name: list(getattr(self, name)) for name in ("currencies", "clocks", "sizes", "limits")
        }
        return {**lists, "decimal": self.decimal}


@dataclass(frozen=True)
class Column:
    """`spellings` maps each stray spelling to the level that it joined.

    `missing_counts` counts the cells under each marker ("" for empty) or stray word. `unit` is
    the text, such as "mm", that may follow a number. `scale` tells what a percent sign in new data
    means: the numbers were all within ±1, had such signs, or were larger and had none.

    The `levels` of a numeric column are its common words, and special values such as -999.
    """

    name: str
    kind: Kind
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

    @property
    def missing(self) -> int:
        return sum(self.missing_counts.values())

    @property
    def variable(self) -> Variable:
        return Variable(self.name, self.kind, self.levels, self.cuts)

    def for_model(self, levels: tuple[str, ...]) -> Column:
        """Just what reading new data takes. Notes and counts may quote single cells."""
        kept = set(levels)
        spellings = {stray: level for stray, level in self.spellings.items() if level in kept}
        return replace(self, levels=levels, spellings=spellings, missing_counts={}, notes=())

    def to_json(self) -> dict[str, Any]:
        """A column that is set aside, such as people's names, leaves no values behind."""
        used = self.role not in SET_ASIDE
        return {
            "name": self.name,
            **_choices_to_json(self),
            "levels": list(self.levels) if used else [],
            "spellings": dict(self.spellings) if used else {},
            "missing_counts": dict(self.missing_counts) if used else {"": self.missing},
            "notes": list(self.notes) if used else [],
            "unit": self.unit,
            "scale": self.scale,
            "notation": (self.notation if used else Notation()).to_json(),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Column:
        levels, spellings = _texts(saved["levels"]), dict(saved["spellings"])
        return cls(
            str(saved["name"]),
            _one_of(saved["kind"], get_args(Kind)),
            _one_of(saved["role"], get_args(Role)),
            levels,
            _texts(saved["missing_markers"]),
            bool(saved["merge_case"]),
            _cuts_from_json(saved["cuts"]),
            {str(stray): _one_of(level, levels) for stray, level in spellings.items()},
            {str(text): int(count) for text, count in dict(saved["missing_counts"]).items()},
            _texts(saved["notes"]),
            str(saved["unit"]),
            _one_of(saved["scale"], get_args(Scale)),
            Notation.from_json(saved["notation"]),
        )


def _choices_to_json(choices: Column | ColumnEdit) -> dict[str, Any]:
    markers, cuts = choices.missing_markers, choices.cuts
    return {
        "kind": choices.kind,
        "role": choices.role,
        "missing_markers": None if markers is None else list(markers),
        "merge_case": choices.merge_case,
        "cuts": cuts and {"method": cuts.method, "bins": cuts.bins, "points": list(cuts.points)},
    }


def _cuts_from_json(saved: Mapping[str, Any] | None) -> CutRule | None:
    if saved is None:
        return None
    method = _one_of(saved["method"], get_args(CutMethod))
    return CutRule(method, int(saved["bins"]), tuple(map(float, saved["points"])))


def _one_of(value: Any, allowed: tuple[Any, ...]) -> Any:
    if value not in allowed:
        raise InputError(f"a column has the unknown setting {value!r}")
    return value


def _texts(saved: Any) -> tuple[str, ...]:
    if not isinstance(saved, list) or not all(isinstance(text, str) for text in saved):
        raise InputError("a column's levels, markers and notes must be lists of text")
    return tuple(saved)
