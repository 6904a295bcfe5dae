"""The row under review: its text, and its values with the weightiest first."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QSizePolicy, QWidget

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.sentence import times_text
from credal_engine.analysis.explaining.why import Why
from credal_engine.data.cells import shown_cell
from credal_engine.data.table import Table
from credal_engine.data.text import match_names
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.forecast import Forecast
from credal_gui.plots.intervals import probability_text
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.grid import Cell, Heading, WholeRowGrid
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import ElidedLabel

_LONG, _MOST_TEXT = 40, 20_000
"""A cell of more characters than the first is text to read, of which the second are shown."""
_MOST_VALUES = 200
_VALUE_WIDTH, _MOST_PUSH_WIDTH = 320, 140
_SLIGHT = math.log(1.05)


class CaseView(QWidget):
    """The view shows cells as typed, those that the model does not use too. It takes no keys."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Table, Forecast, int, bool] | None = None
        self._long: set[str] = set()
        """A column stays among the texts once it has been there, so that nothing jumps about."""
        self.lines: list[tuple[Cell, Cell]] = []
        self._push_width = 0
        self.heading = ElidedLabel("muted")
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("The row's text")
        self.values = WholeRowGrid("The row's values", as_list=True)
        self.values.setShowGrid(False)
        self.values.setSelectionMode(WholeRowGrid.SelectionMode.NoSelection)
        self.values.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.values.horizontalHeader().hide()
        self.values.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        for pane in (self.text, self.values):
            pane.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            pane.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        panes = hbox((self.text, 1), (self.values, 1))
        vbox(self.heading, (panes, 1), on=self, margins=0, spacing=4)
        self.text.hide()
        self._runner = TaskRunner(self)
        self._runner.failed.connect(self.heading.setText)

    def show_row(
        self, table: Table, forecast: Forecast, row: int | None, settings: Settings, disputing: bool
    ) -> None:
        """Weigh the values for the two leading classes or, if `disputing`, against the label."""
        if row is None:
            self.forget()
        if row is None or self._shown == (table, forecast, row, disputing):
            return
        if self._shown is None or self._shown[0] is not table:
            self._long = set()
        self._shown = table, forecast, row, disputing
        self._runner.cancel()
        case, truth = Explanation(forecast, row, settings), int(forecast.truth[row])
        pair, title = case.top_pair, f"Row {row + 1:,}"
        if disputing and 0 <= truth < len(case.classes):
            chance = probability_text(case.probabilities[truth])
            title += f" is labelled {case.classes[truth]}, which has a probability of {chance}"
            if pair and truth in case.ranking[1:]:
                pair = pair[0], truth
        present = partial(self._present, table, case, title)
        present(why := pair and Why.exact(case, pair))
        if pair and not why:
            self._runner.start(partial(Why.of, case, pair), present)

    def forget(self) -> None:
        if self._shown:
            self._runner.cancel()
            self._shown, self.lines = None, []
            self.heading.setText("")
            self.text.clear()
            self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _present(self, table: Table, case: Explanation, title: str, why: Why | None) -> None:
        shares = why.by_column() if why else {}
        variables = case.case.variables
        names = match_names([each.name for each in variables], table.names)
        pushes = {name: shares.get(place, 0.0) for place, name in enumerate(names) if name}
        ranked = sorted(pushes, key=lambda name: -abs(pushes[name]))
        shown = [*ranked, *(name for name in table.names if name not in pushes)][:_MOST_VALUES]
        cells = {name: shown_cell(table.cells[name].iat[case.row]) for name in shown}
        self._long.update(name for name, cell in cells.items() if len(cell) > _LONG)
        self._long.update(
            n for n, v in zip(names, variables, strict=True) if n and v.form == "text"
        )
        texts = (
            f"{name}: {cells[name][:_MOST_TEXT]}"
            for name in table.names
            if name in self._long and name in cells
        )
        self.text.setPlainText("\n\n".join(texts))
        self.text.setVisible(bool(self._long))
        self.lines = [
            (_push(pushes.get(name, 0), why, case.classes), _value(name, cell, name in pushes))
            for name, cell in cells.items()
        ]
        widest = self.fontMetrics().horizontalAdvance(f"0.00× {max(case.classes, key=len)}")
        self._push_width = min(widest + 14, _MOST_PUSH_WIDTH)
        order = " · weightiest values first" + " (approximate)" * (not why.is_exact) if why else ""
        more = f" · {len(shown)} of {len(table.names):,} columns" * (len(shown) < len(table.names))
        self.heading.setText(title + order + more)
        self._lay_out()

    def _lay_out(self) -> None:
        """Deal the values out across the width, so that the weightiest are all at the top."""
        lines, width = self.lines, self.width() // (1 if self.text.isHidden() else 2)
        across = max(width // _VALUE_WIDTH, 1)

        def cell(row: int, column: int) -> Cell:
            place = row * across + column // 2
            return lines[place][column % 2] if place < len(lines) else Cell("")

        self.values.cells.show(math.ceil(len(lines) / across), [Heading("")] * 2 * across, cell)
        header = self.values.horizontalHeader()
        for column in range(0, 2 * across, 2):
            header.resizeSection(column, self._push_width)
            header.setSectionResizeMode(column + 1, QHeaderView.ResizeMode.Stretch)
        self.values.scrollToTop()


def _value(name: str, cell: str, is_used: bool) -> Cell:
    text = f"{name}: {' '.join(cell[:300].split()) or '(blank)'}"
    return Cell(text, text, ink="" if is_used else "muted")


def _push(log_odds: float, why: Why | None, classes: Sequence[str]) -> Cell:
    if why is None or abs(log_odds) < _SLIGHT:
        return Cell("")
    favoured, other = why.pair if log_odds > 0 else why.pair[::-1]
    times = times_text(math.exp(min(abs(log_odds), 50)))
    meaning = (
        f"This value makes {classes[favoured]} {times} times as likely, against {classes[other]}."
    )
    return Cell(
        f"{times}× {classes[favoured]}", meaning, favoured, min(0.08 + abs(log_odds) / 5, 0.5)
    )
