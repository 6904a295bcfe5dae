"""`sample_weight`, `groups` and `order`, read as a file's columns of those roles would be."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array
from credal_engine.core.errors import InputError
from credal_engine.tables.columns.column import KIND_OF_ROLE, Column, Role
from credal_engine.tables.columns.contents import Contents
from credal_engine.tables.row_roles import read_role
from credal_engine.tables.table import table_from_frame
from credal_engine.training_data.data import TrainingData


def with_row_roles(data: TrainingData, sample_weight: Any, groups: Any, order: Any) -> TrainingData:
    def read(name: str, role: Role, given: Any) -> Array | None:
        if given is None:
            return None
        table = table_from_frame(pd.DataFrame({name: _series(name, given, len(data))}))
        # In Python a gap is None or NaN, and "NA" is a name like any other.
        column = Column(name, KIND_OF_ROLE.get(role, "numeric"), role, merge_case=False)
        values = read_role(Contents(table, name, ()), column)
        if problem := values.problem(data.has_label):
            raise InputError(f"{name} {problem}")
        return values.values

    return replace(
        data,
        weights=read("sample_weight", "weight", sample_weight),
        groups=data.groups if groups is None else read("groups", "group", groups),
        order=data.order if order is None else read("order", "order", order),
    )


def _series(name: str, given: Any, size: int) -> "pd.Series[Any]":
    values = given.array if isinstance(given, pd.Series | pd.Index) else given
    if not isinstance(values, pd.api.extensions.ExtensionArray):
        values = np.asarray(values)
    if values.shape != (size,):
        raise InputError(
            f"{name} must have one value for each of {size} rows, not the shape {values.shape}"
        )
    series = pd.Series(values).infer_objects()
    if series.dtype.kind == "b":
        return series.astype(float)
    # Dates, durations, periods and ordered categories all know their own order.
    ordered = isinstance(series.dtype, pd.CategoricalDtype) and series.dtype.ordered
    if name == "order" and (
        ordered or series.dtype.kind in "mM" or isinstance(series.dtype, pd.PeriodDtype)
    ):
        codes = pd.factorize(series, sort=True)[0]
        return pd.Series(np.where(codes < 0, np.nan, codes))
    return series
