"""The α-cut of AODE. A sum of networks has no likelihood of its own, so it is cut by evidence."""

from collections.abc import Sequence

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.credal.sets.weight_box import normalised
from credal_engine.data.rows import Rows
from credal_engine.models.evidence import CutBeliefs, closeness, spread
from credal_engine.models.families.network.blanket import Blanket
from credal_engine.models.families.network.weights import Additions
from credal_engine.models.footprint import Footprint

_CHUNK_CELLS = 2_000_000
_BY_SPREAD, _BY_CLOSENESS = 0.75, 0.3
_MISFIT = 2.0
"""Allows for the error that all the networks share: each counts related features twice."""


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
