"""The one door to standard output and error, which no control character passes.

A name or a cell could otherwise rewrite the screen, or give the terminal orders.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

# All but the tab and the line feed, and also those that reverse the direction of a line.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Verbatim(str):
    """The program's own control characters, such as those that redraw a progress bar."""


class _Door:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> Any:
        """A table for a file or another program is data, and stays exact."""
        return self if self._stream.isatty() else self._stream.buffer

    def write(self, content: str | bytes) -> int:
        text = content.decode(errors="replace") if isinstance(content, bytes) else content
        if text == "\x1b[0m":  # Numba may load colorama, which resets the colours at exit.
            text = ""
        elif not isinstance(text, Verbatim):
            text = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)
        self._stream.write(text)
        return len(content)

    def writelines(self, pieces: Iterable[str | bytes]) -> None:
        for piece in pieces:
            self.write(piece)


@contextmanager
def controls_escaped() -> Iterator[None]:
    """Show control characters as \\x1b and the like, also in the traceback of a crash."""
    streams = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = (stream and _Door(stream) for stream in streams)
    yield
    sys.stdout, sys.stderr = streams
