"""Carries out what the user asks of the canvas, as steps that can be undone."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from credal_engine.core.errors import InputError
from credal_engine.models.families.network.network_data import NetworkData, graph_settings
from credal_engine.models.graphs.dag import Arc, CycleError, Dag
from credal_engine.models.graphs.layout import Point, layered_layout
from credal_engine.models.graphs.search import check_constraints
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_gui.panels.network import edits, wording
from credal_gui.panels.network.canvas import Canvas
from credal_gui.panels.network.document import Document, Step
from credal_gui.panels.network.drawing import Drawing
from credal_gui.panels.network.figure import NODE_HEIGHT, Figure, node_widths
from credal_gui.panels.network.status import StatusLine

PENS: dict[str, Callable[[Drawing, Arc], edits.Changes]] = {
    "Draw arcs": edits.add_arc,
    "Draw required": lambda drawing, arc: edits.require_arcs(drawing, [arc]),
    "Draw forbidden": lambda drawing, arc: edits.forbid_arcs(drawing, [arc]),
}
_LEARNED = ("tan", "augmented", "search", "learned")


class Editor(QObject):
    shown = Signal()

    def __init__(self, canvas: Canvas, document: Document, status: StatusLine) -> None:
        super().__init__(canvas)
        self.canvas, self.document, self.status = canvas, document, status
        self.data: NetworkData | None = None
        self._pen = next(iter(PENS))
        self._placed: Mapping[str, Point] = {}
        canvas.aimed.connect(self._preview)
        canvas.arc_drawn.connect(self._draw_arc)
        canvas.moved.connect(self._move)
        canvas.resized.connect(self._follow_size)

    @property
    def drawing(self) -> Drawing:
        return self.canvas.figure.drawing

    def show(self, drawing: Drawing, data: NetworkData | None, editable: bool) -> None:
        self.data, self.canvas.editable = data, editable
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
        """The selected arcs or, with only nodes selected, all their arcs."""
        nodes = set(self.canvas.selected_nodes())
        touching = [arc for arc in self.drawing.dag.arcs if nodes.intersection(arc)]
        self._edit(lambda: edits.delete_arcs(self.drawing, self.canvas.selected_arcs() or touching))

    def clear(self) -> None:
        self._edit(lambda: edits.delete_arcs(self.drawing, self.drawing.dag.arcs))

    def reverse(self) -> None:
        (arc,) = self.canvas.selected_arcs()
        if self._edit(lambda: edits.reverse_arc(self.drawing, arc)):
            self.canvas.select([arc[::-1]])

    def require(self) -> None:
        arcs = self.canvas.selected_arcs()
        edit = edits.free_arcs if self.drawing.required.issuperset(arcs) else edits.require_arcs
        self._edit(lambda: edit(self.drawing, arcs))

    def forbid(self) -> None:
        arcs = self.canvas.selected_arcs()
        edit = edits.free_arcs if self.drawing.forbidden.issuperset(arcs) else edits.forbid_arcs
        self._edit(lambda: edit(self.drawing, arcs))

    def free_all(self) -> None:
        self._edit(lambda: {"require": (), "forbid": ()})

    def undo(self) -> None:
        self._attempt(self.document.undo)

    def redo(self) -> None:
        self._attempt(self.document.redo)

    def as_settings(self, changes: edits.Changes) -> edits.Changes:
        """Edits call the whole drawing "structure", but "target_graph" holds arcs among targets."""
        dag, before, targets = changes.get("structure"), self.drawing.dag, self.drawing.targets
        names = graph_settings(self.document.settings)
        if not isinstance(dag, Dag) or self.data is None:
            return changes
        if "target_graph" not in names:
            # A drawn graph has equal weights by default, and one arc should not change them all.
            return {**changes, "feature_weights": "learned"} if self.drawing.weights else changes
        self.data.check(dag)
        stored = {**changes, "target_graph": dag.over(targets)}
        features_too = any(child not in targets for _, child in set(dag.arcs) ^ set(before.arcs))
        drawn = isinstance(self.document.settings["structure"], Dag)
        if "structure" not in names or not (features_too or drawn):
            del stored["structure"]
        return stored

    def replace_graph(self, dag: Dag) -> bool:
        return self._attempt(lambda: self.document.edit(Step(self.as_settings({"structure": dag}))))

    def commit(self, step: Step) -> bool:
        return self._attempt(lambda: self.document.edit(step))

    def _attempt(self, change: Callable[[], None]) -> bool:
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

    def _edit(self, make: Callable[[], edits.Changes]) -> bool:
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
                for node in self.drawing.dropped.intersection((parent, child)):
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

    def _growth(self, changes: edits.Changes) -> str:
        """A warning if the changes make a table larger, and too large for the data."""
        dag, data = changes.get("structure"), self.data
        if not isinstance(dag, Dag) or data is None:
            return ""
        for _, node in set(dag.arcs) - self.drawing.real_arcs:
            if data.outgrown(dag, node) and data.cells(dag, node) > data.cells(
                self.drawing.dag, node
            ):
                size = wording.table_size(data, dag, node)
                return f"{node} gets too many combinations to count well: {size}."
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
        """Nodes keep the places they were given; the others are laid out below them."""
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
