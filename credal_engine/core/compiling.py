"""Telling whoever waits for a job that a kernel is being compiled."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from credal_engine.core.job import UNWATCHED, Job

COMPILING = "Compiling the calculations, which takes a while only the first time"
_waiting = ContextVar("waiting", default=UNWATCHED)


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
