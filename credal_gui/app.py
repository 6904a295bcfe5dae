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

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from credal_gui.window.main_window import MainWindow
# Each library that Qt needs on X11, with its package on Debian and on Fedora.
_LIBRARIES = {
    "libGL.so.1": ("libgl1", "mesa-libGL"),
    "libEGL.so.1": ("libegl1", "mesa-libEGL"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
}
_WITHOUT_A_DISPLAY = """\
  - Start it from a terminal on your desktop, or connect with `ssh -X`.
  - Or work without a window: `credal --help` shows how."""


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
    from credal_gui.window.main_window import FinderRequests, MainWindow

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
    sys.excepthook = lambda _kind, error, _trace: window.error.say(tasks.plain_words(error))
    if file:
        QTimer.singleShot(0, window, lambda: window.open(file))
    status = application.exec()
    tasks.stop_all_tasks()
    if window.isVisible():  # A signal ended the loop.
        window.abandon()
    return status


def missing_display() -> str | None:
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform != "linux" or named:
        return None
    return (
        "The window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set.\n"
        + _WITHOUT_A_DISPLAY
    )


def why_qt_failed(complaint: str) -> str:
    """Name the cause and the cure. Qt itself aborts, and blames the wrong library."""
    missing = [name for name in _LIBRARIES if sys.platform == "linux" and not _loads(name)]
    if not missing:
        return f"The window cannot open. Qt says: {complaint}\n{_WITHOUT_A_DISPLAY}"
    debian, fedora = (
        " ".join(dict.fromkeys(_LIBRARIES[name][system] for name in missing)) for system in (0, 1)
    )
    return (
        f"The window needs system libraries that do not load: {', '.join(missing)}.\n"
        f"  - On Debian or Ubuntu: sudo apt install {debian}\n"
        f"  - On Fedora: sudo dnf install {fedora}"
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
