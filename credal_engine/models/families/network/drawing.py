"""What a counting network shows of its graph: a table for each node, and the arcs' strengths."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from credal_engine.core.arrays import Array, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows
from credal_engine.data.text import counted
from credal_engine.models.families.network.discretiser import Discretiser
from credal_engine.models.families.network.estimators import Estimator, estimator_of
from credal_engine.models.families.network.family import NetworkOptions
from credal_engine.models.graphs.bif import Levels, table_shapes
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.drawing import Drawing, Item, NodeTable
from credal_engine.models.graphs.files import naming_file, write_graph
from credal_engine.models.graphs.scores import arc_strengths, data_on
from credal_engine.models.options.setting import Values

_MOST_CELLS_LISTED = 3000


@dataclass(frozen=True)
class CountedDrawing(Drawing):
    """Tables are counted on the `coded` training rows, which an opened model comes without."""

    coded: CodedData | None = None
    levels: Levels = field(default_factory=dict)

    strength_meaning: ClassVar[str] = (
        "how much the first column tells of the second, beyond what its other arcs tell"
    )
    formula_meaning: ClassVar[str] = (
        "The model multiplies one probability for each column. P(A | B) is the share of A among "
        "the rows with B, and a small raised number is how much it counts."
    )

    @classmethod
    def of(
        cls,
        dag: Dag,
        data: Rows | None,
        discretiser: Discretiser | None,
        job: Job = UNWATCHED,
        weights: Mapping[str, float] | None = None,
    ) -> Self:
        """Draw a graph on these rows. Without a discretiser, its nodes are all targets."""
        if data is None:
            return cls(dag, weights=weights or {})
        coded, levels = _coded(data, discretiser)
        strengths: dict[Item, float] = {}
        for place, node in enumerate(dag.nodes):
            job.report(place / len(dag.nodes))
            strengths.update(arc_strengths(coded, node, dag.parents(node)).items())
        return cls(dag, strengths, weights or {}, coded=coded, levels=levels)

    def detail(self, item: Item, settings: Values) -> NodeTable | None:
        """Give a node's table or, for an arc, the table that it feeds."""
        if self.coded is None or (node := _child(item)) in self.unused:
            return None
        *parents, own = self._family(node)
        if node not in self._counts:
            seen, counts = count_node(self.coded, own, parents)
            names = [self.levels[parent] for parent in parents]
            given = [" · ".join(n[c] for n, c in zip(names, codes, strict=True)) for codes in seen]
            self._counts[node] = given, counts
        (given, counts), (estimator, caution) = self._counts[node], table_estimator(settings)
        prior = estimator.prior
        shares = "plain shares" if prior == "haldane" else f"smoothed shares ({prior.title()})"
        note = f"Estimates: {shares}. {estimator.interval_text(caution)}"
        if counts.size < self._cells(node):
            note += f" Only the {len(given):,} commonest combinations of the parents are listed."
        figures = estimator.cell_estimates(counts), estimator.cell_intervals(counts, caution)
        return NodeTable(given, self.levels[own], counts, *figures, note)

    def title(self, item: Item) -> str:
        if (node := _child(item)) in self.unused:
            return node
        parents = ", ".join([*self.used.parents(node), *["features"] * self.only_targets])
        return f"P({node} | {parents})" if parents else f"P({node})"

    def formula(self) -> list[tuple[str, str, bool]]:
        dag, weights = self.used, self.weights
        matters = {
            node: not self.targets.isdisjoint((node, *dag.parents(node))) and weights.get(node) != 0
            for node in dag.order()
        }
        whole = "targets | features" if self.only_targets else "row"
        lines = [("Score of a class =" if weights else f"P({whole}) =", "", True)]
        for node in sorted(matters, key=lambda node: not matters[node]):
            power = f"{weights[node]:.2f}" if node in weights else ""
            lines.append(("× " * (len(lines) > 1) + self.title(node), power, matters[node]))
        return lines

    def excess(self, node: str) -> str:
        if self.coded is None or node in self.unused or self._cells(node) <= self.coded.cases:
            return ""
        cells = self._cells(node)
        size = counted(cells, "cell") if cells < 10**12 else "over a trillion cells"
        return f"{size} for {counted(self.coded.cases, 'row')}"

    @cached_property
    def _counts(self) -> dict[str, tuple[list[str], Array]]:
        return {}

    def _family(self, node: str) -> list[str]:
        return [self.features.get(each, each) for each in (*self.used.parents(node), node)]

    def _cells(self, node: str) -> int:
        return math.prod(len(self.levels[name]) for name in self._family(node))


