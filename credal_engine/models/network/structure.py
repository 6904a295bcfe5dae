"""The graph that the settings ask for."""

from collections.abc import Iterable

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.graphs.coded import CodedData
from credal_engine.graphs.dag import Arc, Dag
from credal_engine.graphs.search import search_graph
from credal_engine.graphs.spanning import augmented_graph, naive_graph, tan_graph
from credal_engine.settings.values import Settings


def graph_for(data: CodedData, settings: Settings, job: Job = UNWATCHED) -> Dag:
    """Arcs to features that were dropped as constant are left out."""
    structure = settings["structure"]
    if isinstance(structure, Dag):
        return structure.over(data.names)
    if structure == "search":
        return search_graph(
            data,
            score=settings["score"],
            sample_size=settings["sample_size"],
            max_parents=settings["max_parents"],
            require=_among(settings["require"], data),
            forbid=_among(settings["forbid"], data),
            job=job,
        )
    if structure == "naive":
        return naive_graph(data)
    return tan_graph(data, job) if structure == "tan" else augmented_graph(data, job)


def check_names(settings: Settings, columns: Iterable[str]) -> None:
    """Refuse settings that speak of a column which the model does not have."""
    known = set(columns)
    for setting in settings.in_force():
        value = settings[setting.name]
        if setting.name == "target_graph":
            continue
        if isinstance(value, Dag) or setting.kind == "arcs":
            arcs = value.arcs if isinstance(value, Dag) else value
            named = {node for arc in arcs for node in arc}
        else:
            named = set(value) if setting.kind == "columns" and value != "all" else set()
        if unknown := sorted(named - known):
            raise InputError(
                f"{setting.label.lower()}: {unknown[0]!r} is neither a feature nor the target"
            )


def _among(arcs: Iterable[Arc], data: CodedData) -> list[Arc]:
    return [arc for arc in arcs if arc[0] in data.names and arc[1] in data.names]
