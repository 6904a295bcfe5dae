"""The one place for findings: their count, the worst in a line, and all a click away."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QLabel,
    QPushButton,
    QToolButton,
    QWidget,
)

from credal_engine.analysis.findings.finding import Finding
from credal_engine.data.text import counted
from credal_engine.output.shell import command_line
from credal_gui.state.findings import Findings
from credal_gui.widgets.controls import push_button, tool_button
from credal_gui.widgets.layout import Card, hbox, holder, scrolling, vbox
from credal_gui.widgets.text import ElidedLabel, plain_label
from credal_gui.widgets.theme import icon

_ICONS = {
    "serious": ("mdi6.alert-octagon", "danger"),
    "warning": ("mdi6.alert", "warning"),
    "advice": ("mdi6.lightbulb-on-outline", "accent"),
    "none": ("mdi6.check-circle-outline", "muted"),
}
_LEAST_HEIGHT, _MOST_HEIGHT, _MARGIN = 48, 200, 3
_MOST_LISTED, _MOST_NOTES = 40, 200


class FindingLine(QWidget):
    def __init__(self, finding: Finding, findings: Findings, whole: bool) -> None:
        super().__init__()
        self.finding = finding
        mark = QToolButton()
        mark.setIcon(icon(*_ICONS[finding.severity]))
        mark.setAccessibleName(finding.severity)
        mark.setStyleSheet("padding: 2px 0;")
        mark.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        mark.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.label = plain_label(wrap=True, selectable=True) if whole else ElidedLabel()
        self.label.setText(finding.text)
        line = hbox(mark, (self.label, 1), on=self, margins=0)
        self.button: QPushButton | None = None
        if (remedy := finding.remedy) and findings.can_apply(remedy):
            flags = f"On the command line: {command_line(remedy.flags)}" * bool(remedy.flags)
            self.button = push_button(remedy.label, lambda: findings.apply(remedy), flags)
            self.button.setStyleSheet("padding: 2px 10px;")
            line.addWidget(self.button)


class FindingsPanel(Card):
    """This panel lists the findings. Its `count` button unfolds it, and sits in the bar."""

    def __init__(self, findings: Findings) -> None:
        super().__init__()
        self._findings = findings
        self._shown: object = None
        self.lines: list[FindingLine] = []
        self.notes: QLabel | None = None
        meaning = "What to know before believing the results, and notes."
        self.count = tool_button(
            "No findings", self._refresh, meaning, "mdi6.alert", checkable=True
        )
        # A fixed width, or the slider would change length under the pointer.
        self.count.setFixedWidth(self.count.fontMetrics().horizontalAdvance("No findings") + 44)
        self._scroller = scrolling(QWidget())
        vbox(self._scroller, on=self, margins=(8, _MARGIN, 4, _MARGIN))
        findings.changed.connect(self._refresh)
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(0, self._scroller.maximumHeight() + 2 * (_MARGIN + self.frameWidth()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _refresh(self) -> None:
        listed, notes = self._findings.listed, self._findings.notes
        unfolded = self.count.isChecked()
        if (wanted := (listed, notes, unfolded)) == self._shown:
            return
        self._shown = wanted
        self.count.setText(counted(len(listed), "finding") if listed else "No findings")
        self.count.setIcon(icon(*_ICONS[listed[0].severity if listed else "none"]))
        shown = listed[: _MOST_LISTED if unfolded else 1]
        self.lines = [FindingLine(each, self._findings, unfolded) for each in shown]
        column = vbox(*self.lines, margins=(0, 0, 4, 0), spacing=4)
        self.notes = None
        rest = [*(each.text for each in listed[_MOST_LISTED:]), *notes]
        if unfolded and (rest or not listed):
            self.notes = plain_label(_note_lines(rest), "muted", wrap=True, selectable=True)
            self.notes.setContentsMargins(4, 2, 0, 2)
            column.addWidget(self.notes)
        # Later, since the click on one of its buttons may still be under way.
        if earlier := self._scroller.takeWidget():
            earlier.setParent(self)
            earlier.deleteLater()
        self._scroller.setWidget(holder(column))
        self.setVisible(bool(listed) or unfolded)
        self._fit()

    def _fit(self) -> None:
        """Make the panel as tall as its lines, up to a limit beyond which it scrolls."""
        if content := self._scroller.widget():
            height = content.heightForWidth(self._scroller.width())
            height = height if height > 0 else content.sizeHint().height()
            self._scroller.setMinimumHeight(min(height, _LEAST_HEIGHT))
            self._scroller.setMaximumHeight(min(height, _MOST_HEIGHT))
            self.updateGeometry()


def _note_lines(notes: list[str]) -> str:
    more = [f"… and {len(notes) - _MOST_NOTES:,} more."] if len(notes) > _MOST_NOTES else []
    return "\n".join([*notes[:_MOST_NOTES], *more]) or "The checks found nothing to beware of."
