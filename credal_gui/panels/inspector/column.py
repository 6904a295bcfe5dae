"""A scrolling column of sections."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from credal_gui.panels.inspector.section import Section, Subject

Bands = tuple[tuple[tuple[type[Section], ...], int], ...]
"""Each band's sections side by side, and its share of any spare height."""


class Scroller(QScrollArea):
    """A page of the inspector. Its widgets go in `column`."""

    def __init__(self) -> None:
        super().__init__()
        page = QWidget()
        self.column = QVBoxLayout(page)
        self.column.setContentsMargins(12, 4, 12, 2)
        self.column.setSpacing(4)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidgetResizable(True)
        self.setWidget(page)


class SectionColumn(Scroller):
    pair_picked = Signal(int, int)
    caution_dragged = Signal(float)

    def __init__(self, bands: Bands) -> None:
        super().__init__()
        self._bands: list[tuple[QWidget, list[Section]]] = []
        for kinds, stretch in bands:
            self.column.addWidget(self._band([kind() for kind in kinds]), stretch)
        self.column.addStretch()

    def _band(self, sections: list[Section]) -> QWidget:
        band = QWidget()
        line = QHBoxLayout(band)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(12)
        for section in sections:
            line.addWidget(section, 2 if section is not sections[0] else 3)
            section.pair_picked.connect(self.pair_picked)
            section.caution_dragged.connect(self.caution_dragged)
        self._bands.append((band, sections))
        return band

    def present(self, subject: Subject) -> None:
        for band, sections in self._bands:
            shown = [section for section in sections if section.applies(subject)]
            for section in shown:
                section.present(subject)
            for section in sections:
                section.setVisible(section in shown)
            band.setVisible(bool(shown))

    def forget(self) -> None:
        for _, sections in self._bands:
            for section in sections:
                section.forget()
