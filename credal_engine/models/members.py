"""The ways to combine many distributions for each row: α-cut, mean, votes and hull."""

from __future__ import annotations

import math
from abc import abstractmethod
from typing import Any

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks, kernel
from credal_engine.credal.sets.base import CredalSets
from credal_engine.credal.sets.hull import Hulls, centres_of, nearest
from credal_engine.credal.sets.intervals import IntervalSets
from credal_engine.data.rows import Rows
from credal_engine.models.beliefs import Beliefs, Opinions
from credal_engine.models.evidence import CutBeliefs, spread
from credal_engine.models.footprint import Footprint
from credal_engine.models.model import Model
from credal_engine.models.shared_settings import MemberOptions, pseudo_count

_CHUNK_CELLS = 2_000_000


class MemberModel(Model):
    member_count: int
    class_count: int
    footprint: Footprint
    weights: Floats | None = None
    """Where the members do not count alike: their shares."""

    @abstractmethod
    def distributions(self, rows: Rows) -> Floats:
        """Rows × members × classes. It is asked for a few rows at a time, from several threads."""

    def mean(self, rows: Rows) -> Floats:
        """Rows × classes. A family may have a quicker way."""
        return self._mean_of(self.distributions(rows))

    def _mean_of(self, members: Floats) -> Floats:
        return np.asarray(np.average(members, axis=1, weights=self.weights))

    def estimate(self, rows: Rows) -> tuple[Floats, Floats]:
        """For the α-cut: probabilities and thinness. Here, members are draws from a posterior."""
        members = self.distributions(rows)
        mean = self._mean_of(members)
        weights = np.full(1, 1 / self.member_count) if self.weights is None else self.weights
        return mean, spread(members, weights, mean) + self.shared_error

    @property
    def shared_error(self) -> float:
        """The thinness that is left where all members agree."""
        return 0.5 / math.sqrt(self.footprint.rows)

    def beliefs(self, rows: Rows, options: Any, job: Job) -> MemberBeliefs:
        """The family's options hold the `MemberOptions` as `combining`."""
        kind = MemberCut if options.combining.aggregate == "cut" else MemberBeliefs
        return kind(self, rows, options.combining, job)


class MemberBeliefs(Beliefs):
    doubt_method = "the disagreement among the model's members"

    def __init__(self, model: MemberModel, rows: Rows, options: MemberOptions, job: Job) -> None:
        size, self.member_count, classes = len(rows), model.member_count, model.class_count
        super().__init__(np.empty((size, classes)))
        self._model, self._rows, self._options = model, rows, options
        self.chunk_rows = int(np.clip(_CHUNK_CELLS // (self.member_count * classes), 1, 4096))
        self._combine(job)

    def _combine(self, job: Job) -> None:
        for_chunks(len(self._rows), self.chunk_rows, self._fill, job)

    def members(self, rows: Ints) -> Floats:
        """Rows × members × classes, computed anew."""
        if len(rows) == 0:
            return np.empty((0, self.member_count, self.probabilities.shape[1]))
        return np.ascontiguousarray(self._model.distributions(self._rows.take(rows)), np.float64)

    def opinions(self, row: int, caution: float | None) -> Opinions:
        members, is_hull = self.members(np.array([row])), self._options.aggregate == "hull"
        kept = np.ones(self.member_count, dtype=bool)
        if is_hull and caution is not None:
            kept = nearest(members, self.probabilities[[row]], self._options.distance, caution)[0]
        return Opinions(members[0], kept, is_hull)

    def credal_sets(self, rows: Ints, caution: float) -> CredalSets:
        precise = self.probabilities[rows]
        if self._options.aggregate == "hull":
            return Hulls.of_nearest(self.members(rows), precise, self._options.distance, caution)
        unseen = caution / (self.member_count + caution)
        return IntervalSets(precise * (1 - unseen), precise * (1 - unseen) + unseen)

    def doubt(self, rows: Ints) -> Floats:
        """The entropy of the members' mean is their mean entropy, the overlap, plus the rest."""
        members = self.members(rows)
        overlap = _entropy(members).mean(axis=1)
        return np.column_stack([np.maximum(_entropy(members.mean(axis=1)) - overlap, 0), overlap])

    def _fill(self, chunk: slice) -> None:
        rows = np.arange(chunk.start, chunk.stop)
        if self._options.aggregate == "votes":
            counts = count_votes(self.members(rows), self._model.weights)
            if self._options.estimator == "dirichlet":
                counts += pseudo_count(self._options.prior, self._model.class_count)
            self.probabilities[chunk] = counts / counts.sum(axis=1, keepdims=True)
        elif self._options.aggregate == "mean" or self._options.distance == "euclidean":
            self.probabilities[chunk] = self._model.mean(self._rows.take(rows))
        else:
            self.probabilities[chunk] = centres_of(self.members(rows), self._options.distance)


class MemberCut(CutBeliefs, MemberBeliefs):
    # Its evidence also falls where classes overlap, so the members tell lack of data better.
    doubt_method, doubt = MemberBeliefs.doubt_method, MemberBeliefs.doubt

    def _combine(self, job: Job) -> None:
        model, rows = self._model, self._rows
        self.weigh(rows, lambda some: model.estimate(rows.take(some)), model.footprint, job)


def _entropy(shares: Floats) -> Floats:
    terms = shares * np.log(np.where(shares > 0, shares, 1))
    return np.asarray(np.abs(terms.sum(axis=-1)) / math.log(shares.shape[-1]))


def count_votes(members: Floats, shares: Floats | None = None) -> Floats:
    """Rows × classes. A member whose best classes tie shares its vote among them."""
    count = members.shape[1]
    return _votes(members, np.ones(count) if shares is None else shares * count)


@kernel
def _votes(members: Floats, weights: Floats) -> Floats:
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
                votes[row, c] += weights[member] * (members[row, member, c] >= best) / tied
    return votes
