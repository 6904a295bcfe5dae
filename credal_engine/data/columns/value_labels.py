"""A statistics file's column as labels or as codes, whichever a model was trained on."""

from typing import Any

import pandas as pd

from credal_engine.data.cells import text_column
from credal_engine.data.columns.column import Column
from credal_engine.data.columns.numbers import is_number
from credal_engine.data.table import Table


def cells_for(table: Table, name: str, known: Column | None) -> "pd.Series[Any]":
    """Two files with the same labels are read differently if one has many codes without any."""
    cells, labels = table.cells[name], table.value_labels.get(name)
    if not labels or known is None or known.unit or any(map(is_number, labels.values())):
        return cells
    if set(known.levels).isdisjoint(labels.values()):
        labels = {label: code for code, label in labels.items()}
    return pd.Series(text_column(*pd.factorize(cells.astype(object).replace(labels).to_numpy())))
