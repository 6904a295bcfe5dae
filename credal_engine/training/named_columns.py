"""Settings that name columns: graphs, arcs and lists of features."""

from collections.abc import Iterator, Sequence
from typing import Any

from credal_engine.core.errors import InputError
from credal_engine.graphs.dag import Dag
from credal_engine.options.setting import Setting
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Variable
from credal_engine.training_data.data import TrainingData


def check_names(settings: Settings, data: TrainingData) -> None:
    """Refuse settings that speak of a column which the model does not have."""
    known = {variable.name for variable in (*data.rows.variables, *data.targets)}
    for setting, value in _of_the_family(settings):
        if isinstance(value, Dag) or setting.kind == "arcs":
            arcs = value.arcs if isinstance(value, Dag) else value
            named = {node for arc in arcs for node in arc}
        else:
            named = set(value) if setting.kind == "columns" and value != "all" else set()
        if unknown := sorted(named - known):
            raise InputError(
                f"{setting.label.lower()}: {unknown[0]!r} is neither a feature nor the target"
            )


def for_target(
    settings: Settings, targets: Sequence[Variable], position: int, parents: Sequence[int]
) -> Settings:
    """Arcs that touch another target are left out. A drawn graph gains the parent targets."""
    own = targets[position].name
    others = {each.name for each in targets} - {own}
    changes: dict[str, object] = {}
    for setting, value in _of_the_family(settings):
        if setting.kind == "arcs":
            changes[setting.name] = [arc for arc in value if others.isdisjoint(arc)]
        elif isinstance(value, Dag):
            arcs = [arc for arc in value.arcs if others.isdisjoint(arc)]
            changes[setting.name] = Dag([*arcs, *((own, targets[p].name) for p in parents)])
    return settings.replace(**changes)


def _of_the_family(settings: Settings) -> Iterator[tuple[Setting, Any]]:
    own = settings.family.settings
    return ((each, settings[each.name]) for each in settings.in_force() if each.name in own)
