"""Where the style sheet and the pictures are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

# Inside the package in a wheel, and beside it in a checkout.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
APP_ICON = RESOURCES / "credal-classifier.svg"
