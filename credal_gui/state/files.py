"""Files in and out of the analysis."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from credal_engine.analysis.explaining.label_next import LabelQueue
from credal_engine.analysis.findings.finding import Finding
from credal_engine.analysis.findings.training import run_findings
from credal_engine.core.job import Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import GUESS, ReadOptions, Table
from credal_engine.models.settings.values import Settings
from credal_engine.output.export import Extract, write_extract
from credal_engine.output.report.page import write_report
from credal_engine.output.storage.model_file import load_model, save_model
from credal_engine.output.storage.suffixes import MODEL_SUFFIX
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.training.plan import Plan
from credal_gui.state.analysis import Analysis
from credal_gui.state.opening import ReadFailure, or_failure, read_dataset, same_cells
from credal_gui.state.results import Results


class Files(QObject):
    """The analysis changes only once a file has been read, so a failure loses nothing."""

    opened = Signal(object)
    read_failed = Signal(object)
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
        """A table or, by its suffix, a saved model."""

        def arrive(result: Dataset | Predictor | ReadFailure) -> None:
            if isinstance(result, ReadFailure):
                self.read_failed.emit(result)
                return
            if isinstance(result, Dataset):
                self._analysis.begin_with_dataset(result)
            else:
                self._analysis.begin_with_model(result)
            self.opened.emit(path)

        if path.suffix.lower() == MODEL_SUFFIX:
            self.reader.start(lambda _: load_model(path), arrive)
        else:
            read = partial(read_dataset, path, options, targets)
            retry = partial(self.open, path, targets)
            self.reader.start(or_failure(read, path, options, retry), arrive)

    def predict(self, path: Path, options: ReadOptions = GUESS) -> None:
        if (results := self._analysis.results) is None:
            return

        def work(job: Job) -> Results:
            expected = results.predictor.column_names
            table = read_table(path, options, job.part(0, 0.5), expected=expected)
            self._analysis.wait_for_kernels(job)
            return results.with_file(table, job.part(0.5, 1))

        def arrive(result: Results | ReadFailure) -> None:
            present = self._analysis.results
            if isinstance(result, ReadFailure):
                self.read_failed.emit(result)
            elif present and present.predictor.models is results.predictor.models:
                if result.predicted:
                    self._analysis.desk.add_file(result.predicted.table)
                self._analysis.adopt(result)
            else:
                self.predict(path, options)  # The model has been trained again meanwhile.

        self.reader.start(or_failure(work, path, options, partial(self.predict, path)), arrive)

    def reload(self) -> None:
        """The data and the predicted files, as they are on disk."""
        analysis, results = self._analysis, self._analysis.results
        files = [(each, each.source) for each in analysis.desk.files if each.source]
        expected = results.predictor.column_names if results else ()

        def work(job: Job) -> list[tuple[Table, Table]]:
            pairs = (
                (old, read_table(path, old.options, job.step(k, len(files)), expected=expected))
                for k, (old, path) in enumerate(files)
                if path.is_file()
            )
            return [(old, new) for old, new in pairs if not same_cells(old, new)]

        def arrive(changed: list[tuple[Table, Table]]) -> None:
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
        """The predictions shown, under the settings that made them."""
        if predictions := self._analysis.predictions:
            settings = self._analysis.shown_settings
            write = partial(write_extract, predictions, settings, path, extract or Extract())
            waiting = extract.review.notes if extract and extract.review else ()
            self._write(lambda job: (*write(job), *waiting), f"Exported {path.name}")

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
        """What `write` makes of the predictions shown or, before there are any, of the form."""
        analysis, results = self._analysis, self._analysis.results
        if results and (run := results.run):
            new = results.predicted.table if results.predicted and results.shows_file else None
            return write(run.dataset, run.settings, run.plan, new)
        assert analysis.dataset is not None
        return write(analysis.dataset, analysis.settings, analysis.plan, None)

    def save_model(self, path: Path) -> None:
        if path.suffix.lower() != MODEL_SUFFIX:
            self._writer.failed.emit(f"{path.name}: the name of a model must end in {MODEL_SUFFIX}")
        elif results := self._analysis.results:
            self._write(lambda _: save_model(results.predictor, path), f"Saved {path.name}")

    def _write(self, write: Callable[[Job], object], message: str) -> None:
        def arrive(notes: object) -> None:
            self._analysis.noted.emit(message)
            if isinstance(notes, tuple) and notes:
                self._analysis.remarked.emit(f"{message}. {' '.join(notes)}")
            self.written.emit()

        self._writer.start(lambda job: write(job.part(0, 1, "Writing")), arrive)
