"""Rows and columns of widgets, declared in the order in which they appear."""

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

Item = QWidget | QLayout | int | tuple[QWidget | QLayout | None, int]
"""A number is a gap in pixels. In a pair, it is the item's share of any spare room."""
Margins = int | tuple[int, int, int, int] | None

STRETCH = (None, 0)
"""Takes the room that no item wants."""


def hbox(
    *items: Item, on: QWidget | None = None, margins: Margins = None, spacing: int = -1
) -> QBoxLayout:
    return _filled(QHBoxLayout(), on, items, margins, spacing)


def vbox(
    *items: Item, on: QWidget | None = None, margins: Margins = None, spacing: int = -1
) -> QBoxLayout:
    return _filled(QVBoxLayout(), on, items, margins, spacing)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _filled(
    box: QBoxLayout, on: QWidget | None, items: tuple[Item, ...], margins: Margins, spacing: int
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
