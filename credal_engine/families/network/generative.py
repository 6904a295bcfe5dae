"""One network over targets and features, in which no feature is a target's parent."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product
from typing import Self

import numpy as np
from scipy.special import logsumexp

from credal_engine.core.arrays import MISSING, Floats
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.credal_sets.base import CredalSets
from credal_engine.credal_sets.intervals import OuterIntervalSets
from credal_engine.credal_sets.weight_box import WeightBoxes
from credal_engine.families.network.blanket import Scope, pack, unpack
from credal_engine.families.network.count_table import CountTable
from credal_engine.families.network.discretiser import Discretiser
from credal_engine.families.network.estimators import estimator_of
from credal_engine.families.network.family import NetworkOptions
from credal_engine.families.network.structure import graph_for
from credal_engine.graphs.coded import CodedData
from credal_engine.graphs.dag import Dag
from credal_engine.models.base import Stored
from credal_engine.models.classifier import Classifier
from credal_engine.models.joint import Factor, Group, Joint, Marginal, check_states
from credal_engine.models.priors import pseudo_count
from credal_engine.models.target_graph import target_graph_for
from credal_engine.tables.rows import Rows, Variable
from credal_engine.training_data.data import TrainingData


class GenerativeNetwork(Joint):
    """Columns are numbered with the targets first, then the discretiser's features."""

    graph: Dag

    def __init__(
        self,
        targets: Sequence[Variable],
        discretiser: Discretiser,
        graph: Dag,
        tables: list[CountTable],
    ) -> None:
        check_states(targets)
        self.targets, self.graph, self.notes = tuple(targets), graph, discretiser.notes
        self.target_graph = graph.over(target.name for target in targets)
        self._discretiser, self._tables = discretiser, tables
        self._levels = _levels(targets, discretiser)
        everyone = tuple(range(len(targets)))
        self.groups = (everyone,)
        known = [np.arange(len(target.levels)) for target in targets]
        self.classifiers = tuple(
            Classifier(Marginal(self, k, everyone, known[k]), known[k]) for k in everyone
        )

    @classmethod
    def fit(cls, data: TrainingData, options: NetworkOptions, job: Job) -> Self:
        rows, labels, targets = data.rows, data.all_labels, data.targets
        check_states(targets)
        for variable in rows.variables:
            if variable.kind == "numeric" and variable.cuts and variable.cuts.method == "mdl":
                raise InputError(
                    f"{variable.name}: MDL cuts need one class, not several targets in one network"
                )
        discretiser = Discretiser.fit(
            rows, labels[0], options.counting, job.part(0, 0.2), data.weights
        )
        names = (*(target.name for target in targets), *discretiser.names)
        levels = _levels(targets, discretiser)
        # Count tables end in a class; here a column of zeros stands in for it.
        codes = np.vstack(
            [*labels, discretiser.codes(rows), np.zeros(len(rows), int)], dtype=np.int32
        )
        among = target_graph_for(data, options.target_graph, job.silent())
        graph = _graph(
            CodedData(names, levels, codes[:-1], data.weights), among, options, job.part(0.2, 0.9)
        )
        coded = CodedData((*names, ""), (*levels, 1), codes, data.weights)
        tables = [CountTable.count(coded, scope) for scope in _scopes(graph, targets, discretiser)]
        return cls(targets, discretiser, graph, tables)

    def _counts(self, rows: Rows) -> Iterator[tuple[Group, Floats, Floats, int]]:
        """Each table's targets, its two counts for each row and state, and its node's levels.

        Both counts are NaN where the node is a missing feature.
        """
        count, features = len(self.targets), self._discretiser.codes(rows)
        for table in self._tables:
            scope = tuple(column for column in table.columns if column < count)
            shape = self.shape(scope)
            states = np.indices(shape).reshape(len(shape), -1)
            values = np.empty((len(rows), states.shape[1], len(table.columns)), np.int32)
            for axis, column in enumerate(table.columns):
                is_target = column < count
                values[..., axis] = (
                    states[scope.index(column)] if is_target else features[column - count, :, None]
                )
            flat = values.reshape(-1, len(table.columns))
            dropped = flat[:, -1:] == MISSING
            hit = np.where(dropped, np.nan, table.lookup(flat)).reshape(len(rows), *shape)
            flat[:, -1] = MISSING
            total = np.where(dropped, np.nan, table.lookup(flat)).reshape(len(rows), *shape)
            yield scope, hit, total, self._levels[table.columns[-1]]

    def factors(self, group: Group, rows: Rows, options: NetworkOptions) -> Iterable[Factor]:
        prior = estimator_of(options.counting).prior
        for scope, hit, total, levels in self._counts(rows):
            added = pseudo_count(prior, levels)
            yield _factor(scope, hit + added, total + added * levels)

    def bounds(
        self, group: Group, rows: Rows, options: NetworkOptions, caution: float
    ) -> Iterable[tuple[Factor, Factor]]:
        s, epsilon = caution, options.counting.epsilon
        for scope, hit, total, _ in self._counts(rows):
            low, high = hit + s * epsilon, hit + s * (1 - epsilon)
            yield _factor(scope, low, total + s), _factor(scope, high, total + s)

    def marginal_sets(
        self, target: int, rows: Rows, options: NetworkOptions, caution: float
    ) -> CredalSets:
        (group,) = self.groups
        classes, states = len(self.targets[target].levels), math.prod(self.shape(group))
        low, high = (
            logsumexp(np.moveaxis(logs, 1 + target, 1).reshape(-1, classes, states // classes), 2)
            for logs in self.weight_box(group, rows, options, caution)
        )
        return OuterIntervalSets(*WeightBoxes(low, high).intervals())

    def store(self) -> Stored:
        facts = {"levels": self._discretiser.to_json(), "graph": self.graph.to_json()}
        return Stored(facts, pack(self._tables))

    @classmethod
    def restore(
        cls, stored: Stored, features: tuple[Variable, ...], targets: Sequence[Variable]
    ) -> Self:
        discretiser = Discretiser.from_json(stored.facts["levels"], features)
        graph = Dag.from_json(stored.facts["graph"])
        scopes = _scopes(graph, targets, discretiser)
        tables = unpack(stored.arrays, scopes, _levels(targets, discretiser), 1)
        return cls(targets, discretiser, graph, tables)


def _factor(scope: Group, top: Floats, bottom: Floats) -> Factor:
    """A dropped factor is 1, and 0/0 is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.where(top == 0, -np.inf, np.log(top / bottom))
    return Factor(scope, np.where(np.isnan(top), 0.0, logs))


def _levels(targets: Sequence[Variable], discretiser: Discretiser) -> tuple[int, ...]:
    return (*(len(target.levels) for target in targets), *discretiser.levels)


def _scopes(graph: Dag, targets: Sequence[Variable], discretiser: Discretiser) -> list[Scope]:
    """The columns of each table that holds a target, with its own node last."""
    names = (*(target.name for target in targets), *discretiser.names)
    position = {name: column for column, name in enumerate(names)}
    scopes = [tuple(position[n] for n in (*graph.parents(name), name)) for name in names]
    return [scope for scope in scopes if min(scope) < len(targets)]


def _graph(data: CodedData, among: Dag, options: NetworkOptions, job: Job) -> Dag:
    """A drawn structure brings its own arcs among the targets, beside any drawn for them."""
    features = [name for name in data.names if name not in among.nodes]
    structure = options.graph.structure
    if structure == "naive":
        return Dag((*among.arcs, *product(among.nodes, features)), data.names)
    if isinstance(structure, Dag):
        if wrong := [arc for arc in structure.arcs if arc[1] in among.nodes and arc[0] in features]:
            raise InputError(
                f"{' → '.join(wrong[0])}: in the generative form no feature is a target's parent"
            )
        drawn = among.arcs if isinstance(options.target_graph, Dag) else ()
        return Dag((*structure.arcs, *drawn)).over(data.names)
    # The search places only the arcs into features; those among the targets are settled.
    barred = (*product(features, among.nodes), *permutations(among.nodes, 2))
    require = tuple(arc for arc in options.graph.require if arc[1] in features)
    limited = replace(options.graph, require=require, forbid=(*options.graph.forbid, *barred))
    return Dag((*graph_for(data, limited, job).arcs, *among.arcs), data.names)
