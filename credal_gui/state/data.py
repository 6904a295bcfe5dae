"""The open table, and the user's edits of its columns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.columns.column import SET_ASIDE, ColumnEdit
from credal_engine.data.dataset import Dataset
from credal_engine.data.io.reading import read_table
from credal_engine.data.shaping import with_more_steps, with_other_steps
from credal_engine.data.step_files import Rereading
from credal_engine.data.steps import Append, columns_read
from credal_engine.data.table import ReadOptions, Table, TableStep
from credal_engine.output.storage.stored_tables import fingerprint
from credal_gui.tasks import Activity

_Edit = Callable[[Dataset, Job], Dataset]
_READING = ("kind", "missing_markers", "merge_case")


class DataEditor(QObject):
    """Edits run on a worker, in order. `settled` follows, and says whether they were made."""

    settled = Signal(bool)
    remarked = Signal(str)

    def __init__(self, activity: Activity, parent: QObject) -> None:
        super().__init__(parent)
        self.dataset: Dataset | None = None
        self._pending: list[_Edit] = []
        self._runner = activity.new_runner()
        self._runner.busy_changed.connect(self._settle_if_abandoned)

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def replace(self, dataset: Dataset | None) -> None:
        self._pending = []
        self._runner.cancel()
        self.dataset = dataset

    def choose_target(self, name: str) -> None:
        self._edit(lambda dataset, _: _taken_back(dataset, name).with_targets([name]))

    def tick_target(self, name: str, ticked: bool) -> None:
        """Add a target to the others, or take it away."""
        self._edit(lambda dataset, _: _with_tick(dataset, name, ticked))

    def edit_column(self, name: str, edit: ColumnEdit) -> None:
        def apply(dataset: Dataset, job: Job) -> Dataset:
            leaves = edit.role in SET_ASIDE and name in dataset.targets
            new = (_with_tick(dataset, name, False) if leaves else dataset).edited(name, edit)
            last, steps = dataset.edits.get(name, ColumnEdit()), new.table.steps
            reread = any(getattr(last, part) != getattr(edit, part) for part in _READING)
            is_read = any(name in columns_read(step) for step in steps)
            return with_other_steps(new, steps, job) if reread and is_read else new

        self._edit(apply)

    def add_steps(self, steps: Sequence[TableStep]) -> None:
        self._edit(lambda dataset, job: with_more_steps(dataset, steps, job))

    def take_steps(self, earlier: Dataset, made: Dataset) -> None:
        """Take what was `made` of an `earlier` dataset, or its steps if edits came in between."""
        steps = made.table.steps
        self._edit(lambda now, job: made if now is earlier else with_other_steps(now, steps, job))

    def remove_steps(self, steps: Sequence[TableStep]) -> None:
        def apply(dataset: Dataset, job: Job) -> Dataset:
            kept = [step for step in dataset.table.steps if step not in steps]
            return with_other_steps(dataset, kept, job)

        self._edit(apply)

    def append(self, table: Table) -> None:
        """Append a table in hand. Reloading follows its file only if that has the same cells."""

        def apply(dataset: Dataset, job: Job) -> Dataset:
            more = table.as_given
            if more.before is None and not _is_as_on_disk(more, job.silent()):
                more = replace(more, source=None)
            return with_more_steps(dataset, [Append(more)], job)

        self._edit(apply)

    def order_classes(self, order: Sequence[str] | None) -> None:
        self._edit(lambda dataset, _: dataset.with_class_order(order))

    def take_as_independent(self, wanted: bool) -> None:
        self._edit(lambda dataset, _: dataset.with_independent_rows(wanted))

    def read_again(self, options: ReadOptions) -> None:
        if self.dataset is not None and self.dataset.table.source:
            self._edit(lambda dataset, job: self._read_again(dataset, options, job))

    def reload(self) -> None:
        """Read the file again. If it still holds the same cells, nothing is outdated."""

        def apply(dataset: Dataset, job: Job) -> Dataset:
            new = self._read_again(dataset, dataset.table.options, job)
            return dataset if same_cells(dataset.table, new.table) else new

        self._edit(apply)

    def _read_again(self, earlier: Dataset, options: ReadOptions, job: Job) -> Dataset:
        """Read the file anew, and the files of its steps."""
        name, path, again = earlier.table.name, earlier.table.source, Rereading()
        if path is None:
            raise InputError(f"{name} has moved or is gone, so it cannot be read again")
        table = read_table(path, options, job.part(0, 0.7))
        steps = again.steps(earlier.table, table, job.silent())
        if again.remark:
            self.remarked.emit(again.remark)
        return with_other_steps(earlier, steps, job.part(0.7, 1), table)

    def _edit(self, edit: _Edit) -> None:
        if (start := self.dataset) is None:
            return
        self._pending = edits = [*self._pending, edit]

        def work(job: Job) -> Dataset:
            job.report(0, "Examining the columns")
            dataset = start
            for each in edits:
                dataset = each(dataset, job)
            _ = dataset.notes  # They read the groups, dates and weights, which can be slow.
            return dataset

        self._runner.start(work, self._arrive)

    def _arrive(self, dataset: Dataset) -> None:
        self.replace(dataset)
        self.settled.emit(True)

    def _settle_if_abandoned(self, busy: bool) -> None:
        if not busy and self._pending:
            self._pending = []
            self.settled.emit(False)


def same_cells(first: Table, second: Table) -> bool:
    return len(first) == len(second) and fingerprint(first) == fingerprint(second)


def _is_as_on_disk(table: Table, job: Job) -> bool:
    with suppress(InputError):
        return bool(
            table.source and same_cells(table, read_table(table.source, table.options, job))
        )
    return False


def _with_tick(dataset: Dataset, name: str, ticked: bool) -> Dataset:
    """Add or remove a target. The targets stay in the table's order, whatever that of the ticks."""
    chosen = {*dataset.targets, name} if ticked else set(dataset.targets) - {name}
    targets = [each for each in dataset.table.names if each in chosen]
    return _taken_back(dataset, name).with_targets(targets)


def _taken_back(dataset: Dataset, name: str) -> Dataset:
    """Undo any setting aside of a column, so that it can be a target."""
    edit = dataset.edits.get(name, ColumnEdit())
    return dataset.edited(name, replace(edit, role=None)) if edit.role in SET_ASIDE else dataset
