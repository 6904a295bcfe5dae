"""Rows and columns of widgets, declared in the order in which they appear."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

LayoutItem = QWidget | QLayout | int | tuple[QWidget | QLayout | None, int]
"""A number is a gap in pixels. In a pair, it is the item's share of any spare room."""
Margins = int | tuple[int, int, int, int] | None

STRETCH = (None, 0)
"""This item takes the room that no other wants."""


class Card(QFrame):
    """The style sheet gives this frame the rounded edge that sets it off from the window."""


def hbox(
    *items: LayoutItem, on: QWidget | None = None, margins: Margins = None, spacing: int = -1
) -> QBoxLayout:
    return _filled(QHBoxLayout(), on, items, margins, spacing)


def vbox(
    *items: LayoutItem, on: QWidget | None = None, margins: Margins = None, spacing: int = -1
) -> QBoxLayout:
    return _filled(QVBoxLayout(), on, items, margins, spacing)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(*items: LayoutItem, margins: Margins = 5, spacing: int = -1) -> Card:
    vbox(*items, on=(frame := Card()), margins=margins, spacing=spacing)
    return frame


def side_by_side(first: QWidget, second: QWidget, *sizes: int, down: bool = False) -> QSplitter:
    """Put a handle between two widgets, with the second to the right or further `down`."""
    way = Qt.Orientation.Vertical if down else Qt.Orientation.Horizontal
    splitter = QSplitter(way, childrenCollapsible=False)
    splitter.addWidget(first)
    splitter.addWidget(second)
    splitter.setSizes(sizes)
    return splitter


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    return area


def _filled(
    box: QBoxLayout,
    on: QWidget | None,
    items: tuple[LayoutItem, ...],
    margins: Margins,
    spacing: int,
) -> QBoxLayout:
    if on:
        on.setLayout(box)
    if margins is not None:
        box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(spacing)
    for item in items:
        content, share = item if isinstance(item, tuple) else (item, 0)
        if content is None:
            box.addStretch(share)
        elif isinstance(content, int):
            box.addSpacing(content)
        elif isinstance(content, QLayout):
            box.addLayout(content, share)
        else:
            box.addWidget(content, share)
    return box
