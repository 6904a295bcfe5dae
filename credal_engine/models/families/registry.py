"""Every family, in the order of the form. The first is the default."""

from importlib import import_module

from credal_engine.models.family import Family
from credal_engine.models.options.setting import Values

_MODULES = (
    "network.family",
    "aode.family",
    "tree.family",
    "forest.family",
    "neural.family",
    "auto.family",
)

_declared = (import_module(f"credal_engine.models.families.{module}").FAMILY for module in _MODULES)
FAMILIES: dict[str, Family] = {family.name: family for family in _declared}


def family_of(values: Values) -> Family:
    return FAMILIES[values["model"]]
