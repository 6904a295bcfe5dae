"""The Network tab."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedLayout, QWidget

from credal_engine.core.errors import InputError
from credal_engine.data.dataset import Dataset
from credal_engine.models.families.network.network_data import graph_settings
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.layout import Point
from credal_engine.models.settings.values import Settings
from credal_gui.panels.network import wording
from credal_gui.panels.network.canvas import Canvas
from credal_gui.panels.network.commands import Commands
from credal_gui.panels.network.details import Details
from credal_gui.panels.network.document import Document, Step
from credal_gui.panels.network.drawing import Drawing
from credal_gui.panels.network.editor import Editor
from credal_gui.panels.network.exchange import Exchange
from credal_gui.panels.network.search_dialog import SearchDialog
from credal_gui.panels.network.status import StatusLine
from credal_gui.panels.network.study import Question, Study, make_study
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.card import card
from credal_gui.widgets.layout import holder, vbox
from credal_gui.widgets.text import plain_label

MOST_NODES = 600
_DETAILS_WIDTH = 336


class NetworkPanel(QWidget):
    settings_edited = Signal(dict)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._dataset: Dataset | None = None
        self._trained: Dag | None = None
        self._target: str | None = None
        self._weights: Mapping[str, float] = {}
        self._study: Study | None = None
        self._asked: Question | None = None
        self.document = Document(self)
        self.runner, self._file_runner = TaskRunner(self), TaskRunner(self)
        self.status = StatusLine(self.runner, self._file_runner)
        self.canvas, self.details = Canvas(), Details()
        self.editor = Editor(self.canvas, self.document, self.status)
        self.exchange = Exchange(self.editor, self._file_runner)
        self.commands = Commands(self.editor, self.exchange)
        self.notice = plain_label(role="muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(card(self.notice, margin=48))
        self._pages.addWidget(self._editor_page())
        self.addActions([self.commands.named["undo"], self.commands.named["redo"]])
        self.setFocusProxy(self.canvas)
        self.document.changed.connect(self._refresh)
        self.document.settings_edited.connect(self.settings_edited)
        self.runner.busy_changed.connect(self._refresh)
        self.commands.learn_asked.connect(self._choose_learning)
        self.canvas.selection_changed.connect(self._show_details)
        self.details.node_chosen.connect(self._find)

    @property
    def busy(self) -> bool:
        return self.runner.busy or self._file_runner.busy or self.details.node_page.runner.busy

    def show_network(
        self,
        dataset: Dataset | None,
        settings: Settings,
        trained: Dag | None,
        target: str | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> None:
        """`target` and `weights` are those of an opened model, for when there is no dataset."""
        if settings.redo_from(self.document.settings) == "fit":
            self.status.say()
        self.document.follow(settings)
        if _subject(dataset) != _subject(self._dataset):
            self.document.forget(places=self._dataset is not None)
            self._file_runner.cancel()
            self.status.say()
        self._dataset = self.exchange.dataset = dataset
        self._trained, self._target, self._weights = trained, target, weights or {}
        self._refresh()

    def positions(self) -> dict[str, Point]:
        """The centre of each node that has been shown or given a place."""
        return {**self.canvas.figure.positions, **self.document.state.positions}

    def set_positions(self, positions: Mapping[str, Point]) -> None:
        """Call it after `show_network`. Nodes that are left out are laid out automatically."""
        places = {node: (float(x), float(y)) for node, (x, y) in positions.items()}
        self.document.state = replace(self.document.state, positions=places)
        self._refresh()

    def learn(self, changes: Mapping[str, Any]) -> None:
        """The settings change only once the graph is there, so that Cancel leaves all as it was."""
        if self._dataset is None:
            return

        def adopt(study: Study) -> None:
            self._study = study
            self.editor.commit(Step(changes))
            self.canvas.setFocus()

        settings = self.document.settings.adjusted(**changes)
        self.status.say()
        self.runner.start(partial(make_study, self._dataset, settings, self._study, None), adopt)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _editor_page(self) -> QWidget:
        splitter = QSplitter()
        splitter.addWidget(card(self.canvas, margin=1))
        splitter.addWidget(self.details)
        splitter.setCollapsible(0, False)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([1, _DETAILS_WIDTH])
        return holder(vbox(self.commands, (splitter, 1), self.status, margins=0, spacing=4))

    def _refresh(self) -> None:
        dataset, settings = self._dataset, self.document.settings
        obstacle = _obstacle(dataset, settings, self._trained)
        question = Question.of(dataset, settings) if dataset and not obstacle else None
        if self._asked not in (None, question):
            self._asked = None
            self.runner.cancel()
        if not self.isVisible():
            return
        self.notice.setText(obstacle)
        self._pages.setCurrentIndex(not obstacle)
        if question:
            self._ask(question, settings)
            self._show_study(question, settings)
        elif self._trained and not obstacle:
            self._study = None
            nodes = frozenset(self._trained.nodes)
            among_targets = graph_settings(settings) == ("target_graph",)
            targets = nodes if among_targets else nodes & {self._target}
            drawing = Drawing(self._trained, targets, weights=self._weights)
            self.editor.show(drawing, None, editable=False)
            self.status.stand(wording.READ_ONLY)
        self._show_details()

    def _ask(self, question: Question, settings: Settings) -> None:
        """Start on a new question. A drawn graph is shown at once, ahead of its strengths."""
        if question == self._asked:
            return
        self._asked, study = question, self._study
        if study and study.question == question:
            return
        if study and study.question.shares_data(question):
            if (drawn := study.data.drawn_graph(settings)) is not None:
                self._study = study.redrawn(question, drawn)
        elif study and _subject(study.question.dataset) != _subject(question.dataset):
            self._study = None
        work = partial(make_study, question.dataset, settings, study, self._trained)
        self.runner.start(work, self._adopt)

    def _adopt(self, study: Study) -> None:
        self._study = study

    def _show_study(self, question: Question, settings: Settings) -> None:
        study = self._study
        current = study is not None and study.question == question
        if study:
            self.editor.show(study.drawing(settings), study.data, editable=current)
        else:
            self.editor.show(Drawing(), None, editable=False)
        if not current:
            self.status.stand(wording.WORKING if self.runner.busy else wording.STOPPED)
        elif not self.editor.drawing.dag.arcs:
            self.status.stand(wording.EMPTY)
        elif self.document.state.tuned:
            self.status.stand(wording.OPTIMISTIC, "warning")
        else:
            self.status.stand(wording.DRAG_HINT)

    def _show_details(self) -> None:
        nodes, arcs = self.canvas.selected_nodes(), self.canvas.selected_arcs()
        # An arc shows the table that it feeds.
        concerned = {*nodes, *(child for _, child in arcs)}
        node = concerned.pop() if len(concerned) == 1 else None
        self.details.show_details(
            self.editor.drawing, node, self.editor.data, self.document.settings
        )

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
    """What must stay the same for earlier steps to make sense."""
    if dataset is None:
        return None
    return dataset.table, dataset.targets, [column.name for column in dataset.features]


def _obstacle(dataset: Dataset | None, settings: Settings, trained: Dag | None) -> str:
    """Why there is no graph to show, if so."""
    among_targets = graph_settings(settings) == ("target_graph",)
    if not settings.family.has_graph and not among_targets:
        model = settings.family.label
        return f"The model “{model}” has no single graph. Choose Network to see and edit one."
    if dataset is not None:
        try:
            dataset.require_trainable()
        except InputError as error:
            return f"There is no network yet. {error}."
        nodes = len(dataset.targets) + (0 if among_targets else len(dataset.features))
    elif trained is None:
        return "Open a table to see its network."
    else:
        nodes = len(trained.nodes)
    if nodes > MOST_NODES:
        return (
            f"This network has {nodes:,} nodes, and the editor draws at most {MOST_NODES}. "
            "Training is not affected."
        )
    return ""
