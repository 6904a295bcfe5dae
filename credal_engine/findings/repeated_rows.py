"""Copies of rows, beyond those that a table of few values has by nature."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from credal_engine.core.arrays import MISSING, Array
from credal_engine.findings.finding import MOST_ROWS_NAMED, Finding
from credal_engine.tables.dataset import Dataset

_MOST_CELLS, _COLUMNS_TRIED = 25_000_000, 12
_LEAST_SHARE, _FEWEST = 0.05, 5


def find(dataset: Dataset) -> Iterator[Finding]:
    # With groups or weights, the user has said what makes a case.
    if not dataset.features or dataset.row_roles.keys() & {"group", "weight"}:
        return
    columns = [dataset.values(column.name) for column in dataset.features]
    labels = [dataset.labels(name) for name in dataset.targets]
    size = min(len(dataset), _MOST_CELLS // (len(columns) + len(labels)))
    columns = [values[:size] for values in (*columns, *labels)]
    rows = np.flatnonzero(np.any([each[:size] != MISSING for each in labels], axis=0))
    if len(rows) < size:
        columns = [values[rows] for values in columns]
    keys = np.zeros(len(rows), dtype=np.uint64)
    for place, values in enumerate(columns):
        keys += _hashed(values, place)
        # Measurements tell most tables' rows apart long before the last column.
        if place in (2, len(columns) - 1) and _copies(keys) < max(
            _FEWEST, _LEAST_SHARE * len(keys)
        ):
            return
    if _are_natural(keys, columns):
        return
    copied = rows[pd.Series(keys).duplicated().to_numpy()]
    among = f"the first {size:,}" if size < len(dataset) else f"the {len(rows):,}"
    yield Finding(
        "repeated-rows",
        "serious" if len(copied) >= 0.25 * len(rows) else "warning",
        f"{len(copied):,} of {among} rows repeat an earlier one, first on "
        f"row {copied[0] + 1:,}; testing on copies of training rows flatters the "
        "figures, so remove any that are not separate cases.",
        rows=tuple(copied[:MOST_ROWS_NAMED].tolist()),
    )


def _are_natural(keys: Array, columns: list[Array]) -> bool:
    """Where rows coincide by nature, many more differ in just one column, or shuffles coincide."""
    copies = _copies(keys)
    repeated = np.count_nonzero(np.unique(keys, return_counts=True)[1] > 1)
    tried = range(0, len(columns), 1 + len(columns) // _COLUMNS_TRIED)
    near = 0.0
    for place in tried:
        merged = _copies(keys - _hashed(columns[place], place)) - copies
        near += merged * len(columns) / len(tried)
        if near >= repeated:
            return True
    order, shuffled = np.random.default_rng(0).permutation(len(keys)), np.zeros_like(keys)
    for place, values in enumerate(columns):
        shuffled = shuffled[order] + _hashed(values, place)
    return 2 * _copies(shuffled) >= copies


def _hashed(values: Array, place: int) -> Array:
    """A row's key is the sum of these, so one column can be taken out of it again."""
    random = np.random.default_rng(place)
    if values.dtype.kind == "f":
        return pd.util.hash_array(values.view(np.uint64) ^ random.integers(2**63, dtype=np.uint64))
    return random.integers(2**63, size=int(values.max(initial=0)) + 2, dtype=np.uint64)[values]


def _copies(keys: Array) -> int:
    ordered = np.sort(keys)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
