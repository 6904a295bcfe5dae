"""The analysis as a project file, and whether it has changed since it was opened or saved."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from credal_engine.core.atomic import FileChanged, FileVersion
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.core.plain import from_plain
from credal_engine.data.dataset import prepare
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.output.storage.project_file import Project, load_project, save_project
from credal_engine.output.storage.stored_tables import DataMoved
from credal_engine.output.storage.suffixes import PROJECT_SUFFIX
from credal_gui.state.analysis import Analysis
from credal_gui.state.document import Document, Step
from credal_gui.state.files import Files
from credal_gui.state.place import Place
from credal_gui.state.results import Results

MOST_CELLS_INSIDE = 2_000_000
"""A larger table is linked, unless the user says otherwise."""


@dataclass(frozen=True)
class _Opened:
    project: Project
    runs: list[Results]
    shown: Results | None
    arrangement: Step
    version: FileVersion
    shelved: dict[tuple[str, ...], dict[str, Any]]
    place: Place | None


class Projects(QObject):
    """The project has no `path` until it has been saved. `remarked` carries lasting notes."""

    changed = Signal()
    data_moved = Signal(object, object)
    remarked = Signal(str)
    saved = Signal(object)
    resumed = Signal(Place)
    file_changed = Signal(object, object, object)
    """It carries a refused save's path, the `FileChanged`, and what was to follow the save."""

    def __init__(
        self, analysis: Analysis, files: Files, graph: Document, place: Callable[[], Place]
    ) -> None:
        super().__init__(analysis)
        self._analysis, self._files, self._graph = analysis, files, graph
        self._place = place
        self._saver = analysis.activity.new_runner()
        self.path: Path | None = None
        self._version = FileVersion()
        self._after_edits: Callable[[], None] | None = None
        self.embeds = True
        self._kept = self.contents()
        files.opened.connect(self._start_afresh)
        analysis.data.settled.connect(self._save_if_waiting)
        analysis.remarked.connect(self.remarked)

    @property
    def saving(self) -> bool:
        return self._saver.busy

    @property
    def can_save(self) -> bool:
        """Say whether there is a project to save. A saved model needs a predicted file for one."""
        return self._analysis.dataset is not None or bool(self._analysis.desk.files)

    @property
    def name(self) -> str:
        """Give the project's file name or, before it is saved, that of its data."""
        dataset, files = self._analysis.dataset, self._analysis.desk.files
        return (self.path or (files[0] if dataset is None else dataset.table)).name

    @property
    def unsaved(self) -> bool:
        analysis = self._analysis
        # To predict with a saved model is no work that could be lost.
        worth = analysis.dataset is not None or analysis.desk.has_decisions or bool(self.path)
        return worth and self.can_save and self.contents() != self._kept

    @property
    def modified(self) -> bool:
        return self._analysis.training or self._analysis.data.busy or self.saving or self.unsaved

    def embed(self, embeds: bool) -> None:
        self.embeds = embeds
        self.changed.emit()

    def open(
        self, path: Path, data_path: Path | None = None, recovered: Callable[[], None] | None = None
    ) -> None:
        """Open a project. With `recovered` to call, open a draft as the work that it copies."""

        def work(job: Job) -> _Opened | DataMoved:
            self._analysis.wait_for_kernels(job)
            version = FileVersion.of(path)
            try:
                project = load_project(path, data_path=data_path, job=job.part(0, 0.8))
            except DataMoved as moved:
                return moved
            return _unpacked(project, path, version, job.part(0.8, 1))

        def arrive(result: _Opened | DataMoved) -> None:
            if isinstance(result, DataMoved):
                self.data_moved.emit(path, result)
                return
            project = result.project
            if recovered is None:
                self._resume(result, path, project.embedded)
                self._version = result.version
                if data_path is None and not project.notes:
                    self._kept = self.contents()
            else:
                own, embeds = project.view["draft_of"]
                self._resume(result, Path(own) if own else None, embeds)
                self._version = FileVersion(str(project.view.get("draft_over", "")))
                recovered()
            self.changed.emit()

        self._files.reader.start(work, arrive)

    def save(
        self, path: Path, then: Callable[[], None] = lambda: None, over: FileVersion | None = None
    ) -> None:
        """Save the project, and call `then` once the file is safely written.

        The project's own file is replaced only in the version that was read, or else that `over`.
        """
        if path.suffix.lower() != PROJECT_SUFFIX:
            self._saver.failed.emit(
                f"{path.name}: the name of a project must end in {PROJECT_SUFFIX}"
            )
            return
        if self._analysis.data.busy:
            self._after_edits = partial(self.save, path, then, over)
            return
        if over is None and self.path and self.path.resolve() == path.resolve():
            over = self._version
        dataset, contents = self._analysis.dataset, self.contents()
        linked = None if self.embeds or dataset is None else dataset.table.name

        write = self.writer(path)

        def work(job: Job) -> tuple[tuple[str, ...], FileVersion] | FileChanged:
            # The file dialog has asked about any other file.
            version = over or FileVersion.of(path)
            try:
                return write(job, version), version
            except FileChanged as changed:
                return changed

        def arrive(result: tuple[tuple[str, ...], FileVersion] | FileChanged) -> None:
            if isinstance(result, FileChanged):
                self.file_changed.emit(path, result, then)
                return
            notes, self._version = result
            self.path, self._kept = path, contents
            how = f"linked to {linked}" if linked else "with the data inside"
            self._analysis.noted.emit(f"Saved {path.name}" + ("" if notes else f", {how}"))
            self.remarked.emit(" ".join(notes))
            self.saved.emit(path)
            self.changed.emit()
            then()

        self._saver.start(work, arrive)

    def _save_if_waiting(self) -> None:
        save, self._after_edits = self._after_edits, None
        if save:
            save()

    def _start_afresh(self) -> None:
        dataset = self._analysis.dataset
        self._saver.cancel()
        self.path = self._after_edits = None
        self._graph.restore(Step())
        self.embeds = dataset is None or len(dataset) * len(dataset.columns) <= MOST_CELLS_INSIDE
        self._kept = self.contents()
        self.remarked.emit("")
        self.changed.emit()

    def _resume(self, opened: _Opened, path: Path | None, embeds: bool) -> None:
        project, analysis = opened.project, self._analysis
        dataset = None if project.view.get("model_only") else project.dataset
        analysis.desk.start_over(
            None if dataset is None else dataset.table, project.files, project.reviews
        )
        analysis.desk.trains = bool(project.view.get("trains_with_decisions"))
        analysis.begin_with_work(dataset, project.settings, project.plan, opened.runs, opened.shown)
        analysis.shelved = opened.shelved
        table = project.dataset.table
        self._files.opened.emit(path or table.source or Path(table.name))
        self._graph.restore(opened.arrangement)
        self.path, self.embeds, self._kept = path, embeds, ()
        waiting = {note for review in project.reviews for note in review.notes}
        self.remarked.emit(" ".join(note for note in project.notes if note not in waiting))
        if opened.place:
            self.resumed.emit(opened.place)

    def writer(self, path: Path, as_draft: bool = False) -> Callable[..., tuple[str, ...]]:
        """Make a task that writes the project as it stands now. A draft holds all its data."""
        analysis, arrangement = self._analysis, self._graph.state
        dataset, history, shown = analysis.dataset, analysis.history, analysis.results
        files, embeds = analysis.desk.files, self.embeds or as_draft
        predicted = shown and shown.file
        seconds = (entry.training_seconds for entry in history.entries)
        view = {
            "positions": dict(arrangement.positions),
            "tuned": arrangement.tuned,
            "seconds": [each if math.isfinite(each) else None for each in seconds],
            "automatic": [k for k, entry in enumerate(history.entries) if entry.automatic],
            "file": files.index(predicted) if predicted in files else None,
            "shows_file": bool(shown and shown.shows_file),
            "trains_with_decisions": analysis.desk.trains,
            "shelved": [
                [targets, {name: CATALOG[name].to_json(value) for name, value in given.items()}]
                for targets, given in analysis.shelved.items()
            ],
            "place": asdict(self._place()),
            "model_only": dataset is None,
            "draft_of": [self.path and str(self.path.resolve()), self.embeds] if as_draft else None,
            "draft_over": self._version.digest if as_draft else None,
        }
        model = shown.predictor if shown and not shown.run else None
        parts = (analysis.settings, analysis.plan, history.runs, analysis.current_run, view, model)
        reviews = analysis.desk.snapshot(None if dataset is None else dataset.table)

        def write(job: Job, over: FileVersion | None = None) -> tuple[str, ...]:
            data = prepare(files[0], []) if dataset is None else dataset
            project = Project(data, *parts, files=files, reviews=reviews())
            return save_project(project, path, embed_data=embeds, job=job, over=over)

        return write

    def contents(self) -> tuple[object, ...]:
        """Give a value that stays equal for as long as nothing in the project changes."""
        analysis = self._analysis
        return (
            analysis.dataset,
            analysis.settings.given,
            analysis.plan,
            [
                (r.predictor.models, r.settings.given, r.name, r.pinned)
                for r in analysis.history.runs
            ],
            analysis.desk.version,
            self._graph.state,
            self.embeds,
        )


