"""Loading the large libraries and compiling the kernels while the start page is up."""

import threading
from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QObject, Signal

from credal_engine.core.job import COMPILING, Job
from credal_gui.tasks import TaskRunner

_LIBRARIES = (
    "credal_engine.analysis.evaluation.validation",
    "credal_engine.predicting.training.warmup",
    "credal_engine.output.export",
    "credal_engine.output.storage.model_file",
    "credal_engine.output.storage.project_file",
    "credal_engine.output.report",
    "credal_engine.data.io.reading",
)
_FOR_TRAINING = ("scipy.optimize", "scipy.special", "joblib")
"""Opening a file does not wait for these modules, which the engine loads on first use."""


class Warmer(QObject):
    """Until `start` is called, everything is loaded and compiled when it is first used."""

    loaded = Signal()
    failed = Signal(str)

    def __init__(self, panels_module: str, parent: QObject) -> None:
        super().__init__(parent)
        self._modules, self._loading = (*_LIBRARIES, panels_module), False
        self._loader, self._compiler = TaskRunner(self), TaskRunner(self)
        self._loader.failed.connect(self._fail)
        self._waiting: Callable[[], None] | None = None
        self._kernels_ready = threading.Event()
        self._kernels_ready.set()

    def start(self) -> None:
        self._loading = True
        self._loader.start(self._load, lambda _: self._after_loading())

    def when_loaded(self, call: Callable[[], None]) -> None:
        """Call once the libraries have loaded, since two threads can each import half of one."""
        if self._loading:
            self._waiting = call
        else:
            call()

    def wait_for_kernels(self, job: Job) -> None:
        """Make a worker wait for the kernels, saying why and staying cancellable."""
        while not self._kernels_ready.wait(0.1):
            job.report(0, COMPILING)

    def _after_loading(self) -> None:
        self.loaded.emit()
        self._loading = False
        self._kernels_ready.clear()
        if self._waiting:
            self._waiting()
        self._compiler.start(self._compile, lambda _: None)

    def _compile(self, job: Job) -> None:
        from credal_engine.predicting.training.warmup import warm_up

        try:
            for name in _FOR_TRAINING:
                import_module(name)
            warm_up(job)
        finally:
            self._kernels_ready.set()

    def _load(self, job: Job) -> None:
        for name in self._modules:
            job.check()
            import_module(name)

    def _fail(self, message: str) -> None:
        self._loading = False
        self.failed.emit(message)
