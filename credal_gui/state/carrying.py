"""Which settings carry over to other data, and to results that are already made."""

from collections.abc import Sequence
from typing import Any

from credal_engine.core.errors import InputError
from credal_engine.decisions.loss import Loss
from credal_engine.graphs.dag import Dag
from credal_engine.prediction.joint_decision import check_binary
from credal_engine.prediction.predictor import Predictor
from credal_engine.settings.catalog import CATALOG
from credal_engine.settings.targets import SETTINGS as TARGET_SETTINGS
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.rows import Variable

_RESET = object()
_FOR_SEVERAL = frozenset(setting.name for setting in TARGET_SETTINGS)


def carried_to_dataset(settings: Settings, dataset: Dataset, same_target: bool) -> Settings:
    """Settings that name columns or classes are narrowed to those that exist, or reset.

    The number of targets follows the dataset. With one, the settings for several fall away.
    """
    kept = {
        name: _for_targets(name, value, dataset)
        if name in _FOR_SEVERAL
        else _narrowed(CATALOG[name].kind, value, dataset, same_target)
        for name, value in settings.given.items()
    }
    kept = {name: value for name, value in kept.items() if value is not _RESET}
    for name in settings.given.keys() - kept.keys():
        # Going back to a default can rule other choices out.
        settings = settings.adjusted(**{name: Settings()[name]})
    carried = Settings(**{name: value for name, value in kept.items() if name in settings.given})
    count = len(dataset.targets)
    return carried.adjusted(target_count=count) if count > 1 else carried


def _for_targets(name: str, value: Any, dataset: Dataset) -> Any:
    if len(dataset.targets) < 2:
        return _RESET
    if isinstance(value, Dag):
        graph = value.over(dataset.targets)
        return graph if graph.arcs or not value.arcs else _RESET
    if name == "target_loss":
        targets = [dataset.column(target).variable for target in dataset.targets]
        return value if _loss_suits(value, targets) else _RESET
    return value


def _narrowed(kind: str, value: Any, dataset: Dataset, same_target: bool) -> Any:
    features = {column.name for column in dataset.features}
    nodes = features.union(dataset.targets)
    if isinstance(value, Dag):
        graph = value if nodes.issuperset(value.nodes) else value.over(nodes)
        return graph if same_target and (graph.arcs or not value.arcs) else _RESET
    if isinstance(value, Loss):
        fits = same_target and all(_fits(value, dataset.classes(t)) for t in dataset.targets)
        return value if fits else _RESET
    if kind == "arcs":
        return [arc for arc in value if nodes.issuperset(arc)] if same_target else _RESET
    if kind == "columns" and value and value != "all":
        return features.intersection(value) or _RESET
    return value


def carried_to_stale(settings: Settings, predictor: Predictor) -> Settings:
    """A stale model's own settings, with the present caution, rule and loss where they fit."""
    decisions = {
        name: value for name, value in settings.given.items() if CATALOG[name].stage == "decide"
    }
    if (loss := decisions.get("loss")) and not all(
        _fits(loss, t.levels) for t in predictor.targets
    ):
        del decisions["loss"]
    if "target_loss" in decisions and not _loss_suits(
        decisions["target_loss"], [target.variable for target in predictor.targets]
    ):
        del decisions["target_loss"]
    return predictor.settings.adjusted(**decisions)


def differ_only_in_caution(first: Settings, second: Settings) -> bool:
    """Whether a move of the slider, or nothing, leads from one to the other."""
    caution = first.caution
    names = (first.given.keys() | second.given.keys()) - {caution.name if caution else ""}
    return all(first[name] == second[name] for name in names)


def _loss_suits(target_loss: str, targets: Sequence[Variable]) -> bool:
    try:
        check_binary(targets, Settings(target_count=len(targets), target_loss=target_loss))
    except InputError:
        return False
    return True


def _fits(loss: Loss, classes: Sequence[str]) -> bool:
    try:
        loss.matrix(classes)
    except InputError:
        return False
    return True
