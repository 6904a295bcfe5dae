"""The main measures, with all the others a click away."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QGridLayout,
    QLabel,
    QMenu,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from credal_engine.evaluation.measures import MEASURES, Measures, measure_text
from credal_gui.widgets.text import plain_label, tooltip

_MAIN = ("determinacy", "single_accuracy", "u65")


class Summary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._measures: Measures = {}
        self.main = {name: _explained(name, "", "figure") for name in _MAIN}
        self.all = {name: _explained(name, "", "heading") for name in MEASURES}
        self.button = QToolButton()
        self.button.setText("All measures")
        self.button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.button.setMenu(self._menu())
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(0)
        for place, (name, figure) in enumerate(self.main.items()):
            # A fixed size, or the slider would change length under the pointer.
            figure.setText("100.0%")
            figure.ensurePolished()
            figure.setFixedSize(figure.sizeHint())
            grid.addWidget(figure, 0, place, Qt.AlignmentFlag.AlignLeft)
            grid.addWidget(_explained(name, MEASURES[name].label, "muted"), 1, place)
        grid.addWidget(self.button, 0, len(_MAIN), 2, 1)
        self.show_measures({})

    def show_measures(self, measures: Measures) -> None:
        self._measures = measures
        self.button.setEnabled(bool(measures.get("rows")))
        self._fill(self.main)

    def set_lagging(self, lagging: bool) -> None:
        """Grey figures are those of earlier settings."""
        for figure in self.main.values():
            figure.setEnabled(not lagging)

    def _fill(self, labels: dict[str, QLabel]) -> None:
        for name, label in labels.items():
            label.setText(measure_text(name, self._measures.get(name)))

    def _menu(self) -> QMenu:
        sheet = QWidget()
        grid = QGridLayout(sheet)
        grid.setHorizontalSpacing(16)
        for row, (name, figure) in enumerate(self.all.items()):
            grid.addWidget(plain_label(MEASURES[name].label), row, 0)
            grid.addWidget(figure, row, 1, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(plain_label(MEASURES[name].help, "muted"), row, 2)
        menu = QMenu(self)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(sheet)
        menu.addAction(holder)
        menu.aboutToShow.connect(lambda: self._fill(self.all))
        return menu


def _explained(name: str, text: str, role: str) -> QLabel:
    label = plain_label(text, role)
    label.setToolTip(tooltip(MEASURES[name].help))
    return label
