"""Choosing the columns, and how many functions each gets, within limits that bound the work."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.job import Job
from credal_engine.data.columns.cuts import cut_points
from credal_engine.data.rows import Rows
from credal_engine.models.families.network.conditional.basis import Basis
from credal_engine.models.families.network.conditional.columns import (
    COMMON_LEVELS,
    Feature,
    Levels,
    Number,
)
from credal_engine.models.families.network.conditional.fitting import fit
from credal_engine.models.families.network.conditional.likelihood import ConditionalLikelihood
from credal_engine.models.families.network.conditional.residuals import Residuals, significant
from credal_engine.models.families.network.conditional.sample import RowSample

_NUMBER_FUNCTIONS, _PLAIN_WIDTHS = 200, (4, 11)
"""The numbers share so many functions, and each gets from the one width to the other."""
_CASES_FOR_EACH = 25
_SCREENING_ROWS = 5000
_WEAK_PRIOR = 0.03


@dataclass(frozen=True)
class Limits:
    """The first four count functions. Terms and priors are learned on `learning_rows` at most."""

    columns: int
    detail: int
    arcs: int
    functions: int
    rare_levels: int
    learning_rows: int
    rows: int
    cells: int = 100_000_000
    """The last fit has at most so many rows × functions."""

    @classmethod
    def of(cls, classes: int) -> Limits:
        functions = int(np.clip(200_000 / classes, 250, 1000))
        columns, detail, arcs = (int(share * functions) for share in (0.55, 0.16, 0.3))
        rows = int(np.clip(5e6 / classes, 20_000, 400_000))
        return cls(columns, detail, arcs, functions, 500_000 // classes, min(rows, 25_000), rows)


class Chooser:
    def __init__(self, data: Rows, features: Sequence[int], limits: Limits) -> None:
        self._data, self._limits = data, limits
        numbers = sum(data.variables[feature].kind == "numeric" for feature in features)
        shared = min(_NUMBER_FUNCTIONS, data.cases / _CASES_FOR_EACH)
        self._plain = int(np.clip(shared // max(numbers, 1), *_PLAIN_WIDTHS))

    def screened(self, features: Sequence[int], sample: RowSample, job: Job) -> list[int]:
        """Keep all the features if there is room, or else those that tell most of the class."""
        room = self._limits.columns
        if 2 * len(features) <= room:
            return list(features)
        sample = sample.thinned(_SCREENING_ROWS)
        base = ConditionalLikelihood(Basis(()), sample, job)
        residuals, gains, widths = Residuals(fit(base, None, 0, job.silent()), base, job), [], []
        for done, feature in enumerate(features):
            job.report(done / len(features))
            column = self._column(feature, sample, COMMON_LEVELS, 0)
            functions = column.functions(sample.values(feature))
            gains.append(residuals.gain(functions, _WEAK_PRIOR) if column.width else -np.inf)
            widths.append(1 + (column.gap_share > 0))
        if sum(widths) <= room:
            return list(features)
        # The runners-up are the luckiest, and would fit noise. An even spread of the rest does not.
        spread = np.linspace(0, len(features) - 1, room // 4).astype(int)
        order = list(dict.fromkeys([*significant(np.array(gains), 0), *spread]))
        fitting = np.array(widths)[order].cumsum() <= room
        return [features[place] for place in np.sort(np.array(order)[fitting])]

    def columns(self, features: Sequence[int], sample: RowSample, job: Job) -> tuple[Feature, ...]:
        """Make a column of each feature that varies. Where room is short, the widest give way."""
        columns = []
        for done, feature in enumerate(features):
            job.report(done / len(features))
            if (column := self._column(feature, sample, COMMON_LEVELS, 0)).width:
                columns.append(column)
        widths, width = np.array([len(column.means) for column in columns]), COMMON_LEVELS
        room = self._limits.columns - sum(column.gap_share > 0 for column in columns)
        while width > 1 and np.minimum(widths, width).sum() > room:
            width -= 1
        widest = np.flatnonzero(widths >= width)
        for place in widest:
            job.check()
            most_rare = self._limits.rare_levels // len(widest)
            columns[place] = self._column(columns[place].feature, sample, width, most_rare)
        return tuple(columns)

    def _column(self, feature: int, sample: RowSample, width: int, most_rare: int) -> Feature:
        data, cuts = self._data, None
        if (variable := data.variables[feature]).kind == "numeric":
            if variable.cuts is None:
                return Number.fit(feature, sample, min(width, self._plain))
            cuts = cut_points(data.values[feature], data.labels, variable.cuts, data.weights)
        return Levels.fit(feature, sample, width, cuts, most_rare)
