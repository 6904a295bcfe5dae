"""Nodes' tables: their counts, estimates and intervals, for showing and for export."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import xlogy

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.graphs.coded import CodedData
from credal_engine.graphs.dag import Dag
from credal_engine.graphs.files import SUFFIXES_WITH_TABLES, check_suffix, naming_file, write_graph
from credal_engine.graphs.formats.network import table_shapes
from credal_engine.graphs.scores import data_on
from credal_engine.models.network.network_data import NetworkData
from credal_engine.models.network.weights import precise_prior, pseudo_count
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset

THIN_COUNT = 5
"""A cell with fewer rows than this is thin."""

_MOST_CELLS_LISTED = 3000
_HALVINGS = 50


@dataclass(frozen=True, eq=False)
class NodeTable:
    """`configurations` is rows × parents of level codes, and `counts` is rows × the node's levels.

    Of a very large table it holds only the commonest of the `possible` configurations.
    """

    node: str
    parents: tuple[str, ...]
    configurations: Ints
    counts: Ints
    possible: int


def count_node(data: CodedData, node: str, parents: Sequence[str]) -> NodeTable:
    *shape, levels = (data.levels[data.names.index(name)] for name in (*parents, node))
    possible = math.prod(shape)
    if not parents or possible * levels <= _MOST_CELLS_LISTED:
        every = np.indices(shape).reshape(len(shape), possible).T
        table = all_counts(data, node, parents)
        empty_last = np.argsort(~table.any(axis=1), kind="stable")
        return NodeTable(node, tuple(parents), every[empty_last], table[empty_last], possible)
    codes = data_on(data, (*parents, node)).codes
    seen, group, sizes = np.unique(codes[:-1].T, axis=0, return_inverse=True, return_counts=True)
    kept = np.argsort(-sizes, kind="stable")[: max(_MOST_CELLS_LISTED // levels, 1)]
    counts = [np.bincount(codes[-1, group.ravel() == each], minlength=levels) for each in kept]
    table = np.array(counts, dtype=np.int64).reshape(-1, levels)
    return NodeTable(node, tuple(parents), seen[kept], table, possible)


def all_counts(data: CodedData, node: str, parents: Sequence[str]) -> Ints:
    """A row for every configuration of the parents, with the last one varying fastest."""
    family = data_on(data, (*parents, node))
    cells = np.ravel_multi_index(tuple(family.codes), family.levels)
    return np.bincount(cells, minlength=math.prod(family.levels)).reshape(-1, family.levels[-1])


def prior_of(settings: Settings) -> str:
    """The prior behind the precise estimate that goes with the estimator."""
    if settings["estimator"] == "likelihood":
        return "perks" if settings["zero_counts"] == "smooth" else "haldane"
    return precise_prior(settings)


def estimates(counts: Ints, settings: Settings) -> Floats:
    """NaN in a row that is empty and has no prior."""
    weights = _with_prior(counts, settings)
    with np.errstate(invalid="ignore"):
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def intervals(counts: Ints, settings: Settings) -> tuple[Floats, Floats] | None:
    """The lowest and highest value of each cell; None under a precise estimator."""
    if settings["estimator"] == "likelihood":
        hits = _with_prior(counts, settings)
        misses = hits.sum(axis=1, keepdims=True) - hits
        alpha = settings["alpha"]
        return _lowest_in_cut(hits, misses, alpha), 1 - _lowest_in_cut(misses, hits, alpha)
    if settings["estimator"] in ("idm", "ncc"):
        s, floor = settings["s"], settings["epsilon"] if settings["estimator"] == "idm" else 0.0
        totals = counts.sum(axis=1, keepdims=True) + s
        return (counts + s * floor) / totals, (counts + s * (1 - floor)) / totals
    return None


def export_network(
    dataset: Dataset, settings: Settings, dag: Dag, path: str | Path, job: Job = UNWATCHED
) -> None:
    """Write a graph file. BIF and XMLBIF get the model's variables and their precise tables."""
    if check_suffix(path) not in SUFFIXES_WITH_TABLES:
        write_graph(dag, path)
        return
    data = NetworkData.of(dataset, settings, job.part(0, 0.5))
    used = dag.over(data.levels)
    with naming_file(Path(path)):
        table_shapes(used, data.levels)
    tables = {}
    for node in used.nodes:
        job.check()
        table = estimates(all_counts(data.coded, node, used.parents(node)), settings)
        # The formats have no way to say that plain frequencies leave an empty row undefined.
        tables[node] = np.nan_to_num(table, nan=1 / table.shape[1])
    write_graph(used, path, data.levels, tables)


def _with_prior(counts: Ints, settings: Settings) -> Floats:
    return counts.astype(np.float64) + pseudo_count(prior_of(settings), counts.shape[1])


def _lowest_in_cut(hits: Floats, misses: Floats, alpha: float) -> Floats:
    """The least p whose binomial likelihood is at least `alpha` times the greatest."""

    def log_likelihood(p: Floats) -> Floats:
        value: Floats = xlogy(hits, p) + xlogy(misses, 1 - p)
        return value

    outside, inside = np.zeros_like(hits), hits / np.maximum(hits + misses, 1e-300)
    level = log_likelihood(inside) + math.log(alpha)
    for _ in range(_HALVINGS):
        middle = (outside + inside) / 2
        within = log_likelihood(middle) >= level
        outside, inside = np.where(within, outside, middle), np.where(within, middle, inside)
    return inside
