"""How a file was read or why it was not, with a way to overrule each guess."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QComboBox, QLineEdit, QSizePolicy, QWidget

from credal_engine.data.table import GUESS, ReadOptions, Table
from credal_gui.state.files import ReadFailure
from credal_gui.widgets.controls import push_button
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.notices import Banner
from credal_gui.widgets.text import plain_label, tooltip

_ENCODINGS = (
    *("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp1257", "iso8859-15", "mac-roman", "koi8-r", "cp932", "gb18030", "big5", "cp949"),
)
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}
_FIELDS: dict[str, tuple[str, str, Mapping[Any, str]]] = {
    "sheet": ("Sheet", "The sheet of the workbook, or the table of the database, to read.", {}),
    "encoding": (
        "Encoding",
        "How bytes become letters. Change it if accents look wrong.",
        {name: name for name in _ENCODINGS},
    ),
    "separator": ("Separator", "What stands between the cells of a row.", _SEPARATORS),
    "decimal": ("Decimal mark", "Whether a half is 0.5 or 0,5.", {".": "point", ",": "comma"}),
    "header": ("Header", "Whether the first row names the columns.", {True: "yes", False: "no"}),
    "skip_rows": (
        "Rows to skip",
        "How many lines stand above the table, such as a title. Type any number.",
        {count: str(count) for count in range(6)},
    ),
}
_BY_FORMAT = {
    "text": ("encoding", "separator", "decimal", "header", "skip_rows"),
    "xlsx": ("sheet", "decimal", "header", "skip_rows"),
    "arff": ("encoding",),
    "parquet": (),
    "sqlite": ("sheet",),
    "statistics": ("encoding",),
    "frame": (),
}


class ReadingOptions(QWidget):
    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._options = GUESS
        self.boxes: dict[str, QComboBox] = {}
        self._fields: dict[str, QWidget] = {}
        line = hbox(on=self, margins=0, spacing=8)
        for name, (title, meaning, _) in _FIELDS.items():
            box = self.boxes[name] = QComboBox()
            box.setAccessibleName(title)
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            box.activated.connect(self._chosen)
            field = self._fields[name] = QWidget()
            field.setToolTip(tooltip(meaning))
            field.setMinimumWidth(104)
            field.setMaximumWidth(220)
            vbox(plain_label(title, "muted"), box, on=field, margins=0, spacing=2)
            line.addWidget(field, 1)
        self._skipped = QLineEdit()
        self.boxes["skip_rows"].setLineEdit(self._skipped)
        self.boxes["skip_rows"].setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._skipped.setValidator(QRegularExpressionValidator("[0-9]{0,6}", self))
        self._skipped.editingFinished.connect(self._chosen)
        self.show_options(GUESS, None)

    def show_options(self, options: ReadOptions, table: Table | None) -> None:
        """Show the options. Without a table, as after a failure, the guesses are unknown."""
        self._options = options
        shown = _BY_FORMAT[
            table.format if table is not None else "xlsx" if options.sheet else "text"
        ]
        for name, (_, _, choices) in _FIELDS.items():
            if name == "sheet" and table is not None:
                choices = {sheet: sheet for sheet in table.sheets}
            box, asked = self.boxes[name], getattr(options, name)
            used = getattr(table.reading, name) if table is not None and asked is None else None
            box.clear()
            box.addItem("Auto" if used is None else f"Auto: {choices.get(used, used)}")
            entries = dict(choices)
            if asked is not None:
                entries.setdefault(asked, str(asked))
            for value, text in entries.items():
                box.addItem(text, value)
            box.setCurrentIndex(0 if asked is None else list(entries).index(asked) + 1)
            self._fields[name].setVisible(name in shown)
        self._clear_for_typing()

    def _clear_for_typing(self) -> None:
        """Make the guessed rows to skip a placeholder, so that a number can be typed over it."""
        self._skipped.setPlaceholderText(self.boxes["skip_rows"].itemText(0))
        if not self._skipped.text().isdigit():
            self._skipped.clear()

    def _chosen(self) -> None:
        values = {name: box.currentData() for name, box in self.boxes.items()}
        self._clear_for_typing()
        values["skip_rows"] = int(self._skipped.text()) if self._skipped.text() else None
        if (options := replace(self._options, **values)) != self._options:
            self._options = options
            self.changed.emit(options)


class ReadFailureBanner(Banner):
    def __init__(self) -> None:
        super().__init__("error")
        self._failure: ReadFailure | None = None
        self._chosen = GUESS
        self.options = ReadingOptions()
        self.options.changed.connect(self._choose)
        self.retry = push_button("Try again", self._try_again)
        self.column.addLayout(hbox((self.options, 1), self.retry, margins=(0, 0, 8, 8)))

    def show_failure(self, failure: ReadFailure) -> None:
        self._failure, self._chosen = failure, failure.options
        self.options.show_options(failure.options, None)
        self.say(failure.message)

    def _choose(self, options: ReadOptions) -> None:
        self._chosen = options

    def _try_again(self) -> None:
        if self._failure:
            self.hide()
            self._failure.retry(self._chosen)
