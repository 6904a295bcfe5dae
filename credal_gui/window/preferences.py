"""What the window remembers between runs."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

_MAX_RECENT = 8


class Preferences:
    def __init__(self) -> None:
        self._store = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "credal-classifier", "window"
        )

    def text(self, key: str, default: str = "") -> str:
        return str(self._store.value(key, default))

    def layout(self, key: str) -> QByteArray:
        stored = self._store.value(f"layout/{key}")
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def keep(self, key: str, value: str | QByteArray) -> None:
        self._store.setValue(f"layout/{key}" if isinstance(value, QByteArray) else key, value)

    @property
    def recent(self) -> list[Path]:
        """List the files opened last that still exist, newest first."""
        return [path for path in map(Path, self.text("recent").split("\n")) if path.is_file()]

    @property
    def folder(self) -> Path:
        return Path(self.text("folder", str(Path.cwd())))

    @property
    def drafts(self) -> Path:
        """Give the folder for copies of unsaved work."""
        return Path(self._store.fileName()).parent / "drafts"

    def add_recent(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.resolve(), *self.recent]))
        self.keep("recent", "\n".join(map(str, paths[:_MAX_RECENT])))
        self.keep("folder", str(paths[0].parent))
