"""Notes and progress, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from credal_engine.core.compiling import compiling_reported_to
from credal_engine.core.job import Job

_ERASE_LINE = "\r\x1b[K"


def say(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"{_ERASE_LINE if sys.stderr.isatty() else ''}note: {note}", file=sys.stderr)


@contextmanager
def progress() -> Iterator[Job]:
    """A job that draws a bar, on a terminal only."""
    drawn = time.monotonic()

    def draw(share: float, phrase: str) -> None:
        nonlocal drawn
        if time.monotonic() - drawn > 0.1:
            drawn = time.monotonic()
            bar = "#" * round(24 * share)
            print(f"{_ERASE_LINE}[{bar:<24}] {share:4.0%} {phrase}", end="", file=sys.stderr)
            sys.stderr.flush()

    job = Job(draw if sys.stderr.isatty() else None)
    try:
        with compiling_reported_to(job):
            yield job
    finally:
        # After Ctrl+C, this stops the other threads too.
        job.cancel()
        if job.on_progress:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
