"""What only Windows can show, run by the installed Python after the main job."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from credal_engine.output.shell import command_line
from credal_engine.samples import SAMPLES

assert sys.platform == "win32"
PREDICT = ("credal", "predict", "pingüinos 1.credal", "pingüinos.csv")


def every_family_trains() -> None:
    """The setup runs this too, but goes on if it fails."""
    subprocess.run([sys.executable, "-m", "credal_gui.precompile"], check=True)


def a_redirected_message_keeps_its_letters() -> None:
    said = subprocess.run([*PREDICT[:3], "α.csv"], capture_output=True).stderr
    assert "α.csv" in said.decode() and b"\x1b" not in said, said


def a_closed_pipe_is_no_error() -> None:
    with subprocess.Popen(PREDICT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout and run.stderr
        run.stdout.close()
        said = run.stderr.read()
    assert run.returncode == 0 and b"Error" not in said, said


def a_file_open_in_another_program_is_refused_at_once() -> None:
    import _winapi

    Path("open.csv").write_text("kept")
    others_may_read = 1  # As Excel opens it.
    access = (_winapi.GENERIC_WRITE, others_may_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    handle = _winapi.CreateFile("open.csv", *access)
    # The missing table shows that the refusal comes before any work.
    said = subprocess.run([*PREDICT[:3], "absent.csv", "-o", "open.csv"], capture_output=True)
    _winapi.CloseHandle(handle)
    assert said.returncode == 2 and b"another program" in said.stderr, said.stderr
    assert Path("open.csv").read_text() == "kept"


def a_copied_command_survives_the_command_prompt() -> None:
    # No "%": Wine's Command Prompt keeps the caret before it.
    words = ["$ spent", "@home", "a & b", "C:\\my data\\"]
    Path("say.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = command_line([sys.executable, "say.py", *words], "cmd")
    said = subprocess.run(line, shell=True, capture_output=True)
    assert json.loads(said.stdout) == words, said


def no_font_was_copied() -> None:
    assert not list(Path(os.environ["LOCALAPPDATA"]).glob("Microsoft/Windows/Fonts/*"))


def _opens_a_window(path: Path, title: str) -> None:
    user = ctypes.windll.user32
    os.startfile(path)
    deadline = time.monotonic() + 120
    while not (window := user.FindWindowW(None, title)):
        assert time.monotonic() < deadline, f"no window is called {title}"
        time.sleep(0.5)
    close = 0x10
    user.PostMessageW(window, close, 0, 0)
    while user.IsWindow(window):
        assert time.monotonic() < deadline, "the window did not close"
        time.sleep(0.5)


def the_start_menu_opens_the_window() -> None:
    programs = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs")
    _opens_a_window(programs / "Credal Classifier.lnk", "Credal Classifier")


def a_double_click_opens_a_model_and_a_project() -> None:
    project = Path(__file__).parents[1] / "tests" / "fixtures" / "format_2" / "desk.credalproj"
    for path in (Path(PREDICT[2]), Path(shutil.copy(project, "mi análisis.credalproj"))):
        _opens_a_window(path.resolve(), f"{path.name} – Credal Classifier")


if __name__ == "__main__":
    # Wine starts its desktop on first use. Started by a child, it would hold that one's pipes open.
    ctypes.windll.user32.GetDesktopWindow()
    os.chdir(tempfile.mkdtemp())
    shutil.copy(SAMPLES[0].path, PREDICT[3])
    train = ["credal", "train", PREDICT[3], "--target", SAMPLES[0].target, "-o", PREDICT[2]]
    subprocess.run(train, check=True, capture_output=True)
    for check in (
        every_family_trains,
        a_redirected_message_keeps_its_letters,
        a_closed_pipe_is_no_error,
        a_file_open_in_another_program_is_refused_at_once,
        a_copied_command_survives_the_command_prompt,
        no_font_was_copied,
        the_start_menu_opens_the_window,
        a_double_click_opens_a_model_and_a_project,
    ):
        check()
        print("ok:", check.__name__.replace("_", " "), flush=True)
