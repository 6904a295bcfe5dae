"""Steps inside a model or a project. A step names its table by number."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from credal_engine.core.plain import from_plain
from credal_engine.data.formulas import parse_formula
from credal_engine.data.steps import (
    MOST_STEPS,
    STEP_KINDS,
    AddOutcomes,
    Append,
    CutClasses,
    Derive,
    FileStep,
    Join,
    ModelStep,
)
from credal_engine.data.table import Table, TableStep
from credal_engine.data.text import match_name

_NAMES = {kind: name for name, kind in STEP_KINDS.items()}


def store_steps(steps: Iterable[TableStep], tables: Sequence[Table] = ()) -> list[dict[str, Any]]:
    def facts(step: TableStep) -> dict[str, Any]:
        if isinstance(step, FileStep):
            in_file = step.table.source is not None
            return {**vars(step), "table": tables.index(step.table), "in_file": in_file}
        return asdict(step)

    return [{"step": _NAMES[type(step)], **facts(step)} for step in steps]


def restore_steps(saved: Any, table: Callable[[int], Table]) -> list[TableStep]:
    def step(facts: Mapping[str, Any]) -> TableStep:
        if facts["step"] not in ("append", "join", "outcomes"):
            return _checked(from_plain(STEP_KINDS[facts["step"]], facts))
        other = table(facts["table"])
        if other.source and not facts["in_file"]:
            # A file that merely has its name must not take its place on reloading.
            other = replace(other, source=None)
        if facts["step"] == "append":
            return Append(other)
        if facts["step"] == "outcomes":
            return AddOutcomes(other, tuple(map(str, facts["targets"])))
        return Join(other, str(facts["on"]), tuple(map(str, facts["brings"])))

    if len(saved) > MOST_STEPS:
        raise ValueError("it has too many steps")
    return [*map(step, saved)]


def restore_model_steps(saved: Any) -> tuple[ModelStep, ...]:
    steps = restore_steps(saved, [].__getitem__)
    own = tuple(step for step in steps if isinstance(step, ModelStep))
    if len(own) < len(steps):
        raise ValueError("a model's steps cannot change the rows")
    return own


def _checked(step: TableStep) -> TableStep:
    """Refuse here what would fail at the first prediction."""
    if isinstance(step, Derive):
        names = [column.name for column in step.reads]
        if not all(match_name(each, names) for each in parse_formula(step.formula).columns()):
            raise ValueError("a formula does not fit its columns")
    if isinstance(step, CutClasses) and not (step.rule.points and len(step.reads) == 1):
        raise ValueError("a cut lacks its points or its column")
    return step
