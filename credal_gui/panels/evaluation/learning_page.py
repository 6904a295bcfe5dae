"""The learning curve, made on request."""

from typing import Any

import numpy as np

from credal_engine.analysis.evaluation.curves import LearningCurve, learning_curve
from credal_gui.panels.evaluation.page import CHART_PAUSE_MILLISECONDS, Page, measure_lines
from credal_gui.plots.line_chart import Axis, LineChart
from credal_gui.widgets.layout import card

_OFFER = (
    "Would more data help? Train again on smaller parts of the data, and test on the same rows."
)
_READING = "Lines that still move at the right mean that more data would help."


class LearningPage(Page):
    def __init__(self) -> None:
        chart = LineChart("Learning curve", dotted=True)
        super().__init__(card(chart), CHART_PAUSE_MILLISECONDS)
        self.chart = chart
        self._curve: LearningCurve | None = None
        self.training = self.add_work(self._stopped, lasting=True)

    def forget(self) -> None:
        super().forget()
        self.training.drop()
        self._curve = None

    def refresh(self) -> None:
        shown, curve = self.shown, self._curve
        if curve:
            key = (curve, shown.settings, shown.target)
            self.work.ask(key, lambda job: curve.measures(shown.settings, job), self._draw)
        elif not shown.repeats:
            self.say(shown.absence)
        elif shown.run is None or shown.run.predictions is not shown.repeats[0]:
            self.say("A learning curve needs the training data's predictions, not another file's.")
        elif self.training.key is None:
            self.say(_OFFER, "Draw the learning curve")

    def act(self) -> None:
        if self._curve:
            self.work.drop()
            self.refresh()
        elif run := self.shown.run:
            self.training.drop()
            self.say("Training on parts of the data…")
            self.training.ask(run, lambda job: learning_curve(run, job), self._trained)

    def _trained(self, curve: LearningCurve) -> None:
        self._curve = curve
        self.refresh_soon()

    def _draw(self, measures: list[dict[str, Any]]) -> None:
        assert self._curve is not None
        sizes, joint = self._curve.sizes, self.shown.is_joint
        places = np.log(np.array(sizes) / sizes[0]) / np.log(sizes[-1] / sizes[0])
        axis = Axis(
            "training rows (each step doubles them)",
            places,
            [f"{size:,} training rows" for size in sizes],
            [(place, f"{size:,}") for place, size in zip(places, sizes, strict=True)],
        )
        names = ("determinacy", "single_accuracy", "accuracy")
        if joint:
            names = ("abstention_rate", "error_on_decided", "hamming_loss")
        self.chart.show_lines(axis, measure_lines(measures, names, self.shown.target))
        self.reveal(_READING, "From the first repeat." if len(self.shown.repeats) > 1 else "")
