"""The three ways to combine many distributions for each row: mean, votes and hull."""

from __future__ import annotations

from abc import abstractmethod

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks, kernel
from credal_engine.credal_sets.base import TOLERANCE, CredalSets
from credal_engine.credal_sets.hull import Hulls, centres_of, nearest
from credal_engine.credal_sets.intervals import IntervalSets
from credal_engine.models.base import Beliefs, Model
from credal_engine.models.network.weights import pseudo_count
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Rows

_CHUNK_CELLS = 2_000_000


class MemberModel(Model):
    member_count: int
    class_count: int

    @abstractmethod
    def distributions(self, rows: Rows) -> Floats:
        """Rows × members × classes. It is asked for a few rows at a time, from several threads."""

    def mean(self, rows: Rows) -> Floats:
        """Rows × classes. A family may have a quicker way."""
        return centres_of(self.distributions(rows), "euclidean")

    def beliefs(self, rows: Rows, settings: Settings, job: Job) -> MemberBeliefs:
        return MemberBeliefs(self, rows, settings, job)


class MemberBeliefs(Beliefs):
    def __init__(self, model: MemberModel, rows: Rows, settings: Settings, job: Job) -> None:
        size, self.member_count, classes = len(rows), model.member_count, model.class_count
        super().__init__(np.empty((size, classes)))
        self._model, self._rows, self._settings = model, rows, settings
        self.aggregate: str = settings["aggregate"]
        self.chunk_rows = int(np.clip(_CHUNK_CELLS // (self.member_count * classes), 1, 4096))
        for_chunks(size, self.chunk_rows, self._fill, job)

    def members(self, rows: Ints) -> Floats:
        """Rows × members × classes, computed anew."""
        if len(rows) == 0:
            return np.empty((0, self.member_count, self.probabilities.shape[1]))
        return np.ascontiguousarray(self._model.distributions(self._rows.take(rows)), np.float64)

    def kept(self, rows: Ints, settings: Settings) -> Bools:
        """Rows × members: those that count. Only a hull leaves any out."""
        if self.aggregate != "hull":
            return np.ones((len(rows), self.member_count), dtype=bool)
        centres = self.probabilities[rows]
        return nearest(self.members(rows), centres, self._settings["distance"], settings["keep"])

    def credal_sets(self, rows: Ints, settings: Settings) -> CredalSets:
        precise = self.probabilities[rows]
        if self.aggregate == "hull":
            distance = self._settings["distance"]
            return Hulls.of_nearest(self.members(rows), precise, distance, settings["keep"])
        if self.aggregate == "votes" and self._settings["estimator"] == "idm":
            unseen = settings["s"] / (self.member_count + settings["s"])
            return IntervalSets(precise * (1 - unseen), precise * (1 - unseen) + unseen)
        return super().credal_sets(rows, settings)

    def _fill(self, chunk: slice) -> None:
        rows = np.arange(chunk.start, chunk.stop)
        if self.aggregate == "votes":
            counts = count_votes(self.members(rows)) + self._pseudo_count(self._model.class_count)
            self.probabilities[chunk] = counts / counts.sum(axis=1, keepdims=True)
        elif self.aggregate == "mean" or self._settings["distance"] == "euclidean":
            self.probabilities[chunk] = self._model.mean(self._rows.take(rows))
        else:
            self.probabilities[chunk] = centres_of(self.members(rows), self._settings["distance"])

    def _pseudo_count(self, classes: int) -> float:
        if self._settings["estimator"] != "dirichlet":
            return 0.0
        return pseudo_count(self._settings["prior"], classes)


@kernel
def count_votes(members: Floats) -> Floats:
    """Rows × classes. A member whose best classes tie shares its vote among them."""
    rows, count, classes = members.shape
    votes = np.zeros((rows, classes))
    for row in range(rows):
        for member in range(count):
            best, tied = 0.0, 0
            for c in range(classes):
                best = max(best, members[row, member, c] - TOLERANCE)
            for c in range(classes):
                tied += members[row, member, c] >= best
            for c in range(classes):
                votes[row, c] += (members[row, member, c] >= best) / tied
    return votes
