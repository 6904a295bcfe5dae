"""The rows of a frame as delimited lines, joined by Arrow a column at a time."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Bools, Floats
from credal_engine.data.cells import Strings, offsets_and_bytes, strings_of
from credal_engine.data.text import as_text

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ ')
_PLAIN_FIELD = r'^([0-9A-Za-z][^",;\t\r\n]*|-[0-9][0-9.]*)?$'
_MOST_PLACES = 99
_POWERS = np.array([float(10**power) for power in range(_MOST_PLACES + 9)])
_EXPONENTS = pa.array([f"e-{n:02}" for n in range(_MOST_PLACES + 1)])
_FOUR_DIGITS = np.array([b"%04d" % n for n in range(10_000)]).view("u4")
_UNITS = np.array([b"%d." % n for n in range(10)]).view("u2")


def field(text: str) -> str:
    text = as_text(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def lines(frame: pd.DataFrame, separator: str) -> bytes:
    """Floats keep nine significant digits."""
    if frame.empty:
        return b""
    *others, last = (_fields(cells) for _, cells in frame.items())
    ended = pc.binary_join_element_wise(last, "", "\n")
    return offsets_and_bytes(pc.binary_join_element_wise(*others, ended, separator))[1].tobytes()


def _fields(cells: pd.Series[Any]) -> pa.Array:
    if cells.dtype.kind == "f":
        return _number_fields(cells.to_numpy(np.float64, na_value=np.nan))
    if (strings := strings_of(cells)) is None:
        return _each_once(cells, str if cells.dtype.kind in "iu" else field)
    strings = strings.fill_null("").combine_chunks()
    odd = _need_care(strings)
    return (
        pc.replace_with_mask(strings, odd, _each_once(cells[odd], field)) if odd.any() else strings
    )


def _need_care(strings: Strings) -> Bools:
    """The cells that may need quotes or a guard."""
    # Most such columns are numbers, which trimming clears several times faster than a pattern.
    body = pc.ascii_rtrim(strings, "0123456789.")
    odd: Bools = ~np.asarray(pc.is_in(body, pa.array(["", "-"])))
    odd |= np.asarray(pc.starts_with(strings, "-."))
    odd[odd] = ~np.asarray(pc.match_substring_regex(strings.filter(odd), _PLAIN_FIELD))
    return odd


def _each_once(cells: Any, render: Callable[[str], str]) -> pa.Array:
    codes, values = pd.factorize(cells)
    texts = [render(str(value)).encode(errors="replace") for value in values.tolist()]
    return pa.array([b"", *texts], pa.string()).take(codes + 1)


def _number_fields(values: Floats) -> pa.Array:
    """As the format ".9g" gives. Most are probabilities, and only the others go through it.

    Arrow's own cast takes three times as long, and cannot be told how many digits to keep.
    """
    usual = (values > 10.0**-_MOST_PLACES) & (values <= 1)
    shares = np.where(usual, values, 0.5)
    places = np.minimum(np.ceil(-np.log10(shares)), _MOST_PLACES).astype(np.intp)
    scaled = shares * _POWERS.take(places + 8)
    rounded = np.rint(scaled)
    # Near a tie or a power of ten, the product's own rounding could tip the digits.
    usual &= (np.abs(scaled - rounded) < 0.4999) & (scaled >= 1e8) & (rounded < 1e9)
    shift = np.where(places > 4, 4, 4 - places)
    texts = _twelve_decimals((rounded * _POWERS.take(shift) * usual).astype(np.int64))
    tiny, odd = np.flatnonzero(usual & (places > 4)), np.flatnonzero(~usual)
    with_exponents = pc.binary_join_element_wise(
        texts.take(tiny), _EXPONENTS.take(places[tiny]), ""
    )
    # By their bits, so that 0 and -0 stay apart.
    codes, bits = pd.factorize(values[odd].view(np.int64))
    others = [f"{x:.9g}" if math.isfinite(x) else "" for x in bits.view(np.float64).tolist()]
    sources = np.arange(len(values))
    sources[tiny] = len(values) + np.arange(len(tiny))
    sources[odd] = len(values) + len(tiny) + codes
    return pa.concat_arrays([texts, with_exponents, pa.array(others, pa.string())]).take(sources)


def _twelve_decimals(trillionths: Any) -> pa.Array:
    """Numbers between zero and ten, without trailing zeros."""
    digits = np.empty(len(trillionths), dtype="u2,u4,u4,u4")
    for group in ("f3", "f2", "f1"):
        above = trillionths // 10_000
        digits[group], trillionths = _FOUR_DIGITS.take(trillionths - above * 10_000), above
    digits["f0"] = _UNITS.take(trillionths)
    offsets = np.arange(len(digits) + 1, dtype=np.int32) * np.int32(digits.itemsize)
    texts = pa.StringArray.from_buffers(len(digits), pa.py_buffer(offsets), pa.py_buffer(digits))
    return pc.ascii_rtrim(texts, "0.")
