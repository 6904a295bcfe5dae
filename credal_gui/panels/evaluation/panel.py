"""The Evaluation tab: a plan for testing, and a page for each question about the result."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from credal_engine.analysis.evaluation.comparison import same_plan
from credal_engine.analysis.evaluation.validation import Run
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.training.plan import Plan, plan_name
from credal_gui.panels.evaluation.breakdown_pages import ConfusionPage, HardRowsPage
from credal_gui.panels.evaluation.calibration_page import CalibrationPage
from credal_gui.panels.evaluation.caution_page import CautionPage
from credal_gui.panels.evaluation.history_page import HistoryPage
from credal_gui.panels.evaluation.learning_page import LearningPage
from credal_gui.panels.evaluation.over_time_page import OverTimePage
from credal_gui.panels.evaluation.page import Page, Shown
from credal_gui.panels.evaluation.plan_bar import PlanBar
from credal_gui.panels.evaluation.where_page import WherePage
from credal_gui.widgets.controls import ElidedComboBox
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import ElidedLabel, tooltip


class EvaluationPanel(QWidget):
    plan_edited = Signal(object)
    run_requested = Signal()
    run_chosen = Signal(int)
    run_removed = Signal(int)
    caution_dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._shown = Shown()
        self.plan_bar = PlanBar()
        self.caution, self.hard_rows = CautionPage(), HardRowsPage()
        self.confusion, self.learning = ConfusionPage(), LearningPage()
        self.calibration, self.history = CalibrationPage(), HistoryPage()
        self.where, self.over_time = WherePage(), OverTimePage()
        self.tabs, self.pages = QTabBar(), QStackedWidget()
        self.stale = ElidedLabel(role="warning")
        self.stale.setContentsMargins(0, 0, 0, 6)
        self.target = ElidedComboBox("Target", "Measure all targets together, or one of them.", 180)
        self._lay_out()
        self.tabs.currentChanged.connect(self._turn_to)
        self.target.activated.connect(self._pass_on)
        self.plan_bar.edited.connect(self._edited)
        self.plan_bar.run_requested.connect(self.run_requested)
        self.caution.caution_dragged.connect(self.caution_dragged)
        self.history.list.chosen.connect(self.run_chosen)
        self.history.list.removed.connect(self.run_removed)
        self._turn_to(0)

    def show_results(
        self, repeats: Sequence[Predictions], settings: Settings, run: Run | None
    ) -> None:
        """Measure a run's repeats, or one predicted file, or nothing before any training."""
        earlier, self._shown = self._shown, Shown(tuple(repeats), settings, run)
        if (targets := self._shown.targets) != earlier.targets:
            self.target.clear()
            self.target.addItem("All targets", None)
            for name in targets if len(targets) > 1 else ():
                self.target.addItem(name, name)
            self._turn_to(self.tabs.currentIndex())
        self.plan_bar.training_table = run.dataset.table if run else None
        self._pass_on()
        self._mark_stale()

    def show_plan(self, plan: Plan) -> None:
        self.plan_bar.show_plan(plan)
        self.history.show_plan(plan)
        self._mark_stale()

    def show_history(self, runs: Sequence[Run], current: int | None) -> None:
        self.history.show_history(runs, current)

    def _lay_out(self) -> None:
        for page, name, question in (
            (self.caution, "Curves", "What does more caution cost, and what does it bring?"),
            (self.hard_rows, "Hard rows", "Are the undecided rows really the hard ones?"),
            (self.where, "Where and why", "Which columns matter, and which kinds of row are hard?"),
            (self.confusion, "Confusion", "Which classes are mistaken for which?"),
            (self.calibration, "Calibration", "Can the probabilities be believed?"),
            (self.learning, "Learning curve", "Would more data help?"),
            (self.over_time, "Over time", "Is the model still as good as it expects to be?"),
            (self.history, "History", "Is one run really better than another?"),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(name), tooltip(question))
            self.pages.addWidget(page)
        line = hbox(self.tabs, (self.stale, 1), self.target)
        vbox(self.plan_bar, line, (self.pages, 1), on=self, margins=0, spacing=4)

    def _turn_to(self, place: int) -> None:
        self.pages.setCurrentIndex(place)
        self.target.setVisible(
            self.target.count() > 1
            and self.pages.widget(place) not in (self.over_time, self.history)
        )

    def _pass_on(self) -> None:
        shown = replace(self._shown, target=self.target.currentData())
        for page in self.findChildren(Page):
            page.follow(shown)

    def _edited(self, plan: Plan) -> None:
        self.show_plan(plan)
        self.plan_edited.emit(plan)

    def _mark_stale(self) -> None:
        run = self._shown.run
        if (
            run
            and self._shown.repeats == run.repeats
            and not same_plan(run.plan, self.plan_bar.plan)
        ):
            self.stale.setText(f"Press Test: these figures are from {plan_name(run.plan)}.")
        else:
            self.stale.setText("")
