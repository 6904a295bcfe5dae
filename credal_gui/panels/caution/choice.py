"""How training chose the caution value, and what that guarantees."""

from PySide6.QtWidgets import QWidget

from credal_engine.models.classifier import CautionChoice
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.text import plain_label, tooltip

_BY_HAND = "Move the slider to set the caution by hand again."
_EXACT = "Exact guarantee", "On average, new rows like these are covered at least this often."
_APPROXIMATE = "Approximate guarantee", "New rows should be covered about this often."
_OUT_OF_REACH = "Out of reach", "No caution value could be shown to cover this share."
_BEST = "Chosen from the data", "The value that scored best on rows held out from training."


class ChoiceLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict, self.warning = plain_label(role="heading"), plain_label(role="warning")
        self.note = ElidedLabel("muted")
        hbox(self.verdict, self.warning, (self.note, 1), on=self, margins=(0, 2, 0, 0), spacing=12)
        self.hide()

    def show_choice(self, choice: CautionChoice | None, goal: str) -> None:
        self.setVisible(choice is not None)
        if choice:
            title, meaning = _verdict(choice, goal)
            for label, in_use in (
                (self.verdict, choice.reached),
                (self.warning, not choice.reached),
            ):
                label.setText(title)
                label.setToolTip(tooltip(f"{meaning} {_BY_HAND}"))
                label.setVisible(in_use)
            self.note.setText(choice.note)


def _verdict(choice: CautionChoice, goal: str) -> tuple[str, str]:
    if not choice.reached:
        return _OUT_OF_REACH
    if goal != "coverage":
        return _BEST
    return _EXACT if choice.exact else _APPROXIMATE
