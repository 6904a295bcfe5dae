"""Each feature's contribution for one class over another."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from credal_engine.analysis.explaining.omission import Omissions
from credal_engine.analysis.explaining.sentence import why_summary
from credal_engine.models.contributions import Contributions
from credal_engine.predicting.forecast import Forecast
from credal_gui.panels.inspector.section import PairChoice, Scroller, Subject
from credal_gui.plots.contributions import ContributionPlot
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.text import ElidedLabel, plain_label, set_or_hide, tooltip

_EXACT = "Each value makes one class so many times as likely. Together they give the top line."
_EXACT_MEANING = (
    "These figures are exact. The dot is a value's push, and the bar around it is how much weaker "
    "or stronger the push could be, given how few rows show it. A missing value pushes neither way."
)
_OUTER = " The bars may be too wide."
_BLANKED = (
    "Approximate: how many percentage points of its lead a class loses when that value is left "
    "blank. These do not add up."
)
_BLANKED_MEANING = (
    "The lead is one class's probability less the other's. The model is asked again with one value "
    "missing. Two values that say the same can both look weak."
)


class WhyPage(Scroller):
    pair_picked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self._subject: Subject | None = None
        self._asked: tuple[Forecast, int] | None = None
        self._omissions: Omissions | None = None
        self.heading = ElidedLabel("heading")
        self.choice = PairChoice("or")
        self.choice.picked.connect(self.pair_picked)
        self.method, self.remark = plain_label(role="muted", wrap=True), plain_label(wrap=True)
        self.summary = plain_label(wrap=True, selectable=True)
        for label in (self.remark, self.summary):
            label.setMinimumWidth(1)
        self.plot = ContributionPlot()
        for widget in (
            self.heading,
            self.summary,
            self.choice,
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
        if self._asked != (row.forecast, row.row):
            self._drop_omissions()
        if subject.pair is None:
            self._say(row.sentence())
            return
        # The classes' own order sets the sides, so that they stay put from row to row.
        left, right = sorted(subject.pair)
        self.choice.show_pair(replace(subject, pair=(left, right)))
        exact = row.contributions(right, left)
        self.method.setText(_EXACT + _OUTER * exact.outer if exact else _BLANKED)
        self.method.setToolTip(tooltip(_EXACT_MEANING if exact else _BLANKED_MEANING))
        if why := exact or (self._omissions and self._omissions.contributions(right, left)):
            self._draw(why, row.classes, (right, left))
        elif self._asked is None:
            self._asked = row.forecast, row.row
            self._say("Working…")
            self._runner.start(lambda job: Omissions(row, job), self._blanked)

    def forget(self) -> None:
        self._subject = None
        self._drop_omissions()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._runner.busy:
            self._drop_omissions()

    def showEvent(self, event: QShowEvent) -> None:
        if self._subject:
            self.present(self._subject)

    def _drop_omissions(self) -> None:
        self._runner.cancel()
        self._asked = self._omissions = None

    def _blanked(self, omissions: Omissions) -> None:
        self._omissions = omissions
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
