"""A class with too few rows to learn or to test."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from credal_engine.analysis.findings.finding import MOST_ROWS_NAMED, Finding
from credal_engine.core.arrays import MISSING
from credal_engine.data.dataset import Dataset
from credal_engine.data.text import counted, listed, quoted

FEWEST_ROWS = 10
"""One for each of the usual folds."""


def find(dataset: Dataset, target: str) -> Iterator[Finding]:
    counts = dataset.class_counts(target)
    labels, is_small = dataset.labels(target), np.array([*counts.values()]) < FEWEST_ROWS
    if (weights := dataset.weights) is not None:
        known = labels != MISSING
        is_small &= np.bincount(labels[known], weights[known], len(counts)) < FEWEST_ROWS
    if not (small := list(compress(counts, is_small))):
        return
    small.sort(key=counts.__getitem__)
    if len(small) == 1:
        which = f"the class {quoted(small[0])} has only {counted(counts[small[0]], 'row')}"
    else:
        which = f"{len(small):,} classes have under {FEWEST_ROWS} rows each ({listed(small)})"
    rows = np.flatnonzero(is_small[labels] & (labels != MISSING))
    yield Finding(
        "small-class",
        "warning",
        f"In {quoted(target)}, {which}: too few to learn or to test well, so add rows or "
        "merge classes.",
        (target,),
        tuple(rows[:MOST_ROWS_NAMED].tolist()),
    )
