"""A message in place, with at most one thing to do about it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from credal_gui.widgets.buttons import push_button, tool_button
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import plain_label


class Banner(QFrame):
    """`role` is "warning" or "error". One with no `action` can be dismissed."""

    acted = Signal()

    def __init__(self, role: str, action: str = "") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.label = plain_label(role=role, wrap=True, selectable=True)
        self.button = (
            push_button(action, self.acted.emit)
            if action
            else tool_button("", self.hide, "Dismiss", "mdi6.close")
        )
        self.line = hbox((self.label, 1), self.button)
        self.column = vbox(self.line, on=self, margins=(12, 4, 4, 4))
        self.hide()

    def say(self, message: str) -> None:
        """An empty message hides the banner."""
        self.label.setText(message)
        self.setVisible(bool(message))
