"""One network over targets and features, in which no feature is a target's parent."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product, starmap
from typing import Self

import numpy as np
import scipy

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.credal.sets.base import CredalSets
from credal_engine.credal.sets.intervals import OuterIntervalSets
from credal_engine.credal.sets.weight_box import WeightBoxes
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.chain import target_graph_for
from credal_engine.models.families.network.blanket import Scope, pack, unpack
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.families.network.discretiser import Discretiser
from credal_engine.models.families.network.drawing import CountedDrawing
from credal_engine.models.families.network.estimators import estimator_of
from credal_engine.models.families.network.family import NetworkOptions
from credal_engine.models.families.network.gaps.clusters import Node
from credal_engine.models.families.network.gaps.outer_tables import (
    count_outer,
    outer_scopes,
    restore_outer,
    store_outer,
)
from credal_engine.models.families.network.gaps.sums import Gaps, GapSums, log_factor
from credal_engine.models.families.network.structure import graph_for
from credal_engine.models.families.network.weights import Additions
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.joint import Factor, Group, Joint, Marginal, check_states
from credal_engine.models.stored import Stored


class GenerativeNetwork(Joint):
    """Columns are numbered with the targets first, then the discretiser's features."""

    graph: Dag

    def __init__(
        self,
        targets: Sequence[Variable],
        discretiser: Discretiser,
        graph: Dag,
        tables: list[CountTable],
        outer: list[CountTable] | None,
    ) -> None:
        check_states(targets)
        self.targets, self.graph, self.notes = tuple(targets), graph, discretiser.notes
        self.target_graph = graph.over(target.name for target in targets)
        self._discretiser, self._tables = discretiser, tables
        self._levels = _levels(targets, discretiser)
        self._outer = outer
        nodes = [Node(table.columns, True) for table in tables]
        nodes += [Node(scope, False) for scope in _outer_scopes(graph, targets, discretiser)]
        every_table = None if outer is None else tables + outer
        self._gap_sums = GapSums(nodes, every_table, self._levels, len(targets))
        everyone = tuple(range(len(targets)))
        self.groups = (everyone,)
        known = [np.arange(len(target.levels)) for target in targets]
        self.models = tuple(Marginal(self, k, everyone, known[k]) for k in everyone)

    @classmethod
    def fit(cls, data: Rows, options: NetworkOptions, job: Job) -> Self:
        rows, labels, targets = data, data.all_labels, data.targets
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
        outer = count_outer(coded, _outer_scopes(graph, targets, discretiser), job)
        return cls(targets, discretiser, graph, tables, outer)

    def factors(self, group: Group, rows: Rows, options: NetworkOptions) -> Iterable[Factor]:
        estimator, (codes, gaps) = estimator_of(options.counting), self._read(rows)
        yield from self._factors(codes, gaps, Additions(estimator.prior))
        said = gaps.flags(estimator.has_intervals), gaps.approximation(estimator.has_intervals)
        yield Factor((), np.zeros(len(rows)), *said)

    def bounds(
        self, group: Group, rows: Rows, options: NetworkOptions, caution: float
    ) -> Iterable[tuple[Factor, Factor]]:
        epsilon, (codes, gaps) = options.counting.epsilon, self._read(rows)
        lows, highs = (
            self._factors(codes, gaps, Additions.idm(caution, share))
            for share in (epsilon, 1 - epsilon)
        )
        estimates = self._factors(codes, gaps, Additions(estimator_of(options.counting).prior))
        summed = gaps.summed
        for low, high in zip(lows, highs, strict=True):
            if gaps.batches:
                # By themselves, the IDM's bounds need not hold the estimate.
                estimate = next(estimates).logs[summed]
                low.logs[summed] = np.minimum(low.logs[summed], estimate)
                high.logs[summed] = np.maximum(high.logs[summed], estimate)
            yield low, high

    def _read(self, rows: Rows) -> tuple[Ints, Gaps]:
        """Columns × rows, with zeros for the targets."""
        codes = np.pad(
            self._discretiser.codes(self.expansion.features(rows)), [(len(self.targets), 0), (0, 0)]
        )
        return codes, self._gap_sums.find(codes)

    def _factors(self, codes: Ints, gaps: Gaps, additions: Additions) -> Iterator[Factor]:
        for table, covered in zip(self._tables, gaps.covered, strict=False):
            factor = self._factor(table, codes, additions)
            factor.logs[covered | (codes[table.columns[-1]] == MISSING)] = 0
            yield factor
        sums: dict[Group, Floats] = {}
        for batch in gaps.batches:
            if (scope := self._gap_sums.targets_of(batch.cluster)) not in sums:
                sums[scope] = np.zeros((codes.shape[1], *self.shape(scope)))
            logs = self._gap_sums.log_sums(batch, codes, additions)
            sums[scope][batch.rows] += logs.reshape(-1, *self.shape(scope))
        yield from starmap(Factor, sums.items())

    def _factor(self, table: CountTable, codes: Ints, additions: Additions) -> Factor:
        """Over the table's targets."""
        scope = tuple(column for column in table.columns if column < len(self.targets))
        shape = self.shape(scope)
        states = np.indices(shape).reshape(len(shape), -1)
        values = np.repeat(codes[list(table.columns)].T[:, None], states.shape[1], axis=1)
        values[..., [table.columns.index(target) for target in scope]] = states.T
        flat = values.reshape(-1, len(table.columns))
        hit = table.lookup(flat)
        flat[:, -1] = MISSING
        logs = log_factor(hit, table.lookup(flat), self._levels[table.columns[-1]], additions)
        return Factor(scope, logs.reshape(codes.shape[1], *shape))

    def marginal_sets(
        self, target: int, rows: Rows, options: NetworkOptions, caution: float
    ) -> CredalSets:
        (group,) = self.groups
        classes, states = len(self.targets[target].levels), math.prod(self.shape(group))
        low, high = (
            scipy.special.logsumexp(
                np.moveaxis(logs, 1 + target, 1).reshape(-1, classes, states // classes), 2
            )
            for logs in self.weight_box(group, rows, options, caution)
        )
        return OuterIntervalSets(*WeightBoxes(low, high).intervals())

    def drawing(self, data: Rows | None, job: Job) -> CountedDrawing:
        return CountedDrawing.of(self.graph, data, self._discretiser, job)

    def store(self) -> Stored:
        facts = {"levels": self._discretiser.to_json(), "graph": self.graph.to_json()}
        return store_outer(facts, pack(self._tables), self._outer)

    @classmethod
    def restore(
        cls, stored: Stored, features: tuple[Variable, ...], targets: Sequence[Variable]
    ) -> Self:
        discretiser = Discretiser.from_json(stored.facts["levels"], features)
        graph = Dag.from_json(stored.facts["graph"])
        scopes = _scopes(graph, targets, discretiser)
        levels = _levels(targets, discretiser)
        outer = restore_outer(stored, _outer_scopes(graph, targets, discretiser), levels)
        return cls(targets, discretiser, graph, unpack(stored.arrays, scopes, levels, 1), outer)


def _levels(targets: Sequence[Variable], discretiser: Discretiser) -> tuple[int, ...]:
    return (*(len(target.levels) for target in targets), *discretiser.levels)


def _scopes(graph: Dag, targets: Sequence[Variable], discretiser: Discretiser) -> list[Scope]:
    """The columns of each table that holds a target, with its own node last."""
    names = (*(target.name for target in targets), *discretiser.names)
    position = {name: column for column, name in enumerate(names)}
    scopes = [tuple(position[n] for n in (*graph.parents(name), name)) for name in names]
    return [scope for scope in scopes if min(scope) < len(targets)]


def _outer_scopes(graph: Dag, targets: Sequence[Variable], discretiser: Discretiser) -> list[Scope]:
    names = [target.name for target in targets]
    return outer_scopes(graph, (*names, *discretiser.names), names)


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
