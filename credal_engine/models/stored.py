"""A model as plain data, and several such inside one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from credal_engine.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Stored:
    """A model as plain data: JSON values and numeric arrays."""

    facts: dict[str, Any]
    arrays: dict[str, Array]


def nested(folder: object, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{folder}/{name}": array for name, array in arrays.items()}


def folders(arrays: Mapping[str, Array]) -> dict[str, dict[str, Array]]:
    """Undo `nested`, for every folder at once."""
    found: dict[str, dict[str, Array]] = {}
    for path, array in arrays.items():
        folder, _, name = path.partition("/")
        found.setdefault(folder, {})[name] = array
    return found
