"""The goal that set the caution value, and what it guarantees."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from credal_engine.predicting.fold import CautionChoice
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.text import plain_label, tooltip

_BY_HAND = "Move the slider to set the caution by hand again."
_EXACT = "Exact guarantee", "On average, new rows like these are covered at least this often."
_APPROXIMATE = "Approximate guarantee", "New rows like these should meet the goal about as well."
_OUT_OF_REACH = "Out of reach", "No caution value could be shown to meet this goal."
_BEST = "Chosen from the data", "The value that did best on rows held out from training."
_BUDGET = "Review budget", "The caution follows the rows in hand, so that it is never exceeded."


class ChoiceLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict, self.warning = plain_label(role="heading"), plain_label(role="warning")
        self.note = ElidedLabel("muted")
        hbox(self.verdict, self.warning, (self.note, 1), on=self, margins=(0, 2, 0, 0), spacing=12)
        self.hide()

    def show_choices(self, choices: Sequence[CautionChoice], goal: str) -> None:
        """Those that fell short come first."""
        notes = "\n".join(each.note for each in sorted(choices, key=lambda each: each.reached))
        self._show(_verdict(choices, goal), notes, all(each.reached for each in choices))

    def show_budget(self, note: str, is_guessing: bool) -> None:
        self._show(_BUDGET, note, not is_guessing)

    def _show(self, verdict: tuple[str, str], note: str, is_well: bool) -> None:
        self.setVisible(bool(note))
        for label, in_use in ((self.verdict, is_well), (self.warning, not is_well)):
            label.setText(verdict[0])
            label.setToolTip(tooltip(f"{verdict[1]} {_BY_HAND}"))
            label.setVisible(in_use)
        self.note.setText(note)


def _verdict(choices: Sequence[CautionChoice], goal: str) -> tuple[str, str]:
    if not all(each.reached for each in choices):
        return _OUT_OF_REACH
    if goal not in ("coverage", "accuracy"):
        return _BEST
    return _EXACT if all(each.exact for each in choices) else _APPROXIMATE
