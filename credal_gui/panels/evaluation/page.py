"""What the pages of the tab share: they work on a thread, and only while they are in view."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from credal_engine.analysis.evaluation.curves import series
from credal_engine.analysis.evaluation.validation import Run
from credal_engine.core.job import Job
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.measures.names import ALL_MEASURES, measure_text
from credal_engine.predicting.predictions import Predictions
from credal_gui.plots.line_chart import Line
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.notices import Progress, ResultArea
from credal_gui.widgets.text import ElidedLabel

_Result = TypeVar("_Result")
_PAUSE_MILLISECONDS = 40
CHART_PAUSE_MILLISECONDS = 120
"""A page whose charts are drawn anew as the slider moves waits this much longer."""


class Work(Progress):
    """This runs a page's work on a thread. `key` stands for what was last asked."""

    def __init__(self, stopped: Callable[[str], None]) -> None:
        super().__init__(runner := TaskRunner())
        runner.setParent(self)
        self.runner = runner
        self.key: object = None
        runner.failed.connect(stopped)
        self.cancel.clicked.connect(lambda: stopped("Cancelled."))

    def ask(
        self, key: object, work: Callable[[Job], _Result], done: Callable[[_Result], Any]
    ) -> None:
        """Start the work, unless its key is that of what was last asked."""
        if key != self.key:
            self.key = key
            self.runner.start(work, done)

    def drop(self) -> None:
        self.key = None
        self.runner.cancel()


@dataclass(frozen=True)
class Shown:
    """This is what the pages measure. `target` is None unless one of several is chosen."""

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
        """Say why there is nothing to measure, if there is nothing."""
        if not self.repeats:
            return "Train a model to see how well it does."
        if not any(each.scored.any() for each in self.repeats[0].forecasts):
            return f"{self.repeats[0].table.name} has no labels to measure the predictions against."
        return ""

    @property
    def source(self) -> str:
        pooled = f", {len(self.repeats)} repeats added up" if len(self.repeats) > 1 else ""
        return f"{self.repeats[0].description}{pooled}."


class Page(QWidget):
    def __init__(self, body: QWidget, pause: int = _PAUSE_MILLISECONDS) -> None:
        super().__init__()
        self.shown = Shown()
        self.area = ResultArea(body)
        self.note = ElidedLabel(role="muted")
        self.work = Work(self._stopped)
        self._passing = [self.work]
        self.note.setFixedHeight(self.work.sizeHint().height())
        self.footer = hbox((self.note, 1), self.work)
        self.column = vbox((self.area, 1), self.footer, on=self, margins=0, spacing=4)
        # The steps of a drag come faster than work should be started.
        self._pause = QTimer(self, singleShot=True, interval=pause)
        self._pause.timeout.connect(self.refresh)
        self.area.acted.connect(self.act)

    @property
    def busy(self) -> bool:
        works = self.findChildren(Work)
        return self._pause.isActive() or any(work.runner.busy for work in works)

    def add_work(self, stopped: Callable[[str], None], lasting: bool = False) -> Work:
        """Add a second piece of work. Unless it is `lasting`, it ends when the page is hidden."""
        self.footer.addWidget(work := Work(stopped))
        self._passing += [] if lasting else [work]
        return work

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
        """Drop the figures in view, since they belong to other predictions."""
        for work in self._passing:
            work.drop()
        self.say("Working…")

    def act(self) -> None:
        self.forget()
        self.refresh()

    def say(self, message: str, action: str = "") -> None:
        self.area.say(message, action)
        self.note.setText("")

    def reveal(self, *notes: str) -> None:
        self.area.reveal()
        self.note.setText(" ".join(filter(None, notes)))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pause.stop()
        for work in self._passing:
            if work.runner.busy:
                work.drop()

    def _stopped(self, message: str) -> None:
        self.say(message, "Try again")


def measure_lines(
    measures: Sequence[Mapping[str, Any]], names: Sequence[str], target: str | None
) -> list[Line]:
    lines = []
    for name in names:
        heights = series(measures, name, target)
        texts = [measure_text(name, None if math.isnan(each) else each) for each in heights]
        lines.append(Line(ALL_MEASURES[name].label, ALL_MEASURES[name].help, heights, texts))
    return lines
