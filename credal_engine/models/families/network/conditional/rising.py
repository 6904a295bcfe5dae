"""The functions of a column whose direction was stated. Each one rises, and none joins an arc."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Array, Ints
from credal_engine.core.errors import InputError
from credal_engine.data.text import quoted
from credal_engine.models.families.network.conditional.columns import (
    Feature,
    Levels,
    Number,
    Singles,
)
from credal_engine.models.families.network.conditional.sample import RowSample

_STEPS, _CASES_FOR_A_STEP = (4, 16), 50
MOST_RULES = 1000
"""A rule holds one function's coefficients in order for one pair of classes."""
_STEP_SIZE = 10
"""It makes up for the narrow prior that steps share with waves."""


@dataclass(frozen=True, eq=False)
class Rising(Feature):
    """In each of the `pairs` of classes, more of the column never favours the second."""

    pairs: Ints = field(kw_only=True)

    @property
    def leading(self) -> int:
        return 0


@dataclass(frozen=True, eq=False)
class RisingNumber(Rising, Number):
    """A rising number keeps its two straight lines, and has smooth steps in place of waves."""

    def _uncentred(self, values: Array) -> Singles:
        functions = super()._uncentred(values)
        steps = max(len(functions) - 2, 0)
        along = functions[0] / 12**0.5 * (steps + 1) - np.arange(steps)[:, None]
        rises = np.square(np.sin(along.clip(0, 2) * (np.pi / 4)))
        functions[2:] = rises * (_STEP_SIZE / max(steps, 1) ** 0.5)
        return functions


@dataclass(frozen=True, eq=False)
class RisingLevels(Rising, Levels):
    """Rising levels have one function for the step from each level to the next."""

    @cached_property
    def _contrasts(self) -> Singles:
        width = len(self.means)
        return np.triu(
            np.full((width, width + 1), np.sqrt(2 / max(width, 1) ** 0.5), np.float32), 1
        )


def with_directions(
    columns: Sequence[Feature], pairs: Mapping[int, Ints], sample: RowSample
) -> tuple[Feature, ...]:
    """Give rising functions to the columns of the features that have `pairs` of classes."""
    room = MOST_RULES // max(sum(map(len, pairs.values())), 1)
    steps = int(np.clip(sample.weights.sum() // _CASES_FOR_A_STEP, *_STEPS))

    def rising(column: Feature) -> Feature:
        own = {each.name: getattr(column, each.name) for each in fields(column)}
        own["pairs"] = pairs[column.feature]
        if isinstance(column, Number):
            width = min(2 + steps, column.most, max(room, 1))
            own.update(plain=width, most=width)
        else:
            width = own["count"] - 1
            own.update(common=np.arange(width + 1), rare=own["rare"][:0])
        if width > room:
            name = quoted(sample.rows.variables[column.feature].name)
            raise InputError(f"the classes, levels and directions are too many to give {name} one")
        new = (RisingNumber if isinstance(column, Number) else RisingLevels)(**own)
        return replace(new.centred(sample, width), gap_share=column.gap_share)

    return tuple(rising(c) if c.feature in pairs and len(c.means) else c for c in columns)
