"""The rounded frame that sets a view off from the window."""

from PySide6.QtWidgets import QFrame

from credal_gui.widgets.layout import Item, vbox


def card(*items: Item, margin: int | None = 5, spacing: int = -1) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    vbox(*items, on=frame, margins=margin, spacing=spacing)
    return frame
