"""A field for a typed number, with a decimal point or a decimal comma."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from credal_engine.data.columns.numbers import decimal_evidence, parse_number


def typed_number(text: str) -> float:
    """As a table's cell is read. NaN if it is no number."""
    return parse_number(text.strip(), decimal_evidence([text.strip()])[0] or ".")


class NumberField(QLineEdit):
    """`entered` carries the number, or else the text, for the owner to accept or refuse."""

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
