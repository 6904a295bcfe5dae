"""The rows of a frame as Python values, for the formats that are written a row at a time."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd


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
            shown = [of_number(f"{x:.9g}") if math.isfinite(x) else gap for x in values.tolist()]
        else:
            render = of_number if cells.dtype.kind in "iu" else of_text
            shown = [render(str(value)) for value in values.tolist()]
        columns.append(np.array([*shown, gap], dtype=object)[codes].tolist())
    return zip(*columns, strict=True)
