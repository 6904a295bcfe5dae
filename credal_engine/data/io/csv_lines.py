"""A frame's rows as they are written: delimited lines, or values for the other formats."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Bools, Floats
from credal_engine.data.cells import Strings, offsets_and_bytes, strings_of
from credal_engine.data.text import as_text, double_quoted

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^ ')
_PLAIN_FIELD = r'^([0-9A-Za-z][^",;\t\r\n]*|-[0-9][0-9.]*)?$'
_DIGITS = 9
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])


def field(text: str) -> str:
    text = as_text(text)
    return double_quoted(text) if _NEEDS_QUOTES.search(text) else text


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
    """Spell numbers with nine significant digits, and leave those that are not finite empty."""
    finite = np.isfinite(values)
    with np.errstate(divide="ignore", invalid="ignore"):
        places = _DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        near = (places >= 0) & (places < len(_EXACT_POWERS))
        scales = _EXACT_POWERS.take(np.where(near, places, 0).astype(np.intp))
        # Arrow writes the shortest text that gives the number back, so a rounded one is short.
        texts = pa.array(np.rint(values * scales) / scales, mask=~finite).cast(pa.string())
    if (far := finite & ~near & (values != 0)).any():
        spelled = [f"{value:.{_DIGITS}g}" for value in values[far].tolist()]
        texts = pc.replace_with_mask(texts, far, pa.array(spelled))
    return texts.fill_null("")


def rendered(
    frame: pd.DataFrame,
    of_texts: Iterable[Callable[[str], Any]],
    of_number: Callable[[str], Any],
    gap: Any,
) -> Iterator[tuple[Any, ...]]:
    """The rows of a frame, with each distinct value of a column rendered once."""
    columns = []
    for (_, cells), of_text in zip(frame.items(), of_texts, strict=False):
        codes, values = pd.factorize(cells)
        if cells.dtype.kind == "f":
            texts = _number_fields(values.to_numpy(np.float64)).to_pylist()
            shown = [of_number(text) if text else gap for text in texts]
        else:
            render = of_number if cells.dtype.kind in "iu" else of_text
            shown = [render(str(value)) for value in values.tolist()]
        columns.append(np.array([*shown, gap], dtype=object)[codes].tolist())
    return zip(*columns, strict=True)
