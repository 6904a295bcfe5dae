"""How well a graph fits the data, node by node: BIC, AIC and BDeu, in nats. Higher is better.

With gaps, a node scores what it would alone, on all its rows, plus what its parents gain over no
parents *on the rows complete on the family*. So hiding rows earns a parent nothing.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats, Ints, amounts
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import kernel
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Arc

# Far past any table that data could support, and small enough to keep every score finite.
_MOST_CONFIGURATIONS = 1e100
_DENSE_CELLS_PER_ROW = 16


class Scorer:
    """Scores the families of one data set, and counts each only once.

    `score` is "bic", "aic", "bdeu", or "likelihood" for the fit with no charge for its size.
    """

    def __init__(self, data: CodedData, score: str = "bic", sample_size: float = 1.0) -> None:
        per_parameter = {"bic": math.log(max(data.cases, 1)) / 2, "aic": 1.0}
        self._charge = {**per_parameter, "bdeu": 0.0, "likelihood": 0.0}[score]
        codes = np.ascontiguousarray(data.codes, dtype=np.int32)
        self._codes = dict(zip(data.names, codes, strict=True))
        self._levels = {name: max(n, 1) for name, n in zip(data.names, data.levels, strict=True)}
        self._one_group = np.zeros(codes.shape[1], dtype=np.int32)
        self._prior_rows = float(sample_size) if score == "bdeu" else 0.0
        self._weights = data.weights
        self._gains: dict[tuple[str, frozenset[str]], float] = {}

    def gain(self, node: str, parents: Iterable[str]) -> float:
        """How much better the node scores with these parents than with none."""
        ordered = sorted(parents)
        return float(self.gains_with(node, ordered[:-1], ordered[-1:])[0]) if ordered else 0.0

    def gains_with(
        self, node: str, parents: Sequence[str], extras: Sequence[str], job: Job = UNWATCHED
    ) -> Floats:
        """The `gain` of these parents together with each one of `extras`."""
        keys = [(node, frozenset((*parents, extra))) for extra in extras]
        fresh = [(k, extra) for k, extra in zip(keys, extras, strict=True) if k not in self._gains]
        if fresh:
            groups, group_count = self._groups(parents)
            known = math.prod(self._levels[parent] for parent in parents)
            for key, extra in fresh:
                job.check()
                size = float(min(known * self._levels[extra], _MOST_CONFIGURATIONS))
                fit = family_gain(
                    groups,
                    group_count,
                    self._codes[extra],
                    self._levels[extra],
                    self._codes[node],
                    self._levels[node],
                    self._prior_rows,
                    size,
                    amounts(self._weights),
                )
                self._gains[key] = fit - self._charge * (size - 1) * (self._levels[node] - 1)
        return np.array([self._gains[key] for key in keys])

    def _groups(self, parents: Sequence[str]) -> tuple[Ints, int]:
        """Each row's configuration, or `MISSING`, numbered below the count that is returned."""
        groups, count = self._one_group, 1
        for parent in parents:
            codes, levels = self._codes[parent], self._levels[parent]
            gaps = (groups | codes) < 0
            count *= levels
            if count <= len(groups):
                groups = groups * np.int32(levels) + codes
            else:
                seen, places = np.unique(groups * np.int64(levels) + codes, return_inverse=True)
                groups, count = places.astype(np.int32), len(seen)
            groups[gaps] = MISSING
        return groups, count


def arc_strengths(data: CodedData, node: str, parents: Sequence[str]) -> dict[Arc, float]:
    """I(parent; node | the other parents) in nats, on the rows complete on the family."""
    family = data_on(data, (*parents, node))
    scorer, rows = Scorer(family, "likelihood"), family.cases or 1
    together = scorer.gain(node, parents)
    return {
        (parent, node): max(together - scorer.gain(node, set(parents) - {parent}), 0.0) / rows
        for parent in parents
    }


def data_on(data: CodedData, names: Sequence[str]) -> CodedData:
    """These variables, on the rows where none of them is missing."""
    places = [data.names.index(name) for name in names]
    codes = data.codes[places]
    complete = (codes != MISSING).all(axis=0)
    return CodedData(
        tuple(names),
        tuple(data.levels[place] for place in places),
        codes.compress(complete, axis=1),
        None if data.weights is None else data.weights[complete],
    )


@kernel
def family_gain(
    groups: Ints,
    group_count: int,
    parent: Ints,
    parent_levels: int,
    child: Ints,
    levels: int,
    prior_rows: float,
    configurations: float,
    weights: Array,
) -> float:
    """The child's fit given `groups` and `parent`, less its fit alone, on the complete rows.

    The fit is the log likelihood if `prior_rows` is 0, and otherwise BDeu's log marginal one.
    `weights` is as `amounts` gives it.
    """
    size = group_count * parent_levels * levels
    if size <= _DENSE_CELLS_PER_ROW * len(child):
        cells, counts = _count_in_table(groups, parent, parent_levels, child, levels, size, weights)
    else:
        cells, counts = _count_by_sorting(groups, parent, parent_levels, child, levels, weights)
    row_prior = prior_rows / configurations
    margin = np.zeros(levels, weights.dtype)
    gain, total = 0.0, 0
    for at in range(len(cells)):
        margin[cells[at] % levels] += counts[at]
        total += counts[at]
        gain += _term(counts[at], row_prior / levels)
        if at + 1 == len(cells) or cells[at + 1] // levels != cells[at] // levels:
            gain -= _term(total, row_prior)
            total = 0
    for count in margin:
        gain -= _term(count, prior_rows / levels)
    return gain + _term(margin.sum(), prior_rows)


@kernel
def _term(count: float, prior: float) -> float:
    if count == 0:
        return 0.0
    return math.lgamma(count + prior) - math.lgamma(prior) if prior else count * math.log(count)


@kernel
def _count_in_table(
    groups: Ints,
    parent: Ints,
    parent_levels: int,
    child: Ints,
    levels: int,
    size: int,
    weights: Array,
) -> tuple[Ints, Array]:
    table = np.zeros(size, weights.dtype)
    for row in range(len(child)):
        if (groups[row] | parent[row] | child[row]) >= 0:
            # An unsigned index spares the test for a negative one.
            cell = np.uint64((groups[row] * parent_levels + parent[row]) * levels + child[row])
            table[cell] += weights[row] if len(weights) else 1
    cells = np.nonzero(table)[0]
    return cells, table[cells]


@kernel
def _count_by_sorting(
    groups: Ints, parent: Ints, parent_levels: int, child: Ints, levels: int, weights: Array
) -> tuple[Ints, Array]:
    cells, own = np.empty(len(child), np.int64), np.empty_like(weights)
    complete = 0
    for row in range(len(child)):
        if (groups[row] | parent[row] | child[row]) >= 0:
            cells[complete] = (groups[row] * parent_levels + parent[row]) * levels + child[row]
            if len(weights):
                own[complete] = weights[row]
            complete += 1
    if len(weights):
        own = own[np.argsort(cells[:complete])]
    cells[:complete].sort()
    counts = np.zeros(complete, weights.dtype)
    distinct = 0
    for at in range(complete):
        if distinct == 0 or cells[at] != cells[distinct - 1]:
            cells[distinct] = cells[at]
            distinct += 1
        counts[distinct - 1] += own[at] if len(weights) else 1
    return cells[:distinct], counts[:distinct]
