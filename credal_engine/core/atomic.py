"""Writes that leave either the whole new file or the old one."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from credal_engine.core.errors import InputError

_drafts: set[Path] = set()


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Open a draft beside `path`, and move it there if the block ends well."""
    with _draft_for(path) as (draft, destination):
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if destination.exists():
            shutil.copymode(destination, draft)
        draft.replace(destination)


def check_writable(path: str | Path) -> None:
    """Fail now as `atomic_write` would later, and leave nothing behind."""
    with _draft_for(path) as (draft, _):
        draft.touch(exist_ok=False)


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
    draft = destination.parent / f".credal-{secrets.token_hex(6)}.part"
    _drafts.add(draft)
    try:
        if destination.exists() and not destination.is_file():
            raise InputError(f"{path}: cannot be written: it is a folder or a device")
        if destination.exists() and not os.access(destination, os.W_OK):
            raise InputError(f"{path}: cannot be written: it is read-only")
        _check_not_locked(destination, path)
        yield draft, destination
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
        _drafts.discard(draft)
