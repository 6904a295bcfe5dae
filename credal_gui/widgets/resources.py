"""Where the style sheet, the pictures and the manual are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

# Inside the package in a wheel, and beside it in a checkout.
_HOME = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES, MANUAL = _HOME / "resources", _HOME / "docs"
APP_ICON = RESOURCES / "credal-classifier.svg"
