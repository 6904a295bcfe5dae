"""The graph that a dataset and settings give, worked out on a thread."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from credal_engine.core.job import Job
from credal_engine.data.dataset import Dataset
from credal_engine.models.families.network.network_data import NetworkData, graph_settings
from credal_engine.models.graphs.dag import Arc, Dag
from credal_engine.models.settings.values import Settings
from credal_gui.panels.network.document import SEARCH_SETTINGS
from credal_gui.panels.network.drawing import Drawing


@dataclass(frozen=True)
class Question:
    """Equal questions have equal answers, so a change of caution asks nothing new."""

    dataset: Dataset
    coding: tuple[Any, ...]
    structure: tuple[Any, ...]

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Question:
        names = graph_settings(settings)
        coding = (
            names,
            *(settings[name] for name in ("missing", "cuts", "bins", "feature_weights")),
        )
        if settings[names[0]] == "search":
            names += SEARCH_SETTINGS
        return cls(dataset, coding, tuple(settings[name] for name in names))

    def shares_data(self, other: Question) -> bool:
        return self.dataset is other.dataset and self.coding == other.coding


@dataclass(frozen=True, eq=False)
class Study:
    question: Question
    data: NetworkData
    dag: Dag
    strengths: Mapping[Arc, float]
    weights: Mapping[str, float]

    def redrawn(self, question: Question, dag: Dag) -> Study:
        """A drawn graph on the same data, with the old figures until the new are known."""
        kept = {arc: self.strengths[arc] for arc in dag.arcs if arc in self.strengths}
        return replace(self, question=question, dag=dag.over(self.data.nodes), strengths=kept)

    def drawing(self, settings: Settings) -> Drawing:
        data, nodes = self.data, self.data.nodes
        required, forbidden = (
            frozenset(arc for arc in settings[name] if len(nodes.intersection(arc)) == 2)
            if "structure" in graph_settings(settings)
            else frozenset()
            for name in ("require", "forbid")
        )
        outgrown = frozenset(node for node in nodes if data.outgrown(self.dag, node))
        return Drawing(
            self.dag,
            frozenset(data.dataset.targets),
            data.dropped,
            outgrown,
            self.strengths,
            required,
            forbidden,
            self.weights,
        )


def make_study(
    dataset: Dataset, settings: Settings, earlier: Study | None, trained: Dag | None, job: Job
) -> Study:
    """`trained` spares learning again what training has just learned."""
    question = Question.of(dataset, settings)
    if earlier and earlier.question.shares_data(question):
        data = earlier.data
    else:
        data = NetworkData.of(dataset, settings, job.part(0, 0.2, "Preparing the columns"))
    learned = data.drawn_graph(settings) is None
    if learned and trained and set(trained.nodes) == set(data.levels):
        dag = trained.over(data.nodes)
    else:
        dag = data.graph(settings, job.part(0.2, 0.9, "Learning the graph"))
    learns = settings["feature_weights"] == "learned" and len(dataset.targets) == 1
    weights = data.feature_weights(dag, job) if learns else {}
    strengths = data.strengths(dag, job.part(0.9, 1, "Weighing the arcs"))
    return Study(question, data, dag, strengths, weights)
