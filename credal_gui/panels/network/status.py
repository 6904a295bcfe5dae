"""The line under the canvas: a hint or a message, and the progress of any work."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from credal_gui.tasks import TaskRunner
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.text import plain_label, set_role, tooltip

_QUIET_MILLISECONDS = 200


class StatusLine(QWidget):
    def __init__(self, *runners: TaskRunner) -> None:
        super().__init__()
        self._runners = runners
        self._standing = self._passing = ("", "muted")
        self.label = plain_label(role="muted", wrap=True)
        # A fixed height, so that no message moves the graph under the pointer.
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 6)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(120)
        self.cancel = QPushButton("Cancel")
        self.cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        hbox((self.label, 1), self.progress, self.cancel, on=self, margins=(4, 0, 0, 0))
        self._delay = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._delay.timeout.connect(self._show_work)
        for runner in runners:
            runner.busy_changed.connect(self._on_busy)
            runner.progressed.connect(self._on_progress)
            runner.failed.connect(self.refuse)
            self.cancel.clicked.connect(runner.cancel)
        self._show_work()

    def stand(self, text: str, role: str = "muted") -> None:
        """What to show while nothing is being said."""
        self._standing = text, role
        self._refresh()

    def say(self, text: str = "", role: str = "") -> None:
        self._passing = text, role
        self._refresh()

    def refuse(self, text: str) -> None:
        self.say(text, "error")

    def _refresh(self) -> None:
        text, role = self._passing if self._passing[0] else self._standing
        self.label.setText(text)
        self.label.setToolTip(tooltip(text))
        set_role(self.label, role)

    def _on_busy(self, busy: bool) -> None:
        if busy:
            self.progress.setValue(0)
            self._delay.start()
        else:
            self._show_work()

    def _on_progress(self, share: float) -> None:
        self.progress.setValue(round(100 * share))

    def _show_work(self) -> None:
        for widget in (self.progress, self.cancel):
            widget.setVisible(any(runner.busy for runner in self._runners))
