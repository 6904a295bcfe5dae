"""The choice of two classes to compare."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from credal_gui.panels.inspector.section import Subject
from credal_gui.widgets.elided import ElidedComboBox
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.text import plain_label, tooltip


class PairChoice(QWidget):
    picked = Signal(int, int)

    def __init__(self, link: str = "÷") -> None:
        super().__init__()
        self._pair = (0, 1)
        self._listed: tuple[tuple[str, ...], list[int]] = ((), [])
        self.first, self.second = ElidedComboBox(), ElidedComboBox()
        for box, name in ((self.first, "First class"), (self.second, "Second class")):
            box.setAccessibleName(name)
            box.setToolTip(tooltip("One of the two classes to compare."))
            box.activated.connect(self._pick)
        between = plain_label(link, "muted")
        hbox((self.first, 1), between, (self.second, 1), on=self, margins=0, spacing=8)

    def show_pair(self, subject: Subject) -> None:
        assert subject.pair is not None
        self._pair, row = subject.pair, subject.explanation
        listed = row.classes, row.ranking.tolist()
        for box, chosen in zip((self.first, self.second), self._pair, strict=True):
            if listed != self._listed:
                box.clear()
                for position in listed[1]:
                    box.addItem(row.classes[position], position)
            box.setCurrentIndex(listed[1].index(chosen))
        self._listed = listed

    def _pick(self) -> None:
        first, second = self.first.currentData(), self.second.currentData()
        # Choosing the other box's class swaps the two.
        self.picked.emit(*(self._pair[::-1] if first == second else (first, second)))
