"""One network over targets and features, in which no feature is a target's parent."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations, product

import numpy as np
from scipy.special import logsumexp

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.credal_sets.base import CredalSets
from credal_engine.credal_sets.intervals import OuterIntervalSets
from credal_engine.credal_sets.weight_box import WeightBoxes
from credal_engine.graphs.coded import CodedData
from credal_engine.graphs.dag import Dag
from credal_engine.models.base import Stored
from credal_engine.models.classifier import Classifier
from credal_engine.models.joint.base import Factor, Group, Joint, Marginal, check_states
from credal_engine.models.joint.target_graph import target_graph_for
from credal_engine.models.network.blanket import Family, pack, unpack
from credal_engine.models.network.count_table import CountTable
from credal_engine.models.network.leveller import Leveller
from credal_engine.models.network.structure import check_names, graph_for
from credal_engine.models.network.weights import precise_prior, pseudo_count
from credal_engine.settings.conditions import is_credal
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Rows, Variable


class GenerativeNetwork(Joint):
    """Columns are numbered with the targets first, then the leveller's features."""

    graph: Dag

    def __init__(
        self, targets: Sequence[Variable], leveller: Leveller, graph: Dag, tables: list[CountTable]
    ) -> None:
        check_states(targets)
        self.targets, self.graph, self.notes = tuple(targets), graph, leveller.notes
        self.target_graph = graph.over(target.name for target in targets)
        self._leveller, self._tables = leveller, tables
        self._levels = _levels(targets, leveller)
        everyone = tuple(range(len(targets)))
        self.groups = (everyone,)
        known = [np.arange(len(target.levels)) for target in targets]
        self.classifiers = tuple(
            Classifier(Marginal(self, k, everyone, known[k]), known[k]) for k in everyone
        )

    @classmethod
    def fit(
        cls,
        rows: Rows,
        labels: Sequence[Ints],
        targets: Sequence[Variable],
        settings: Settings,
        job: Job = UNWATCHED,
    ) -> GenerativeNetwork:
        check_states(targets)
        check_names(settings, (variable.name for variable in (*rows.variables, *targets)))
        for variable in rows.variables:
            if variable.kind == "numeric" and variable.cuts and variable.cuts.method == "mdl":
                raise InputError(
                    f"{variable.name}: MDL cuts need one class, not several targets in one network"
                )
        leveller = Leveller.fit(rows, labels[0], settings, job.part(0, 0.2))
        names = (*(target.name for target in targets), *leveller.names)
        levels = _levels(targets, leveller)
        # Count tables end in a class; here a column of zeros stands in for it.
        codes = np.vstack([*labels, leveller.codes(rows), np.zeros(len(rows), int)], dtype=np.int32)
        among = target_graph_for(labels, targets, settings, job.silent())
        graph = _graph(CodedData(names, levels, codes[:-1]), among, settings, job.part(0.2, 0.9))
        data = CodedData((*names, ""), (*levels, 1), codes)
        tables = [CountTable.count(data, family) for family in _families(graph, targets, leveller)]
        return cls(targets, leveller, graph, tables)

    def _counts(self, rows: Rows) -> Iterator[tuple[Group, Floats, Floats, int]]:
        """Each table's targets, its two counts for each row and state, and its node's levels.

        Both counts are NaN where the node is a missing feature.
        """
        count, features = len(self.targets), self._leveller.codes(rows)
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

    def factors(self, group: Group, rows: Rows, settings: Settings) -> Iterable[Factor]:
        prior = precise_prior(settings)
        for scope, hit, total, levels in self._counts(rows):
            added = pseudo_count(prior, levels)
            yield _factor(scope, hit + added, total + added * levels)

    def bounds(
        self, group: Group, rows: Rows, settings: Settings
    ) -> Iterable[tuple[Factor, Factor]]:
        if not is_credal(settings):
            yield from ((factor, factor) for factor in self.factors(group, rows, settings))
            return
        s, epsilon = settings["s"], settings["epsilon"]
        for scope, hit, total, _ in self._counts(rows):
            low, high = hit + s * epsilon, hit + s * (1 - epsilon)
            yield _factor(scope, low, total + s), _factor(scope, high, total + s)

    def marginal_sets(self, target: int, rows: Rows, settings: Settings) -> CredalSets:
        (group,) = self.groups
        classes, states = len(self.targets[target].levels), math.prod(self.shape(group))
        low, high = (
            logsumexp(np.moveaxis(logs, 1 + target, 1).reshape(-1, classes, states // classes), 2)
            for logs in self.weight_box(group, rows, settings)
        )
        return OuterIntervalSets(*WeightBoxes(low, high).intervals())

    def store(self) -> Stored:
        facts = {"levels": self._leveller.to_json(), "graph": self.graph.to_json()}
        return Stored(facts, pack(self._tables))

    @classmethod
    def restore(
        cls, stored: Stored, features: tuple[Variable, ...], targets: Sequence[Variable]
    ) -> GenerativeNetwork:
        leveller = Leveller.from_json(stored.facts["levels"], features)
        graph = Dag.from_json(stored.facts["graph"])
        families = _families(graph, targets, leveller)
        tables = unpack(stored.arrays, families, _levels(targets, leveller), 1)
        return cls(targets, leveller, graph, tables)


def _factor(scope: Group, top: Floats, bottom: Floats) -> Factor:
    """A dropped factor is 1, and 0/0 is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.where(top == 0, -np.inf, np.log(top / bottom))
    return Factor(scope, np.where(np.isnan(top), 0.0, logs))


def _levels(targets: Sequence[Variable], leveller: Leveller) -> tuple[int, ...]:
    return (*(len(target.levels) for target in targets), *leveller.levels)


def _families(graph: Dag, targets: Sequence[Variable], leveller: Leveller) -> list[Family]:
    """The columns of each table that holds a target, with its own node last."""
    names = (*(target.name for target in targets), *leveller.names)
    position = {name: column for column, name in enumerate(names)}
    families = [tuple(position[n] for n in (*graph.parents(name), name)) for name in names]
    return [family for family in families if min(family) < len(targets)]


def _graph(data: CodedData, among: Dag, settings: Settings, job: Job) -> Dag:
    """A drawn structure brings its own arcs among the targets, beside any drawn for them."""
    features = [name for name in data.names if name not in among.nodes]
    structure = settings["structure"]
    if structure == "naive":
        return Dag((*among.arcs, *product(among.nodes, features)), data.names)
    if isinstance(structure, Dag):
        if wrong := [arc for arc in structure.arcs if arc[1] in among.nodes and arc[0] in features]:
            raise InputError(
                f"{' → '.join(wrong[0])}: in the generative form no feature is a target's parent"
            )
        drawn = among.arcs if isinstance(settings["target_graph"], Dag) else ()
        return Dag((*structure.arcs, *drawn)).over(data.names)
    # The search places only the arcs into features; those among the targets are settled.
    barred = (*product(features, among.nodes), *permutations(among.nodes, 2))
    require = [arc for arc in settings["require"] if arc[1] in features]
    limited = settings.replace(require=require, forbid=(*settings["forbid"], *barred))
    return Dag((*graph_for(data, limited, job).arcs, *among.arcs), data.names)
