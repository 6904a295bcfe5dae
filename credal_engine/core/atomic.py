"""Writes that leave either the whole new file or the old one."""

import hashlib
import os
import platform
import re
import secrets
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO

from credal_engine.core.errors import InputError

_DRAFT_NAME = re.compile(r"\.credal-(?:([0-9a-f]{8})-([0-9]{1,9})-)?[0-9a-f]{12}\.part")
"""A draft is named after the machine and the process that write it."""
_MINUTE, _DAY = 60, 86_400
_drafts: set[Path] = set()


class FileChanged(InputError):
    """A file is not the version that was to be replaced. `digest` is that of what it holds now."""

    def __init__(self, path: str | Path, digest: str) -> None:
        self.digest = digest
        super().__init__(f"{path}: has changed since it was opened or saved")


@dataclass
class FileVersion:
    """The contents of a file as they were last read or written. Each write brings it up to date."""

    digest: str = ""

    @classmethod
    def of(cls, path: Path) -> "FileVersion":
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as stream:
                    return cls(hashlib.file_digest(stream, "sha256").hexdigest())
        return cls()


@contextmanager
def atomic_write(path: str | Path, over: FileVersion | None = None) -> Iterator[BinaryIO]:
    """Open a draft beside `path`, and move it there if the block ends well.

    Given `over`, it raises `FileChanged` rather than replace any other version.
    """
    with _draft_for(path) as (draft, destination):
        earlier = destination.stat() if destination.exists() else None
        mode = 0o600 if earlier else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            final = earlier or draft.stat()
            with suppress(OSError):  # Some file systems have no permissions.
                draft.chmod(0o600)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        written = over and FileVersion.of(draft)
        if over and (found := FileVersion.of(destination).digest) not in ("", over.digest):
            raise FileChanged(path, found)
        _share_like(final, draft)
        draft.replace(destination)
        if over and written:
            over.digest = written.digest


def check_writable(path: str | Path) -> None:
    """Fail now as `atomic_write` would later, and leave nothing behind."""
    with _draft_for(path) as (draft, _):
        draft.touch(0o600, exist_ok=False)


def check_not_an_input(path: str | Path, inputs: Iterable[str | Path]) -> None:
    """Refuse to write over one of `inputs`, under any of its names."""
    # Like `atomic_write`, this takes "absent/../data.csv" for "data.csv".
    destination = os.path.realpath(path)
    for each in inputs:
        with suppress(OSError):
            if Path(each).samefile(destination):
                raise InputError(f"{path}: is also an input; choose another name for the output")


def discard_drafts() -> None:
    """For a process that is about to end without unwinding."""
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()


def _share_like(final: os.stat_result, draft: Path) -> None:
    """What one group might read must not be opened to another."""
    mode = stat.S_IMODE(final.st_mode)
    if sys.platform != "win32" and draft.stat().st_gid != final.st_gid:
        try:
            os.chown(draft, -1, final.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    with suppress(OSError):
        draft.chmod(mode)


@cache
def _machine() -> str:
    """Name the place in which process numbers mean the same. A container has numbers of its own."""
    place = platform.node() + os.path.realpath("/proc/self/ns/pid").rpartition(":")[2]
    return hashlib.sha256(os.fsencode(place)).hexdigest()[:8]


def _is_abandoned(draft: Path) -> bool:
    if not (name := _DRAFT_NAME.fullmatch(draft.name)):
        return False
    idle = time.time() - draft.stat().st_mtime
    if name[1] != _machine():
        return idle > _DAY
    if sys.platform == "win32":  # It will not delete a file that a process has open.
        return idle > _MINUTE
    try:
        os.kill(int(name[2]), 0)  # Signal 0 only asks whether the process exists.
    except ProcessLookupError:
        return True
    return False


def _check_not_locked(destination: Path, path: str | Path) -> None:
    """Windows will not replace a file that Excel has open, and says so only at the end."""
    try:
        with suppress(FileNotFoundError):
            destination.open("r+b").close()
    except PermissionError as error:
        raise InputError(
            f"{path}: cannot be written: if it is open in another program, close it there"
        ) from error


@contextmanager
def _draft_for(path: str | Path) -> Iterator[tuple[Path, Path]]:
    destination = Path(path).resolve()
    draft = destination.parent / f".credal-{_machine()}-{os.getpid()}-{secrets.token_hex(6)}.part"
    _drafts.add(draft)
    try:
        if destination.exists() and not destination.is_file():
            raise InputError(f"{path}: cannot be written: it is a folder or a device")
        if destination.exists() and not os.access(destination, os.W_OK):
            raise InputError(f"{path}: cannot be written: it is read-only")
        _check_not_locked(destination, path)
        for other in destination.parent.glob(".credal-*.part"):
            with suppress(OSError):
                if _is_abandoned(other):
                    other.unlink()
        yield draft, destination
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
        _drafts.discard(draft)
