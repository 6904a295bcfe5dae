"""A classifier on any graph."""

from collections.abc import Sequence
from typing import Self

from credal_engine.core.arrays import MISSING, Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.contributions import Contributions, Terms
from credal_engine.models.families.network.blanket import (
    Blanket,
    count_tables,
    pack,
    scopes,
    unpack,
)
from credal_engine.models.families.network.contributions import contributions, counted_terms
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.families.network.discretiser import Discretiser
from credal_engine.models.families.network.drawing import CountedDrawing
from credal_engine.models.families.network.estimators import estimator_of
from credal_engine.models.families.network.family import NetworkOptions
from credal_engine.models.families.network.feature_weights import checked_weights, weighted
from credal_engine.models.families.network.gap_outcomes import leaf_outcomes
from credal_engine.models.families.network.gaps.outer_tables import (
    count_outer,
    outer_scopes,
    restore_outer,
    store_outer,
)
from credal_engine.models.families.network.gaps.summed_blanket import gap_sums, summed_beliefs
from credal_engine.models.families.network.naive_credal import NaiveCredalBeliefs
from credal_engine.models.families.network.structure import graph_with_parts
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.model import Model, Outcomes
from credal_engine.models.stored import Stored


class NetworkModel(Model):
    graph: Dag

    def __init__(
        self,
        discretiser: Discretiser,
        graph: Dag,
        blanket: Blanket,
        target: Variable,
        outer: list[CountTable] | None,
    ) -> None:
        self._target = target
        self.discretiser = discretiser
        self._whole_graph, self.graph = graph, graph.over({*graph.nodes} - {*discretiser.sources})
        self.blanket = blanket
        self.feature_weights = blanket.named_weights(discretiser.names, target.name)
        self._outer = outer
        beyond = outer_scopes(graph, discretiser.names, [target.name])
        self._gap_sums = gap_sums(blanket, beyond, outer, discretiser.levels)
        self.notes, self.unused = discretiser.notes, discretiser.dropped
        if not blanket.prior.columns and not blanket.children:
            self.notes += ("No feature bears on the class, so every row gets the same answer.",)

    @classmethod
    def fit(cls, data: Rows, options: NetworkOptions, job: Job) -> Self:
        discretiser = Discretiser.fit(
            data, data.labels, options.counting, job.part(0, 0.3), data.weights
        )
        coded = discretiser.coded(data, data.labels, data.target, data.weights)
        graph = graph_with_parts(coded, data.variables, options.graph, job.part(0.3, 0.9))
        blanket = Blanket(count_tables(coded, graph, job), discretiser.levels)
        if options.counting.learns_weights:
            blanket = weighted(blanket, coded, data, job)
        outer = count_outer(coded, outer_scopes(graph, coded.features, [coded.target]), job)
        return cls(discretiser, graph, blanket, data.target, outer)

    def beliefs(self, rows: Rows, options: NetworkOptions, job: Job) -> Beliefs:
        codes, counting = self.discretiser.codes(rows), options.counting
        estimator = estimator_of(counting)
        if estimator.shares_unseen_rows or counting.missing == "cautious":
            return NaiveCredalBeliefs(self.blanket, codes, self.discretiser.names, counting, job)
        if self._gap_sums:
            return summed_beliefs(self.blanket, self._gap_sums, codes, counting, job)
        return estimator.beliefs([self.blanket], codes, job)

    def log_odds_terms(self, rows: Rows, pairs: Ints, options: NetworkOptions, job: Job) -> Terms:
        estimator = estimator_of(options.counting)
        return counted_terms(self.blanket, self.discretiser, rows, pairs, estimator, job)

    def contributions(
        self,
        case: Rows,
        pair: tuple[int, int],
        groups: Sequence[Sequence[int]],
        options: NetworkOptions,
        caution: float | None,
    ) -> Contributions:
        # A cautious gap may hide any level, so that no one count bounds a value's push.
        caution = None if options.counting.missing == "cautious" else caution
        classes, estimator = (
            {c: self._target.levels[c] for c in pair},
            estimator_of(options.counting),
        )
        return contributions(
            self.blanket, self.discretiser, case, classes, groups, estimator, caution
        )

    def gap_outcomes(self, case: Rows, options: NetworkOptions, job: Job) -> dict[int, Outcomes]:
        codes, prior = self.discretiser.codes(case)[:, 0], estimator_of(options.counting).prior
        posterior, found = self.beliefs(case, options, job).probabilities[0], {}
        for table in self.blanket.children:
            own = table.columns[-1]
            if codes[own] != MISSING or self._whole_graph.children(self.discretiser.names[own]):
                continue
            if outcomes := leaf_outcomes(table, self.discretiser, codes, posterior, prior):
                found[self.discretiser.kept[own].position] = outcomes
        return found

    def drawing(self, data: Rows | None, job: Job) -> CountedDrawing:
        return CountedDrawing.of(
            self._whole_graph, data, self.discretiser, job, self.feature_weights
        )

    def store(self) -> Stored:
        facts = {"levels": self.discretiser.to_json(), "graph": self._whole_graph.to_json()}
        weights = {} if self.blanket.weights is None else {"weights": self.blanket.weights}
        return store_outer(facts, pack(self.blanket.tables) | weights, self._outer)

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        discretiser = Discretiser.from_json(stored.facts["levels"], features)
        graph = Dag.from_json(stored.facts["graph"])
        wanted = scopes(graph, discretiser.names, target.name)
        tables = unpack(stored.arrays, wanted, discretiser.levels, len(target.levels))
        learned = stored.arrays.get("weights")
        weights = None if learned is None else checked_weights(learned, len(tables))
        beyond = outer_scopes(graph, discretiser.names, [target.name])
        outer = restore_outer(stored, beyond, discretiser.levels)
        return cls(discretiser, graph, Blanket(tables, discretiser.levels, weights), target, outer)
