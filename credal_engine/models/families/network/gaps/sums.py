"""A network's tables with a cluster of gaps summed out.

A factor is an array of logs: one axis for each variable of its scope, ascending, and then two
axes of cases, which broadcast.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.families.network.gaps.clusters import Cluster, ClusterFinder, Node
from credal_engine.models.families.network.weights import Additions

Scope = tuple[int, ...]
SUMMED = "gaps summed out, so the width of its intervals is approximate"
TOO_MANY = "too many linked gaps to sum out, so its probabilities are approximate"
NO_TABLES = "gaps not summed out, so its probabilities are approximate (train the model again)"
ROUGH_WIDTHS = "Approximate intervals: where gaps are summed out, their width is not exact."
ROUGH_PROBABILITIES = "Approximate probabilities: some rows' gaps could not be summed out."

_MOST_CELLS = 1 << 22
"""For one row, and for one batch of rows."""
_CELLS_PER_CALL = 10_000
"""So many cells take about as long as the Python around one table."""
_RARE_ROWS = 32

_Counts = tuple[Floats, Floats, int]
"""A table's hits and totals, as factors, and the number of levels of its node."""


@dataclass(frozen=True)
class _Step:
    """It multiplies some factors, and sums one axis out. The result is the next factor."""

    inputs: tuple[int, ...]
    scope: Scope
    axis: int


