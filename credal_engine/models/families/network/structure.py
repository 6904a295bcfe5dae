"""The graph that the options ask for."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.families.network.discretiser import Discretiser
from credal_engine.models.families.network.family import GraphOptions, NetworkOptions
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Arc, Dag
from credal_engine.models.graphs.scores import data_on
from credal_engine.models.graphs.search import search_graph
from credal_engine.models.graphs.spanning import augmented_graph, naive_graph, tan_graph


def given_graph(data: Rows, options: NetworkOptions, job: Job) -> Dag | None:
    """Give the graph to fit by conditional likelihood, or None if that fit is to learn its own."""
    structure, target = options.graph.structure, data.target.name
    if structure == "augmented":
        return None
    columns = [each.name for each in data.variables if not each.source]
    if structure == "naive":
        graph = Dag((target, name) for name in columns)
    elif isinstance(structure, Dag):
        graph = structure.over([*columns, target])
    else:
        # These are learned from counts. Every number gets ranges, since its curve needs none.
        counting = replace(options.counting, feature_weights="learned")
        discretiser = Discretiser.fit(data, data.labels, counting, job, data.weights)
        coded = discretiser.coded(data, data.labels, data.target, data.weights)
        counted = [name for name in coded.names if name not in discretiser.sources]
        learned = graph_for(data_on(coded, counted), options.graph, job)
        uncounted = ((target, name) for name in columns if name not in counted)
        graph = Dag([*learned.arcs, *uncounted], counted)
    used = graph.markov_blanket(target) if target in graph.nodes else ()
    parts = ((target, each.name) for each in _parts_of(data.variables, used))
    return Dag([*graph.arcs, *parts], graph.nodes)


def _parts_of(features: Sequence[Variable], columns: Collection[str]) -> list[Variable]:
    """List the further features that read only these columns."""
    return [v for v in features if v.source in columns and (v.partner or v.source) in columns]


def graph_with_parts(
    data: CodedData, features: Sequence[Variable], options: GraphOptions, job: Job
) -> Dag:
    """The graph is among the columns' leading features. The others are children of the class.

    A given graph leaves out those of a column that it leaves out.
    """
    parts = [each for each in features if each.source and each.name in data.names]
    if not (sources := {each.name for each in parts}):
        return graph_for(data, options, job)
    graph = graph_for(data_on(data, [n for n in data.names if n not in sources]), options, job)
    if isinstance(given := options.structure, Dag):
        used = given.markov_blanket(data.target) if data.target in given.nodes else ()
        parts = _parts_of(parts, used)
    return Dag([*graph.arcs, *((data.target, part.name) for part in parts)], data.names)


def graph_for(data: CodedData, options: GraphOptions, job: Job = UNWATCHED) -> Dag:
    """Arcs to features that were dropped as constant are left out."""
    structure = options.structure
    if isinstance(structure, Dag):
        return structure.over(data.names)
    if structure == "search":
        return search_graph(
            data,
            score=options.score,
            sample_size=options.sample_size,
            max_parents=options.max_parents,
            require=_among(options.require, data),
            forbid=_among(options.forbid, data),
            job=job,
        )
    if structure == "naive":
        return naive_graph(data)
    return tan_graph(data, job) if structure == "tan" else augmented_graph(data, job)


def _among(arcs: Iterable[Arc], data: CodedData) -> list[Arc]:
    return [arc for arc in arcs if arc[0] in data.names and arc[1] in data.names]
