"""The window's look: light and dark colours, the classes' colours, and icons."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

_PACKAGE = Path(__file__).resolve().parent.parent

# Inside the package in a wheel, and beside it in a checkout.
_HOME = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
Ink = int | str
"""An ink is a class's position, or the name of one of the theme's colours."""
RESOURCES, MANUAL = _HOME / "resources", _HOME / "docs"
APP_ICON = RESOURCES / "credal-classifier.svg"
# qtawesome keeps these very objects and reads them at each painting.
_INKS: dict[str, QColor] = {}


@dataclass(frozen=True)
class Colors:
    window: str
    surface: str
    raised: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    selection: str
    success: str
    warning: str
    danger: str


LIGHT = Colors(
    window="#f3f4f7",
    surface="#ffffff",
    raised="#f8f9fb",
    border="#d9dde4",
    text="#1c2230",
    muted="#5f6878",
    faint="#a3aab7",
    accent="#2f5fd0",
    selection="#dde7fb",
    success="#1a7a4a",
    warning="#966000",
    danger="#bb2f2f",
)
DARK = Colors(
    window="#191c22",
    surface="#22262e",
    raised="#292e38",
    border="#3a414e",
    text="#e6e9ef",
    muted="#9ba4b5",
    faint="#656d7d",
    accent="#7aa2ff",
    selection="#2f3f63",
    success="#5fcf97",
    warning="#e8b45a",
    danger="#ff8585",
)

# Okabe and Ito's colour-blind-safe set, then three of Paul Tol's.
_CLASS_COLORS = "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #999933 #8877cc #aa4499 #888888"


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colors = LIGHT

    def apply(self, name: str) -> None:
        """Switch to the theme called "light", "dark" or "system"."""
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colors = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        if not application.styleSheet():
            application.setStyle("Fusion")
        application.setPalette(_palette(self.colors))
        if (sheet := _style_sheet(self.colors)) != application.styleSheet():
            application.setStyleSheet(sheet)
        self.changed.emit()


theme = Theme()


def class_color(position: int) -> QColor:
    """Give the colour of the class at this position among its target's classes."""
    colors = _CLASS_COLORS.split()
    return QColor(colors[position % len(colors)])


def color_of(ink: Ink) -> QColor:
    return class_color(ink) if isinstance(ink, int) else QColor(getattr(theme.colors, ink))


def demibold(font: QFont) -> QFont:
    font.setWeight(QFont.Weight.DemiBold)
    return font


def faded(color: QColor | str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result


def _style_sheet(colors: Colors) -> str:
    template = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    return template.substitute(asdict(colors), folder=RESOURCES.as_posix())


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors.raised), QColor(colors.window))
    for color, roles in (
        (colors.surface, (role.Base, role.ToolTipBase)),
        (colors.raised, (role.AlternateBase,)),
        (colors.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (colors.text, (role.HighlightedText,)),
        (colors.muted, (role.PlaceholderText,)),
        (colors.selection, (role.Highlight,)),
        (colors.accent, (role.Accent, role.Link)),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colors.muted))
    return palette


def icon(name: str, color: str = "text") -> QIcon:
    """Make an icon with a name like "mdi6.play", in a colour that follows the theme."""
    found: QIcon = _font().icon(name, color=_ink(color), color_disabled=_ink("faint"))
    return found


@cache
def _font() -> Any:
    """Load only the icon font in use, since qtawesome would install twelve on Windows."""
    folder = Path(qtawesome.__file__).parent / "fonts"
    font, names = (next(folder.glob(f"materialdesignicons6-*.{kind}")) for kind in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font.name, names.name, str(folder)))


def _ink(color: str) -> QColor:
    return _INKS.setdefault(color, color_of(color))


def _refill_inks() -> None:
    for color, ink in _INKS.items():
        ink.setRgb(color_of(color).rgb())


theme.changed.connect(_refill_inks)
