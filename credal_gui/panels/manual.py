"""The manual and the glossary, read from the installed files."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QKeySequence,
    QResizeEvent,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from credal_gui.widgets.controls import tool_button
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import plain_label, set_or_hide
from credal_gui.widgets.theme import MANUAL, theme

START, GLOSSARY = "tutorial.md", "glossary.md"
_FIRST = (
    START,
    GLOSSARY,
    "installing.md",
    "window.md",
    "files.md",
    "models.md",
    "evaluation.md",
    "caution.md",
    "explaining.md",
    "predicting.md",
    "command-line.md",
    "reference.md",
    "formats.md",
    "methods.md",
)
_LIST_WIDTH, _MARGIN = 250, 18


class PageView(QTextBrowser):
    """This view shows Markdown with what Qt leaves out: anchors, and pictures that fit."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page of the manual")
        self.setSearchPaths([str(MANUAL)])
        self.document().setUndoRedoEnabled(False)

    def show_page(self, text: str, anchor: str) -> None:
        self.setMarkdown(text)
        self.document().setDocumentMargin(_MARGIN)
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setCellPadding(5)
                style.setBorderCollapse(True)
                style.setBorder(1)
                style.setBorderBrush(QColor(theme.colors.border))
                frame.setFormat(style)
        for block in self._blocks():
            style_of_block = block.blockFormat()
            style_of_block.setNonBreakableLines(False)
            if style_of_block.headingLevel() > 1:
                style_of_block.setTopMargin(_MARGIN)
            QTextCursor(block).setBlockFormat(style_of_block)
        self.restyle()
        for block in self._blocks():
            if block.blockFormat().headingLevel() and _anchor_of(block.text()) == anchor:
                self.setTextCursor(QTextCursor(block))
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))

    def restyle(self) -> None:
        """Give links the theme's colour, and fit pictures to the width that there is."""
        room = self.viewport().width() - 2 * _MARGIN - self.verticalScrollBar().sizeHint().width()
        pieces = [piece for block in self._blocks() for piece in _pieces(block)]
        for cursor in pieces:
            style = cursor.charFormat()
            if style.isImageFormat():
                width = self._fit_picture(style.toImageFormat().name(), max(room, 1))
                style.setProperty(QTextFormat.Property.ImageWidth, float(width))
                cursor.setCharFormat(style)
            elif style.isAnchor():
                style.setForeground(QColor(theme.colors.accent))
                cursor.setCharFormat(style)

    def _fit_picture(self, name: str, room: int) -> int:
        """Scale a picture smoothly, which the document would not do, and give its width."""
        picture = QImage(str(MANUAL / name))
        if width := min(picture.width(), room):
            pixels = round(width * self.devicePixelRatioF())
            picture = picture.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
            self.document().addResource(QTextDocument.ResourceType.ImageResource, name, picture)
        return width

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.restyle()

    def _blocks(self) -> list[QTextBlock]:
        document = self.document()
        return [document.findBlockByNumber(number) for number in range(document.blockCount())]


class ManualWindow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Manual")
        self.resize(self.screen().availableSize().boundedTo(parent.size() * 0.85))
        paths = sorted(MANUAL.glob("*.md"), key=_order)
        self._texts = {path.name: path.read_text(encoding="utf-8") for path in paths}
        self._trail: list[tuple[str, str]] = []
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.pages, self.view = QListWidget(), PageView()
        self.pages.setAccessibleName("Pages")
        self.pages.setWordWrap(True)
        self.pages.setSpacing(2)
        self.pages.setFixedWidth(_LIST_WIDTH)
        self.pages.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts.values()])
        self.back = tool_button("‹ Back", self._go_back)
        self.message = plain_label(role="warning", wrap=True)
        side = vbox(hbox(self.back, (self.search, 1)), (self.pages, 1))
        hbox(side, (vbox(self.message, (self.view, 1)), 1), on=self)
        self.search.setMaximumWidth(_LIST_WIDTH - self.back.sizeHint().width() - 6)
        self.pages.currentRowChanged.connect(self._turn_to)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.view.anchorClicked.connect(self._follow)
        theme.changed.connect(self.view.restyle)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)

    @property
    def page(self) -> str:
        return self._trail[-1][0]

    def open(self, name: str) -> None:
        self.search.clear()
        self.show()
        self.raise_()
        self.activateWindow()
        self._go_to(name)

    def _go_to(self, name: str, anchor: str = "") -> None:
        if name not in self._texts:
            set_or_hide(self.message, f"{name} is not part of the installed manual.")
            return
        self.message.hide()
        if self._trail[-1:] != [(name, anchor)]:
            self._trail.append((name, anchor))
        self.back.setEnabled(len(self._trail) > 1)
        self.pages.blockSignals(True)
        self.pages.setCurrentRow(list(self._texts).index(name))
        self.pages.blockSignals(False)
        self.view.show_page(self._texts[name], anchor)

    def _turn_to(self, row: int) -> None:
        if row >= 0:
            self._go_to(list(self._texts)[row])
            self._find_next()

    def _go_back(self) -> None:
        self._trail.pop()
        self._go_to(*self._trail.pop())

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        else:
            self._go_to(link.path() or self.page, link.fragment())

    def _filter(self, words: str) -> None:
        """List only the pages that hold these words."""
        words = words.strip().casefold()
        found = [n for n, text in self._texts.items() if words in " ".join(text.split()).casefold()]
        for row, name in enumerate(self._texts):
            self.pages.setRowHidden(row, name not in found)
        if found and self.page not in found:
            self._go_to(found[0])
        set_or_hide(self.message, "" if found else "No page has these words.")
        self.view.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _find_next(self) -> None:
        words, flags = self.search.text().strip(), QTextDocument.FindFlag(0)
        if words and not self.view.find(words, flags):
            self.view.moveCursor(QTextCursor.MoveOperation.Start)
            self.view.find(words, flags)


def _order(path: Path) -> tuple[int, str]:
    return _FIRST.index(path.name) if path.name in _FIRST else len(_FIRST), path.name


def _anchor_of(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _pieces(block: QTextBlock) -> list[QTextCursor]:
    """Make a cursor for each stretch of a block that has one style."""
    cursors = []
    for stretch in block.textFormats():
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + stretch.start)
        cursor.setPosition(cursor.position() + stretch.length, QTextCursor.MoveMode.KeepAnchor)
        cursors.append(cursor)
    return cursors
