"""What a file really is, whatever it is called, and its bytes, expanded within a limit."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal

from credal_engine.core.errors import InputError
from credal_engine.data.table import MAX_FILE_BYTES

Signature = Literal["xlsx", "xls", "parquet", "sqlite", "spss", "stata", "sas", "text"]

_READ: dict[Signature, bytes] = {
    "xlsx": rb"PK\x03\x04",
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x1f]",
    "sqlite": rb"SQLite format 3\x00",
    "spss": rb"\$FL[23]@\(#\)",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas": rb"\x00{12}\xc2\xea\x81\x60",
}
_IN_A_SPREADSHEET = "open it in a spreadsheet program and save it as xlsx or CSV"
_SAVED = rb'PK\x03\x04.{26}manifest\.json\{\s*"format": "credal-'
_REFUSED = {
    _SAVED + b"model": (
        "a saved model, not a table; use it with 'credal predict MODEL FILE' or "
        "'credal score MODEL FILE', or open it in the window"
    ),
    _SAVED + b"project": "a project, not a table; open it in the window, or use 'credal report'",
    rb"PK\x03\x04.{26}mimetype.*opendocument": f"an OpenDocument file; {_IN_A_SPREADSHEET}",
    rb"%PDF-": "a PDF document; export its table as CSV",
    rb"ARROW1\x00|FEA1\x00": "a Feather file; save it as Parquet or CSV",
    rb"RD[XA][23]\n|X\n\x00\x00\x00": "an R data file; save it from R with write.csv",
    rb"HEADER RECORD\*{7}": "a SAS transport file; save it as sas7bdat or CSV",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "an archive; unpack it first",
}
_MARKUP = re.compile(
    r"\s*(<(\?xml|!doctype|!--|html|head|body|meta|style|div|table|workbook)\b|mime-version:)",
    re.IGNORECASE,
)
HARMLESS_BYTES, MOST_EXPANSION = 100_000_000, 200
_OPENERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


def signature_of(name: str, start: bytes) -> Signature:
    for pattern, advice in _REFUSED.items():
        if re.match(pattern, start, re.DOTALL):
            raise InputError(f"{name}: is {advice}")
    return next((kind for kind, pattern in _READ.items() if re.match(pattern, start)), "text")


def refuse_markup(name: str, start: str) -> None:
    """Many web sites name such files .xls."""
    if _MARKUP.match(start):
        xml = start.lstrip().startswith("<?xml") and "<html" not in start.lower()
        kind = "an XML document" if xml else "a web page (HTML)"
        raise InputError(f"{name}: is really {kind}; {_IN_A_SPREADSHEET}")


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


def size_of(path: Path) -> int:
    """Give a file's size in bytes, and refuse what is empty or no file."""
    size = path.stat().st_size
    if not path.is_file():
        kind = "folder" if path.is_dir() else "pipe or device"
        raise InputError(f"{path}: is a {kind}, not a file")
    if size == 0:
        raise InputError(f"{path.name}: is empty")
    return size


@contextmanager
def faults_of_reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{path}: there is no such file") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from error
