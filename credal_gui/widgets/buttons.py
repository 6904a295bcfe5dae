"""Buttons that come with their tooltip and their effect."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QToolButton

from credal_gui.widgets.icons import icon
from credal_gui.widgets.text import tooltip


def push_button(text: str, act: Callable[[], object], tip: str = "", role: str = "") -> QPushButton:
    """In a dialog, Enter does not press it."""
    button = QPushButton(text, autoDefault=False)
    button.setToolTip(tooltip(tip))
    button.setProperty("role", role)
    button.clicked.connect(act)
    return button


def tool_button(
    text: str, act: Callable[[], object] | QMenu, tip: str = "", picture: str = ""
) -> QToolButton:
    """`act` is what a click calls, or the menu that it opens."""
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tooltip(tip))
    if picture:
        button.setIcon(icon(picture))
    if picture and text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if isinstance(act, QMenu):
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setMenu(act)
    else:
        button.clicked.connect(act)
    return button
