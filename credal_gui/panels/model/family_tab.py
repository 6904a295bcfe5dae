"""The tab that shows a tree, a forest, a neural network or a blend, as the model may be."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from credal_engine.data.rows import Rows
from credal_engine.models.joint import Marginal
from credal_engine.predicting.fold import Fold
from credal_engine.predicting.predictor import Predictor
from credal_gui.panels.families.views import VIEWS, FamilyView
from credal_gui.state.analysis import Analysis
from credal_gui.state.results import Results
from credal_gui.widgets.buttons import push_button
from credal_gui.widgets.card import card
from credal_gui.widgets.elided import ElidedComboBox
from credal_gui.widgets.layout import STRETCH, hbox, holder, vbox
from credal_gui.widgets.text import plain_label

_DEPENDENT = (
    "This target depends on other targets, so no single model predicts it. "
    "Choose one that no arc points to in the Network tab."
)


class FamilyTab(QWidget):
    """Follows the family in the form, and shows the model that predicted the selected row."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._row: int | None = None
        self._rowless: Fold | None = None
        self.target = ElidedComboBox()
        self.target.setAccessibleName("Target")
        self.target.setFixedWidth(220)
        self.target.activated.connect(lambda: self.follow(self._row))
        caption = plain_label("The model for", "muted")
        self._choice = holder(hbox(caption, self.target, STRETCH, margins=(9, 0, 0, 0)))
        self.notice = plain_label(role="muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.train = push_button("Train", analysis.train, role="primary")
        self._pages = QStackedWidget()
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button = hbox(STRETCH, self.train, STRETCH)
        self._pages.addWidget(card(STRETCH, self.notice, button, STRETCH, margin=None, spacing=12))
        self._pages.addWidget(self._scroller)
        vbox(self._choice, (self._pages, 1), on=self, margins=0)

    @property
    def family(self) -> FamilyView | None:
        return VIEWS.get(self._analysis.settings.family)

    @property
    def view(self) -> QWidget | None:
        """None while a notice stands in for the model."""
        return self._scroller.widget() if self._pages.currentWidget() is self._scroller else None

    def follow(self, row: int | None) -> None:
        self._row = row
        if self.isVisible() and (family := self.family):
            self._show(family)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.follow(self._row)

    def _show(self, family: FamilyView) -> None:
        analysis, results = self._analysis, self._analysis.results
        if results is None or results.settings.family is not analysis.settings.family:
            self._offer([])
            self._say(f"Train to see {family.contents}.", can_train=True)
            return
        self._offer([target.name for target in results.predictor.targets])
        fold, place = self._locate(results, self.target.currentIndex())
        if isinstance(fold.model, Marginal):
            self._say(_DEPENDENT, can_train=False)
            return
        if not isinstance(view := self._scroller.widget(), family.view):
            view = family.view()
            self._scroller.setWidget(view)
            view.setAutoFillBackground(False)
        self._pages.setCurrentWidget(self._scroller)
        view.show_model(fold, place, fold.settled(results.settings))

    def _offer(self, names: list[str]) -> None:
        if names != [self.target.itemText(place) for place in range(self.target.count())]:
            self.target.clear()
            self.target.addItems(names)
        self._choice.setVisible(len(names) > 1)

    def _locate(self, results: Results, target: int) -> tuple[Fold, int | None]:
        if predictions := results.shown:
            fold, place = predictions.forecasts[target].locate(self._row or 0)
            return fold, None if self._row is None else place
        predictor = results.predictor
        if self._rowless is None or self._rowless.model is not predictor.models[target]:
            self._rowless = _without_rows(predictor, target)
        return self._rowless, None

    def _say(self, notice: str, can_train: bool) -> None:
        self.notice.setText(notice)
        self.train.setVisible(can_train)
        self.train.setEnabled(not self._analysis.training)
        self._pages.setCurrentIndex(0)


def _without_rows(predictor: Predictor, target: int) -> Fold:
    """An opened model, before it has been given a table."""
    fold = predictor.folds(np.empty(0, np.int32))[target]
    rows = Rows.none([each.variable for each in predictor.features])
    return replace(fold, beliefs=fold.model.ask(rows, predictor.settings.options))
