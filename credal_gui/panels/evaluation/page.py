"""What the pages of the tab share: they work only while they are in view."""

from dataclasses import dataclass, field

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QVBoxLayout, QWidget

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.predictions import Predictions
from credal_gui.panels.evaluation.work import Work
from credal_gui.widgets.card import card
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import plain_label

_PAUSE_MILLISECONDS = 40
CHART_PAUSE_MILLISECONDS = 120
"""For a page whose charts are drawn anew as the slider moves."""


@dataclass(frozen=True)
class Shown:
    """`target` is None with one target, and for several taken together."""

    repeats: tuple[Predictions, ...] = ()
    settings: Settings = field(default_factory=Settings)
    run: Run | None = None
    target: str | None = None

    @property
    def targets(self) -> list[str]:
        return [each.target.name for each in self.repeats[0].forecasts] if self.repeats else []

    @property
    def is_joint(self) -> bool:
        return self.target is None and len(self.targets) > 1

    @property
    def absence(self) -> str:
        """Why there is nothing to measure, if so."""
        if not self.repeats:
            return "Train a model to see how well it does."
        if not any(each.scored.any() for each in self.repeats[0].forecasts):
            return f"{self.repeats[0].table.name} has no labels to measure the predictions against."
        return ""

    @property
    def source(self) -> str:
        pooled = f", {len(self.repeats)} repeats added up" if len(self.repeats) > 1 else ""
        return f"{self.repeats[0].description}{pooled}."


class ResultArea(QStackedWidget):
    """A body, or in its place a message with at most one thing to do."""

    acted = Signal()

    def __init__(self, body: QWidget) -> None:
        super().__init__()
        self.body = body
        self.message = plain_label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = QPushButton()
        self.button.clicked.connect(self.acted)
        notice = card()
        column = notice.layout()
        assert isinstance(column, QVBoxLayout)
        column.setContentsMargins(32, 8, 32, 8)
        column.addStretch()
        column.addWidget(self.message)
        column.addWidget(self.button, 0, Qt.AlignmentFlag.AlignHCenter)
        column.addStretch()
        self.addWidget(notice)
        self.addWidget(body)
        self.say("")

    def say(self, message: str, action: str = "") -> None:
        self.message.setText(message)
        self.button.setText(action)
        self.button.setVisible(bool(action))
        self.setCurrentIndex(0)

    def reveal(self) -> None:
        self.setCurrentIndex(1)


class Page(QWidget):
    def __init__(self, body: QWidget, pause: int = _PAUSE_MILLISECONDS) -> None:
        super().__init__()
        self.shown = Shown()
        self.outcome = ResultArea(body)
        self.note = ElidedLabel(role="muted")
        self.work = Work()
        self.note.setFixedHeight(self.work.sizeHint().height())
        self.footer = hbox((self.note, 1), self.work)
        self.column = vbox((self.outcome, 1), self.footer, on=self, margins=0, spacing=4)
        # The steps of a drag come faster than work should be started.
        self._pause = QTimer(self, singleShot=True, interval=pause)
        self._pause.timeout.connect(self.refresh)
        self.work.stopped.connect(self._stopped)
        self.outcome.acted.connect(self.act)

    @property
    def busy(self) -> bool:
        works = self.findChildren(Work)
        return self._pause.isActive() or any(work.runner.busy for work in works)

    def follow(self, shown: Shown) -> None:
        if shown.repeats != self.shown.repeats:
            self.forget()
        self.shown = shown
        self.refresh_soon()

    def refresh_soon(self) -> None:
        if self.isVisible() and not self._pause.isActive():
            self._pause.start()

    def refresh(self) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        """The figures in view belong to other predictions."""
        self.work.drop()
        self.say("Working…")

    def act(self) -> None:
        self.forget()
        self.refresh()

    def say(self, message: str, action: str = "") -> None:
        self.outcome.say(message, action)
        self.note.setText("")

    def reveal(self, *notes: str) -> None:
        self.outcome.reveal()
        self.note.setText(" ".join(filter(None, notes)))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pause.stop()
        if self.work.runner.busy:
            self.work.drop()

    def _stopped(self, message: str) -> None:
        self.say(message, "Try again")
