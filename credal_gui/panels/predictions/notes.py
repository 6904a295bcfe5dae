"""What to know about the results, in little room."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.text import plain_label, set_or_hide

_MAX_LISTED = 12


class NotesStrip(QWidget):
    """The label of an approximation is always in full view. Other notes fold into one line."""

    def __init__(self) -> None:
        super().__init__()
        self.approximation = plain_label(role="warning", wrap=True)
        self.first = ElidedLabel(role="muted")
        self.listing = plain_label(role="muted", wrap=True)
        self.toggle = QToolButton()
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self._unfold)
        grid = QGridLayout(self)
        grid.setContentsMargins(12, 2, 8, 4)
        grid.setVerticalSpacing(2)
        grid.addWidget(self.approximation, 0, 0, 1, 2)
        grid.addWidget(self.first, 1, 0)
        grid.addWidget(self.listing, 1, 0)
        grid.addWidget(self.toggle, 1, 1, Qt.AlignmentFlag.AlignBottom)
        grid.setColumnStretch(0, 1)

    def show_notes(self, approximation: str | None, notes: Sequence[str]) -> None:
        listed = list(notes[:_MAX_LISTED])
        if len(notes) > _MAX_LISTED:
            listed.append(f"… and {len(notes) - _MAX_LISTED:,} more.")
        set_or_hide(self.approximation, approximation or "")
        self.first.setText(notes[0] if notes else "")
        self.listing.setText("\n".join(listed))
        self.toggle.setText("1 note" if len(notes) == 1 else f"{len(notes):,} notes")
        self.toggle.setVisible(bool(notes))
        self.setVisible(bool(approximation or notes))
        self._unfold()

    def _unfold(self) -> None:
        any_notes, unfolded = bool(self.first.text()), self.toggle.isChecked()
        self.first.setVisible(any_notes and not unfolded)
        self.listing.setVisible(any_notes and unfolded)
