"""Showing users' text as text: Qt renders HTML in labels and tooltips unless told not to."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLabel,
    QSizePolicy,
)


def plain_label(
    text: str = "", role: str = "", wrap: bool = False, tip: str = "", selectable: bool = False
) -> QLabel:
    """Make a label of plain text. Its `role` picks a style, such as "heading" or "muted"."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    label.setProperty("role", role)
    label.setToolTip(tooltip(tip))
    if selectable:
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def paragraph(role: str = "", selectable: bool = False) -> QLabel:
    """Make a wrapped label for users' words, of which a long one must not widen the pane."""
    label = plain_label(role=role, wrap=True, selectable=selectable)
    label.setMinimumWidth(1)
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
    """Escape a text for `setToolTip`, so that it also wraps at a readable width."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


class ElidedLabel(QLabel):
    """This label shortens plain text that does not fit, and has all of it as its tooltip."""

    def __init__(self, role: str = "", text: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect()
        fitted = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, box.width()
        )
        with QPainter(self) as painter:
            painter.drawText(box, self.alignment(), fitted)
