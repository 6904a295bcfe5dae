"""The one way to run work on a thread, and to watch and cancel it."""

import gc
import itertools
import logging
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from credal_engine.core.errors import Cancelled, InputError
from credal_engine.core.job import Job, TimeLeft, compiling_reported_to

_Result = TypeVar("_Result")
_PROGRESS_SECONDS = 0.05
_FULL_COLLECTION_TICKS = 60
_running: dict[threading.Thread, Job] = {}


class TaskRunner(QObject):
    """A runner has one task at a time. Starting another cancels the last, and drops its result."""

    progressed = Signal(float, str)
    busy_changed = Signal(bool)
    failed = Signal(str)
    _posted = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._job: Job | None = None
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, work: Callable[[Job], _Result], done: Callable[[_Result], Any]) -> None:
        """Call `work` on a thread, then `done` on this one. Errors arrive through `failed`."""
        if self._job:
            self._job.cancel()
        last_report, time_left = 0.0, TimeLeft()

        def report(share: float, phrase: str) -> None:
            nonlocal last_report
            phrase = time_left.phrase(share, phrase)
            if time.monotonic() - last_report > _PROGRESS_SECONDS:
                last_report = time.monotonic()
                self.post(job, lambda: self.progressed.emit(share, phrase))

        def run() -> None:
            try:
                with compiling_reported_to(job):
                    result = work(job)
                self.post(job, lambda: self._finish(lambda: done(result)))
            except Cancelled:
                pass
            except Exception as error:
                message = plain_words(error)
                self.post(job, lambda: self._finish(lambda: self.failed.emit(message)))
            finally:
                del _running[thread]

        job = self._job = Job(report)
        thread = threading.Thread(target=run, name="credal-task")
        _running[thread] = job
        thread.start()
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._job = None
            self.busy_changed.emit(False)

    def post(self, job: Job, call: Callable[[], Any]) -> None:
        """Have a task's thread make a call on the runner's, unless the task is over by then."""
        try:
            self._posted.emit(job, call)
        except RuntimeError:  # The runner's owner has been closed.
            job.cancel()

    def _deliver(self, job: Job, call: Callable[[], Any]) -> None:
        if job is self._job and not job.cancelled:
            call()

    def _finish(self, call: Callable[[], Any]) -> None:
        self._job = None
        call()
        self.busy_changed.emit(self.busy)


class Activity(QObject):
    """An activity is the work of several runners, watched and cancelled as one."""

    busy_changed = Signal()
    progressed = Signal(float, str)
    failed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._runners: list[TaskRunner] = []

    def new_runner(self) -> TaskRunner:
        """Make a runner for one kind of work, whose tasks supersede only each other."""
        runner = TaskRunner(self)
        runner.busy_changed.connect(self.busy_changed)
        runner.progressed.connect(self.progressed)
        runner.failed.connect(self.failed)
        self._runners.append(runner)
        return runner

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self._runners)

    def cancel(self) -> None:
        for runner in self._runners:
            runner.cancel()


def stop_all_tasks() -> None:
    """Cancel every task and wait for its thread, so that none outlives the window."""
    for thread, job in dict(_running).items():
        job.cancel()
        thread.join()


def keep_this_thread_responsive() -> None:
    """Shorten the wait for the GIL, which a thread has after many a NumPy call."""
    # Windows waits in whole milliseconds, and would spin on less than one.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0001)


def collect_garbage_on_this_thread(owner: QObject) -> None:
    """Collect garbage only on this thread, since Qt objects must not die on another."""
    gc.disable()
    ticks = itertools.count(1)
    timer = QTimer(owner)
    timer.timeout.connect(lambda: gc.collect(1 if next(ticks) % _FULL_COLLECTION_TICKS else 2))
    timer.start(500)


def plain_words(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"Something went wrong inside the program ({type(error).__name__}: {error})."