def _unpacked(project: Project, path: Path, version: FileVersion, job: Job) -> _Opened:
    view: Mapping[str, Any] = project.view
    try:
        places = {name: (float(x), float(y)) for name, (x, y) in view.get("positions", {}).items()}
        seconds = [float(each or math.inf) for each in view.get("seconds", ())]
        automatic = set(view.get("automatic", ()))
        file = None if view.get("file") is None else project.files[view["file"]]
        shelved = {
            tuple(targets): {
                n: CATALOG[n].checked(CATALOG[n].from_json(v)) for n, v in given.items()
            }
            for targets, given in view.get("shelved", ())
        }
        place = from_plain(Place, view["place"]) if "place" in view else None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(f"{path}: the project's layout is damaged") from None
    if len(seconds) != len(project.runs):
        seconds = [math.inf] * len(project.runs)
    # Changed data drops runs, and then the others' places say nothing.
    automatic = automatic if len(view.get("seconds", ())) == len(project.runs) else set()
    runs = [
        Results(run.predictor, run, seconds[k], automatic=k in automatic)
        for k, run in enumerate(project.runs)
    ]
    shown = Results(project.model) if project.model else None
    if project.current is not None:
        shown = runs[project.current]
    shown = shown and shown.with_file_if_able(file, bool(view.get("shows_file")), job)
    arrangement = Step({}, places, bool(view.get("tuned")))
    return _Opened(project, runs, shown, arrangement, version, shelved, place)
