"""Credal classification: sets of classes and probability intervals.

`__init__.pyi` lists the public API. Each name is imported when first used, so that the command line
and the window start without waiting for scikit-learn or the compiler.
"""

import ast
from importlib import import_module
from importlib.resources import files
from typing import Any

_HOMES = {
    name.name: line.module
    for line in ast.parse(files(__name__).joinpath("__init__.pyi").read_bytes()).body
    if isinstance(line, ast.ImportFrom)
    for name in line.names
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
