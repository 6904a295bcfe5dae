"""A fitted model together with its place among the target's classes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from credal_engine.core.arrays import MISSING, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.base import Believer, Examples
from credal_engine.models.registry import family
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Rows, Variable


@dataclass(frozen=True)
class CautionChoice:
    """A caution value chosen from data. It may have `reached` its goal, with `exact` coverage."""

    setting: str
    value: float
    note: str
    reached: bool
    exact: bool


@dataclass(frozen=True, eq=False)
class Classifier:
    """`known` lists the classes that had training rows; the model has heard of no others."""

    model: Believer
    known: Ints
    choice: CautionChoice | None = None
    second: Classifier | None = None
    """The precise model that indeterminate rows are handed to."""

    @property
    def notes(self) -> tuple[str, ...]:
        return self.model.notes

    def settled(self, settings: Settings) -> Settings:
        """While tuning is on, each classifier decides with the caution value chosen for it."""
        if self.choice is None or settings["tune"] == "none":
            return settings
        return settings.replace(**{self.choice.setting: self.choice.value})

    @classmethod
    def fit(
        cls, rows: Rows, labels: Ints, target: Variable, settings: Settings, job: Job = UNWATCHED
    ) -> Classifier:
        if refusal := settings.refusal("model", settings["model"]):
            raise InputError(refusal)
        examples, known = examples_of(rows, labels, target)
        return cls(family(settings["model"]).fit(examples, settings, job), known)


def examples_of(rows: Rows, labels: Ints, target: Variable) -> tuple[Examples, Ints]:
    """The labelled rows over the classes that have any, and those classes' positions."""
    labelled = np.flatnonzero(labels != MISSING)
    if len(labelled) == 0:
        raise InputError(f"column {target.name!r} has no labelled row to train on")
    if len(labelled) < len(labels):
        rows, labels = rows.take(labelled), labels[labelled]
    present = np.bincount(labels, minlength=len(target.levels)) > 0
    known = np.flatnonzero(present)
    renumbered = (np.cumsum(present, dtype=np.int32) - 1)[labels]
    return Examples(rows, renumbered, narrowed(target, known)), known


def narrowed(target: Variable, known: Ints) -> Variable:
    return replace(target, levels=tuple(target.levels[position] for position in known))
