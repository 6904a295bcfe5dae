"""What makes features of one column."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from credal_engine.core.arrays import Array, Floats
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.stored import Stored


@dataclass(frozen=True, eq=False)
class Expander(ABC):
    """Makes features of the `column` at one position.

    The leading feature takes the column's place and name. Any others go to the end, with the
    column as their `source`, so that explanations can go on speaking of columns.
    """

    column: int

    @classmethod
    @abstractmethod
    def fit(cls, data: Rows, column: int, missing: str, job: Job) -> Self | None:
        """None where the column needs no such features. `missing` is the setting of that name."""

    @abstractmethod
    def apply(self, rows: Rows) -> Rows: ...

    def apply_in_training(self, data: Rows, job: Job) -> Rows:
        """Make the features of the rows that it was fitted on, without giving their labels away."""
        return self.apply(data)

    def read(self, rows: Rows, job: Job) -> tuple[Rows, Floats | float]:
        """Apply it to rows that a model is asked about. It may mark cells as doubtful.

        Also gives the variance that its own uncertainty adds to each row's log odds.
        """
        return self.apply(rows), 0.0

    def store(self) -> Stored:
        return Stored(dict(vars(self)), {})

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        facts: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.facts.items()}
        return cls(**facts)

    def _with_features(self, rows: Rows, features: Sequence[tuple[Variable, Array]]) -> Rows:
        """Put features in the column's stead. Their names say only what each is of the column."""
        name = rows.variables[self.column].name
        (leading, values), *others = features or [(Variable("", "numeric"), np.zeros(len(rows)))]
        title = leading.name and f"{name} ({leading.name})"
        rows = rows.replacing(self.column, replace(leading, name=name, title=title), values)
        parts = [replace(each, name=f"{name} ({each.name})", source=name) for each, _ in others]
        return rows.with_columns(parts, [values for _, values in others])
