"""Asking for a file without blocking the event loop. Every save is checked against the inputs."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from credal_engine.core.atomic import check_not_an_input
from credal_engine.core.errors import InputError
from credal_engine.output.storage.suffixes import PROJECT_SUFFIX

_INPUTS: WeakKeyDictionary[QWidget, set[Path]] = WeakKeyDictionary()


def inputs_of(widget: QWidget) -> set[Path]:
    """The files that the work in this widget's main window was read from."""
    while parent := widget.parentWidget():
        widget = parent
    return _INPUTS.setdefault(widget, set())


def ask_to_open(
    parent: QWidget, title: str, filters: Sequence[str], folder: Path, then: Callable[[Path], None]
) -> None:
    def read(path: Path) -> None:
        inputs_of(parent).add(path)
        then(path)

    dialog = _dialog(parent, title, [*filters, "All files (*)"], folder, read)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def ask_to_save(
    parent: QWidget, title: str, filters: Sequence[str], stem: Path, then: Callable[[Path], None]
) -> None:
    """A name without a suffix gets that of the chosen filter.

    An input is refused, though a project may replace a project.
    """

    def write(path: Path) -> None:
        inputs = inputs_of(parent)
        if path.suffix.lower() == PROJECT_SUFFIX:
            inputs = {each for each in inputs if each.suffix.lower() != PROJECT_SUFFIX}
        try:
            check_not_an_input(path, inputs)
            then(path)
        except InputError as error:
            box = QMessageBox(QMessageBox.Icon.Warning, "Not saved", str(error), parent=parent)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.open()

    dialog = _dialog(parent, title, filters, stem.parent, write)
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
    return str(re.findall(r"\*\.([\w.]+)", name_filter)[0])
