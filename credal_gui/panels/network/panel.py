"""The Network tab."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from credal_engine.analysis.explaining.model_graph import (
    drawing_of,
    drawn_graph,
    graph_settings,
    is_among_targets,
    nodes_of,
    saved_drawing,
)
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.dataset import Dataset
from credal_engine.models.graphs.drawing import Drawing
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.predictor import Predictor
from credal_gui.panels.network import wording
from credal_gui.panels.network.canvas import GraphCanvas
from credal_gui.panels.network.commands import GraphCommands, SearchDialog
from credal_gui.panels.network.details import Details
from credal_gui.panels.network.editor import GraphEditor, StatusLine
from credal_gui.panels.network.exchange import Exchange
from credal_gui.state.document import Document, Step
from credal_gui.tasks import Activity
from credal_gui.widgets.layout import card, side_by_side, vbox
from credal_gui.widgets.notices import ResultArea

MOST_NODES = 600
_DETAILS_WIDTH = 336


@dataclass(frozen=True, eq=False)
class _Question:
    """A question asks for the drawing of some settings, from any model `trained` with them."""

    dataset: Dataset | None
    settings: Settings
    trained: Predictor | None

    def answer(self, job: Job) -> Drawing:
        if self.dataset is not None:
            return drawing_of(self.dataset, self.settings, self.trained, job)
        return saved_drawing(self.trained) if self.trained else Drawing()

    def has_graph_of(self, other: _Question | None) -> bool:
        """Say whether both would fit the same model, as after a change of caution."""
        if other is None or self.dataset is not other.dataset:
            return False
        if self.dataset is None:
            return self.models is other.models
        return self.settings.redo_from(other.settings) != "fit"

    @property
    def models(self) -> object:
        return self.trained and self.trained.models


class NetworkPanel(ResultArea):
    def __init__(self) -> None:
        page = QWidget()
        super().__init__(page)
        self._trained: Predictor | None = None
        self._asked: _Question | None = None
        self._answered: _Question | None = None
        self._drawing = Drawing()
        self.document, self.activity = Document(self), Activity(self)
        self.runner, self._file_runner = self.activity.new_runner(), self.activity.new_runner()
        self.status = StatusLine(self.activity)
        self.canvas, self.details = GraphCanvas(), Details()
        self.editor = GraphEditor(self.canvas, self.document, self.status)
        self.exchange = Exchange(self.editor, self._file_runner)
        self.commands = GraphCommands(self.editor, self.exchange)
        splitter = side_by_side(card(self.canvas, margins=1), self.details, 1, _DETAILS_WIDTH)
        splitter.setCollapsible(1, True)
        splitter.setStretchFactor(0, 1)
        vbox(self.commands, (splitter, 1), self.status, on=page, margins=0, spacing=4)
        self.addActions([self.commands.named["undo"], self.commands.named["redo"]])
        self.setFocusProxy(self.canvas)
        self.document.changed.connect(self._refresh)
        self.runner.busy_changed.connect(self._refresh)
        self.commands.learn_asked.connect(self._choose_learning)
        self.canvas.selection_changed.connect(self._show_details)
        self.details.node_chosen.connect(self._find)
        self.details.direction.stated.connect(
            lambda changes: self.editor.commit(replace(self.document.state, changes=changes))
        )

    def show_network(
        self, dataset: Dataset | None, settings: Settings, trained: Predictor | None
    ) -> None:
        """Follow the form. Any `trained` model is of this dataset, or was opened without one."""
        document = self.document
        if settings.redo_from(document.settings) == "fit":
            self.status.say()
        document.follow(settings)
        if _subject(dataset) != _subject(document.dataset):
            places = document.state.positions if document.dataset is None else {}
            document.start_over(replace(document.state, positions=places))
            self._file_runner.cancel()
            self.status.say()
            self._drawing, self._answered = Drawing(), None
        document.dataset, self._trained = dataset, trained
        self._refresh()

    def learn(self, changes: Mapping[str, Any]) -> None:
        """Change the settings only once the graph is there, so that Cancel leaves all as it was."""
        question = self._question(self.document.settings.adjusted(**changes))

        def arrive(drawing: Drawing) -> None:
            self._asked = question
            self._take(question, drawing)
            self.editor.commit(Step(changes))
            self.canvas.setFocus()

        self.status.say()
        self.runner.start(question.answer, arrive)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _question(self, settings: Settings) -> _Question:
        dataset, trained = self.document.dataset, self._trained
        if dataset is not None and trained and settings.redo_from(trained.settings) == "fit":
            trained = None
        return _Question(dataset, settings, trained)

    def _refresh(self) -> None:
        if not self.isVisible() and not self.runner.busy:
            return
        question = self._question(self.document.settings)
        if self._asked and not question.has_graph_of(self._asked):
            self._asked = None
            self.runner.cancel()
        if obstacle := _obstacle(question):
            self.say(obstacle)
        elif self.isVisible():
            self.reveal()
            self._ask(question)
            self._show(question)

    def _ask(self, question: _Question) -> None:
        """Start on a new question. A model that has since been trained is asked in its turn."""
        if self._asked and (self.runner.busy or question.models in (None, self._asked.models)):
            return
        self._asked, dataset = question, question.dataset
        if dataset and (drawn := drawn_graph(dataset, question.settings)):
            # A drawn graph is shown at once, with the old figures until the new are known.
            earlier = self._drawing if self._drawing.dag.nodes == drawn.nodes else Drawing()
            self._take(question, replace(earlier, dag=drawn, targets=frozenset(dataset.targets)))
        self.runner.start(question.answer, partial(self._take, question))

    def _take(self, question: _Question, drawing: Drawing) -> None:
        self._answered, self._drawing = question, drawing

    def _show(self, question: _Question) -> None:
        settings, nodes = question.settings, set(self._drawing.dag.nodes)
        names = () if question.dataset is None else graph_settings(settings)
        required, forbidden = (
            frozenset(filter(nodes.issuperset, settings[name] if "structure" in names else ()))
            for name in ("require", "forbid")
        )
        drawing = replace(self._drawing, required=required, forbidden=forbidden)
        is_current = question.has_graph_of(self._answered)
        self.editor.show(drawing, editable=is_current and bool(names))
        if not is_current:
            self.status.stand(wording.WORKING if self.runner.busy else wording.STOPPED)
        elif not names:
            self.status.stand(wording.READ_ONLY if question.dataset is None else wording.FIXED)
        elif not drawing.dag.arcs:
            self.status.stand(wording.EMPTY)
        elif self.document.state.tuned:
            self.status.stand(wording.OPTIMISTIC, "warning")
        else:
            self.status.stand(wording.DRAG_HINT)
        self._show_details()

    def _show_details(self) -> None:
        """Show the one selected item, or the one node that all the selected ones lead to."""
        selected = self.canvas.marks.selected
        nodes = {item if isinstance(item, str) else item[1] for item in selected}
        item = next(iter(selected if len(selected) == 1 else nodes)) if len(nodes) == 1 else None
        self.details.show_details(self.editor.drawing, item, self.document.settings)
        self.details.direction.show_for(self.document.dataset, self.document.settings, item)

    def _find(self, node: str | None) -> None:
        if node is None:
            self.canvas.select([])
        else:
            self.canvas.go_to(node)

    def _choose_learning(self, name: str, value: str) -> None:
        if value != "search":
            self.learn({name: value})
            return
        dialog = SearchDialog(self.document.settings, self)
        dialog.accepted.connect(lambda: self.learn(dialog.changes()))
        dialog.open()


def _subject(dataset: Dataset | None) -> object:
    """Give what must stay the same for earlier steps of editing to make sense."""
    if dataset is None:
        return None
    return dataset.table, dataset.targets, [column.name for column in dataset.features]


def _obstacle(question: _Question) -> str:
    """Say why there is no graph to show, if there is none."""
    dataset, settings, trained = question.dataset, question.settings, question.trained
    if not settings.family.has_graph and not is_among_targets(settings):
        model = settings.family.label
        return f"The model “{model}” has no single graph. Choose Network to see and edit one."
    if dataset is not None:
        try:
            dataset.require_trainable()
        except InputError as error:
            return f"There is no network yet. {error}."
        nodes = len(nodes_of(dataset, settings))
    elif trained is None or trained.graph is None:
        return "Open a table to see its network."
    else:
        nodes = len(trained.graph.nodes)
    if nodes > MOST_NODES:
        return (
            f"This network has {nodes:,} nodes, and the editor draws at most {MOST_NODES}. "
            "Training is not affected."
        )
    return ""
