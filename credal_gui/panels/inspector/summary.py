"""The sections that speak of a row in words: its set and why, a tree's rule, and similar rows."""

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QResizeEvent

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.sentence import evidence_text
from credal_engine.analysis.explaining.similar import SimilarRow, SimilarRows
from credal_engine.core.arrays import MISSING
from credal_engine.predicting.forecast import Forecast
from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.widgets.text import ElidedLabel, paragraph, plain_label, set_or_hide

_REWORDING = 8
"""So many pixels of each line are kept free for a slightly longer wording."""
_EVIDENCE = (
    "The probabilities are about as firm as if they had been counted on this many rows just like "
    "this one. The fewer, the wider their ranges. It is an estimate, and falls towards 0 for a "
    "row that is unlike any training row."
)
RULE_MEANING = (
    "The answers that take this row to a leaf of the tree. The range comes from the training "
    "rows in that leaf: the fewer they are, the wider it is. Where a value is missing, the row "
    "follows every branch, in proportion to the training rows that did."
)
_SHOWN, _NAMED_DIFFERENCES = 3, 6
_SIMILAR = (
    "Of the rows that this row's model learned from, those with the closest values. Each has its "
    "true class, and the values in which it differs, the greatest difference first."
)


class SummarySection(Section):
    def __init__(self) -> None:
        super().__init__()
        self._topic: tuple[object, int] = (None, 0)
        self.heading = ElidedLabel("heading")
        self.facts = ElidedLabel("muted")
        self.evidence = plain_label(role="muted", tip=_EVIDENCE)
        self.notes, self.sentence = paragraph("warning"), paragraph(selectable=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        for label in (self.heading, self.facts, self.evidence, self.notes, self.sentence):
            self.body.addWidget(label)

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
        """Show the sentence, in room that never shrinks as α rewords it and a plot is dragged."""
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
    """This section names only the set, for where there is no room for the rest."""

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
    mark = "✓ " * (int(row.in_set.sum()) == 1) if row.in_set[truth] else "✗ "
    return f"{mark}Truth: {row.classes[truth]}"


class TreeRuleSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self.add_title("Rule", RULE_MEANING)
        self.rule = plain_label(wrap=True, selectable=True)
        self.body.addWidget(self.rule)

    def applies(self, subject: Subject) -> bool:
        return subject.explanation.rule_text is not None

    def present(self, subject: Subject) -> None:
        self.rule.setText(subject.explanation.rule_text or "")


class SimilarSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self._search: SimilarRows | None = None
        self._shown: tuple[Forecast, int] | None = None
        self.sampled = plain_label("from a sample", "muted")
        self.add_title("Most similar training rows", _SIMILAR, self.sampled)
        self.lines = [ElidedLabel() for _ in range(_SHOWN)]
        for line in self.lines:
            self.body.addWidget(line)

    def look_in(self, run: Run | None) -> None:
        """Search this run's rows from now on. A saved model has no run, and so no rows."""
        if not (run and self._run and run.predictions is self._run.predictions):
            self._search = self._shown = None
        self._run = run

    def applies(self, subject: Subject) -> bool:
        return self._run is not None and subject.explanation.evidence is not None

    def present(self, subject: Subject) -> None:
        assert self._run is not None
        wanted = subject.explanation.forecast, subject.explanation.row
        if wanted == self._shown:
            return
        self._shown, self._search = wanted, self._search or SimilarRows(self._run)
        self.sampled.setVisible(self._search.is_sampled)
        texts = map(_text, self._search.of(*wanted, _SHOWN))
        for line in self.lines:
            line.setText(next(texts, ""))

    def forget(self) -> None:
        self._shown = None


def _text(similar: SimilarRow) -> str:
    named = similar.differences[:_NAMED_DIFFERENCES]
    more = ", …" * (len(named) < len(similar.differences))
    how = f"differs: {', '.join(named)}{more}" if named else "same values"
    return f"Row {similar.row + 1:,}: {similar.label} · {how}"
