"""A model for each target, which sees the features and its parents in a graph among the targets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.credal.sets.base import CredalSets
from credal_engine.credal.sets.intervals import OuterIntervalSets, lower_expectations
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.search import search_graph
from credal_engine.models.joint import Factor, Group, Joint, Marginal, check_states
from credal_engine.models.model import Model

_MAX_LEARNED_PARENTS = 2


class Chain(Joint):
    """With no arcs, the marginals are the local models themselves."""

    def __init__(self, targets: Sequence[Variable], graph: Dag, local: Sequence[Model]) -> None:
        self.targets, self.target_graph, self.local = tuple(targets), graph, tuple(local)
        self.parents = parent_positions(targets, graph)
        self.groups = checked_groups(targets, graph)
        self.models = tuple(
            Marginal(self, k, self._ancestry(k), each.known) if self.parents[k] else each
            for k, each in enumerate(local)
        )
        self.graph = graph
        self.notes = self._by_target(each.notes for each in local)
        self.warnings = self._by_target(each.warnings for each in local)

    def _by_target(self, texts: Iterable[Sequence[str]]) -> tuple[str, ...]:
        return tuple(
            f"{target.name}: {text}"
            for target, own in zip(self.targets, texts, strict=True)
            for text in own
        )

    def _ancestry(self, target: int) -> Group:
        found, pending = {target}, [target]
        while pending:
            fresh = set(self.parents[pending.pop()]) - found
            found |= fresh
            pending += fresh
        return tuple(sorted(found))

    def _beliefs(self, target: int, rows: Rows, options: Any) -> Beliefs:
        """The local model's, for each row under each state of the target's parents."""
        parents = self.parents[target]
        shape = self.shape(parents)
        states = np.indices(shape, dtype=np.int32).reshape(len(shape), math.prod(shape))
        plain = replace(rows, doubtful={}, foreign=None)
        copies = plain.take(np.repeat(np.arange(len(rows)), states.shape[1]))
        variables = [self.targets[parent] for parent in parents]
        seen = copies.with_columns(variables, list(np.tile(states, len(rows))))
        return self.local[target].ask(seen, options)

    def _intervals(self, target: int, rows: Rows, options: Any, caution: float) -> Floats:
        """2 × rows × parent states × known classes."""
        beliefs = self._beliefs(target, rows, options)
        size, known = beliefs.probabilities.shape
        bounds = np.empty((2, size, known))
        for start in range(0, size, beliefs.chunk_rows):
            chunk = np.arange(start, min(start + beliefs.chunk_rows, size))
            bounds[:, chunk] = beliefs.credal_sets(chunk, caution).intervals()
        return bounds.reshape(2, len(rows), math.prod(self.shape(self.parents[target])), known)

    def _factor(self, target: int, values: Floats) -> Factor:
        scope, known = (*self.parents[target], target), self.local[target].known
        logs = np.full((values.size // len(known), len(self.targets[target].levels)), -np.inf)
        with np.errstate(divide="ignore"):
            logs[:, known] = np.log(values.reshape(-1, len(known)).clip(0))
        return Factor(scope, logs.reshape(-1, *self.shape(scope)))

    def _in_order(self, group: Group) -> list[int]:
        """Parents first, which keeps the running product small."""
        return sorted(group, key=lambda target: len(self._ancestry(target)))

    def factors(self, group: Group, rows: Rows, options: Any) -> Iterable[Factor]:
        for target in self._in_order(group):
            beliefs = self._beliefs(target, rows, options)
            shape = len(rows), math.prod(self.shape(self.parents[target]))
            flags = {
                note: np.asarray(each.reshape(shape).any(axis=1))
                for note, each in beliefs.flags.items()
            }
            factor = self._factor(target, beliefs.probabilities)
            yield replace(factor, flags=flags, approximation=beliefs.approximation)

    def bounds(
        self, group: Group, rows: Rows, options: Any, caution: float
    ) -> Iterable[tuple[Factor, Factor]]:
        for target in self._in_order(group):
            lower, upper = self._intervals(target, rows, options, caution)
            yield self._factor(target, lower), self._factor(target, upper)

    def marginal_sets(self, target: int, rows: Rows, options: Any, caution: float) -> CredalSets:
        """By iterated lower expectations, from the target back through its ancestors."""
        lower, upper = self._intervals(target, rows, options, caution)
        group = self._ancestry(target)
        # An upper expectation is the lower one of the negative.
        gambles = self._spread(group, self.parents[target], np.concatenate([lower, -upper], axis=2))
        for ancestor in reversed(self._in_order(group)[:-1]):
            intervals = self._intervals(ancestor, rows, options, caution)
            known, axis = self.local[ancestor].known, 1 + group.index(ancestor)
            low, high = (self._spread(group, self.parents[ancestor], each) for each in intervals)
            by_state = np.moveaxis(gambles.take(known, axis), axis, -1)
            bounds = (each.squeeze(axis)[..., None, :] for each in (low, high))
            gambles = np.expand_dims(lower_expectations(by_state, *bounds), axis)
        least, negated = np.split(gambles.reshape(len(rows), gambles.shape[-1]), 2, axis=1)
        return OuterIntervalSets(least.clip(0, 1), (0 - negated).clip(0, 1))

    def _spread(self, group: Group, scope: Group, values: Floats) -> Floats:
        """From rows × states of the scope × columns, to one axis for each target of the group."""
        shaped = values.reshape(len(values), *self.shape(scope), values.shape[-1])
        ordered = shaped.transpose(0, *(1 + np.argsort(scope)), len(scope) + 1)
        return np.expand_dims(ordered, [1 + n for n, each in enumerate(group) if each not in scope])


def parent_positions(targets: Sequence[Variable], graph: Dag) -> tuple[Group, ...]:
    position = {target.name: k for k, target in enumerate(targets)}
    return tuple(tuple(position[name] for name in graph.parents(t.name)) for t in targets)


def joint_of(targets: Sequence[Variable], models: Sequence[Model]) -> Joint:
    """Find what links these targets' models. Independent ones make a chain with no arcs."""
    linked = next((each.joint for each in models if isinstance(each, Marginal)), None)
    return linked or Chain(targets, Dag(nodes=[each.name for each in targets]), models)


