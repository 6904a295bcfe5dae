"""What the Network tab edits (the graph's settings and the nodes' places), with undo and redo."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from credal_engine.analysis.explaining.model_graph import graph_settings
from credal_engine.data.dataset import Dataset
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.layout import Point
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings

_SEARCH_SETTINGS = ("score", "sample_size", "max_parents", "require", "forbid")


@dataclass(frozen=True)
class Step:
    """A step holds changes to the settings, and the state that goes with them.

    With no `positions` the layout is automatic. A graph is `tuned` if it was fixed after being
    learned on all rows.
    """

    changes: Mapping[str, Any] = field(default_factory=dict)
    positions: Mapping[str, Point] = field(default_factory=dict)
    tuned: bool = False


class Document(QObject):
    changed = Signal()
    settings_edited = Signal(dict)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.dataset: Dataset | None = None
        self.settings = Settings()
        self.state = Step()
        self.undone: list[Step] = []
        self.done: list[Step] = []

    def follow(self, settings: Settings) -> None:
        """Take settings from outside. A graph that they replace can be had back with Undo."""
        before, self.settings = self.settings, settings
        if graph_settings(before) != graph_settings(settings):
            # Steps taken on one kind of graph make no sense on another.
            self.start_over(Step())
            return
        names = (*graph_settings(settings), *_SEARCH_SETTINGS)
        if earlier := {n: before[n] for n in names if before[n] != settings[n]}:
            self.done.append(replace(self.state, changes=earlier))
            self.undone.clear()
        if any(n in earlier and not isinstance(settings[n], Dag) for n in graph_settings(settings)):
            self.state = Step()

    def start_over(self, state: Step) -> None:
        self.state, self.done, self.undone = state, [], []

    def restore(self, state: Step) -> None:
        self.start_over(state)
        self.changed.emit()

    def edit(self, step: Step) -> None:
        self._apply(step, self.done, forget=self.undone)

    def undo(self) -> None:
        self._apply(self.done.pop(), self.undone)

    def redo(self) -> None:
        self._apply(self.undone.pop(), self.done)

    def _apply(self, step: Step, record: list[Step], forget: list[Step] | None = None) -> None:
        if (
            not CATALOG["feature_weights"].applies(self.settings)
            and "estimator" not in step.changes
        ):
            # The step is from a time of counting, which its weights would select again.
            step = replace(
                step, changes={n: v for n, v in step.changes.items() if n != "feature_weights"}
            )
        before, after = self.settings, self.settings.adjusted(**step.changes)
        # This includes what the step ruled out, such as an estimator that needs the naive graph.
        touched = {*step.changes, *(before.given.keys() - after.given.keys())}
        record.append(replace(self.state, changes={name: before[name] for name in touched}))
        if forget:
            forget.clear()
        self.settings, self.state = after, replace(step, changes={})
        self.changed.emit()
        if step.changes:
            self.settings_edited.emit(dict(step.changes))
