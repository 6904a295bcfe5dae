"""A field for a typed number, with a decimal point or a decimal comma."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from credal_engine.data.columns.numbers import decimal_evidence, parse_number


def typed_number(text: str) -> float:
    """Read a typed number as a table's cell is read. Anything else gives NaN."""
    return parse_number(text.strip(), decimal_evidence([text.strip()])[0] or ".")


class NumberField(QLineEdit):
    """This field emits `entered` with the number, or else the text, for its owner to judge."""

    entered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._shown = ""
        self.editingFinished.connect(self._finish)

    def show_value(self, value: float) -> None:
        if (text := f"{value:.10g}") != self._shown:
            self._shown = text
            self.setText(text)

    def _finish(self) -> None:
        typed = self.text().strip()
        self.setText(self._shown)
        if typed in (self._shown, ""):
            return
        try:
            value: float | str = float(typed.replace(",", "."))
        except ValueError:
            value = typed
        self.entered.emit(value)