def count_node(data: CodedData, node: str, parents: Sequence[str]) -> tuple[Ints, Array]:
    """Give combinations of the parents' levels, and their counts of the node's levels.

    Of a very large table, only the commonest combinations are given.
    """
    *shape, levels = (data.levels[data.names.index(name)] for name in (*parents, node))
    possible = math.prod(shape)
    if not parents or possible * levels <= _MOST_CELLS_LISTED:
        every = np.indices(shape).reshape(len(shape), possible).T
        table = _all_counts(data, node, parents)
        empty_last = np.argsort(~table.any(axis=1), kind="stable")
        return every[empty_last], table[empty_last]
    family = data_on(data, (*parents, node))
    seen, group = np.unique(family.codes[:-1].T, axis=0, return_inverse=True)
    sizes = np.bincount(group.ravel(), family.weights)
    kept = np.argsort(-sizes, kind="stable")[: max(_MOST_CELLS_LISTED // levels, 1)]
    places = np.full(len(sizes), len(kept))
    places[kept] = np.arange(len(kept))
    cells = places[group.ravel()] * levels + family.codes[-1]
    table = np.bincount(cells, family.weights, (len(kept) + 1) * levels).reshape(-1, levels)[:-1]
    return seen[kept], table


def table_estimator(settings: Values) -> tuple[Estimator, float]:
    """Give what estimates a node's table, and its caution. Any family's targets have tables."""
    options = NetworkOptions.of(settings).counting
    if options.estimator == "conditional":
        options = replace(options, estimator="likelihood")
    return estimator_of(options), options.alpha if options.estimator == "likelihood" else options.s


def write_with_tables(data: Rows, settings: Values, dag: Dag, path: Path, job: Job) -> None:
    """Write any graph on these rows' variables as BIF or XMLBIF, with tables counted on them."""
    discretiser, (estimator, _), tables = None, table_estimator(settings), {}
    if set(dag.nodes) != {target.name for target in data.targets}:
        counting = NetworkOptions.of(settings).counting
        if counting.estimator == "conditional":  # It uses every number, so each must get ranges.
            counting = replace(counting, feature_weights="learned")
        own = data.over_seen_classes()[0] if len(data.targets) == 1 else data
        discretiser = Discretiser.fit(own, own.all_labels[0], counting, job, own.weights)
    coded, levels = _coded(data, discretiser)
    dag = dag.over(levels.keys() & dag.nodes)
    with naming_file(path):
        table_shapes(dag, levels)
    for node in dag.nodes:
        job.check()
        table = estimator.cell_estimates(_all_counts(coded, node, dag.parents(node)))
        # The formats have no way to say that plain frequencies leave an empty row undefined.
        tables[node] = np.nan_to_num(table, nan=1 / table.shape[1])
    write_graph(dag, path, levels, tables)


def _coded(data: Rows, discretiser: Discretiser | None) -> tuple[CodedData, Levels]:
    data = data.over_seen_classes()[0] if len(data.targets) == 1 else data
    variables, codes = [*data.targets], [*data.all_labels]
    if discretiser:
        variables, codes = [*variables, *discretiser.variables], [*codes, discretiser.codes(data)]
    levels = {variable.name: variable.levels for variable in variables}
    sizes = tuple(map(len, levels.values()))
    return CodedData(tuple(levels), sizes, np.vstack(codes, dtype=np.int32), data.weights), levels


def _all_counts(data: CodedData, node: str, parents: Sequence[str]) -> Array:
    """Count a node's levels for every combination of its parents, the last varying fastest."""
    family = data_on(data, (*parents, node))
    cells = np.ravel_multi_index(tuple(family.codes), family.levels)
    counts = np.bincount(cells, family.weights, math.prod(family.levels))
    return counts.reshape(-1, family.levels[-1])


def _child(item: Item) -> str:
    return item if isinstance(item, str) else item[1]
