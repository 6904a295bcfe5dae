"""Showing users' text as text: Qt renders HTML in labels and tooltips unless told not to."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel


def plain_label(
    text: str = "", role: str = "", wrap: bool = False, tip: str = "", selectable: bool = False
) -> QLabel:
    """`role` picks a style: "heading", "muted", "warning" or "error"."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    label.setProperty("role", role)
    label.setToolTip(tooltip(tip))
    if selectable:
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def set_or_hide(label: QLabel, text: str) -> None:
    label.setText(text)
    label.setVisible(bool(text))


def set_role(label: QLabel, role: str) -> None:
    if role != label.property("role"):
        label.setProperty("role", role)
        # A style sheet does not notice a changed property by itself.
        label.style().unpolish(label)
        label.style().polish(label)


def tooltip(text: str) -> str:
    """Text for `setToolTip`: escaped, and wrapped at a readable width."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""
