"""Copies of unsaved work. One that no running window holds was left by a crash."""

from __future__ import annotations

import secrets
import shutil
from pathlib import Path

from PySide6.QtCore import QLockFile

from credal_engine.output.storage.suffixes import PROJECT_SUFFIX


class Draft:
    """A folder with one project in it, and a lock beside it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = QLockFile(f"{folder}.lock")
        # However old it is, a lock holds for as long as its process lives.
        self._lock.setStaleLockTime(0)

    @classmethod
    def new(cls, root: Path) -> Draft:
        draft = cls(root / secrets.token_hex(8))
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not draft._lock.tryLock(0):  # Another window would take it for abandoned.
            raise OSError(f"{root} cannot be written to")
        draft.folder.mkdir()
        return draft

    @classmethod
    def abandoned(cls, root: Path) -> Draft | None:
        """One at a time, and locked so that no other window offers it too."""
        for draft in map(cls, filter(Path.is_dir, root.glob("*"))):
            if draft._lock.tryLock(0):
                if draft.project:
                    return draft
                draft.discard()
        return None

    @property
    def project(self) -> Path | None:
        return next(self.folder.glob(f"*{PROJECT_SUFFIX}"), None)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()
