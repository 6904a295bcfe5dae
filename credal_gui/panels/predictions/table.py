"""The card that holds the table of predictions, with its filters, sorting and search."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QMessageBox

from credal_engine.core.arrays import Bools, Ints
from credal_engine.data.conditions import Condition, Selector
from credal_engine.data.review import Review
from credal_engine.data.text import counted, found_names
from credal_engine.models.settings.values import Settings
from credal_engine.output.export import identifiers
from credal_engine.predicting.predictions import Predictions
from credal_gui.panels.predictions.columns import Sheet, clipboard_text, usual_focus
from credal_gui.panels.predictions.filters import CLOSE, FilterBar
from credal_gui.panels.predictions.review_bar import ReviewBar
from credal_gui.panels.predictions.selection import Selection
from credal_gui.panels.predictions.view import PredictionsView
from credal_gui.state.analysis import Analysis
from credal_gui.state.desk import ReviewQueue
from credal_gui.state.place import MOST_LISTED, Place
from credal_gui.state.row_order import matching_rows, sorted_rows, telling_row
from credal_gui.widgets.controls import message_box
from credal_gui.widgets.layout import Card, vbox
from credal_gui.widgets.text import plain_label, set_or_hide

_ASCENDING, _DESCENDING = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder
_AS_LISTED = (-1, _ASCENDING)
_MOST_CLASSES_OFFERED = 30


class PredictionsTable(Card):
    """The table emits `shown` after every change of the selected row or of its settings."""

    shown = Signal()

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._predictions: Predictions | None = None
        self._sheet: Sheet | None = None
        self._noted: Settings | None = None
        self._order: Ints = np.arange(0)
        self._sorting = (0, _ASCENDING)
        self._found: Bools | None = None
        self._focus: int | None = None
        self.selection = Selection(analysis.activity)
        self._sorter, self._searcher, self._copier = (
            analysis.activity.new_runner() for _ in range(3)
        )
        self.filters, self.approximation = FilterBar(), plain_label(role="warning", wrap=True)
        self.approximation.setContentsMargins(12, 2, 8, 2)
        self.view = PredictionsView(analysis.activity.new_runner())
        self.reviewing = ReviewBar(analysis, self.view)
        self._own = False
        parts = (
            self.filters,
            self.selection,
            (self.view, 1),
            self.approximation,
            (self.reviewing, 1),
        )
        vbox(*parts, on=self, margins=(1, 0, 1, 4), spacing=0)
        self._connect()

    def _connect(self) -> None:
        self.filters.filter_chosen.connect(self._arrange)
        self.filters.condition_wanted.connect(self._edit_condition)
        self.selection.changed.connect(self._arrange)
        self.view.menu_requested.connect(self._offer_menu)
        self.filters.search.textChanged.connect(self._search)
        self.filters.source.activated.connect(self._choose_source)
        self.filters.review_toggled.connect(lambda: self.review(self.reviewing.isHidden()))
        self.reviewing.dismissed.connect(lambda: self.review(False))
        self.reviewing.recorded.connect(self._record)
        self.reviewing.row_wanted.connect(self.select_row)
        self.shown.connect(self._follow_review)
        self._analysis.desk.changed.connect(self._follow_desk)
        self.view.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.view.row_chosen.connect(self.shown)
        self.view.copy_requested.connect(self._copy)

    def refresh(self) -> None:
        analysis, chosen = self._analysis, self.view.row
        if analysis.predictions is not self._predictions:
            chosen = self._load(analysis.predictions, chosen)
        if self._sheet:
            self.view.use_settings(analysis.shown_settings)
            self._follow_costs(self._sheet)
            self._label_approximation(self._sheet, analysis.shown_settings)
        self._show(chosen, pinned=chosen)

    def select_row(self, row: int) -> None:
        """Select a row and bring it into view, even if the filter or the search would hide it."""
        self._show(row, pinned=row)

    def set_conditions(self, conditions: Sequence[Condition]) -> None:
        """Show every row that meets all these conditions, and no other."""
        self.filters.start_over()
        self.selection.set_list(None)
        self.selection.set_conditions(conditions)

    def review(self, wanted: bool = True) -> None:
        """Start or end a review. Without a filter of the user's, it takes the undecided rows."""
        self.reviewing.setVisible(wanted)
        self.filters.review.setChecked(wanted)
        outcome, narrowed = self._analysis.outcome, self.selection.listed is not None
        if wanted and self.filters.chosen == "All" and not narrowed:
            found = self.selection.rows
            if outcome and self._found is None and found is None and outcome.undecided.any():
                self.filters.buttons["Undecided"].setChecked(True)
        self._arrange()
        if wanted:
            self.reviewing.start()

    def review_list(self, title: str, rows: Ints) -> None:
        """Review just these rows, in this order."""
        self.set_conditions(())
        self._take_list(title, rows)
        self.review()

    @property
    def list_title(self) -> str:
        return self.selection.listed[0] if self.selection.listed else ""

    def place(self, tab: int) -> Place:
        if self._sheet is None:
            return Place(tab)
        marked = self.selection.listed
        listed = self._order[marked[1][self._order]][:MOST_LISTED].tolist() if marked else []
        return Place(
            tab,
            self._sheet.table.name,
            self.view.row,
            self.filters.chosen,
            self.filters.search.text(),
            self.selection.conditions,
            self.list_title,
            tuple(listed),
            self._sorting[0],
            self._sorting[1] == _DESCENDING,
            not self.reviewing.isHidden(),
        )

    def go_back_to(self, place: Place) -> None:
        """Show the table as it was left, if it is still the one in view."""
        sheet, rows = self._sheet, (*place.listed, place.row or 0)
        if sheet is None or sheet.table.name != place.table:
            return
        if min(rows) < 0 or max(rows) >= len(sheet.table):
            return
        if place.title:
            self._take_list(place.title, pd.unique(np.array(place.listed, dtype=np.intp)))
        if 0 <= place.sorted_by < len(sheet.columns):
            self._sorting = (place.sorted_by, _DESCENDING if place.descending else _ASCENDING)
            self._sort()
        self.review(place.reviewing)
        self.filters.buttons[place.shown].setChecked(True)
        self.filters.search.setText(place.search)
        self.selection.set_conditions(place.conditions)
        self._show(place.row, pinned=place.row)

    def _take_list(self, title: str, rows: Ints) -> None:
        listed = np.zeros(len(self._order), dtype=bool)
        listed[rows] = True
        self._sorter.cancel()
        self._order, self._sorting = np.concatenate([rows, np.flatnonzero(~listed)]), _AS_LISTED
        self._sort()
        self.selection.set_list((title, listed))

    def _record(self, review: Review) -> None:
        if self._sheet and self._sheet.table is review.table:
            self._analysis.desk.keep(review, self._own)

    def _follow_desk(self) -> None:
        if self._sheet and (review := self._analysis.desk.review_in(self._sheet.table)):
            self._sheet.review = review
            self.view.viewport().update()
            self._follow_review()

    def _follow_review(self) -> None:
        sheet, model = self._sheet, self.view.predictions
        if sheet is None or model is None:
            self.reviewing.follow(None)
            return
        place = [column.kind for column in sheet.columns].index("decision")
        self.view.setColumnHidden(place, self.reviewing.isHidden() and not sheet.review.verdicts)
        self.reviewing.follow(
            ReviewQueue(
                sheet.predictions,
                self._analysis.outcome,
                sheet.review,
                model.listed,
                self.list_title,
            )
        )

    def _choose_source(self) -> None:
        analysis, place = self._analysis, self.filters.source.currentData()
        self._show_sources()
        if place is None:
            analysis.show_file(False)
        elif place != CLOSE:
            analysis.predict(analysis.desk.files[place])
        elif self._sheet:
            self._ask_to_close(self._sheet.review)

    def _ask_to_close(self, review: Review) -> None:
        close = partial(self._analysis.close_file, review.table)
        if not review.everything:
            close()
            return
        lost = counted(len(review.everything), "decision")
        buttons = QMessageBox.StandardButton.Ok | QMessageBox.StandardButton.Cancel
        text = f"Close {review.table.name}, and lose your {lost}?"
        box = message_box(self, "Close this file", text, buttons)
        box.button(QMessageBox.StandardButton.Ok).clicked.connect(close)
        box.open()

    def _show_sources(self) -> None:
        if (results := self._analysis.results) and self._sheet:
            shown = self._sheet.table if results.shows_file or not results.run else None
            self.filters.show_sources(self._analysis.desk.files, results.run is not None, shown)

    def _edit_condition(self) -> None:
        button = self.filters.by_column
        # The table's own first column is often an identifier, which nobody filters by.
        first = next((column.name for column in self._analysis.features), "")
        name = self.selection.editor.column.currentText() or first
        self.selection.edit(button.mapToGlobal(button.rect().bottomLeft()), name)

    def _offer_menu(self, position: int, at: QPoint) -> None:
        """Open the context menu of a column's title."""
        if (sheet := self._sheet) is None:
            return
        column, menu = sheet.columns[position], QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        name = sheet.source_of(column) or ""
        menu.addAction("Filter…").triggered.connect(lambda: self.selection.edit(at, name))
        if column.kind == "intervals":
            labels = sheet.classes(column)[:_MOST_CLASSES_OFFERED]
            for focus, label in ((None, "the predicted classes"), *enumerate(labels)):
                action = menu.addAction(f"Probability of {label}".replace("&", "&&"))
                action.triggered.connect(partial(self._focus_on, focus))
        menu.popup(at)

    def _focus_on(self, focus: int | None) -> None:
        self._focus = focus
        chosen = self._load(self._predictions, self.view.row)
        self._show(chosen, pinned=chosen)
        self.refresh()

    def _load(self, predictions: Predictions | None, chosen: int | None) -> int | None:
        """Show other predictions, and give the row to select."""
        analysis, earlier = self._analysis, self._sheet
        self._predictions, self._sheet, self._noted = predictions, None, None
        self._sorter.cancel()
        if predictions is None or analysis.results is None:
            self.view.show_sheet(None, analysis.shown_settings)
            self.selection.look_in(None)
            return None
        run = analysis.results.run
        ids = tuple(c.name for c in run.dataset.columns if c.role == "id") if run else ()
        self._own = run is not None and run.dataset.table is predictions.table
        if not self._own:
            ids = tuple(found_names(ids, predictions.table.names))
            ids = ids or identifiers(predictions)
        review = analysis.desk.review_of(predictions.table, self._own, ids)
        targets = tuple(forecast.target for forecast in predictions.forecasts)
        if not (same_question := earlier and earlier.targets == targets):
            self._focus = usual_focus(targets)
        sheet = Sheet(predictions, review, self._focus)
        predictor = analysis.results.predictor
        own = run.dataset if run and self._own else sheet.table
        self.selection.look_in(Selector(own, (*predictor.features, *predictor.targets)))
        # A list's order goes by no column, so it outlasts the coming of one, such as the notes.
        listed = same_question and self._sorting == _AS_LISTED
        same_rows = (
            earlier and earlier.table is sheet.table and (listed or earlier.layout == sheet.layout)
        )
        if not same_rows:
            self.filters.start_over()
            self._searcher.cancel()
            self._order, self._found = np.arange(len(sheet.table)), None
            self._sorting = (0, _ASCENDING)
        self._sheet = sheet
        self.view.show_sheet(sheet, analysis.shown_settings)
        self.filters.show_sheet(sheet)
        self._show_sources()
        self._sort()
        if same_rows and same_question and chosen is not None:
            return chosen
        return telling_row(predictions, analysis.outcome)

    def _follow_costs(self, sheet: Sheet) -> None:
        outcome = self._analysis.outcome
        doubts = sheet.predictions.doubt_under(outcome.settings) if outcome else sheet.doubts
        if doubts is not sheet.doubts:
            sheet.doubts = doubts
            self.view.viewport().update()
            if sheet.columns[self._sorting[0]].kind == "doubt":
                self._sort()

    def _arrange(self) -> None:
        self._show(self.view.row, pinned=None)

    def _show(self, chosen: int | None, pinned: int | None) -> None:
        """List the rows that pass the filters, and the `pinned` one even if it does not."""
        if self._sheet:
            outcome, rows = self._analysis.outcome, self._order
            found = self._found if self.selection.rows is None else self.selection.rows
            if found is not None and self._found is not None:
                found = found & self._found
            self.filters.show_counts(len(rows), outcome, found)
            self.selection.show_figures(outcome, found)
            passing = self.filters.rows_of(self.filters.chosen, outcome, found)
            if passing is not None:
                if pinned is not None and not passing[pinned]:
                    passing = passing.copy()
                    passing[pinned] = True
                in_source_order = self._sorting == (0, _ASCENDING)
                rows = np.flatnonzero(passing) if in_source_order else rows.compress(passing[rows])
            self.view.empty_text = self._why_empty()
            self.view.show_rows(rows, chosen)
        self.shown.emit()

    def _why_empty(self) -> str:
        if self._found is not None:
            return "No row matches the search."
        if self.selection.chips:
            return "No row passes the filter."
        return self.filters.why_empty()

    def _label_approximation(self, sheet: Sheet, settings: Settings) -> None:
        if not (self._noted and self._noted.differs_only_in_caution(settings)):
            self._noted = settings
            set_or_hide(self.approximation, " ".join(sheet.predictions.rough_answers(settings)))

    def _sort_by(self, position: int) -> None:
        if self._sheet:
            if position == self._sorting[0]:
                descending = self._sorting[1] == _ASCENDING
            else:
                descending = self._sheet.columns[position].kind in ("doubt", "notes", "intervals")
            self._sorting = (position, _DESCENDING if descending else _ASCENDING)
            self._sort(to_top=True)

    def _sort(self, to_top: bool = False) -> None:
        self.view.horizontalHeader().setSortIndicator(*self._sorting)
        settled = self._sorting == _AS_LISTED or (self._sorting == (0, _ASCENDING) and not to_top)
        if (sheet := self._sheet) is None or settled:
            return
        column, descending = sheet.columns[self._sorting[0]], self._sorting[1] == _DESCENDING
        settings = self._analysis.shown_settings

        def arrive(order: Ints) -> None:
            self._order = order
            chosen = None if to_top else self.view.row
            self._show(chosen, pinned=chosen)

        self._sorter.start(
            lambda job: sorted_rows(sheet.sort_keys(column, settings, job), descending), arrive
        )

    def _search(self, typed: str) -> None:
        def arrive(found: Bools | None) -> None:
            self._found = found
            self._arrange()

        if (sheet := self._sheet) and (text := typed.strip()):
            self._searcher.start(lambda job: matching_rows(sheet.table, text, job), arrive)
        else:
            self._searcher.cancel()
            arrive(None)

    def _copy(self) -> None:
        sheet, settings = self._sheet, self._analysis.shown_settings
        rows = self.view.selected_rows()

        def arrive(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._analysis.noted.emit(f"Copied {counted(len(rows), 'row')}")

        if sheet and len(rows):
            self._copier.start(lambda job: clipboard_text(sheet, settings, rows, job), arrive)
