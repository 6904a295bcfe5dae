"""A scrolling column of sections."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.widgets.layout import hbox, holder, vbox

Bands = tuple[tuple[tuple[type[Section], ...], int], ...]
"""Each band's sections side by side, and its share of any spare height."""


class Scroller(QScrollArea):
    """A page of the inspector. Its widgets go in `column`."""

    def __init__(self) -> None:
        super().__init__()
        page = QWidget()
        self.column = vbox(on=page, margins=(12, 4, 12, 2), spacing=4)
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
        first, *others = sections
        band = holder(hbox((first, 3), *((each, 2) for each in others), margins=0, spacing=12))
        for section in sections:
            section.pair_picked.connect(self.pair_picked)
            section.caution_dragged.connect(self.caution_dragged)
        self._bands.append((band, sections))
        return band

    def append(self, section: Section) -> None:
        band = self._band([section])
        self.column.insertWidget(len(self._bands) - 1, band)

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
