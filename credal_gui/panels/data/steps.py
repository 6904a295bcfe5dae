"""The steps that shape the open table, each with a way to remove it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QScrollArea, QToolButton

from credal_engine.data.steps import RenameLevel
from credal_engine.data.table import TableStep
from credal_engine.data.text import listed, quoted
from credal_gui.widgets.controls import tool_button
from credal_gui.widgets.layout import hbox, holder
from credal_gui.widgets.text import ElidedLabel

_ACROSS, _MOST_LINES = 3, 2


class StepList(QScrollArea):
    """The list takes no room while it is empty. `removed` carries the steps of one entry."""

    removed = Signal(object)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.entries: dict[str, QToolButton] = {}
        self.hide()

    def show_steps(self, steps: Sequence[TableStep]) -> None:
        grid, self.entries = QGridLayout(), {}
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        merges = [tuple(own) for _, own in groupby(steps, _merge_of)]
        for place, own in enumerate(merges):
            text = f"{place + 1}. {_wording(own)}"
            remove = partial(self.removed.emit, own)
            self.entries[text] = button = tool_button("", remove, "Remove this step", "mdi6.close")
            button.setAccessibleName(f"Remove step {text}")
            button.setStyleSheet("padding: 2px;")
            line = hbox(button, (ElidedLabel(text=text), 1), spacing=2)
            grid.addLayout(line, *divmod(place, _ACROSS))
            grid.setColumnStretch(place % _ACROSS, 1)
        # Later, since the click on one of its buttons may still be under way.
        if earlier := self.takeWidget():
            earlier.setParent(self)
            earlier.deleteLater()
        self.setWidget(content := holder(grid))
        content.setAutoFillBackground(False)
        lines = grid.rowCount()
        self.setFixedHeight(content.sizeHint().height() * min(lines, _MOST_LINES) // lines + 2)
        self.setVisible(bool(steps))


def _merge_of(step: TableStep) -> object:
    return (step.column, step.new) if isinstance(step, RenameLevel) else step


def _wording(steps: Sequence[TableStep]) -> str:
    merged = [step for step in steps if isinstance(step, RenameLevel)]
    if len(merged) < 2:
        return str(steps[0])
    old = listed([step.old for step in merged])
    return f"Merge {old} as {quoted(merged[0].new)} in {merged[0].column}"
