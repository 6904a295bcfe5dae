"""Files in and out of the analysis."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from credal_engine.analysis.explaining.label_next import LabelQueue
from credal_engine.analysis.findings.finding import Finding
from credal_engine.analysis.findings.training import run_findings
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.dataset import Dataset, prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.outcomes import MATCHED, read_outcomes
from credal_engine.data.review import DECISION, Review, export_names
from credal_engine.data.shaping import with_outcomes, with_steps
from credal_engine.data.step_files import Rereading
from credal_engine.data.steps import JoinWanted
from credal_engine.data.table import GUESS, ReadOptions, Table, TableStep
from credal_engine.data.text import counted
from credal_engine.models.settings.values import Settings
from credal_engine.output.export import Extract, write_extract
from credal_engine.output.report.page import write_report
from credal_engine.output.storage.model_file import load_model, save_model
from credal_engine.output.storage.suffixes import MODEL_SUFFIX
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.training.plan import Plan
from credal_gui.state.analysis import Analysis
from credal_gui.state.data import same_cells
from credal_gui.state.results import Results

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class ReadFailure:
    """A table that could not be read can be tried again with other options."""

    message: str
    options: ReadOptions
    retry: Callable[[ReadOptions], None]


class Files(QObject):
    """The analysis changes only once a file has been read, so a failure loses nothing."""

    opened = Signal(object)
    read_failed = Signal(object)
    join_wanted = Signal(object)
    written = Signal()

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._analysis = analysis
        self.reader = analysis.activity.new_runner()
        self._writer = analysis.activity.new_runner()

    @property
    def writing(self) -> bool:
        return self._writer.busy

    @property
    def busy(self) -> bool:
        return self.reader.busy or self._writer.busy

    def open(self, path: Path, targets: Sequence[str] = (), options: ReadOptions = GUESS) -> None:
        """Open a table or, by its suffix, a saved model."""

        def read(job: Job) -> Dataset:
            table = read_table(path, options, job.part(0, 0.7))
            return prepare(table, list(targets) or None, job=job.part(0.7, 1))

        def arrive(opened: Dataset | Predictor) -> None:
            self._analysis.begin_with(opened)
            self.opened.emit(path)

        if path.suffix.lower() == MODEL_SUFFIX:
            self.reader.start(lambda _: load_model(path), arrive)
        else:
            self._read(
                path, read, arrive, ReadFailure("", options, partial(self.open, path, targets))
            )

    def predict(
        self, path: Path, options: ReadOptions = GUESS, joins: Sequence[TableStep] = ()
    ) -> None:
        if (results := self._analysis.results) is None:
            return

        def work(job: Job) -> Results:
            expected = results.predictor.column_names
            table = read_table(path, options, job.part(0, 0.5), expected=expected)
            self._analysis.wait_for_kernels(job)
            return results.with_file(with_steps(table, joins), job.part(0.5, 1))

        def arrive(result: Results) -> None:
            if result.predicted and result.has_models_of(self._analysis.results):
                self._analysis.desk.add_file(result.predicted.table)
                self._analysis.adopt(result)
            else:
                self.predict(path, options, joins)  # The model has been trained again meanwhile.

        self._read(path, work, arrive, ReadFailure("", options, partial(self.predict, path)))

    def load_decisions(self, own: Review, path: Path) -> None:
        """Take what someone has filled in, in an export of the table of the user's `own` review."""
        if (predictions := self._analysis.predictions) is None:
            return
        classes = {each.target.name: each.classes for each in predictions.forecasts}

        def work(job: Job) -> Review:
            table = read_table(path, job=job, expected=export_names(DECISION, list(classes)))
            theirs = Review.from_export(table, list(classes), own.ids)
            if not theirs.verdicts:
                raise InputError(f"{path.name}: no row has a decision or a note")
            spelled = {
                row: replace(
                    each, classes={n: theirs.class_of(row, n, classes[n]) for n in each.classes}
                )
                for row, each in theirs.verdicts.items()
            }
            if not (placed := replace(theirs, verdicts=spelled).moved_to(own.table)).verdicts:
                raise InputError(
                    f"{path.name}: none of its decided rows is certainly in {own.table.name}; "
                    "show the table that it was exported from, and load it again"
                )
            return placed

        def arrive(theirs: Review) -> None:
            if self._analysis.desk.take_in(theirs):
                rows = counted(len(theirs.verdicts), "row")
                self._analysis.noted.emit(f"Loaded the decisions on {rows} from {path.name}")
            else:
                self.reader.failed.emit("The rows have changed; load the decisions again.")

        self.reader.start(work, arrive)

    def add_outcomes(self, path: Path) -> None:
        """Give the predicted file that is shown its true classes."""
        if (results := self._analysis.results) is None or (table := results.file) is None:
            return

        def work(job: Job) -> Table:
            targets = [each.name for each in results.predictor.targets]
            outcomes = read_outcomes(path, None, table, targets, job.part(0, 0.3))
            return with_outcomes(table, outcomes, targets, job.part(0.3, 1))

        def arrive(labelled: Table) -> None:
            self._analysis.predict(labelled)
            self._analysis.noted.emit(next(n for n in labelled.notes[::-1] if MATCHED in n))

        self.reader.start(work, arrive)

    def reload(self) -> None:
        """Read the data and the predicted files again, as they are on disk."""
        analysis, results = self._analysis, self._analysis.results
        files, again = analysis.desk.files, Rereading()
        expected = results.predictor.column_names if results else ()

        def work(job: Job) -> list[tuple[Table, Table]]:
            pairs = (
                (old, again.predicted(old, expected, job.step(k, len(files))))
                for k, old in enumerate(files)
            )
            return [(old, new) for old, new in pairs if not same_cells(old.as_given, new)]

        def arrive(changed: list[tuple[Table, Table]]) -> None:
            if again.remark:
                analysis.remarked.emit(again.remark)
            for _, new in changed:
                analysis.desk.add_file(new)
            now = analysis.results
            shown = dict(changed).get(now.predicted.table) if now and now.predicted else None
            if now and shown is not None:
                # One after the other, or a training would predict the old reading again.
                analysis.predict(shown, now.shows_file, then=analysis.reload)
            else:
                analysis.reload()

        self.reader.start(work, arrive)

    def export(self, path: Path, extract: Extract | None = None) -> None:
        """Export the predictions shown, under the settings that made them."""
        if predictions := self._analysis.predictions:
            settings = self._analysis.shown_settings
            write = partial(write_extract, predictions, settings, path, extract or Extract())
            self._write(write, f"Exported {path.name}")

    def export_queue(self, queue: LabelQueue, path: Path) -> None:
        self._write(partial(queue.export, path), f"Exported {path.name}")

    def report(
        self, path: Path, positions: Mapping[str, tuple[float, float]], offer: Finding | None
    ) -> None:
        if (results := self._analysis.results) and (run := results.run):

            def write(job: Job) -> None:
                findings = (*run_findings(run, job), *([offer] if offer else []))
                write_report(run, path, job, positions=positions, findings=findings)

            self._write(write, f"Wrote {path.name}")

    def recipe(self, write: Callable[[Dataset, Settings, Plan, Table | None], str]) -> str:
        """Have `write` describe the predictions shown or, before there are any, the form."""
        analysis, results = self._analysis, self._analysis.results
        if results and (run := results.run):
            new = results.file if results.shows_file else None
            return write(run.dataset, run.settings, run.plan, new)
        assert analysis.dataset is not None
        return write(analysis.dataset, analysis.settings, analysis.plan, None)

    def save_model(self, path: Path) -> None:
        if path.suffix.lower() != MODEL_SUFFIX:
            self._writer.failed.emit(f"{path.name}: the name of a model must end in {MODEL_SUFFIX}")
        elif results := self._analysis.results:
            write = partial(save_model, results.run or results.predictor, path)
            self._write(write, f"Saved {path.name}")

    def _read(
        self,
        path: Path,
        work: Callable[[Job], _Result],
        done: Callable[[_Result], None],
        failure: ReadFailure,
    ) -> None:
        """Run work that reads a table. Where other options might help, an error offers them."""

        def attempt(job: Job) -> Callable[[], None]:
            try:
                return partial(done, work(job))
            except JoinWanted as wanted:
                return partial(self.join_wanted.emit, wanted)
            except InputError as error:
                if not path.is_file() or path.stat().st_size == 0:
                    raise
                return partial(self.read_failed.emit, replace(failure, message=str(error)))

        self.reader.start(attempt, lambda finish: finish())

    def _write(self, write: Callable[[Job], object], message: str) -> None:
        def arrive(notes: object) -> None:
            self._analysis.noted.emit(message)
            if isinstance(notes, tuple) and notes:
                self._analysis.remarked.emit(f"{message}. {' '.join(notes)}")
            self.written.emit()

        self._writer.start(lambda job: write(job.part(0, 1, "Writing")), arrive)
