"""Rows that a person has labelled, as plain text that a dataset can carry."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from credal_engine.data.table import ReadOptions, Table, table_from_frame


@dataclass(frozen=True)
class DecidedRows:
    """From the table called `source`. A target's cell holds the decision, or nothing."""

    source: str
    decimal: str
    names: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @cached_property
    def table(self) -> Table:
        table = table_from_frame(pd.DataFrame(self.rows, columns=self.names, dtype=object))
        return replace(table, name=self.source, reading=ReadOptions(decimal=self.decimal))

    @classmethod
    def from_json(cls, facts: Mapping[str, Any]) -> DecidedRows:
        names = tuple(map(str, facts["names"]))
        rows = tuple(tuple(map(str, row)) for row in facts["rows"])
        if any(len(row) != len(names) for row in rows):
            raise ValueError("a decided row lacks cells")
        return cls(str(facts["source"]), str(facts["decimal"]), names, rows)
