"""The migration of a column from a format 1 project, which held numbers as packed digits.

A cell was a layout and an integer: -12.50e-3 is the layout -00.00e-3 and 1250. A cell whose
integer is 0 is its own layout.
"""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Array, Ints
from credal_engine.data.cells import Strings, offsets_and_bytes


def spell_out(folder: str, arrays: dict[str, Array]) -> None:
    """Replace the packed column in this folder by one of plain text."""
    codes, texts, integers = (arrays.pop(folder + name) for name in ("codes", "texts", "integers"))
    layouts = np.array(json.loads(texts.tobytes()), dtype=object)
    if codes.dtype.kind not in "iu" or ((codes < 0) | (codes >= layouts.size)).any():
        raise ValueError("a cell has no text")
    if (integers.shape, integers.dtype) != (codes.shape, np.dtype("u8")):
        raise ValueError("a cell has no digits")
    offsets, content = offsets_and_bytes(_unpacked(codes, layouts, integers).combine_chunks())
    arrays[f"{folder}offsets"], arrays[f"{folder}utf8"] = offsets - offsets[0], content


def _unpacked(codes: Ints, layouts: Array, integers: Array) -> Strings:
    packed = np.flatnonzero(integers)
    packed = packed[np.argsort(codes[packed], kind="stable")]
    groups = np.split(packed, np.flatnonzero(np.diff(codes[packed])) + 1) if len(packed) else []
    spelled = [_spelled(layouts[codes[rows[0]]], integers[rows]) for rows in groups]
    places = codes.astype(np.int64)
    places[packed] = len(layouts) + np.arange(len(packed))
    return pa.chunked_array([pa.array(layouts, pa.string()), *spelled]).take(places)


def _spelled(layout: str, integers: Array) -> pa.Array:
    """The integers' digits take the places of the zeros before any exponent."""
    head = layout.replace("E", "e").partition("e")[0]
    texts = pc.ascii_lpad(pa.array(integers).cast(pa.string()), head.count("0"), "0")
    for place, character in enumerate(head):
        if character != "0":
            texts = pc.utf8_replace_slice(texts, place, place, character)
    return pc.binary_join_element_wise(texts, layout[len(head) :], "")
