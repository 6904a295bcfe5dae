"""A dataset as a network sees it: for showing, editing and exporting the graph."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import Rows
from credal_engine.models.chain import checked_groups, target_graph_for
from credal_engine.models.expansion import Expansion
from credal_engine.models.families.network.blanket import Blanket, count_tables
from credal_engine.models.families.network.counting_options import CountingOptions
from credal_engine.models.families.network.discretiser import Discretiser
from credal_engine.models.families.network.family import NetworkOptions
from credal_engine.models.families.network.feature_weights import weighted
from credal_engine.models.families.network.generative import GenerativeNetwork
from credal_engine.models.families.network.structure import graph_for
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Arc, Dag
from credal_engine.models.graphs.scores import arc_strengths
from credal_engine.predicting.training.own_decisions import rows_to_learn

if TYPE_CHECKING:
    from credal_engine.models.settings.values import Settings


@dataclass(frozen=True, eq=False)
class NetworkData:
    """The labelled rows, coded as in training. `dropped` names the features left constant.

    Several targets with a model each share no network but the one among themselves.
    """

    dataset: Dataset
    coded: CodedData
    levels: dict[str, tuple[str, ...]]
    dropped: frozenset[str] = frozenset()
    _strengths: dict[tuple[str, ...], dict[Arc, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, job: Job = UNWATCHED) -> NetworkData:
        dataset.require_trainable()
        data, counting = rows_to_learn(dataset), NetworkOptions.of(settings).counting
        if len(data.targets) > 1:
            return cls._of_several(dataset, counting if settings.has_one_joint_model else None, job)
        data, _ = data.over_seen_classes()
        rows, labels, target = _leading_features(data), data.labels, data.target
        discretiser = Discretiser.fit(rows, labels, counting, job, data.weights)
        levels = {variable.name: variable.levels for variable in (*discretiser.variables, target)}
        coded = discretiser.coded(rows, labels, target, data.weights)
        return cls(dataset, coded, levels, frozenset(discretiser.dropped))

    @classmethod
    def _of_several(
        cls, dataset: Dataset, counting: CountingOptions | None, job: Job
    ) -> NetworkData:
        """With `counting`, the features are in the network too."""
        data = rows_to_learn(dataset).counted()
        labels, variables = data.all_labels, list(data.targets)
        codes, dropped = np.array(labels, dtype=np.int32), frozenset[str]()
        if counting:
            rows = _leading_features(data)
            discretiser = Discretiser.fit(rows, labels[0], counting, job, data.weights)
            codes = np.vstack([codes, discretiser.codes(rows)], dtype=np.int32)
            variables, dropped = (
                [*variables, *discretiser.variables],
                frozenset(discretiser.dropped),
            )
        levels = {variable.name: variable.levels for variable in variables}
        coded = CodedData(tuple(levels), tuple(map(len, levels.values())), codes, data.weights)
        return cls(dataset, coded, levels, dropped)

    @property
    def nodes(self) -> frozenset[str]:
        return self.dropped.union(self.levels)

    @property
    def rows(self) -> float:
        return self.coded.cases

    def graph(self, settings: Settings, job: Job = UNWATCHED) -> Dag:
        """The graph that the settings give, with the dropped features as nodes too."""
        if (drawn := self.drawn_graph(settings)) is not None:
            return drawn
        data, options = rows_to_learn(self.dataset).counted(), NetworkOptions.of(settings)
        if len(data.targets) == 1:
            learned = graph_for(self.coded, options.graph, job)
        elif settings.has_one_joint_model:
            learned = GenerativeNetwork.fit(data, options, job).graph
        else:
            learned = target_graph_for(data, options.target_graph, job)
        return learned.over(self.nodes)

    def drawn_graph(self, settings: Settings) -> Dag | None:
        """The graph, if the settings spell out all of it."""
        given = [settings[name] for name in graph_settings(settings)]
        if not isinstance(given[0], Dag):
            return None
        arcs = (arc for each in given if isinstance(each, Dag) for arc in each.arcs)
        return Dag(arcs).over(self.nodes)

    def check(self, dag: Dag) -> None:
        """Refuse a graph that several targets cannot have."""
        targets = self.dataset.rows_with_labels().targets
        if len(targets) == 1:
            return
        names = set(self.dataset.targets)
        for parent, child in dag.arcs:
            if child in names and parent not in names:
                raise InputError(
                    f"{parent} is a feature, and with several targets in one network "
                    "no feature is a target's parent"
                )
        checked_groups(targets, dag.over(names))

    def parents(self, dag: Dag, node: str) -> tuple[str, ...]:
        """The parents that the model counts."""
        return tuple(parent for parent in dag.parents(node) if parent in self.levels)

    def cells(self, dag: Dag, node: str) -> int:
        """The size of the node's table."""
        if node in self.dropped:
            return 0
        return math.prod(len(self.levels[name]) for name in (*self.parents(dag, node), node))

    def outgrown(self, dag: Dag, node: str) -> bool:
        """Whether the node's table has more cells than there are rows to fill them."""
        return self.cells(dag, node) > self.rows

    def feature_weights(self, dag: Dag, job: Job = UNWATCHED) -> dict[str, float]:
        """Those that training learns on this graph, for one target."""
        coded = self.coded
        blanket = Blanket(count_tables(coded, dag.over(coded.names), job), coded.levels)
        source = self.dataset.rows_with_labels().labelled()
        return weighted(blanket, coded, source, job).named_weights(coded.names, coded.target)

    def strengths(self, dag: Dag, job: Job = UNWATCHED) -> dict[Arc, float]:
        """What each parent tells of its child beyond the other parents, in nats."""
        found: dict[Arc, float] = {}
        for place, node in enumerate(self.levels):
            job.report(place / len(self.levels))
            parents = self.parents(dag, node)
            if (node, *parents) not in self._strengths:
                self._strengths[node, *parents] = arc_strengths(self.coded, node, parents)
            found |= self._strengths[node, *parents]
        return found


def _leading_features(data: Rows) -> Rows:
    rows, width = Expansion.fit(data, "ignore").features(data), len(data.variables)
    return Rows(rows.variables[:width], rows.values[:width], len(rows))


def graph_settings(settings: Settings) -> tuple[str, ...]:
    """The settings that hold the graph: the main one first."""
    if settings.has_one_joint_model:
        return "structure", "target_graph"
    return ("target_graph",) if settings["target_count"] > 1 else ("structure",)
