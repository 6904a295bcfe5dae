"""Each edit of a drawing, as changes to the settings. One that cannot be made raises."""

from collections.abc import Collection, Iterable
from typing import Any

from credal_engine.models.graphs.dag import Arc, Dag
from credal_gui.panels.network.drawing import Drawing

Changes = dict[str, Any]


def add_arc(drawing: Drawing, arc: Arc) -> Changes:
    return _redrawn(drawing, drawing.dag.with_arc(*arc))


def reverse_arc(drawing: Drawing, arc: Arc) -> Changes:
    return _redrawn(drawing, drawing.dag.with_reversed(*arc))


def delete_arcs(drawing: Drawing, arcs: Collection[Arc]) -> Changes:
    """Deleting an arc that is only required or forbidden lifts that."""
    gone = set(arcs)
    lifted = _constraints(
        drawing, drawing.required - gone, drawing.forbidden - (gone - drawing.real_arcs)
    )
    return _redrawn(drawing, Dag(drawing.real_arcs - gone, drawing.dag.nodes)) | lifted


def require_arcs(drawing: Drawing, arcs: Collection[Arc]) -> Changes:
    required = Dag(drawing.required, drawing.dag.nodes)
    for arc in arcs:
        required = required.with_arc(*arc)
    return _constraints(drawing, required.arcs, drawing.forbidden - set(arcs))


def forbid_arcs(drawing: Drawing, arcs: Collection[Arc]) -> Changes:
    return _constraints(drawing, drawing.required - set(arcs), drawing.forbidden | set(arcs))


def free_arcs(drawing: Drawing, arcs: Collection[Arc]) -> Changes:
    return _constraints(drawing, drawing.required - set(arcs), drawing.forbidden - set(arcs))


def _redrawn(drawing: Drawing, dag: Dag) -> Changes:
    """A hand edit overrules any constraint that it goes against."""
    if dag == drawing.dag:
        return {}
    added, removed = set(dag.arcs) - drawing.real_arcs, drawing.real_arcs - set(dag.arcs)
    lifted = _constraints(drawing, drawing.required - removed, drawing.forbidden - added)
    return {"structure": dag, **lifted}


def _constraints(drawing: Drawing, required: Iterable[Arc], forbidden: Iterable[Arc]) -> Changes:
    lists = {"require": (required, drawing.required), "forbid": (forbidden, drawing.forbidden)}
    return {name: tuple(sorted(new)) for name, (new, old) in lists.items() if set(new) != old}
