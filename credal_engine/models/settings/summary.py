"""Settings in words."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from credal_engine.credal.loss import Loss
from credal_engine.data.rows import Variable
from credal_engine.models.directions import Direction
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings

_MOST_COSTS, _SHORT = 100, 120


def summary(settings: Settings, targets: Sequence[Variable] = ()) -> dict[str, str]:
    """The order of any grades, then the label and value of each setting in force."""
    grades = {f"Grades of {t.name}": " < ".join(t.levels) for t in targets if t.ordered}
    return grades | {
        each.label: value_text(each, settings[each.name], bool(grades))
        for each in settings.in_force()
        if not each.hidden
    }


def value_text(setting: Setting, value: Any, ordered: bool = False) -> str:
    if choice := setting.choice(value):
        return choice.label
    if isinstance(value, Dag):
        return f"A given graph of {len(value.arcs)} arcs"
    match setting.kind:
        case "loss" if value is None:
            return "1 for every grade off" if ordered else "1 for every error"
        case "loss":
            return "; ".join(islice(_costs_in_words(value), _MOST_COSTS))[:1000]
        case "shares":
            return str(value or "as in training")
        case "arcs":
            return ", ".join(f"{parent} → {child}" for parent, child in value) or "none"
        case "directions":
            return "; ".join(Direction(setting.name, *pair).text for pair in value) or "none"
        case "columns":
            return "all" if value == "all" else ", ".join(value) or "none"
    return "none" if value is None else f"{value:.12g}"


def costs_text(settings: Settings) -> str:
    review, errors = settings["review_cost"], value_text(CATALOG["loss"], settings["loss"])
    errors = errors if len(errors) <= _SHORT else f"{errors[:_SHORT].rpartition(';')[0]}; …"
    return errors if review is None else f"{errors}; a review: {review:g}"


def _costs_in_words(loss: Loss) -> Iterator[str]:
    """A line of numbers would not say which way round it is."""
    labels = loss.labels or [f"class {place + 1}" for place in range(len(loss.costs))]
    for true, name in enumerate(labels):
        for said, costs in zip(labels, loss.costs, strict=True):
            if said != name:
                yield f"{name} taken for {said}: {costs[true]:g}"
            elif costs[true]:
                yield f"{name} when right: {costs[true]:g}"
