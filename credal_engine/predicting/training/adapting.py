"""Adapting settings to other data, or to a model that is already trained."""

from contextlib import suppress
from typing import Any

from credal_engine.core.errors import InputError
from credal_engine.credal.loss import Loss
from credal_engine.credal.prevalence import Prevalence
from credal_engine.data.dataset import Dataset
from credal_engine.models.class_pairs import scale_sign
from credal_engine.models.families.registry import FAMILIES
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.decision import TARGET_SETTINGS
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.predictor import Predictor, fitted_to

_RESET = object()
_LOSSES = ("loss", "target_loss")
_FOR_SEVERAL = set(TARGET_SETTINGS).union(
    *(
        {each.name for each in Settings(model=name, target_count=2).in_force()}
        - {each.name for each in Settings(model=name).in_force()}
        for name in FAMILIES
    )
)
"""The common settings for several targets, and those that a second target brings to a family."""


def adapted_to_dataset(settings: Settings, dataset: Dataset, same_target: bool) -> Settings:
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
    count = len(dataset.targets)
    return Settings.resolve(kept, {"target_count": count} if count > 1 else {}, yielding=True)


def adapted_to_model(settings: Settings, predictor: Predictor) -> Settings:
    """A stale model's own settings, with the present caution, rule and loss where they fit."""
    own = predictor.settings

    def keeps_model(name: str) -> bool:
        selected = {} if CATALOG[name].applies(own) else CATALOG[name].implies
        return own.family.model_name({**own, **selected}) == own.family.model_name(own)

    decisions = {
        name: value for name, value in settings.given.items() if CATALOG[name].stage == "decide"
    }
    decisions.setdefault("undecided", "keep")
    without_losses = {name: value for name, value in decisions.items() if name not in _LOSSES}
    for changes in (decisions, without_losses):
        with suppress(InputError):
            return predictor.adjusted(**{n: v for n, v in changes.items() if keeps_model(n)})
    return predictor.settings


def altered_labels(earlier: Settings, adapted: Settings) -> list[str]:
    """The labels of the user's own choices that did not carry over."""
    declared = (CATALOG[name] for name in earlier.given if earlier[name] != adapted[name])
    return [setting.label for setting in declared if not setting.hidden]


def _for_targets(name: str, value: Any, dataset: Dataset) -> Any:
    if len(dataset.targets) < 2:
        return _RESET
    if isinstance(value, Dag):
        graph = value.over(dataset.targets)
        return graph if graph.arcs or not value.arcs else _RESET
    if name == "target_loss":
        return value if _suits(dataset, target_loss=value) else _RESET
    return value


def _narrowed(kind: str, value: Any, dataset: Dataset, same_target: bool) -> Any:
    features = {column.name for column in dataset.features}
    nodes = features.union(dataset.targets)
    if isinstance(value, Dag):
        graph = value if nodes.issuperset(value.nodes) else value.over(nodes)
        return graph if same_target and (graph.arcs or not value.arcs) else _RESET
    if isinstance(value, Loss):
        return value if same_target and _suits(dataset, loss=value) else _RESET
    if isinstance(value, Prevalence):
        return value if same_target and _suits(dataset, prevalence=value) else _RESET
    if kind == "arcs":
        return [arc for arc in value if nodes.issuperset(arc)] if same_target else _RESET
    if kind == "directions":
        classes = dataset.classes(dataset.targets[0]) if len(dataset.targets) == 1 else ()
        scaled = {column.name for column in dataset.features if scale_sign(column.variable)}
        kept = [(name, label) for name, label in value if name in scaled and label in classes]
        return kept if same_target and kept else _RESET
    if kind == "columns" and value and value != "all":
        return features.intersection(value) or _RESET
    return value


def _suits(dataset: Dataset, **given: Any) -> bool:
    targets = [dataset.column(name).variable for name in dataset.targets]
    try:
        fitted_to(Settings(**given), targets)
    except InputError:
        return False
    return True
