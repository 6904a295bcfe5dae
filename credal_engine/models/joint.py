"""A model of all the targets, and exact inference over their joint states."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.credal.sets.base import CredalSets
from credal_engine.credal.sets.weight_box import normalised
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.text import listed
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.expansion import Expansion
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.drawing import Drawing
from credal_engine.models.model import Model
from credal_engine.models.stored import Stored

MAX_JOINT_STATES = 65_536
_CHUNK_STATES = 1 << 21

Group = tuple[int, ...]
"""Positions of targets, ascending."""


@dataclass(frozen=True, eq=False)
class Factor:
    """`logs` is rows × one axis for each target of `scope`. The rest is as for `Beliefs`."""

    scope: Group
    logs: Floats
    flags: dict[str, Bools] = field(default_factory=dict)
    approximation: str = ""


def check_states(targets: Sequence[Variable]) -> None:
    if (states := math.prod(len(target.levels) for target in targets)) > MAX_JOINT_STATES:
        count = f"{states:,}" if states < 10**12 else "over a trillion"
        raise InputError(
            f"the linked targets {listed([target.name for target in targets])} have {count} joint "
            f"states, and exact inference takes at most {MAX_JOINT_STATES:,}; "
            "link fewer of them, or make them independent"
        )


class Joint(ABC):
    """`models` gives each target's marginal; `target_graph` the arcs among the targets."""

    targets: tuple[Variable, ...]
    models: tuple[Model, ...]
    target_graph: Dag
    groups: tuple[Group, ...]
    """Targets in different groups are independent given the features."""
    graph: Dag | None
    """The graph to show."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    expansion = Expansion()
    """That of one model for all the targets. In a chain, each model has its own."""

    @abstractmethod
    def factors(self, group: Group, rows: Rows, options: Any) -> Iterable[Factor]:
        """Their product is proportional to the probability of each joint state."""

    @abstractmethod
    def bounds(
        self, group: Group, rows: Rows, options: Any, caution: float
    ) -> Iterable[tuple[Factor, Factor]]:
        """The lower and upper bound of each factor."""

    def drawing(self, data: Rows | None, job: Job) -> Drawing:
        return Drawing(self.graph or Dag())

    def shape(self, group: Group) -> tuple[int, ...]:
        return tuple(len(self.targets[member].levels) for member in group)

    def chunk_rows(self, group: Group, rows: Rows) -> int:
        # A factor may ask its model about a copy of the row for each state of its parents.
        return 1 + _CHUNK_STATES // (math.prod(self.shape(group)) * (1 + len(rows.variables) // 8))

    def product(self, group: Group, factors: Iterable[Factor], size: int) -> Floats:
        """The sum of the logs: rows × one axis for each target of the group."""
        total = np.zeros((size, *(1 for _ in group)))
        for factor in factors:
            absent = [1 + axis for axis, each in enumerate(group) if each not in factor.scope]
            ordered = factor.logs.transpose(0, *(1 + np.argsort(factor.scope)))
            total = total + np.expand_dims(ordered, absent)
        return np.broadcast_to(total, (size, *self.shape(group)))

    def distribution(self, group: Group, rows: Rows, options: Any) -> Floats:
        """rows × joint states, the last target fastest. NaN where every weight is 0."""
        return self.normalised_product(group, self.factors(group, rows, options), len(rows))

    def normalised_product(self, group: Group, factors: Iterable[Factor], size: int) -> Floats:
        logs = self.product(group, factors, size)
        return normalised(logs.reshape(size, math.prod(self.shape(group))))

    def weight_box(
        self, group: Group, rows: Rows, options: Any, caution: float | None
    ) -> tuple[Floats, Floats]:
        if caution is None:
            pairs = [(factor, factor) for factor in self.factors(group, rows, options)]
        else:
            pairs = list(self.bounds(group, rows, options, caution))
        low, high = (self.product(group, (pair[i] for pair in pairs), len(rows)) for i in (0, 1))
        return low, high

    def chunks(self, group: Group, rows: Rows, job: Job) -> Iterable[tuple[Ints, Rows]]:
        step = self.chunk_rows(group, rows)
        for start in range(0, len(rows), step):
            job.report(start / len(rows))
            chunk = np.arange(start, min(start + step, len(rows)))
            yield chunk, rows.take(chunk)

    def modes(self, group: Group, rows: Rows, options: Any, job: Job = UNWATCHED) -> Ints:
        """The most probable joint state of a group: rows × its targets."""
        best = np.empty(len(rows), dtype=np.intp)
        for chunk, some in self.chunks(group, rows, job):
            best[chunk] = self.distribution(group, some, options).argmax(axis=1)
        return np.stack(np.unravel_index(best, self.shape(group)), axis=1)

    @abstractmethod
    def marginal_sets(self, target: int, rows: Rows, options: Any, caution: float) -> CredalSets:
        """Credal sets of one target, over the classes that it knows."""

    # A chain is fitted and stored one model at a time, and needs none of the next three.

    @classmethod
    def fit(cls, data: Rows, options: Any, job: Job) -> Self:
        raise NotImplementedError

    def store(self) -> Stored:
        raise NotImplementedError

    @classmethod
    def restore(
        cls, stored: Stored, features: tuple[Variable, ...], targets: Sequence[Variable]
    ) -> Self:
        raise NotImplementedError


class Marginal(Model):
    """One target's side of a joint model. `group` holds all the targets that bear on it."""

    def __init__(self, joint: Joint, target: int, group: Group, known: Ints) -> None:
        self.joint, self.target, self.group, self.known = joint, target, group, known

    def beliefs(self, rows: Rows, options: Any, job: Job) -> Beliefs:
        joint, group = self.joint, self.group
        others = tuple(1 + axis for axis, each in enumerate(group) if each != self.target)
        probabilities = np.empty((len(rows), len(self.known)))
        flags: dict[str, Bools] = defaultdict(lambda: np.zeros(len(rows), bool))
        labels: dict[str, None] = {}

        def noted(chunk: Ints, factors: Iterable[Factor]) -> Iterable[Factor]:
            for factor in factors:
                for note, concerned in factor.flags.items():
                    flags[note][chunk] |= concerned
                labels[factor.approximation] = None
                yield factor

        for chunk, some in joint.chunks(group, rows, job):
            factors = noted(chunk, joint.factors(group, some, options))
            states = joint.normalised_product(group, factors, len(chunk))
            marginals = states.reshape(-1, *joint.shape(group)).sum(axis=others)
            probabilities[chunk] = marginals[:, self.known]
        beliefs = _MarginalBeliefs(probabilities, self, rows, options)
        beliefs.flags = {**flags, **beliefs.flags}
        beliefs.approximation = " ".join(filter(None, labels))
        return beliefs


class _MarginalBeliefs(Beliefs):
    def __init__(self, probabilities: Floats, marginal: Marginal, rows: Rows, options: Any) -> None:
        super().__init__(probabilities)
        self._marginal, self._rows, self._options = marginal, rows, options
        self.chunk_rows = marginal.joint.chunk_rows(marginal.group, rows)
        undefined: Bools = self.mark_undefined()
        self.undefined = undefined if undefined.any() else None

    def credal_sets(self, rows: Ints, caution: float) -> CredalSets:
        marginal, some = self._marginal, self._rows.take(rows)
        return marginal.joint.marginal_sets(marginal.target, some, self._options, caution)
