"""Acting on widgets as a user does."""

import threading
import time

import pyqtgraph
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QStatusBar

LEFT = Qt.MouseButton.LeftButton
_PATIENCE_SECONDS = 300
"""Only a hang should take this long, even on a busy machine that has to compile the kernels."""

# Otherwise pyqtgraph drops a move that comes within a hundredth of a second of the last.
pyqtgraph.setConfigOption("mouseRateLimit", 0)


def wait_until(holds):
    deadline, loop = time.monotonic() + _PATIENCE_SECONDS, QEventLoop()
    while not holds():
        assert time.monotonic() < deadline, "the condition never came to hold"
        QTimer.singleShot(5, loop.quit)
        loop.exec()


class _Repaints(QObject):
    count = 0

    def eventFilter(self, _watched, event):
        self.count += event.type() == QEvent.Type.UpdateRequest
        return False


def wait_until_still(window):
    """Wait until no task runs, no delayed step is due, and nothing asks to be painted."""

    def is_due():
        timers = (each for each in window.findChildren(QTimer) if each.isSingleShot())
        # The status bar's timer only fades a note.
        delayed = any(t.isActive() and not isinstance(t.parent(), QStatusBar) for t in timers)
        return delayed or any(thread.name == "credal-task" for thread in threading.enumerate())

    def is_still():
        was_due, before = is_due(), repaints.count
        # One turn may only ask for the painting that the next one does.
        for _ in range(3):
            QApplication.processEvents()
        return not (was_due or is_due()) and repaints.count == before

    window.installEventFilter(repaints := _Repaints())
    wait_until(is_still)
    window.removeEventFilter(repaints)


def click(widget, point=None):
    QTest.mouseClick(widget, LEFT, pos=widget.rect().center() if point is None else point)


def drag(widget, start, end, steps=8, each_step=lambda: None):
    """Press at `start`, move, and release at `end`. For a view, pass its viewport."""
    start, end = QPointF(start), QPointF(end)
    QTest.mouseMove(widget, start.toPoint())
    QTest.mousePress(widget, LEFT, pos=start.toPoint())
    for step in range(1, steps + 1):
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
