"""The questions around a project: where to save it, where its data is, and whether to lose work."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from credal_engine.core.atomic import FileChanged, FileVersion
from credal_engine.output.storage.project_file import DataMoved
from credal_gui.state.analysis import Analysis
from credal_gui.state.files import Files
from credal_gui.state.projects import Projects
from credal_gui.widgets.fields import finish_typing
from credal_gui.widgets.file_dialog import ask_to_open, ask_to_save
from credal_gui.widgets.file_kinds import PROJECTS, TABLES
from credal_gui.window.preferences import Preferences

_Button = QMessageBox.StandardButton


class Keeper(QObject):
    def __init__(
        self, window: QWidget, analysis: Analysis, projects: Projects, preferences: Preferences
    ) -> None:
        super().__init__(window)
        self._window, self._analysis = window, analysis
        self._projects, self._preferences = projects, preferences
        self._question: QMessageBox | None = None
        projects.data_moved.connect(self._ask_for_data)
        projects.file_changed.connect(self._ask_which_to_keep)
        projects.saved.connect(preferences.add_recent)

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        if self._projects.path:
            self._projects.save(self._projects.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], None] = lambda: None, named: Path | None = None) -> None:
        if not self._projects.can_save:
            return
        named = named or self._projects.path or self._preferences.folder / self._projects.name
        title = "Save the project, " + (
            "with the data inside" if self._projects.embeds else "with a link to the data"
        )
        stem = named.with_name(named.stem)
        ask_to_save(self._window, title, [PROJECTS], stem, lambda p: self._projects.save(p, then))

    def before_leaving(self, then: Callable[[], None]) -> None:
        """Call `then`, unless there is unsaved work and the user keeps it open."""
        finish_typing(self._window)
        if not self._projects.modified:
            then()
            return
        details = "Otherwise what you have not saved is lost."
        if self._analysis.training:
            details += " The training in progress stops either way."
        box = self._ask(
            "Save your work as a project?", details, _Button.Save | _Button.Discard | _Button.Cancel
        )
        box.button(_Button.Discard).setText("Discard")
        box.setDefaultButton(_Button.Save)
        answers = {_Button.Save.value: lambda: self.save(then), _Button.Discard.value: then}
        box.finished.connect(lambda answer: answers.get(answer, lambda: None)())
        box.open()

    def before_closing(self, files: Files, then: Callable[[], None]) -> None:
        """As `before_leaving`, once a file that is being written is done or given up."""
        if not files.writing:
            self.before_leaving(then)
            return
        box = self._ask(
            "A file is still being written.",
            "The window closes when it is done. If you stop it, the file is not written.",
            _Button.Abort | _Button.Cancel,
        )
        box.button(_Button.Abort).setText("Stop it and close")
        box.button(_Button.Cancel).setText("Keep the window open")
        box.setDefaultButton(_Button.Cancel)

        def go_on(answer: int) -> None:
            if answer in (_Button.Abort.value, QMessageBox.DialogCode.Accepted.value):
                self.before_leaving(then)

        files.written.connect(box.accept)
        # A failure must be seen, so the window stays.
        self._analysis.activity.failed.connect(box.reject)
        box.finished.connect(go_on)
        box.open()

    def _ask_which_to_keep(self, path: Path, change: FileChanged, then: Callable[[], None]) -> None:
        def act(answer: int) -> None:
            if answer == _Button.Save.value:
                names = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
                self.save_as(then, next(name for name in names if not name.exists()))
            elif answer == _Button.Discard.value:
                self._projects.save(path, then, FileVersion(change.digest))

        box = self._ask(
            f"{path.name} has changed since this work was read from it or saved to it.",
            "It may have been saved from another window. To keep both versions, save yours "
            "under another name. If you replace it, the other changes are lost.",
            _Button.Save | _Button.Discard | _Button.Cancel,
        )
        box.button(_Button.Save).setText("Keep both…")
        box.button(_Button.Discard).setText("Replace it")
        box.setDefaultButton(_Button.Save)
        box.finished.connect(act)
        box.open()

    def _ask_for_data(self, project: Path, moved: DataMoved) -> None:
        def browse(answer: int) -> None:
            if answer == _Button.Open.value:
                ask_to_open(
                    self._window,
                    f"Find {moved.name}",
                    [TABLES],
                    project.parent,
                    lambda data: self._projects.open(project, data),
                )

        box = self._ask(
            f"{project.name} is linked to {moved.name}, which has moved or is gone.",
            "Show where the file is now, and the project opens as you left it.",
            _Button.Open | _Button.Cancel,
        )
        box.button(_Button.Open).setText("Find the file…")
        box.finished.connect(browse)
        box.open()

    def _ask(self, text: str, details: str, buttons: QMessageBox.StandardButton) -> QMessageBox:
        """A new question takes the place of one that is still open."""
        if self._question:
            self._question.reject()
        title = self._window.windowTitle().replace("[*]", "")
        box = self._question = QMessageBox(
            QMessageBox.Icon.NoIcon, title, text, buttons, self._window
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setInformativeText(details)
        box.finished.connect(self._forget_question)
        return box

    def _forget_question(self) -> None:
        if self._question:
            self._question.deleteLater()
            self._question = None
