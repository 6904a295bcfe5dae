"""The analysis as a project file, and whether it has changed since it was opened or saved."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import QObject, Signal

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.storage.project_file import DataMoved, Project, load_project, save_project
from credal_engine.storage.suffixes import PROJECT_SUFFIX
from credal_gui.state.analysis import Analysis
from credal_gui.state.files import Files
from credal_gui.state.results import Results

MOST_CELLS_INSIDE = 2_000_000
"""A larger table is linked, unless the user says otherwise."""


@dataclass(frozen=True)
class Arrangement:
    """Where the user put the graph's nodes, and whether the graph was learned on all rows."""

    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    tuned: bool = False


class Arranged(Protocol):
    def arrangement(self) -> Arrangement: ...

    def arrange(self, arrangement: Arrangement) -> None: ...


class Projects(QObject):
    """`path` is None until the analysis has been saved. `remarked` carries lasting notes."""

    changed = Signal()
    data_moved = Signal(object, object)
    remarked = Signal(str)
    saved = Signal(object)

    def __init__(self, analysis: Analysis, files: Files, page: Arranged) -> None:
        super().__init__(analysis)
        self._analysis, self._files, self._page = analysis, files, page
        self._saver = analysis.activity.new_runner()
        self.path: Path | None = None
        self.embeds = True
        self._kept = self._contents()
        files.opened.connect(self._start_afresh)

    @property
    def saving(self) -> bool:
        return self._saver.busy

    @property
    def modified(self) -> bool:
        analysis = self._analysis
        return analysis.dataset is not None and (
            analysis.training or self.saving or self._contents() != self._kept
        )

    def embed(self, embeds: bool) -> None:
        self.embeds = embeds
        self.changed.emit()

    def open(self, path: Path, data_path: Path | None = None) -> None:
        def work(job: Job) -> tuple[Project, list[Results], Arrangement] | DataMoved:
            self._analysis.wait_for_kernels(job)
            try:
                project = load_project(path, data_path=data_path, job=job)
            except DataMoved as moved:
                return moved
            return project, *_unpacked(project, path)

        def arrive(result: tuple[Project, list[Results], Arrangement] | DataMoved) -> None:
            if isinstance(result, DataMoved):
                self.data_moved.emit(path, result)
            else:
                self._resume(path, *result, as_saved=data_path is None and not result[0].notes)

        self._files.reader.start(work, arrive)

    def save(self, path: Path, then: Callable[[], None] = lambda: None) -> None:
        """`then` is called only once the file is safely written."""
        if path.suffix.lower() != PROJECT_SUFFIX:
            self._saver.failed.emit(
                f"{path.name}: the name of a project must end in {PROJECT_SUFFIX}"
            )
            return
        project, contents, embeds = self._project(), self._contents(), self.embeds

        def arrive(notes: tuple[str, ...]) -> None:
            self.path, self._kept = path, contents
            how = "with the data inside" if embeds else f"linked to {project.dataset.table.name}"
            self._analysis.noted.emit(f"Saved {path.name}" + ("" if notes else f", {how}"))
            self.remarked.emit(" ".join(notes))
            self.saved.emit(path)
            self.changed.emit()
            then()

        self._saver.start(
            lambda job: save_project(project, path, embed_data=embeds, job=job), arrive
        )

    def _start_afresh(self) -> None:
        dataset = self._analysis.dataset
        self._saver.cancel()
        self.path = None
        self.embeds = dataset is None or len(dataset) * len(dataset.columns) <= MOST_CELLS_INSIDE
        self._kept = self._contents()
        self.remarked.emit("")
        self.changed.emit()

    def _resume(
        self,
        path: Path,
        project: Project,
        runs: list[Results],
        arrangement: Arrangement,
        as_saved: bool,
    ) -> None:
        shown = Results(project.model) if project.model else None
        if project.current is not None:
            shown = runs[project.current]
        self._analysis.begin_with_work(project.dataset, project.settings, project.plan, runs, shown)
        self._page.arrange(arrangement)
        self._files.opened.emit(path)
        self.path, self.embeds = path, project.embedded
        self._kept = self._contents() if as_saved else ()
        self.remarked.emit(" ".join(project.notes))
        self.changed.emit()

    def _project(self) -> Project:
        analysis, arrangement = self._analysis, self._page.arrangement()
        assert analysis.dataset is not None
        history, shown = analysis.history, analysis.results
        view = {
            "positions": dict(arrangement.positions),
            "tuned": arrangement.tuned,
            "seconds": [_finite(entry.training_seconds) for entry in history.entries],
        }
        return Project(
            analysis.dataset,
            analysis.settings,
            analysis.plan,
            history.runs,
            analysis.current_run,
            view,
            shown.predictor if shown and not shown.run else None,
        )

    def _contents(self) -> tuple[object, ...]:
        """Equal for as long as nothing that a project holds has changed."""
        analysis = self._analysis
        return (
            analysis.dataset,
            analysis.settings.given,
            analysis.plan,
            [(run.predictor.joint, run.settings.given) for run in analysis.history.runs],
            self._page.arrangement(),
            self.embeds,
        )


def _finite(seconds: float) -> float | None:
    return seconds if math.isfinite(seconds) else None


def _unpacked(project: Project, path: Path) -> tuple[list[Results], Arrangement]:
    view: Mapping[str, Any] = project.view
    try:
        places = {name: (float(x), float(y)) for name, (x, y) in view.get("positions", {}).items()}
        seconds = [float(each or math.inf) for each in view.get("seconds", ())]
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{path}: the project's layout is damaged") from None
    if len(seconds) != len(project.runs):
        seconds = [math.inf] * len(project.runs)
    runs = [Results(run.predictor, run, s) for run, s in zip(project.runs, seconds, strict=True)]
    return runs, Arrangement(places, bool(view.get("tuned")))
