"""Keeping a draft of unsaved work, so that a crash loses only the last few seconds."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.output.storage.suffixes import PROJECT_SUFFIX
from credal_gui.state.drafts import Draft
from credal_gui.state.projects import Projects
from credal_gui.tasks import TaskRunner

SECONDS = 10.0
_REST = 20
"""A large project waits this many times as long as its last draft took to write."""


class Autosave(QObject):
    problem = Signal(str)
    """Why drafts have begun to fail, or an empty text once one is written again."""

    def __init__(self, projects: Projects, root: Path) -> None:
        super().__init__(projects)
        self._projects, self._root = projects, root
        self._draft: Draft | None = None
        self._drafted: object = None
        self._failing = False
        self._runner = TaskRunner(self)
        self._runner.failed.connect(self._fail)
        self._timer = QTimer(self, interval=round(1000 * SECONDS))
        self._timer.timeout.connect(self._write)
        self._timer.start()
        projects.saved.connect(self.discard)

    def recover(self, draft: Draft, then: Callable[[], None]) -> None:
        """The draft stays until the work is saved or given up."""

        def take_over() -> None:
            self._draft, self._drafted = draft, self._projects.contents()
            then()

        if path := draft.project:
            self._projects.open(path, recovered=take_over)

    def discard(self) -> None:
        self._runner.cancel()
        if self._draft:
            self._draft.discard()
        self._draft = self._drafted = None
        self._report("")

    def stop(self) -> None:
        self._timer.stop()
        self.discard()

    def keep_at_once(self) -> None:
        """The program is being ended from outside, and its other tasks have stopped."""
        if self._projects.unsaved:
            with suppress(OSError, InputError):
                self._writer()(UNWATCHED)

    def _write(self) -> None:
        projects = self._projects
        if not projects.unsaved:
            self.discard()
        elif not self._runner.busy and (contents := projects.contents()) != self._drafted:
            start = time.monotonic()
            try:
                self._runner.start(self._writer(), lambda _: self._written(contents, start))
            except OSError as error:
                self._fail(str(error))

    def _writer(self) -> Callable[[Job], object]:
        draft = self._draft = self._draft or Draft.new(self._root)
        name = f"{Path(self._projects.name).stem}{PROJECT_SUFFIX}"
        return self._projects.writer(draft.project or draft.folder / name, as_draft=True)

    def _written(self, contents: object, start: float) -> None:
        self._drafted, seconds = contents, time.monotonic() - start
        self._timer.setInterval(round(1000 * max(SECONDS, _REST * seconds)))
        self._report("")

    def _fail(self, cause: str) -> None:
        """The next turn of the timer tries again, in a new folder if this one holds nothing."""
        if self._draft and not self._draft.project:
            self._draft.discard()
            self._draft = None
        self._report(f"Unsaved work cannot be kept against a crash for now: {cause}")

    def _report(self, problem: str) -> None:
        if bool(problem) != self._failing:
            self._failing = bool(problem)
            self.problem.emit(problem)
