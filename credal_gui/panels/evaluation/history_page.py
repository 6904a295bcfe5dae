"""The history of runs, and the ticked ones compared on the same folds."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox

from credal_engine.analysis.evaluation.comparison import (
    CONFIDENCE,
    Comparison,
    compare,
    on_plan,
    plan_name,
    require_same_task,
    same_plan,
)
from credal_engine.analysis.evaluation.validation import Run
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.predicting.measures.names import measure_text
from credal_engine.predicting.training.plan import Plan
from credal_gui.panels.evaluation.figure_table import Cell, FigureTable, Heading, measure_heading
from credal_gui.panels.evaluation.page import Page
from credal_gui.panels.evaluation.run_list import RunList
from credal_gui.panels.evaluation.work import Work
from credal_gui.widgets.card import card
from credal_gui.widgets.text import plain_label, tooltip

_INTERVAL = Heading(
    f"    {CONFIDENCE:.0%} interval",
    "Where the true difference plausibly lies. If this includes 0, it may be chance.",
)
_MARKS = {"higher": (" ▲", "accent"), "lower": (" ▼", "accent")}
_COST_MARKS = {"higher": (" dearer", "danger"), "lower": (" cheaper", "success")}


class HistoryPage(Page):
    def __init__(self) -> None:
        table = FigureTable("Comparison")
        super().__init__(card(table))
        self.table = table
        self._runs: Sequence[Run] = ()
        self._current: int | None = None
        self._plan = Plan()
        self._again: list[tuple[Run, Run]] = []
        """Runs, each with its twin that was tested on the current plan."""
        self.list = RunList()
        self._list_card = card(self.list)
        self.baseline = QComboBox()
        self.baseline.setToolTip(tooltip("The run that the others are compared with."))
        self.baseline.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._baseline_label = plain_label("Compare with")
        self.retesting = Work()
        for widget in (self.retesting, self._baseline_label, self.baseline):
            self.footer.addWidget(widget)
        self.column.insertWidget(0, self._list_card)
        self.list.ticks_changed.connect(self.refresh_soon)
        self.baseline.activated.connect(self.refresh_soon)
        self.retesting.stopped.connect(self._stopped)

    def show_history(self, runs: Sequence[Run], current: int | None) -> None:
        self._runs, self._current = tuple(runs), current
        self._again = [pair for pair in self._again if any(_alike(pair[0], run) for run in runs)]
        if self.isVisible():
            self.list.show_runs(self._runs, current)
        self.refresh_soon()

    def show_plan(self, plan: Plan) -> None:
        if not same_plan(plan, self._plan):
            self._plan, self._again = plan, []
            self.retesting.drop()
            self.refresh_soon()

    def refresh(self) -> None:
        self.list.show_runs(self._runs, self._current)
        self._list_card.setVisible(bool(self._runs))
        rows = self._ordered_rows()
        runs = [self._runs[row] for row in rows]
        if self.retesting.runner.busy:
            return
        if objection := self._objection(runs):
            self.work.drop()
            self.say(*objection)
            return
        twins = runs if _tested_alike(runs) else [self._twin(run) or run for run in runs]

        # The costs on screen price every run, if they are about the same targets.
        current = None if self._current is None else self._runs[self._current]
        same_task = current and current.predictor.variables == runs[0].predictor.variables
        shown = current.settings if current and same_task else None

        def work(job: Job) -> Comparison:
            pairs = zip(twins, runs, strict=True)
            alike = [twin.with_settings(run.settings, job) for twin, run in pairs]
            return compare(alike, job, shown)

        self.work.ask((rows, runs, twins, shown), work, partial(self._draw, rows, twins[0].plan))

    def act(self) -> None:
        runs = [self._runs[row] for row in self._ordered_rows()]
        if not (missing := self._untested(runs)):
            super().act()
            return
        plan = self._plan
        self.say("Testing again on the current plan…")
        self.retesting.drop()
        self.retesting.ask(
            missing, lambda job: on_plan(missing, plan, job), partial(self._retested, missing)
        )

    def _retested(self, runs: list[Run], twins: list[Run]) -> None:
        self._again += zip(runs, twins, strict=True)
        self.refresh_soon()

    def _ordered_rows(self) -> list[int]:
        """The ticked runs, the baseline first."""
        ticked, baseline = self.list.ticked, self.baseline.currentData()
        if ticked != [self.baseline.itemData(place) for place in range(self.baseline.count())]:
            self.baseline.clear()
            for row in ticked:
                self.baseline.addItem(f"Run {row + 1}", row)
            self.baseline.setCurrentIndex(max(self.baseline.findData(baseline), 0))
        for widget in (self._baseline_label, self.baseline):
            widget.setVisible(len(ticked) > 1)
        return sorted(ticked, key=lambda row: row != self.baseline.currentData())

    def _objection(self, runs: Sequence[Run]) -> tuple[str, str] | None:
        if not self._runs:
            return "Each training is kept here, to compare with others or to return to.", ""
        if not runs:
            return "Tick the runs to compare.", ""
        try:
            require_same_task(runs)
        except InputError as error:
            return f"Untick some runs: {error}.", ""
        if self._untested(runs):
            return (
                "These runs were tested under different plans, so their figures cannot be paired.",
                f"Test them on the current plan ({plan_name(self._plan)})".replace("&", "&&"),
            )
        return None

    def _untested(self, runs: Sequence[Run]) -> list[Run]:
        return [] if _tested_alike(runs) else [run for run in runs if not self._twin(run)]

    def _twin(self, run: Run) -> Run | None:
        if same_plan(run.plan, self._plan):
            return run
        return next((twin for original, twin in self._again if _alike(original, run)), None)

    def _draw(self, rows: list[int], plan: Plan, comparison: Comparison) -> None:
        names = list(comparison.values[0])
        headings, cells = [], []
        for place, (row, values) in enumerate(zip(rows, comparison.values, strict=True)):
            headings.append(Heading(f"Run {row + 1}"))
            cells.append([Cell(measure_text(name, values[name])) for name in names])
            if place:
                headings += [Heading(f"    minus run {rows[0] + 1}"), _INTERVAL]
                pairs = [_difference_cells(comparison, place, name) for name in names]
                cells += map(list, zip(*pairs, strict=True))
        columns = [measure_heading(name) for name in names]
        self.table.show_cells(headings, columns, lambda row, column: cells[row][column])
        if len(rows) == 1:
            self.reveal("Train with other settings, and tick both runs to compare them.")
        else:
            marks = "Cost decides." if "cost" in names else "▲ ▼ clearly higher or lower."
            self.reveal(marks, f"On {plan_name(plan)}.", comparison.method)


def _alike(first: Run, second: Run) -> bool:
    return first.predictor.models is second.predictor.models


def _tested_alike(runs: Sequence[Run]) -> bool:
    return all(same_plan(run.plan, runs[0].plan) for run in runs)


def _difference_cells(comparison: Comparison, place: int, name: str) -> tuple[Cell, Cell]:
    if (difference := comparison.differences[place - 1][name]) is None:
        return Cell("–"), Cell("–")
    estimate, interval = difference.texts(name)
    marks = _MARKS
    if "cost" in comparison.values[0]:
        # A run can be right more often and still cost more.
        marks = _COST_MARKS if name == "cost" else {}
    mark, tint = marks.get(difference.verdict, ("", ""))
    return Cell(estimate + mark, difference.verdict, tint), Cell(interval)
