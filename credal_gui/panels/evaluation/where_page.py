"""Which columns drive the predictions, and which kinds of row are hard."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from credal_engine.analysis.explaining.importance import (
    ColumnImportance,
    Importance,
    column_importance,
)
from credal_engine.analysis.explaining.segments import Segment, Segments, find_segments
from credal_gui.panels.evaluation.page import CHART_PAUSE_MILLISECONDS, Page, ResultArea
from credal_gui.panels.evaluation.work import Work
from credal_gui.plots.bar_chart import Bar, BarChart
from credal_gui.widgets.card import card
from credal_gui.widgets.grid import ROOT, Grid, HeadedModel, Index
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.text import plain_label, tooltip

_Role = Qt.ItemDataRole
_IMPORTANCE = (
    "How much worse the predictions get when this column's values are shuffled among the rows "
    "(the rise in log loss). Columns that repeat each other can all look weak."
)


class _SegmentModel(HeadedModel):
    headings = (
        ("Rows where", "Found by trying one or two conditions at a time, allowing for chance."),
        ("Rows", "How many tested rows meet the conditions."),
        ("Trouble", "Undecided: several classes are left. Wrong: the true class is ruled out."),
    )
    segments: Sequence[Segment] = ()

    def show_segments(self, segments: Sequence[Segment]) -> None:
        self.beginResetModel()
        self.segments = segments
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.segments)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        segment = self.segments[index.row()]
        if role == _Role.ToolTipRole:
            return tooltip(f"{segment.rule}: {segment.contrast}. Click to see these rows.")
        if role not in (_Role.DisplayRole, _Role.EditRole):
            return None
        trouble = segment.contrast.replace(", ", ",\n" if role == _Role.DisplayRole else ", ")
        return (segment.rule, f"{segment.rows:,}", trouble)[index.column()]


class WherePage(Page):
    rows_wanted = Signal(object)
    """The conditions of the segment that was clicked."""

    def __init__(self) -> None:
        body = QWidget()
        super().__init__(body, CHART_PAUSE_MILLISECONDS)
        self.chart = BarChart("Columns that the model leans on")
        self.chart.heading = self.chart.accessibleName()
        self.table, self.model = Grid(), _SegmentModel(self)
        self._set_up_table()
        title = plain_label("Hard kinds of row. Click one to see its rows.", "heading")
        title.setContentsMargins(8, 4, 8, 0)
        self.drivers, self.hard = ResultArea(card(self.chart)), ResultArea(card(title, self.table))
        hbox((self.drivers, 2), (self.hard, 3), on=body, margins=0)
        self._notes: dict[ResultArea, tuple[str, ...]] = {}
        self.shuffling = Work()
        self.footer.addWidget(self.shuffling)
        self.shuffling.stopped.connect(lambda message: self.drivers.say(message, "Try again"))
        self.drivers.acted.connect(self.act)

    def _set_up_table(self) -> None:
        table = self.table
        table.setAccessibleName("Hard kinds of row")
        table.setModel(self.model)
        table.setWordWrap(True)
        table.setStyleSheet("QTableView::item { padding: 0 5px; }")
        table.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        table.verticalHeader().hide()
        table.verticalHeader().setMinimumSectionSize(2 * self.fontMetrics().height() + 12)
        for header in (table.horizontalHeader(), table.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for signal in (table.clicked, table.activated):
            signal.connect(self._choose)

    def forget(self) -> None:
        super().forget()
        self.shuffling.drop()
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

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if self.shuffling.runner.busy:
            self.shuffling.drop()

    def _list(self, found: Segments) -> None:
        self.model.show_segments(found.segments)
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
        self.rows_wanted.emit(self.model.segments[index.row()].conditions)


def _bar(column: ColumnImportance) -> Bar:
    size = max(column.importance, 0)
    if column.is_clear:
        return Bar.of(column.name, size, _IMPORTANCE, f"{size:.3f}")
    return Bar(column.name, [(size, "muted")], "no clear effect", _IMPORTANCE)
