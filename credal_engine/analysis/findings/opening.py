"""The checks of a table before any training. They load neither Numba nor scikit-learn."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from credal_engine.analysis.findings import doubtful_reading, leak, small_class
from credal_engine.analysis.findings.finding import Finding, worst_first
from credal_engine.analysis.findings.labelled import Labelled
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.dataset import Dataset
from credal_engine.models.settings.values import Settings

_remembered: WeakKeyDictionary[Dataset, tuple[Finding, ...]] = WeakKeyDictionary()


def dataset_findings(
    dataset: Dataset, settings: Settings | None = None, job: Job = UNWATCHED
) -> tuple[Finding, ...]:
    """Worst first. They hold whatever the `settings`."""
    if (found := _remembered.get(dataset)) is None:
        found = _remembered[dataset] = worst_first(_check(dataset, job))
    return found


def _check(dataset: Dataset, job: Job) -> Iterator[Finding]:
    yield from doubtful_reading.in_dataset(dataset)
    if not dataset.targets or any(map(dataset.target_problem, dataset.targets)):
        return
    for target in dataset.targets:
        job.check()
        yield from leak.find(Labelled.of(dataset, target))
        yield from small_class.find(dataset, target)
