"""The main window, worked with the mouse and the keyboard."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QMessageBox

from credal_engine.samples import SAMPLES
from credal_gui.panels.caution.goal_dialog import GoalDialog
from credal_gui.window.main_window import MainWindow
from tests.gui.driving import choose, click, drag, type_into, wait_until
from tests.gui.file_picking import pick_file

PENGUINS, CLINIC = SAMPLES[:2]


class User:
    def __init__(self, qtbot):
        self.window = MainWindow()
        qtbot.addWidget(self.window, before_close_func=MainWindow.close_without_asking)
        self.window.resize(1366, 768)
        self.window.show()
        qtbot.waitExposed(self.window)
        self.commands = self.window.commands

    @property
    def analysis(self):
        return self.window.workbench.analysis

    @property
    def page(self):
        return self.window.workbench.page

    @property
    def table(self):
        return self.page.predictions.table

    @property
    def error(self):
        return self.window.error.label.text() if self.window.error.isVisible() else ""

    @property
    def rows(self):
        return self.table.view.predictions.listed.tolist()

    def wait(self):
        wait_until(lambda: not self.window.activity.busy)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        QApplication.processEvents()

    def findings(self):
        """Unfold the findings, once they have caught up."""
        wait_until(lambda: not self.window.workbench.findings.busy)
        self.wait()
        panel = self.page.findings
        if not panel.count.isChecked():
            click(panel.count)
            QApplication.processEvents()
        return panel

    @property
    def notes(self):
        label = self.findings().notes
        return label.text() if label else ""

    def press(self, action, path=None):
        """Click a toolbar button or a menu entry and, if it asks for a file, type this one."""
        if action in self.commands.buttons:
            click(self.commands.buttons[action])
        else:
            bar = self.window.menuBar()
            (menu,) = [menu for menu in bar.findChildren(QMenu) if action in menu.actions()]
            click(bar, bar.actionGeometry(menu.menuAction()).center())
            click(menu, menu.actionGeometry(action).center())
        if path:
            self.pick_file(path)
        self.wait()

    def pick_file(self, path):
        pick_file(self.window, path)

    @property
    def question(self):
        boxes = [box for box in self.window.findChildren(QMessageBox) if box.isVisible()]
        return boxes[0] if boxes else None

    def answer(self, text):
        (button,) = [b for b in self.question.buttons() if b.text().replace("&", "") == text]
        click(button)

    def open(self, path):
        """Any unsaved work is given up."""
        click(self.commands.buttons[self.commands.open])
        self.pick_file(path)
        if self.question:
            self.answer("Discard")
        self.wait()

    def open_sample(self, sample):
        click(self.window.start.entries[sample.path])
        self.wait()

    def train(self):
        self.press(self.commands.train)

    def pick_target(self, name):
        choose(self.page.form.target, name)
        self.wait()

    def editor(self, name):
        form = self.page.form
        if not form.more.isChecked():
            click(form.more)
            QApplication.processEvents()
        form.scroller.ensureWidgetVisible(form.editors[name].widget)
        return form.editors[name].widget

    def pick(self, name, label):
        choose(self.editor(name), label)
        self.wait()
        assert self.editor(name).currentText() == label

    def go_to(self, panel):
        bar = self.page.tabs.tabBar()
        click(bar, bar.tabRect(self.page.tabs.indexOf(panel)).center())
        self.wait()

    def filter(self, name):
        click(self.table.filters.buttons[name])
        self.wait()

    def count(self, name):
        return int(self.table.filters.buttons[name].text().split()[-1].replace(",", ""))

    def select(self, row):
        view = self.table.view
        index = view.model().index(self.rows.index(row), 0)
        view.scrollTo(index)
        click(view.viewport(), view.visualRect(index).center())

    def column(self, title):
        return [column.title for column in self.table.view.predictions.sheet.columns].index(title)

    def cell(self, position, title):
        view = self.table.view
        view.viewport().repaint()
        return view.model().index(position, self.column(title)).data()

    def sort_by(self, title):
        view, position = self.table.view, self.column(title)
        view.scrollTo(view.model().index(0, position))
        header = view.horizontalHeader()
        click(header.viewport(), QPoint(header.sectionViewportPosition(position) + 20, 10))
        self.wait()

    def drag_slider(self, place, **how):
        """Drag the handle to this share of the slider's length."""
        slider = self.page.caution.slider

        def point(share):
            return QPoint(9 + round(share * (slider.width() - 18)), slider.height() // 2)

        drag(slider, point(slider.value() / slider.maximum()), point(place), **how)
        self.wait()

    def plan(self, **fields):
        """Type into the Evaluation tab's plan."""
        self.go_to(self.page.evaluation)
        for name, value in fields.items():
            type_into(self.page.evaluation.plan_bar.fields[name], str(value))

    def type_caution(self, text):
        type_into(self.page.caution.field, text)
        self.wait()

    def ask_goal(self, goal, number=None):
        """Through the caution bar's dialog. Typing a number also picks its goal."""
        click(self.page.caution.goal)
        dialog = self.window.findChild(GoalDialog)
        if number is None:
            click(dialog.options[goal], QPoint(8, dialog.options[goal].height() // 2))
            click(dialog.ok_button)
        else:
            type_into(dialog.fields[goal], str(number))
        self.wait()

    def type_in_dialog(self, button, text):
        """Three actions: click a button of the caution bar, type, and press Enter."""
        click(button)

        def dialogs():
            return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

        (dialog,) = dialogs()
        for key in text:
            QTest.keyClick(dialog.focusWidget(), key)
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
        wait_until(lambda: not dialogs())
        self.wait()

    def shortcut(self, key):
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow)
        QTest.keyClick(
            self.window.focusWidget() or self.window, key, Qt.KeyboardModifier.ControlModifier
        )
        self.wait()
