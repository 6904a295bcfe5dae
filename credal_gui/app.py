"""`credal-gui [FILE]`. Qt is imported late, so that a failure to load it can be explained."""

from __future__ import annotations

import argparse
import ctypes
import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from credal_engine.core.terminal import controls_escaped
from credal_gui.display import missing_display, why_qt_failed

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from credal_gui.window.main_window import MainWindow


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="credal-gui", description="Open the window.")
    parser.add_argument("file", nargs="?", type=Path, help="a table, model or project to open")
    file = parser.parse_args(arguments).file
    if problem := missing_display():
        _complain(problem)
        return 1
    try:
        application = _start_qt()
    except ImportError as error:
        _complain(why_qt_failed(str(error)))
        return 1
    with controls_escaped():
        return _run(application, file)


def _complain(problem: str) -> None:
    if sys.platform == "win32" and sys.stderr is None:  # Started from the Start menu.
        ctypes.windll.user32.MessageBoxW(None, problem, "Credal Classifier", 0)
    else:
        print(problem, file=sys.stderr, flush=True)


def _start_qt() -> QApplication:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    complaints: list[str] = []

    def listen(kind: QtMsgType, _context: object, message: str) -> None:
        complaints.append(message)
        if kind == QtMsgType.QtFatalMsg:
            _complain(why_qt_failed(complaints[0]))
            os._exit(1)  # Qt would abort as soon as this returns.

    qInstallMessageHandler(listen)
    application = QApplication(["credal-gui"])
    qInstallMessageHandler(None)
    application.setDesktopFileName("credal-classifier")
    return application


def open_window(application: QApplication) -> MainWindow:
    """Show the start page, and begin to load the engine behind it."""
    from credal_gui import tasks
    from credal_gui.window.finder import FinderRequests
    from credal_gui.window.main_window import MainWindow

    tasks.keep_this_thread_responsive()
    tasks.collect_garbage_on_this_thread(application)
    window = MainWindow(tries_better_model=True)
    if sys.platform == "darwin":
        # Only there: a filter on the application sees every event, which slows painting.
        application.installEventFilter(FinderRequests(window, window.open))
    # The libraries' objects never die, and looking through them would stall each collection.
    window.warmer.loaded.connect(gc.freeze)
    window.show()
    application.processEvents()
    window.warmer.start()
    return window


def _run(application: QApplication, file: Path | None) -> int:
    from PySide6.QtCore import QTimer

    from credal_gui import tasks

    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: application.exit(1))
    window = open_window(application)
    sys.excepthook = lambda _kind, error, _trace: window.show_error(tasks.plain_words(error))
    if file:
        QTimer.singleShot(0, window, lambda: window.open(file))
    status = application.exec()
    tasks.stop_all_tasks()
    if window.isVisible():  # A signal ended the loop.
        window.abandon()
    return status
