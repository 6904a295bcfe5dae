"""The settings as a scikit-learn class's parameters: their defaults, and their documentation."""

import inspect
import textwrap
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any, TypeVar, dataclass_transform

from credal_engine.models.settings.catalog import CATALOG

_Class = TypeVar("_Class", bound=type)
_SETTING_NAMES = {"search_score": "score"}
"""scikit-learn keeps the name `score` for a method."""
_OF_THE_DATA = {
    "independent_rows": "Whether to shuffle all rows in inner folds, even those that seem related.",
    "level_order": "For `raises` and `lowers`: some columns' levels, each from least to most.",
    "class_order": "The classes as grades, from lowest to highest. A `loss` with no labels runs in "
    "this order, and the results in that of `classes_`.",
}


class _Unasked:
    """Marks a value as a parameter's default, since to ask for it can select other choices."""


class _UnaskedText(_Unasked, str): ...


class _UnaskedNumber(_Unasked, float): ...


class _UnaskedCount(_Unasked, int): ...


_MARKED: dict[type, Any] = {str: _UnaskedText, float: _UnaskedNumber, int: _UnaskedCount}


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: _Class) -> _Class:
    """Make a class's fields the keywords of its constructor, and describe them in its docstring."""
    made: Any = dataclass(cls, kw_only=True, eq=False, repr=False)
    plain, defaults = made.__init__, {each.name: each.default for each in fields(made)}
    unasked = {n: _MARKED[type(v)](v) for n, v in defaults.items() if type(v) in _MARKED}

    @wraps(plain)
    def start(self: Any, **given: Any) -> None:
        plain(self, **unasked | given)

    made.__init__ = start
    described = "\n".join(_described(name, value) for name, value in defaults.items())
    made.__doc__ = f"{inspect.cleandoc(made.__doc__)}\n\nParameters\n----------\n{described}"
    return cls


def asked_settings(values: dict[str, Any]) -> dict[str, Any]:
    """Pick the parameters that were asked for, under their settings' names. None is a default."""
    return {
        _SETTING_NAMES.get(name, name): value
        for name, value in values.items()
        if not (value is None or isinstance(value, _Unasked) or name in _OF_THE_DATA)
    }


def _described(name: str, default: Any) -> str:
    setting = CATALOG.get(_SETTING_NAMES.get(name, name))
    choices = "; ".join(f"{c.value!r}: {c.label}" for c in setting.choices) if setting else ""
    words = f"{setting.help if setting else _OF_THE_DATA[name]} {choices}"
    return f"{name} : default={default!r}\n{textwrap.indent(textwrap.fill(words, 84), '    ')}"
