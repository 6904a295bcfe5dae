"""A classifier on any graph."""

from typing import Self

from credal_engine.core.job import Job
from credal_engine.graphs.dag import Dag
from credal_engine.models.base import Beliefs, Examples, Model, Stored
from credal_engine.models.network.beliefs import count_beliefs
from credal_engine.models.network.blanket import Blanket, families, pack, unpack
from credal_engine.models.network.count_table import CountTable
from credal_engine.models.network.leveller import Leveller
from credal_engine.models.network.naive_credal import NaiveCredalBeliefs
from credal_engine.models.network.structure import check_names, graph_for
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Rows, Variable


class NetworkModel(Model):
    graph: Dag

    def __init__(self, leveller: Leveller, graph: Dag, blanket: Blanket) -> None:
        self.leveller = leveller
        self.graph = graph
        self.blanket = blanket
        self.notes = leveller.notes
        if not any(table.columns for table in blanket.tables):
            self.notes += ("No feature bears on the class, so every row gets the same answer.",)

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, job: Job) -> Self:
        rows, target = examples.rows, examples.target
        check_names(settings, (variable.name for variable in (*rows.variables, target)))
        leveller = Leveller.fit(rows, examples.labels, settings, job.part(0, 0.3))
        data = leveller.coded(rows, examples.labels, target)
        graph = graph_for(data, settings, job.part(0.3, 0.9))
        tables = []
        for family in families(graph, data.features, data.target):
            job.check()
            tables.append(CountTable.count(data, family))
        return cls(leveller, graph, Blanket(tables, leveller.levels))

    def beliefs(self, rows: Rows, settings: Settings, job: Job) -> Beliefs:
        codes = self.leveller.codes(rows)
        if settings["estimator"] == "ncc" or settings["missing"] == "cautious":
            return NaiveCredalBeliefs(self.blanket, codes, self.leveller.names, settings, job)
        return count_beliefs([self.blanket], codes, settings, job)

    def store(self) -> Stored:
        facts = {"levels": self.leveller.to_json(), "graph": self.graph.to_json()}
        return Stored(facts, pack(self.blanket.tables))

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        leveller = Leveller.from_json(stored.facts["levels"], features)
        graph = Dag.from_json(stored.facts["graph"])
        wanted = families(graph, leveller.names, target.name)
        tables = unpack(stored.arrays, wanted, leveller.levels, len(target.levels))
        return cls(leveller, graph, Blanket(tables, leveller.levels))
