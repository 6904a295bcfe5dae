"""Asking for a file without blocking the event loop."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget


def ask_to_open(
    parent: QWidget, title: str, filters: Sequence[str], folder: Path, then: Callable[[Path], None]
) -> None:
    dialog = _dialog(parent, title, [*filters, "All files (*)"], folder, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def ask_to_save(
    parent: QWidget, title: str, filters: Sequence[str], stem: Path, then: Callable[[Path], None]
) -> None:
    """A name without a suffix gets that of the chosen filter."""
    dialog = _dialog(parent, title, filters, stem.parent, then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(_suffix(chosen)))
    dialog.setDefaultSuffix(_suffix(filters[0]))
    dialog.selectFile(f"{stem.name}.{dialog.defaultSuffix()}")
    dialog.open()


def _dialog(
    parent: QWidget, title: str, filters: Sequence[str], folder: Path, then: Callable[[Path], None]
) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(filters)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    return dialog


def _suffix(name_filter: str) -> str:
    return str(re.findall(r"\*\.(\w+)", name_filter)[0])
