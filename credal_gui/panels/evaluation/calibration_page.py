"""One class's predicted probability against how often that class came true."""

import numpy as np
from PySide6.QtWidgets import QWidget

from credal_engine.analysis.evaluation.calibration import Calibration, Group, calibration_of
from credal_engine.data.text import count_text, counted, quoted
from credal_engine.predicting.joint_decision import relevant_class
from credal_gui.panels.evaluation.figure_table import FigureTable
from credal_gui.panels.evaluation.page import Page
from credal_gui.plots.line_chart import Axis, Line, LineChart
from credal_gui.widgets.controls import ElidedComboBox
from credal_gui.widgets.grid import Cell, Heading
from credal_gui.widgets.layout import card, hbox, vbox
from credal_gui.widgets.text import paragraph, plain_label

_SIDE_WIDTH = 360
_ROWS = Heading("rows", "Tested rows that were given about this probability, by weight if any.")
_PREDICTED = Heading("predicted", "The mean probability that the model gave these rows.")
_OBSERVED = Heading("observed", "The share of these rows that really are of the class.")
_INTERVAL = Heading("interval", "Their mean lower and upper probability, at the present caution.")


class CalibrationPage(Page):
    def __init__(self) -> None:
        body = QWidget()
        super().__init__(body)
        self.choice = ElidedComboBox("Class", "The class whose probabilities are checked.", 180)
        self.verdict = paragraph("heading")
        self.chart = LineChart("Calibration", dotted=True, diagonal=True)
        self.table = FigureTable("Predicted and observed")
        side = card(self.table)
        side.setFixedWidth(_SIDE_WIDTH)
        line = hbox(plain_label("Class"), self.choice, (self.verdict, 1), spacing=12)
        vbox(line, (hbox(card(self.chart), side), 1), on=body, margins=0)
        self.choice.activated.connect(self.refresh_soon)

    def refresh(self) -> None:
        shown = self.shown
        if shown.absence:
            self.say(shown.absence)
            return
        forecast = shown.repeats[0].forecasts[shown.targets.index(shown.target or shown.targets[0])]
        if not forecast.scored.any():
            self.work.drop()
            self.say(f"No tested row has a label in {quoted(forecast.target.name)}.")
            return
        if self.choice.offer(forecast.classes) and len(forecast.classes) == 2:
            self.choice.setCurrentIndex(relevant_class(forecast.target))
        key = (forecast, self.choice.currentIndex(), shown.settings)
        self.work.ask(key, lambda job: calibration_of(*key, job), self._draw)

    def _draw(self, calibration: Calibration) -> None:
        shown, groups, ranged = self.shown, calibration.groups, calibration.has_intervals
        target = f"{quoted(shown.target or shown.targets[0])}: " if len(shown.targets) > 1 else ""
        self.verdict.setText(target + calibration.verdict)
        predicted, observed, lower, upper = np.array(
            [(each.predicted, each.observed, each.lower, each.upper) for each in groups]
        ).T
        said = [f"{each.predicted:.0%}" + f" ({_interval(each)})" * ranged for each in groups]
        name, bounds = (
            ("predicted, with its interval", (lower, upper)) if ranged else ("predicted", None)
        )
        self.chart.show_lines(
            Axis("predicted probability", predicted, [counted(g.rows, "row") for g in groups]),
            [
                Line(name, _PREDICTED.help, predicted, said, bounds),
                Line("observed", _OBSERVED.help, observed, [f"{each:.0%}" for each in observed]),
            ],
        )
        cells = [_cells(each, each in calibration.misses) for each in groups]
        self.table.show_cells(
            [Heading(f"{number + 1}") for number in range(len(groups))],
            [_ROWS, _PREDICTED, _OBSERVED, *[_INTERVAL] * ranged],
            lambda row, column: cells[row][column],
        )
        self.reveal(
            "Where the probabilities hold, the two lines meet.",
            "For another target, use the list above." if shown.is_joint else "",
            calibration.note,
            "From the first repeat." if len(shown.repeats) > 1 else shown.source,
        )


def _interval(group: Group) -> str:
    return f"{100 * group.lower:.0f}–{group.upper:.0%}"


def _cells(group: Group, is_off: bool) -> list[Cell]:
    observed = f"{group.observed:.0%}"
    return [
        Cell(count_text(group.rows)),
        Cell(f"{group.predicted:.0%}"),
        Cell(observed, "Further off than chance explains.", "danger") if is_off else Cell(observed),
        Cell(_interval(group)),
    ]
