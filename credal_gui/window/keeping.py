"""The questions around a project: where to save it, where its data is, and whether to lose work."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from credal_engine.core.atomic import FileChanged, FileVersion
from credal_engine.output.storage.stored_tables import DataMoved
from credal_gui.state.analysis import Analysis
from credal_gui.state.files import Files
from credal_gui.state.projects import Projects
from credal_gui.widgets.controls import finish_typing, message_box
from credal_gui.widgets.file_dialog import PROJECTS, TABLES, ask_to_open, ask_to_save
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
        discard = (_Button.Discard, "Discard", then)
        self._ask(
            "Save your work as a project?",
            details,
            (_Button.Save, "Save", lambda: self.save(then)),
            discard,
        )

    def before_closing(self, files: Files, then: Callable[[], None]) -> None:
        """Wait until a file that is being written is done or given up, then ask about the work."""
        if not files.writing:
            self.before_leaving(then)
            return
        go_on = partial(self.before_leaving, then)
        box = self._ask(
            "A file is still being written.",
            "The window closes when it is done. If you stop it, the file is not written.",
            (_Button.Cancel, "Keep the window open", lambda: None),
            (_Button.Abort, "Stop it and close", go_on),
        )
        files.written.connect(box.button(_Button.Abort).click)
        # A failure must be seen, so the window stays.
        self._analysis.activity.failed.connect(box.reject)

    def ask_to_dismiss(self) -> None:
        self._ask(
            "Give up the decisions that wait for a row?",
            "They are lost with their notes, even if their rows return. This cannot be undone.",
            (_Button.Cancel, "Keep them", lambda: None),
            (_Button.Discard, "Give them up", self._analysis.desk.dismiss_waiting),
        )

    def _ask_which_to_keep(self, path: Path, change: FileChanged, then: Callable[[], None]) -> None:
        names = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
        free, theirs = (name for name in names if not name.exists()), FileVersion(change.digest)
        self._ask(
            f"{path.name} has changed since this work was read from it or saved to it.",
            "It may have been saved from another window. To keep both versions, save yours "
            "under another name. If you replace it, the other changes are lost.",
            (_Button.Save, "Keep both…", lambda: self.save_as(then, next(free))),
            (_Button.Discard, "Replace it", lambda: self._projects.save(path, then, theirs)),
        )

    def _ask_for_data(self, project: Path, moved: DataMoved) -> None:
        title, reopen = f"Find {moved.name}", partial(self._projects.open, project)
        browse = partial(ask_to_open, self._window, title, [TABLES], project.parent, reopen)
        self._ask(
            f"{project.name} is linked to {moved.name}, which has moved or is gone.",
            "Show where the file is now, and the project opens as you left it.",
            (_Button.Open, "Find the file…", browse),
        )

    def _ask(
        self, text: str, details: str, *answers: tuple[_Button, str, Callable[[], None]]
    ) -> QMessageBox:
        """Ask in place of any open question. The first answer is the default; Cancel is added."""
        if self._question:
            self._question.reject()
        title, acts = self._window.windowTitle().replace("[*]", ""), {}
        box = self._question = message_box(self._window, title, text, _Button.Cancel)
        box.setInformativeText(details)
        for button, label, act in answers:
            (box.button(button) or box.addButton(button)).setText(label)
            acts[button.value] = act
        box.setDefaultButton(answers[0][0])

        def finish(answer: int) -> None:
            self._question = None
            acts.get(answer, lambda: None)()

        box.finished.connect(finish)
        box.open()
        return box
