"""The page for an open analysis: the form, the tabs and the caution bar."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from credal_engine.analysis.explaining.suspects import suspect_labels
from credal_engine.core.arrays import Ints
from credal_engine.data.conditions import Condition
from credal_gui.panels.caution.bar import CautionBar
from credal_gui.panels.data.panel import DataPanel
from credal_gui.panels.data.step_dialogs import ask_for_step
from credal_gui.panels.evaluation.panel import EvaluationPanel
from credal_gui.panels.families.tab import FamilyTab
from credal_gui.panels.findings import FindingsPanel
from credal_gui.panels.model.form import ModelForm
from credal_gui.panels.network.panel import NetworkPanel
from credal_gui.panels.predictions.panel import PredictionsPanel
from credal_gui.state.analysis import Analysis
from credal_gui.state.desk import LABEL_NEXT, SUSPECTS
from credal_gui.state.findings import Findings
from credal_gui.state.place import Place
from credal_gui.widgets.layout import vbox
from credal_gui.widgets.notices import Banner
from credal_gui.window.preferences import Preferences

_Panel = TypeVar("_Panel", bound=QWidget)
_STALE = "The data, the settings or the test plan have changed since these predictions were made."


class Workspace(QWidget):
    """This page is slow enough to build that it calls `pause` between its panels."""

    predictions_replaced = Signal()

    def __init__(
        self,
        analysis: Analysis,
        findings: Findings,
        parent: QWidget | None,
        pause: Callable[[], None],
    ) -> None:
        super().__init__(parent)
        self.hide()
        self._pause = pause
        self._analysis = analysis
        self._data_shown: tuple[object, ...] = ()
        self._evaluated: object = None
        self.stale, self.findings = Banner("warning", "Train again"), FindingsPanel(findings)
        self.caution = CautionBar(analysis, self.findings.count)
        self.form, self.tabs = ModelForm(analysis), QTabWidget()
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.setObjectName("form")
        pause()
        self._lay_out()
        self.data = self._add_tab(DataPanel(), "Data")
        self.network = self._add_tab(NetworkPanel(), "Network")
        self.family = self._add_tab(FamilyTab(analysis), "")
        self.predictions = self._add_tab(PredictionsPanel(analysis), "Predictions")
        self.evaluation = self._add_tab(EvaluationPanel(), "Evaluation")
        self._connect()

    def show_first_tab(self) -> None:
        self.form.scroller.verticalScrollBar().setValue(0)
        self.predictions.table.review(False)
        self.tabs.setCurrentWidget(self.predictions if self._analysis.results else self.data)

    def show_row(self, row: int) -> None:
        self.tabs.setCurrentWidget(self.predictions)
        self.predictions.table.select_row(row)

    def show_rows(self, conditions: Sequence[Condition]) -> None:
        """Show the predictions of the rows that meet all of these conditions."""
        self.tabs.setCurrentWidget(self.predictions)
        self.predictions.table.set_conditions(conditions)

    def review(self, rows: Ints | None = None, title: str = LABEL_NEXT) -> None:
        """Start to review the rows shown, or else the rows of a list."""
        self.tabs.setCurrentWidget(self.predictions)
        if rows is None:
            self.predictions.table.review()
        else:
            self.predictions.table.review_list(title, rows)

    def review_suspects(self) -> None:
        if (shown := self._analysis.predictions) and len(rows := suspect_labels(shown)):
            self.review(rows, SUSPECTS)
        else:
            self._analysis.noted.emit("No label is suspect: each is its row's likeliest class")

    def place(self) -> Place:
        return self.predictions.table.place(self.tabs.currentIndex())

    def go_back_to(self, place: Place) -> None:
        self.predictions.table.go_back_to(place)
        if 0 <= place.tab < self.tabs.count() and self.tabs.isTabVisible(place.tab):
            self.tabs.setCurrentIndex(place.tab)

    def search(self) -> None:
        self.tabs.setCurrentWidget(self.predictions)
        self.predictions.table.filters.search.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.predictions.table.filters.search.selectAll()

    def restore_layout(self, preferences: Preferences) -> None:
        for splitter in (self._splitter, self.predictions.splitter):
            splitter.restoreState(preferences.layout(splitter.objectName()))
        self.form.more.setChecked(preferences.text("more") == "open")

    def keep_layout(self, preferences: Preferences) -> None:
        for splitter in (self._splitter, self.predictions.splitter):
            preferences.keep(splitter.objectName(), splitter.saveState())
        preferences.keep("more", "open" if self.form.more.isChecked() else "closed")

    def _lay_out(self) -> None:
        """Lay the page out from the outside in, since a new parent restyles all that it takes."""
        # The banner is below the tabs, so that it does not move what the user is editing.
        vbox(
            (self._splitter, 1),
            self.stale,
            self.findings,
            self.caution,
            on=self,
            margins=0,
            spacing=8,
        )
        self._splitter.addWidget(self.form)
        self._splitter.addWidget(self.tabs)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([216, 1126])
        self._pause()

    def _add_tab(self, panel: _Panel, title: str) -> _Panel:
        self._pause()
        self.tabs.addTab(panel, title)
        self._pause()
        return panel

    def _connect(self) -> None:
        analysis = self._analysis
        self.data.column_edited.connect(analysis.data.edit_column)
        self.data.target_chosen.connect(analysis.data.choose_target)
        self.data.reading_changed.connect(analysis.data.read_again)
        self.data.step_wanted.connect(lambda kind: ask_for_step(kind, self, analysis.data))
        self.data.steps.removed.connect(analysis.data.remove_steps)
        self.network.document.settings_edited.connect(analysis.edit_network)
        self.network.details.direction.ordered.connect(analysis.data.edit_column)
        self.predictions.inspector.caution_dragged.connect(self.caution.set_caution)
        self.predictions.row_changed.connect(self._follow_row)
        self.evaluation.caution_dragged.connect(self.caution.set_caution)
        self.evaluation.where.rows_wanted.connect(self.show_rows)
        self.evaluation.plan_edited.connect(analysis.change_plan)
        self.evaluation.plan_bar.independent.clicked.connect(analysis.data.take_as_independent)
        self.evaluation.run_requested.connect(analysis.train)
        self.evaluation.run_chosen.connect(analysis.return_to)
        self.evaluation.run_removed.connect(analysis.forget)
        self.evaluation.history.list.marked.connect(analysis.mark_run)
        self.stale.acted.connect(analysis.train)
        self.tabs.currentChanged.connect(self._refresh)
        analysis.changed.connect(self._refresh)
        analysis.arrived.connect(self._show_predictions)
        analysis.data.settled.connect(self._undo_refused_edit)

    def _show_predictions(self) -> None:
        if self.tabs.currentWidget() not in (self.family, self.evaluation):
            self.tabs.setCurrentWidget(self.predictions)
            self.predictions.table.view.setFocus()

    def _follow_row(self) -> None:
        self.family.follow(self.predictions.table.view.row)

    def _show_evaluation(self) -> None:
        """Update the Evaluation tab. While hidden it gets only new predictions, to drop the old."""
        analysis, panel, results = self._analysis, self.evaluation, self._analysis.results
        if self.tabs.currentWidget() is not panel and analysis.predictions is self._evaluated:
            return
        if analysis.predictions is not self._evaluated:
            self._evaluated = analysis.predictions
            self.predictions_replaced.emit()
        panel.plan_bar.setVisible(analysis.dataset is not None)
        if analysis.dataset is not None and not analysis.data.busy:
            panel.plan_bar.independent.setChecked(analysis.dataset.independent_rows)
        panel.show_plan(analysis.plan)
        run = results.run if results else None
        panel.show_results(results.repeats if results else (), analysis.shown_settings, run)
        panel.show_history(analysis.history.runs, analysis.current_run)
        models = [run or results.predictor, *analysis.history.runs[::-1]] if results else []
        panel.over_time.show_files(analysis.desk.files, models)

    def _offer_tabs(self) -> None:
        """Show the tabs that apply. With one target, a model's own tab replaces Network."""
        analysis, family, current = self._analysis, self.family.kind, self.tabs.currentWidget()
        place = self.tabs.indexOf(self.family)
        if family and family.title != self.tabs.tabText(place):
            self.tabs.setTabText(place, family.title)
        offered = {
            self.data: analysis.dataset is not None,
            self.network: analysis.settings.family.has_graph or len(analysis.targets) > 1,
            self.family: family is not None,
            self.evaluation: analysis.dataset is not None or analysis.predictions is not None,
        }
        self.tabs.blockSignals(True)
        for panel, wanted in offered.items():
            if self.tabs.isTabVisible(self.tabs.indexOf(panel)) != wanted:
                self.tabs.setTabVisible(self.tabs.indexOf(panel), wanted)
        if current in (self.network, self.family) and not offered[current]:
            instead = (panel for panel in (self.family, self.network) if offered[panel])
            self.tabs.setCurrentWidget(next(instead, self.predictions))
        self.tabs.blockSignals(False)

    def _undo_refused_edit(self, made: bool) -> None:
        if not made:
            self._data_shown = ()
            self._refresh()

    def _refresh(self) -> None:
        analysis = self._analysis
        dataset, settings = analysis.dataset, analysis.settings
        self.stale.say(_STALE if analysis.stale and not analysis.training else "")
        self._offer_tabs()
        self.network.show_network(dataset, settings, analysis.predictor)
        self._follow_row()
        self._show_evaluation()
        if dataset is not None and self.tabs.currentWidget() is self.data:
            wanted = (dataset, [settings[s.name] for s in settings.in_force() if s.stage == "fit"])
            if wanted != self._data_shown:
                self._data_shown = wanted
                self.data.show_dataset(dataset, settings)
