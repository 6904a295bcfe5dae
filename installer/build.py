"""Packs Python, the locked dependencies and the program into one setup file."""

import io
import json
import shutil
import sys
import zipfile
from importlib.metadata import distribution, distributions, version
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from installer.tools import ROOT, SETUP, call, fetch_for_windows, require

PYTHON = "3.12"
MOST_MEGABYTES = 250
_LINKED = ("ffi-*", "libbz2", "libcrypto-*", "libexpat", "liblzma", "libssl-*", "sqlite3", "zlib")
_NOT_SHIPPED = (
    "ca-certificates",
    "packaging",
    "pip",
    "setuptools",
    "tk",
    "tzdata",
    "ucrt",
    "wheel",
)
_UNUSED = (
    *("api-ms-win-*", "ucrtbase.dll"),  # Part of Windows 10.
    *("DLLs/_test*", "DLLs/_tkinter*", "Lib/test", "Lib/idlelib", "Lib/tkinter", "Lib/ensurepip"),
    *("**/__pycache__", "**/*.lib", "Lib/site-packages/bin"),
    *("Lib/site-packages/**/tests", "Lib/site-packages/pyarrow/include"),
    *(f"Lib/site-packages/PySide6/{part}" for part in ("qml", "metatypes", "translations")),
    *(f"Lib/site-packages/PySide6/{part}" for part in ("*.exe", "Q*Qml*", "Q*Quick*", "Q*Design*")),
)


def copy_python(conda: Path, runtime: Path) -> None:
    for folder in ("DLLs", "Lib"):
        shutil.copytree(conda / folder, runtime / folder)
    linked = (f"Library/bin/{name}.dll" for name in _LINKED)
    for pattern in ("python*.exe", "*.dll", *linked):
        for file in conda.glob(pattern):
            shutil.copy(file, runtime)
    # With this file, Python ignores the user's other Pythons, their packages and variables.
    search_path = runtime / f"python{PYTHON.replace('.', '')}._pth"
    search_path.write_text("DLLs\nLib\nLib\\site-packages\n")


def install_packages(scratch: Path, packages: Path) -> None:
    call(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", scratch)
    call(
        *(sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode", "copy"),
        *("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON),
        *("--only-binary", ":all:", "--constraints", ROOT / "requirements" / "app.txt"),
        *("--target", packages, *scratch.glob("*.whl")),
    )
    for origin in packages.glob("*.dist-info/direct_url.json"):  # Names the builder's folder.
        origin.unlink()


def remove_unused(runtime: Path) -> None:
    for pattern in _UNUSED:
        for path in list(runtime.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def gather_licences(conda: Path, packages: Path, folder: Path) -> None:
    """A folder for each part, and a list of them all."""
    listed = []
    for record in conda.glob("conda-meta/*.json"):
        part = json.loads(record.read_text())
        if part["name"] not in _NOT_SHIPPED:
            listed.append(f"{part['name']} {part['version']}: {part['license']}")
            if (texts := Path(part["extracted_package_dir"], "info", "licenses")).is_dir():
                shutil.copytree(texts, folder / part["name"])
    for wheel in distributions(path=[str(packages)]):
        stated = wheel.metadata.get_all("License-Expression") or wheel.metadata.get_all("License")
        terms = stated[0] if stated and len(stated[0]) < 100 else "see its folder"
        listed.append(f"{wheel.name} {wheel.version}: {terms}")
        for file in wheel.files or ():
            if any(word in str(file).upper() for word in ("LICEN", "COPYING", "NOTICE")):
                copy = folder / wheel.name / Path(*file.parts[1:])
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), copy)
    # Qt's wheels name these licences without their texts.
    for name in ("LGPL-3", "GPL-3"):
        shutil.copy(Path("/usr/share/common-licenses", name), folder / f"{name}.txt")
    notice = (ROOT / "installer" / "licences.txt").read_text()
    (folder / "README.txt").write_text(notice + "\n".join(sorted(listed, key=str.lower)) + "\n")


def write_command(path: Path) -> None:
    """The launcher that pip makes for a script, here finding Python from its own folder."""
    launcher = Path(str(distribution("distlib").locate_file("distlib/t64.exe")))
    script = io.BytesIO()  # The launcher needs offsets that count from the start of the zip.
    with zipfile.ZipFile(script, "w") as archive:
        archive.write(ROOT / "credal_engine" / "cli" / "__main__.py", "__main__.py")
    python = b"#!<launcher_dir>\\..\\runtime\\python.exe\r\n"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(launcher.read_bytes() + python + script.getvalue())


def draw_icon(path: Path) -> None:
    image = QImage(256, 256, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "credal-classifier.svg")).render(painter)
    if not image.save(str(path)):
        sys.exit("This Qt cannot write icons.")


def main() -> None:
    require("micromamba", "makensis")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        conda, program = scratch / "conda", scratch / "program"
        runtime = program / "runtime"
        packages = runtime / "Lib" / "site-packages"
        fetch_for_windows(conda, f"python={PYTHON}")
        copy_python(conda, runtime)
        install_packages(scratch, packages)
        gather_licences(conda, packages, program / "licences")
        remove_unused(runtime)
        write_command(program / "bin" / "credal.exe")
        draw_icon(runtime / "credal.ico")
        shutil.copy(ROOT / "installer" / "user_path.py", runtime)
        SETUP.parent.mkdir(exist_ok=True)
        defined = {"PROGRAM": program, "SETUP": SETUP, "VERSION": version("credal-classifier")}
        flags = (f"-D{name}={value}" for name, value in defined.items())
        call("makensis", "-V2", "-WX", *flags, ROOT / "installer" / "setup.nsi")
    megabytes = SETUP.stat().st_size / 1e6
    print(f"{SETUP}: {megabytes:.0f} MB")
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"That is over the limit of {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
