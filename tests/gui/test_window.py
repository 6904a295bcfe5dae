"""Work in progress, and what the window remembers."""

import shutil
import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QApplication

from credal_engine.core.job import COMPILING
from credal_gui.state import analysis
from credal_gui.tasks import stop_all_tasks
from credal_gui.widgets.theme import DARK, theme
from credal_gui.window.main_window import FinderRequests
from tests.gui.driving import LEFT, choose, click, wait_until
from tests.gui.user import CLINIC, PENGUINS, User
from tests.support import SAMPLES


def held(monkeypatch, module, name):
    """Make a function wait, cancellably, until the event is set."""
    release, function = threading.Event(), getattr(module, name)

    def waiting(*arguments, job, watch=None):
        while not release.wait(0.01):
            job.report(0.5, "Waiting")
        return function(*arguments, job=job)

    monkeypatch.setattr(module, name, waiting)
    return release


@pytest.fixture
def training(user, monkeypatch):
    """Train has been pressed, and goes on until this event is set."""
    release = held(monkeypatch, analysis, "cross_validate")
    user.open_sample(CLINIC)
    click(user.commands.buttons[user.commands.train])
    wait_until(user.window.status.progress.cancel.isVisible)
    return release


def test_progress_and_cancel(user, training):
    status = user.window.status
    wait_until(
        lambda: (status.progress.phrase.text(), status.progress.bar.value()) == ("Waiting…", 50)
    )
    click(status.progress.cancel)
    stop_all_tasks()
    user.wait()
    assert user.analysis.results is None and user.commands.train.isEnabled()
    assert not status.progress.cancel.isVisible()


def test_closing_while_training_ends_the_work(user, training):
    (worker,) = [thread for thread in threading.enumerate() if thread.name == "credal-task"]
    user.window.close()
    assert "training in progress" in user.question.informativeText()
    user.answer("Discard")
    worker.join(30)
    assert not worker.is_alive()


def test_training_on_a_file_since_replaced_is_dropped(user, training):
    user.open(PENGUINS.path)
    training.set()
    stop_all_tasks()
    user.wait()
    assert user.analysis.results is None


def test_changes_during_training_are_applied_or_marked(user, training):
    choose(user.editor("structure"), "Naive")
    choose(user.editor("rule"), "Maximin")
    training.set()
    user.wait()
    made = user.analysis.shown_settings
    assert (made["structure"], made["rule"]) == ("augmented", "maximin")
    assert user.page.stale.isVisible()


def test_train_says_when_it_waits_for_the_compiler(user, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(
        "credal_engine.predicting.training.warmup.warm_up", lambda job: release.wait(60)
    )
    user.window.warmer.start()
    click(user.window.start.entries[PENGUINS.path])
    wait_until(user.commands.train.isEnabled)
    click(user.commands.buttons[user.commands.train])
    wait_until(lambda: COMPILING in user.window.status.progress.phrase.text())
    release.set()
    user.wait()
    assert len(user.rows) == 344


# The constructor that replaces this one is absent from older versions of Qt.
@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")
def test_a_dropped_file_opens(user):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(PENGUINS.path))])
    how = (Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier)
    point = QPointF(600, 300)
    QApplication.sendEvent(user.window, QDragEnterEvent(point.toPoint(), *how))
    QApplication.sendEvent(user.window, QDropEvent(point, *how))
    user.wait()
    assert user.window.windowTitle().startswith("penguins.csv") and user.page.data.isVisible()


def test_shortcuts(user):
    user.open_sample(PENGUINS)
    user.shortcut(Qt.Key.Key_R)
    assert user.table.isVisible()
    user.shortcut(Qt.Key.Key_1)
    assert user.page.data.isVisible()
    user.shortcut(Qt.Key.Key_L)
    assert user.page.caution.field.selectedText() == "0.5"


def test_theme_layout_and_recent_files_are_remembered(user, qtbot, tmp_path):
    path = tmp_path.resolve() / "R&D.csv"
    shutil.copy(PENGUINS.path, path)
    user.open(path)
    user.commands.themes["dark"].trigger()
    click(user.page.form.more)
    user.page.form.parentWidget().moveSplitter(240, 1)
    user.window.close()
    theme.apply("light")

    again = User(qtbot)
    click(again.window.start.entries[path])
    again.wait()
    assert theme.colors is DARK and again.page.form.more.isChecked()
    assert again.page.form.width() == 240


def test_a_file_named_by_the_finder_opens(user):
    application = QApplication.instance()
    requests = FinderRequests(user.window, user.window.open)
    application.installEventFilter(requests)
    application.sendEvent(application, QFileOpenEvent(str(SAMPLES / "wine.csv")))
    application.removeEventFilter(requests)
    user.wait()
    assert user.window.windowTitle().startswith("wine.csv")
