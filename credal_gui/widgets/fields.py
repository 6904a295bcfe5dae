"""A field hands its text in on losing the focus, which a shortcut or a toolbar never takes."""

from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QWidget


def finish_typing(window: QWidget) -> None:
    """Make what is being typed count, as leaving its field would."""
    field = window.focusWidget()
    if isinstance(field, QAbstractSpinBox):
        field.interpretText()
    elif isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()
