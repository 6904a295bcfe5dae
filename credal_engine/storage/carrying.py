"""Which settings carry over to other data."""

from collections.abc import Sequence
from typing import Any

from credal_engine.core.errors import InputError
from credal_engine.decisions.loss import Loss
from credal_engine.graphs.dag import Dag
from credal_engine.settings.catalog import CATALOG
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset

_RESET = object()


def carried_to_dataset(settings: Settings, dataset: Dataset, same_target: bool) -> Settings:
    """Settings that name columns or classes are narrowed to those that exist, or reset."""
    kept = {
        name: _narrowed(CATALOG[name].kind, value, dataset, same_target)
        for name, value in settings.given.items()
    }
    kept = {name: value for name, value in kept.items() if value is not _RESET}
    for name in settings.given.keys() - kept.keys():
        # Going back to a default can rule other choices out.
        settings = settings.adjusted(**{name: Settings()[name]})
    return Settings(**{name: value for name, value in kept.items() if name in settings.given})


def _narrowed(kind: str, value: Any, dataset: Dataset, same_target: bool) -> Any:
    features = {column.name for column in dataset.features}
    nodes = features.union(dataset.targets)
    if isinstance(value, Dag):
        graph = value if nodes.issuperset(value.nodes) else value.over(nodes)
        return graph if same_target and (graph.arcs or not value.arcs) else _RESET
    if isinstance(value, Loss):
        fits = same_target and all(loss_fits(value, dataset.classes(t)) for t in dataset.targets)
        return value if fits else _RESET
    if kind == "arcs":
        return [arc for arc in value if nodes.issuperset(arc)] if same_target else _RESET
    if kind == "columns" and value and value != "all":
        return features.intersection(value) or _RESET
    return value


def loss_fits(loss: Loss, classes: Sequence[str]) -> bool:
    try:
        loss.matrix(classes)
    except InputError:
        return False
    return True
