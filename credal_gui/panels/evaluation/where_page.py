"""Which columns drive the predictions, and which kinds of row are hard."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QWidget

from credal_engine.analysis.explaining.importance import (
    ColumnImportance,
    Importance,
    column_importance,
)
from credal_engine.analysis.explaining.segments import Segment, Segments, find_segments
from credal_gui.panels.evaluation.page import CHART_PAUSE_MILLISECONDS, Page
from credal_gui.plots.bar_chart import Bar, BarChart
from credal_gui.widgets.grid import Cell, Grid, Heading
from credal_gui.widgets.layout import card, hbox
from credal_gui.widgets.notices import ResultArea
from credal_gui.widgets.text import plain_label

_IMPORTANCE = (
    "How much worse the predictions get when this column's values are shuffled among the rows "
    "(the rise in log loss). Columns that repeat each other can all look weak."
)


_COLUMNS = (
    Heading("Rows where", "Found by trying one or two conditions at a time, allowing for chance."),
    Heading("Rows", "How many tested rows meet the conditions."),
    Heading("Trouble", "Undecided: several classes are left. Wrong: the true class is ruled out."),
)


class WherePage(Page):
    rows_wanted = Signal(object)
    """It carries the conditions of the segment that was clicked."""

    def __init__(self) -> None:
        body = QWidget()
        super().__init__(body, CHART_PAUSE_MILLISECONDS)
        self.chart = BarChart("Columns that the model leans on")
        self.chart.heading = self.chart.accessibleName()
        self.segments: Sequence[Segment] = ()
        self.table = Grid("Hard kinds of row", as_list=True)
        self.table.cells.show(0, _COLUMNS, self._cell)
        self._set_up_table()
        title = plain_label("Hard kinds of row. Click one to see its rows.", "heading")
        title.setContentsMargins(8, 4, 8, 0)
        self.drivers, self.hard = ResultArea(card(self.chart)), ResultArea(card(title, self.table))
        hbox((self.drivers, 2), (self.hard, 3), on=body, margins=0)
        self._notes: dict[ResultArea, tuple[str, ...]] = {}
        self.shuffling = self.add_work(lambda message: self.drivers.say(message, "Try again"))
        self.drivers.acted.connect(self.act)

    def _set_up_table(self) -> None:
        table = self.table
        table.setWordWrap(True)
        table.setStyleSheet("QTableView::item { padding: 0 5px; }")
        table.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        table.verticalHeader().setMinimumSectionSize(2 * self.fontMetrics().height() + 12)
        for header in (table.horizontalHeader(), table.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for signal in (table.clicked, table.activated):
            signal.connect(self._choose)

    def forget(self) -> None:
        super().forget()
        self._notes.clear()
        for side in (self.drivers, self.hard):
            side.say("Working…")

    def refresh(self) -> None:
        shown = self.shown
        if not shown.repeats:
            self.say(shown.absence)
            return
        predictions, settings, target = shown.repeats[0], shown.settings, shown.target
        self.work.ask(
            (predictions, settings, target),
            lambda job: find_segments(predictions, settings, job, target=target),
            self._list,
        )
        if shown.absence:
            self.drivers.say(shown.absence)
            return
        self.shuffling.ask(
            (predictions, target),
            lambda job: column_importance(predictions, settings, job, target=target),
            self._draw,
        )

    def _cell(self, row: int, column: int) -> Cell:
        segment = self.segments[row]
        text = (segment.rule, f"{segment.rows:,}", segment.contrast)[column]
        meaning = f"{segment.rule}: {segment.contrast}. Click to see these rows."
        return Cell(text.replace(", ", ",\n") if column == 2 else text, meaning, value=text)

    def _list(self, found: Segments) -> None:
        self.segments = found.segments
        self.table.clearSelection()
        self.table.cells.show(len(found.segments), _COLUMNS, self._cell)
        if found.segments:
            self.hard.reveal()
        else:
            self.hard.say(found.absence)
        self._arrived(self.hard, found.notes)

    def _draw(self, found: Importance) -> None:
        self.chart.show_bars([_bar(column) for column in found.columns])
        self.drivers.reveal()
        self._arrived(self.drivers, found.notes)

    def _arrived(self, side: ResultArea, notes: tuple[str, ...]) -> None:
        self._notes[side] = notes
        first = "From the first repeat." if len(self.shown.repeats) > 1 else ""
        self.reveal(
            "A longer bar means worse predictions when that column is shuffled.",
            *(note for own in self._notes.values() for note in own),
            first,
        )

    def _choose(self, index: QModelIndex) -> None:
        self.rows_wanted.emit(self.segments[index.row()].conditions)


def _bar(column: ColumnImportance) -> Bar:
    size = max(column.importance, 0)
    if column.is_clear:
        return Bar.of(column.name, size, _IMPORTANCE, f"{size:.3f}")
    return Bar(column.name, [(size, "muted")], "no clear effect", _IMPORTANCE)
