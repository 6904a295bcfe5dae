"""Long work: its progress, the time that it has left, and its interruption."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import TypeVar

from credal_engine.core.errors import Cancelled

COMPILING = "Compiling the calculations, which takes a while only the first time"
_Result = TypeVar("_Result")
_LEAST_SECONDS = 2.0
_LEAST_SHARE = 0.01
_SETBACK = 0.25
"""Threads report a little out of order. A share that falls by more than this is new work."""


@dataclass(frozen=True)
class Job:
    """`on_progress` gets the share done (0 to 1) and a phrase, on any thread."""

    on_progress: Callable[[float, str], None] | None = None
    _stop: threading.Event = field(default_factory=threading.Event)
    _start: float = 0.0
    _width: float = 1.0
    _phrase: str = ""

    def cancel(self) -> None:
        self._stop.set()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def check(self) -> None:
        """Raise `Cancelled` if the work should stop."""
        if self.cancelled:
            raise Cancelled

    def report(self, done: float, phrase: str = "") -> None:
        """Report progress, and stop here if cancelled."""
        self.check()
        if self.on_progress:
            self.on_progress(self._start + done * self._width, phrase or self._phrase)

    def part(self, start: float, end: float, phrase: str = "") -> Job:
        """A job for the stretch of this one from `start` to `end`."""
        return replace(
            self,
            _start=self._start + start * self._width,
            _width=(end - start) * self._width,
            _phrase=phrase or self._phrase,
        )

    def step(self, done: int, count: int, phrase: str = "") -> Job:
        """A job for the next of `count` equal stretches, after those that are `done`."""
        return self.part(done / count, (done + 1) / count, phrase)

    def silent(self) -> Job:
        """A job that stops with this one but reports nothing."""
        return replace(self, on_progress=None)

    def __reduce__(self) -> tuple[type[Job], tuple[()]]:
        # Neither the callback nor the flag means anything in another process.
        return Job, ()


UNWATCHED = Job()
"""The default job. Never cancel it."""
_waiting = ContextVar("waiting", default=UNWATCHED)


def watched(work: Callable[[], _Result], job: Job, done: Callable[[], float] = float) -> _Result:
    """Run a call that cannot be interrupted, and stay ready to cancel. `done` tells its share."""
    pool = ThreadPoolExecutor(1, thread_name_prefix="credal-work")
    future = pool.submit(work)
    pool.shutdown(wait=False)
    while not wait([future], timeout=0.1).done:
        job.report(done())
    pool.shutdown()
    return future.result()


@contextmanager
def compiling_reported_to(job: Job) -> Iterator[None]:
    token = _waiting.set(job)
    try:
        yield
    finally:
        _waiting.reset(token)


def announce_compiling() -> None:
    # Not `report`, which would raise inside the compiler once the job is cancelled.
    if on_progress := _waiting.get().on_progress:
        on_progress(0, COMPILING)


class TimeLeft:
    """It takes the work to go on at its mean pace since it began, or since the last compiling."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._start = self._furthest = (math.inf, 0.0)
        self._phrase = "Working"

    def phrase(self, share: float, phrase: str) -> str:
        """Call it with every report."""
        if phrase == COMPILING:
            self._start = (math.inf, 0.0)
            return phrase
        now, self._phrase = self._clock(), phrase or self._phrase
        if share < max(self._start[0], self._furthest[0] - _SETBACK):
            self._start = self._furthest = (share, now)
        elif share > self._furthest[0]:
            self._furthest = (share, now)
        (first, began), (furthest, reached) = self._start, self._furthest
        if reached - began < _LEAST_SECONDS or furthest - first < _LEAST_SHARE:
            return self._phrase
        seconds = (1 - furthest) * (reached - began) / (furthest - first)
        return f"{self._phrase}, about {duration_text(seconds)} left"


def duration_text(seconds: float) -> str:
    """Rounded up, and coarsely enough not to flicker."""
    if seconds <= 90:
        return f"{5 * max(math.ceil(seconds / 5), 1)} s"
    if seconds <= 5400:
        return f"{math.ceil(seconds / 60)} min"
    return f"{math.ceil(seconds / 3600)} hours"
