"""A fitted model together with its place among the target's classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from credal_engine.core.arrays import Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.base import Beliefs, Model
from credal_engine.models.expansion import Expansion
from credal_engine.models.family import Family
from credal_engine.models.tries import Tries
from credal_engine.options.typed import Options
from credal_engine.tables.rows import Rows, Variable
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
    expansion: Expansion = field(default_factory=Expansion)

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

    def ask(self, rows: Rows, options: Options, job: Job = UNWATCHED) -> Beliefs:
        """The one way to ask a model: it makes the rows' features, and minds their doubts."""
        beliefs = self.model.beliefs(self.expansion.features(rows), options, job)
        if rows.doubtful:
            tries = Tries(rows, self.unused(rows.variables))
            beliefs.try_usual_values(tries, lambda some: self.ask(some, options), job)
        return beliefs

    def unused(self, columns: Sequence[Variable]) -> set[str]:
        """The columns of which the model reads no feature."""
        idle = set(self.model.unused)
        read = {each.column for each in self.expansion.variables(columns) if each.name not in idle}
        return {each.name for each in columns} - read


def unused_columns(classifiers: Sequence[Classifier], columns: Sequence[Variable]) -> set[str]:
    """Those that none of these, nor their second models, reads."""
    every = [each for own in classifiers for each in (own, own.second) if each]
    return set.intersection(*(each.unused(columns) for each in every))
