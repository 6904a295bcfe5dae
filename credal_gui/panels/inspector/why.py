"""Each feature's contribution for one class over another."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from credal_engine.explaining.omission import Omissions
from credal_engine.models.contributions import Contributions
from credal_engine.prediction.forecast import Forecast
from credal_gui.panels.inspector.column import Scroller
from credal_gui.panels.inspector.pair_choice import PairChoice
from credal_gui.panels.inspector.section import Subject
from credal_gui.plots.contributions import ContributionPlot
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.text import plain_label, set_or_hide, tooltip

_EXACT = "Exact: each line multiplies the ratio of the two classes."
_EXACT_MEANING = (
    "The dots multiply to the ratio on the first line. Under each value are the training rows "
    "that show it, in the first class against the second. Where the model is cautious, a bar is "
    "the range that the data allow for that line alone. A missing value pushes neither way."
)
_OUTER = " Bars are outer bounds."
_BLANKED = (
    "Approximate: what each value adds to the first class's lead, found by blanking it. "
    "These do not add up."
)
_BLANKED_MEANING = (
    "The lead is the first class's probability less the second's, in percentage points. The "
    "model is asked again with one value missing. Two values that say the same can both look weak."
)


class WhyPage(Scroller):
    pair_picked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self._subject: Subject | None = None
        self._asked: tuple[Forecast, int] | None = None
        self._omissions: Omissions | None = None
        self.heading = ElidedLabel("heading")
        self.choice = PairChoice("over")
        self.choice.picked.connect(self.pair_picked)
        self.method, self.remark = plain_label(role="muted", wrap=True), plain_label(wrap=True)
        self.remark.setMinimumWidth(1)
        self.plot = ContributionPlot()
        for widget in (self.heading, self.choice, self.method, self.remark, self.plot):
            self.column.addWidget(widget)
        self.column.addStretch()
        self._runner = TaskRunner(self)
        self._runner.failed.connect(self._say)
        self._runner.progressed.connect(lambda share, _: self._say(f"Working… {share:.0%}"))

    def present(self, subject: Subject) -> None:
        self._subject, row = subject, subject.explanation
        self.heading.setText(subject.heading)
        self.choice.setVisible(subject.pair is not None)
        self.method.setVisible(subject.pair is not None)
        if self._asked != (row.forecast, row.row):
            self._drop_omissions()
        if subject.pair is None:
            self._say(row.sentence())
            return
        self.choice.show_pair(subject)
        exact = row.contributions(*subject.pair)
        self.method.setText(_EXACT + _OUTER * exact.outer if exact else _BLANKED)
        self.method.setToolTip(tooltip(_EXACT_MEANING if exact else _BLANKED_MEANING))
        if why := exact or (self._omissions and self._omissions.contributions(*subject.pair)):
            self._draw(why, row.classes, subject.pair)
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
        self.plot.hide()

    def _draw(self, why: Contributions, classes: tuple[str, ...], pair: tuple[int, int]) -> None:
        set_or_hide(self.remark, why.remark)
        self.plot.show_why(why, (classes[pair[0]], classes[pair[1]]), pair)
        self.plot.show()