def whole_of(targets: Sequence[Variable], models: Sequence[Model]) -> Model | Joint:
    """Find what holds the graph, the notes and the warnings of these targets' models."""
    return models[0] if len(models) == 1 else joint_of(targets, models)


def target_graph_for(data: Rows, wanted: str | Dag, job: Job = UNWATCHED) -> Dag:
    """A learned graph is the best by BIC on the labels alone."""
    targets = data.targets
    names = tuple(target.name for target in targets)
    if len(targets) == 1 or wanted == "independent":
        return Dag(nodes=names)
    if isinstance(wanted, str):
        levels = tuple(len(target.levels) for target in targets)
        coded = CodedData(names, levels, np.array(data.all_labels, dtype=np.int32), data.weights)
        graph = search_graph(coded, max_parents=_MAX_LEARNED_PARENTS, job=job)
    elif unknown := sorted({node for arc in wanted.arcs for node in arc} - set(names)):
        raise InputError(f"the graph among the targets names {unknown[0]!r}, which is no target")
    else:
        graph = wanted.over(names)
    checked_groups(targets, graph)
    return graph


def checked_groups(targets: Sequence[Variable], graph: Dag) -> tuple[Group, ...]:
    """The targets that arcs connect, in either direction. A group too large is refused."""
    groups: dict[str, Group] = {target.name: (k,) for k, target in enumerate(targets)}
    for parent, child in graph.arcs:
        merged = tuple(sorted({*groups[parent], *groups[child]}))
        groups.update((targets[member].name, merged) for member in merged)
    distinct = tuple(sorted(set(groups.values())))
    for group in distinct:
        check_states([targets[member] for member in group])
    return distinct
