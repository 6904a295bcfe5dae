"""A zip of JSON and NumPy arrays with a format version. Opening one runs no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from credal_engine.core.arrays import Array
from credal_engine.core.atomic import FileVersion, atomic_write
from credal_engine.core.errors import InputError
from credal_engine.models.stored import Stored
from credal_engine.output.storage.migrations import VERSION, migrate

_MANIFEST = "manifest.json"
_DAMAGE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class ArchiveKind:
    """A kind of saved file, whose `noun` is "model" or "project"."""

    noun: str
    compression: int = zipfile.ZIP_STORED

    @property
    def tag(self) -> str:
        return f"credal-{self.noun}"


def write_archive(
    path: str | Path,
    form: ArchiveKind,
    manifest: Mapping[str, Any],
    arrays: Mapping[str, Array],
    over: FileVersion | None = None,
) -> None:
    head = json.dumps({"format": form.tag, "version": VERSION, **manifest}, indent=1)
    with atomic_write(path, over) as stream:
        for method in (form.compression, zipfile.ZIP_STORED):
            stream.seek(0)
            stream.truncate()
            with zipfile.ZipFile(stream, "w", method, compresslevel=1) as archive:
                archive.writestr(zipfile.ZipInfo(_MANIFEST), head)
                for name, array in arrays.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                        np.lib.format.write_array(entry, array, allow_pickle=False)
            # What compresses too well would be refused on opening.
            if not _expands_hugely(archive, stream.tell()):
                break


def _expands_hugely(archive: zipfile.ZipFile, size: int) -> bool:
    return sum(entry.file_size for entry in archive.infolist()) > 2**24 + 20 * size


@contextmanager
def read_archive(
    path: str | Path, form: ArchiveKind
) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
    """The manifest and the arrays. Whatever then fails to fit together is reported as damage."""
    contents = _load(Path(path), form)
    with _damage_reported(path, form):
        migrate(*contents)
        yield contents


@contextmanager
def _damage_reported(path: str | Path, form: ArchiveKind) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = f"{error} is absent" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise InputError(f"{path}: the {form.noun} file is damaged ({cause})") from error


def _load(path: Path, form: ArchiveKind) -> tuple[dict[str, Any], dict[str, Array]]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be opened: {error.strerror}") from error
    foreign = InputError(f"{path}: is not a Credal Classifier {form.noun} file")
    with stream:
        if stream.read(2) != b"PK":
            raise foreign
        with _damage_reported(path, form):
            archive = zipfile.ZipFile(stream)
            if _expands_hugely(archive, path.stat().st_size):
                raise ValueError("it expands to far more than its size")
            ours = _MANIFEST in archive.namelist()
            manifest = dict(json.loads(_read(archive, _MANIFEST))) if ours else {}
        for noun in {"model", "project"} - {form.noun}:
            if manifest.get("format") == ArchiveKind(noun).tag:
                raise InputError(f"{path}: is a {noun} file, not a {form.noun} file")
        if manifest.get("format") != form.tag or not isinstance(manifest.get("version"), int):
            raise foreign
        if manifest["version"] > VERSION:
            raise InputError(
                f"{path}: was saved by a newer release (format {manifest['version']}; this one "
                f"reads up to {VERSION}); update the program"
            )
        with _damage_reported(path, form):
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            return manifest, {name[:-4]: _array(_read(archive, name)) for name in names}


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed in an unknown way")
    with archive.open(info) as entry:
        return entry.read(info.file_size)


def _array(content: bytes) -> Array:
    try:
        array: Array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except Exception as error:  # NumPy's header parser lets the tokenizer's errors through.
        raise ValueError("an array cannot be read") from error
    if array.dtype.kind not in "biuf":
        raise ValueError("an array does not hold numbers")
    return array


@dataclass(frozen=True)
class Folder:
    """The arrays of an archive whose names start with one path. `/` leads to a folder within."""

    arrays: dict[str, Array]
    path: str = ""

    def __truediv__(self, name: object) -> "Folder":
        return Folder(self.arrays, f"{self.path}{name}/")

    def add(self, stored: Stored) -> dict[str, Any]:
        """Take in a part's arrays, and give its facts."""
        self.arrays.update({self.path + name: array for name, array in stored.arrays.items()})
        return stored.facts

    def part(self, facts: dict[str, Any]) -> Stored:
        """Undo `add`."""
        names = (name for name in self.arrays if name.startswith(self.path))
        return Stored(facts, {name.removeprefix(self.path): self.arrays[name] for name in names})
