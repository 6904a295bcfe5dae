"""The model families, imported only when used."""

from importlib import import_module

from credal_engine.models.base import Model

_FAMILIES = {
    "network": ("network.model", "NetworkModel"),
    "aode": ("network.aode", "AodeModel"),
    "tree": ("tree.model", "TreeModel"),
    "forest": ("ensemble.forest", "ForestModel"),
    "bnn": ("neural.model", "NeuralModel"),
    "auto": ("auto.model", "AutoModel"),
}


def family(name: str) -> type[Model]:
    module, attribute = _FAMILIES[name]
    found: type[Model] = getattr(import_module(f"credal_engine.models.{module}"), attribute)
    return found
