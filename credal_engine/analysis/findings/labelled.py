"""What the checks of a table look at: a bounded sample of one target's labelled rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import MISSING, Ints
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import Rows

_MOST_ROWS, _MOST_CELLS = 20_000, 4_000_000


@dataclass(frozen=True, eq=False)
class Labelled:
    """`source` has each sampled row's position in the table, in rising order."""

    dataset: Dataset
    target: str
    source: Ints
    rows: Rows
    labels: Ints

    @classmethod
    def of(cls, dataset: Dataset, target: str) -> Labelled:
        labels, columns = dataset.labels(target), len(dataset.features) * len(dataset.targets)
        size = min(_MOST_ROWS, max(_MOST_CELLS // max(columns, 1), 200))
        source = at_most(np.flatnonzero(labels != MISSING), size)
        return cls(dataset, target, source, dataset.rows().take(source), labels[source])

    @property
    def class_count(self) -> int:
        return len(self.dataset.classes(self.target))


def at_most(rows: Ints, size: int) -> Ints:
    """The same random choice each time, in the rows' own order."""
    if len(rows) <= size:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), size, replace=False))]
