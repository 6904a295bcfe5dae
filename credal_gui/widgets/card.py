"""The rounded frame that sets a view off from the window."""

from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget


def card(*widgets: QWidget, margin: int = 5) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    column = QVBoxLayout(frame)
    column.setContentsMargins(margin, margin, margin, margin)
    for widget in widgets:
        column.addWidget(widget)
    return frame
