"""The two interfaces that a model family implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.credal_sets.base import CredalSets
from credal_engine.credal_sets.weight_box import WeightBoxes
from credal_engine.graphs.dag import Dag
from credal_engine.models.contributions import Contributions
from credal_engine.tables.rows import Rows, Variable
from credal_engine.training_data.data import TrainingData


@dataclass(frozen=True, eq=False)
class Stored:
    """A model as plain data: JSON values and numeric arrays."""

    facts: dict[str, Any]
    arrays: dict[str, Array]


@dataclass(frozen=True, eq=False)
class Opinions:
    """What a model's members say of one row: members × classes, and which of them count."""

    points: Floats
    kept: Bools
    is_hull: bool


Outcomes = tuple[Array, Floats]
"""A feature's possible values, and their probabilities."""


class Beliefs:
    """What a model says of a batch of rows, at every level of caution.

    It keeps only rows × classes arrays; credal sets are built for a few rows at a time.
    This base class is the precise case.
    """

    chunk_rows = 8192
    """How many rows' credal sets fit comfortably in memory at once."""
    doubt_method = ""
    """Where the model has a `doubt` of its own: what that is measured by."""
    evidence: Floats | None = None
    """Where the credal sets are cut from it: how many rows' worth of data stand behind each row."""
    approximation = ""
    """A label, where the credal sets themselves rest on an estimate."""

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

    def credal_sets(self, rows: Ints, caution: float) -> CredalSets:
        """`caution` is the value of the setting that the family declares with a slider."""
        return WeightBoxes.around(self.probabilities[rows])

    def distinct(self, rows: Ints) -> tuple[Ints, Ints | slice]:
        """Rows that stand for these, and the index that spreads their results back over these."""
        return rows, slice(None)

    def plausibility(self, loss: Floats, job: Job) -> Floats | None:
        """The largest α at which each class is still maximal, if the model can say.

        A model may save work by giving 0 for those under the least α.
        """
        logs = self.log_plausibility(loss, job)
        return None if logs is None else np.exp(logs)

    def log_plausibility(self, loss: Floats, job: Job) -> Floats | None:
        """Its logarithm, however small."""
        return None

    def doubt(self, rows: Ints) -> Floats:
        """Rows × 2: lack of data, then overlap of the classes, each from 0 to 1."""
        raise NotImplementedError

    def opinions(self, row: int, caution: float | None) -> Opinions | None:
        """Where the model has members."""
        return None

    def rule_text(self, row: int, caution: float | None) -> str | None:
        """Where the model answers by a rule: that rule in words."""
        return None


class Model(ABC):
    """Gives beliefs about one target. `options` are those that its family declares."""

    graph: Dag | None = None
    feature_weights: Mapping[str, float] = MappingProxyType({})
    """Where they are learned: how much each node of the graph counts."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """Those of the notes that put the training itself in doubt."""
    unused: tuple[str, ...] = ()
    """Features that it is known never to read."""

    @abstractmethod
    def beliefs(self, rows: Rows, options: Any, job: Job) -> Beliefs:
        """`options` may differ from those of `fit` in any but the "fit" stage."""

    # A model that is only a view of others needs none of the next three.

    @classmethod
    def fit(cls, data: TrainingData, options: Any, job: Job) -> Self:
        """The data has one target, every row has a label, and every class has a row."""
        raise NotImplementedError

    def store(self) -> Stored:
        raise NotImplementedError

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        """Raise `ValueError` on inconsistent data: kernels do not check their bounds."""
        raise NotImplementedError

    def contributions(
        self, case: Rows, pair: tuple[int, int], options: Any, caution: float | None
    ) -> Contributions | None:
        """Where it can be exact: what each value of a one-row case adds to a pair's log ratio."""
        return None

    def gap_outcomes(self, case: Rows, options: Any, job: Job) -> dict[int, Outcomes]:
        """What the model itself expects behind those of a one-row case's gaps that it knows of."""
        return {}
