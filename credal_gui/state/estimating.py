"""Asking trained models again, after a change that needs no training."""

from collections.abc import Callable

from credal_engine.settings.values import Settings
from credal_gui.state.results import Results
from credal_gui.tasks import TaskRunner


class Estimator:
    def __init__(self, runner: TaskRunner, arrive: Callable[[Results], None]) -> None:
        self.runner, self._arrive = runner, arrive
        self._settings = Settings()

    def follow(self, results: Results, settings: Settings) -> None:
        """Work in progress goes on if only the decision has changed since it began."""
        if self.runner.busy and settings.redo_from(self._settings) in (None, "decide"):
            return
        self._settings = settings
        self.runner.start(
            lambda job: results.with_settings(settings, job.part(0, 1, "Estimating")), self._arrive
        )
