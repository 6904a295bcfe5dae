"""The inspector's pages, and the target and pair of classes that they share."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabBar, QWidget

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.predictions import Predictions
from credal_gui.panels.inspector.probabilities import (
    DominanceSection,
    IntervalSection,
    MemberSection,
    SimplexSection,
)
from credal_gui.panels.inspector.profile import ProfileSection
from credal_gui.panels.inspector.section import Bands, SectionColumn, Subject
from credal_gui.panels.inspector.summary import (
    HeadingSection,
    SimilarSection,
    SummarySection,
    TreeRuleSection,
)
from credal_gui.panels.inspector.targets import TargetsPage
from credal_gui.panels.inspector.what_if import WhatIfPage
from credal_gui.panels.inspector.why import WhyPage
from credal_gui.widgets.controls import tool_button
from credal_gui.widgets.layout import card, hbox, holder, vbox
from credal_gui.widgets.text import plain_label, tooltip

_BANDS: Bands = (
    ((IntervalSection,), 0),
    ((TreeRuleSection,), 0),
    ((MemberSection,), 0),
    ((ProfileSection,), 3),
    ((DominanceSection, SimplexSection), 2),
)
_TABS = {
    "Overview": "The row's answer, and how firmly the data support it.",
    "Why": "How each of the row's values pushes for one class over another.",
    "What if": "Change the row's values or type a new case, and see what would settle it.",
}


class InspectorPanel(QWidget):
    caution_dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._subject: Subject | None = None
        self._pair_was_picked = False
        self._several: tuple[Predictions, int, Settings] | None = None
        self._opened: str | None = None
        *upper, lowest = _BANDS
        self.overview = SectionColumn(
            (((SummarySection,), 0), *upper, ((SimilarSection,), 0), lowest)
        )
        (self.similar,) = self.overview.findChildren(SimilarSection)
        self.why = WhyPage()
        self.what_if = WhatIfPage((((HeadingSection,), 0), *_BANDS))
        self._pages = (self.overview, self.why, self.what_if)
        self.why.pair_picked.connect(self._pick_pair)
        self.what_if.caution_dragged.connect(self.caution_dragged)
        self.overview.pair_picked.connect(self._pick_pair)
        self.overview.caution_dragged.connect(self.caution_dragged)
        self.targets = TargetsPage()
        self.targets.target_opened.connect(self._open_target)
        self._hint = plain_label("Select a row to see why it got its prediction.", "muted", True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tabs = QTabBar()
        self.back = tool_button(
            "‹ All targets", self._close_target, "Back to all of this row's targets"
        )
        self._header = self._make_header()
        self._views = (*self._pages, self.targets, self._hint)
        views = ((view, 1) for view in self._views)
        vbox(card(self._header, *views, margins=1, spacing=0), on=self, margins=0)
        self.setMinimumWidth(360)
        self.clear()

    def _make_header(self) -> QWidget:
        self.tabs.setAccessibleName("Inspector pages")
        self.tabs.setExpanding(False)
        self.tabs.setStyleSheet("QTabBar::tab { padding: 4px 10px 3px; }")
        for title, meaning in _TABS.items():
            self.tabs.setTabToolTip(self.tabs.addTab(title), tooltip(meaning))
        self.tabs.currentChanged.connect(self._present)
        return holder(hbox((self.tabs, 1), self.back, margins=(4, 0, 6, 0)))

    def show_row(self, forecast: Forecast, row: int, settings: Settings) -> None:
        self._several = None
        self._explain(forecast, row, settings)

    def show_targets(self, predictions: Predictions, row: int, settings: Settings) -> None:
        """Show a row's targets. One that was opened in full stays open from row to row."""
        if len(predictions.forecasts) == 1:
            self.show_row(predictions.forecasts[0], row, settings)
            return
        self._several = predictions, row, settings
        for forecast in predictions.forecasts:
            if forecast.target.name == self._opened:
                self._explain(forecast, row, settings)
                return
        self._forget()
        self.targets.present(predictions, row, settings)
        self._reveal(self.targets)

    def clear(self) -> None:
        self._several = None
        self._forget()
        self._reveal(self._hint)

    def _forget(self) -> None:
        self._subject = None
        for page in self._pages:
            page.forget()

    def _open_target(self, position: int) -> None:
        if self._several:
            self._opened = self._several[0].forecasts[position].target.name
            self.show_targets(*self._several)

    def _close_target(self) -> None:
        self._opened = None
        if self._several:
            self.show_targets(*self._several)

    def _explain(self, forecast: Forecast, row: int, settings: Settings) -> None:
        explanation = Explanation(forecast, row, settings)
        pair = self._lasting_pair(explanation)
        self._pair_was_picked &= pair is not None
        self._subject = Subject(explanation, pair or explanation.top_pair)
        self._present()

    def _lasting_pair(self, new: Explanation) -> tuple[int, int] | None:
        """Give the pair last shown, if the row is the same. A picked one outlasts retraining."""
        if self._subject is None or self._subject.pair is None:
            return None
        old, pair = self._subject.explanation, self._subject.pair
        if (old.row, old.classes) != (new.row, new.classes) or not set(pair) <= set(new.ranking):
            return None
        unchanged = old.forecast is new.forecast and old.best_guess == new.best_guess
        return pair if unchanged or self._pair_was_picked else None

    def _pick_pair(self, first: int, second: int) -> None:
        if self._subject:
            self._pair_was_picked = True
            self._subject = Subject(self._subject.explanation, (first, second))
            self._present()

    def _present(self) -> None:
        if self._subject:
            page = self._pages[self.tabs.currentIndex()]
            page.present(self._subject)
            self._reveal(page)

    def _reveal(self, shown: QWidget) -> None:
        for view in self._views:
            if view is not shown:
                view.hide()
        shown.show()
        self._header.setVisible(shown in self._pages)
        self.back.setVisible(self._several is not None)
