"""The window: start-up, a step of the slider, stalls of the event loop, and Cancel.

Without a display, Qt paints off the screen.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.common import DATA, best_seconds, report, write_levels
from credal_gui.app import missing_display, open_window

BARE = """
import os, pyqtgraph
from PySide6.QtWidgets import QApplication
application = QApplication([])
plot = pyqtgraph.PlotWidget()
plot.resize(1366, 768)
plot.show()
application.processEvents()
os._exit(0)
"""
OURS = """
import os
from PySide6.QtWidgets import QApplication
from credal_gui.app import open_window
application = QApplication([])
window = open_window(application)
{}
os._exit(0)
"""
UNTIL_LOADED = "window.warmer.loaded.connect(lambda: os._exit(0)); application.exec()"


def print_start():
    def seconds(script):
        return best_seconds(
            lambda: subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
        )

    bare = seconds(BARE)
    report("to the start page", seconds(OURS.format("")), bare, "a bare window", 2)
    report("bare, with pandas and Numba", seconds("import pandas, numba" + BARE), bare, "the same")
    report("until a file can be opened", seconds(OURS.format(UNTIL_LOADED)), bare, "the same", 3)


def run_until(finished):
    """Run the event loop, and give the longest time between two of its turns."""
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    last, longest = time.perf_counter(), 0.0

    def tick():
        nonlocal last, longest
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
        if finished():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return longest


def run_for(seconds):
    end = time.perf_counter() + seconds
    return run_until(lambda: time.perf_counter() > end)


def workers():
    return {thread for thread in threading.enumerate() if thread.name == "credal-task"}


def print_work(window, name, begin):
    """Once for its stalls, then again, cancelled at several points."""
    start = time.perf_counter()
    QTimer.singleShot(0, begin)
    stall = run_until(lambda: time.perf_counter() > start + 0.05 and not window.activity.busy)
    seconds = time.perf_counter() - start
    # What follows the result, such as painting it, counts too.
    stall = max(stall, run_for(0.3))
    if window.error.isVisible():
        sys.exit(window.error.label.text())
    line = f"  {name}: {seconds:.1f} s, longest stall {stall * 1e3:.0f} ms (target 100)"
    delays = []
    for share in (0.1, 0.4, 0.7) if seconds > 1 else ():
        earlier = workers()  # Such as the trial of a better model, which Cancel leaves running.
        begin()
        own = workers() - earlier
        assert own
        run_for(share * seconds)
        start = time.perf_counter()
        window.commands.cancel.trigger()
        run_until(lambda own=own: not own & workers())
        delays.append(time.perf_counter() - start)
    print(line + (f"; Cancel takes {max(delays):.2f} s (target 1)" if delays else ""), flush=True)
    run_until(lambda: not window.activity.busy)


def print_slider(window, target):
    page = window.workbench.page
    slider = page.caution.slider
    for shown in ("All", "Undecided"):
        page.predictions.table.filters.buttons[shown].click()
        slider.setSliderDown(True)
        steps = []
        for place in [*range(100, 700, 10), *range(700, 100, -10)]:
            start = time.perf_counter()
            slider.setValue(place)
            # The second turn paints what the first laid out.
            QApplication.processEvents()
            QApplication.processEvents()
            steps.append(time.perf_counter() - start)
        slider.setSliderDown(False)
        line = f"  slider, {shown.lower()} rows: median {statistics.median(steps) * 1e3:.1f} ms"
        print(line + (f" (target {target})" if target else ""), flush=True)


def print_goal(window, path):
    """With a predicted file in view, which the goal's caution has to reach as well."""
    analysis, shares = window.workbench.analysis, iter(range(90, 100))
    window.workbench.files.predict(path)
    run_until(lambda: not window.activity.busy)
    print_work(window, "goal", lambda: analysis.change(coverage=next(shares) / 100))


def print_job(window, path, target=None):
    # Past the question about unsaved work.
    print_work(window, "open", lambda: window.workbench.files.open(path))
    print_work(window, "train", window.commands.train.trigger)
    assert window.workbench.analysis.predictions.table.name == path.name
    print_slider(window, target)
    with tempfile.TemporaryDirectory() as folder:
        print_work(window, "export", lambda: window.workbench.files.export(Path(folder, "out.csv")))
    print_goal(window, path)


def main():
    if missing_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    print_start()
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = open_window(QApplication([]))
        window.resize(1366, 768)
        run_for(1)
        run_until(lambda: not workers())
        for rows, target in ((100_000, 16), (1_000_000, 50)):
            print(f"{rows:,} rows, 20 four-level features, 5 classes")
            write_levels(path := Path(folder, f"{rows}.csv"), rows)
            print_job(window, path, target)
        for name in ("letter", "soybean") if DATA.is_dir() else ():
            print(name)
            print_job(window, DATA / f"{name}.csv")
        window.close_without_asking()
