"""Saying what to do when the window cannot open. Qt itself aborts, and blames the wrong library."""

import ctypes
import os
import sys
from collections.abc import Mapping

# Each library that Qt needs on X11, with its package on Debian and on Fedora.
_LIBRARIES = {
    "libGL.so.1": ("libgl1", "mesa-libGL"),
    "libEGL.so.1": ("libegl1", "mesa-libEGL"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
}
_WITHOUT_A_DISPLAY = """\
  - Start it from a terminal on your desktop, or connect with `ssh -X`.
  - Or work without a window: `credal --help` shows how."""


def missing_display(environment: Mapping[str, str] = os.environ) -> str | None:
    named = any(map(environment.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform != "linux" or named:
        return None
    return (
        "The window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set.\n"
        + _WITHOUT_A_DISPLAY
    )


def why_qt_failed(complaint: str) -> str:
    """The cause and the cure, given what Qt said."""
    missing = [name for name in _LIBRARIES if sys.platform == "linux" and not _loads(name)]
    if not missing:
        return f"The window cannot open. Qt says: {complaint}\n{_WITHOUT_A_DISPLAY}"
    debian, fedora = (
        " ".join(dict.fromkeys(_LIBRARIES[name][system] for name in missing)) for system in (0, 1)
    )
    return (
        f"The window needs system libraries that do not load: {', '.join(missing)}.\n"
        f"  - On Debian or Ubuntu: sudo apt install {debian}\n"
        f"  - On Fedora: sudo dnf install {fedora}"
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
