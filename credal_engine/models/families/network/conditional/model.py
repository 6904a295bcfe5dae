"""A network classifier that is fitted by its conditional likelihood."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
import scipy

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.cores import serial_blas
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.text import listed
from credal_engine.models.class_pairs import class_pairs
from credal_engine.models.contributions import Contribution, Contributions, Terms
from credal_engine.models.effect import Effect
from credal_engine.models.evidence import ESTIMATED, CutBeliefs, errors_within
from credal_engine.models.families.network.conditional.drawing import EffectDrawing, Term
from credal_engine.models.families.network.conditional.effects import (
    effect_of,
    spread_of,
    spread_size,
)
from credal_engine.models.families.network.conditional.fitting import left_out
from credal_engine.models.families.network.conditional.related_rows import discounted
from credal_engine.models.families.network.conditional.sample import RowSample
from credal_engine.models.families.network.conditional.storing import PartReader, stored_sums
from credal_engine.models.families.network.conditional.sums import Sums, in_blocks
from credal_engine.models.families.network.conditional.training import Training
from credal_engine.models.families.network.family import NetworkOptions
from credal_engine.models.families.network.structure import given_graph
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.model import Model
from credal_engine.models.stored import Stored

_PRIOR_EVIDENCE = 1.5
"""Without it, a small table of many classes would rule out none of them."""


class ConditionalBeliefs(CutBeliefs):
    """Each row's `variance` is that of the log odds between its two leading classes.

    Its evidence is how many cases would give those log odds that variance, and at most `cases`.
    """

    approximation = ESTIMATED

    def __init__(self, probabilities: Floats, variance: Floats, cases: float) -> None:
        super().__init__(probabilities)
        self.variance = variance
        self.chunk_rows = min(self.chunk_rows, 1 + 500_000 // probabilities.shape[1])
        leading = np.partition(probabilities, -min(2, probabilities.shape[1]), axis=1)[:, -2:]
        with np.errstate(divide="ignore", over="ignore"):
            evidence = (1 / leading.clip(1e-300)).sum(axis=1) / variance
        self.evidence = np.minimum(evidence + _PRIOR_EVIDENCE, cases)


class ConditionalNetwork(Model):
    """Its class scores are a sum of `terms`: the base, features by name, arcs, any remainder."""

    graph: Dag
    takes_sets = True

    def __init__(
        self,
        sums: Sums,
        strengths: Floats,
        spreads: Sequence[Floats],
        notes: Iterable[str],
        given: Dag | None,
        features: tuple[Variable, ...],
        target: Variable,
    ) -> None:
        self._sums, self._features, self.notes = sums, features, tuple(notes)
        basis = sums.named.basis
        names = [features[column.feature].name for column in basis.columns]
        arcs = [(names[arc.first], names[arc.second]) for arc in basis.arcs]
        terms: list[Any] = [("base", ()), *(("feature", (name,)) for name in names)]
        terms += [("arc", arc) for arc in arcs] + [("remainder", ())] * sums.has_remainder
        self.terms = tuple(
            Term(k, f, s) for (k, f), s in zip(terms, strengths.tolist(), strict=True)
        )
        self._columns = dict(zip(names, basis.columns, strict=True))
        self.unused = tuple(each.name for each in features if each.name not in self._columns)
        self._target, self._spreads = target, dict(zip(names, spreads, strict=True))
        self._variables = {each.name: each for each in features}
        self.graph = self._among_columns(given)

    def columns_of(self, term: Term) -> tuple[str, ...]:
        return tuple(sorted({self._variables[name].column for name in term.features}))

    def titles_of(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(self._variables[name].title or name for name in names)

    def _among_columns(self, given: Dag | None) -> Dag:
        """Give the graph with one node for each column, however many features it has."""
        target, groups = self._target.name, [self.columns_of(term) for term in self.terms]
        used = {name for group in groups for name in group}
        if given is not None:
            return given.over(set(given.nodes) - (given.markov_blanket(target) - used))
        pairs = ((group[0], group[1]) for group in groups if len(group) == 2)
        return Dag([*((target, name) for name in used), *pairs], [target])

    @classmethod
    def fit(cls, data: Rows, options: NetworkOptions, job: Job) -> Self:
        graph = given_graph(data, options, job.silent())
        marks_gaps = options.counting.missing != "ignore"
        pairs = class_pairs(options.directions, data.variables, data.target)

        def predict(known: Rows, new: Rows) -> Floats:
            trial = cls.on_graph(known, graph, marks_gaps, job.silent(), pairs)
            return trial.beliefs(new, options, job.silent()).probabilities

        return cls.on_graph(discounted(data, predict), graph, marks_gaps, job, pairs)

    @classmethod
    def on_graph(
        cls,
        data: Rows,
        graph: Dag | None,
        marks_gaps: bool,
        job: Job,
        pairs: Mapping[int, Ints] | None = None,
    ) -> Self:
        """With no `graph`, one is learned. With `marks_gaps`, a gap has an effect of its own."""
        features, target = data.variables, data.target
        places = {each.name: place for place, each in enumerate(features)}
        names, drawn = set(places), None
        if graph is not None:
            graph = graph.over([*places, target.name])
            names = set(graph.markov_blanket(target.name))
            drawn = [(places[a], places[b]) for a, b in _linked(graph, target.name)]
        used = [places[name] for name in sorted(names) if len(target.levels) > 1]
        training = Training(data, used, drawn, marks_gaps, pairs or {})
        with serial_blas:  # Its threads would make the rounding depend on the machine's load.
            sums = training.run(job)
        spreads = [spread_of(column, data) for column in sums.named.basis.columns]
        model = cls(sums, training.strengths, spreads, training.notes, graph, features, target)
        model.contradicted = tuple(features[each].name for each in training.contradicted)
        return model

    def beliefs(self, rows: Rows, options: Any, job: Job) -> ConditionalBeliefs:
        def work(positions: Ints) -> Floats:
            scores, variance = self._sums.scores(rows, positions)
            return np.vstack([variance, scipy.special.softmax(scores, axis=0)])

        found = in_blocks(np.empty((len(rows), 1 + self._classes)), work, job)
        return ConditionalBeliefs(found[:, 1:].copy(), found[:, 0].copy(), self._sums.cases)

    @property
    def _classes(self) -> int:
        return len(self._sums.full.coefficients)

    def as_if_new(self, data: Rows, rows: Ints) -> Floats:
        """Estimate the probabilities that some rows of its training data would have as new ones."""
        sample = RowSample(
            data, rows, data.labels[rows], np.ones(len(rows)), np.zeros(self._classes)
        )
        return np.asarray(scipy.special.softmax(left_out(self._sums.full, sample).T, axis=1))

    def log_odds_terms(self, rows: Rows, pairs: Ints, options: Any, job: Job) -> Terms:
        named = self._sums.named

        def work(positions: Ints) -> Floats:
            across = np.arange(len(positions))
            ahead, behind = ((classes, across) for classes in pairs[positions].T)
            terms = named.term_scores(named.basis.design(rows, positions))
            return np.array([scores[ahead] - scores[behind] for scores in terms])

        features = tuple(term.features for term in self.terms if term.kind != "remainder")
        return Terms(features, in_blocks(np.empty((len(rows), len(features))), work, job))

    def contributions(
        self,
        case: Rows,
        pair: tuple[int, int],
        groups: Sequence[Sequence[int]],
        options: Any,
        caution: float | None,
    ) -> Contributions:
        named, lines = self._sums.named, []
        design, reach = named.basis.design(case, np.arange(1)), errors_within(caution or 1)
        for group in groups:
            own = np.sort(np.concatenate([named.basis.by_term[term] for term in group]))
            first, second = design.take(own).scores(named.coefficients[:, own])[list(pair), 0]
            error = np.sqrt(named.covariance.variances(design, own)[list(pair), 0].sum())
            push, room = float(first - second), float(reach * error)
            lines.append(Contribution("", push, (push - room, push + room)))
        idle = [f.name for f in case.variables if not f.source and f.name in self.unused]
        remark = f"Not used by this model: {listed(idle, 3)}." if idle else ""
        return Contributions(True, Contribution("", math.nan), tuple(lines), remark)

    def effect(self, *names: str) -> Effect:
        """Give the effect of a feature, or of the arc between two, or raise `KeyError`."""
        places = {frozenset(term.features): place for place, term in enumerate(self.terms)}
        term, columns = places[frozenset(names)], [self._columns[name] for name in names]
        arrays = effect_of(self._sums.named, term, columns, self._features)
        shares = self._spreads[names[0]] if len(names) == 1 else np.zeros(0)
        strength = self.terms[term].strength
        return Effect(self.titles_of(names), self._target.levels, strength, shares=shares, **arrays)

    def effects(self, *columns: str) -> Iterator[Effect]:
        def reads(term: Term) -> set[str]:
            return {*self.columns_of(term), *(self._variables[n].partner for n in term.features)}

        own = [term for term in self.terms if term.features and reads(term).issuperset(columns)]
        own.sort(key=lambda term: (len(term.features) if columns else 0, -term.strength))
        return (self.effect(*term.features) for term in own)

    def drawing(self, data: Rows | None, job: Job) -> EffectDrawing:
        return EffectDrawing.of(self.graph, {self._target.name: self})

    def store(self) -> Stored:
        sums, strengths = stored_sums(self._sums), np.array([t.strength for t in self.terms])
        graph = self.graph.to_json() if self._sums.is_given else None
        facts = sums.facts | {"graph": graph, "notes": list(self.notes)}
        spreads = {f"column{k}.spread": each for k, each in enumerate(self._spreads.values())}
        return Stored(facts, sums.arrays | spreads | {"strengths": strengths})

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        reader = PartReader(stored, features, len(target.levels))
        sums, strengths = reader.sums(), reader.numbers("strengths", -1, least=0)
        graph = Dag.from_json(stored.facts["graph"]) if sums.is_given else None
        if graph is not None:
            graph = graph.over({target.name} | {each.name for each in features} & set(graph.nodes))
        spreads = [
            reader.numbers(f"column{k}.spread", spread_size(column), least=0, most=2)
            for k, column in enumerate(sums.named.basis.columns)
        ]
        notes = map(str, stored.facts["notes"])
        return cls(sums, strengths, spreads, notes, graph, features, target)


def _linked(graph: Dag, target: str) -> list[tuple[str, str]]:
    """List the pairs that interact: the class's parents, and each child with its other parents."""
    children = graph.children(target)
    spouses = ((parent, child) for child in children for parent in graph.parents(child))
    return [*combinations(graph.parents(target), 2), *(p for p in spouses if p[0] != target)]
