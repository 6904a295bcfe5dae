"""The cost of each prediction for each true class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError


def zero_one(class_count: int) -> Floats:
    return 1.0 - np.eye(class_count)


def distances(class_count: int) -> Floats:
    """Give the loss of grades: how many steps an answer is from the truth."""
    steps = np.arange(class_count, dtype=np.float64)
    return np.abs(steps[:, None] - steps)


@dataclass(frozen=True)
class Loss:
    """`costs[predicted][true]`. With no labels, both run in the order of the classes."""

    costs: tuple[tuple[float, ...], ...]
    labels: tuple[str, ...] | None = None

    @classmethod
    def of(cls, costs: Any, labels: Sequence[object] | None = None) -> Loss:
        """From any square array, or a DataFrame with the classes as its index and columns."""
        if hasattr(costs, "columns"):
            labels = list(costs.columns)
            if sorted(map(str, costs.index)) != sorted(map(str, labels)):
                raise InputError("the loss matrix needs the same classes as rows and as columns")
            costs = costs.rename(index=str).loc[[str(label) for label in labels]]
        try:
            matrix = np.asarray(costs, dtype=float)
        except (TypeError, ValueError):
            raise InputError("the loss matrix must be a square table of numbers") from None
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            shape = " × ".join(map(str, matrix.shape)) or "one number"
            raise InputError(f"the loss matrix must be square, not {shape}")
        if not np.isfinite(matrix).all():
            raise InputError("every cost in the loss matrix must be a finite number")
        names = None if labels is None else tuple(map(str, labels))
        if names is not None and not len(set(names)) == len(names) == len(matrix):
            raise InputError("the loss matrix needs one distinct label for each of its rows")
        return cls(tuple(map(tuple, matrix.tolist())), names)

    def matrix(self, classes: Sequence[str]) -> Floats:
        """The costs in the order of `classes`."""
        costs = np.array(self.costs)
        if self.labels is None:
            if len(costs) != len(classes):
                raise InputError(
                    f"the loss matrix is {len(costs)} × {len(costs)}, "
                    f"but there are {len(classes)} classes"
                )
            return costs
        problems = [f"{x!r} is not a class" for x in self.labels if x not in classes]
        problems += [f"the class {x!r} is absent" for x in classes if x not in self.labels]
        if problems:
            raise InputError(f"the loss matrix does not fit the classes: {'; '.join(problems[:6])}")
        order = [self.labels.index(label) for label in classes]
        return costs[np.ix_(order, order)]

    def to_json(self) -> dict[str, Any]:
        return {"costs": self.costs, "labels": self.labels}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Loss:
        return cls.of(stored["costs"], stored["labels"])
