"""What a family fits: a model of one target, which turns rows into beliefs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Self

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.beliefs import Beliefs, Tries
from credal_engine.models.contributions import Contributions, Terms
from credal_engine.models.effect import Effect
from credal_engine.models.expansion import Expansion
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.drawing import Drawing
from credal_engine.models.stored import Stored

Outcomes = tuple[Array, Floats]
"""A feature's possible values, and their probabilities."""


class Model(ABC):
    """Gives beliefs about one target. `options` are those that its family declares."""

    known: Ints
    """The classes that had training rows. The model has heard of no others."""
    commonest: int | None = None
    shares: Floats | None = None
    """Each class's share of the training cases, among all the classes. An old file may lack it."""
    expansion = Expansion()
    second: Model | None = None
    """The precise model that undecided rows are handed to."""

    graph: Dag | None = None
    feature_weights: Mapping[str, float] = MappingProxyType({})
    """Where they are learned: how much each node of the graph counts."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """Those of the notes that put the training itself in doubt."""
    unused: tuple[str, ...] = ()
    """Features that it is known never to read."""

    contradicted: tuple[str, ...] = ()
    """Columns whose stated directions the training rows clearly go against."""
    takes_sets: ClassVar[bool] = False
    """Whether `fit` reads the rows' `possible` classes, in place of the labels drawn from them."""

    @classmethod
    def trained(cls, data: Rows, options: Any, job: Job, expansion: Expansion = expansion) -> Self:
        """Fit to the features of the labelled rows, over the classes that those have."""
        seen, known = expansion.training_features(data, job).over_seen_classes()
        model = cls.fit(seen, options, job)
        model.known, model.commonest, model.expansion = known, data.commonest, expansion
        model.shares = data.class_shares
        return model

    def ask(
        self, rows: Rows, options: Any, job: Job = UNWATCHED, weights: Floats | float = 1
    ) -> Beliefs:
        """The one way to ask a model: it makes the rows' features, and minds their doubts.

        The `weights` of a prevalence only tell which rows are swayed. A `Fold` applies them.
        """
        features, rows, variance = self.expansion.read(rows, job)
        beliefs = self.beliefs(features, options, job)
        beliefs.allow_for(variance, rows.flags)
        if rows.doubtful or rows.foreign is not None:
            tries = Tries(rows, self.unused_columns(rows.variables))
            beliefs.try_usual_values(tries, lambda some: self.ask(some, options), job, weights)
        return beliefs

    def unused_columns(self, columns: Sequence[Variable]) -> set[str]:
        """Name the columns of which the model reads no feature."""
        idle = set(self.unused)
        used = [each for each in self.expansion.variables(columns) if each.name not in idle]
        read = {name for each in used for name in (each.column, each.partner)}
        return {each.name for each in columns} - read

    @abstractmethod
    def beliefs(self, rows: Rows, options: Any, job: Job) -> Beliefs:
        """`options` may differ from those of `fit` in any but the "fit" stage."""

    # A model that is only a view of others needs none of the next three.

    @classmethod
    def fit(cls, data: Rows, options: Any, job: Job) -> Self:
        """The data has one target, every row has a label, and every class has a row."""
        raise NotImplementedError

    def store(self) -> Stored:
        raise NotImplementedError

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        """Raise `ValueError` on inconsistent data: kernels do not check their bounds."""
        raise NotImplementedError

    def log_odds_terms(self, rows: Rows, pairs: Ints, options: Any, job: Job) -> Terms | None:
        """Split the log odds of each row's two classes into terms, if the model is such a sum."""
        return None

    def contributions(
        self,
        case: Rows,
        pair: tuple[int, int],
        groups: Sequence[Sequence[int]],
        options: Any,
        caution: float | None,
    ) -> Contributions:
        """Give each group of a one-row case's terms a line, with its bounds and any own label."""
        raise NotImplementedError

    def drawing(self, data: Rows | None, job: Job) -> Drawing:
        """Give the `graph` with its figures. An opened model has no training `data`."""
        return Drawing(self.graph or Dag(), weights=self.feature_weights)

    def effects(self, *columns: str) -> Iterator[Effect] | None:
        """Give the effects that all these columns have a part in, if the model is a sum of such."""
        return None

    def gap_outcomes(self, case: Rows, options: Any, job: Job) -> dict[int, Outcomes]:
        """What the model itself expects behind those of a one-row case's gaps that it knows of."""
        return {}
