"""The two interfaces that a model family implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.credal_sets.base import CredalSets
from credal_engine.credal_sets.weight_box import WeightBoxes
from credal_engine.graphs.dag import Dag
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Rows, Variable


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled rows. Every class of `target` has at least one."""

    rows: Rows
    labels: Ints
    target: Variable


@dataclass(frozen=True, eq=False)
class Stored:
    """A model as plain data: JSON values and numeric arrays."""

    facts: dict[str, Any]
    arrays: dict[str, Array]


class Beliefs:
    """What a model says of a batch of rows, at every level of caution.

    It keeps only rows × classes arrays; credal sets are built for a few rows at a time.
    This base class is the precise case.
    """

    chunk_rows = 8192
    """How many rows' credal sets fit comfortably in memory at once."""

    def __init__(self, probabilities: Floats) -> None:
        self.probabilities = probabilities
        self.flags: dict[str, Bools] = {}
        """Notes, each with the rows that it concerns."""
        self.undefined: Bools | None = None
        """Rows of which the model can say nothing: every class stays, whatever the rule."""

    def mark_undefined(self) -> Bools:
        """Flag the rows whose probabilities are NaN, and make them even."""
        undefined: Bools = np.isnan(self.probabilities[:, 0])
        self.probabilities[undefined] = 1 / self.probabilities.shape[1]
        self.flags["undefined: the training rows give every class probability 0 here"] = undefined
        return undefined

    def credal_sets(self, rows: Ints, settings: Settings) -> CredalSets:
        return WeightBoxes.around(self.probabilities[rows])

    def distinct(self, rows: Ints) -> tuple[Ints, Ints | slice]:
        """Rows that stand for these, and the index that spreads their results back over these."""
        return rows, slice(None)

    def plausibility(self, costs: Floats, job: Job) -> Floats | None:
        """Where the model has it: the largest α at which each class is still maximal."""
        return None


class Believer(ABC):
    """Anything that gives beliefs: a model, or one target's side of a joint model."""

    graph: Dag | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """Those of the notes that put the training itself in doubt."""

    @abstractmethod
    def beliefs(self, rows: Rows, settings: Settings, job: Job) -> Beliefs:
        """`settings` may differ from those of `fit` in any but the "fit" stage."""


class Model(Believer):
    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples, settings: Settings, job: Job) -> Self: ...

    @abstractmethod
    def store(self) -> Stored: ...

    @classmethod
    @abstractmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        """Raise `ValueError` on inconsistent data: kernels do not check their bounds."""
