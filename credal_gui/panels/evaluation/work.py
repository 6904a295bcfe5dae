"""Work on a thread, with its progress and a way to stop it."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from credal_engine.core.job import Job
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.buttons import tool_button
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.text import plain_label

_Result = TypeVar("_Result")
_QUIET_MILLISECONDS = 250


class Work(QWidget):
    """Hidden unless the work takes a while. `key` stands for what was last asked."""

    stopped = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.key: object = None
        self.runner = TaskRunner(self)
        self._phrase = plain_label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(120)
        self.cancel = tool_button("Cancel", self._cancel)
        hbox(self._phrase, self._bar, self.cancel, on=self, margins=0)
        self._delay = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._delay.timeout.connect(self.show)
        self.runner.progressed.connect(self._show_progress)
        self.runner.busy_changed.connect(self._follow)
        self.runner.failed.connect(self.stopped)
        self.hide()

    def ask(
        self, key: object, work: Callable[[Job], _Result], done: Callable[[_Result], Any]
    ) -> None:
        """Nothing happens if this is what was last asked."""
        if key != self.key:
            self.key = key
            self._show_progress(0, "Working")
            self.runner.start(work, done)

    def drop(self) -> None:
        self.key = None
        self.runner.cancel()

    def _cancel(self) -> None:
        self.runner.cancel()
        self.stopped.emit("Cancelled.")

    def _follow(self, busy: bool) -> None:
        if not busy:
            self._delay.stop()
            self.hide()
        elif not self._delay.isActive():
            self._delay.start()

    def _show_progress(self, share: float, phrase: str) -> None:
        self._bar.setRange(0, 100 if share else 0)
        self._bar.setValue(round(100 * share))
        if phrase:
            self._phrase.setText(f"{phrase}…")
