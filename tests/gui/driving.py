"""Acting on widgets as a user does."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton


def click(widget, point=None):
    QTest.mouseClick(widget, LEFT, pos=widget.rect().center() if point is None else point)


def drag(widget, start, end, steps=8, each_step=lambda: None):
    """Press at `start`, move, and release at `end`. For a view, pass its viewport."""
    start, end = QPointF(start), QPointF(end)
    QTest.mouseMove(widget, start.toPoint())
    QTest.mousePress(widget, LEFT, pos=start.toPoint())
    for step in range(1, steps + 1):
        # pyqtgraph drops moves that come faster than a hundred a second.
        QTest.qWait(12)
        QTest.mouseMove(widget, (start + (end - start) * (step / steps)).toPoint())
        QApplication.processEvents()
        each_step()
    QTest.mouseRelease(widget, LEFT, pos=end.toPoint())


def choose(combo, text):
    """Open a combo box and click the entry with this text."""
    position = combo.findText(text)
    assert position >= 0, f"no entry {text!r}"
    click(combo)
    view = combo.view()
    index = combo.model().index(position, 0)
    view.scrollTo(index)
    point = view.visualRect(index).center()
    # The list ignores a click until the pointer has moved, and it may already be at this point.
    QTest.mouseMove(view.viewport(), point + QPoint(2, 0))
    QTest.mouseMove(view.viewport(), point)
    click(view.viewport(), point)
    combo.hidePopup()


def type_into(field, text):
    """Replace a field's text and press Enter."""
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
