"""Installs the setup file under Wine, runs the main job there, and uninstalls it."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from installer.tools import ROOT, SETUP, call, fetch_for_windows, require

USER = "Ana María"
ICU = 78
SCREENSHOT = SETUP.with_name("under-wine.png")
_BINUTILS = "x86_64-w64-mingw32-"


def wine(*command: object) -> None:
    # Through a pipe: Python under Wine cannot write to a file that Linux opened.
    words = ["wine", *map(str, command)]
    done = subprocess.run(words, input=b"", capture_output=True, timeout=1800)
    print(done.stdout.decode(errors="replace"), end="", flush=True)
    if done.returncode:
        sys.exit(f"{done.stderr.decode(errors='replace')}{words} ended with {done.returncode}")


def restart() -> None:
    """Wait for every program to end. The next one sees the new PATH."""
    call("wineserver", "--wait")


def forward(library: Path, exports: list[str], scratch: Path) -> None:
    """A library with no code, whose functions are those of others."""
    (scratch / "names.def").write_text("\n".join(["EXPORTS", *exports, ""]))
    library.unlink(missing_ok=True)
    empty = scratch / "empty.o"
    call(f"{_BINUTILS}as", os.devnull, "-o", empty)
    call(f"{_BINUTILS}ld", "--shared", "-e", "0", empty, scratch / "names.def", "-o", library)


def add_what_windows_has(system: Path, scratch: Path) -> None:
    """Windows 10 has these libraries, and Wine 8 lacks them or parts of them."""
    conda = scratch / "conda"
    fetch_for_windows(conda, "--no-deps", f"icu={ICU}", "ucrt")
    for name in ("ucrtbase", f"icuuc{ICU}", f"icudt{ICU}"):
        shutil.copy(conda / "Library" / "bin" / f"{name}.dll", system)
    forward(system / "bcryptprimitives.dll", ["ProcessPrng=advapi32.SystemFunction036"], scratch)
    # Each answers "no colour profile", by a function that returns 0.
    names = ["OpenColorProfileW", "CloseColorProfile", "GetColorProfileFromHandle"]
    names += ["WcsCreateIccProfile"]
    forward(system / "mscms.dll", [f"{name}=kernel32.IsDebuggerPresent" for name in names], scratch)
    icu = (system / f"icuuc{ICU}.dll").read_bytes().decode("latin-1")
    names = sorted(set(re.findall(rf"\0((?:ucnv|UCNV)_\w+)_{ICU}(?=\0)", icu)))
    forward(system / "icuuc.dll", [f"{name}=icuuc{ICU}.{name}_{ICU}" for name in names], scratch)


def check_removed(prefix: Path, installed: Path) -> None:
    left = [installed, *prefix.glob("drive_c/users/**/Credal*.lnk")]
    if left := [path for path in left if path.exists()]:
        sys.exit(f"The uninstaller left {left}")
    registry = (prefix / "user.reg").read_text()
    if found := re.search(r"CredalClassifier|Credal Classifier\\\\bin|\\\.credal", registry):
        sys.exit(f"The uninstaller left {found[0]} in the registry")


def try_in(scratch: Path) -> None:
    prefix = scratch / "wine"
    overrides = "mscoree=;mshtml=;wbemprox=;winedbg.exe=;winemenubuilder.exe=;ucrtbase,mscms=n,b"
    os.environ.update(WINEPREFIX=str(prefix), WINEDLLOVERRIDES=overrides, WINEDEBUG="-all")
    os.environ.update(USER=USER, HOME=str(scratch), LC_ALL="C.UTF-8")
    for name in [name for name in os.environ if name.startswith("PYTHON")]:
        del os.environ[name]
    wine("wineboot", "--init")
    wine("winecfg", "-v", "win10")
    restart()
    add_what_windows_has(prefix / "drive_c" / "windows" / "system32", scratch)
    started = time.monotonic()
    wine(SETUP, "/S")
    restart()
    folder = Path("users", USER, "AppData", "Local", "Programs", "Credal Classifier")
    installed = prefix / "drive_c" / folder
    size = sum(file.stat().st_size for file in installed.rglob("*") if file.is_file())
    print(f"Installed {size / 1e6:.0f} MB in {time.monotonic() - started:.0f} s", flush=True)
    python = "C:\\" + str(folder / "runtime" / "python.exe").replace("/", "\\")
    wine(python, f"Z:{ROOT}/.ci/check_install.py", f"Z:{SCREENSHOT}")
    print(f"The window and the command line ran the main job: {SCREENSHOT}", flush=True)
    # Windows adds a user's file types to the machine's, and Wine 8 does not.
    wine("reg", "copy", r"HKCU\Software\Classes", r"HKLM\Software\Classes", "/s", "/f")
    wine(python, f"Z:{ROOT}/installer/windows_checks.py")
    restart()
    wine(installed / "uninstall.exe", "/S")
    restart()
    check_removed(prefix, installed)
    print("The uninstaller removed everything.")


def main() -> None:
    require("micromamba", "wine", "xvfb-run", f"{_BINUTILS}ld")
    if not SETUP.exists():
        sys.exit("Build it first: python run.py installer")
    if sys.argv[1:] != ["on-screen"]:
        again = (sys.executable, "-m", "installer.try_in_wine", "on-screen")
        sys.exit(subprocess.call(["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", *again]))
    with TemporaryDirectory() as scratch:
        try:
            try_in(Path(scratch))
        finally:
            if os.environ.get("WINEPREFIX", "").startswith(scratch):
                subprocess.call(["wineserver", "--kill"])


if __name__ == "__main__":
    main()
