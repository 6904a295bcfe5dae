"""The findings and notes on what is shown, kept up to date without holding anything up."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.findings.better_model import Trial
from credal_engine.analysis.findings.finding import Finding, Remedy, notes_beside, worst_first
from credal_engine.analysis.findings.opening import dataset_findings
from credal_engine.analysis.findings.predicting import file_findings
from credal_engine.analysis.findings.shortfall import with_offer_to_append
from credal_engine.analysis.findings.training import copied_rows, run_findings, training_warnings
from credal_engine.analysis.findings.trial_process import verdict_in_spare_time
from credal_engine.core.job import Job
from credal_engine.data.dataset import Dataset
from credal_engine.models.settings.values import Settings
from credal_gui.state.analysis import Analysis
from credal_gui.state.results import Results
from credal_gui.tasks import TaskRunner

_SETTLING_MILLISECONDS = 250
_DISMISS = Remedy("Dismiss for good…", ())
_Checked = tuple[tuple[Finding, ...], list[str]]


class Findings(QObject):
    """The checks are no part of the window's activity, so nothing waits for their findings.

    `file_reread` asks for the predicted file to be read again: its path, and the options.
    """

    changed = Signal()
    file_reread = Signal(object, object)
    dismissal_wanted = Signal()

    def __init__(self, analysis: Analysis, tries_better_model: bool) -> None:
        super().__init__(analysis)
        self._analysis, self._tries_better_model = analysis, tries_better_model
        self.notes: Sequence[str] = ()
        self._found: tuple[Finding, ...] = ()
        self._remarks: dict[str, str] = {}
        self.offer: Finding | None = None
        self._subject: tuple[object, ...] = ()
        self._settings: tuple[Settings, ...] = ()
        self._tried: object = None
        self._checker, self.trial = TaskRunner(self), TaskRunner(self)
        self._checker.failed.connect(analysis.activity.failed)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._settling.timeout.connect(self._check)
        analysis.changed.connect(self._follow)
        analysis.desk.changed.connect(self.changed)
        analysis.desk.waiting_changed.connect(self.changed)

    @property
    def busy(self) -> bool:
        return self._checker.busy or self._settling.isActive()

    @property
    def listed(self) -> tuple[Finding, ...]:
        offers = [self.offer] if self.offer and not self._shows_file else []
        remarks = (Finding("project", "serious", text) for text in self._remarks.values() if text)
        notes = self._analysis.desk.waiting_notes
        waiting = (Finding("project", "serious", text, remedy=_DISMISS) for text in notes)
        return worst_first([*remarks, *waiting, *self._found, *offers])

    def remark(self, text: str, kind: str = "") -> None:
        """List a remark on opening or saving a project, until the next of its kind."""
        self._remarks[kind] = text
        self.changed.emit()

    def can_apply(self, remedy: Remedy) -> bool:
        """Say whether a remedy can be applied, as one that trains cannot be to a saved model."""
        changes = remedy.settings.items()
        return not any(self._analysis.refusal(name, value) for name, value in changes)

    def apply(self, remedy: Remedy) -> None:
        """Apply a remedy and, if there are results that it outdates, train again."""
        analysis = self._analysis
        dataset, results = analysis.dataset, analysis.results
        if remedy is _DISMISS:
            self.dismissal_wanted.emit()
            return
        if remedy.reading and results and results.predicted and self._shows_file:
            table = results.predicted.table
            self.file_reread.emit(table.source, replace(table.options, **remedy.reading))
            return
        if dataset is not None:
            if remedy.reading:
                analysis.data.read_again(replace(dataset.table.options, **remedy.reading))
            if remedy.steps:
                analysis.data.add_steps(remedy.steps)
            for name, edit in remedy.column_edits(dataset).items():
                analysis.data.edit_column(name, edit)
        if remedy.settings:
            analysis.change(**remedy.settings)
        if results and (analysis.stale or analysis.data.busy):
            analysis.train()

    def forget(self) -> None:
        """Drop what was found of the last file, since another has been opened."""
        self._found, self.notes = (), ()
        self.remark("")

    def stop(self) -> None:
        self._settling.stop()
        self._checker.cancel()
        self.trial.cancel()

    @property
    def _shows_file(self) -> bool:
        results = self._analysis.results
        return results is not None and results.shows_file

    def _follow(self) -> None:
        analysis = self._analysis
        subject = (analysis.dataset, analysis.predictions)
        settings = (analysis.settings, analysis.shown_settings)
        if subject != self._subject:
            self._subject, self._settings = subject, settings
            self._check()
        elif any(new is not old for new, old in zip(settings, self._settings, strict=True)):
            # A drag of the slider is checked once, when it rests.
            self._settings = settings
            self._settling.start()
        self._try_better_model()

    def _check(self) -> None:
        self._settling.stop()
        analysis = self._analysis
        work = partial(_checked, analysis.dataset, analysis.settings, analysis.results)
        self._checker.start(work, self._arrive)

    def _arrive(self, checked: _Checked) -> None:
        self._found, self.notes = checked
        self.changed.emit()

    def _try_better_model(self) -> None:
        """Try a better model, once for each training of the default family on these columns."""
        results = self._analysis.results
        run = results.run if results and self._analysis.predictor else None
        tried = run and (run.predictor.models, run.settings["loss"], run.settings["prevalence"])
        if tried == self._tried:
            return
        self._tried, self.offer = tried, None
        self.trial.cancel()
        if run and self._tries_better_model and run.settings.family is Settings().family:
            self.trial.start(partial(_offer, run), self._take_offer)

    def _take_offer(self, offer: Finding | None) -> None:
        self.offer = offer
        self.changed.emit()


def _offer(run: Run, job: Job) -> Finding | None:
    trial = Trial.of(run)
    return verdict_in_spare_time(trial, job) if trial else None


def _checked(
    dataset: Dataset | None, settings: Settings, results: Results | None, job: Job
) -> _Checked:
    """Check the predicted file if one is shown, or else the run, or else the table alone."""
    found: list[Finding] = []
    notes = [] if dataset is None else list(dataset.notes)
    if results and results.predicted and results.shows_file:
        found += file_findings(results.predicted, results.settings)
        found += training_warnings(results.predictor)
        if dataset is not None:
            found = [with_offer_to_append(each, results.predicted.table) for each in found]
        if results.run and results.predicted.rows.has_label.any():
            found += copied_rows(results.run.dataset, results.predicted.table)
    elif results and results.run and results.learned_from(dataset):
        found += run_findings(results.run, job)
        notes = list(results.run.dataset.notes)  # They tell of the decisions that it trained on.
    elif dataset is not None:
        found += dataset_findings(dataset, settings, job)
    if results and (shown := results.shown):
        in_view = shown.rough_answers(results.settings)
        others = [note for note in shown.warnings(results.settings) if note not in in_view]
        notes = [*others, *results.notes, *notes]
    return tuple(found), notes_beside(found, notes)
