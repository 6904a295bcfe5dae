"""Notes and progress, on standard error."""

import io
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from credal_engine.core.job import Job, TimeLeft, compiling_reported_to
from credal_engine.core.terminal import Verbatim


def prepare_streams() -> None:
    """Redirected text is UTF-8, and output is buffered: a raw write may stop short in silence."""
    if isinstance(raw := sys.stdout.buffer, io.RawIOBase):
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), sys.stdout.encoding)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _erase_line() -> None:
    """With spaces, since a Windows console may not understand escape codes."""
    if sys.stderr.isatty():
        sys.stderr.write(Verbatim(f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r"))


def say(notes: Iterable[str], word: str = "note") -> None:
    for note in notes:
        _erase_line()
        print(f"{word}: {note}", file=sys.stderr)


@contextmanager
def progress() -> Iterator[Job]:
    """A job that draws a bar, on a terminal only."""
    drawn, time_left = time.monotonic(), TimeLeft()

    def draw(share: float, phrase: str) -> None:
        nonlocal drawn
        phrase = time_left.phrase(share, phrase)
        if time.monotonic() - drawn > 0.1:
            drawn = time.monotonic()
            line = f"[{'#' * round(24 * share):<24}] {share:4.0%} {phrase}"
            # A line that wraps cannot be erased.
            line = line[: shutil.get_terminal_size().columns - 1]
            _erase_line()
            print(line, end="", file=sys.stderr, flush=True)

    job = Job(draw if sys.stderr.isatty() else None)
    try:
        with compiling_reported_to(job):
            yield job
    finally:
        # After Ctrl+C, this stops the other threads too.
        job.cancel()
        _erase_line()
        sys.stderr.flush()
