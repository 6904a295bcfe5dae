"""Settings as typed, frozen objects: the form in which models read them."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, Self

from credal_engine.models.options.setting import Setting, Values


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
    for field in fields(options):
        (note,) = getattr(field.type, "__metadata__", (None,))
        kind: Any = getattr(field.type, "__origin__", field.type)
        is_group = isinstance(kind, type) and issubclass(kind, Options)
        layout.append((field.name, kind if is_group else None, note))
    return layout


_layout: Callable[[type], _Layout] = cache(_read_layout)
