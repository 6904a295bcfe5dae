"""Answering a file dialog as a user does."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit


def pick_file(parent, path):
    (dialog,) = [each for each in parent.findChildren(QFileDialog) if each.isVisible()]
    field = dialog.findChild(QLineEdit, "fileNameEdit")
    field.setText(str(path))  # Typing would open a list of completions that takes the keys.
    QTest.keyClick(field, Qt.Key.Key_Return)
    # Left for later, the dialog could take with it the last reference to its own parent.
    QApplication.sendPostedEvents(dialog, QEvent.Type.DeferredDelete)
