from PySide6.QtCore import QPoint
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from tests.gui.driving import click
from tests.support import ROOT


def test_help_opens_the_glossary_follows_links_and_searches(user):
    user.press(user.commands.glossary)
    manual = user.window.manual
    view = manual.view
    assert manual.pages.count() == len(list((ROOT / "docs").glob("*.md")))
    assert view.toPlainText().startswith("Glossary")
    assert view.find("kind of row")
    view.moveCursor(QTextCursor.MoveOperation.Left)
    click(view.viewport(), view.cursorRect().center() + QPoint(10, 0))
    assert (manual.page, view.textCursor().block().text()) == ("explaining.md", "Segments")
    assert view.viewport().rect().contains(view.cursorRect().center())
    click(manual.back)
    assert manual.page == "glossary.md"
    QTest.keyClicks(manual.search, "fisher's exact")
    assert view.textCursor().selectedText() == "Fisher's exact"
    assert manual.pages.isRowHidden(0)
    QTest.keyClicks(manual.search, "zz")
    assert manual.message.text() == "No page has these words."
    user.press(user.commands.manual)
    assert (manual.page, view.horizontalScrollBar().maximum()) == ("tutorial.md", 0)
    user.window.close()
    assert not manual.isVisible()
