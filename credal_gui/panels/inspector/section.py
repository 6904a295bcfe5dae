"""What the inspector's sections share."""

from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from credal_engine.analysis.explaining.explanation import Explanation
from credal_gui.plots.intervals import ClassRange
from credal_gui.widgets.layout import STRETCH, hbox, vbox
from credal_gui.widgets.text import plain_label

LEADING = 5
"""How many classes a section shows of many."""


@dataclass(frozen=True)
class Subject:
    """The row on show, and the two classes to compare: None if the model knows only one.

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
        return f"{self.name} · {row.forecast.target.name}: {named}"

    def ranges(self, classes: Iterable[int]) -> list[ClassRange]:
        row, shown = self.explanation, [int(c) for c in classes]
        return [
            ClassRange(row.classes[c], c, row.probabilities[c], lower, upper, row.in_set[c])
            for c, lower, upper in zip(shown, *row.bounds(shown), strict=True)
        ]

    def leading(self) -> list[int]:
        """The first classes of the ranking, with the pair always among them."""
        ranking = self.explanation.ranking.tolist()
        pair = self.pair or ()
        others = [c for c in ranking if c not in pair][: LEADING - len(pair)]
        return sorted([*pair, *others], key=ranking.index)


class Section(QWidget):
    pair_picked = Signal(int, int)
    caution_dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.body = vbox(on=self, margins=0, spacing=2)

    def applies(self, subject: Subject) -> bool:
        """A section that has nothing to say is hidden."""
        return True

    def present(self, subject: Subject) -> None:
        """Called on every step of the slider."""
        raise NotImplementedError

    def forget(self) -> None:
        """Let go of anything that keeps a forecast alive."""

    def add_title(self, text: str, meaning: str, *beside: QWidget) -> None:
        title = plain_label(text, "heading", tip=meaning)
        self.body.addLayout(hbox(title, STRETCH, *beside, spacing=8))
