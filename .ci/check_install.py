"""Run the main job from an installed copy, with both programs, outside the checkout.

Usage: PYTHON_OF_THE_INSTALL check_install.py [SCREENSHOT]
"""

import csv
import os
import subprocess
import sys
import tempfile
from importlib.metadata import entry_points
from pathlib import Path

if sys.platform != "win32":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"


def exported_rows(path):
    with Path(path).open(encoding="utf-8-sig") as stream:
        return [row for row in csv.DictReader(stream) if row["prediction"]]


def check_command_line(sample):
    credal = "credal" if sys.platform == "win32" else Path(sys.executable).parent / "credal"
    for arguments in (
        ["train", sample.path, "--target", "species", "-o", "model.credal"],
        ["predict", "model.credal", sample.path, "-o", "command.csv"],
    ):
        subprocess.run([credal, *arguments], check=True)
    assert len(exported_rows("command.csv")) == 344


def main_job(window):
    """Each step waits until the window is idle."""
    from credal_engine.samples import SAMPLES
    from credal_gui.widgets.theme import icon

    assert not window.windowIcon().pixmap(32).isNull()
    assert not icon("mdi6.play").pixmap(32).isNull()
    window.commands.glossary.trigger()
    assert "Undecided" in window.manual.view.toPlainText()
    window.manual.close()
    window.open(SAMPLES[0].path, SAMPLES[0].targets)
    while not window.commands.train.isEnabled():
        yield
    yield window.commands.train.trigger()
    yield window.workbench.files.export(Path("window.csv"))
    assert len(exported_rows("window.csv")) == 344
    if sys.argv[1:]:
        assert window.grab().save(sys.argv[1])
    os._exit(0)


def check_window():
    """Start `credal-gui` through its entry point, and drive the window that it shows."""
    from PySide6.QtCore import QSettings, QTimer

    from credal_gui.window.main_window import MainWindow

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(Path.cwd()))
    show = MainWindow.show

    def show_and_drive(window):
        show(window)
        steps, timer = main_job(window), QTimer(window)
        sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
        timer.timeout.connect(lambda: window.activity.busy or next(steps))
        timer.start(300)

    MainWindow.show = show_and_drive
    (program,) = entry_points(group="console_scripts", name="credal-gui")
    program.load()([])
    sys.exit("The window closed before the job was done.")


if __name__ == "__main__":
    os.chdir(tempfile.mkdtemp(dir=sys.prefix))
    from credal_engine.samples import SAMPLES

    assert all(s.path.is_file() and s.path.is_relative_to(sys.prefix) for s in SAMPLES)
    assert "PySide6" not in sys.modules
    check_command_line(SAMPLES[0])
    check_window()
