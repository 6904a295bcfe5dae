"""Expected against real accuracy from file to file, and a saved model on the same rows."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from credal_engine.analysis.evaluation.comparison import Comparison
from credal_engine.analysis.evaluation.over_time import Period, periods_of, periods_of_files
from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.scoring import compare_with
from credal_engine.data.table import Table
from credal_engine.output.storage.model_file import load_model
from credal_engine.predicting.measures.names import ALL_MEASURES, INTERVAL, INTERVALS_HELP
from credal_engine.predicting.predictor import Predictor
from credal_gui.panels.evaluation.comparison_table import ComparisonTable
from credal_gui.panels.evaluation.figure_table import FigureTable, measure_heading
from credal_gui.panels.evaluation.page import Page, measure_lines
from credal_gui.plots.line_chart import Axis, LineChart
from credal_gui.widgets.controls import push_button
from credal_gui.widgets.file_dialog import MODELS, ask_to_open
from credal_gui.widgets.grid import Cell, Heading
from credal_gui.widgets.layout import card, side_by_side
from credal_gui.widgets.text import plain_label

_NOTHING = "Predict later files and add their outcomes, to see whether the model still holds."
_COLUMNS = (
    measure_heading("rows"),
    Heading("expected", ALL_MEASURES["expected_accuracy"].help),
    Heading("real", ALL_MEASURES["accuracy"].help),
    Heading(INTERVAL, INTERVALS_HELP),
)


class OverTimePage(Page):
    def __init__(self) -> None:
        self.chart, self.table = (
            LineChart("Accuracy over time", dotted=True),
            FigureTable("Periods"),
        )
        self._chart_card, self.versus = card(self.chart), ComparisonTable("Comparison")
        super().__init__(side_by_side(self._chart_card, card(self.table), 600, 500))
        self._files: Sequence[Table] = ()
        self._models: Sequence[Run | Predictor] = ()
        self._other: tuple[Path, Predictor] | None = None
        self._method = plain_label(role="muted", wrap=True)
        self._versus_card = card(self.versus, self._method)
        self.column.insertWidget(1, self._versus_card, 1)
        self._versus_card.hide()
        self.comparing = self.add_work(self._refuse)
        tip = "Have a saved model predict the file that is shown, and compare the two."
        self.against = push_button("Compare with a saved model…", self._ask_for_model, tip)
        self.footer.addWidget(self.against)

    def show_files(self, files: Sequence[Table], models: Sequence[Run | Predictor]) -> None:
        """Take the predicted files, and the models that may score them, the present one first."""
        self._files, self._models = files, models
        self.refresh_soon()

    def refresh(self) -> None:
        shown, files, models = self.shown, self._files, self._models
        is_file = bool(shown.repeats and shown.repeats[0].screening)
        self.against.setEnabled(is_file and not shown.absence)
        self._compare()
        # The slider hardly moves a best guess, and need not have every file predicted again.
        key = (files, shown.repeats, shown.settings["loss"], len(models))
        if files and models:
            self.work.ask(key, partial(periods_of_files, files, models), self._draw)
        elif shown.repeats:
            self.work.ask(key, lambda _: periods_of(shown.repeats[0], shown.settings), self._draw)
        else:
            self.say(shown.absence)

    def _draw(self, found: tuple[str, list[Period]]) -> None:
        column, periods = found
        if not (periods and (column or self._files)):
            self.say(_NOTHING)
            return
        names, figures = [each.name for each in periods], [*map(asdict, periods)]
        places = np.arange(len(periods), dtype=float)
        real, expected = measure_lines(figures, ("accuracy", "expected_accuracy"), None)
        low, high = np.array([each.interval or [np.nan] * 2 for each in periods]).T
        self._chart_card.setVisible(len(periods) > 1)
        if len(periods) > 1:
            axis = Axis(column or "file", places, names, [*zip(places, names, strict=True)])
            self.chart.show_lines(
                axis, [replace(real, label="real accuracy", bounds=(low, high)), expected]
            )
        ends = [" to ".join(f"{end:.1%}" for end in each.interval) for each in periods]
        texts = [f"{each.rows:,}" for each in periods], expected.texts, real.texts, ends
        self.table.show_cells([*map(Heading, names)], _COLUMNS, lambda row, k: Cell(texts[k][row]))
        self.reveal("Each row was predicted by the latest model that had not been trained on it.")

    def _ask_for_model(self) -> None:
        source = self.shown.repeats[0].table.source
        folder = source.parent if source else Path()
        ask_to_open(self, "Compare with a saved model", [MODELS], folder, self._open)

    def _open(self, path: Path) -> None:
        def arrive(model: Predictor) -> None:
            self._other = path, model
            self._compare()

        self._other = None
        self.comparing.drop()
        self.comparing.ask(path, lambda _: load_model(path), arrive)

    def _compare(self) -> None:
        if self._other and self.against.isEnabled():
            (path, other), shown = self._other, self.shown
            work = partial(compare_with, shown.repeats[0], shown.settings, other)
            self.comparing.ask(
                (other, shown.repeats, shown.settings), work, partial(self._set_against, path.name)
            )
        else:
            self._versus_card.hide()

    def _set_against(self, name: str, comparison: Comparison) -> None:
        marks = self.versus.show_comparison([name, "This model"], comparison)
        self._say_below(f"{marks} {self.shown.repeats[0].table.name}: {comparison.method}", True)

    def _refuse(self, message: str) -> None:
        self._other = None
        self._say_below(message, False)

    def _say_below(self, text: str, with_table: bool) -> None:
        self._method.setText(text)
        self.versus.setVisible(with_table)
        self._versus_card.show()
