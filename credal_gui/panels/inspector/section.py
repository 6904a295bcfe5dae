"""What the inspector's pages are made of: sections in a scrolling column, about one subject."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from credal_engine.analysis.explaining.explanation import Explanation
from credal_gui.plots.intervals import ClassRange
from credal_gui.widgets.controls import ElidedComboBox
from credal_gui.widgets.layout import STRETCH, hbox, holder, vbox
from credal_gui.widgets.text import plain_label

LEADING = 5
"""Of many classes, a section shows so many."""
Bands = tuple[tuple[tuple[type["Section"], ...], int], ...]
"""Each band has sections side by side, and a share of any spare height."""


@dataclass(frozen=True)
class Subject:
    """A subject is the row on show, with two classes to compare unless the model knows one.

    `title` names a case that is not a row of the table.
    """

    explanation: Explanation
    pair: tuple[int, int] | None
    title: str = ""

    @property
    def name(self) -> str:
        return self.title or f"Row {self.explanation.row + 1:,}"

    @property
    def heading(self) -> str:
        row = self.explanation
        kept = [row.classes[c] for c in row.ranking[row.in_set[row.ranking]]]
        named = " or ".join(kept) if len(kept) < 4 else f"one of {len(kept)} ({', '.join(kept)})"
        span = row.forecast.target.span_text(np.flatnonzero(row.in_set).tolist())
        return f"{self.name} · {row.forecast.target.name}: {span or named}"

    def ranges(self, classes: Iterable[int]) -> list[ClassRange]:
        row, shown = self.explanation, [int(c) for c in classes]
        return [
            ClassRange(row.classes[c], c, row.probabilities[c], lower, upper, row.in_set[c])
            for c, lower, upper in zip(shown, *row.bounds(shown), strict=True)
        ]

    def leading(self) -> list[int]:
        """List the first classes of the ranking, with the pair always among them."""
        ranking = self.explanation.ranking.tolist()
        pair = self.pair or ()
        others = [c for c in ranking if c not in pair][: LEADING - len(pair)]
        return self.in_order([*pair, *others])

    def in_order(self, classes: Iterable[int]) -> list[int]:
        """Put grades in their own order, and other classes in that of the ranking."""
        row = self.explanation
        return sorted(classes, key=int if row.fold.target.ordered else row.ranking.tolist().index)


class Section(QWidget):
    pair_picked = Signal(int, int)
    caution_dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.body = vbox(on=self, margins=0, spacing=2)

    def applies(self, subject: Subject) -> bool:
        """Say whether the section has anything to show. If not, it is hidden."""
        return True

    def present(self, subject: Subject) -> None:
        """Show a subject. This is called on every step of the slider."""
        raise NotImplementedError

    def forget(self) -> None:
        """Let go of anything that keeps a forecast alive."""

    def add_title(self, text: str, meaning: str, *beside: QWidget) -> None:
        title = plain_label(text, "heading", tip=meaning)
        self.body.addLayout(hbox(title, STRETCH, *beside, spacing=8))


class Scroller(QScrollArea):
    """This is a page of the inspector, whose widgets go in `column`."""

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


class PairChoice(QWidget):
    picked = Signal(int, int)

    def __init__(self, link: str = "÷") -> None:
        super().__init__()
        self._pair = (0, 1)
        self._listed: tuple[tuple[str, ...], list[int]] = ((), [])
        meaning = "One of the two classes to compare."
        self.first, self.second = (
            ElidedComboBox(f"{n} class", meaning) for n in ("First", "Second")
        )
        for box in (self.first, self.second):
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
