"""Turning a file's bytes into text."""

import io
import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

import chardet

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job, watched
from credal_engine.data.io.signatures import open_bytes

_PIECE_BYTES, _MOST_BYTES_EXAMINED = 1 << 16, 1 << 23
# Short Western files are often taken for Baltic or Vietnamese ones.
_ONLY_IF_LOCAL = {"cp1257", "cp1258"}


@contextmanager
def open_text(
    path: Path, encoding: str | None, job: Job, whole: bool = True
) -> Iterator[io.TextIOWrapper]:
    """The file as text, with every kind of line end read as a newline."""
    with open_bytes(path, whole) as content:
        encoding = encoding or _detect(path.name, _telling_bytes(content, job), job)
        content.seek(0)
        try:
            stream = io.TextIOWrapper(content, encoding)
        except (LookupError, ValueError) as error:
            raise InputError(f"{path.name}: there is no encoding called {encoding!r}") from error
        try:
            yield stream
        except UnicodeError as error:
            raise InputError(
                f"{path.name}{_place(stream, error)}: is not {encoding} text; "
                "choose another encoding"
            ) from error


def _place(stream: io.TextIOWrapper, error: UnicodeError) -> str:
    """The line of the byte that could not be decoded, among those that were last read."""
    if not isinstance(error, UnicodeDecodeError):
        return ""
    raw = cast(BinaryIO, stream.buffer)
    left, line = raw.tell() - len(error.object) + error.start, 1
    raw.seek(0)
    while left > 0 and (piece := raw.read(min(left, 1 << 20))):
        left, line = left - len(piece), line + piece.count(b"\n")
    return f", line {line}"


def _telling_bytes(content: BinaryIO, job: Job) -> bytes:
    """The start of the file, and the pieces that are not plain ASCII, wherever they are."""
    sample = bytearray(content.read(_PIECE_BYTES))
    while len(sample) < _MOST_BYTES_EXAMINED and (piece := content.read(_PIECE_BYTES)):
        job.check()
        if not piece.isascii():
            sample += piece
    return bytes(sample)


def _detect(name: str, sample: bytes, job: Job) -> str:
    detection = partial(
        chardet.detect,
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_ONLY_IF_LOCAL - {locale.getencoding()},
        max_bytes=len(sample) + 1,
        compat_names=False,
    )
    encoding = watched(detection, job)["encoding"]
    if encoding is None:
        raise InputError(
            f"{name}: is not a text table, nor in another format that can be read; "
            "if it is text, choose its encoding"
        )
    return "utf-8" if encoding == "ascii" else encoding


def share_read(stream: io.TextIOWrapper) -> float:
    position = os.lseek(stream.fileno(), 0, os.SEEK_CUR)
    return position / max(os.fstat(stream.fileno()).st_size, position, 1)


def from_start(stream: io.TextIOWrapper) -> io.TextIOWrapper:
    """Rewind to the first character that is not a byte-order mark."""
    stream.seek(0)
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream
