"""The row, its set, its truth and the sentence that says why."""

import numpy as np
from PySide6.QtCore import Qt

from credal_engine.core.arrays import MISSING
from credal_engine.prediction.explanation import Explanation
from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.text import plain_label


class SummarySection(Section):
    def __init__(self) -> None:
        super().__init__()
        self.heading = ElidedLabel("heading")
        self.facts = ElidedLabel("muted")
        self.notes = plain_label(role="warning", wrap=True)
        self.sentence = plain_label(wrap=True)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        for label in (self.heading, self.facts, self.notes, self.sentence):
            self.body.addWidget(label)
        for label in (self.notes, self.sentence):
            label.setMinimumWidth(1)

    def present(self, subject: Subject) -> None:
        row = subject.explanation
        kept = [row.classes[c] for c in row.ranking if row.in_set[c]]
        named = " or ".join(kept) if len(kept) < 4 else f"{len(kept)} classes: {', '.join(kept)}"
        self.heading.setText(f"Row {row.row + 1:,} · {named}")
        origin = f"Predicted by {row.part.origin or 'the model trained on all rows'}"
        self.facts.setText(" · ".join(filter(None, [_truth(row), origin])))
        (notes,) = row.forecast.notes(np.array([row.row]))
        self.notes.setText(notes)
        self.notes.setVisible(bool(notes))
        self.sentence.setText(row.sentence(*subject.pair or ()))


def _truth(row: Explanation) -> str:
    truth = int(row.forecast.truth[row.row])
    if truth == MISSING:
        return ""
    if truth == len(row.classes):
        return "✗ Truth: a class that the model never saw"
    return f"{'✓' if row.in_set[truth] else '✗'} Truth: {row.classes[truth]}"
