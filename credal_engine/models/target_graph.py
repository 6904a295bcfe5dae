"""The graph among the targets."""

from collections.abc import Sequence

import numpy as np

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.search import search_graph
from credal_engine.models.joint import Group, check_states

_MAX_LEARNED_PARENTS = 2


def target_graph_for(data: Rows, wanted: str | Dag, job: Job = UNWATCHED) -> Dag:
    """A learned graph is the best by BIC on the labels alone."""
    targets = data.targets
    names = tuple(target.name for target in targets)
    if len(targets) == 1 or wanted == "independent":
        return Dag(nodes=names)
    if isinstance(wanted, str):
        levels = tuple(len(target.levels) for target in targets)
        coded = CodedData(names, levels, np.array(data.all_labels, dtype=np.int32), data.weights)
        graph = search_graph(coded, max_parents=_MAX_LEARNED_PARENTS, job=job)
    elif unknown := sorted({node for arc in wanted.arcs for node in arc} - set(names)):
        raise InputError(f"the graph among the targets names {unknown[0]!r}, which is no target")
    else:
        graph = wanted.over(names)
    checked_groups(targets, graph)
    return graph


def checked_groups(targets: Sequence[Variable], graph: Dag) -> tuple[Group, ...]:
    """The targets that arcs connect, in either direction. A group too large is refused."""
    groups: dict[str, Group] = {target.name: (k,) for k, target in enumerate(targets)}
    for parent, child in graph.arcs:
        merged = tuple(sorted({*groups[parent], *groups[child]}))
        groups.update((targets[member].name, merged) for member in merged)
    distinct = tuple(sorted(set(groups.values())))
    for group in distinct:
        check_states([targets[member] for member in group])
    return distinct
