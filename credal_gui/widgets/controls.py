"""Buttons, lists and boxes that come with their names, tooltips and effects."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import icon

TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class ElidedComboBox(QComboBox):
    """This list shortens a long entry. Without a `width`, it takes the room that it is given."""

    def __init__(self, name: str = "", tip: str = "", width: int = 0) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        if width:
            self.setFixedWidth(width)
        else:
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def offer(self, texts: Sequence[str]) -> bool:
        """List these entries, and say whether they are new. If not, the chosen one stays."""
        if is_new := list(texts) != [self.itemText(place) for place in range(self.count())]:
            self.clear()
            self.addItems(texts)
        return is_new

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 480))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        control = QStyle.ComplexControl.CC_ComboBox
        field = self.style().subControlRect(
            control, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, field.width() - 2
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


class CheckList(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def entries(self) -> list[QListWidgetItem]:
        return [self.item(place) for place in range(self.count())]

    @property
    def ticked(self) -> list[str]:
        return [item.text() for item in self.entries if item.checkState() == TICKS[True]]

    def tick(self, is_ticked: Callable[[str], bool]) -> None:
        """Set every tick, which emits no `itemChanged`."""
        with QSignalBlocker(self):
            for item in self.entries:
                item.setCheckState(TICKS[is_ticked(item.text())])


def push_button(text: str, act: Callable[[], object], tip: str = "", role: str = "") -> QPushButton:
    """Make a button that Enter does not press in a dialog."""
    button = QPushButton(text, autoDefault=False)
    button.setToolTip(tooltip(tip))
    button.setProperty("role", role)
    button.clicked.connect(act)
    return button


def tool_button(
    text: str,
    act: Callable[[], object] | QMenu,
    tip: str = "",
    picture: str = "",
    checkable: bool = False,
) -> QToolButton:
    """Make a flat button. `act` is what a click calls, or the menu that it opens."""
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tooltip(tip))
    button.setCheckable(checkable)
    if picture:
        button.setIcon(icon(picture))
    if picture and text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if isinstance(act, QMenu):
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setMenu(act)
    else:
        (button.toggled if checkable else button.clicked).connect(act)
    return button


def dialog_buttons(dialog: QDialog, text: str = "OK") -> tuple[QDialogButtonBox, QPushButton]:
    """Make a dialog's row with Cancel, and give it with the button that accepts.

    The dialog is then deleted once it is answered.
    """
    dialog.finished.connect(dialog.deleteLater)
    row = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    accept = row.addButton(text, QDialogButtonBox.ButtonRole.AcceptRole)
    accept.setProperty("role", "primary")
    accept.setDefault(True)
    row.accepted.connect(dialog.accept)
    row.rejected.connect(dialog.reject)
    return row, accept


def sheet_menu(sheet: QWidget, parent: QWidget) -> QMenu:
    """Make a menu whose one entry is this widget."""
    menu = QMenu(parent)
    entry = QWidgetAction(menu)
    entry.setDefaultWidget(sheet)
    menu.addAction(entry)
    return menu


def message_box(
    parent: QWidget, title: str, text: str, buttons: QMessageBox.StandardButton
) -> QMessageBox:
    """Make a box that shows plain text, and is deleted once it is answered."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def finish_typing(window: QWidget) -> None:
    """Make what is being typed count. A shortcut or a toolbar never takes a field's focus."""
    field = window.focusWidget()
    if isinstance(field, QAbstractSpinBox):
        field.interpretText()
    elif isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()
