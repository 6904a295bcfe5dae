"""AODE: the average of the networks in which one feature is a parent of all the others."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.credal.sets.weight_box import normalised
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.evidence import CutBeliefs, closeness, spread
from credal_engine.models.families.network.blanket import Blanket, Scope, pack, unpack
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.families.network.counting_options import CountingOptions
from credal_engine.models.families.network.discretiser import Discretiser
from credal_engine.models.families.network.estimators import estimator_of
from credal_engine.models.families.network.weights import Additions
from credal_engine.models.footprint import Footprint
from credal_engine.models.model import Model
from credal_engine.models.stored import Stored

MAX_FEATURES = 200
_CHUNK_CELLS = 2_000_000
_BY_SPREAD, _BY_CLOSENESS = 0.75, 0.3
_MISFIT = 2.0
"""Allows for the error that all the networks share: each counts related features twice."""


class AodeModel(Model):
    def __init__(
        self, discretiser: Discretiser, tables: Sequence[CountTable], footprint: Footprint
    ) -> None:
        self.discretiser, self.footprint = discretiser, footprint
        self.notes, self.unused = discretiser.notes, discretiser.dropped
        self._tables = tables
        count = len(discretiser.names)
        self._blankets = [
            Blanket([tables[0], *tables[1 + lead * count :][:count]], discretiser.levels)
            for lead in range(max(count, 1))
        ]

    @classmethod
    def fit(cls, data: Rows, options: CountingOptions, job: Job) -> Self:
        discretiser = Discretiser.fit(data, data.labels, options, job.part(0, 0.1), data.weights)
        if len(discretiser.names) > MAX_FEATURES:
            raise InputError(
                f"AODE counts every pair of features, so it takes at most {MAX_FEATURES}, "
                f"not {len(discretiser.names)}; use a network"
            )
        coded = discretiser.coded(data, data.labels, data.target, data.weights)
        wanted = _scopes(len(discretiser.names))
        tables: list[CountTable] = []
        for scope in wanted:
            job.report(0.1 + 0.9 * len(tables) / len(wanted))
            tables.append(CountTable.count(coded, scope))
        return cls(discretiser, tables, Footprint.fit(data, data.weights, job))

    def beliefs(self, rows: Rows, options: CountingOptions, job: Job) -> Beliefs:
        codes = self.discretiser.codes(rows)
        if options.estimator == "likelihood":
            return AodeCut(self._blankets, codes, rows, self.footprint, job)
        return estimator_of(options).beliefs(self._blankets, codes, job)

    def store(self) -> Stored:
        stored = Stored({"levels": self.discretiser.to_json()}, pack(self._tables))
        return self.footprint.added_to(stored)

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        discretiser = Discretiser.from_json(stored.facts["levels"], features)
        if len(stored.arrays["sizes"]) != 1 + len(discretiser.names) ** 2:
            raise ValueError("the tables do not fit the features")
        wanted = _scopes(len(discretiser.names))
        tables = unpack(stored.arrays, wanted, discretiser.levels, len(target.levels))
        return cls(discretiser, tables, Footprint.restore(stored, features))


def _scopes(count: int) -> list[Scope]:
    pairs = ((lead, child) for lead in range(count) for child in range(count))
    return [(), *((lead,) if lead == child else (lead, child) for lead, child in pairs)]


class AodeCut(CutBeliefs):
    def __init__(
        self, blankets: Sequence[Blanket], codes: Ints, rows: Rows, footprint: Footprint, job: Job
    ) -> None:
        classes, size = blankets[0].classes, footprint.rows
        super().__init__(np.empty((len(rows), classes)))
        fitting = 1 + _CHUNK_CELLS // (len(blankets) * classes)
        self.chunk_rows = min(fitting, *(blanket.weight_chunk_rows for blanket in blankets))

        def estimate(some: Ints) -> tuple[Floats, Floats]:
            logs = np.stack([b.log_weights(codes, some, Additions("perks")) for b in blankets], 1)
            joint = normalised(logs.reshape(len(some), -1)).reshape(logs.shape)
            mean = joint.sum(axis=1)
            thinness = _BY_SPREAD * spread(normalised(logs), joint.sum(axis=2), mean)
            thinness += _BY_CLOSENESS * size**-0.125 * closeness(mean)
            return mean, thinness + _MISFIT / size**0.5

        self.weigh(rows, estimate, footprint, job)
