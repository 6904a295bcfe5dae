"""One object that carries progress out of long work and interruption into it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from credal_engine.core.errors import Cancelled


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
