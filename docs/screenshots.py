"""Makes docs/images/window.png. Run it with the project's Python."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from credal_engine.samples import SAMPLES
from credal_gui.window.main_window import MainWindow


def wait_for(window: MainWindow) -> None:
    while window.activity.busy:
        QTest.qWait(20)
    QTest.qWait(200)


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = MainWindow()
        window.resize(1366, 768)
        window.show()
        window.open(SAMPLES[0].path, SAMPLES[0].target)
        wait_for(window)
        window.commands.train.trigger()
        wait_for(window)
        window.grab().save(str(Path(__file__).parent / "images" / "window.png"))


if __name__ == "__main__":
    main()
