"""Settings in words."""

from typing import Any

from credal_engine.graphs.dag import Dag
from credal_engine.options.setting import Setting
from credal_engine.settings.values import Settings


def summary(settings: Settings) -> dict[str, str]:
    """The label and value of each setting in force."""
    return {
        each.label: value_text(each, settings[each.name])
        for each in settings.in_force()
        if not each.hidden
    }


def value_text(setting: Setting, value: Any) -> str:
    if choice := setting.choice(value):
        return choice.label
    if isinstance(value, Dag):
        return f"A given graph of {len(value.arcs)} arcs"
    match setting.kind:
        case "loss" if value is None:
            return "1 for every error"
        case "loss":
            rows = (" ".join(f"{cost:g}" for cost in row) for row in value.costs)
            if value.labels:
                rows = (f"{label}: {row}" for label, row in zip(value.labels, rows, strict=True))
            return "; ".join(rows)[:1000]
        case "arcs":
            return ", ".join(f"{parent} → {child}" for parent, child in value) or "none"
        case "columns":
            return "all" if value == "all" else ", ".join(value) or "none"
    return "none" if value is None else f"{value:.12g}"
