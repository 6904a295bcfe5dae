"""The main measures, with all the others a click away."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QMenu, QWidget

from credal_engine.models.settings.values import Settings
from credal_engine.predicting.measures.intervals import measures_with_intervals
from credal_engine.predicting.measures.names import (
    ALL_MEASURES,
    INTERVAL,
    INTERVALS_HELP,
    Measures,
    interval_text,
    measure_text,
)
from credal_gui.state.deciding import Outcome
from credal_gui.widgets.controls import sheet_menu, tool_button
from credal_gui.widgets.text import plain_label

_FOR_ONE = ("determinacy", "single_accuracy")
_FOR_SEVERAL = ("abstention_rate", "error_on_decided")
_THIRDS = ("accuracy", "coverage", "hamming_loss", "cost", "expected_accuracy")


class Summary(QWidget):
    """The summary shows the measures of one target, or the joint ones of several."""

    def __init__(self) -> None:
        super().__init__()
        self._outcome: Outcome | None = None
        self._featured: tuple[str, ...] = ()
        names = (*_FOR_ONE, *_FOR_SEVERAL, *_THIRDS)
        self.main = {name: _explained(name, "", "figure") for name in names}
        self._captions = {
            name: _explained(name, ALL_MEASURES[name].label, "muted") for name in names
        }
        self.all = {name: _explained(name, "", "heading") for name in ALL_MEASURES}
        self._lines: dict[str, tuple[QLabel, ...]] = {}
        self.button = tool_button("All measures", self._menu())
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
            grid.addWidget(self._captions[name], 1, place)
        grid.addWidget(self.button, 0, len(names), 2, 1)
        # These take turns in one place, which must not move the controls beside it.
        turns = [labels[name] for labels in (self.main, self._captions) for name in _THIRDS]
        widest = max(label.sizeHint().width() for label in turns)
        for name in _THIRDS:
            self.main[name].setFixedWidth(widest)
        self.show_outcome(None, Settings())

    def show_outcome(
        self, outcome: Outcome | None, settings: Settings, so_far: Measures | None = None
    ) -> None:
        """Show an outcome's figures or, while a training goes on, its figures `so_far`."""
        self._outcome = outcome
        measures = so_far or (outcome.figures() if outcome else {})
        if "abstention_rate" in measures or (not measures and settings["target_count"] > 1):
            first, third = _FOR_SEVERAL, "hamming_loss"
        else:
            first, third = _FOR_ONE, "coverage" if settings["tune"] == "coverage" else "accuracy"
        third = "cost" if settings.has_costs else third
        unlabelled = "expected_accuracy" in measures and not measures.get("rows")
        self._feature((*first, "expected_accuracy" if unlabelled else third))
        self.button.setEnabled(bool(measures.get("rows")) and not so_far)
        _fill(self.main, measures)

    def set_lagging(self, lagging: bool) -> None:
        """Grey the figures while they are those of earlier settings."""
        for figure in self.main.values():
            figure.setEnabled(not lagging)

    def _feature(self, names: tuple[str, ...]) -> None:
        if names != self._featured:
            self._featured = names
            # Hiding comes first, or for a moment the bar would be wider, and stretch the window.
            labels = (*self.main.items(), *self._captions.items())
            for name, label in sorted(labels, key=lambda each: each[0] in names):
                label.setVisible(name in names)

    def _menu(self) -> QMenu:
        sheet = QWidget()
        grid = QGridLayout(sheet)
        grid.setHorizontalSpacing(16)
        for row, (name, figure) in enumerate(self.all.items()):
            title = plain_label(ALL_MEASURES[name].label)
            meaning = plain_label(ALL_MEASURES[name].help, "muted")
            interval = plain_label(role="muted", tip=INTERVALS_HELP)
            self._lines[name] = interval, title, figure, meaning
            grid.addWidget(title, row, 0)
            grid.addWidget(figure, row, 1, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(interval, row, 2)
            grid.addWidget(meaning, row, 3)
        menu = sheet_menu(sheet, self)
        menu.aboutToShow.connect(self._fill_menu)
        return menu

    def _fill_menu(self) -> None:
        if (outcome := self._outcome) is None:
            return
        measures = measures_with_intervals(
            [outcome.predictions], outcome.decisions, outcome.settings, by_class=False
        )
        _fill(self.all, measures)
        for name, line in self._lines.items():
            line[0].setText((ends := interval_text(name, measures)) and f"{INTERVAL} {ends}")
            for label in line:
                label.setVisible(name in measures)
        # A menu measures its entries again only when one of them changes.
        self.button.menu().actions()[0].setData(len(measures))


def _fill(labels: dict[str, QLabel], measures: Measures) -> None:
    for name, label in labels.items():
        label.setText(measure_text(name, measures.get(name)))


def _explained(name: str, text: str, role: str) -> QLabel:
    return plain_label(text, role, tip=ALL_MEASURES[name].help)
