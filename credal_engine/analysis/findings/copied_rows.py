"""A test file that copies training rows, more often than those coincide with each other."""

from collections.abc import Iterator

import numpy as np

from credal_engine.analysis.findings.finding import MOST_ROWS_NAMED, Finding
from credal_engine.data.dataset import Dataset
from credal_engine.data.encoding import encode_rows
from credal_engine.data.table import Table
from credal_engine.data.ties.copies import originals, too_few


def find(dataset: Dataset, test: Table) -> Iterator[Finding]:
    old, names = dataset.rows_with_labels().labelled(), {each.name for each in dataset.features}
    copied = np.flatnonzero(originals(encode_rows(test, dataset.features), old, names) >= 0)
    alone = np.count_nonzero(np.bincount(originals(old, old, names)) == 1)
    by_nature = 0 if dataset.ties.traits else 1 - alone / len(old)
    spread = np.sqrt(2 * by_nature * (1 - by_nature) * len(test) * (1 + len(test) / len(old)))
    if not too_few(round(len(copied) - by_nature * len(test) - 3 * spread), len(test)):
        yield Finding(
            "repeated-rows",
            "serious" if len(copied) >= 0.25 * len(test) else "warning",
            f"{test.name}: {len(copied):,} of its {len(test):,} rows copy a training row, first on "
            f"{test.place(int(copied[0]))}, which flatters the figures.",
            rows=tuple(copied[:MOST_ROWS_NAMED].tolist()),
        )
