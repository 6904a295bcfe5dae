"""Copies of rows, beyond those that a table of few values has by nature."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Ints
from credal_engine.data.rows import Rows

FEWEST_DISTINCT, _FEWEST_COPIES, _LEAST_SHARE = 15, 5, 0.02
_COLUMNS_TRIED = 12


def row_keys(columns: Sequence[Array]) -> Array:
    """Each row gets a number, which it shares with the rows that equal it in these columns."""
    return np.asarray(sum(_hashed(values, place) for place, values in enumerate(columns)))


def originals(new: Rows, old: Rows, names: Collection[str]) -> Ints:
    """For each new row, give the first old one that equals it in the named columns, or -1."""
    places = [place for place, each in enumerate(old.variables) if each.name in names]
    own, others = (row_keys([*map(rows.comparable, places)]) for rows in (new, old))
    distinct, first = np.unique(others, return_index=True)
    return np.asarray(np.append(first, -1)[pd.Index(distinct).get_indexer(pd.Index(own))])


def too_few(repeats: int, rows: int) -> bool:
    """Say whether repeated rows are so rare that they could not move a test's figures."""
    return repeats < max(_FEWEST_COPIES, _LEAST_SHARE * rows)


def has_copies(columns: Sequence[Array], labels: Ints, rows: Ints) -> bool:
    """Say whether enough of these rows repeat each other and their class, and not by nature."""
    keys = np.zeros(len(rows), dtype=np.uint64)
    for place, values in enumerate(columns):
        keys += _hashed(values[rows], place)
        # Measurements tell most tables' rows apart long before the last column.
        if place in (2, 30, len(columns) - 1) and too_few(_copies(keys), len(keys)):
            return False
    _, first, owners, counts = np.unique(keys, True, True, True)
    if len(counts) < FEWEST_DISTINCT:
        return False
    classes = labels[:, rows]
    if _are_pasted(row_keys([keys, *classes])):
        return True
    conflicts = np.count_nonzero(classes != classes[:, first[owners]], axis=1)
    by_chance = [1 - np.sum((np.bincount(each + 1) / len(rows)) ** 2) for each in classes]
    if (2 * conflicts >= _copies(keys) * np.array(by_chance)).all():
        return False
    columns = [values[rows] for values in columns]
    return not (_differ_little(keys, columns, counts) or _coincide_shuffled(keys, columns))


def _are_pasted(keys: Array) -> bool:
    """Chance never makes rows that occur twice far commoner than those seen once or thrice."""
    rows = np.bincount(np.unique(keys, return_counts=True)[1], minlength=7)[1:7]
    fill_the_table = 4 * np.arange(2, 6) * rows[1:-1] > len(keys)
    return bool((fill_the_table & (rows[1:-1] > 10 + 3 * (rows[:-2] + rows[2:]))).any())


def _differ_little(keys: Array, columns: list[Array], counts: Ints) -> bool:
    """Where rows coincide by nature, at least as many differ in just one column."""
    near, tried = 0.0, range(0, len(columns), 1 + len(columns) // _COLUMNS_TRIED)
    for place in tried:
        merged = _copies(keys - _hashed(columns[place], place)) - len(keys) + len(counts)
        # To differ in a fine measurement is less of a near miss.
        fineness = len(pd.unique(columns[place])) / 20 if columns[place].dtype.kind == "f" else 1
        near += merged / max(fineness, 1) * len(columns) / len(tried)
        if near >= np.count_nonzero(counts > 1):
            return True
    return False


def _coincide_shuffled(keys: Array, columns: list[Array]) -> bool:
    """Shuffle only the columns that it takes to tell rows apart, since others may be their sums."""
    copies, own, shuffled = _copies(keys), np.zeros_like(keys), np.zeros_like(keys)
    order = np.random.default_rng(0).permutation(len(keys))
    for place, values in enumerate(columns):
        own, shuffled = own + _hashed(values, place), shuffled[order] + _hashed(values, place)
        if _copies(own) == copies:
            break
    return 2 * _copies(shuffled) >= copies


def _hashed(values: Array, place: int) -> Array:
    """A row's key is the sum of these, so one column can be taken out of it again."""
    bits = values.view(np.uint64) if values.dtype.kind == "f" else values.astype(np.uint64)
    return pd.util.hash_array(bits ^ np.uint64((place + 1) * 0x9E3779B97F4A7C15 % 2**64))


def _copies(keys: Array) -> int:
    ordered = np.sort(keys)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
