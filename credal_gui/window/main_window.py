"""The window. It shows the start page without loading the engine."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMargins, QMimeData, QObject, QSize, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QFileOpenEvent,
    QGuiApplication,
    QIcon,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QStatusBar

from credal_gui.panels.manual import GLOSSARY, START, ManualWindow
from credal_gui.panels.start import RecoveryBanner, StartPage
from credal_gui.state.autosave import Draft
from credal_gui.state.warming import Warmer
from credal_gui.tasks import Activity
from credal_gui.widgets.controls import finish_typing
from credal_gui.widgets.file_dialog import ANY, MODELS, PROJECTS, TABLES, ask_to_open
from credal_gui.widgets.layout import holder, vbox
from credal_gui.widgets.notices import Banner, Progress
from credal_gui.widgets.text import ElidedLabel, plain_label, tooltip
from credal_gui.widgets.theme import APP_ICON, theme
from credal_gui.window.commands import Commands
from credal_gui.window.preferences import Preferences

if TYPE_CHECKING:
    from credal_gui.window.workbench import Workbench

NAME = "Credal Classifier"
_FIRST_SIZE = QSize(1366, 800)
_FRAME = QMargins(8, 32, 8, 8)  # About what a system adds, which is unknown until it shows.
_NOTE_MILLISECONDS = 8000


class MainWindow(QMainWindow):
    def __init__(self, tries_better_model: bool = False) -> None:
        """With `tries_better_model`, training is followed by a trial in another process."""
        super().__init__()
        self.tries_better_model = tries_better_model
        self.preferences = Preferences()
        self._apply_theme()
        self.activity, self.warmer = Activity(self), Warmer("credal_gui.window.workbench", self)
        self.commands = Commands(self, self.preferences)
        self.error, self.start = Banner("error"), StartPage(self.preferences.recent)
        self.status = StatusBar(self.activity)
        self.setStatusBar(self.status)
        self.recovery = RecoveryBanner(self.preferences.drafts)
        self._column = vbox(
            self.error, self.recovery, (self.start, 1), margins=(8, 8, 8, 0), spacing=8
        )
        self._may_close = False
        self.setCentralWidget(holder(self._column))
        self.setWindowTitle(NAME)
        self.setWindowIcon(QIcon(str(APP_ICON)))
        self.setAcceptDrops(True)
        if not self.restoreGeometry(self.preferences.layout("window")):
            room = self.screen().availableSize().shrunkBy(_FRAME)
            self.resize(room.boundedTo(_FIRST_SIZE))
        self._connect()

    @cached_property
    def workbench(self) -> Workbench:
        return self._build_workbench(lambda: None)

    @cached_property
    def manual(self) -> ManualWindow:
        return ManualWindow(self)

    def _build_behind_start_page(self) -> None:
        """Build the panels while events go on. `when_loaded` holds back those that need them."""
        self.workbench = self._build_workbench(QApplication.processEvents)

    def _build_workbench(self, pause: Callable[[], None]) -> Workbench:
        from credal_gui.window.workbench import Workbench

        workbench = Workbench(
            self,
            self.commands,
            self.preferences,
            self.activity,
            self.warmer,
            self.tries_better_model,
            pause,
        )
        self._column.insertWidget(1, workbench.read_failure)
        self._column.addWidget(workbench.page, 1)
        workbench.described.connect(self.status.describe)
        workbench.moved_on.connect(self.error.hide)
        workbench.analysis.arrived.connect(self.error.hide)
        workbench.analysis.noted.connect(self.status.show_note)
        workbench.files.opened.connect(self._show_workspace)
        workbench.projects.saved.connect(self._name_after)
        workbench.projects.saved.connect(self.error.hide)
        return workbench

    def open(self, path: Path, targets: Sequence[str] = ()) -> None:
        if self.start.isVisible():
            self.status.describe(f"Opening {path.name}…")
        self.warmer.when_loaded(lambda: self.workbench.open(path, targets))

    def _recover(self, draft: Draft) -> None:
        self.warmer.when_loaded(lambda: self.workbench.recover(draft, self.recovery.offer_next))

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def abandon(self) -> None:
        """Close with no question, and leave a draft of any unsaved work for the next start."""
        if self.start.isHidden():
            finish_typing(self)
            self.workbench.autosave.keep_at_once()
        self.hide()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing(self)
        at_work = self.start.isHidden() and not self._may_close
        if at_work and (self.isWindowModified() or self.workbench.files.writing):
            event.ignore()
            self.workbench.keeper.before_closing(self.workbench.files, self.close_without_asking)
            return
        self.recovery.leave()
        self.activity.cancel()
        self.preferences.keep("window", self.saveGeometry())
        if self.start.isHidden():
            self.workbench.findings.stop()
            self.workbench.autosave.stop()
            self.workbench.page.keep_layout(self.preferences)
        for manual in self.findChildren(ManualWindow):
            manual.close()
        super().closeEvent(event)

    def _connect(self) -> None:
        commands = self.commands
        for request in (commands.open.triggered, self.start.browse_requested):
            request.connect(lambda: self._ask_to_open(models_only=False))
        commands.open_model.triggered.connect(lambda: self._ask_to_open(models_only=True))
        commands.file_chosen.connect(self.open)
        self.recovery.chosen.connect(self._recover)
        self.start.file_chosen.connect(self.open)
        commands.theme_chosen.connect(self._choose_theme)
        commands.cancel.triggered.connect(self.activity.cancel)
        commands.quit.triggered.connect(self.close)
        commands.manual.triggered.connect(lambda: self.manual.open(START))
        commands.glossary.triggered.connect(lambda: self.manual.open(GLOSSARY))
        commands.about.triggered.connect(self._show_about)
        self.activity.busy_changed.connect(self._follow_activity)
        self.activity.failed.connect(self.error.say)
        self.warmer.loaded.connect(self._build_behind_start_page)
        self.warmer.failed.connect(self.error.say)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

    def _follow_activity(self) -> None:
        self.commands.cancel.setEnabled(self.activity.busy)
        if self.start.isVisible() and not self.activity.busy:
            self.status.describe("")

    def _ask_to_open(self, models_only: bool) -> None:
        filters = [MODELS] if models_only else [ANY, TABLES, PROJECTS, MODELS]
        ask_to_open(self, "Open", filters, self.preferences.folder, self.open)

    def _show_workspace(self, path: Path) -> None:
        self.start.hide()
        self.workbench.page.show()
        self._name_after(path)

    def _name_after(self, path: Path) -> None:
        # Qt shows the mark of unsaved work at "[*]", and reads two in a row as that text.
        self.setWindowTitle(f"{path.name.replace('[*]', '[*][*]')}[*] – {NAME}")

    def _choose_theme(self, name: str) -> None:
        self.preferences.keep("theme", name)
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply(self.preferences.text("theme", "system"))

    def _show_about(self) -> None:
        QMessageBox.about(
            self,
            f"About {NAME}",
            f"{NAME} {version('credal-classifier')}\n\n"
            "A classifier that answers with several classes when the data cannot choose one.\n\n"
            "MIT licence. Built on Qt through PySide6, under the LGPL.",
        )


def _dropped_file(dropped: QMimeData) -> Path | None:
    files = [url.toLocalFile() for url in dropped.urls() if url.isLocalFile()]
    return Path(files[0]) if len(files) == 1 else None


class StatusBar(QStatusBar):
    def __init__(self, activity: Activity) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.description, self.note = ElidedLabel(role="muted"), plain_label()
        self.progress = Progress(activity)
        self.progress.cancel.setToolTip(tooltip("Stop this work (Ctrl+.)"))
        self.description.setFixedHeight(self.progress.sizeHint().height())
        self.addWidget(self.description, 1)
        self.addPermanentWidget(self.note)
        self.addPermanentWidget(self.progress)
        self._fading = QTimer(self, singleShot=True, interval=_NOTE_MILLISECONDS)
        self._fading.timeout.connect(self.note.clear)

    def describe(self, text: str) -> None:
        if text != self.description.text():
            self.description.setText(text)

    def show_note(self, text: str) -> None:
        self.note.setText(text)
        self._fading.start()


class FinderRequests(QObject):
    """This event filter opens the files that macOS names in an event, and not in an argument."""

    def __init__(self, parent: QObject, open_file: Callable[[Path], None]) -> None:
        super().__init__(parent)
        self._open_file = open_file

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return False
        self._open_file(Path(event.file()))
        return True
