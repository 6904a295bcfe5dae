"""The first Train after an install, with and without the install's compiling."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import TELCO
from credal_gui.app import missing_display


def train_at_once(settings_folder):
    """Seconds from Train, pressed as soon as the file is open, to its predictions."""
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    from benchmarks.window import run_until
    from credal_gui.app import open_window

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings_folder)
    window = open_window(QApplication([]))
    window.open(TELCO)
    run_until(window.commands.train.isEnabled)
    start = time.perf_counter()
    window.commands.train.trigger()
    run_until(window.commands.export.isEnabled)
    print(f"{time.perf_counter() - start:.1f} s", flush=True)
    window.close_without_asking()


def main():
    if not TELCO.exists():
        print("Skipped: the Telco file belongs in a folder `wild` beside CREDAL_UCI.")
        return
    for precompiled in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))}
            if missing_display():
                environment["QT_QPA_PLATFORM"] = "offscreen"

            def run(*module, environment=environment):
                subprocess.run([sys.executable, "-m", *module], env=environment, check=True)

            if precompiled:
                start = time.perf_counter()
                run("credal_gui.precompile")
                print(f"The install compiles for {time.perf_counter() - start:.0f} s")
            for start_up in ("first", "second"):
                print(f"{'With' if precompiled else 'Without'} it, {start_up} start:", end=" ")
                sys.stdout.flush()
                run("benchmarks.first_train", folder)


if __name__ == "__main__":
    train_at_once(sys.argv[1])
