"""The page for an open analysis: the form, the tabs and the caution bar."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from credal_gui.panels.caution.bar import CautionBar
from credal_gui.panels.data.panel import DataPanel
from credal_gui.panels.model.form import ModelForm
from credal_gui.panels.network.panel import NetworkPanel
from credal_gui.panels.predictions.panel import PredictionsPanel
from credal_gui.state.analysis import Analysis
from credal_gui.widgets.banner import Banner
from credal_gui.window.preferences import Preferences

_STALE = "The data or the settings have changed since these predictions were made."


class Workspace(QWidget):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._data_shown: tuple[object, ...] = ()
        self.form, self.caution = ModelForm(analysis), CautionBar(analysis)
        self.data, self.network = DataPanel(), NetworkPanel()
        self.predictions = PredictionsPanel(analysis)
        self.stale = Banner("warning", "Train again")
        self.tabs = QTabWidget()
        self.tabs.addTab(self.data, "Data")
        self.tabs.addTab(self.network, "Network")
        self.tabs.addTab(self.predictions, "Predictions")
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.setObjectName("form")
        self._lay_out()
        self._connect()

    def show_first_tab(self) -> None:
        self.form.scroller.verticalScrollBar().setValue(0)
        has_table = self._analysis.dataset is not None
        self.tabs.setCurrentWidget(self.data if has_table else self.predictions)

    def search(self) -> None:
        self.tabs.setCurrentWidget(self.predictions)
        self.predictions.table.filters.search.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def type_caution(self) -> None:
        self.caution.field.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def restore_layout(self, preferences: Preferences) -> None:
        for splitter in (self._splitter, self.predictions.splitter):
            splitter.restoreState(preferences.layout(splitter.objectName()))
        self.form.more.setChecked(preferences.text("more") == "open")

    def keep_layout(self, preferences: Preferences) -> None:
        for splitter in (self._splitter, self.predictions.splitter):
            preferences.keep(splitter.objectName(), splitter.saveState())
        preferences.keep("more", "open" if self.form.more.isChecked() else "closed")

    def _lay_out(self) -> None:
        self._splitter.addWidget(self.form)
        self._splitter.addWidget(self.tabs)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([216, 1126])
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addWidget(self._splitter, 1)
        # Below the tabs, so that it does not push what the user is editing from under the pointer.
        column.addWidget(self.stale)
        column.addWidget(self.caution)

    def _connect(self) -> None:
        analysis = self._analysis
        self.data.column_edited.connect(analysis.data.edit_column)
        self.data.target_chosen.connect(analysis.data.choose_target)
        self.data.reading_changed.connect(analysis.data.read_again)
        self.network.settings_edited.connect(analysis.edit_network)
        self.predictions.inspector.caution_dragged.connect(self.caution.set_caution)
        self.stale.acted.connect(analysis.train)
        self.tabs.currentChanged.connect(self._refresh)
        analysis.changed.connect(self._refresh)
        analysis.arrived.connect(self._show_predictions)
        analysis.data.settled.connect(self._undo_refused_edit)

    def _show_predictions(self) -> None:
        self.tabs.setCurrentWidget(self.predictions)
        self.predictions.table.view.setFocus()

    def _undo_refused_edit(self, made: bool) -> None:
        if not made:
            self._data_shown = ()
            self._refresh()

    def _refresh(self) -> None:
        analysis = self._analysis
        dataset, settings = analysis.dataset, analysis.settings
        self.stale.say(_STALE if analysis.stale and not analysis.training else "")
        if self.tabs.isTabVisible(0) != (dataset is not None):
            self.tabs.setTabVisible(0, dataset is not None)
        self.network.show_network(dataset, settings, analysis.trained_graph)
        if dataset is not None and self.tabs.currentWidget() is self.data:
            wanted = (dataset, [settings[s.name] for s in settings.in_force() if s.stage == "fit"])
            if wanted != self._data_shown:
                self._data_shown = wanted
                self.data.show_dataset(dataset, settings)
