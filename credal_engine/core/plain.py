"""Rebuilding typed records from the plain JSON of a saved file, which may be damaged."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import cache
from types import NoneType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

_Record = TypeVar("_Record")


def from_plain(record: type[_Record], facts: Any) -> _Record:
    """Undo `asdict`. A field that is absent, or not of its declared type, raises an error."""
    rebuilt: _Record = _reader(record)(facts)
    return rebuilt


def _new_reader(kind: Any) -> Callable[[Any], Any]:
    origin, parts = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind):
        readers = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        return lambda facts: kind(**{name: read(facts[name]) for name, read in readers.items()})
    if NoneType in parts:
        return lambda value: None if value is None else _reader(parts[0])(value)
    if origin is tuple:
        return lambda values: tuple(map(_reader(parts[0]), _checked(values, list | tuple)))
    if origin in (dict, Mapping):
        return lambda values: {key: _reader(parts[1])(each) for key, each in values.items()}
    if origin is Literal:
        return lambda value: parts[parts.index(value)]
    return lambda value: kind(_checked(value, int | float if kind is float else kind))


def _checked(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{value!r:.40} is of the wrong type")
    return value


_reader: Callable[[Any], Callable[[Any], Any]] = cache(_new_reader)
