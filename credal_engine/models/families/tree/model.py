"""A credal tree, and what it says of rows, in figures and in words."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import islice, pairwise
from typing import Self

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import for_chunks, kernel
from credal_engine.credal.sets.base import CredalSets
from credal_engine.credal.sets.intervals import IntervalSets
from credal_engine.credal.sets.multinomial_cut import MultinomialCuts
from credal_engine.data.columns.moments import calendar_text
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.text import count_text, counted
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.evidence import CutBeliefs
from credal_engine.models.families.tree.family import GrowingOptions, TreeOptions
from credal_engine.models.families.tree.growing import grow, prune
from credal_engine.models.families.tree.nodes import LEAF, Nodes, Routes, reach, value_matrix
from credal_engine.models.footprint import Footprint
from credal_engine.models.model import Model
from credal_engine.models.stored import Stored

_PICKED, _SPREAD = 15, 2
_USUAL_ROWS = 16
"""Over the number of classes: the rows, mixed as in training, that a prevalence adds to a leaf."""
_SEVERAL = -1
"""In place of the leaf of a row that reaches more than one."""
NodeBounds = Callable[[int], tuple[Floats, Floats]]
"""Gives a node's lower and upper probabilities, at some caution."""


class TreeModel(Model):
    def __init__(self, nodes: Nodes, features: tuple[Variable, ...], target: Variable) -> None:
        self.nodes, self.features, self.target = nodes, features, target
        self.class_count = len(target.levels)
        self._asked = np.unique(nodes.feature[nodes.feature != LEAF])
        self.footprint = Footprint.unknown()
        if len(nodes) == 1:
            self.notes = ("No question is worth asking, so every row gets the same answer.",)

    @classmethod
    def fit(cls, data: Rows, options: TreeOptions, job: Job) -> Self:
        model = cls.grown(data, options.growing, job)
        model.footprint = Footprint.fit(data, data.weights, job)
        return model

    @classmethod
    def grown(cls, data: Rows, options: GrowingOptions, job: Job) -> Self:
        job.check()
        nodes = grow(data, options, job)
        if options.pruning == "c45":
            nodes = prune(nodes)
        return cls(nodes, data.variables, data.target)

    def beliefs(self, rows: Rows, options: TreeOptions, job: Job) -> TreeBeliefs:
        if options.estimator == "idm":
            return TreeBeliefs(self, rows, job)
        # No prevalence could move the 0 and 1 of a leaf that was picked to look pure.
        return TreeCut(self, rows, job, _USUAL_ROWS / self.class_count if options.prevalence else 0)

    def distributions(self, rows: Rows) -> Floats:
        """Rows × classes: the frequencies in each row's leaves."""
        return self.lower_bounds(rows, np.arange(len(rows)), 0.0, np.full(len(rows), _SEVERAL))

    def lower_bounds(self, rows: Rows, chosen: Ints, s: float, leaves: Ints) -> Floats:
        """n / (N + s), mixed over leaves. `leaves` spares a walk where known, and is filled in."""
        walking = chosen[leaves == _SEVERAL]
        values = value_matrix(rows, walking, len(walking), self._asked)
        nodes, out = self.nodes, np.zeros((len(chosen), self.class_count))
        counts = nodes.count_start, nodes.count_class, nodes.count_value
        _mix(nodes.routes, counts, values, float(s), leaves, out)
        return out

    def leaves(self, rows: Rows, row: int) -> dict[int, float]:
        """The leaves that one row reaches, each with its share of the row, the largest first."""
        values = value_matrix(rows, np.array([row]), 1, self._asked)
        nodes, shares = np.empty(len(self.nodes), dtype=np.int64), np.empty(len(self.nodes))
        count = reach(self.nodes.routes, values, 0, nodes, shares)
        order = np.argsort(-shares[:count], kind="stable")
        return dict(zip(nodes[order].tolist(), shares[order].tolist(), strict=True))

    def node_intervals(self, node: int, s: float) -> tuple[Floats, Floats]:
        counts, size = self.nodes.counts(node, self.class_count), self.nodes.size[node]
        lower = counts / (size + s) if self.class_count > 1 else np.ones(1)
        return lower, (counts + s) / (size + s)

    def store(self) -> Stored:
        return self.footprint.added_to(Stored({}, self.nodes.to_arrays()))

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        arrays = {name: array for name, array in stored.arrays.items() if "/" not in name}
        model = cls(Nodes.from_arrays(arrays, features, len(target.levels)), features, target)
        model.footprint = Footprint.restore(stored, features)
        return model


