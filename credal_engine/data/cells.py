"""A column of cells as typed: categories where texts repeat, and Arrow strings where they vary."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from credal_engine.core.arrays import Array, Bools, Ints

Strings: TypeAlias = pa.ChunkedArray

_ROWS_SAMPLED, _FEW_TEXTS = 500, 50


def compact(codes: Ints, count: int) -> Ints:
    """Codes from -1 to `count` in the smallest type that holds them."""
    return codes.astype(np.min_scalar_type(-count - 1), copy=False)


def text_column(codes: Array, texts: Array) -> pd.Categorical[str]:
    """The category column of `texts[codes]`. The texts must differ from each other."""
    dtype: Any = pd.CategoricalDtype(pd.Index(texts, dtype=object))
    return cast(
        "pd.Categorical[str]", pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    )


def shrunk(columns: Sequence[Strings]) -> list[Strings]:
    """Columns of one length, each dictionary-encoded unless most of its first cells differ."""
    rows = len(columns[0])
    most = max(min(rows, _ROWS_SAMPLED) // 2, _FEW_TEXTS)
    varied = [len(column[:_ROWS_SAMPLED].unique()) > most for column in columns]
    # One buffer, outside the pool in which the parser leaves holes, takes a fifth less memory.
    chunks = [chunk for column in compress(columns, varied) for chunk in column.chunks]
    joined = pa.concat_arrays([pa.array([], pa.string()), *chunks], pa.system_memory_pool())
    copies = (pa.chunked_array([joined[at : at + rows]]) for at in range(0, len(joined), rows))
    return [
        next(copies) if copied else column.dictionary_encode()
        for column, copied in zip(columns, varied, strict=True)
    ]


def column_of(parts: Sequence[Strings]) -> ExtensionArray:
    """Runs of cells, some of them `shrunk`, as one column of `Table.cells`."""
    chunks = [chunk for part in parts for chunk in part.chunks]
    if all(pa.types.is_dictionary(chunk.type) for chunk in chunks):
        return text_column(*distinct(pa.chunked_array(chunks)))
    strings = pa.chunked_array([chunk.cast(pa.string()) for chunk in chunks])
    return pd.arrays.ArrowExtensionArray(strings)


def strings_of(cells: pd.Series[Any]) -> Strings | None:
    """None unless the column is held as Arrow strings."""
    held = isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.kind == "U"
    return pa.chunked_array(pa.array(cells.array)) if held else None


def distinct(strings: Strings) -> tuple[Ints, Array]:
    """Each cell's code, and the different texts in the order in which they first come."""
    coded = pc.dictionary_encode(strings).combine_chunks()
    texts = coded.dictionary.to_numpy(zero_copy_only=False)
    return compact(coded.indices.to_numpy(), len(texts)), texts


def filled(strings: Strings) -> Bools:
    return np.asarray(pc.not_equal(pc.utf8_trim_whitespace(strings), ""))


def offsets_and_bytes(chunk: pa.Array) -> tuple[Ints, Array]:
    """Where each string starts in its buffer, and the UTF-8 of them all. Neither is a copy."""
    _, starts, content = chunk.buffers()
    offsets = np.frombuffer(starts, np.int32, len(chunk) + 1, 4 * chunk.offset)
    return offsets, np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]]


def holds_any(strings: Strings, characters: str) -> bool:
    """Whether some cell holds one of these ASCII characters. Far quicker than asking each cell."""
    contents = (offsets_and_bytes(chunk)[1].tobytes() for chunk in strings.chunks if len(chunk))
    codes = characters.encode()
    return any(code in content for content in contents for code in codes)


def recoded(codes: Array, texts: Sequence[str]) -> pd.Categorical[str]:
    """The category column of `texts[codes]`, where texts may repeat or be in no cell."""
    used = np.bincount(codes, minlength=len(texts)) > 0
    merged, different = pd.factorize(np.array(texts, dtype=object)[used])
    places = np.zeros(len(texts), np.intp)
    places[used] = merged
    return text_column(compact(places, len(different))[codes], different)


def shown_cell(value: Any) -> str:
    """A cell for a person to read: as typed, or with nine digits if it is a computed number."""
    if not isinstance(value, float):
        return str(value)
    return "" if np.isnan(value) else format(value, ".15g" if value.is_integer() else ".9g")
