"""Carrying out what the user asks of the canvas, as steps that can be undone."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from credal_engine.analysis.explaining.model_graph import check_among_targets, graph_settings
from credal_engine.core.errors import InputError
from credal_engine.models.graphs.dag import Arc, CycleError, Dag
from credal_engine.models.graphs.drawing import Drawing
from credal_engine.models.graphs.layout import Point, layered_layout
from credal_engine.models.graphs.routes import NODE_HEIGHT
from credal_engine.models.graphs.search import check_constraints
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_gui.panels.network import wording
from credal_gui.panels.network.canvas import GraphCanvas
from credal_gui.panels.network.figure import Figure, node_widths
from credal_gui.state.document import Document, Step
from credal_gui.tasks import Activity
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.notices import Progress
from credal_gui.widgets.text import plain_label, set_role, tooltip

_LEARNED = ("tan", "augmented", "search", "learned")
Changes = dict[str, Any]
PENS: dict[str, Callable[[Drawing, Arc], Changes]] = {
    "Draw arcs": lambda drawing, arc: _redrawn(drawing, drawing.dag.with_arc(*arc)),
    "Draw required": lambda drawing, arc: _require_arcs(drawing, [arc]),
    "Draw forbidden": lambda drawing, arc: _forbid_arcs(drawing, [arc]),
}


class StatusLine(QWidget):
    """The line under the canvas holds a hint or a message, and the progress of any work."""

    def __init__(self, activity: Activity) -> None:
        super().__init__()
        self._standing = self._passing = ("", "muted")
        self.label = plain_label(role="muted", wrap=True)
        # A fixed height, so that no message moves the graph under the pointer.
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 6)
        self.progress = Progress(activity)
        hbox((self.label, 1), self.progress, on=self, margins=(4, 0, 0, 0))
        activity.failed.connect(self.refuse)

    def stand(self, text: str, role: str = "muted") -> None:
        """Set the text that is shown while nothing is being said."""
        self._standing = text, role
        self._refresh()

    def say(self, text: str = "", role: str = "") -> None:
        self._passing = text, role
        self._refresh()

    def refuse(self, text: str) -> None:
        self.say(text, "error")

    def _refresh(self) -> None:
        text, role = self._passing if self._passing[0] else self._standing
        self.label.setText(text)
        self.label.setToolTip(tooltip(text))
        set_role(self.label, role)


class GraphEditor(QObject):
    shown = Signal()

    def __init__(self, canvas: GraphCanvas, document: Document, status: StatusLine) -> None:
        super().__init__(canvas)
        self.canvas, self.document, self.status = canvas, document, status
        self._pen = next(iter(PENS))
        self._placed: Mapping[str, Point] = {}
        canvas.aimed.connect(self._preview)
        canvas.arc_drawn.connect(self._draw_arc)
        canvas.moved.connect(self._move)
        canvas.resized.connect(self._follow_size)

    @property
    def drawing(self) -> Drawing:
        return self.canvas.figure.drawing

    def show(self, drawing: Drawing, editable: bool) -> None:
        self.canvas.editable = editable
        placed, before = self.document.state.positions, self.drawing
        if drawing != before or placed != self._placed:
            same_places = not placed and not self._placed and drawing.dag == before.dag
            positions = self.canvas.figure.positions if same_places else self._lay_out(drawing)
            moved = sum(self.canvas.figure.positions.get(n) != at for n, at in positions.items())
            self._placed = placed
            self.canvas.show_figure(Figure(drawing, positions))
            if moved > max(len(positions) / 2, len(self.canvas.selected_nodes())):
                self.canvas.fit()
        self.shown.emit()

    def choose_pen(self, pen: str) -> None:
        self._pen = pen

    def arrange(self) -> None:
        if self.document.state.positions:
            self.commit(replace(self.document.state, positions={}))
        self.canvas.show_figure(Figure(self.drawing, self._lay_out(self.drawing)))
        self.canvas.fit()

    def delete(self) -> None:
        """Delete the selected arcs or, with only nodes selected, all their arcs."""
        nodes = set(self.canvas.selected_nodes())
        touching = [arc for arc in self.drawing.dag.arcs if nodes.intersection(arc)]
        self._edit(lambda: _delete_arcs(self.drawing, self.canvas.selected_arcs() or touching))

    def clear(self) -> None:
        self._edit(lambda: _delete_arcs(self.drawing, self.drawing.dag.arcs))

    def reverse(self) -> None:
        (arc,) = self.canvas.selected_arcs()
        if self._edit(lambda: _redrawn(self.drawing, self.drawing.dag.with_reversed(*arc))):
            self.canvas.select([arc[::-1]])

    def require(self) -> None:
        arcs = self.canvas.selected_arcs()
        edit = _free_arcs if self.drawing.required.issuperset(arcs) else _require_arcs
        self._edit(lambda: edit(self.drawing, arcs))

    def forbid(self) -> None:
        arcs = self.canvas.selected_arcs()
        edit = _free_arcs if self.drawing.forbidden.issuperset(arcs) else _forbid_arcs
        self._edit(lambda: edit(self.drawing, arcs))

    def free_all(self) -> None:
        self._edit(lambda: {"require": (), "forbid": ()})

    def as_settings(self, changes: Changes) -> Changes:
        """Share an edit's whole "structure" out, since "target_graph" holds arcs among targets."""
        dag, before, targets = changes.get("structure"), self.drawing.dag, self.drawing.targets
        names = graph_settings(self.document.settings)
        if not isinstance(dag, Dag) or self.document.dataset is None:
            return changes
        if "target_graph" not in names:
            # A drawn graph has equal weights by default, and one arc should not change them all.
            settings = self.document.settings
            if CATALOG["feature_weights"].applies(settings) and self.drawing.weights:
                return {**changes, "feature_weights": "learned"}
            return changes
        check_among_targets(self.document.dataset, dag)
        stored = {**changes, "target_graph": dag.over(targets)}
        features_too = any(child not in targets for _, child in set(dag.arcs) ^ set(before.arcs))
        drawn = isinstance(self.document.settings["structure"], Dag)
        if "structure" not in names or not (features_too or drawn):
            del stored["structure"]
        return stored

    def replace_graph(self, dag: Dag) -> bool:
        return self.attempt(lambda: self.document.edit(Step(self.as_settings({"structure": dag}))))

    def commit(self, step: Step) -> bool:
        return self.attempt(lambda: self.document.edit(step))

    def attempt(self, change: Callable[[], None]) -> bool:
        before = self.document.settings
        self.status.say()
        self.canvas.show_cycle(())
        try:
            change()
        except InputError as error:
            self._refuse(error)
            return False
        if notes := _ruled_out(before, self.document.settings):
            self.status.say(notes, "warning")
        return True

    def _edit(self, make: Callable[[], Changes]) -> bool:
        before = self.document.settings
        try:
            changes = make()
            stored = self.as_settings(changes)
            if "require" in changes and "structure" not in changes and _searches(before):
                check_constraints(changes["require"], (), before["max_parents"])
        except InputError as error:
            self._refuse(error)
            return False
        if not changes:
            return False
        redrawn, growth = "structure" in changes, self._growth(changes)
        fixed = (before[name] for name in graph_settings(before) if name in stored)
        tuned = self.document.state.tuned or any(each in _LEARNED for each in fixed)
        if redrawn and not changes["structure"].arcs:
            # Nothing that was learned is left.
            tuned = False
        if not self.commit(Step(stored, self.canvas.figure.positions, tuned)):
            return False
        if growth:
            self.status.say(f"{growth} Undo takes the arc back.", "warning")
        elif not redrawn and not _searches(before):
            self.status.say("Required and forbidden arcs take effect under Learn ▸ Search.")
        return True

    def _draw_arc(self, parent: str, child: str) -> None:
        if self.canvas.editable:
            self._edit(lambda: PENS[self._pen](self.drawing, (parent, child)))
            if (parent, child) in self.drawing.arcs:
                self.canvas.select([(parent, child)])
                for node in self.drawing.unused.intersection((parent, child)):
                    self.status.say(f"{node}: {wording.role_of(self.drawing, node)}", "warning")

    def _preview(self, arc: Arc | None) -> None:
        """Say what an arc would do, before it is drawn."""
        self.canvas.show_cycle(())
        if arc is None:
            self.status.say(wording.AIM_HINT if self.canvas.aiming_by_keys else "")
            return
        try:
            changes = PENS[self._pen](self.drawing, arc)
            self.as_settings(changes)
        except InputError as error:
            self._refuse(error)
            return
        if growth := self._growth(changes):
            self.status.say(f"{wording.arrow(arc)}: {growth}", "warning")
        else:
            self.status.say(wording.arrow(arc) + ("" if changes else " is already there."))

    def _growth(self, changes: Changes) -> str:
        """Give a warning if the changes make a node larger, and too large for the data."""
        after = replace(self.drawing, dag=changes.get("structure", self.drawing.dag))
        for _, node in set(after.used.arcs) - self.drawing.real_arcs:
            if excess := after.excess(node):
                return f"{node} gets too many combinations to count well: {excess}."
        return ""

    def _refuse(self, error: InputError) -> None:
        if isinstance(error, CycleError):
            self.canvas.show_cycle(error.cycle)
            self.status.refuse(f"Refused, as it would close a cycle: {' → '.join(error.cycle)}")
        else:
            self.status.refuse(f"Refused: {error}.")

    def _move(self, centres: Mapping[str, Point]) -> None:
        positions = {**self.canvas.figure.positions, **centres}
        self.commit(replace(self.document.state, positions=positions))

    def _follow_size(self) -> None:
        if self.canvas.fitted and not self.document.state.positions:
            self.arrange()

    def _lay_out(self, drawing: Drawing) -> dict[str, Point]:
        """Place every node. Those that the user placed stay, and the others go below them."""
        placed = self.document.state.positions
        kept = {node: placed[node] for node in drawing.dag.nodes if node in placed}
        rest = drawing.dag.over(set(drawing.dag.nodes) - set(kept))
        fresh = layered_layout(rest, node_widths(drawing), self.canvas.room())
        below = max((y + 2 * NODE_HEIGHT for _, y in kept.values()), default=0.0)
        return kept | {node: (x, y + below) for node, (x, y) in fresh.items()}


