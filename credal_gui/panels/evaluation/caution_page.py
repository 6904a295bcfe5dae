"""The measures as curves over the caution value, and their values at the slider."""

from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from credal_engine.analysis.evaluation.curves import (
    CURVE_MEASURES,
    JOINT_CURVE_MEASURES,
    Curves,
    caution_curves,
)
from credal_engine.models.options.scale import caution_text, place_of, ticks_of, value_at
from credal_engine.predicting.measures.intervals import reported_measures
from credal_engine.predicting.measures.names import (
    ALL_MEASURES,
    INTERVAL,
    INTERVALS_HELP,
    interval_text,
    measure_text,
)
from credal_gui.panels.evaluation.figure_table import FigureTable, measure_heading
from credal_gui.panels.evaluation.page import Page, Shown, measure_lines
from credal_gui.plots.line_chart import Axis, LineChart
from credal_gui.widgets.grid import Cell, Heading
from credal_gui.widgets.layout import card, hbox, holder, vbox
from credal_gui.widgets.notices import ResultArea

_SIDE_WIDTH, _LEAST_CHART_HEIGHT = 400, 110
_NO_CAUTION = (
    "These settings have no caution value, so there are no curves. "
    "The line at the bottom of the window says how to get one."
)
_TUNED = "The curves give all folds one caution value; the table uses each fold's own choice."


class CautionPage(Page):
    caution_dragged = Signal(float)

    def __init__(self) -> None:
        body = QWidget()
        super().__init__(body)
        self._curves: Curves | None = None
        self._measures: dict[str, Any] = {}
        self._drawn: tuple[Curves, str | None] | None = None
        self.chart = LineChart("Caution curves", draggable=True)
        self.trade_off = LineChart("Error against abstention")
        self.table = FigureTable("Measures")
        self.cost = LineChart("Cost curve", draggable=True, amounts=True)
        # Two charts may stand above each other, and must still fit a small screen.
        for chart in (self.cost, self.chart, self.trade_off):
            chart.setMinimumHeight(_LEAST_CHART_HEIGHT)
        self.curves = ResultArea(card(self.cost, self.chart))
        self.sweep = self.add_work(lambda message: self.curves.say(message, "Draw the curves"))
        self._trade_off_card = card(self.trade_off)
        side = holder(vbox((card(self.table), 1), (self._trade_off_card, 1), margins=0))
        side.setFixedWidth(_SIDE_WIDTH)
        hbox((self.curves, 1), side, on=body, margins=0)
        self.chart.dragged.connect(self._dragged)
        self.cost.dragged.connect(self._dragged)
        self.curves.acted.connect(self._sweep_again)

    def follow(self, shown: Shown) -> None:
        super().follow(shown)
        self._mark()

    def forget(self) -> None:
        super().forget()
        self._curves, self._measures = None, {}

    def refresh(self) -> None:
        if self.shown.absence:
            self.say(self.shown.absence)
            return
        repeats, settings = self.shown.repeats, self.shown.settings
        self.work.ask(
            (repeats, settings),
            lambda job: reported_measures(repeats, settings, job, by_class=False),
            self._measured,
        )
        if (caution := settings.caution) and caution.slider:
            fixed = settings.replace(tune="none", **{caution.name: caution.slider.high})
            if (repeats, fixed) != self.sweep.key:
                self._curves = None
                self.curves.say("Drawing the curves…")
            self.sweep.ask(
                (repeats, fixed), lambda job: caution_curves(repeats, settings, job), self._swept
            )
        else:
            self._curves = None
            self.sweep.drop()
            self.curves.say(_NO_CAUTION)
        self._draw()

    def _measured(self, measures: dict[str, Any]) -> None:
        self._measures = measures
        self._draw()

    def _swept(self, curves: Curves | None) -> None:
        self._curves = curves
        self._draw()

    def _stopped(self, message: str) -> None:
        self._measures = {}
        super()._stopped(message)

    def _sweep_again(self) -> None:
        self.sweep.drop()
        self.refresh()

    def _draw(self) -> None:
        if not self._measures:
            return
        shown, curves = self.shown, self._curves
        own = self._measures["targets"][shown.target] if shown.target else self._measures
        names = [name for name in own if name in ALL_MEASURES]
        self.table.show_cells(
            [measure_heading(name) for name in names],
            [
                Heading("now", "With the slider and the settings as they are now."),
                Heading(INTERVAL, INTERVALS_HELP),
            ],
            lambda row, column: Cell(
                interval_text(names[row], own)
                if column
                else measure_text(names[row], own[names[row]])
            ),
        )
        self._trade_off_card.setVisible(curves is not None and shown.is_joint)
        if curves:
            if self._drawn != (curves, shown.target):
                self._drawn = (curves, shown.target)
                self._draw_curves(curves)
            if shown.is_joint:
                self.trade_off.show_marker(self._measures["abstention_rate"], "now")
            self._mark()
            self.curves.reveal()
        tuned = curves is not None and shown.settings.is_tuned
        notes = (curves.note if curves else "", shown.source)
        self.reveal(*notes, _TUNED if tuned else "")

    def _draw_curves(self, curves: Curves) -> None:
        slider, shown = curves.caution.slider, self.shown
        assert slider is not None
        values = [caution_text(slider, value) for value in curves.values]
        places = np.array([place_of(slider, value) for value in curves.values])
        title = f"{curves.caution.label} · more cautious →"
        axis = Axis(title, places, values, ticks_of(slider))
        names = JOINT_CURVE_MEASURES if shown.is_joint else CURVE_MEASURES
        self.chart.show_lines(axis, measure_lines(curves.measures, names, shown.target))
        self.cost.setVisible(shown.settings.has_costs)
        if shown.settings.has_costs:
            self.cost.show_lines(axis, measure_lines(curves.measures, ["cost"], shown.target))
        if shown.is_joint:
            rates = curves.series("abstention_rate")
            points = [f"{v}: {r:.1%} abstentions" for v, r in zip(values, rates, strict=True)]
            self.trade_off.show_lines(
                Axis("abstentions", rates, points),
                measure_lines(curves.measures, ["error_on_decided"], None),
            )

    def _mark(self) -> None:
        if self._curves and (slider := self._curves.caution.slider):
            value = self.shown.settings[self._curves.caution.name]
            for chart in filter(lambda each: each.lines, (self.chart, self.cost)):
                chart.show_marker(place_of(slider, value), f"{slider.symbol} {value:.3g}")

    def _dragged(self, place: float) -> None:
        if self._curves and (slider := self._curves.caution.slider):
            self.caution_dragged.emit(value_at(slider, place))
