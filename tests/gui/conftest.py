import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from credal_gui.tasks import stop_all_tasks
from credal_gui.widgets.theme import theme


@pytest.fixture(autouse=True)
def tidy_application(qapp, tmp_path):
    """Gives each test its own preferences, and fails one that leaves a thread or window behind."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "ini"))
    theme.apply("light")
    threads = set(threading.enumerate())
    # As in the program, Qt objects must not be collected on a worker thread.
    gc.disable()
    yield
    stop_all_tasks()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    # A cancelled read finishes its one call on its own.
    for thread in set(threading.enumerate()) - threads:
        thread.join(10)
    assert set(threading.enumerate()) <= threads
    assert [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()] == []


@pytest.fixture
def user(qtbot, monkeypatch):
    """Someone in front of the start page."""
    from tests.gui.user import User

    # Whether the window trains by itself must not depend on how busy the machine is.
    monkeypatch.setattr("credal_gui.state.analysis.QUICK_TRAINING_SECONDS", 1e9)
    return User(qtbot)


@pytest.fixture
def trained(user):
    """Someone who has trained on the plant clinic sample."""
    from tests.gui.user import CLINIC

    user.open_sample(CLINIC)
    user.train()
    return user
