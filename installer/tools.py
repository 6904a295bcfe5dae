"""The programs that building and trying the installer call."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SETUP = ROOT / "dist" / "credal-classifier-setup.exe"


def require(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        sys.exit(f"Install {' and '.join(missing)} first: see docs/installing.md.")


def call(*command: object, **environment: str) -> None:
    words = [str(word) for word in command]
    subprocess.run(words, check=True, env={**os.environ, **environment}, cwd=ROOT)


def fetch_for_windows(folder: Path, *packages: str) -> None:
    """Unpack conda-forge's Windows builds into `folder`."""
    source = ("--platform", "win-64", "--override-channels", "--channel", "conda-forge")
    create = ("micromamba", "create", "--quiet", "--yes", "--always-copy", "--prefix", folder)
    call(*create, *source, *packages, CONDA_OVERRIDE_WIN="10")
