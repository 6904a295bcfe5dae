"""What it takes to declare a setting, and the typed, frozen form in which models read them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from importlib.util import find_spec
from numbers import Real
from typing import Any, Literal, Self, get_args

from credal_engine.core.errors import InputError
from credal_engine.credal.loss import Loss
from credal_engine.credal.prevalence import Prevalence
from credal_engine.models.graphs.dag import Dag

Values = Mapping[str, Any]
Predicate = Callable[[Values], bool]

Kind = Literal[
    "choice", "number", "integer", "structure", "loss", "columns", "arcs", "directions", "shares"
]
"""A structure is a choice or a `Dag`; a loss is None or a `Loss`; columns are "all" or names.

Directions are pairs of a column and a class, and shares are None or a `Prevalence`.
"""

Stage = Literal["fit", "estimate", "choose", "decide"]
"""The earliest step that a change repeats: training, beliefs, a goal's choice, or the rule."""
STAGES: tuple[Stage, ...] = get_args(Stage)


def chosen(name: str, *wanted: object) -> Predicate:
    return lambda values: values[name] in wanted


def has_several_targets(values: Values) -> bool:
    return bool(values["target_count"] > 1)


@dataclass(frozen=True)
class Extra:
    """An optional install, known by a module that it brings."""

    name: str
    module: str

    def absence(self) -> str | None:
        """What to do, if it is not installed."""
        if find_spec(self.module):
            return None
        command = f"python run.py add {self.name}"
        return f'it needs the extra "{self.name}" ({command}). See "Installing" in the manual'


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    help: str
    refusal: Callable[[Values], str | None] = lambda values: None
    """Why this choice does not exist beside the other settings, if so."""
    extra: Extra | None = None
    """What training needs. A saved model predicts without it."""


@dataclass(frozen=True)
class Slider:
    """The stretch of a caution value that the slider covers."""

    symbol: str
    low: float
    high: float
    scale: Literal["linear", "log"]
    cautious_end: Literal["low", "high"]


@dataclass(frozen=True)
class Setting:
    """Its `name` is that of the field that it annotates in an `Options` class."""

    label: str
    help: str
    kind: Kind
    default: Any
    """A value, or a function of the other settings."""
    stage: Stage = "fit"
    applies: Predicate = lambda values: True
    choices: tuple[Choice, ...] = ()
    limits: tuple[float, float] = (-math.inf, math.inf)
    slider: Slider | None = None
    advanced: bool = True
    hidden: bool = False
    """Filled in by the program: no field in the form, and no flag."""
    implies: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The choices that it has a meaning under. Giving it selects them, where it would be idle."""
    follows: str | None = None
    """A setting whose value this one takes when settings are first made with only that one."""
    name: str = ""

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def when(self, condition: Predicate) -> Setting:
        """The same setting, in force only where this holds too."""
        return replace(self, applies=lambda values: condition(values) and self.applies(values))

    def default_for(self, values: Values) -> Any:
        return self.default(values) if callable(self.default) else self.default

    def choice(self, value: object) -> Choice | None:
        return next((choice for choice in self.choices if choice.value == value), None)

    def checked(self, value: Any) -> Any:
        """The value in its one stored form, or an `InputError`."""
        match self.kind:
            case "number" if value is None and self.default is None:
                return None
            case "number" | "integer":
                return self._checked_number(value)
            case "loss":
                return value if value is None or isinstance(value, Loss) else Loss.of(value)
            case "shares" if value is None or isinstance(value, Prevalence):
                return value
            case "shares":
                return prevalence if (prevalence := Prevalence.of(value)).stated else None
            case "columns":
                if isinstance(value, str):
                    return value if value == "all" else (value,)
                return tuple(sorted(map(str, value)))
            case "arcs":
                return tuple(sorted({(str(parent), str(child)) for parent, child in value}))
            case "directions":
                pairs = list(value.items() if isinstance(value, Mapping) else value)
                if not all(isinstance(each, list | tuple) and len(each) == 2 for each in pairs):
                    raise InputError(f"{self.name} takes pairs of a column and a class")
                return tuple(sorted({(str(column), str(label)) for column, label in pairs}))
            case "structure" if isinstance(value, Dag):
                return value
            case "structure" if isinstance(value, list | tuple):
                return Dag(value)
        if self.choice(value) is None:
            allowed = ", ".join(choice.value for choice in self.choices)
            raise InputError(f"{self.name} must be one of {allowed}, not {value!r}")
        return value

    def _checked_number(self, value: Any) -> float:
        low, high = self.limits
        whole = self.kind == "integer"
        number = float(value) if isinstance(value, Real) else math.nan
        if not low <= number <= high or (whole and not number.is_integer()):
            noun = "a whole number" if whole else "a number"
            typed = repr(value) if math.isnan(number) else f"{number:.10g}"
            raise InputError(f"{self.name} must be {noun} from {low:g} to {high:.10g}, not {typed}")
        return int(number) if whole else number

    def to_json(self, value: Any) -> Any:
        return value.to_json() if isinstance(value, Dag | Loss | Prevalence) else value

    def from_json(self, stored: Any) -> Any:
        if isinstance(stored, dict) and self.kind != "shares":
            return Loss.from_json(stored) if self.kind == "loss" else Dag.from_json(stored)
        return stored


def named(**settings: Setting) -> dict[str, Setting]:
    return {name: replace(setting, name=name) for name, setting in settings.items()}


@dataclass(frozen=True)
class Options:
    """A field `name: Annotated[type, Setting(...)]` declares a setting.

    A field that is itself `Options` takes in that group, under any condition that annotates it.
    A plain field reads a setting that is declared elsewhere.
    """

    @classmethod
    def of(cls, values: Values) -> Self:
        return cls(
            **{name: group.of(values) if group else values[name] for name, group, _ in _layout(cls)}
        )

    @classmethod
    def default(cls, **given: Any) -> Self:
        """For a model inside another. `given` must hold any setting declared elsewhere."""
        return cls.of(_WithDefaults(given, cls.declared()))

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        """In the order of the form."""
        found: dict[str, Setting] = {}
        for name, group, note in _layout(cls):
            if group:
                found |= {n: s.when(note) if note else s for n, s in group.declared().items()}
            elif note:
                found[name] = replace(note, name=name)
        return found


_Layout = list[tuple[str, type[Options] | None, Any]]


class _WithDefaults(dict[str, Any]):
    def __init__(self, given: Values, declared: dict[str, Setting]) -> None:
        super().__init__(given)
        self._declared = declared

    def __missing__(self, name: str) -> Any:
        return self._declared[name].default_for(self)


def _read_layout(options: type) -> _Layout:
    """Each field's name, its type if that is a group, and its annotation."""
    layout: _Layout = []
    for each in fields(options):
        (note,) = getattr(each.type, "__metadata__", (None,))
        kind: Any = getattr(each.type, "__origin__", each.type)
        is_group = isinstance(kind, type) and issubclass(kind, Options)
        layout.append((each.name, kind if is_group else None, note))
    return layout


_layout: Callable[[type], _Layout] = cache(_read_layout)
