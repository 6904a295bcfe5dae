"""The tab that shows a tree, a forest, a neural network or a blend, as the model may be."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from credal_engine.data.rows import Rows
from credal_engine.models.families.auto.family import FAMILY as AUTO
from credal_engine.models.families.forest.family import FAMILY as FOREST
from credal_engine.models.families.neural.family import FAMILY as NEURAL
from credal_engine.models.families.tree.family import FAMILY as TREE
from credal_engine.models.joint import Marginal
from credal_engine.predicting.fold import Fold
from credal_engine.predicting.predictor import Predictor
from credal_gui.panels.families.members import AutoView, ForestView
from credal_gui.panels.families.neural import NeuralView
from credal_gui.panels.families.tree import TreeView
from credal_gui.state.analysis import Analysis
from credal_gui.state.results import Results
from credal_gui.widgets.controls import ElidedComboBox
from credal_gui.widgets.layout import STRETCH, hbox, holder, scrolling, vbox
from credal_gui.widgets.notices import ResultArea
from credal_gui.widgets.text import plain_label

_DEPENDENT = (
    "This target depends on other targets, so no single model predicts it. "
    "Choose one that no arc points to in the Network tab."
)


@dataclass(frozen=True)
class FamilyView:
    title: str
    contents: str
    view: type[TreeView | ForestView | NeuralView | AutoView]


VIEWS = {
    TREE: FamilyView("Tree", "the tree, with the selected row's path and rule", TreeView),
    FOREST: FamilyView("Forest", "the features that the trees use, and how they vote", ForestView),
    NEURAL: FamilyView("Neural network", "whether the sampled networks can be trusted", NeuralView),
    AUTO: FamilyView("Blend", "the models in the blend, and the weight of each", AutoView),
}


class FamilyTab(QWidget):
    """This tab follows the form's family, and shows the model that predicted the selected row."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._row: int | None = None
        self._rowless: Fold | None = None
        self._shown: object = None
        self.target = ElidedComboBox("Target", width=220)
        self.target.activated.connect(lambda: self.follow(self._row))
        caption = plain_label("The model for", "muted")
        self._choice = holder(hbox(caption, self.target, STRETCH, margins=(9, 0, 0, 0)))
        self._scroller = scrolling(QWidget())
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.area = ResultArea(self._scroller, role="primary")
        self.area.acted.connect(analysis.train)
        vbox(self._choice, (self.area, 1), on=self, margins=0)

    @property
    def kind(self) -> FamilyView | None:
        return VIEWS.get(self._analysis.settings.family)

    @property
    def view(self) -> QWidget | None:
        """Give the model's view, or None while a notice stands in for it."""
        return self._scroller.widget() if self.area.currentWidget() is self._scroller else None

    def follow(self, row: int | None) -> None:
        self._row = row
        if self.isVisible() and (family := self.kind):
            self._show(family)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.follow(self._row)

    def _show(self, family: FamilyView) -> None:
        analysis, results = self._analysis, self._analysis.results
        if results is None or results.settings.family is not analysis.settings.family:
            self._choice.hide()
            self.area.say(f"Train to see {family.contents}.", "Train")
            self.area.button.setEnabled(not analysis.training)
            return
        self.target.offer([target.name for target in results.predictor.targets])
        self._choice.setVisible(self.target.count() > 1)
        fold, place = self._locate(results, self.target.currentIndex())
        if isinstance(fold.model, Marginal):
            self.area.say(_DEPENDENT)
            return
        if not isinstance(view := self._scroller.widget(), family.view):
            view = family.view()
            self._scroller.setWidget(view)
            view.setAutoFillBackground(False)
        self.area.reveal()
        # Of all the views, only a tree's ranges follow the slider.
        if isinstance(view, TreeView) or self._shown != (view, fold, place):
            self._shown = view, fold, place
            view.show_model(fold, place, fold.settled(results.settings))

    def _locate(self, results: Results, target: int) -> tuple[Fold, int | None]:
        if predictions := results.shown:
            fold, place = predictions.forecasts[target].locate(self._row or 0)
            return fold, None if self._row is None else place
        predictor = results.predictor
        if self._rowless is None or self._rowless.model is not predictor.models[target]:
            self._rowless = _without_rows(predictor, target)
        return self._rowless, None


def _without_rows(predictor: Predictor, target: int) -> Fold:
    """Make a fold of no rows for an opened model that has not been given a table."""
    fold = predictor.folds(np.empty(0, np.int32))[target]
    rows = Rows.none([each.variable for each in predictor.features])
    return replace(fold, beliefs=fold.model.ask(rows, predictor.settings.options))
