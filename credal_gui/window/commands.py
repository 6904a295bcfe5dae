"""The actions, and the menus and toolbar that offer them."""

from pathlib import Path

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QToolButton

from credal_engine.output.shell import USUAL_SHELL
from credal_engine.samples import SAMPLES
from credal_gui.widgets.controls import finish_typing
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import icon
from credal_gui.window.preferences import Preferences

THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


class Commands(QObject):
    """These actions know nothing of what they do. Those that need an analysis start disabled."""

    file_chosen = Signal(object, object)
    theme_chosen = Signal(str)

    def __init__(self, window: QMainWindow, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self.open = self._action("&Open…", "Ctrl+O", "Open a table, a project or a model")
        self.open_model = self._action("Open &model…", "Ctrl+Shift+O")
        self.train = self._action(
            "&Train", "Ctrl+R", "Fit the model, and predict each row without having seen it"
        )
        self.predict = self._action(
            "&Predict file…", "Ctrl+P", "Classify the rows of another table"
        )
        self.outcomes = self._action(
            "Add &outcomes…",
            "Ctrl+Shift+P",
            "Score the predicted file by a table of its true classes",
        )
        self.append = self._action("&Append these rows to the data", "")
        self.export = self._action("&Export…", "Ctrl+E", "Write every row's prediction to a file")
        self.export_undecided = self._action("Export the &undecided rows, with reasons…", "Ctrl+U")
        self.export_some = self._action("Export a selectio&n…", "")
        self.exports = [self.export, self.export_undecided, self.export_some]
        self.reload = self._action("Re&load the data", "F5")
        self.review = self._action("&Review the rows", "Ctrl+D")
        self.use_decisions = self._action("Train with my &decisions", "")
        self.use_decisions.setCheckable(True)
        self.save = self._action(
            "&Save project", "Ctrl+S", "Keep the columns, graph, settings and runs in a project"
        )
        self.save_as = self._action("Save project &as…", "Ctrl+Shift+S")
        self.embed = self._action("Keep the &data inside the project", "")
        self.embed.setCheckable(True)
        self.save_model = self._action("Sa&ve model…", "")
        self.report = self._action(
            "Repor&t…", "Ctrl+Shift+E", "Write the analysis as one web page, to read or pass on"
        )
        self.copy_command = self._action("Copy as &command", "")
        self.copy_for_cmd = self._action("Copy for the Command Prompt", "")
        self.copy_for_cmd.setVisible(USUAL_SHELL == "powershell")
        self.copy_python = self._action("Copy as P&ython", "")
        self.label_next = self._action(
            "What to &label next…", "Ctrl+Shift+L", "Rank the rows whose labels would help most"
        )
        self.suspects = self._action("&Suspect labels", "")
        self.load_decisions = self._action("Load a colleague's dec&isions…", "")
        self._saving = [self.save, self.save_as, self.embed, self.save_model]
        self._sharing = [self.report, self.copy_command, self.copy_for_cmd, self.copy_python]
        self.cancel = self._action("&Cancel the work", "Ctrl+.")
        self.find = self._action("&Search the rows", "Ctrl+F")
        self.type_caution = self._action("Type the &caution", "Ctrl+L")
        self.quit = self._action("&Quit", "Ctrl+Q")
        self.manual = self._action("&Manual", "F1")
        self.glossary = self._action("&Glossary", "Shift+F1")
        self.about = self._action("&About", "")
        for action in (
            self.open,
            self.open_model,
            self.quit,
            self.manual,
            self.glossary,
            self.about,
        ):
            action.setEnabled(True)
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.samples = QMenu("Open sam&ple", window)
        for sample in SAMPLES:
            self._add_file(self.samples, sample.title, sample.path, sample.targets)
        self.themes = self._theme_actions()
        self.view_menu = QMenu("&View", window)
        self._fill_menus()
        self.toolbar = self._make_toolbar()

    def add_tab(self) -> QAction:
        action = self._action("", "")
        self.view_menu.insertAction(self.find, action)
        action.setEnabled(True)
        return action

    def _action(self, text: str, keys: str, explanation: str = "") -> QAction:
        action = QAction(text, self._window)
        action.setShortcut(QKeySequence(keys))
        action.setEnabled(False)
        action.triggered.connect(lambda: finish_typing(self._window))
        if explanation:
            shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(tooltip(f"{explanation} ({shown})"))
        return action

    def _add_file(self, menu: QMenu, title: str, path: Path, targets: tuple[str, ...]) -> None:
        action = menu.addAction(title.replace("&", "&&"))
        action.triggered.connect(lambda: self.file_chosen.emit(path, targets))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._preferences.recent:
            self._add_file(self.recent, f"{path.name}  ({path.parent})", path, ())
        if self.recent.isEmpty():
            self.recent.addAction("No recent files").setEnabled(False)

    def _theme_actions(self) -> dict[str, QAction]:
        group = QActionGroup(self)
        group.triggered.connect(lambda action: self.theme_chosen.emit(action.data()))
        actions = {name: group.addAction(text) for name, text in THEMES.items()}
        for name, action in actions.items():
            action.setData(name)
            action.setCheckable(True)
            action.setChecked(name == self._preferences.text("theme", "system"))
        return actions

    def _add_openers(self, menu: QMenu) -> QMenu:
        menu.addActions([self.open, self.recent.menuAction(), self.samples.menuAction()])
        menu.addAction(self.open_model)
        return menu

    def _fill_menus(self) -> None:
        bar = self._window.menuBar()
        file = self._add_openers(bar.addMenu("&File"))
        file.addAction(self.reload)
        for group in (
            self._saving,
            [*self.exports, self.load_decisions, *self._sharing],
            [self.quit],
        ):
            file.addSeparator()
            file.addActions(group)
        bar.addMenu("&Model").addActions(
            [
                self.train,
                self.use_decisions,
                self.predict,
                self.outcomes,
                self.append,
                self.review,
                self.label_next,
                self.suspects,
                self.type_caution,
                self.cancel,
            ]
        )
        bar.addMenu(self.view_menu)
        self.view_menu.addAction(self.find)
        self.view_menu.addSeparator()
        self.view_menu.addMenu("&Theme").addActions(list(self.themes.values()))
        bar.addMenu("&Help").addActions([self.manual, self.glossary, self.about])

    def _make_toolbar(self) -> QToolBar:
        toolbar = QToolBar("Main", self._window, movable=False)
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toolbar.setIconSize(QSize(18, 18))
        toolbar.toggleViewAction().setVisible(False)
        self._window.addToolBar(toolbar)
        self.buttons: dict[QAction, QToolButton] = {}
        for action, text, picture in (
            (self.open, "Open", icon("mdi6.folder-open-outline")),
            (self.save, "Save", icon("mdi6.content-save-outline")),
            (self.train, "Train", icon("mdi6.play", "surface")),
            (self.predict, "Predict file…", icon("mdi6.table-arrow-right")),
            (self.outcomes, "Add outcomes…", icon("mdi6.table-check")),
            (self.label_next, "What to label next…", icon("mdi6.tag-search-outline")),
            (self.export, "Export…", icon("mdi6.tray-arrow-up")),
            (self.report, "Report…", icon("mdi6.file-chart-outline")),
        ):
            action.setIcon(picture)
            action.setIconText(text)
            action.setIconVisibleInMenu(False)
            toolbar.addAction(action)
            button = toolbar.widgetForAction(action)
            assert isinstance(button, QToolButton)
            self.buttons[action] = button
        self.buttons[self.train].setProperty("role", "primary")
        self._add_openers(self._drop_down(self.open))
        self._drop_down(self.save).addActions(self._saving)
        self._drop_down(self.outcomes).addActions([self.outcomes, self.append])
        self._drop_down(self.label_next).addActions([self.label_next, self.suspects])
        self._drop_down(self.export).addActions([*self.exports, self.load_decisions])
        self._drop_down(self.report).addActions(self._sharing)
        return toolbar

    def _drop_down(self, action: QAction) -> QMenu:
        button = self.buttons[action]
        menu = QMenu(button)
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        return menu
