"""The tab that shows a tree, a forest, a neural network or a blend, as the model may be."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QPushButton, QStackedWidget, QVBoxLayout

from credal_engine.models.base import Model
from credal_gui.panels.families.auto import AutoView
from credal_gui.panels.families.forest import ForestView
from credal_gui.panels.families.neural import NeuralView
from credal_gui.panels.families.tree import TreeView
from credal_gui.state.analysis import Analysis
from credal_gui.widgets.text import plain_label

View = TreeView | ForestView | NeuralView | AutoView


@dataclass(frozen=True)
class Family:
    title: str
    contents: str
    view: Callable[[], View]


FAMILIES = {
    "tree": Family("Tree", "the tree, with the selected row's path and rule", TreeView),
    "forest": Family("Forest", "the features that the trees use, and how they vote", ForestView),
    "bnn": Family("Neural network", "whether the sampled networks can be trusted", NeuralView),
    "auto": Family("Blend", "the models in the blend, and the weight of each", AutoView),
}
_DEPENDENT = (
    "This target depends on others, so no single model predicts it. "
    "In Predictions, choose a target that has no parent."
)


class FamilyTab(QStackedWidget):
    """Follows the family in the form, and shows the model that predicted the selected row."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._row: int | None = None
        self._views: dict[Family, View] = {}
        self.notice = plain_label(role="muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.train = QPushButton("Train")
        self.train.setProperty("role", "primary")
        self.train.clicked.connect(analysis.train)
        page = QFrame()
        page.setProperty("role", "card")
        column = QVBoxLayout(page)
        column.setSpacing(12)
        column.addStretch()
        column.addWidget(self.notice)
        column.addWidget(self.train, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addStretch()
        self.addWidget(page)

    @property
    def family(self) -> Family | None:
        return FAMILIES.get(self._analysis.settings["model"])

    def follow(self, row: int | None) -> None:
        self._row = row
        if self.isVisible() and (family := self.family):
            self._show(family)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.follow(self._row)

    def _show(self, family: Family) -> None:
        analysis, row = self._analysis, self._row
        forecast, settings = analysis.forecast, analysis.shown_settings
        if forecast is None or settings["model"] != analysis.settings["model"]:
            can_train = analysis.dataset is not None
            step = "Train" if can_train else "Predict a file"
            self._say(f"{step} to see {family.contents}.", can_train)
            return
        part, place = forecast.locate(row or 0)
        if not isinstance(part.classifier.model, Model):
            self._say(_DEPENDENT, can_train=False)
            return
        if family not in self._views:
            self._views[family] = family.view()
            self.addWidget(self._views[family])
        view = self._views[family]
        self.setCurrentWidget(view)
        view.show_model(part, None if row is None else place, part.classifier.settled(settings))

    def _say(self, notice: str, can_train: bool) -> None:
        self.notice.setText(notice)
        self.train.setVisible(can_train)
        self.train.setEnabled(not self._analysis.training)
        self.setCurrentIndex(0)