class TreeBeliefs(Beliefs):
    """The probabilities are the leaves' frequencies, which lie in the intervals at every s."""

    def __init__(self, model: TreeModel, rows: Rows, job: Job = UNWATCHED) -> None:
        super().__init__(np.empty((len(rows), model.class_count)))
        self.model, self.rows = model, rows
        self.chunk_rows = min(self.chunk_rows, 1 + 1_000_000 // model.class_count)
        self._leaves = np.full(len(rows), _SEVERAL)
        self._walk(job)

    def _walk(self, job: Job) -> None:
        def work(chunk: slice) -> None:
            chosen, leaves = np.arange(chunk.start, chunk.stop), self._leaves[chunk]
            self.probabilities[chunk] = self.model.lower_bounds(self.rows, chosen, 0.0, leaves)

        for_chunks(len(self.rows), self.chunk_rows, work, job)

    def credal_sets(self, rows: Ints, caution: float) -> CredalSets:
        lower = self.model.lower_bounds(self.rows, rows, caution, self._leaves[rows])
        return IntervalSets(lower, lower + np.maximum(1 - lower.sum(axis=1, keepdims=True), 0))

    def node_bounds(self, caution: float | None) -> NodeBounds:
        return partial(self.model.node_intervals, s=caution or 0.0)

    def rule_text(self, row: int, caution: float | None) -> str:
        leaves = self.model.leaves(self.rows, row)
        return row_text(self.model, leaves, self.node_bounds(caution), most=2)


class TreeCut(CutBeliefs, TreeBeliefs):
    """A row's evidence comes from its leaf's size, or a harmonic mean over the leaves it blends."""

    def __init__(self, model: TreeModel, rows: Rows, job: Job, usual_rows: float) -> None:
        self._usual_rows = usual_rows
        super().__init__(model, rows, job)

    def _walk(self, job: Job) -> None:
        usual = self.model.nodes.counts(0, self.model.class_count) / self.model.nodes.size[0]

        def estimate(some: Ints) -> tuple[Floats, Floats]:
            leaves = self._leaves[some]
            shares, lower = (self.model.lower_bounds(self.rows, some, s, leaves) for s in (0, 1))
            # With one unseen row, a leaf of n leaves 1 / (n + 1) of the probability open.
            counted = 1 / (1 - lower.sum(axis=1)) - 1
            sizes = np.where(leaves == _SEVERAL, counted, self.model.nodes.size[leaves])
            pull = self._usual_rows / (sizes + self._usual_rows)
            return shares + pull[:, None] * (usual - shares), 1 / self._evidence(sizes)

        self.weigh(self.rows, estimate, self.model.footprint, job)

    def _evidence(self, sizes: Floats) -> Floats:
        """A leaf was picked to look pure, and its rows differ, so it counts for far fewer."""
        return np.asarray(1 + 1 / (_PICKED / sizes + _SPREAD * self.model.footprint.rows**-0.25))

    def node_bounds(self, caution: float | None) -> NodeBounds:
        def bounds(node: int) -> tuple[Floats, Floats]:
            counts = self.model.nodes.counts(node, self.model.class_count)[None]
            evidence = self._evidence(counts.sum(axis=1))
            cut = MultinomialCuts(counts / counts.sum(), evidence, caution or 1.0)
            lower, upper = cut.intervals()
            return lower[0], upper[0]

        return bounds


@kernel
def _mix(
    routes: Routes,
    counts: tuple[Ints, Ints, Floats],
    values: Floats,
    s: float,
    leaves: Ints,
    out: Floats,
) -> None:
    """`values` has a column for each row whose leaf is not known."""
    starts, classes, amounts = counts
    nodes, shares = np.empty(len(routes.size), dtype=np.int64), np.empty(len(routes.size))
    walked = 0
    for row in range(len(leaves)):
        nodes[0], shares[0], count = leaves[row], 1.0, 1
        if leaves[row] == _SEVERAL:
            count = reach(routes, values, walked, nodes, shares)
            walked += 1
            if count == 1:
                leaves[row] = nodes[0]
        for i in range(count):
            whole = routes.size[nodes[i]] + s
            for cell in range(starts[nodes[i]], starts[nodes[i] + 1]):
                out[row, classes[cell]] += shares[i] * amounts[cell] / whole


def _answer_text(model: TreeModel, node: int) -> str:
    """The answer that leads to a node other than the root: a level, or such as "≤ 2.5"."""
    nodes = model.nodes
    parent, branch = nodes.parent[node], int(nodes.branch[node])
    variable = model.features[int(nodes.feature[parent])]
    if variable.kind == "categorical":
        return variable.levels[branch]
    cut, calendar = nodes.threshold[parent], variable.calendar
    return f"{'≤>'[branch]} {calendar_text(cut, calendar) if calendar else f'{cut:.12g}'}"


def branch_text(model: TreeModel, node: int) -> str:
    """The question and answer that lead to a node."""
    if node == 0:
        return "All rows"
    variable = model.features[model.nodes.feature[model.nodes.parent[node]]]
    name = variable.title or variable.name
    return f"{name} {'is ' * (variable.kind == 'categorical')}{_answer_text(model, node)}"


def conditions(model: TreeModel, node: int) -> list[str]:
    """What holds of the rows in a node. All that is asked about one number becomes one range."""
    answers: dict[int, dict[int, int]] = {}
    for parent, child in pairwise(model.nodes.path(node)):
        # A later threshold on the same side is always the tighter one.
        sides = answers.setdefault(int(model.nodes.feature[parent]), {})
        sides[int(model.nodes.branch[child])] = child
    texts = []
    for sides in answers.values():
        if len(sides) == 1:
            texts.append(branch_text(model, next(iter(sides.values()))))
        else:
            low = _answer_text(model, sides[1]).removeprefix("> ")
            texts.append(f"{low} < {branch_text(model, sides[0])}")
    return texts


def rows_text(count: float) -> str:
    return counted(count, "row")


def rule_text(model: TreeModel, node: int, bounds: NodeBounds) -> str:
    """The node's conditions, and the range of its most frequent class."""
    counts = model.nodes.counts(node, model.class_count)
    best = int(counts.argmax())
    lower, upper = bounds(node)
    premise = f"If {' and '.join(conditions(model, node))}, then" if node else "Over all rows,"
    return (
        f"{premise} {model.target.name} is {model.target.levels[best]} with probability "
        f"{lower[best]:.1%} to {upper[best]:.1%} "
        f"({count_text(counts[best])} of {rows_text(counts.sum())} in training)."
    )


def _fork_text(model: TreeModel, leaves: Collection[int]) -> str:
    """Why a row reaches several leaves."""
    ways = zip(model.nodes.path(min(leaves)), model.nodes.path(max(leaves)), strict=False)
    fork = [one for one, other in ways if one == other][-1]
    name = model.features[model.nodes.feature[fork]].name
    return (
        f"This row's {name} is missing or has no branch here, "
        f"so its answer blends {len(leaves):,} leaves."
    )


def row_text(model: TreeModel, leaves: Mapping[int, float], bounds: NodeBounds, most: int) -> str:
    """The rule of a row with these leaves, or the `most` weightiest rules that it blends."""
    if len(leaves) == 1:
        return rule_text(model, next(iter(leaves)), bounds)
    rules = (
        f"{share:.0%} of it: {rule_text(model, leaf, bounds)}"
        for leaf, share in islice(leaves.items(), most)
    )
    return "\n".join([_fork_text(model, leaves), *rules])
