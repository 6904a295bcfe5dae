"""The first page: a place to drop a file, the recent files, the samples, and work to recover."""

import time
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from credal_engine.samples import SAMPLES
from credal_gui.state.autosave import Draft
from credal_gui.widgets.controls import push_button
from credal_gui.widgets.layout import STRETCH, hbox, holder, vbox
from credal_gui.widgets.notices import Banner
from credal_gui.widgets.text import ElidedLabel, plain_label
from credal_gui.widgets.theme import APP_ICON

_RECENT_SHOWN = 4
_CENTRE = Qt.AlignmentFlag.AlignHCenter


class Entry(QPushButton):
    """An entry is a card to click, with a title and lines of small print."""

    def __init__(self, title: str, *lines: QLabel) -> None:
        super().__init__()
        self.setProperty("role", "entry")
        self.setAccessibleName(title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        heading = ElidedLabel("heading", title)
        self._column = vbox(heading, *lines, STRETCH, on=self, margins=(16, 12, 16, 12), spacing=4)

    def sizeHint(self) -> QSize:
        return self._column.sizeHint()


class StartPage(QScrollArea):
    browse_requested = Signal()
    file_chosen = Signal(object, object)
    """It carries a path, and the names of its targets if they are known."""

    def __init__(self, recent: Sequence[Path]) -> None:
        super().__init__()
        self.browse = push_button("Open a file…", self.browse_requested.emit, role="primary")
        self.entries: dict[Path, Entry] = {}
        content = QWidget()
        content.setMaximumWidth(960)
        column = vbox((None, 1), _masthead(), 8, self._drop_area(), on=content, spacing=8)
        if recent:
            _add_section(column, "Recent files", self._recent_entries(recent), _RECENT_SHOWN)
        _add_section(column, "Samples", self._sample_entries(), 2)
        column.addStretch(2)
        self.setWidget(holder(hbox(content)))
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _drop_area(self) -> QFrame:
        area = QFrame()
        area.setProperty("role", "drop")
        column = vbox(on=area, margins=24, spacing=8)
        kinds = "CSV, TSV, Excel, Parquet or ARFF, with a row per case. Or a project or a model."
        column.addWidget(plain_label("Drop a table here", "heading"), alignment=_CENTRE)
        column.addWidget(plain_label(kinds, "muted"), alignment=_CENTRE)
        column.addWidget(self.browse, alignment=_CENTRE)
        return area

    def _recent_entries(self, recent: Sequence[Path]) -> list[Entry]:
        return [
            self._entry(path, (), path.name, ElidedLabel("muted", str(path.parent)))
            for path in recent[:_RECENT_SHOWN]
        ]

    def _sample_entries(self) -> list[Entry]:
        return [
            self._entry(
                sample.path,
                sample.targets,
                sample.title,
                plain_label(sample.summary, wrap=True),
                plain_label(
                    f"{sample.origin.rstrip('.')}. Licence: {sample.licence}", "muted", True
                ),
            )
            for sample in SAMPLES
        ]

    def _entry(self, path: Path, targets: tuple[str, ...], title: str, *lines: QLabel) -> Entry:
        entry = self.entries[path] = Entry(title, *lines)
        entry.clicked.connect(lambda: self.file_chosen.emit(path, targets))
        return entry


def _masthead() -> QGridLayout:
    logo = QLabel()
    logo.setPixmap(QIcon(str(APP_ICON)).pixmap(56))
    purpose = "See which rows your data can decide, which it cannot, and why."
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(0)
    grid.addWidget(logo, 0, 0, 2, 1)
    grid.addWidget(plain_label("Credal Classifier", "title"), 0, 1)
    grid.addWidget(plain_label(purpose, "muted"), 1, 1)
    grid.setColumnStretch(1, 1)
    return grid


def _add_section(column: QBoxLayout, title: str, entries: list[Entry], across: int) -> None:
    grid = QGridLayout()
    for place in range(across):
        grid.setColumnStretch(place, 1)
    for place, entry in enumerate(entries):
        grid.addWidget(entry, *divmod(place, across))
    column.addSpacing(8)
    column.addWidget(plain_label(title, "heading"))
    column.addLayout(grid)


class RecoveryBanner(Banner):
    chosen = Signal(object)

    def __init__(self, root: Path) -> None:
        super().__init__("warning", "Recover")
        self._root = root
        self.discard = push_button("Discard", self._discard)
        self.line.addWidget(self.discard)
        self.acted.connect(lambda: self.chosen.emit(self._draft))
        self.offer_next()

    def offer_next(self) -> None:
        self._draft = Draft.abandoned(self._root)
        if self._draft and (project := self._draft.project):
            when = time.strftime("%d %B at %H:%M", time.localtime(project.stat().st_mtime))
            self.say(f"Your work on {project.stem} was never saved, but was kept on {when}.")
        else:
            self.say("")

    def leave(self) -> None:
        """Unlock the draft on offer, so that it is offered again at the next start."""
        if self._draft:
            self._draft.release()

    def _discard(self) -> None:
        if self._draft:
            self._draft.discard()
        self.offer_next()
