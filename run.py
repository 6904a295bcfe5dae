#!/usr/bin/env python3
"""Install the locked dependencies into .venv, then start the window, the tests or the checks.

python run.py [FILE]          open the window
python run.py test [ARGS]     run the tests (ARGS go to pytest)
python run.py lint            run ruff, mypy and import-linter
python run.py bench [ARGS]    run the benchmarks
python run.py credal [ARGS]   run the command line
python run.py add EXTRA       install the extra bnn or cluster
python run.py installer       on Linux, build the Windows installer into dist
python run.py installer try   install it under Wine, and run the main job there
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")


def call(*command: object, folder: "Path | None" = None) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=folder):
        sys.exit(status)


def install(group: str) -> None:
    """Install one lock file, unless it is installed already."""
    lock, stamp = ROOT / "requirements" / f"{group}.txt", ENVIRONMENT / f"installed-{group}"
    wanted = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    digest = hashlib.sha256(wanted).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")) or not PYTHON.exists():
        try:
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        except (subprocess.CalledProcessError, SystemExit):
            sys.exit("This Python lacks pip. On Debian or Ubuntu: sudo apt install python3-venv")
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps")
    locked = (*pip, "--only-binary", ":all:", "--require-hashes", "-r", lock)
    if subprocess.call([str(part) for part in locked]):
        sys.exit("The install failed. If pip found no match, see docs/installing.md for what runs.")
    call(*pip, "--no-build-isolation", "--editable", ROOT)
    # Python 3.11 reads this file in the system's code page, which garbles a folder such as Álvaro.
    for link in ENVIRONMENT.glob("**/site-packages/*credal_classifier.pth"):
        link.write_text(os.path.relpath(ROOT, link.parent) + "\n")
    if group == "app":
        print("Preparing the calculations for this computer.", file=sys.stderr)
        # Not `call`: what fails here is compiled when it is first needed.
        subprocess.call([PYTHON, "-m", "credal_gui.precompile"])
    stamp.write_text(digest)


def main(arguments: "list[str]") -> None:
    task, rest = arguments[:1], arguments[1:]
    if task in (["-h"], ["--help"]):
        print(__doc__)
    elif task == ["test"]:
        install("dev")
        call(PYTHON, "-m", "pytest", "--numprocesses", "auto", *rest, folder=ROOT)
    elif task == ["lint"]:
        install("dev")
        for check in ("ruff check .", "ruff format --check .", "mypy"):
            call(PYTHON, "-m", *check.split(), folder=ROOT)
        call(PROGRAMS / "lint-imports", folder=ROOT)
    elif task == ["bench"]:
        install("bench")
        call(PYTHON, "-m", "benchmarks", *rest, folder=ROOT)
    elif task == ["add"] and rest in (["bnn"], ["cluster"]):
        install(rest[0])
    elif task == ["installer"] and rest in ([], ["try"]):
        install("installer")
        call(PYTHON, "-m", "installer.try_in_wine" if rest else "installer.build", folder=ROOT)
    elif task == ["credal"]:
        install("app")
        call(PYTHON, "-m", "credal_engine.cli", *rest)
    else:
        install("app")
        call(PYTHON, "-m", "credal_gui", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Python 3.11 or later is needed; this is {sys.version.split()[0]}.")
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
