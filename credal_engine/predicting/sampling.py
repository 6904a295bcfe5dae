"""A sample of a file's rows that depends neither on their order nor on the file's chunks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from credal_engine.core.arrays import Array, Ints
from credal_engine.core.kernels import kernel
from credal_engine.data.cells import offsets_and_bytes, strings_of
from credal_engine.data.columns.column import Column
from credal_engine.data.encoding import names_in
from credal_engine.data.table import Table

_ROWS_SAMPLED, _CELLS_SAMPLED = 2_000, 1_000_000
_PRIME = np.uint64(0x100000001B3)


def sample_of(chunks: Iterable[Table], features: Sequence[Column]) -> Table:
    """The rows whose cells have the least hashes, each as often as it occurs, in proportion."""
    size, kept = min(_ROWS_SAMPLED, _CELLS_SAMPLED // len(features)), None
    keys = np.empty(0, np.uint64)
    counts: Array = np.empty(0)
    for chunk in chunks:
        own, first, times = np.unique(
            _hashes(chunk, features), return_index=True, return_counts=True
        )
        cells = chunk.cells.iloc[first[:size]]
        cells = cells if kept is None else pd.concat([kept.cells, cells], ignore_index=True)
        keys, first, places = np.unique(
            np.r_[keys, own[:size]], return_index=True, return_inverse=True
        )
        keys, counts = keys[:size], np.bincount(places, np.r_[counts, times[:size]])[:size]
        kept = replace(chunk if kept is None else kept, cells=cells.iloc[first[:size]], lines=None)
    assert kept is not None
    total = int(counts.sum())
    steps = np.linspace(0, total, min(total, size), endpoint=False)
    return replace(kept, cells=kept.cells.iloc[np.searchsorted(counts.cumsum(), steps, "right")])


def _hashes(table: Table, features: Sequence[Column]) -> Array:
    keys = np.zeros(len(table), np.uint64)
    for name in names_in(table, features):
        cells = table.cells[name]
        keys *= _PRIME
        if isinstance(held := cells.array, pd.Categorical):
            keys += _text_hashes(pa.array(held.categories.tolist(), pa.string())).take(held.codes)
        elif (strings := strings_of(cells)) is not None:
            keys += _text_hashes(strings.combine_chunks())
        else:
            keys += pd.util.hash_array(cells.to_numpy())
    return keys


def _text_hashes(texts: pa.Array) -> Array:
    offsets, content = offsets_and_bytes(texts)
    hashes: Array = pd.util.hash_array(_folded(offsets - offsets[0], content.copy()))
    return hashes


@kernel
def _folded(offsets: Ints, content: Array) -> Array:
    keys = np.ones(len(offsets) - 1, np.uint64)
    for text in range(len(keys)):
        for at in range(offsets[text], offsets[text + 1]):
            keys[text] = (keys[text] ^ np.uint64(content[at])) * _PRIME
    return keys
