"""`credal-gui` as a process of its own."""

import os
import shutil
import subprocess
import sys

import pytest

from credal_engine import Settings, cross_validate, prepare, read_table
from credal_engine.output.storage.project_file import Project, load_project, save_project
from credal_engine.predicting.training.plan import Plan
from tests.support import ROOT, SAMPLES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tests X11 and its absence")
needs_xvfb = pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")

# Runs the real entry point, presses Train once the file is open, and closes the window.
DRIVER = """
import sys
from credal_gui import app
from credal_gui.window.main_window import MainWindow
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

def step(window):
    commands = window.commands
    if commands.export.isEnabled():
        print(QApplication.platformName(), window.windowHandle().isExposed())
        print(window.status.description.text())
        window.close_without_asking()
        return
    if commands.train.isEnabled():
        QTest.mouseClick(commands.buttons[commands.train], Qt.MouseButton.LeftButton)
    QTimer.singleShot(100, lambda: step(window))

def show(window):
    super(MainWindow, window).show()
    print(sorted({"pandas", "numba", "pyqtgraph", "scipy"} & set(sys.modules)))
    step(window)

MainWindow.show = show
sys.exit(app.main())
"""


def run(command, tmp_path, **environment):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    inherited = {name: value for name, value in os.environ.items() if name not in hidden}
    return subprocess.run(
        command,
        env={**inherited, "XDG_CONFIG_HOME": str(tmp_path), **environment},
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=300,
    )


def test_opening_a_file_waits_for_no_library_that_only_training_needs(tmp_path):
    script = """
import sys
from credal_gui.state import warming
for name in (*warming._LIBRARIES, "credal_gui.window.workbench"):
    __import__(name)
print(sorted({*warming._FOR_TRAINING, "sklearn"} & set(sys.modules)))
"""
    assert run([sys.executable, "-c", script], tmp_path).stdout == "[]\n"


def test_a_signal_leaves_a_draft_of_unsaved_work_and_no_traceback(tmp_path):
    script = DRIVER.replace("window.close_without_asking()", "import os; os.kill(os.getpid(), 15)")
    command = [sys.executable, "-c", script, SAMPLES / "penguins.csv"]
    done = run(command, tmp_path, QT_QPA_PLATFORM="offscreen")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    (draft,) = tmp_path.rglob("*.credalproj")
    assert len(load_project(draft).runs) == 1


@needs_xvfb
def test_the_real_window_starts_light_and_trains(tmp_path):
    command = ["xvfb-run", "-a", sys.executable, "-c", DRIVER, SAMPLES / "penguins.csv"]
    done = run(command, tmp_path)
    assert done.returncode == 0 and "Traceback" not in done.stdout + done.stderr
    assert done.stdout.splitlines()[-3:] == [
        "[]",
        "xcb True",
        "Predictions for unseen rows, in 10 folds · 344 rows",
    ]


def test_no_display(tmp_path):
    done = run([sys.executable, "-m", "credal_gui"], tmp_path)
    assert done.returncode == 1
    assert "needs a display" in done.stderr and "credal --help" in done.stderr


@pytest.mark.parametrize(
    ("library", "package"), [("libxcb-icccm.so.4", "libxcb-icccm4"), ("libEGL.so.1", "libegl1")]
)
def test_a_library_that_does_not_load_is_named_with_its_package(tmp_path, library, package):
    (tmp_path / library).write_text("not a library")
    command = [sys.executable, "-m", "credal_gui"]
    done = run(command, tmp_path, QT_QPA_PLATFORM="xcb", LD_LIBRARY_PATH=str(tmp_path))
    assert done.returncode == 1
    (advice,) = [line for line in done.stderr.splitlines() if "apt install" in line]
    assert package in advice


def test_a_project_named_on_the_command_line_opens_with_its_run(tmp_path):
    dataset, plan = prepare(read_table(SAMPLES / "penguins.csv"), ["species"]), Plan(folds=3)
    runs, path = (cross_validate(dataset, Settings(), plan),), tmp_path / "work.credalproj"
    save_project(Project(dataset, Settings(), plan, runs, 0), path, embed_data=True)
    done = run([sys.executable, "-c", DRIVER, path], tmp_path, QT_QPA_PLATFORM="offscreen")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1] == "Predictions for unseen rows, in 3 folds · 344 rows"
