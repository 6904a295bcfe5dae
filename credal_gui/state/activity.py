"""All the work in progress, seen as one thing that can be watched and cancelled."""

from PySide6.QtCore import QObject, Signal

from credal_gui.tasks import TaskRunner


class Activity(QObject):
    changed = Signal()
    progressed = Signal(float, str)
    failed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._runners: list[TaskRunner] = []

    def new_runner(self) -> TaskRunner:
        """A lane for one kind of work: its tasks supersede each other, and no others."""
        runner = TaskRunner(self)
        runner.busy_changed.connect(self.changed)
        runner.progressed.connect(self.progressed)
        runner.failed.connect(self.failed)
        self._runners.append(runner)
        return runner

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self._runners)

    def cancel(self) -> None:
        for runner in self._runners:
            runner.cancel()