class Elimination:
    """Variables are positions in `levels`. `cells` is the work for one case."""

    def __init__(self, scopes: Sequence[Scope], levels: Sequence[int]) -> None:
        self._scopes, self._levels = list(scopes), levels
        self._steps: list[_Step] = []
        self.cells = 0
        linked: dict[int, set[int]] = {variable: set() for variable in range(len(levels))}
        for scope in scopes:
            for variable in scope:
                linked[variable].update(scope)
        waiting = set(range(len(scopes)))
        while linked:
            # The smallest product first.
            cells, variable = min(
                (math.prod(levels[v] for v in others), own) for own, others in linked.items()
            )
            scope = tuple(sorted(linked.pop(variable)))
            rest = tuple(other for other in scope if other != variable)
            for other in rest:
                linked[other] = linked[other].union(rest) - {variable}
            inputs = tuple(sorted(each for each in waiting if variable in self._scopes[each]))
            waiting = waiting.difference(inputs) | {len(self._scopes)}
            self._scopes.append(rest)
            self._steps.append(_Step(inputs, scope, scope.index(variable)))
            self.cells += cells * len(inputs)
        self._results = sorted(waiting)

    def log_sum(self, factors: Sequence[Floats]) -> Floats:
        return self._forward(factors)[0]

    def with_marginals(self, factors: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
        """`log_sum`, and the share of it that each cell of each factor has."""
        total, weights = self._forward(factors)
        shares = dict.fromkeys(self._results, np.ones_like(total))
        for number, step in reversed(list(enumerate(self._steps))):
            result, own = len(factors) + number, weights[number]
            joint = own / own.sum(step.axis, keepdims=True).clip(min=1e-300)
            joint = joint * np.expand_dims(shares.pop(result), step.axis)
            for each in step.inputs:
                others = (n for n, v in enumerate(step.scope) if v not in self._scopes[each])
                shares[each] = joint.sum(tuple(others))
        return total, [shares[each] for each in range(len(factors))]

    def _forward(self, factors: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
        logs, weights = list(factors), []
        for step in self._steps:
            first, *others = (self._spread(logs[n], n, step.scope) for n in step.inputs)
            product = sum(others, first)
            top = product.max(step.axis, keepdims=True).clip(min=-1e300)
            weights.append(np.exp(product - top))
            with np.errstate(divide="ignore"):
                logs.append(np.log(weights[-1].sum(step.axis)) + top.squeeze(step.axis))
        first, *others = (logs[number] for number in self._results)
        return sum(others, first), weights

    def _spread(self, logs: Floats, number: int, scope: Scope) -> Floats:
        shape = (self._levels[v] if v in self._scopes[number] else 1 for v in scope)
        return logs.reshape(*shape, *logs.shape[-2:])


_elimination = lru_cache(1024)(Elimination)


@dataclass(frozen=True, eq=False)
class GapBatch:
    """Rows that are summed at once. Where rare clusters are joined, each row needs only a part."""

    cluster: Cluster
    rows: Ints
    active: Bools
    """The cluster's nodes × the rows."""


@dataclass(frozen=True, eq=False)
class Gaps:
    """The sums to do. The rows in `skipped` have one that cannot be done."""

    batches: list[GapBatch]
    covered: Bools
    """Nodes × rows: whether the node's table is part of a sum."""
    skipped: dict[str, Bools]

    @property
    def summed(self) -> Bools:
        return np.asarray(self.covered.any(axis=0))

    def flags(self, has_intervals: bool) -> dict[str, Bools]:
        return self.skipped | ({SUMMED: self.summed} if has_intervals and self.batches else {})

    def approximation(self, has_intervals: bool) -> str:
        if self.skipped:
            return ROUGH_PROBABILITIES
        # With no rows, the label stands for any that might come.
        return ROUGH_WIDTHS if has_intervals and (self.batches or not self.covered.size) else ""


class GapSums:
    """The first `targets` columns are targets, whose every state is tried.

    With none, the class is an axis of the tables that hold it. `tables` has one for each node.
    Without them, gaps are only found.
    """

    def __init__(
        self,
        nodes: Sequence[Node],
        tables: Sequence[CountTable] | None,
        levels: Sequence[int],
        targets: int = 0,
    ) -> None:
        self._nodes, self._levels, self._targets = nodes, levels, targets
        self._tables = tables or ()
        self._classes = max((table.classes for table in self._tables), default=1)
        self._finder = ClusterFinder(nodes)

    def find(self, codes: Ints, job: Job = UNWATCHED) -> Gaps:
        """`codes` is columns × rows, with any known value for a target."""
        size = codes.shape[1]
        gaps = Gaps([], np.zeros((len(self._nodes), size), bool), {})
        for whole in self._joined(self._finder.find(codes == MISSING, job), size):
            job.check()
            cluster, rows = whole.cluster, whole.rows
            if self._tables and (step := _MOST_CELLS // self._cells(cluster)):
                parts = (slice(start, start + step) for start in range(0, len(rows), step))
                gaps.batches.extend(GapBatch(cluster, rows[p], whole.active[:, p]) for p in parts)
                gaps.covered[np.array(cluster.nodes)[:, None], rows] |= whole.active
            else:
                note = TOO_MANY if self._tables else NO_TABLES
                gaps.skipped.setdefault(note, np.zeros(size, bool))[rows] = True
        return gaps

    def _joined(self, clusters: dict[Cluster, Ints], size: int) -> Iterator[GapBatch]:
        """With many gaps most rows have a cluster of their own, and one wide sum is quicker."""
        if rare := [cluster for cluster, rows in clusters.items() if len(rows) < _RARE_ROWS]:
            union = Cluster(
                tuple(sorted({column for cluster in rare for column in cluster.hidden})),
                tuple(sorted({number for cluster in rare for number in cluster.nodes})),
            )
            cells, active = self._cells(union), np.zeros((len(self._nodes), size), bool)
            for cluster in rare if cells <= _MOST_CELLS else ():
                if cells * len(clusters[cluster]) < _CELLS_PER_CALL * len(cluster.nodes):
                    active[np.array(cluster.nodes)[:, None], clusters.pop(cluster)] = True
            if len(rows := np.flatnonzero(active.any(axis=0))):
                yield GapBatch(union, rows, active[np.array(union.nodes)[:, None], rows])
        for cluster, rows in clusters.items():
            yield GapBatch(cluster, rows, np.ones((len(cluster.nodes), len(rows)), bool))

    def targets_of(self, cluster: Cluster) -> tuple[int, ...]:
        columns = {column for number in cluster.nodes for column in self._nodes[number].columns}
        return tuple(sorted(column for column in columns if column < self._targets))

    def log_sums(self, batch: GapBatch, codes: Ints, additions: Additions) -> Floats:
        """The batch's rows × classes, or × joint states of `targets_of` its cluster."""
        _, factors = self._factors(batch, codes, additions)
        return self._plan(batch.cluster).log_sum(factors).T.reshape(len(batch.rows), -1)

    def with_variances(self, batch: GapBatch, codes: Ints) -> tuple[Floats, Floats]:
        """For one class: `log_sums` under the Perks prior, and their variances by the delta method.

        Two classes' variances add up to at least that of their difference.
        """
        cluster, (counts, factors) = batch.cluster, self._factors(batch, codes, Additions("perks"))
        total, shares = self._plan(cluster).with_marginals(factors)
        variances = np.zeros_like(total)
        for number, share, own, on in zip(cluster.nodes, shares, counts, batch.active, strict=True):
            scale = on * self._nodes[number].weight ** 2
            variances += scale * self._variance(cluster, number, share, own)
        return total.T, variances.T

    def _variance(self, cluster: Cluster, number: int, share: Floats, counts: _Counts) -> Floats:
        """What one table adds. Each of its rows is a multinomial of its own."""
        node, (hit, total, levels) = self._nodes[number], counts
        if not node.holds_target:
            # A table that all classes share matters only as far as they lean on different cells.
            share = math.sqrt(2) * (share - share.mean(axis=-2, keepdims=True))
        hidden = self._hidden_in(cluster, node)
        axes = tuple(range(len(hidden)))
        variance: Floats = (share**2 / (hit + 1 / levels)).sum(axes)
        if node.is_class:
            return variance  # Its totals are the same for every class, and cancel.
        if node.columns[-1] in hidden:
            own = hidden.index(node.columns[-1])
            share, total = share.sum(own, keepdims=True), total.take([0], own)
        return np.asarray(variance - (share**2 / (total + 1)).sum(axes))

    def _hidden_in(self, cluster: Cluster, node: Node) -> list[int]:
        return [column for column in cluster.hidden if column in node.columns]

    def _plan(self, cluster: Cluster) -> Elimination:
        scopes = tuple(
            tuple(map(cluster.hidden.index, self._hidden_in(cluster, self._nodes[number])))
            for number in cluster.nodes
        )
        return _elimination(scopes, self._shape(cluster.hidden))

    def _shape(self, columns: Sequence[int]) -> tuple[int, ...]:
        return tuple(self._levels[column] for column in columns)

    def _cells(self, cluster: Cluster) -> int:
        """The numbers that one row needs at once."""
        widest = max(
            len(node.columns) * math.prod(self._shape(self._hidden_in(cluster, node)))
            for node in map(self._nodes.__getitem__, cluster.nodes)
        )
        each = max(self._plan(cluster).cells * self._classes, widest, len(self._levels))
        return each * math.prod(self._shape(self.targets_of(cluster)))

    def _factors(
        self, batch: GapBatch, codes: Ints, additions: Additions
    ) -> tuple[list[_Counts], list[Floats]]:
        cluster, targets = batch.cluster, list(self.targets_of(batch.cluster))
        states = _states(self._shape(targets))
        cases = np.repeat(codes[:, batch.rows], states.shape[1], axis=1)
        cases[targets] = np.tile(states, len(batch.rows))
        counts = [self._counts(cluster, number, cases) for number in cluster.nodes]
        factors = [log_factor(*each, additions) for each in counts]
        for place, node in enumerate(map(self._nodes.__getitem__, cluster.nodes)):
            if node.weight != 1:
                factors[place] = self._weighted(cluster, node, counts[place], additions, cases)
        if not batch.active.all():
            active = np.repeat(batch.active, states.shape[1], axis=1)
            for number, logs, on in zip(cluster.nodes, factors, active, strict=True):
                self._confine(cluster, self._nodes[number], logs, on, cases)
        return counts, factors

    def _weighted(
        self, cluster: Cluster, node: Node, counts: _Counts, additions: Additions, cases: Ints
    ) -> Floats:
        """A weight scales only what the class adds to a table, which still sums to 1."""
        hit, total, levels = counts
        smooth = Additions("perks")
        base: Floats | float = 0.0
        if not node.is_class:
            hits, totals = (each.sum(axis=-2, keepdims=True) for each in (hit, total))
            base = (1 - node.weight) * log_factor(hits, totals, levels, smooth)

        def logs(additions: Additions) -> Floats:
            own = log_factor(*counts, additions) if node.weight else np.zeros_like(hit)
            return base + node.weight * own

        if node.is_class:
            return np.asarray(
                logs(additions) - scipy.special.logsumexp(logs(smooth), -2, keepdims=True)
            )
        if (own := node.columns[-1]) not in cluster.hidden:
            return logs(additions)
        whole = scipy.special.logsumexp(
            logs(smooth), self._hidden_in(cluster, node).index(own), keepdims=True
        )
        return np.asarray(logs(additions) - whole * (cases[own] == MISSING))

    def _confine(self, cluster: Cluster, node: Node, logs: Floats, on: Bools, cases: Ints) -> None:
        """A table that a case does not need is 1, and a column that it does not sum is fixed."""
        logs[..., ~on] = 0
        if not node.is_class and (own := node.columns[-1]) in cluster.hidden:
            by_level = np.moveaxis(logs, self._hidden_in(cluster, node).index(own), -2)
            fixed = ~on | (cases[own] != MISSING)
            others = np.arange(self._levels[own])[:, None] != cases[own].clip(min=0)
            by_level[..., fixed & others] = -np.inf

    def _counts(self, cluster: Cluster, number: int, cases: Ints) -> _Counts:
        node, table = self._nodes[number], self._tables[number]
        hidden = self._hidden_in(cluster, node)
        shape = self._shape(hidden)
        values = np.repeat(cases[list(node.columns)].T[None], math.prod(shape), axis=0)
        for column, levels in zip(hidden, _states(shape), strict=True):
            values[:, :, node.columns.index(column)] = levels[:, None]
        flat = values.reshape(-1, len(node.columns))

        def looked_up() -> Floats:
            found = table.lookup(flat).reshape(*shape, cases.shape[1], table.classes)
            return np.ascontiguousarray(found.swapaxes(-1, -2), np.float64)

        hit = looked_up()
        if node.is_class:
            return hit, hit.sum(axis=-2, keepdims=True), table.classes
        flat[:, -1] = MISSING
        return hit, looked_up(), self._levels[node.columns[-1]]


def _states(shape: tuple[int, ...]) -> Ints:
    return np.indices(shape, np.int32).reshape(len(shape), math.prod(shape))


def log_factor(hit: Array, total: Array, levels: int, additions: Additions) -> Floats:
    """0/0 is 0."""
    to_hit, to_total = additions.of(np.array([levels]))
    with np.errstate(divide="ignore"):
        return np.asarray(np.log((hit + to_hit) / (total + to_total).clip(min=1e-300)))
