"""Rows as a matrix of numbers, for the models that cannot read levels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any, Literal

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats
from credal_engine.data.rows import Rows, Variable

_MAX_CELLS = 50_000_000
_LEVEL_LIMITS = (8, 500)
_FARTHEST = 1e30  # Within single precision.


@dataclass(frozen=True)
class _Column:
    """A scaled `number`, a `wave` of a cyclic one, or a mark on each `gap` or one `level`."""

    feature: int
    kind: Literal["number", "wave", "gap", "level"]
    origin: float = 0.0
    scale: float = 1.0

    def of(self, rows: Rows) -> Array:
        values: Array = rows.values[self.feature]
        if self.kind == "gap":
            return rows.missing(self.feature)
        if self.kind == "level":
            return np.asarray(values == self.origin)
        if self.kind == "wave":
            return np.asarray(np.cos(2 * np.pi * (values - self.origin) / self.scale))
        with np.errstate(over="ignore"):
            return np.asarray(np.clip((values - self.origin) / self.scale, -_FARTHEST, _FARTHEST))


@dataclass(frozen=True)
class Design:
    """Numbers are standardised and levels one-hot. Constant features get no column.

    A gap in a number becomes its centre, and is marked if training had gaps there. Trees
    route gaps themselves, so `for_trees` leaves them NaN.
    """

    columns: tuple[_Column, ...]
    for_trees: bool

    @classmethod
    def fit(cls, rows: Rows, for_trees: bool = False) -> Design:
        categorical = sum(variable.kind == "categorical" for variable in rows.variables)
        limit = int(np.clip(_MAX_CELLS / max(len(rows) * categorical, 1), *_LEVEL_LIMITS))
        columns: list[_Column] = []
        for feature, variable in enumerate(rows.variables):
            if (period := variable.period) and not for_trees:
                columns += [_Column(feature, "wave", at, period) for at in (0, period / 4)]
            elif variable.kind == "numeric":
                columns += _number_columns(feature, rows.values[feature], for_trees)
            else:
                columns += _level_columns(feature, rows.values[feature], limit, for_trees)
        return cls(tuple(columns), for_trees)

    @property
    def width(self) -> int:
        """At least 1: with nothing to tell rows apart, the matrix is a column of zeros."""
        return max(len(self.columns), 1)

    @property
    def sources(self) -> list[int]:
        """The feature behind each column."""
        return [column.feature for column in self.columns]

    def matrix(self, rows: Rows, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        """Rows × `width`."""
        by_column = np.zeros((self.width, len(rows)), dtype)
        for position, column in enumerate(self.columns):
            by_column[position] = column.of(rows)
        if not self.for_trees:
            by_column[np.isnan(by_column)] = 0
        return np.ascontiguousarray(by_column.T)

    def to_json(self) -> dict[str, Any]:
        return {"columns": [astuple(each) for each in self.columns], "for_trees": self.for_trees}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], features: Sequence[Variable]) -> Design:
        columns = tuple(_Column(int(f), k, float(o), float(s)) for f, k, o, s in stored["columns"])
        for column in columns:
            known = 0 <= column.feature < len(features)
            if not (known and np.isfinite(column.origin) and 0 < column.scale < np.inf):
                raise ValueError("a column of numbers does not fit the features")
        return cls(columns, bool(stored["for_trees"]))


def centre_and_scale(seen: Floats) -> tuple[float, float]:
    """The mean and standard deviation of numbers that vary and have no gaps."""
    # A few wild values, such as 999999 for "unknown", must not flatten the rest.
    low, high = np.quantile(seen, [0.01, 0.99], method="nearest")
    usual = np.clip(seen, low, high) if low < high else seen
    unit = np.abs(usual).max()
    return float((usual / unit).mean() * unit), float((usual / unit).std() * unit) or 1.0


def _number_columns(feature: int, values: Floats, for_trees: bool) -> list[_Column]:
    seen = values[~np.isnan(values)]
    columns = [_Column(feature, "gap")] if 0 < len(seen) < len(values) else []
    if len(seen) == 0 or seen.min() == seen.max():
        return columns
    number = _Column(feature, "number", *centre_and_scale(seen))
    return [number] if for_trees else [number, *columns]


def _level_columns(feature: int, codes: Array, limit: int, for_trees: bool) -> list[_Column]:
    counts = np.bincount(codes.astype(np.intp) - MISSING)
    seen = np.flatnonzero(counts)
    if len(seen) < 2:
        return []
    commonest = np.sort(seen[np.argsort(-counts[seen], kind="stable")[:limit]])
    columns = [_Column(feature, "level", float(level + MISSING)) for level in commonest]
    if for_trees and len(seen) > limit:
        # Cuts on the codes let trees reach the levels that have no column.
        columns.append(_Column(feature, "number"))
    return columns
