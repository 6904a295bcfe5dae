"""Several stored models inside one."""

from collections.abc import Mapping

from credal_engine.core.arrays import Array


def nested(folder: object, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{folder}/{name}": array for name, array in arrays.items()}


def folders(arrays: Mapping[str, Array]) -> dict[str, dict[str, Array]]:
    """Undo `nested`, for every folder at once."""
    found: dict[str, dict[str, Array]] = {}
    for path, array in arrays.items():
        folder, _, name = path.partition("/")
        found.setdefault(folder, {})[name] = array
    return found