def _searches(settings: Settings) -> bool:
    return bool(settings["structure"] == "search")


def _ruled_out(before: Settings, after: Settings) -> str:
    return " ".join(
        f"{CATALOG[name].label} is now {wording.choice_label(name, after[name])}, since "
        f"{wording.choice_label(name, before[name])} needs the naive graph."
        for name in sorted(before.given.keys() - after.given.keys())
    )


def _delete_arcs(drawing: Drawing, arcs: Collection[Arc]) -> Changes:
    """Delete arcs. For one that is only required or forbidden, that rule is lifted."""
    gone = set(arcs)
    lifted = _constraints(
        drawing, drawing.required - gone, drawing.forbidden - (gone - drawing.real_arcs)
    )
    return _redrawn(drawing, Dag(drawing.real_arcs - gone, drawing.dag.nodes)) | lifted


def _require_arcs(drawing: Drawing, arcs: Collection[Arc]) -> Changes:
    required = Dag(drawing.required, drawing.dag.nodes)
    for arc in arcs:
        required = required.with_arc(*arc)
    return _constraints(drawing, required.arcs, drawing.forbidden - set(arcs))


def _forbid_arcs(drawing: Drawing, arcs: Collection[Arc]) -> Changes:
    return _constraints(drawing, drawing.required - set(arcs), drawing.forbidden | set(arcs))


def _free_arcs(drawing: Drawing, arcs: Collection[Arc]) -> Changes:
    return _constraints(drawing, drawing.required - set(arcs), drawing.forbidden - set(arcs))


def _redrawn(drawing: Drawing, dag: Dag) -> Changes:
    """Change to this graph, lifting any constraint that it goes against."""
    if dag == drawing.dag:
        return {}
    added, removed = set(dag.arcs) - drawing.real_arcs, drawing.real_arcs - set(dag.arcs)
    lifted = _constraints(drawing, drawing.required - removed, drawing.forbidden - added)
    return {"structure": dag, **lifted}


def _constraints(drawing: Drawing, required: Iterable[Arc], forbidden: Iterable[Arc]) -> Changes:
    lists = {"require": (required, drawing.required), "forbid": (forbidden, drawing.forbidden)}
    return {name: tuple(sorted(new)) for name, (new, old) in lists.items() if set(new) != old}
