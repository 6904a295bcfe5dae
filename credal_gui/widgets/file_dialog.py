"""Asking for a file without blocking the event loop. Every save is checked against the inputs."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from credal_engine.core.atomic import check_not_an_input
from credal_engine.core.errors import InputError
from credal_engine.output.storage.suffixes import MODEL_SUFFIX, PROJECT_SUFFIX
from credal_gui.widgets.controls import message_box

_TABLE_PATTERNS = (
    "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xls *.arff *.parquet *.gz *.bz2 *.xz "
    "*.sav *.zsav *.dta *.sas7bdat"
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
            message_box(parent, "Not saved", str(error), QMessageBox.StandardButton.Ok).open()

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
