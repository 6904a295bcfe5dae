"""The migration of a column from a format 1 project, which held numbers as packed digits.

A cell was a layout and an integer: -12.50e-3 is the layout -00.00e-3 and 1250. A cell whose
integer is 0 is its own layout.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Array, Ints
from credal_engine.tables.cells import Strings


def unpack(codes: Ints, layouts: Array, integers: Array) -> Strings:
    if (integers.shape, integers.dtype) != (codes.shape, np.dtype("u8")):
        raise ValueError("a cell has no digits")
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
