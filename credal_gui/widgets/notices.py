"""Telling the user what went wrong, what is missing, and how far some work has come."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QStackedWidget, QWidget

from credal_gui.tasks import Activity, TaskRunner
from credal_gui.widgets.controls import push_button, tool_button
from credal_gui.widgets.layout import STRETCH, card, hbox, vbox
from credal_gui.widgets.text import plain_label

_QUIET_MILLISECONDS = 200


class Banner(QFrame):
    """A banner's `role` is "warning" or "error". One with no `action` can be dismissed."""

    acted = Signal()

    def __init__(self, role: str, action: str = "") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.label = plain_label(role=role, wrap=True, selectable=True)
        self.button = (
            push_button(action, self.acted.emit)
            if action
            else tool_button("", self.hide, "Dismiss", "mdi6.close")
        )
        self.line = hbox((self.label, 1), self.button)
        self.column = vbox(self.line, on=self, margins=(12, 4, 4, 4))
        self.hide()

    def say(self, message: str) -> None:
        """Show a message, or hide the banner if it is empty."""
        self.label.setText(message)
        self.setVisible(bool(message))


class ResultArea(QStackedWidget):
    """This area shows its body or, in its place, a message with at most one thing to do."""

    acted = Signal()

    def __init__(self, body: QWidget, title: str = "", role: str = "") -> None:
        super().__init__()
        heading, self.message = plain_label(title, "figure"), plain_label(role="muted", wrap=True)
        for label in (heading, self.message):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = push_button("", self.acted.emit, role=role)
        lines = (heading, self.message, hbox(STRETCH, self.button, STRETCH))
        self.addWidget(card(STRETCH, *lines, STRETCH, margins=(32, 8, 32, 8), spacing=12))
        self.addWidget(body)
        heading.setVisible(bool(title))
        self.say("")

    def say(self, message: str, action: str = "") -> None:
        self.message.setText(message)
        self.button.setText(action)
        self.button.setVisible(bool(action))
        self.setCurrentIndex(0)

    def reveal(self) -> None:
        self.setCurrentIndex(1)


class Progress(QWidget):
    """This shows how far some work has come, with Cancel. Work that ends at once stays unseen."""

    def __init__(self, work: TaskRunner | Activity) -> None:
        super().__init__()
        self._work = work
        self.phrase, self.bar = plain_label(role="muted"), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(140)
        self.cancel = tool_button("Cancel", work.cancel)
        hbox(self.phrase, self.bar, self.cancel, on=self, margins=0)
        self._delay = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._delay.timeout.connect(self.show)
        work.busy_changed.connect(self._follow)
        work.progressed.connect(self._show_progress)
        self._follow()

    def _follow(self) -> None:
        if not self._work.busy:
            self._delay.stop()
            self.hide()
            self._show_progress(0, "Working")
        elif self.isHidden() and not self._delay.isActive():
            self._delay.start()

    def _show_progress(self, share: float, phrase: str) -> None:
        # An empty range makes the bar move by itself.
        self.bar.setRange(0, 100 if share or not self._work.busy else 0)
        self.bar.setValue(round(100 * share))
        if phrase:
            self.phrase.setText(f"{phrase}…")
