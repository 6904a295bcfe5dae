"""A limit on the undecided rows in hand, kept as the rows, the model and the costs change."""

from PySide6.QtCore import QObject, Signal

from credal_engine.models.settings.values import Settings
from credal_engine.predicting.goals.budget import budget_note, within_review_budget
from credal_engine.predicting.predictions import Predictions
from credal_gui.state.analysis import Analysis


class RowBudget(QObject):
    """A budget moves the caution value as a hand would, and that value is what a project keeps."""

    changed = Signal()

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._analysis = analysis
        self.rows: int | None = None
        self._source: object = None
        self._fitted: tuple[Predictions, Settings] | None = None
        self._waiting = self._applying = False
        self._runner = analysis.activity.new_runner()
        self._runner.busy_changed.connect(self._end_if_abandoned)
        analysis.changed.connect(self._follow)

    @property
    def note(self) -> str:
        if self.rows is None:
            return ""
        if self._waiting or self._fitted is None:
            return f"At most {self.rows:,} of the rows will be left undecided."
        return budget_note(self._fitted[1], self.rows, self._fitted[0].swayed_rows)

    def start(self, rows: int) -> None:
        self.end()
        self._analysis.change(tune="none")
        self.rows, self._source = rows, self._analysis.history
        self._follow()
        self.changed.emit()

    def end(self) -> None:
        if self.rows is not None:
            self.rows, self._fitted, self._waiting = None, None, False
            self._runner.cancel()
            self.changed.emit()

    def _follow(self) -> None:
        analysis, rows = self._analysis, self.rows
        if rows is None or self._applying:
            return
        predictions, settings = analysis.predictions, analysis.shown_settings
        # Each file that is opened has a history of its own.
        if analysis.settings.is_tuned or analysis.history is not self._source:
            self.end()
        elif predictions is not None and not self._is_fitted(predictions, settings):
            self._fitted, self._waiting = (predictions, settings), True
            self._runner.start(
                lambda job: within_review_budget(predictions, settings, rows, job.silent()),
                self._apply,
            )
            self.changed.emit()

    def _is_fitted(self, predictions: Predictions, settings: Settings) -> bool:
        if self._fitted is None or self._fitted[0] is not predictions:
            return False
        return settings.redo_from(self._fitted[1]) is None

    def _apply(self, fitted: Settings) -> None:
        analysis = self._analysis
        names = ["undecided", *([fitted.caution.name] if fitted.caution else [])]
        self._waiting, self._applying = False, True
        analysis.change(**{name: fitted[name] for name in names})
        self._applying = False
        if analysis.predictions is not None:
            self._fitted = (analysis.predictions, analysis.shown_settings)
        self.changed.emit()

    def _end_if_abandoned(self, busy: bool) -> None:
        if self._waiting and not busy:
            self.end()
