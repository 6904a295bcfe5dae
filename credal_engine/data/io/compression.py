"""A file's bytes, expanded if need be, and how far a compressed file may expand."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from credal_engine.core.errors import InputError
from credal_engine.data.table import MAX_FILE_BYTES

HARMLESS_BYTES, MOST_EXPANSION = 100_000_000, 200
_OPENERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


def check_expansion(name: str, stored: int, expanded: int, whole: bool) -> None:
    if expanded > max(HARMLESS_BYTES, MOST_EXPANSION * stored):
        raise InputError(
            f"{name}: expands to over {MOST_EXPANSION} times its size, which is the limit; "
            "if it is sound, save it as plain CSV"
        )
    if whole and expanded > MAX_FILE_BYTES:
        raise InputError(f"{name}: expands to over 2 GB, the limit for a file opened whole")


@contextmanager
def open_bytes(path: Path, whole: bool) -> Iterator[BinaryIO]:
    with path.open("rb") as file:
        opener = next(
            (each for start, each in _OPENERS.items() if re.match(start, file.peek())), None
        )
        if opener is None:
            yield file
            return
        with io.BufferedReader(_Expanding(path.name, file, opener(file), whole), 1 << 16) as stream:
            yield stream


class _Expanding(io.RawIOBase):
    """Stops as soon as what has been read so far is past the limit."""

    def __init__(self, name: str, file: BinaryIO, expanded: io.BufferedIOBase, whole: bool) -> None:
        self._name, self._file, self._whole = name, file, whole
        self._expanded = expanded

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._expanded.readinto(buffer)
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{self._name}: is damaged or cut short: {error}") from error
        check_expansion(self._name, self._file.tell(), self.tell(), self._whole)
        return count

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._expanded.seek(offset, whence)

    def fileno(self) -> int:
        return self._file.fileno()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
