"""Keeping a draft of unsaved work, so that a crash loses only the last few seconds."""

from __future__ import annotations

import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.output.storage.suffixes import PROJECT_SUFFIX
from credal_gui.tasks import TaskRunner

if TYPE_CHECKING:  # The start page offers drafts before the engine has loaded.
    from credal_gui.state.projects import Projects

SECONDS = 10.0
_REST = 20
"""A large project waits this many times as long as its last draft took to write."""


class Draft:
    """A draft is a locked folder with one project. If no window holds it, a crash left it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = QLockFile(f"{folder}.lock")
        # However old it is, a lock holds for as long as its process lives.
        self._lock.setStaleLockTime(0)

    @classmethod
    def new(cls, root: Path) -> Draft:
        draft = cls(root / secrets.token_hex(8))
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not draft._lock.tryLock(0):  # Another window would take it for abandoned.
            raise OSError(f"{root} cannot be written to")
        draft.folder.mkdir()
        return draft

    @classmethod
    def abandoned(cls, root: Path) -> Draft | None:
        """Find a draft that a crash left, and lock it so that no other window offers it too."""
        for draft in map(cls, filter(Path.is_dir, root.glob("*"))):
            if draft._lock.tryLock(0):
                if draft.project:
                    return draft
                draft.discard()
        return None

    @property
    def project(self) -> Path | None:
        return next(self.folder.glob(f"*{PROJECT_SUFFIX}"), None)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()


class Autosave(QObject):
    problem = Signal(str)
    """It carries why drafts have begun to fail, or an empty text once one is written again."""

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
        """Open a draft, which then stays until the work is saved or given up."""

        def take_over() -> None:
            self._draft, self._drafted = draft, self._projects.contents()
            then()

        if path := draft.project:
            self._projects.open(path, recovered=take_over)

    def discard(self) -> None:
        self._runner.cancel()
        draft, self._draft, self._drafted = self._draft, None, None
        if draft:
            draft.discard()
        self._report("")

    def stop(self) -> None:
        self._timer.stop()
        self.discard()

    def keep_at_once(self) -> None:
        """Write a draft on this thread, for when the program is being ended from outside."""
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
        write = self._projects.writer(draft.project or draft.folder / name, as_draft=True)

        def work(job: Job) -> None:
            write(job)
            if draft is not self._draft:  # The file landed while its folder was being removed.
                shutil.rmtree(draft.folder, ignore_errors=True)

        return work

    def _written(self, contents: object, start: float) -> None:
        self._drafted, seconds = contents, time.monotonic() - start
        self._timer.setInterval(round(1000 * max(SECONDS, _REST * seconds)))
        self._report("")

    def _fail(self, cause: str) -> None:
        """Report a failed draft. The next try gets a new folder if this one holds nothing."""
        if self._draft and not self._draft.project:
            self._draft.discard()
            self._draft = None
        self._report(f"Unsaved work cannot be kept against a crash for now: {cause}")

    def _report(self, problem: str) -> None:
        if bool(problem) != self._failing:
            self._failing = bool(problem)
            self.problem.emit(problem)
