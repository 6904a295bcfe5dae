"""A fitted model together with its place among the target's classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from credal_engine.core.arrays import Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.base import Model
from credal_engine.models.family import Family
from credal_engine.options.typed import Options
from credal_engine.training_data.data import TrainingData


@dataclass(frozen=True)
class CautionChoice:
    """A caution value chosen from data. It may have `reached` its goal, with `exact` coverage."""

    setting: str
    value: float
    note: str
    reached: bool
    exact: bool
    reachable: float | None = None
    """Where the goal is out of reach: a milder one that is not."""
    by_class: tuple[float, ...] | None = None
    """Each class is in the set if it would be at its own value. `value` sets the intervals."""
    log_alphas: tuple[float, ...] | None = None
    """Where an α is too small for the setting: its logarithm, for all classes or for each."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """`known` lists the classes that had training rows; the model has heard of no others."""

    model: Model
    known: Ints
    choice: CautionChoice | None = None
    second: Classifier | None = None
    """The precise model that indeterminate rows are handed to."""

    @property
    def notes(self) -> tuple[str, ...]:
        return self.model.notes

    @classmethod
    def fit(
        cls, data: TrainingData, family: Family, options: Options, job: Job = UNWATCHED
    ) -> Classifier:
        family.require_installed()
        seen, known = data.over_seen_classes()
        return cls(family.model_class().fit(seen, options, job), known)


def unused_features(classifiers: Sequence[Classifier]) -> set[str]:
    """Those that none of these, nor their second models, reads."""
    models = [each.model for own in classifiers for each in (own, own.second) if each]
    return set.intersection(*(set(model.unused) for model in models))
