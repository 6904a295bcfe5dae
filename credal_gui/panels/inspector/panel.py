"""The inspector's sections, and the pair of classes that they compare."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from credal_engine.prediction.explanation import Explanation
from credal_engine.prediction.forecast import Forecast
from credal_engine.settings.values import Settings
from credal_gui.panels.inspector.dominance import DominanceSection
from credal_gui.panels.inspector.probabilities import IntervalSection, SimplexSection
from credal_gui.panels.inspector.profile import ProfileSection
from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.panels.inspector.summary import SummarySection
from credal_gui.widgets.text import plain_label

# Each band's sections side by side, and its share of any spare height.
_BANDS: tuple[tuple[tuple[type[Section], ...], int], ...] = (
    ((SummarySection,), 0),
    ((IntervalSection,), 0),
    ((ProfileSection,), 3),
    ((DominanceSection, SimplexSection), 2),
)


class InspectorPanel(QWidget):
    caution_dragged = Signal(float)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._subject: Subject | None = None
        self._pair_was_picked = False
        self._bands: list[tuple[QWidget, list[Section]]] = []
        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(12, 8, 12, 4)
        column.setSpacing(6)
        for kinds, stretch in _BANDS:
            column.addWidget(self._band([kind() for kind in kinds]), stretch)
        column.addStretch()
        self.scroller = QScrollArea()
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setWidgetResizable(True)
        self.scroller.setWidget(page)
        self._hint = plain_label("Select a row to see why it got its prediction.", "muted", True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        card = QFrame()
        card.setProperty("role", "card")
        inside = QVBoxLayout(card)
        inside.setContentsMargins(1, 1, 1, 1)
        inside.addWidget(self.scroller)
        inside.addWidget(self._hint)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(card)
        self.setMinimumWidth(360)
        self.clear()

    def _band(self, sections: list[Section]) -> QWidget:
        band = QWidget()
        line = QHBoxLayout(band)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(12)
        for section in sections:
            line.addWidget(section, 2 if section is not sections[0] else 3)
            section.pair_picked.connect(self._pick_pair)
            section.caution_dragged.connect(self.caution_dragged)
        self._bands.append((band, sections))
        return band

    def show_row(self, forecast: Forecast, row: int, settings: Settings) -> None:
        explanation = Explanation(forecast, row, settings)
        pair = self._lasting_pair(explanation)
        if pair is None:
            self._pair_was_picked = False
            if len(explanation.ranking) > 1:
                pair = int(explanation.ranking[0]), int(explanation.ranking[1])
        self._present(Subject(explanation, pair))

    def clear(self) -> None:
        self._subject = None
        for _, sections in self._bands:
            for section in sections:
                section.forget()
        self.scroller.hide()
        self._hint.show()

    def _lasting_pair(self, new: Explanation) -> tuple[int, int] | None:
        """The pair stays with the row. One that the user picked outlasts retraining too."""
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
            self._present(Subject(self._subject.explanation, (first, second)))

    def _present(self, subject: Subject) -> None:
        self._subject = subject
        for band, sections in self._bands:
            shown = [section for section in sections if section.applies(subject)]
            for section in shown:
                section.present(subject)
            for section in sections:
                section.setVisible(section in shown)
            band.setVisible(bool(shown))
        self._hint.hide()
        self.scroller.show()
