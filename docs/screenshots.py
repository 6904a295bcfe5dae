"""Retakes the pictures in docs/images. Run it with the project's Python."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from credal_engine.samples import SAMPLES, Sample
from credal_gui.window.main_window import MainWindow


def wait_for(window: MainWindow) -> None:
    while window.activity.busy:
        QTest.qWait(20)
    QTest.qWait(300)


def take(window: MainWindow, name: str) -> None:
    # Tabs compute what they show on workers of their own.
    QTest.qWait(3000)
    window.grab().save(str(Path(__file__).parent / "images" / f"{name}.png"))


def trained_on(sample: Sample) -> MainWindow:
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    window.open(sample.path, sample.targets)
    wait_for(window)
    window.commands.train.trigger()
    wait_for(window)
    return window


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        take(trained_on(SAMPLES[0]), "window")
        window = trained_on(SAMPLES[1])
        page = window.workbench.page
        page.predictions.table.filters.buttons["Indeterminate"].click()
        for name in ("predictions", "data", "network", "evaluation"):
            page.tabs.setCurrentWidget(getattr(page, name))
            take(window, name)


if __name__ == "__main__":
    main()
