"""Nodes' tables: their counts, estimates and intervals, for showing and for export."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from credal_engine.core.arrays import Array, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.io.writing import check_suffix
from credal_engine.models.families.network.estimators import Estimator, estimator_of
from credal_engine.models.families.network.family import NetworkOptions
from credal_engine.models.families.network.network_data import NetworkData
from credal_engine.models.graphs.bif import table_shapes
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.files import SUFFIXES_WITH_TABLES, naming_file, write_graph
from credal_engine.models.graphs.scores import data_on

if TYPE_CHECKING:
    from credal_engine.models.settings.values import Settings

THIN_COUNT = 5
"""A cell with fewer rows than this is thin."""

_MOST_CELLS_LISTED = 3000


@dataclass(frozen=True, eq=False)
class NodeTable:
    """`configurations` is rows × parents of level codes, and `counts` is rows × the node's levels.

    Of a very large table it holds only the commonest of the `possible` configurations.
    """

    node: str
    parents: tuple[str, ...]
    configurations: Ints
    counts: Array
    possible: int


def count_node(data: CodedData, node: str, parents: Sequence[str]) -> NodeTable:
    *shape, levels = (data.levels[data.names.index(name)] for name in (*parents, node))
    possible = math.prod(shape)
    if not parents or possible * levels <= _MOST_CELLS_LISTED:
        every = np.indices(shape).reshape(len(shape), possible).T
        table = all_counts(data, node, parents)
        empty_last = np.argsort(~table.any(axis=1), kind="stable")
        return NodeTable(node, tuple(parents), every[empty_last], table[empty_last], possible)
    family = data_on(data, (*parents, node))
    seen, group = np.unique(family.codes[:-1].T, axis=0, return_inverse=True)
    sizes = np.bincount(group.ravel(), family.weights)
    kept = np.argsort(-sizes, kind="stable")[: max(_MOST_CELLS_LISTED // levels, 1)]
    places = np.full(len(sizes), len(kept))
    places[kept] = np.arange(len(kept))
    cells = places[group.ravel()] * levels + family.codes[-1]
    table = np.bincount(cells, family.weights, (len(kept) + 1) * levels).reshape(-1, levels)[:-1]
    return NodeTable(node, tuple(parents), seen[kept], table, possible)


def all_counts(data: CodedData, node: str, parents: Sequence[str]) -> Array:
    """A row for every configuration of the parents, with the last one varying fastest."""
    family = data_on(data, (*parents, node))
    cells = np.ravel_multi_index(tuple(family.codes), family.levels)
    return np.bincount(cells, family.weights, math.prod(family.levels)).reshape(
        -1, family.levels[-1]
    )


def table_estimator(settings: "Settings") -> tuple[Estimator, float]:
    """What estimates a node's table, and its caution. Any family's targets can have a graph."""
    options = NetworkOptions.of(settings).counting
    return estimator_of(options), options.alpha if options.estimator == "likelihood" else options.s


def export_network(
    dataset: Dataset, settings: "Settings", dag: Dag, path: str | Path, job: Job = UNWATCHED
) -> None:
    """Write a graph file. BIF and XMLBIF get the model's variables and their precise tables."""
    if check_suffix(path) not in SUFFIXES_WITH_TABLES:
        write_graph(dag, path)
        return
    data = NetworkData.of(dataset, settings, job.part(0, 0.5))
    used = dag.over(data.levels)
    with naming_file(Path(path)):
        table_shapes(used, data.levels)
    tables, (estimator, _) = {}, table_estimator(settings)
    for node in used.nodes:
        job.check()
        table = estimator.cell_estimates(all_counts(data.coded, node, used.parents(node)))
        # The formats have no way to say that plain frequencies leave an empty row undefined.
        tables[node] = np.nan_to_num(table, nan=1 / table.shape[1])
    write_graph(used, path, data.levels, tables)
