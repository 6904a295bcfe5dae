"""Icons that follow the theme."""

from functools import cache
from pathlib import Path
from typing import Any

import qtawesome
from PySide6.QtGui import QColor, QIcon

from credal_gui.widgets.theme import theme

# qtawesome keeps these very objects and reads them at each painting.
_INKS: dict[str, QColor] = {}


def icon(name: str, color: str = "text") -> QIcon:
    """`name` is like "mdi6.play", and `color` names a colour of the theme."""
    found: QIcon = _font().icon(name, color=_ink(color), color_disabled=_ink("faint"))
    return found


@cache
def _font() -> Any:
    """Only the font in use, from where it lies: by default Windows gets twelve installed."""
    folder = Path(qtawesome.__file__).parent / "fonts"
    font, names = (next(folder.glob(f"materialdesignicons6-*.{kind}")) for kind in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font.name, names.name, str(folder)))


def _ink(color: str) -> QColor:
    return _INKS.setdefault(color, QColor(getattr(theme.colors, color)))


def _refill_inks() -> None:
    for color, ink in _INKS.items():
        ink.setRgb(QColor(getattr(theme.colors, color)).rgb())


theme.changed.connect(_refill_inks)
