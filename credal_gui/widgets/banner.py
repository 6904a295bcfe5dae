"""A message in place, with at most one thing to do about it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QToolButton

from credal_gui.widgets.icons import icon
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import plain_label


class Banner(QFrame):
    """`role` is "warning" or "error". One with no `action` can be dismissed."""

    acted = Signal()

    def __init__(self, role: str, action: str = "") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.label = plain_label(role=role, wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = QPushButton(action) if action else QToolButton()
        if action:
            self.button.clicked.connect(self.acted)
        else:
            self.button.setIcon(icon("mdi6.close"))
            self.button.setToolTip("Dismiss")
            self.button.clicked.connect(self.hide)
        self.column = vbox(hbox((self.label, 1), self.button), on=self, margins=(12, 4, 4, 4))
        self.hide()

    def say(self, message: str) -> None:
        """An empty message hides the banner."""
        self.label.setText(message)
        self.setVisible(bool(message))
