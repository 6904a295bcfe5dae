"""Each feature's contribution for one class over another."""

import html
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QShowEvent

from credal_engine.analysis.explaining.cases import value_text
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.phrases import marked_words
from credal_engine.analysis.explaining.sentence import why_summary
from credal_engine.analysis.explaining.why import Why
from credal_engine.models.contributions import Contributions
from credal_engine.predicting.forecast import Forecast
from credal_gui.panels.inspector.section import PairChoice, Scroller, Subject
from credal_gui.plots.contributions import ContributionPlot
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.text import ElidedLabel, paragraph, plain_label, set_or_hide, tooltip
from credal_gui.widgets.theme import class_color, faded

_EXACT = "Each value makes one class so many times as likely. Together they give the top line."
_EXACT_MEANING = (
    "The dot is a value's push, and the bar around it is how much weaker or stronger the push "
    "could be, given how few rows show it."
)
_LONGEST_TEXT = 600
_OUTER = " The bars may be too wide."
_TRIED = (
    "Approximate: how many times as likely a value makes a class, against usual values in its "
    "place. These do not add up."
)
_TRIED_MEANING = (
    "The model is asked again with one value changed. Two values that say the same can both "
    "look weak."
)


class WhyPage(Scroller):
    pair_picked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self._subject: Subject | None = None
        self._asked: tuple[Forecast, int, tuple[int, int]] | None = None
        self._why: Why | None = None
        self.heading = ElidedLabel("heading")
        self.choice = PairChoice("or")
        self.choice.picked.connect(self.pair_picked)
        self.method, self.remark = plain_label(role="muted", wrap=True), plain_label(wrap=True)
        self.summary = plain_label(wrap=True, selectable=True)
        for label in (self.remark, self.summary):
            label.setMinimumWidth(1)
        self.words = paragraph(selectable=True)
        self.words.setTextFormat(Qt.TextFormat.RichText)
        self.plot = ContributionPlot()
        for widget in (
            self.heading,
            self.summary,
            self.choice,
            self.words,
            self.plot,
            self.remark,
            self.method,
        ):
            self.column.addWidget(widget)
        self.column.addStretch()
        self._runner = TaskRunner(self)
        self._runner.failed.connect(self._say)
        self._runner.progressed.connect(lambda share, _: self._say(f"Working… {share:.0%}"))

    def present(self, subject: Subject) -> None:
        self._subject, row = subject, subject.explanation
        self.heading.setText(subject.heading)
        self.choice.setVisible(len(row.ranking) > 2)
        self.method.setVisible(subject.pair is not None)
        if subject.pair is None:
            self._drop_why()
            self.words.hide()
            self._say(row.sentence())
            return
        # The classes' own order sets the sides, so that they stay put from row to row.
        left, right = sorted(subject.pair)
        self.choice.show_pair(replace(subject, pair=(left, right)))
        if self._asked != (asked := (row.forecast, row.row, (right, left))):
            self._drop_why()
            self._asked, self._why = asked, Why.exact(row, (right, left))
            set_or_hide(self.words, _marked_texts(row, (right, left)))
            if self._why is None:
                self._say("Working…")
                self._runner.start(lambda job: Why.of(row, (right, left), job), self._tried)
        why = self._why and self._why.contributions(row)
        exact = f"{_EXACT}{_OUTER * bool(why and why.outer)} {row.settings.level_note}".rstrip()
        self.method.setText(exact if why and why.exact else _TRIED)
        self.method.setToolTip(tooltip(_EXACT_MEANING if why and why.exact else _TRIED_MEANING))
        if why:
            self._draw(why, row.classes, (right, left))

    def forget(self) -> None:
        self._subject = None
        self._drop_why()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._runner.busy:
            self._drop_why()

    def showEvent(self, event: QShowEvent) -> None:
        if self._subject:
            self.present(self._subject)

    def _drop_why(self) -> None:
        self._runner.cancel()
        self._asked = self._why = None

    def _tried(self, why: Why) -> None:
        self._why = why
        if self._subject:
            self.present(self._subject)

    def _say(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.show()
        self.summary.hide()
        self.plot.hide()

    def _draw(self, why: Contributions, classes: tuple[str, ...], pair: tuple[int, int]) -> None:
        set_or_hide(self.remark, why.remark)
        names = classes[pair[0]], classes[pair[1]]
        set_or_hide(self.summary, why_summary(why, names))
        self.plot.show_why(why, names, pair)
        self.plot.show()


def _marked_texts(row: Explanation, pair: tuple[int, int]) -> str:
    """Give the row's texts as HTML, with each word that counts in the colour of its class."""

    def tinted(text: str, push: float) -> str:
        color = faded(class_color(pair[push < 0]), 0.2 + 0.35 * abs(push))
        style = f"background: {color.name(QColor.NameFormat.HexArgb)}"
        return f"<span style='{style}'>{html.escape(text)}</span>"

    lines = []
    for column, variable in enumerate(row.case.variables):
        if variable.form != "text" or not (
            marks := marked_words(row.fold, row.case, column, np.array([pair]))[0]
        ):
            continue
        text, done = value_text(variable, row.case.values[column][0]), 0
        line, most = f"<b>{html.escape(variable.name)}:</b> ", max(abs(m.push) for m in marks)
        for start, end, push in (each for each in marks if each.end <= _LONGEST_TEXT):
            line += html.escape(text[done:start]) + tinted(text[start:end], push / most)
            done = end
        lines.append(
            line + html.escape(text[done:_LONGEST_TEXT]) + "…" * (len(text) > _LONGEST_TEXT)
        )
    key = (tinted(row.classes[side], sign) for side, sign in zip(pair[::-1], (-1, 1), strict=True))
    return "<br>".join([*lines, f"Marked words speak for {' or '.join(key)}."]) if lines else ""
