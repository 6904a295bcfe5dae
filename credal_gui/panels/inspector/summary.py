"""The row, its set, its truth and the sentence that says why."""

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QResizeEvent

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.sentence import evidence_text
from credal_engine.core.arrays import MISSING
from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.text import plain_label, set_or_hide, tooltip

_REWORDING = 8
"""Pixels of each line kept free for a slightly longer wording."""
_EVIDENCE = (
    "The probabilities are about as firm as if they had been counted on this many rows just like "
    "this one. The fewer, the wider their ranges. It is an estimate, and falls towards 0 for a "
    "row that is unlike any training row."
)


class SummarySection(Section):
    def __init__(self) -> None:
        super().__init__()
        self._topic: tuple[object, int] = (None, 0)
        self.heading = ElidedLabel("heading")
        self.facts = ElidedLabel("muted")
        self.evidence = plain_label(role="muted")
        self.evidence.setToolTip(tooltip(_EVIDENCE))
        self.notes = plain_label(role="warning", wrap=True)
        self.sentence = plain_label(wrap=True, selectable=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        for label in (self.heading, self.facts, self.evidence, self.notes, self.sentence):
            self.body.addWidget(label)
        for label in (self.notes, self.sentence):
            label.setMinimumWidth(1)

    def present(self, subject: Subject) -> None:
        row = subject.explanation
        self.heading.setText(subject.heading)
        origin = f"Predicted by {row.fold.origin or 'the full model'}"
        self.facts.setText(" · ".join(filter(None, [_truth(row), origin])))
        set_or_hide(self.evidence, "" if row.evidence is None else evidence_text(row.evidence))
        (notes,) = row.forecast.notes(np.array([row.row]))
        set_or_hide(self.notes, notes)
        self._say(row.sentence(*subject.pair or ()), (row.row, subject.pair))

    def _say(self, text: str, topic: object) -> None:
        """A change of α rewords the sentence, which must not move the plot being dragged."""
        self.sentence.setText(text)
        width = self.sentence.width()
        box = self.sentence.fontMetrics().boundingRect(
            QRect(0, 0, width - _REWORDING, 0), Qt.TextFlag.TextWordWrap, text
        )
        reserved = self.sentence.minimumHeight() if (topic, width) == self._topic else 0
        self._topic = topic, width
        self.sentence.setMinimumHeight(max(reserved, box.height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._say(self.sentence.text(), self._topic[0])


class HeadingSection(Section):
    """The set alone, where there is no room for the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.heading = ElidedLabel("heading")
        self.body.addWidget(self.heading)

    def present(self, subject: Subject) -> None:
        self.heading.setText(subject.heading)


def _truth(row: Explanation) -> str:
    truth = int(row.forecast.truth[row.row])
    if truth == MISSING:
        return ""
    if truth == len(row.classes):
        return "✗ Truth: a class that the model never saw"
    return f"{'✓' if row.in_set[truth] else '✗'} Truth: {row.classes[truth]}"
