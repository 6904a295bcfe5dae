"""From flags to settings, with notes on those that do less than they seem to."""

import json
from argparse import Namespace
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from credal_engine.cli.console import say
from credal_engine.cli.parser import number
from credal_engine.core.errors import InputError
from credal_engine.credal.loss import Loss
from credal_engine.credal.loss_file import read_loss
from credal_engine.data.dataset import Dataset
from credal_engine.data.text import clean, match_name
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.files import read_graph
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.decision import SINGLE_CLASS_RULES
from credal_engine.models.settings.tuning import CHOOSING
from credal_engine.models.settings.values import Settings

_INLINE_EXAMPLES = {
    "loss": '{"labels": ["no", "yes"], "costs": [[0, 5], [1, 0]]}',
    "structure": '{"arcs": [["class", "age"], ["age", "income"]]}',
}


def settings_for(options: Namespace, dataset: Dataset) -> Settings:
    dataset.require_trainable()
    given = given_settings(options, dataset.classes(dataset.targets[0]), dataset)
    settings = Settings(target_count=len(dataset.targets), **given)
    # A caution value that shapes the model has an effect whatever decides the sets.
    shaping = {setting.follows for setting in settings.in_force()}
    say(idle_flag_notes(given.keys() - shaping, settings))
    if options.cut and not settings.cuts_numbers:
        say(["--cut has no effect with this model."])
    return settings


def given_settings(
    options: Namespace, classes: Sequence[str], dataset: Dataset | None
) -> dict[str, Any]:
    return {
        name: _value(setting, typed, classes, dataset)
        for name, setting in CATALOG.items()
        if (typed := getattr(options, name, None)) is not None
    }


def _value(setting: Setting, typed: Any, classes: Sequence[str], dataset: Dataset | None) -> Any:
    if setting.kind in ("loss", "structure") and typed.startswith("{") and typed.endswith("}"):
        return _inline(setting, typed, dataset)
    if setting.kind == "loss":
        return read_loss(typed, classes)
    if setting.kind == "shares":
        return {clean(label): _shares(text) for label, text in typed}
    if dataset is None:
        return typed
    table = dataset.table
    if setting.kind == "structure" and setting.choice(typed) is None:
        if not Path(typed).exists():
            names = ", ".join(choice.value for choice in setting.choices)
            raise InputError(f"{setting.flag} {typed}: is neither a file nor one of {names}")
        return read_graph(typed, table.names)
    if setting.kind == "arcs":
        return [(table.resolve(parent), table.resolve(child)) for parent, child in typed]
    if setting.kind == "directions":
        return [(table.resolve(n), match_name(c, classes) or c) for n, c in typed]
    if setting.kind == "columns":
        if typed in (["all"], ["none"]) and typed[0] not in table.names:
            return "all" if typed == ["all"] else ()
        return [table.resolve(name) for name in typed]
    return typed


def _shares(text: str) -> list[float]:
    try:
        return [number(end.rstrip("%")) / (100 if "%" in text else 1) for end in text.split(":", 1)]
    except ValueError:
        raise InputError(
            f"--prevalence takes a share such as 0.05, or 0.02:0.2, not {text!r}"
        ) from None


def _inline(setting: Setting, typed: str, dataset: Dataset | None) -> Loss | Dag:
    """A loss or a graph typed as JSON, in place of a file."""
    resolve = dataset.table.resolve if dataset else str
    try:
        facts = json.loads(typed)
        if setting.kind == "loss":
            return Loss.of(facts["costs"], facts.get("labels"))
        graph = Dag.from_json({"nodes": [], **facts})
    except InputError as error:
        raise InputError(f"{setting.flag}: {error}") from None
    except (KeyError, RecursionError, TypeError, ValueError):
        raise InputError(
            f"{setting.flag} takes a file, or JSON such as {_INLINE_EXAMPLES[setting.kind]}"
        ) from None
    return Dag(((resolve(a), resolve(b)) for a, b in graph.arcs), map(resolve, graph.nodes))


def idle_flag_notes(names: Collection[str], settings: Settings) -> list[str]:
    return [
        f"{setting.flag} {shortfall}."
        for name, setting in CATALOG.items()
        if name in names and (shortfall := _shortfall(setting, settings))
    ]


def _shortfall(setting: Setting, settings: Settings) -> str | None:
    if setting.name in CHOOSING and not setting.applies(settings):
        return "has no effect with this goal" if settings.is_tuned else "has no effect with no goal"
    if not setting.applies(settings):
        return "has no effect with this model and rule"
    if setting.slider and setting is not settings.caution:
        return "changes only the intervals, since this rule does not use them"
    if setting.slider and settings.is_tuned:
        return "has no effect, since training chooses the caution value"
    if setting.name == "hand_over" and settings["rule"] in SINGLE_CLASS_RULES:
        return "only breaks ties, since this rule picks a single class"
    return None
