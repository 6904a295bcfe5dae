"""A dataset as a network sees it: for showing, editing and exporting the graph."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from credal_engine.core.arrays import MISSING
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.graphs.coded import CodedData
from credal_engine.graphs.dag import Arc, Dag
from credal_engine.graphs.scores import arc_strengths
from credal_engine.models.classifier import narrowed
from credal_engine.models.network.leveller import Leveller
from credal_engine.models.network.structure import graph_for
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class NetworkData:
    """The labelled rows, coded as in training. `dropped` names the features left constant."""

    coded: CodedData
    levels: dict[str, tuple[str, ...]]
    dropped: frozenset[str]
    _strengths: dict[tuple[str, ...], dict[Arc, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, job: Job = UNWATCHED) -> NetworkData:
        dataset.require_trainable()
        labels = dataset.labels(dataset.targets[0])
        labelled = np.flatnonzero(labels != MISSING)
        known, renumbered = np.unique(labels[labelled], return_inverse=True)
        target = narrowed(dataset.column(dataset.targets[0]).variable, known)
        rows, labels = dataset.rows().take(labelled), renumbered.astype(np.int32)
        leveller = Leveller.fit(rows, labels, settings, job)
        levels = {variable.name: variable.levels for variable in (*leveller.variables, target)}
        return cls(leveller.coded(rows, labels, target), levels, frozenset(leveller.dropped))

    @property
    def nodes(self) -> frozenset[str]:
        return self.dropped.union(self.levels)

    @property
    def rows(self) -> int:
        return int(self.coded.codes.shape[1])

    def graph(self, settings: Settings, job: Job = UNWATCHED) -> Dag:
        """The graph that the settings give, with the dropped features as nodes too."""
        given = settings["structure"]
        whole = given if isinstance(given, Dag) else graph_for(self.coded, settings, job)
        return whole.over(self.nodes)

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
