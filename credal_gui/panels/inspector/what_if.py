"""Changing a row's values, or typing a new case, and seeing the answer follow."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from credal_engine.analysis.explaining.cases import alike, gaps_of
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.observing import Observation, rank_observations
from credal_engine.predicting.forecast import Forecast
from credal_gui.panels.inspector.case_table import CaseTable, chance_text
from credal_gui.panels.inspector.section import Bands, SectionColumn, Subject
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.controls import tool_button
from credal_gui.widgets.layout import hbox, holder, side_by_side, vbox
from credal_gui.widgets.text import ElidedLabel, paragraph, set_or_hide, tooltip

_REST_MILLISECONDS = 120
_NAMED = 3


class WhatIfPage(QWidget):
    """This page edits a copy of a row. The edits outlast retraining, and never reach the table."""

    caution_dragged = Signal(float)

    def __init__(self, bands: Bands) -> None:
        super().__init__()
        self._subject: Subject | None = None
        self._edited: Forecast | None = None
        self._pair: tuple[int, int] | None = None
        self._is_new = False
        self.table, self.sections = CaseTable(), SectionColumn(bands)
        self._cases = self.table.cases
        self._cases.edited.connect(self._follow_edit)
        self._cases.refused.connect(self._refuse)
        self.sections.pair_picked.connect(self._pick_pair)
        self.sections.caution_dragged.connect(self.caution_dragged)
        self.mark = ElidedLabel("warning")
        self.hint = ElidedLabel("muted", "Click a value to change it.")
        self.new = tool_button(
            "New case", self._start_new, "Blank every value, to type a case of your own."
        )
        self.reset = tool_button("Reset", self._reset, "Go back to the row's own values.")
        self.problem, self.advice = paragraph("error"), paragraph()
        self.problem.hide()
        self._runner = TaskRunner(self)
        self._runner.failed.connect(self._refuse)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._rest.timeout.connect(self._rank)
        self._lay_out()

    def _lay_out(self) -> None:
        line = hbox((self.mark, 1), (self.hint, 1), self.new, self.reset)
        labels = (self.problem, self.advice)
        top = holder(vbox(line, (self.table, 1), *labels, margins=(12, 2, 6, 0), spacing=2))
        vbox(side_by_side(top, self.sections, 205, 325, down=True), on=self, margins=0)

    def present(self, subject: Subject) -> None:
        old, new = self._subject.explanation if self._subject else None, subject.explanation
        self._subject = subject
        if old is None or (old.forecast, old.row) != (new.forecast, new.row):
            original = new.forecast.rows.take(np.array([new.row]))
            same = old is not None and old.row == new.row and alike(self._cases.original, original)
            self._is_new &= same
            self._pair = None
            self._cases.start(original, self._cases.edits if same else {})
            self._follow_edit()
        else:
            self._show_case()

    def forget(self) -> None:
        self._subject = self._edited = None
        self._stop_ranking()
        self.sections.forget()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop_ranking()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_case()

    def _start_new(self) -> None:
        self._is_new = True
        self._cases.blank(range(self._cases.rowCount()))

    def _reset(self) -> None:
        self._is_new = False
        self._cases.start(self._cases.original, {})
        self._follow_edit()

    def _refuse(self, message: str) -> None:
        set_or_hide(self.problem, message)

    def _pick_pair(self, first: int, second: int) -> None:
        self._pair = first, second
        self._show_case()

    def _follow_edit(self) -> None:
        if self._subject is None:
            return
        row, self._edited = self._subject.explanation, None
        if self._cases.edits or self._is_new:
            case = replace(self._cases.case, doubtful={}) if self._is_new else self._cases.case
            self._edited = row.forecast.about(row.row, case, row.settings)
        self.problem.hide()
        self._cases.show_observations(())
        self._show_case()

    def _show_case(self) -> None:
        if self._subject is None:
            return
        row, pair, title = self._subject.explanation, self._subject.pair, ""
        coupled = row.forecast.is_coupled(row.settings)
        if self._edited is not None:
            title = "New case" if self._is_new else f"Edited row {row.row + 1:,}"
            row = Explanation(self._edited, 0, row.settings)
            if set(pair or ()) != set(row.top_pair or ()):
                pair = row.top_pair
        caveat = "this target decided alone" if coupled else "not in the table"
        self.mark.setText(f"{'New' if self._is_new else 'Edited'} case, {caveat}")
        self.mark.setVisible(bool(title))
        self.hint.setVisible(not title)
        self.reset.setEnabled(bool(title))
        self.sections.present(Subject(row, self._pair or pair, title))
        self._advise(row, coupled)

    def _advise(self, row: Explanation, coupled: bool) -> None:
        self._stop_ranking()
        has_gaps = bool(gaps_of(self._cases.case))
        self.advice.setVisible(has_gaps)
        # A fixed height keeps the curve still while its α line is dragged.
        self.advice.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        if coupled:
            self._advised([], "Missing values are not ranked while targets are decided together.")
        elif row.in_set.sum() == 1:
            self._advised([], "One class is left, even without the missing values.")
        elif has_gaps:
            self.advice.setText("Ranking the missing values…")
            self._rest.start()

    def _stop_ranking(self) -> None:
        self._rest.stop()
        self._runner.cancel()

    def _rank(self) -> None:
        if self._subject and self.isVisible():
            row, case = self._subject.explanation, self._cases.case
            self._runner.start(
                lambda job: rank_observations(row.forecast, row.row, case, row.settings, job),
                lambda found: self._advised(found, self._advice_text(found)),
            )

    def _advised(self, observations: list[Observation], text: str) -> None:
        self._cases.show_observations(observations)
        self.advice.setText(text)
        self.advice.setToolTip(tooltip(text))

    def _advice_text(self, observations: list[Observation]) -> str:
        best = [each for each in observations if each.chance][:_NAMED]
        if not best:
            if all(each.chance is None for each in observations):
                return "No row of this table has these values, so they cannot be ranked."
            return "No single missing value is likely to settle it."
        variables = self._cases.original.variables
        named = ", ".join(f"{variables[e.feature].name} {chance_text(e.chance)}" for e in best)
        sources = {"the network" if e.source == "network" else e.source for e in best}
        return f"Likeliest to settle it, going by {' and '.join(sorted(sources))}: {named}."
