"""Asking for a file without blocking the event loop. Every save is checked against the inputs."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from credal_engine.core.atomic import check_not_an_input
from credal_engine.core.errors import InputError
from credal_engine.output.storage.suffixes import MODEL_SUFFIX, PROJECT_SUFFIX
from credal_gui.widgets.controls import message_box

_TABLE_PATTERNS = (
    "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xls *.arff *.parquet *.gz *.bz2 *.xz "
    "*.sav *.zsav *.dta *.sas7bdat *.sqlite *.sqlite3 *.db"
)
TABLES = f"Tables ({_TABLE_PATTERNS})"
MODELS = f"Models (*{MODEL_SUFFIX})"
PROJECTS = f"Projects (*{PROJECT_SUFFIX})"
ANY = f"Tables, projects and models ({_TABLE_PATTERNS} *{PROJECT_SUFFIX} *{MODEL_SUFFIX})"
EXPORTS = (
    "CSV (*.csv)",
    "Excel workbook (*.xlsx)",
    "TSV (*.tsv)",
    "JSON Lines (*.jsonl)",
    "Parquet (*.parquet)",
    "Compressed CSV (*.csv.gz)",
)
REPORTS = "Web page (*.html)"
_INPUTS: WeakKeyDictionary[QWidget, set[Path]] = WeakKeyDictionary()


def inputs_of(widget: QWidget) -> set[Path]:
    """Give the files that the work in this widget's main window was read from."""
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
    """Ask where to save. A name without a suffix gets that of the chosen filter.

    An input is refused, though a project may replace a project. Of any other file that exists, the
    user is asked only after that.
    """

    def write(path: Path, agreed: bool) -> None:
        inputs, buttons = inputs_of(parent), QMessageBox.StandardButton
        if path.suffix.lower() == PROJECT_SUFFIX:
            inputs = {each for each in inputs if each.suffix.lower() != PROJECT_SUFFIX}
        try:
            check_not_an_input(path, inputs)
            if agreed or not os.path.lexists(path):
                then(path)
                return
        except InputError as error:
            message_box(parent, "Not saved", str(error), buttons.Ok).open()
            return
        text = f"{path.name} already exists. Replace it?"
        box = message_box(parent, title, text, buttons.Yes | buttons.No)
        box.setDefaultButton(buttons.No)
        box.button(buttons.Yes).clicked.connect(lambda: write(path, agreed=True))
        box.button(buttons.No).clicked.connect(
            lambda: ask_to_save(parent, title, filters, path.with_name(stem.name), then)
        )
        box.open()

    # The dialog of macOS always asks by itself.
    asks = QGuiApplication.platformName() == "cocoa"
    dialog = _dialog(parent, title, filters, stem.parent, partial(write, agreed=asks))
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not asks)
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
