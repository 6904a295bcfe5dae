"""The tables that hold no target. Only a row with gaps needs them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from credal_engine.core.arrays import Array
from credal_engine.core.job import Job
from credal_engine.models.families.network.blanket import Scope, pack, unpack
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.stored import Stored, folders, nested

_FOLDER = "outer"


def outer_scopes(graph: Dag, names: Sequence[str], targets: Sequence[str]) -> list[Scope]:
    """Each one's columns, as positions in `names`, with its own node last."""
    position = {name: column for column, name in enumerate(names)}
    families = ((*graph.parents(name), name) for name in names)
    return [tuple(position[n] for n in each) for each in families if set(each).isdisjoint(targets)]


def count_outer(data: CodedData, scopes: Sequence[Scope], job: Job) -> list[CountTable]:
    """Count tables end in a class; here a column of zeros stands in for it."""
    if not scopes:
        return []
    codes = np.vstack([data.codes[:-1], np.zeros_like(data.codes[-1])])
    classless = replace(data, levels=(*data.levels[:-1], 1), codes=codes)
    tables = []
    for scope in scopes:
        job.check()
        tables.append(CountTable.count(classless, scope))
    return tables


def store_outer(
    facts: dict[str, Any], arrays: dict[str, Array], tables: Sequence[CountTable] | None
) -> Stored:
    packed = nested(_FOLDER, pack(tables)) if tables else {}
    return Stored({**facts, "sums_gaps": tables is not None}, arrays | packed)


def restore_outer(
    stored: Stored, scopes: Sequence[Scope], levels: Sequence[int]
) -> list[CountTable] | None:
    """None for a model that lacks these tables."""
    if not stored.facts["sums_gaps"]:
        return None
    return unpack(folders(stored.arrays)[_FOLDER], scopes, levels, 1) if scopes else []
